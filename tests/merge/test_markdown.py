"""Each case is base, mine, new and the result, with `/` for a line end."""

import pytest

from mosaic_install.merge import formats, locating
from mosaic_install.merge.pieces import Clash
from mosaic_install.merge.three_way import merge


def merged(*versions, name="notes.md"):
    return merge(*(text.replace("/", "\n").encode() + b"\n" for text in versions), name)


CLEAN = {
    "a quotation that mentions a fence's marks": (
        "> Type ``` to open/a fence.",
        "> Type ``` to open a fence.",
        "> Type ``` to open/a code fence.",
        "> Type ``` to open a code fence.",
    ),
    "two new sections with one subheading and one rule": (
        "# Log//## Old//x",
        "# Log//## Local//### Added//- m//---//## Old//x",
        "# Log//## Spring//### Added//- n//---//## Old//x",
        "# Log//## Local//### Added//- m//---//## Spring//### Added//- n//---//## Old//x",
    ),
    "two more items with a label that the list repeats": (
        "- Fixed: a/- Fixed: b",
        "- Fixed: a/- Fixed: b/- Fixed: my crash",
        "- Fixed: a/- Fixed: b/- Fixed: their typo",
        "- Fixed: a/- Fixed: b/- Fixed: my crash/- Fixed: their typo",
    ),
    "both remove a note, and one rewrites the item below": (
        "# A//<!-- To do. -->//- old/- b",
        "# A//- all new words/- b",
        "# A//- old/- b",
        "# A//- all new words/- b",
    ),
    "a number above a growing list": (
        "On 3.//- a",
        "On 4.//- a",
        "On 3.//- a/- n",
        "On 4.//- a/- n",
    ),
    "a heading that gains an anchor": (
        "## Git/- a",
        "## Git/- a/- m",
        "## Git {#git}/- a",
        "## Git {#git}/- a/- m",
    ),
    "a lead-in whose words are joined": (
        "By e-mail:/- a",
        "By e-mail:/- a/- m",
        "By email:/- a",
        "By email:/- a/- m",
    ),
    "one addition but for a comma": ("- a", "- a/- b, c/- d", "- a/- b c/- d", "- a/- b, c/- d"),
    "the release's change and more, under a new heading": (
        "## A/Rnu it now",
        "## B/Run it now, twice",
        "## A/Run it now",
        "## B/Run it now, twice",
    ),
    "an edit below a reworded sentence": (
        "Run these.//- a b c",
        "Run these.//- a b X",
        "Run all.//- a b c",
        "Run all.//- a b X",
    ),
    "a moved item": (
        "- a b c/- d/- e/- f",
        "- a b X/- d/- e/- f",
        "- d/- e/- f/- a b c",
        "- d/- e/- f/- a b X",
    ),
    "a moved step": (
        "1. a b c/2. d/3. e",
        "1. a b X/2. d/3. e",
        "1. d/2. e/3. a b c",
        "1. d/2. e/3. a b X",
    ),
    "other marks of emphasis": ("Be *very* safe", "Be *so* safe", "Be _very_ safe", "Be _so_ safe"),
    "a word put in backticks": ("Use (a.b)", "Use (a.c)", "Use (`a.b`)", "Use (`a.c`)"),
    "a full stop": ("- Be brief", "- Be brief and kind", "- Be brief.", "- Be brief and kind."),
    "a removed item that was only restyled": ("* a/* *b*", "* a", "- a/- _b_", "- a"),
    "a split paragraph": (
        "Read it. Do it.",
        "Read it.//Do it.",
        "Read it. Do all.",
        "Read it.//Do all.",
    ),
    "joined paragraphs": (
        "Read it.//Do it.",
        "Read it.//Do all.",
        "Read it. Do it.",
        "Read it. Do all.",
    ),
    "narrower nesting": ("- a/    - b", "- a/    - b/    - m", "- a/  - b", "- a/  - b/  - m"),
    "the release's change and more": (
        "Rnu it now",
        "Run it now, twice",
        "Run it now",
        "Run it now, twice",
    ),
    "a new version in a heading": (
        "# Kit v1/- a",
        "# Kit v1/- a m",
        "# Kit v2/- a",
        "# Kit v2/- a m",
    ),
    "a new title": ("# T/## A/- a", "# T/## A/- a m", "# U/## A/- a", "# U/## A/- a m"),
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
    "sections": ("# A", "# A//# M//m", "# A//# N//n", "# A//# M//m//# N//n"),
    "sentences": (
        "Test it. Then go.",
        "Test all. Then go.",
        "Test it. Then stop.",
        "Test all. Then stop.",
    ),
    "a re-wrapped paragraph": (
        "One two three. Four/five six seven.",
        "One TWO three. Four/five six seven.",
        "One two/three. Four five/six SEVEN.",
        "One TWO/three. Four five/six SEVEN.",
    ),
    "a re-wrapped quotation": (
        "> a b c/> d e.",
        "> a x c/> d e.",
        "> a/> b c d e.",
        "> a/> x c d e.",
    ),
    "another bullet": ("* a b", "* a c", "- a b", "- a c"),
    "a removed paragraph that was only re-wrapped": ("a//b c.", "a", "a//b/c.", "a"),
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
    "padded numbers": (
        "01. a/02. b",
        "01. a/02. b/03. m",
        "01. n/02. a/03. b",
        "01. n/02. a/03. b/04. m",
    ),
    "an item takes the new bullet": ("* a", "* a/* m", "- a", "- a/- m"),
    "an item takes the user's bullet": ("- a", "* a", "- a/- n", "* a/* n"),
    "a note below a growing list": ("- a", "- a//A note.", "- a/- n", "- a/- n//A note."),
    "a note above a growing list": (
        "# T//- a",
        "# T//- m/- a",
        "# T//Note.//- a",
        "# T//Note.//- m/- a",
    ),
    "a list stays with the text above": ("A.", "A.//Mine.", "A.//- n", "A.//- n//Mine."),
    "lines that follow their neighbour's pattern": (
        "::: api.one",
        "::: api.one//::: api.two",
        "::: api.one//::: api.six",
        "::: api.one//::: api.two//::: api.six",
    ),
    "a quotation set off from its item": (
        "- a/  > long quoted words",
        "- a//  > long quoted words",
        "- a//  > long quoted text",
        "- a//  > long quoted text",
    ),
    "a prohibition on another subject": (
        "- a",
        "- a/- Use uv.",
        "- a/- Never use sudo.",
        "- a/- Use uv./- Never use sudo.",
    ),
    "front matter that one side adds": (
        "- a",
        "- m/- a",
        "---/x: 1/---/- a",
        "---/x: 1/---/- m/- a",
    ),
    "front matter that both add": ("a", "---/m: 1/---/a", "---/n: 1/---/a", "---/m: 1/n: 1/---/a"),
    "spacing within a line of code": (
        "```/ls  a/```",
        "```/ls  b/```",
        "```/ls a/```",
        "```/ls  b/```",
    ),
    "a document summed up anew": (
        "# T//What it is for.//- a",
        "# T//What it is for.//- a/- m",
        "# T//Our tools.//- a",
        "# T//Our tools.//- a/- m",
    ),
    "neighbouring lines of code": ("```/a/b/```", "```/A/b/```", "```/a/B/```", "```/A/B/```"),
}

