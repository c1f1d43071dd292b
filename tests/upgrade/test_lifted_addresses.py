"""A lifted block means what it meant: it keeps its address, and nothing captures it."""

import json

import pytest

from mosaic_install.plan.lifting.addresses import blocks_of
from mosaic_install.plan.lifting.wording import mark

from story import actions, items, manifest

LAW = """\
# Law

## Git

Work on a branch. Always:

- run the linter
- sign each tag

Never:

- commit a secret
- rewrite history

## Release

1. Build it.
2. Test it.
3. Ship it.
4. Announce it.

| setting | value |
|---|---|
| strategy | squash |
"""


def release(law, version="1", name="law.md", earlier=()):
    rule = {"path": name, "owner": "framework", "overrides": "mine.md"}
    extra = 'history = "past"' if earlier else ""
    files = {"mosaic.toml": manifest(rule, version=version, extra=extra), name: law}
    for number, text in enumerate(earlier, 1):
        old = release(text, str(number), name)
        files |= {f"past/{number}/{path}": content for path, content in old.items()}
    return files


@pytest.fixture
def home(story):
    story.install(release(LAW))
    return story


def lifted(home):
    """The overrides file's blocks, without its title and without the marks of yielding."""
    parts = home.read("mine.md").strip().split("\n\n")[1:]
    return [part.partition(" (reworded")[0] for part in parts if part != "## Other rules"]


def test_each_block_keeps_its_lead_in_and_takes_no_other(home):
    home.replace("law.md", "- sign each tag\n", "- sign each tag\n- use tabs\n")
    home.replace("law.md", "history\n", "history\n- force-push\n\nAll the rest.\n\n- is fine\n")
    home.run("upgrade")
    assert lifted(home) == [
        *("## Git", "Always:", "- use tabs", "Never:", "- force-push"),
        *("All the rest.", "- is fine"),
    ]


def test_a_list_with_no_lead_in_does_not_join_the_one_before(story):
    law = "# Law\n\n## Git\n\nNever:\n\n- lie\n\nOther things follow.\n\n- be brief\n"
    story.install(release(law))
    story.write({"law.md": law.replace("lie\n", "lie\n- force-push\n") + "- use tabs\n"})
    story.run("upgrade")
    assert lifted(story) == ["## Git", "Never:", "- force-push", "## Git", "- use tabs"]


@pytest.mark.parametrize(
    ("old", "new", "kept"),
    [
        (
            "- sign each tag\n\nNever:\n\n",
            "\nNever:\n\n- sign each tag\n",
            "Never:|- sign each tag",
        ),
        ("Never:", "Feel free to:", "Feel free to:|- commit a secret\n- rewrite history"),
        ("- rewrite", "\n### Allowed\n\n- rewrite", "### Allowed|- rewrite history"),
        ("## Release", "## Not any more", "## Not any more|1. Build it."),
        ("2. Test it.\n3. Ship it.", "2. Ship it.\n3. Test it.", "|2. Ship it.\n3. Test it."),
        ("2. Test it.\n3. Ship it.", "2. Ship it now.\n3. Test it.", "it now.\n3. Test it."),
        ("| value |", "| not |", "| setting | not |\n|---|---|\n| strategy | squash |"),
    ],
)
def test_a_moved_or_reordered_block_yields_at_its_new_address(home, old, new, kept):
    home.replace("law.md", old, new)
    assert items(home.json("upgrade", code=3)) == {"mine.md": "reworded"}
    assert kept in "|".join(lifted(home))

    home.run("resolve", "mine.md", "--new")
    assert all(part.startswith("#") for part in lifted(home))


def test_dropping_a_rewording_leaves_the_lead_in_over_what_was_typed_since(home):
    home.replace("law.md", "rewrite history", "rewrite shared history")
    home.run("upgrade", code=3)
    home.replace("mine.md", "shared history\n", "shared history\n- force-push\n")
    home.run("resolve", "mine.md", "--new")
    assert lifted(home) == ["## Git", "Never:", "- force-push"]


