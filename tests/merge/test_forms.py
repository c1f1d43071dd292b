"""Files as people save them."""

import codecs

import pytest

from mosaic_install.errors import MosaicError
from mosaic_install.merge.three_way import has_markers, merge
from mosaic_install.text import encoding as text

FORMS = {
    "crlf": lambda s: s.replace("\n", "\r\n").encode(),
    "cr": lambda s: s.replace("\n", "\r").encode(),
    "bom": lambda s: s.encode("utf-8-sig"),
    "utf-16-le": lambda s: codecs.BOM_UTF16_LE + s.replace("\n", "\r\n").encode("utf-16-le"),
    "utf-16-be": lambda s: codecs.BOM_UTF16_BE + s.encode("utf-16-be"),
    "no final newline": lambda s: s[:-1].encode(),
    "trailing spaces": lambda s: s.replace("2\n", "2 \t\n").encode(),
}


@pytest.mark.parametrize("name", ["a.md", "a.yaml", "a.sh"])
@pytest.mark.parametrize("form", FORMS)
def test_the_users_form_stays(form, name):
    save = FORMS[form]
    base, mine, new = "é: 1\nb: 2\nc: 3\n", "é: 5\nb: 2\nc: 3\n", "é: 1\nb: 2\nc: “6”\n"
    assert merge(base.encode(), save(mine), new.encode(), name).data == save("é: 5\nb: 2\nc: “6”\n")
    assert merge(base.encode(), save(mine), save(base), name).data == save(mine)
    assert text.same(save(base), base.encode())
    assert not text.same(save(mine), base.encode())


def test_spaces_at_the_end_of_a_line_that_the_release_changes():
    assert merge(b"a\nb\n", b"a  \nb \n", b"a\nc\n", "a.sh").data == b"a  \nc\n"


def test_mixed_line_ends_stay_as_they_are():
    result = merge(b"a\nb\nc\n", b"A\r\nb\nc\r\n", b"a\nb\nc\nd\n", "a.txt")
    assert result.data == b"A\r\nb\nc\r\nd\r\n"


def test_a_code_page_merges_with_ascii():
    result = merge(b"a\nb\nc\n", b"caf\xe9\nb\nc\n", b"a\nb\nd\n", "a.md")
    assert result.data == b"caf\xe9\nb\nd\n"


def test_a_code_page_is_never_mixed_with_utf8():
    mine, new = b"caf\xe9\nb\nc\n", "a\nb\né\n".encode()
    result = merge(b"a\nb\nc\n", mine, new, "a.md")
    assert (result.data, result.pick(["mine"]), result.pick(["new"])) == (None, mine, new)
    assert merge(b"a\nb\nc\n", "A\nb\nc\n".encode("utf-16"), b"a\nb\n\xe9\n", "a.md").data is None


def test_a_binary_file_is_one_conflict():
    result = merge(b"\0\na\nb\nc", b"\0\nA\nb\nc", b"\0\na\nb\nC", "a.md")
    assert (result.data, len(result.conflicts)) == (None, 1)
    assert result.pick(["new"]) == b"\0\na\nb\nC"


@pytest.mark.parametrize(("data", "cause"), [(b"a\0", "binary"), (b"a\n\xe9", r"UTF-8 \(line 2\)")])
def test_unreadable_text_is_named(data, cause):
    with pytest.raises(MosaicError, match=rf"USER\.md .*{cause}"):
        text.readable(data, "USER.md")


def test_only_new_markers_count():
    quoted = b"Title\n=======\n\n<<<<<<< HEAD\n=======\n>>>>>>> main\n"
    result = merge(quoted + b"\na\n", quoted + b"\nb\n", quoted + b"\nc\n", "a.md")
    assert has_markers(result.marked(), quoted, quoted)
    assert not has_markers(result.pick(["new"]), quoted, quoted)
    assert has_markers(b"a\n=======\nb\n>>>>>>> new\n", b"a\n")


@pytest.mark.parametrize(
    ("name", "opening", "closing"),
    [("a.json", "[", "]"), ("a.json", '{"a":', "}"), ("a.yaml", "[", "]"), ("a.md", "> - ", "")],
)
@pytest.mark.parametrize("depth", [150, 900, 50_000])
def test_deep_nesting_is_a_conflict_and_no_crash(name, opening, closing, depth):
    versions = (f"{opening * depth}{value}{closing * depth}\n".encode() for value in (1, 2, 3))
    assert merge(*versions, name).data is None


def test_a_yaml_block_that_the_release_appends_keeps_its_last_line_end():
    new = b"a: 1\n\nb: 1\nsay: |\n  text\n"
    result = merge(b"a: 1\n\nb: 1\n", b"a: 2\n\nb: 1", new, "a.yaml")
    assert result.data == new.replace(b"a: 1", b"a: 2")


@pytest.mark.parametrize("ending", [b"c:\n  d: 1\n", b"c: |\n  d"])
def test_yaml_gains_no_final_newline_that_its_last_value_lacks(ending):
    result = merge(b"a: 1\n\nb: 1\n", b"a: 2\n\nb: 1", b"a: 1\n\nb: 1\n" + ending, "a.yaml")
    assert result.data == b"a: 2\n\nb: 1\n" + ending.removesuffix(b"\n")


def test_the_releases_blank_line_does_not_join_the_users_kept_block():
    result = merge(b"a: x\nb: 1\n", b"a: |+\n  y\nb: 1\n", b"a: x\n\nb: 2\n", "a.yaml")
    assert result.data == b"a: |+\n  y\nb: 2\n"
