"""The Markdown reader, with markdown-it-py as the oracle."""

from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from mosaic_install.text import markdown, visible

from story import PROJECT

ORACLE = MarkdownIt("commonmark").enable("table")
PIECES = [
    "# One",
    "## Two ##",
    "   ### Three",
    "####### Seven",
    "#tag",
    "Title\n=====",
    "Two\nlines\n--",
    "A paragraph\non two lines.",
    "***",
    "- one\n- two\n  - nested",
    "1. one\nlazy\n2) two",
    "- item\n\n  ```\n  # code\n  ```",
    "```sh\n# code\n\n- code\n```",
    "````\n```\n# code\n````",
    "~~~\nTitle\n---\n~~~",
    "``` not `a` fence",
    "<!--\n# hidden\n```\n-->",
    "| a | b |\n|---|---|\n| 1 | 2 \\| 3 |",
    "a | b\n--|--\n1 | 2",
]
FENCES_IN_ITEMS = [
    "1. ```\n   # code\n   ```",
    "- - ~~~sh\n    # code\n    ~~~",
    "-\t```\n\t# code\n\t```",
    "- ```\n  # never closed\n# After",
    "- item\n  ```\n  # never closed\n\n# After",
]


def pages(pieces):
    return st.lists(st.sampled_from(pieces), max_size=8).map("\n\nText.\n\n".join)


def oracle_headings(text):
    tokens = ORACLE.parse(text)
    return [
        (token.map[0], int(token.tag[1]), " ".join(inline.content.split()))
        for token, inline in pairwise(tokens)
        if token.type == "heading_open"
    ]


def assert_blocks_agree(text):
    blocks, tokens = markdown.split(text), ORACLE.parse(text)
    assert [(b.start, b.level, b.title) for b in blocks if b.level] == oracle_headings(text)
    fences = [t.map for t in tokens if t.type == "fence" and t.level == 0]
    assert [[b.start, b.end] for b in blocks if b.kind == "fence"] == fences
    items = [t.map[0] for t in tokens if t.type == "list_item_open" and t.level == 1]
    assert [b.start for b in blocks if b.kind == "item"] == items
    tables = [t.map for t in tokens if t.type == "table_open" and t.level == 0]
    assert [[rows[0].start, rows[-1].end] for rows in markdown.tables(blocks)] == tables


@settings(derandomize=True)
@given(pages(PIECES))
def test_blocks_are_those_of_commonmark(text):
    assert_blocks_agree(text)


def test_and_so_they_are_in_the_documentation():
    for page in (PROJECT / "docs").rglob("*.md"):
        assert_blocks_agree(page.read_text())


@settings(derandomize=True)
@given(pages(PIECES + FENCES_IN_ITEMS))
def test_code_and_headings_are_those_of_commonmark(text):
    lines = text.split("\n")
    code = {n for t in ORACLE.parse(text) if t.type == "fence" for n in range(*t.map) if lines[n]}
    assert {n - 1 for n, line, fence in visible.visible_lines(text) if fence and line} == code
    found = sorted((n - 1, each.level, each.title) for n, each in visible.headings(text).items())
    assert found == oracle_headings(text)


@pytest.mark.parametrize("text", [*PIECES, *FENCES_IN_ITEMS, "```sh\nx", "a\n ~~~~\n~~~", "- ```"])
def test_a_heading_can_follow_a_text_once_its_fence_is_closed(text):
    def can_follow(above):
        return "Next" in [title for *_, title in oracle_headings(f"{above}\n\n# Next")]

    fence = visible.missing_fence(text)
    assert can_follow(text) == (fence is None)
    assert can_follow(f"{text}\n{fence or ''}")


def test_code_pasted_into_an_item_without_its_indent_stays_code():
    text = "- Run:\n  ```\nmake\n  ```\n- Next"
    assert visible.prose(text) == "- Run:\n\n\n\n- Next"


def test_a_section_ends_at_the_next_heading_as_high_as_its_own():
    blocks = markdown.split("Intro\n# A\n### B\nb\n## C\nc\n\nD\n=\nd\n")
    found = [(s.heading.title, len(s.body), s.end) for s in markdown.sections(blocks)]
    assert found == [("A", 4, 7), ("B", 1, 4), ("C", 1, 7), ("D", 1, None)]


def test_a_blank_line_ends_a_table():
    blocks = markdown.split("| a |\n|---|\n| 1 |\n\n| b | c |\n|---|---|\n| 2 \\| 3 | |\n")
    assert markdown.tables(blocks) == [blocks[:3], blocks[3:]]
    assert markdown.cells(blocks[5].text) == ["2 | 3", ""]


def test_front_matter_keeps_its_line_numbers():
    assert markdown.front_matter("\n---\nid: x\n...\nText\n---\n") == "\n\nid: x\n"
    assert markdown.front_matter("Text\n---\nid: x\n---\n") is None
    assert markdown.front_matter("---\nid: x\n") is None