def test_a_first_heading_that_is_no_title_is_part_of_the_address(story):
    law = "# Never\n\n- lie\n\n# Always\n\n- test\n"
    story.install(release(law))
    story.replace("law.md", "- lie\n", "- lie\n- force-push\n")
    story.run("upgrade")
    assert lifted(story) == ["# Never", "- force-push"]


@pytest.mark.parametrize(
    ("ending", "gap"),
    [
        ("```sh\nmake setup\n", "```\n\n"),
        ("- Run:\n\n  ~~~~\n  make", "\n  ~~~~\n\n"),
        ("Never:\n", "\n"),
        ("| a |\n|---|\n| 1 |", "\n\n"),
        ("# Forbidden\n", "\n# Other rules\n\n"),
    ],
)
def test_the_end_of_the_overrides_file_captures_nothing(home, ending, gap):
    home.write({"mine.md": f"# Mine\n\n{ending}"})
    home.append("law.md", "\n- Use tabs.\n")
    home.run("upgrade")
    assert home.read("mine.md") == f"# Mine\n\n{ending}{gap}## Release\n\n- Use tabs.\n"


@pytest.mark.parametrize(
    ("law", "edited", "mine", "why"),
    [
        (LAW, LAW + "\n- Use tabs.\n", "<!-- later\n\n- Be rude.\n", "never closed"),
        (f"---\nscope: all\n---\n{LAW}", f"---\nscope: some\n---\n{LAW}", "", "front matter"),
        (f"{LAW}\n<no>\n- a\n</no>\n", f"{LAW}\n<no>\n- b\n- a\n</no>\n", "", "<no> tag"),
    ],
)
def test_what_would_not_mean_the_same_is_parked(story, law, edited, mine, why):
    story.install(release(law))
    story.write({"law.md": edited, "mine.md": mine})
    (item,) = story.json("upgrade", code=3)["open"]
    assert why in item["reason"]
    assert (story.read(item["path"]), story.read("mine.md")) == (edited, mine)


def test_the_latest_choice_comes_last_even_if_it_was_lifted_before(home):
    for choice in ("rebase", "merge", "rebase", "rebase"):
        home.replace("law.md", "squash", choice)
        home.run("upgrade", code=None)
        home.run("resolve", "--all", "--mine")
    rows = [line for line in home.read("mine.md").splitlines() if "strategy" in line]
    assert rows == [f"| strategy | {choice} |" for choice in ("rebase", "merge", "rebase")]


FRIDAY = "\n- Never deploy on a Friday.\n"


@pytest.mark.parametrize("typed", [FRIDAY, FRIDAY + "- Ask first.\n"])
def test_a_release_that_the_home_skipped_explains_no_line(home, typed):
    home.append("law.md", typed)
    report = home.upgrade(release(LAW + "\nEnd.\n", "3", earlier=[LAW, LAW + FRIDAY]), code=3)
    assert items(report) == {"mine.md": "reworded"}
    assert all(line in home.read("mine.md") for line in typed.splitlines())


def test_nor_does_one_from_before_the_home_was_made(story):
    story.install(release(LAW, "2", earlier=[LAW + FRIDAY]))
    story.append("law.md", FRIDAY + "- Ask first.\n")
    story.run("upgrade", code=3)
    assert FRIDAY in story.read("mine.md")


def test_a_repealed_rule_is_known_only_under_the_lead_in_that_it_had(home):
    rule = "- rewrite history\n"
    home.upgrade(release(LAW.replace(rule, ""), "2"))

    home.replace("law.md", "a secret\n", f"a secret\n{rule}- lie\n")
    (law, _) = home.json("upgrade")["files"]
    assert "rewrite history" in law["reason"]
    assert rule not in home.read("mine.md")

    home.replace("law.md", "each tag\n", f"each tag\n{rule}")
    home.run("upgrade")
    assert lifted(home)[-2:] == ["Always:", rule.strip()]


