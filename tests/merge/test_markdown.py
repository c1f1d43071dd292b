"""Each case is base, mine, new and the result, with `/` for a line end."""

import pytest

from mosaic_install.merge.three_way import merge


def merged(*versions, name="notes.md"):
    return merge(*(text.replace("/", "\n").encode() + b"\n" for text in versions), name)


CLEAN = {
    "neighbouring items": ("- a b/- c d", "- a X/- c d", "- a b/- c Y", "- a X/- c Y"),
    "neighbouring lines": ("a: 1/b: 1", "a: 2/b: 1", "a: 1/b: 3", "a: 2/b: 3"),
    "an item beside a removed one": ("- a/- b", "- a/- b/- mine", "- a", "- a/- mine"),
    "items at the end": ("- a", "- a/- mine", "- a/- new", "- a/- mine/- new"),
    "items at the top": ("# T//- a", "# T//- m/- a", "# T//- n/- a", "# T//- m/- n/- a"),
    "items in a loose list": ("- a", "- a//- mine", "- a//- new", "- a//- mine//- new"),
    "an item that both added": ("- a", "- a/- b/- m", "- a/- n/- b", "- a/- n/- b/- m"),
    "a nested item stays with its parent": ("- a", "- a/- m", "- a/  - n", "- a/  - n/- m"),
    "an item stays out of a new section": (
        "# A/- a",
        "# A/- a//# Mine/Text.",
        "# A/- a/- new",
        "# A/- a/- new//# Mine/Text.",
    ),
    "rows": ("|k|v|/|-|-|", "|k|v|/|-|-|/|m|1|", "|k|v|/|-|-|/|n|2|", "|k|v|/|-|-|/|m|1|/|n|2|"),
    "cells": ("| git | 2 | x |", "| git | 3 | x |", "| git | 2 | y |", "| git | 3 | y |"),
    "sections": ("# A", "# A//# M//m", "# A//# N//n", "# A//# M//m//# N//n"),
    "words": (
        "Run the tests before you commit.",
        "Run the tests before you push.",
        "Run the full tests before you commit.",
        "Run the full tests before you push.",
    ),
    "a re-wrapped paragraph": (
        "one two three four/five six seven",
        "one two three FOUR/five six seven",
        "one two/three four five/six SEVEN",
        "one two/three FOUR five/six SEVEN",
    ),
    "a re-wrapped quotation": ("> a b c/> d e", "> a B c/> d e", "> a/> b c d e", "> a/> B c d e"),
    "another bullet": ("* a b", "* a c", "- a b", "- a c"),
    "a removed paragraph that was only re-wrapped": ("a//b c", "a", "a//b/c", "a"),
    "a moved section": (
        "# A/a//# B/b//# C/c",
        "# A/a/mine//# B/b//# C/c",
        "# B/b//# C/c//# A/a",
        "# B/b//# C/c//# A/a/mine",
    ),
    "a section that the user moved": (
        "# A/a//# B/b//# C/c",
        "# C/c//# A/a//# B/b",
        "# A/a//# B/b//# C/c new",
        "# C/c new//# A/a//# B/b",
    ),
    "a renamed section": ("# Old/- a", "# Old/- a m", "# New/- a", "# New/- a m"),
    "a section moved and renamed": (
        "# A/- a/- z//# B/b//# C/c",
        "# A/- a m/- z//# B/b//# C/c",
        "# B/b//# C/c//# D/- a/- z",
        "# B/b//# C/c//# D/- a m/- z",
    ),
    "a renumbered list": (
        "1. a/2. b",
        "1. a/2. b m/3. mine",
        "1. new/2. a/3. b",
        "1. new/2. a/3. b m/4. mine",
    ),
    "one number taken twice": ("1. a", "1. a/2. m", "1. a/2. n", "1. a/2. m/3. n"),
    "a list of ones": ("1. a/1. b", "1. a/1. b/1. m", "1. a/1. b/1. n", "1. a/1. b/1. m/1. n"),
    "front matter": (
        "---/tags: [a]/---/text",
        "---/tags: [a, m]/x: 1/---/text",
        "---/tags: [a, n]/y: 2/---/more",
        "---/tags: [a, m, n]/x: 1/y: 2/---/more",
    ),
    "neighbouring lines of code": ("```/a/b/```", "```/A/b/```", "```/a/B/```", "```/A/B/```"),
}

