"""A conflict is small, so that either choice keeps every other change. `/` is a line end."""

from contextlib import suppress
from itertools import product

import pytest

from mosaic_install.errors import MosaicError
from mosaic_install.merge.check import faults
from mosaic_install.merge.three_way import merge
from mosaic_install.text.formats import FORMATS, MARKDOWN


def text(lines):
    return lines.replace("/", "\n") + "\n"


def merged(*versions, name="notes.md", form=None):
    return merge(*(text(version).encode() for version in versions), name, form)


# The base, mine and new, and then the file if every conflict goes to mine, and to new.
CHOICES = {
    "an item added beside one in dispute": (
        ("- a/- b 1/- c", "- a/- b 2/- mine/- c", "- a/- c"),
        ("- a/- b 2/- mine/- c", "- a/- mine/- c"),
    ),
    "an item removed beside one in dispute": (
        ("- a/- b 1/- c/- d", "- a/- b 2/- c/- d", "- a/- d"),
        ("- a/- b 2/- d", "- a/- d"),
    ),
    "a new section below": (
        ("# A/- a/- b 1", "# A/- a/- b 2", "# A/- a//# N//New."),
        ("# A/- a/- b 2//# N//New.", "# A/- a//# N//New."),
    ),
    "other additions in one place": (
        ("- a", "- a/- m/- Editor: vim", "- a/- Editor: nano/- n"),
        ("- a/- m/- Editor: vim/- n", "- a/- m/- Editor: nano/- n"),
    ),
    "another sentence of the line": (
        ("Use one. Then go.", "Use two. Then go.", "Use six. Then stop."),
        ("Use two. Then stop.", "Use six. Then stop."),
    ),
    "an edit between a renamed heading and an item under it": (
        ("# Do/- a/- b 1/- c", "# Do/- a/- b 1/- c/- m", "# Ask/- a/- b 2/- c"),
        ("# Do/- a/- b 2/- c/- m", "# Ask/- a/- b 2/- c"),
    ),
    "a line in dispute below a subheading that the release inserted": (
        (
            "# A/- a/- x/- b 1/# B/- c",
            "# A/- a/- x/- b 2/# B/- c",
            "# A/- a/## N/- x/- b 3/# B/- d",
        ),
        ("# A/- a/- x/- b 2/# B/- d", "# A/- a/## N/- x/- b 3/# B/- d"),
    ),
    "a line in dispute below a subheading that the user inserted": (
        ("# A/- a/- x/- b 1", "# A/- a/## M/- x/- b 2", "# A/- a/- x/- b 3"),
        ("# A/- a/## M/- x/- b 2", "# A/- a/- x/- b 3"),
    ),
    "a line in dispute below a renamed heading": (
        ("# Do/- x/- b 1", "# Do/- x/- b 2", "# Ask/- x/- b 3"),
        ("# Do/- x/- b 2", "# Ask/- x/- b 3"),
    ),
    "one of several sections that the release replaced": (
        (
            "# T/## A/- a/## B/- b 1/## C/- c",
            "# T/## A/- a/## B/- b 2/## C/- c",
            "# T/## New/Other words.",
        ),
        ("# T/## B/- b 2/## New/Other words.", "# T/## New/Other words."),
    ),
    "one of several sections that the user replaced": (
        (
            "# T/## A/- a/## B/- b 1/## C/- c",
            "# T/## Own/Other words.",
            "# T/## A/- a/## B/- b 2/## C/- c",
        ),
        ("# T/## Own/Other words.", "# T/## B/- b 2/## Own/Other words."),
    ),
    "text above the sections that were replaced with it": (
        ("# T/- t 1/## A/- a", "# T/- t 2/## A/- a", "# T/Gone./### New/Other words."),
        ("# T/- t 2/### New/Other words.", "# T/Gone./### New/Other words."),
    ),
    "subsections below an edit in a removed section": (
        (
            "# T/## A/### B/- b 1/### C/- c/## Z",
            "# T/## A/### B/- b 2/### C/- c/## Z",
            "# T/## Z",
        ),
        ("# T/## A/### B/- b 2/## Z", "# T/## Z"),
    ),
    "a new section below text that the user removed and the release replaced": (
        ("# T//Run it twice.", "# T", "# T//- x/- y//## New//- Run the long suite first."),
        (
            "# T//## New//- Run the long suite first.",
            "# T//- x/- y//## New//- Run the long suite first.",
        ),
    ),
    "a line below a fence that the release closes": (
        (
            "# T//```md/```sh/ls/```/```//## Old//Go on.//## End//- Stay./- b 1",
            "# T//```md/```sh/ls/```/```//## Old//Go on.//## End//- Stay./- b 2",
            "# T//````md/```sh/ls/```/````//## End//- Stay./- b 3",
        ),
        (
            "# T//````md/```sh/ls/```/````//## End//- Stay./- b 2",
            "# T//````md/```sh/ls/```/````//## End//- Stay./- b 3",
        ),
    ),
    "a fence that replaces the heading above an edit": (
        (
            "# T//## Do//Some text.//- a",
            "# T//## Do//Some text.//- a/- m",
            "# T//```/one//two/```//- a",
        ),
        ("# T//## Do//Some text.//- a/- m", "# T//```/one//two/```//- a"),
    ),
    "the first line in a fence that gets other marks": (
        (
            "```/a 1/b/c/d/e/f/g/h/i/j/```//End 1.",
            "```/a 2/b/c/d/e/f/g/h/i/j/```//End 1.",
            "~~~/a 3/b/c/d/e/f/g/h/i/j/~~~//End 2.",
        ),
        ("```/a 2/b/c/d/e/f/g/h/i/j/```//End 2.", "~~~/a 3/b/c/d/e/f/g/h/i/j/~~~//End 2."),
    ),
    "the last line in a fence that gets longer marks": (
        (
            "```/a/b/c/d/e/f/g/h/i/j 1/```//End 1.",
            "```/a/b/c/d/e/f/g/h/i/j 2/```//End 1.",
            "````/a/b/c/d/e/f/g/h/i/j 3/````//End 2.",
        ),
        ("```/a/b/c/d/e/f/g/h/i/j 2/```//End 2.", "````/a/b/c/d/e/f/g/h/i/j 3/````//End 2."),
    ),
    "a fence that opens on a list marker": (
        (
            "- ```/  a 1/  b/  c/  d/  e/  f/  g/  h/  ```//# B/b 1",
            "- ```/  a 2/  b/  c/  d/  e/  f/  g/  h/  ```//# B/b 1",
            "- ~~~/  a 3/  b/  c/  d/  e/  f/  g/  h/  ~~~//# B/b 2",
        ),
        (
            "- ```/  a 2/  b/  c/  d/  e/  f/  g/  h/  ```//# B/b 2",
            "- ~~~/  a 3/  b/  c/  d/  e/  f/  g/  h/  ~~~//# B/b 2",
        ),
    ),
    "a fence that the user marks anew and the release splits": (
        (
            "````md/run a b/run c d/````",
            "~~~md/run a b/run c d e/~~~",
            "````md/run a b/````//Between.//````md/run c d f/````",
        ),
        ("~~~md/run a b/run c d e/~~~", "````md/run a b/````//Between.//````md/run c d f/````"),
    ),
    "a fence that only the release closes": (
        ("# A/a 1/# B/```/x", "# A/a 2/# B/```/x 2", "# A/a 1/# B/```/x 3/```"),
        ("# A/a 2/# B/```/x 2", "# A/a 2/# B/```/x 3/```"),
    ),
    "the last of some rules that the user commented out": (
        ("- a/- b 1//# B/c 1", "<!--/- a/- b 1/-->//# B/c 2", "- a/- b 2//# B/c 1"),
        ("<!--/- a/- b 1/-->//# B/c 2", "- a/- b 2//# B/c 2"),
    ),
    "a comment whose marks the user took away": (
        ("<!--/One./Two./-->//# B/c 1", "One./Mine.//# B/c 2", "<!--/One./New./-->//# B/c 1"),
        ("One./Mine.//# B/c 2", "<!--/One./New./-->//# B/c 2"),
    ),
    "a row under the last of several headings that the release replaced": (
        (
            "# T//## A//Old.//## B//| x |/|---|/| 1 |",
            "# T//## A//Old.//## B//| x |/|---|/| 2 |",
            "# T//## C//New.//## D//Some text.//| y |/|---|",
        ),
        (
            "# T//## C//New.//## B//| x |/|---|/| 2 |",
            "# T//## C//New.//## D//Some text.//| y |/|---|",
        ),
    ),
    "edits far from a doubled heading": (
        ("# A/a 1/# B/b/# C/c 1", "# A/a 2/# B/b/# X/m/# C/c 1", "# X/n/# A/a 1/# B/b/# C/c 2"),
        ("# A/a 2/# B/b/# X/m/# C/c 2", "# X/n/# A/a 2/# B/b/# C/c 2"),
    ),
}