def test_a_repealed_rule_right_under_the_title_is_dropped_and_named(story):
    story.install(release("# Law\n\n- Old.\n- Kept.\n"))
    story.upgrade(release("# Law\n\n- Kept.\n", "2"))
    story.write({"law.md": "# Law\n\n- Old.\n- Kept.\n- Mine.\n"})
    assert '"Old."' in story.json("upgrade")["files"][0]["reason"]
    assert lifted(story) == ["## Law", "- Mine."]


def test_a_mark_with_no_lead_in_leaves_a_block_under_one_in_doubt(home):
    edited = LAW.replace("a secret\n", "a secret\n- lie\n") + FRIDAY
    record = json.loads(home.read(".mosaic/local/record.json"))
    marks = [mark(block) for block in blocks_of(edited) if block.text not in LAW]
    record["frameworks"][0]["files"]["law.md"]["past"] = marks
    home.write({".mosaic/local/record.json": json.dumps(record), "law.md": edited})
    home.run("upgrade", code=3)
    assert lifted(home) == ["## Git", "Never:", "- lie"]


def test_a_parked_file_is_lifted_with_its_lead_ins(home):
    home.write(
        {"law.md": "## Git\n\nNever:\n\n- sign each tag\n\nMine.\n\nAll.\n\nOf.\n\nIt.\n\nSo.\n"}
    )
    home.run("upgrade", code=3)
    home.run("resolve", ".review/law.md.parked", "--mine")
    assert lifted(home)[:3] == ["## Git", "Never:", "- sign each tag"]


@pytest.mark.parametrize("name", ["law.mdx", "law.mdc", "LAW.Markdown", "law.txt"])
def test_every_kind_of_prose_is_lifted(story, name):
    story.install(release(LAW, name=name))
    story.append(name, "\n- Use tabs.\n")
    assert actions(story.json("upgrade")) == {name: "lift", "mine.md": "add"}


def test_a_file_that_is_not_prose_is_parked_for_that_reason(story):
    story.install(release("a = 1\n", name="law.toml"))
    story.append("law.toml", "b = 2\n")
    (item,) = story.json("upgrade", code=3)["open"]
    assert "only Markdown and text can be lifted" in item["reason"]


@pytest.mark.parametrize(
    ("law", "old", "new"),
    [
        (f"---\nscope: all\n---\n{LAW}", "scope: all", "scope: some"),
        (f"{LAW}\n<no>\n- a\n</no>\n", "- a\n", "- b\n- a\n"),
    ],
)
def test_an_edit_that_is_bound_to_its_file_goes_back_as_a_merge(story, law, old, new):
    story.install(release(law))
    story.replace("law.md", old, new)
    better = law.replace("the linter", "both linters")
    story.upgrade(release(better, "2"), code=3)
    story.run("resolve", "--all", "--mine")
    assert story.read("law.md") == better.replace(old, new) and not story.has("mine.md")

    best = better.replace("Ship it", "Ship it twice")
    story.upgrade(release(best, "3"))
    assert story.read("law.md") == best.replace(old, new)


def test_lifted_text_never_closes_front_matter_left_open(home):
    mine = "---\nscope: all\n\n- Be brief.\n"
    home.write({"mine.md": mine})
    home.append("law.md", "\n## Mine\n\n```yaml\n---\nkey: 1\n```\n")
    (item,) = home.json("upgrade", code=3)["open"]
    assert "never closed" in item["reason"] and home.read("mine.md") == mine


@pytest.mark.parametrize(
    "added",
    ["- mine\n" * 100_001, f"## {'x' * 100_000}\n" + "- mine\n" * 1_000],
    ids=["many lines", "a long heading above many"],
)
def test_a_file_too_large_to_lift_is_parked_whole(home, added):
    home.write({"law.md": LAW + added})
    home.run("upgrade", code=3)
    assert home.read("law.md") == LAW
    assert home.read(".review/law.md.parked") == LAW + added