CONFLICTING = {
    "one word two ways": ("Use tabs.", "Use spaces.", "Use both."),
    "touching words": ("At most 5 MB here.", "At most 9 MB here.", "At most 5 GB here."),
    "a negation": ("Always run the tests.", "Never run the tests.", "Always run the linter."),
    "one word added twice": ("a, b, c and d", "a, extra, b, c and d", "a, b, c, extra and d"),
    "one path": ("See docs.setup.md now", "See mine.setup.md now", "See docs.start.md now"),
    "one code span": ("Run `ls a b` now", "Run `ls -l a b` now", "Run `ls a b -l` now"),
    "one line of code": ("```/run a b c/```", "```/run X b c/```", "```/run a b Y/```"),
    "a name that was renamed": ("```/f(size)/```", "```/f(size)/g(size)/```", "```/f(width)/```"),
    "changed and removed": ("- a/- b c", "- a/- b d", "- a"),
    "added to a removed section": ("# A/a//# B/- b", "# A/a//# B/- b/- mine", "# A/a"),
    "added under a removed item": ("- a/- b", "- a/- b/  - mine", "- a"),
    "added above an orphan": ("- a/- b//  text", "- a/- mine/- b//  text", "- a//  text"),
    "one heading added twice": ("# A", "# A//# B/mine", "# A//# B/new"),
    "one term added twice": ("- a", "- a/- **Editor**: vim", "- a/- **Editor**: nano"),
    "one row added twice": ("|k|v|", "|k|v|/|git|1|", "|k|v|/|git|2|"),
    "a row without the new column": ("|k|v|/|-|-|", "|k|v|/|-|-|/|m|1|", "|k|v|w|/|-|-|-|"),
    "one section number twice": ("## 1. A", "## 1. A//## 2. Mine", "## 1. A//## 2. New"),
    "a step that is referred to": ("1. a", "1. a/2. b", "1. a/2. c/3. Repeat step 2"),
    "an item moved and reworded": (
        "# Never/- a/- push it//# Always/- b",
        "# Never/- a//# Always/- b/- push it",
        "# Never/- a/- push it now//# Always/- b",
    ),
    "a key doubled in front matter": (
        "---/a: 1/b: 1/---",
        "---/c: 1/a: 1/b: 1/---",
        "---/a: 1/b: 1/c: 2/---",
    ),
}


@pytest.mark.parametrize("case", CLEAN)
def test_merges(case):
    *versions, expected = CLEAN[case]
    result = merged(*versions)
    assert result.data == expected.replace("/", "\n").encode() + b"\n"
    assert result.closer


@pytest.mark.parametrize("case", CONFLICTING)
def test_conflicts_either_way_round(case):
    base, mine, new = CONFLICTING[case]
    assert merged(base, mine, new).data is None
    assert merged(base, new, mine).data is None


def test_distant_edits_need_no_closer_look():
    result = merged("a/b/c", "A/b/c", "a/b/C")
    assert (result.data, result.closer) == (b"A\nb\nC\n", False)


def test_a_script_merges_only_as_git_would():
    assert merged("a/b", "A/b", "a/B", name="run.sh").data is None


def test_the_other_changes_merge_whichever_side_is_picked():
    result = merged("- a 1/- b 1/- c 1", "- first/- a 2/- b 2/- c 1", "- a 1/- b 3/- c 3")
    assert result.conflicts == (("- b 1\n", "- b 2\n", "- b 3\n", 3),)
    assert result.pick(["mine"]) == b"- first\n- a 2\n- b 2\n- c 3\n"
    assert result.pick(["new"]) == b"- first\n- a 2\n- b 3\n- c 3\n"


def test_a_conflict_in_a_moved_section_is_found_at_the_users_line():
    result = merged("# A/a 1//# B/b//# C/c", "# A/a 2//# B/b//# C/c", "# B/b//# C/c//# A/a 3")
    assert [conflict.line for conflict in result.conflicts] == [2]