CONFLICTING = {
    "one new text under two titles": (
        "# T//x",
        "# T//x//## M//Same.//---",
        "# T//x//## N//Same.//---",
    ),
    "a removed paragraph, as a list": (
        "# A//Use tabs and short lines.//## B",
        "# A//## B",
        "# A//- tabs/- short lines//## B",
    ),
    "a list cut by a sentence": ("- a/- b/- c", "- a/- b/- c/- m", "- a//These are fine.//- b/- c"),
    "swapped labels": ("Y/- a/- b//N/- c", "Y/- a/- b/- m//N/- c", "N/- a/- b//Y/- c"),
    "a sentence above a table": ("Yes.//|k|/|a|", "Yes.//|k|/|a|/|m|", "No.//|k|/|a|"),
    "a sentence above a list": ("Run these.//- a", "Run these.//- a/- m", "Avoid these.//- a"),
    "a reworded opening": ("# T/Run these./- a", "# T/Run these./- a/- m", "# T/Skip these./- a"),
    "another sentence in a section": ("## S/Yes./- a", "## S/Yes./- a/- m", "## S/No./- a"),
    "a label above a list": ("YES/- a", "YES/- a/- m", "NO/- a"),
    "a renamed block": (":::do//A.//B.//:::", ":::do//A.//B.//M.//:::", ":::dont//A.//B.//:::"),
    "one item in two lists": ("# Y/- a/# N/- b", "# Y/- a/- x/# N/- b", "# Y/- a/# N/- b/- x"),
    "one heading in two cases": ("# A/# B/# C", "# A/# X/m/# B/# C", "# A/# B/# C/# x/n"),
    "one footnote in two sections": ("# A/# B", "# A/[^1]: My note./# B", "# A/# B/[^1]: A note."),
    "a renamed outer heading": ("## Do/### A/- a", "## Do/### A/- a/- m", "## Ask/### A/- a"),
    "a reworded parent": (
        "- Go. On A./  - a/  - b",
        "- Go. On A./  - a/  - b/  - m",
        "- Go. On B./  - a/  - b",
    ),
    "a lead-in above code": ("Run://```/a/```", "Run://```/a/m/```", "Skip://```/a/```"),
    "another unit in a header": (
        "|k|s|/|-|-|/|a|1|",
        "|k|s|/|-|-|/|a|1|/|m|9|",
        "|k|h|/|-|-|/|a|1|",
    ),
    "a ticked box": ("- [ ] Go. Read a.", "- [x] Go. Read a.", "- [ ] Go. Read b."),
    "added amid struck text": ("Go on. Stop.", "~~Go on. Stop.~~", "Go on. Look. Stop."),
    "an abbreviation": ("Wait max. 5 s.", "Wait max. 9 s.", "Wait min. 5 s."),
    "removed and moved": ("- a/- b/- c/- d", "- b/- c/- d", "- b/- c/- d/- a"),
    "removed, and moved and reworded": ("- a x/- b/- c/- d", "- b/- c/- d", "- b/- c/- d/- a y"),
    "one heading in two places": ("# A/# B/# C", "# A/# X/m/# B/# C", "# A/# B/# C/# X/n"),
    "one term in two places": ("- a/- b", "- Pager: less/- a/- b", "- a/- b/- Pager: more"),
    "one first cell in two places": ("|k|v|/|a|1|", "|k|v|/|x|1|/|a|1|", "|k|v|/|a|1|/|x|2|"),
    "a rule, and the same and more": ("- a", "- a/- Use tabs.", "- a/- Do not use tabs."),
    "two cells of a row": ("| git | 2 | x |", "| git | 3 | x |", "| git | 2 | y |"),
    "two words of a sentence": ("Try 3 times in 9 s", "Try 5 times in 9 s", "Try 3 times in 7 s"),
    "two lines of a sentence": (
        "Ask/before/you push.",
        "Relax/before/you push.",
        "Ask/before/you pay.",
    ),
    "an edit under a renamed heading": (
        "# Seconds/- wait 3",
        "# Seconds/- wait 9",
        "# Hours/- wait 3",
    ),
    "one word two ways": ("Use tabs.", "Use spaces.", "Use both."),
    "touching words": ("At most 5 MB here.", "At most 9 MB here.", "At most 5 GB here."),
    "a negation": ("Always run the tests.", "Never run the tests.", "Always run the linter."),
    "an opposite": ("Enable it for tests.", "Enable it for users.", "Disable it for tests."),
    "before and after": (
        "Test before you commit.",
        "Test before you ship.",
        "Test after you commit.",
    ),
    "a restriction": ("Only edit files in src.", "Only edit files in lib.", "Edit files in src."),
    "a number and its unit": (
        "Wait 5 whole minutes.",
        "Wait 30 whole minutes.",
        "Wait 5 whole hours.",
    ),
    "a number and its name": ("Set `wait` to 3.", "Set `wait` to 60.", "Set `tries` to 3."),
    "a number and a greater one": ("Keep 5 files.", "Keep 10 files.", "Keep 10 thousand files."),
    "a name and its value": ("- Editor: vim", "- Editor: emacs", "- Pager: vim"),
    "a first cell and its value": ("| ls | no |", "| ls | yes |", "| rm | no |"),
    "a heading turned round": ("# Allowed/- ls", "# Allowed/- make/- ls", "# Forbidden/- ls"),
    "a heading turned round far above": ("# Always/- a", "# Always/- a/- push", "# Never/- a"),
    "a prohibition opened above": ("# Do/- a/- b", "# Do/- a/- b/- m", "# Do/- a//# Don't/- b"),
    "an introduction turned round": ("Run:/- ls", "Run:/- make/- ls", "Do not run:/- ls"),
    "added to a replaced section": ("# Git/- rebase", "# Git/- rebase/- sign", "# Docker/- prune"),
    "added inside a new comment": ("- a/- b", "<!--/- a/- b/-->", "- a/- n/- b"),
    "a row among swapped columns": (
        "|a|b|/|-|-|/|1|2|",
        "|a|b|/|-|-|/|1|2|/|3|4|",
        "|b|a|/|-|-|/|2|1|",
    ),
    "a heading above a raised one": ("# A//### C", "# A//## B//### C", "# A//## C"),
    "a step beside a moved one": ("1. a/2. b/3. c", "1. a/2. b/3. m/4. c", "1. c/2. a/3. b"),
    "a branch that would change its if": (
        "```/if a:/ x/```",
        "```/if a:/ x/if m:/ y/```",
        "```/if a:/ x/elif n:/ z/```",
    ),
    "spaces between quotes": ("```/f 'a  b' c/```", "```/f 'a  b' d/```", "```/f 'a b' c/```"),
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


@pytest.mark.parametrize("case", CONFLICTING)
def test_conflicts_either_way_round(case):
    base, mine, new = CONFLICTING[case]
    assert merged(base, mine, new).data is None
    assert merged(base, new, mine).data is None


def test_a_line_added_to_code_that_the_other_side_quotes_is_a_conflict():
    base, added = b"```sh\ncd app\nmake\n```\n", b"```sh\ncd app\nexport X=1\nmake\n```\n"
    quoted = b"> ```sh\n> cd app\n> make\n> ```\n"
    assert merge(base, added, quoted, "a.md").data is None
    assert merge(base, quoted, added, "a.md").data is None


def test_added_text_keeps_the_tags_around_it():
    def page(tag, rule=""):
        return f"<{tag}>\n\n## Git\n\nPull.\n\n{rule}Commit.\n\n</{tag}>\n".encode()

    base, mine = page("allowed"), page("allowed", "Push.\n\n")
    result = merge(base, mine, page("forbidden"), "a.md")
    assert result.pick(["mine"] * len(result.conflicts)) == mine
    assert result.pick(["new"] * len(result.conflicts)) == page("forbidden")
    assert merge(base, mine, base + b"\nMore.\n", "a.md").data == mine + b"\nMore.\n"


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


def test_a_passage_is_never_in_two_conflicts(monkeypatch):
    base, mine, new = "- Show it.\n", "- Show it.\n- Mine.\n", "## Menu\n\nShow the menu.\n"
    twice = [Clash(base, mine, ""), "## Menu\n\n", Clash(base, mine, "Show the menu.\n")]
    monkeypatch.setattr(formats, "_proposals", lambda *_: iter([twice]))
    monkeypatch.setattr(locating, "merge_faults", lambda *_: set())
    result = merge(base.encode(), mine.encode(), new.encode(), "notes.md")
    assert result.pick(["mine"] * len(result.conflicts)) == mine.encode()


@pytest.mark.parametrize(
    "lead_in",
    ["Windows:", "Windows：", "**Windows:**", "**Windows**", "__On WSL_2__", "**Windows/only**"],
)
def test_an_addition_stays_out_from_under_the_other_sides_lead_in(lead_in):
    base, headed, rule = "# T//Be brief.", f"//{lead_in}//Use PowerShell.", "//Run the tests."
    expected = (base + rule + headed).replace("/", "\n").encode() + b"\n"
    assert merged(base, base + headed, base + rule).data == expected
    assert merged(base, base + rule, base + headed).data == expected