@pytest.mark.parametrize("case", CHOICES)
def test_either_choice_keeps_every_other_change(case):
    versions, results = CHOICES[case]
    result = merged(*versions)
    for side, expected in zip(("mine", "new"), results, strict=True):
        assert result.pick([side] * len(result.conflicts)).decode() == text(expected)


@pytest.mark.parametrize("top", ["", "<!--/note/-->//"])
@pytest.mark.parametrize("end", ["```/x/```", "Three.", "Three.//## C//Use Python 3.12."])
def test_no_choice_drops_or_doubles_a_moved_paragraph_or_its_heading(top, end):
    base = f"## A//One.//## B//Use Python 3.11.//{end}"
    new = f"## A//One.//Use Python 3.11.//## B//{end}"
    result = merged(base, top + base.replace("A", "A mine"), new)
    for side in ("mine", "new"):
        picked = result.pick([side] * len(result.conflicts))
        assert (picked.count(b"3.11"), picked.count(b"## B")) == (1, 1)


@pytest.mark.parametrize(
    "versions",
    [
        (
            "Aa.\n\nBb.\n\n<x>\nCc.\n</x>\n\nDd.\n",
            "Dd.\n\nAa.\n\nBb.\n\n<x>\nCc mine.\n</x>\n",
            "Aa.\n\nDd.\n",
        ),
        ("1. **Aa.** Dd.\n## B\n## C\n", "1. **Aa.** Dd.\n## B\n", "## C\n2. **Aa.** Dd.\n"),
    ],
    ids=["past an element", "renumbered"],
)
def test_a_moved_line_is_there_once_after_either_choice(versions):
    result = merge(*map(str.encode, versions), "a.md")
    for side in ("mine", "new"):
        picked = result.pick([side] * len(result.conflicts))
        assert (picked.count(b"Aa."), picked.count(b"Dd.")) == (1, 1)


