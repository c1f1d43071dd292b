"""How the checks read a file."""

import re
import textwrap

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mosaic_install.text.formats import LINES, MARKDOWN
from mosaic_install.text.statements import statements


def read(text, form=MARKDOWN):
    return [(*statement.address, statement.text) for statement in statements(text, form)]


def test_an_address_holds_all_that_encloses_a_statement():
    text = (
        "# Rules\n\n## 2. Shell\n\nTake care. Never:\n\n- Delete files.\n  - Not even `*.log`.\n\n"
        "```sh\nrm  -r x\n```\n\nLimits apply.\n\n| Tool | Wait |\n|---|---|\n| git | 5 |\n"
    )
    shell = ("# Rules", "# Shell")
    assert read(text) == [
        ("# Rules",),
        shell,
        (*shell, "Take care"),
        (*shell, "Never"),
        (*shell, "Never", "Delete files"),
        (*shell, "Never", "Delete files", "Not even *.log"),
        (*shell, "Never", "```sh"),
        (*shell, "Never", "```", "rm -r x"),
        (*shell, "Limits apply"),
        (*shell, "| Tool | Wait |"),
        (*shell, "| Tool | Wait |", "| git | 5 |"),
    ]


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("Rules\n=====\n* Be *very* __safe__", "# Rules\n\n- Be _very_ **safe**."),
        ("1. a\n2. b", "7) a\n7) b"),
        ("Use tmp.work, always", "Use `tmp.work` always!"),
        ("> One thing. And\n> then another.", "> One thing.\n> And then another."),
        ("|a|b|\n|-|-|", "| a   | b |\n| :-- | - |"),
        ("Don’t use a\\_b", "Don't use a_b"),
        ("***Both** kinds*", "Both kinds"),
        ("- a\n    - b", "- a\n\n  - b"),
    ],
)
def test_a_formatter_changes_no_statement(one, other):
    assert read(one) == read(other)


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("- [ ] Read. Write.", "- [x] Read. Write."),
        ("One. Two. Three.", "~~One. Two. Three.~~"),
        ("One. Two.", "<!-- One. Two. -->"),
        ("Keep x > 5", "Keep x < 5"),
        ("Skip *.md and *.txt", "Skip .md and .txt"),
        ("Run `git add .`", "Run `git add`"),
        ("Call `__init__`", "Call `init`"),
        ("Wait 1.5 s", "Wait 15 s"),
        ("See [it](a.md)", "See [it](b.md)"),
    ],
)
def test_a_mark_with_a_meaning_changes_every_statement_that_it_covers(one, other):
    assert not set(read(one)) & set(read(other))


def test_lines_that_were_never_one_sentence_stay_apart():
    assert read("**Name:** Ada\n**Editor:** vim") == [("Name Ada",), ("Editor vim",)]
    assert read("one\ntwo") == [("one",), ("two",)]
    assert read("Ask before\nyou push.") == [("Ask before you push",)]


def test_any_other_file_is_its_lines():
    assert read("if a:\n\n    b  = 'c  d'\n", LINES) == [("if a:",), ("b  = 'c  d'",)]


@settings(max_examples=50, derandomize=True, deadline=None)
@given(st.integers(40, 100))
def test_wrapping_changes_no_statement(width):
    text = "Ask Ada before you push to `main`, e.g. on a Friday. Is it *really late*? Then wait."
    assert read(textwrap.fill(text, width)) == read(text)


MARKS = ["", "- ", "  - ", "1. ", "# ", "> ", "| ", "```", "<!-- ", "--> ", "    ", "**", "</a>"]


@settings(max_examples=300, derandomize=True, deadline=None)
@given(st.lists(st.tuples(st.sampled_from(MARKS), st.sampled_from(["", ":", ".", "\n"]))))
def test_every_word_is_in_one_statement(lines):
    text = "".join(f"{mark}w{i}{end}\n" for i, (mark, end) in enumerate(lines))
    said = " ".join(statement.text for statement in statements(text, MARKDOWN))
    assert re.findall(r"w\d+", said) == re.findall(r"w\d+", text)


def test_an_underlined_heading_needs_no_final_newline():
    text = "Intro.\n\nOld style\n---------"
    assert statements(text, MARKDOWN) == statements(f"{text}\n", MARKDOWN)
