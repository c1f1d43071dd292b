"""Taking a side where the release has rearranged a Markdown page."""

import pytest

from mosaic_install.merge.three_way import merge

NEWS = "".join(f"- Advice number {n} is new.\n" for n in range(30))
BASE = """# Guide

## Steps

### Prepare

Look around first.

### Set up

Run npm install now.

Then wait for it.

## End

Stop here.
"""
REARRANGED = f"""# Guide

## Prepare

### Safety

Check the folder.

Look around first.

{NEWS}
## Setting up

Run npm install now.

Then wait for it.

## End

Stop here.
"""


def picks(base, mine, new):
    result = merge(base.encode(), mine.encode(), new.encode(), "a.md")
    assert result.conflicts
    return [result.pick([side] * len(result.conflicts)).decode() for side in ("mine", "new")]


@pytest.mark.parametrize("shipped", ["npm install now", "npm ci now"], ids=["kept", "reworded"])
def test_an_edit_is_asked_about_where_the_release_put_its_line(shipped):
    new = REARRANGED.replace("npm install now", shipped)
    if_mine, if_new = picks(BASE, BASE.replace("npm", "pnpm"), new)
    assert (if_mine, if_new) == (REARRANGED.replace("npm", "pnpm"), new)


@pytest.mark.parametrize("news", ["", NEWS], ids=["alone", "with many new items"])
def test_an_addition_stays_under_its_own_heading(news):
    base, new = "# T\n\n## Allowed\n\n- ls\n", f"# T\n\n## Never\n\n{news}- ls\n"
    assert picks(base, base + "- rm\n", new) == [base + "- rm\n", new]


@pytest.mark.parametrize(
    ("old", "new", "line"),
    [
        ("## Allowed\n\n{}", "## Never\n\n{}", "- rm -rf build"),
        ("<allowed>\n\n{}\n</allowed>\n", "<never>\n\n{}\n</never>\n", "- git push origin"),
        ("{}", "<!--\n{}-->\n", "- git push origin"),
    ],
    ids=["another line under a heading", "a tag", "a comment"],
)
def test_the_users_line_is_not_taken_into_something_else(old, new, line):
    items = "- ls\n- git push\n"
    base, release = "# T\n\n" + old.format(items), "# T\n\n" + new.format(NEWS + items)
    if_mine, _ = picks(base, base.replace("- git push", line), release)
    assert line in if_mine
    assert new.partition("\n")[0] not in if_mine


def test_an_edit_keeps_its_heading_where_that_costs_little():
    base, new = "# T\n\n## Allowed\n\n- ls\n- cat\n", "# T\n\n## Never\n\n- ls\n- cat\n"
    mine = base.replace("cat", "cat -n")
    assert picks(base, mine, new) == [mine, new]


def test_a_fence_that_the_release_mends_is_whole_after_either_choice():
    def page(mark, more, last):
        fence = f"{mark}md\nAn example.\n\n```sh\nls\n```\n{mark}\n"
        return f"# T\n\n## Form\n\n{fence}\n{more}## End\n\nSave it in {last}.\n"

    base, mine = page("```", "", "plans"), page("```", "", "notes")
    new = page("````", f"## More\n\n{NEWS}\n", "drafts")
    assert picks(base, mine, new) == [new.replace("drafts", "notes"), new]


def test_no_copy_is_parked_when_a_mended_fence_turns_the_users_line_into_prose(story):
    def page(mark, last):
        fence = f"{mark}md\nAn example.\n\n```sh\nls\n```\n{mark}\n"
        return {"a.md": f"# T\n\n## Form\n\n{fence}\n## End\n\n- **Save** it in {last}.\n"}

    story.install(page("```", "plans"))
    story.write(page("```", "notes"))
    story.upgrade(page("````", "drafts"), code=3)
    story.run("resolve", "a.md", "--mine")
    assert story.read("a.md") == page("````", "notes")["a.md"]
    assert not story.has(".review")