@pytest.mark.parametrize(
    ("versions", "expected"),
    [
        (
            ("a:/ x: 1/b:/ x: 2", "a:/ x: 3/b:/ x: 2", "a:/ x: 2/b:/ x: 4"),
            "a:/ x: 3/b:/ x: 4",
        ),
        (
            (
                "a:/ y: 0/ z: 0/ x: 1/b:/ x: 2",
                "a:/ y: 0/ z: 0/ x: 3/b:/ x: 2",
                "a:/ x: 2/ y: 0/ z: 0/b:/ x: 4",
            ),
            "a:/ x: 3/ y: 0/ z: 0/b:/ x: 4",
        ),
    ],
)
def test_one_line_under_two_keys_is_no_move(versions, expected):
    assert merged(*versions, name="a.yaml").pick(["mine"]).decode() == text(expected)


def test_a_fault_in_a_long_file_puts_only_its_causes_in_conflict():
    def config(word, saves):
        notes = [f"# Note {n}: {'and so on ' * 30}/# {word} {n}/key{n} 1/" for n in range(200)]
        return "".join(notes[:100]) + saves + "/" + "".join(notes[100:]) + "port 1"

    base, new = config("old", "save 9 1/save 3 1"), config("new", "# save 8 1")
    result = merged(base, base + "/save 3 2", new, name="redis.conf")
    picked = result.pick(["mine"] * len(result.conflicts))
    assert picked.endswith(b"save 3 2\n")
    assert picked.count(b"# new") >= 198


