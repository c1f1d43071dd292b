"""Keeping both sides, where the release rewrote or removed what the user had added to."""

import pytest

from mosaic_install.errors import MosaicError
from mosaic_install.merge.three_way import merge

from story import numbered

TOP = "# Review\n\n## Steps\n\n- Read the diff.\n- Run the tests.\n"
RELATED = "\n## Related\n\n- Planning\n- Testing\n"
NEVER = "\n## Git\n\nNever:\n\n- Force a push.\n"
PLAIN = NEVER.replace("Never:", "Do none of these.")
APART = NEVER.replace("Never:", "**Never:**\n\nThese matter.")


def picked(pick, *texts):
    result = merge(*(text.encode() for text in texts), "SKILL.md")
    assert result.conflicts
    return result.pick([pick] * len(result.conflicts)).decode()


@pytest.mark.parametrize(
    ("last", "new_last", "kept"),
    [
        (RELATED, "", "\n## Related\n\n"),
        (RELATED, "\n## Examples\n\nSee the folder.\n", "\n## Related\n\n"),
        (NEVER, "\n## Allowed\n\n- Rebase a branch.\n", "\n## Git\n\nNever:\n\n"),
        (NEVER, "\n## Git\n\nAlways:\n\n- Sign each tag.\n", "\nNever:\n\n"),
        (PLAIN, "\n## Git\n\nDo all of these.\n\n- Sign.\n", "\nDo none of these.\n\n"),
        (APART, "", "\n## Git\n\n**Never:**\n\nThese matter.\n\n"),
        ("\n## A\n\n### B\n\n- One.\n", "\n## A\n\nAll gone.\n", "\n### B\n\n"),
    ],
)
def test_an_addition_keeps_its_headings_and_lead_in(last, new_last, kept):
    base, new = TOP + last, TOP + new_last
    assert picked("both", base, base + "- Use tabs.\n", new) == f"{new}{kept}- Use tabs.\n"


@pytest.mark.parametrize("opening", ["Never:", "The following are forbidden."])
def test_an_addition_stays_out_of_a_list_that_the_release_introduces(opening):
    base = f"{TOP}\n## Style\n\n- Be brief.\n- Be kind.\n"
    new = f"{TOP}\n## Style\n\n{opening}\n\n- Shouting at length.\n"
    result = picked("both", base, base.replace("kind.\n", "kind.\n- Use tabs.\n"), new)
    assert result == new.replace(opening, f"- Use tabs.\n\n{opening}")


def test_a_warning_is_not_parted_from_its_command():
    base, wipe = f"{TOP}\n## Data\n\nOld advice.\n", "```\nmake wipe\n```\n"
    new = f"{TOP}\n## Data\n\nIn a sandbox:\n\n{wipe}\nThen:\n\n```\nmake test\n```\n"
    with pytest.raises(MosaicError, match="cannot keep both"):
        picked("both", base, f"{base}\nNever on prod.\n\n{wipe}", new)


@pytest.mark.parametrize(
    "mine",
    [
        RELATED.replace("Planning", "Plans") + "- Use tabs.\n",
        RELATED + "  - Under Testing.\n",
    ],
    ids=["a rewording too", "a part of an item"],
)
def test_only_whole_additions_are_carried(mine):
    with pytest.raises(MosaicError, match="cannot keep both"):
        picked("both", TOP + RELATED, TOP + mine, TOP)


def test_an_addition_does_not_leave_its_tag():
    base = f"{TOP}\n## Examples\n\n<bad>\n\n- Skip the tests.\n\n</bad>\n"
    with pytest.raises(MosaicError, match="cannot keep both"):
        picked("both", base, base.replace("the tests.\n\n</", "the tests.\n- Push.\n\n</"), TOP)


def test_a_rule_in_the_release_is_not_taken_for_the_end_of_front_matter():
    base = "---\nname: a\nlicense: MIT\n---\n\n## Old\n\n" + numbered("- old")
    body = f"\n# A\n\n## First\n\n{numbered('- first')}\n---\n\n## Last\n\n{numbered('- last')}"
    new = "---\nname: b\n---\n" + body
    assert picked("mine", base, base + "- Use tabs.\n", new).startswith("---\nname: b\n---\n")


def test_resolve_keeps_the_release_and_the_users_rule_and_can_be_undone(story):
    story.install({"SKILL.md": TOP + RELATED})
    story.append("SKILL.md", "- Use tabs.\n")
    before = story.tree()
    story.upgrade({"SKILL.md": TOP + "- Say what you found.\n"}, code=3)
    story.run("resolve", "SKILL.md", "--both")
    assert story.read("SKILL.md") == f"{TOP}- Say what you found.\n\n## Related\n\n- Use tabs.\n"
    story.run("rollback")
    assert story.tree() == before
