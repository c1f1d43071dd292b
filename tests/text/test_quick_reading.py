"""The quick ways to read a text agree with the rules that they stand for."""

import sys

import pytest

from mosaic_install.text.encoding import split_lines
from mosaic_install.text.formats import FORMATS, MARKDOWN
from mosaic_install.text.limits import MOST_WORDS, is_too_large
from mosaic_install.text.settings.reading import read_settings
from mosaic_install.text.statements.lines import code_text

SPACES = [sign for sign in map(chr, range(sys.maxunicode + 1)) if sign.isspace()]


@pytest.mark.parametrize(
    ("part", "words"), [("ab ", 1), ("a,", 2), ("é_é\u00a0", 1), ("\udcff", 1)]
)
def test_the_limit_of_words_is_exact_in_any_script(part, words):
    text = part * (MOST_WORDS // words)
    assert not is_too_large(text + " ", MARKDOWN)
    assert is_too_large(text + " more", MARKDOWN)


def test_only_a_line_feed_ends_a_line():
    line = "a".join(sign for sign in SPACES if sign != "\n") + "\udcff"
    assert split_lines(f"{line}\r\n\n{line}") == [f"{line}\r\n", "\n", line]
    assert split_lines("") == []


def test_a_run_of_any_white_space_in_code_is_one_space():
    assert {code_text(f"a{sign}{sign}b") for sign in SPACES} == {"a b"}


def test_a_line_that_was_read_before_still_takes_its_meaning_from_its_file():
    def first(text, name):
        entry = read_settings(text, FORMATS[name]).children[0]
        return entry.key, entry.value

    assert first("Max_Size = 1\n", "ini") == ("maxsize", "1")
    assert first("Max_Size = 1\n", "env") == ("Max_Size", "1")
    assert first("Max_Size = 1\n  2\n", "ini") == ("maxsize", "1\n  2")