def test_a_change_that_both_made_does_not_put_the_whole_file_in_conflict():
    def page(first, heading, item):
        return f"# T//## A//{first}//## {heading}//- One./- {item}"

    new = page("Newer.", "Outputs", "Two. And more.")
    result = merged(page("Old.", "Files", "Two."), page("Old.", "Files", "Two. And more."), new)
    assert b"Newer." in result.pick(["mine"] * len(result.conflicts))


@pytest.mark.parametrize(
    ("name", "page", "versions"),
    [
        ("a.json", '{{/"a": 1,/{},/"z": {}/}}', ('"timeout": 3', '"timeout": 9', '"timeoutMs": 5')),
        ("a.yaml", "a: 1/{}/z: {}", ("old_tools: [x]", "old_tools: [x, m]", "tools: [x, n]")),
        ("a.toml", "a = 1/{}/z = {}", ("old_wait = 30", "old_wait = 9", "new_wait = 5")),
    ],
)
def test_a_changed_key_conflicts_together_with_its_successor(name, page, versions):
    base, mine, new = versions
    result = merged(page.format(base, 1), page.format(mine, 1), page.format(new, 2), name=name)
    assert result.pick(["mine"]).decode() == text(page.format(mine, 2))
    assert result.pick(["new"]).decode() == text(page.format(new, 2))


@pytest.mark.parametrize("key", ["size", "max_size"])
def test_a_key_that_only_takes_the_place_of_a_changed_one_still_arrives(key):
    result = merged("max_tries: 3/z: 1", "max_tries: 9/z: 1", f"{key}: 3/z: 1", name="a.yaml")
    assert set(result.pick(["mine"]).decode().splitlines()) == {"max_tries: 9", f"{key}: 3", "z: 1"}


def allowed_mixes(*versions):
    result = merge(*map(str.encode, versions), "a.md")
    assert len(result.conflicts) > 1
    for picks in product(("mine", "new"), repeat=len(result.conflicts)):
        with suppress(MosaicError):
            yield result.pick(picks).decode()


def test_no_mix_of_sides_drops_or_doubles_a_moved_line():
    base = text("# T//## A//Keep me.//Stay here.//## B//- ls/- cat")
    new = text("# T//## A//Stay here.//## C//- ls/- cat//Keep me.")
    mixes = allowed_mixes(base, base.replace("ls", "ls\n- rm"), new)
    assert {mix.count("Keep me.") for mix in mixes} == {1}


def test_no_mix_of_sides_leaves_a_tag_open():
    base = "Top 1.\n\n" + "".join(f"Line {n}.\n\n" for n in range(9)) + "End 1.\n"
    mine = base.replace("Top 1", "Top 2").replace("End 1", "End 2")
    new = base.replace("Top 1.", "<x>\nTop 3.").replace("End 1.", "End 3.\n</x>")
    assert {mix.count("<x>") - mix.count("</x>") for mix in allowed_mixes(base, mine, new)} == {0}


def test_a_list_of_ever_shallower_items_is_not_cut_without_end():
    base = "# T//" + "/".join(f"{' ' * n}- item {n}" for n in range(700, 0, -1))
    assert merged(base, base.replace("item 700", "my item 700"), "# T").conflicts


@pytest.mark.parametrize(
    ("name", "versions", "expected"),
    [
        ("a.md", ("- Use a.", "- Use b.", "- Use c."), "- Use b./- Use c."),
        ("a.sh", ("start", "start/mine", "start/new"), "start/mine/new"),
        ("a.sh", ("a 1/b 1", "a 2/b 1", "a 1/b 2"), "a 2/b 2"),
        ("a.sh", ("a 1/z", "a 2/z", "#!sh/a 3/z"), "#!sh/a 3/a 2/z"),
        ("a.sh", ("a 1/z", "#!sh/a 2/z", "a 3/z"), "#!sh/a 2/a 3/z"),
    ],
)
def test_both_sides_can_stay(name, versions, expected):
    result = merged(*versions, name=name)
    assert result.can_keep_both(0)
    assert result.pick(["both"]).decode() == text(expected)


@pytest.mark.parametrize(
    ("name", "versions"),
    [
        ("a.md", ("# Do/- a", "# Do/- a/- m", "# Ask/- a")),
        ("a.json", ('{/"a": 1/}', '{/"a": 2/}', '{/"a": 3/}')),
        ("a.env", ("A=1", "A=2", "A=3")),
        ("a.bin", ("\0b", "\0m", "\0n")),
    ],
)
def test_both_sides_cannot_stay_where_the_check_fails(name, versions):
    result = merged(*versions, name=name)
    assert not result.can_keep_both(0)
    with pytest.raises(MosaicError, match="cannot keep both sides"):
        result.pick(["both"])


@pytest.mark.parametrize(
    ("result", "found"),
    [
        ("# A/- a/- m/# B/- b/- n", set()),
        ("# A/- a/# B/- b/- n", {("missing", "m")}),
        ("# A/- a/# B/- b/- m/- n", {("missing", "m"), ("surplus", "m")}),
        ("# A/- a/- m/- m/# B/- b/- n", {("surplus", "m")}),
        ("# A/- a/- m/- old/# B/- b/- n", {("surplus", "old")}),
        ("# A/- a/- m/# B/- b/- n/- invented", {("surplus", "invented")}),
    ],
    ids=["right", "lost", "displaced", "doubled", "revived", "invented"],
)
def test_the_check_judges_a_result_however_it_was_made(result, found):
    versions = "# A/- a/- old/# B/- b", "# A/- a/- m/- old/# B/- b", "# A/- a/# B/- b/- n", result
    assert {(f.kind, f.text) for f in faults(*map(text, versions), MARKDOWN)} == found


def test_a_script_follows_a_formatter_and_a_moved_line():
    base, mine = "if a:/\tx 1/\ty", "if a:/\tx 2/\tm/\ty"
    assert merged(base, mine, "if  a:/  x 1/  y", name="a.py").data == b"if  a:\n  x 2\n  m\n  y\n"
    assert merged(base, mine, "if a:/\tx 1/y", name="a.py").data is None
    moved = merged("ls a b/c/d/e", "ls a m/c/d/e", "c/d/e/ls a b", name="a.sh")
    assert moved.data == b"c\nd\ne\nls a m\n"


def test_a_format_given_overrides_the_name():
    versions = "- a", "- a/- m", "- a/- n"
    assert merged(*versions, name="notes").data is None
    assert merged(*versions, name="notes", form=FORMATS["markdown"]).data == b"- a\n- m\n- n\n"


def test_a_line_break_of_the_users_survives_an_upgrade(story):
    story.install({"a.md": "Line one\nline two\n"})
    story.write({"a.md": "Line one  \nline two\n"})
    story.upgrade({"a.md": "Line 1\nline two\n"})
    assert story.read("a.md") == "Line 1  \nline two\n"


def test_every_run_blames_the_same_copy_of_a_line_that_both_sides_moved():
    def page(*holders):
        return "".join(f"# Part {n}\n\n" + "- Ask first.\n" * (n in holders) for n in range(40))

    texts = page(0), page(*range(1, 39)), page(39), page(*range(1, 40))
    blamed = {fault.address[-1] for fault in faults(*texts, MARKDOWN)}
    assert blamed == {"# Part 38", "# Part 39"}
