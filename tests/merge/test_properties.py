"""What must hold for any edits. Every word that an edit writes is unique, so it can be traced."""

import json
import re
import tomllib
from collections import Counter
from itertools import count

import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from mosaic_install.merge.diff import edits
from mosaic_install.merge.three_way import merge

SHAPES = [
    "- {} {}",
    "  - {} {}",
    "1. {} {}",
    "2. {} {}",
    "\n# {} {}",
    "\n## {} {}\n",
    "| {} | {} |",
]
SHAPES += ["{} and {}", "\n{}, {}.", "> {} {}", "```\n{}\n{}\n```", "    {} {}", "{} `{}`  "]


def names(prefix):
    return (f"{prefix}{number}x" for number in count())


@st.composite
def pages(draw):
    def line(words):
        return draw(st.sampled_from(SHAPES)).format(next(words), next(words)) + "\n"

    def edited(lines, words):
        lines = list(lines)
        for _ in range(draw(st.integers(0, 3))):
            at = draw(st.integers(0, len(lines)))
            action = draw(st.sampled_from(["add", "remove", "move", "reword", "extend", "wrap"]))
            if action == "add" or at == len(lines):
                lines.insert(at, line(words))
            elif action == "remove":
                del lines[at]
            elif action == "move":
                lines.append(lines.pop(at))
            elif action == "reword":
                lines[at] = re.sub(r"\w+x", next(words), lines[at], count=1)
            elif action == "extend":
                lines[at] = re.sub(r"(?s)(.*x)", rf"\1 {next(words)}", lines[at])
            else:
                lines[at] = lines[at].replace("x ", "x\n", 1)
        return "".join(lines).encode()

    words = names("base")
    base = [line(words) for _ in range(draw(st.integers(0, 7)))]
    return "".join(base).encode(), edited(base, names("mine")), edited(base, names("new"))


@st.composite
def trees(draw):
    def value(words, depth):
        kind = draw(st.sampled_from(["text", "list", "map"][: depth + 1]))
        size = range(draw(st.integers(0, 3)))
        if kind == "map":
            return {next(words): value(words, depth - 1) for _ in size}
        return [next(words) for _ in size] if kind == "list" else next(words)

    def edited(old, words):
        if isinstance(old, str):
            return next(words) if draw(st.integers(0, 4)) == 0 else old
        pairs = old.items() if isinstance(old, dict) else enumerate(old)
        pairs = [(key, edited(item, words)) for key, item in pairs if draw(st.integers(0, 5)) < 5]
        if draw(st.booleans()):
            added = value(words, 2 if isinstance(old, dict) else 0)
            pairs.insert(draw(st.integers(0, len(pairs))), (next(words), added))
        return dict(pairs) if isinstance(old, dict) else [item for _, item in pairs]

    words = names("base")
    base = {next(words): value(words, 2) for _ in range(draw(st.integers(1, 4)))}
    return base, edited(base, names("mine")), edited(base, names("new"))


def as_toml(data):
    def inline(value):
        if isinstance(value, dict):
            return "{" + ", ".join(f"{key} = {inline(item)}" for key, item in value.items()) + "}"
        return json.dumps(value)

    def keys(table, top=False):
        plain = {k: v for k, v in table.items() if not (top and isinstance(v, dict))}
        return "".join(f"{key} = {inline(value)}\n" for key, value in plain.items())

    tables = (f"\n[{key}]\n{keys(value)}" for key, value in data.items() if isinstance(value, dict))
    return keys(data, top=True) + "".join(tables)


FORMATS = {
    "wide.json": (lambda data: json.dumps(data, indent=2), json.loads),
    "tight.json": (json.dumps, json.loads),
    "a.yaml": (lambda data: yaml.safe_dump(data, sort_keys=False), yaml.safe_load),
    "a.toml": (as_toml, tomllib.loads),
}


def words_of(data):
    return Counter(re.findall(rb"[a-z]+\d+x", data))


def check_words(base, mine, new, result):
    old, ours, theirs = map(words_of, (base, mine, new))
    assert (ours + theirs).keys() - old.keys() <= words_of(result.marked()).keys()
    if result.data is not None:
        assert words_of(result.data).keys() <= (ours + theirs).keys()
    if result.data is not None and result.closer:
        expected = (ours & theirs) + (ours - old) + (theirs - old)
        assert words_of(result.data) == expected


@given(pages(), st.sampled_from(["a.md", "a.sh", "a.yaml"]))
def test_an_unchanged_side_gives_the_other_and_one_change_is_made_once(versions, name):
    base, other, _ = versions
    for mine, new in ((base, other), (other, base), (other, other)):
        assert merge(base, mine, new, name).data == other
    # The same again where no two files are equal as bytes.
    crlf = other.replace(b"\n", b"\r\n")
    assert merge(base, crlf, other, name).data == crlf


@settings(max_examples=600)
@given(pages())
def test_markdown_loses_doubles_and_invents_nothing(versions):
    result = merge(*versions, "a.md")
    check_words(*versions, result)
    assert set(re.findall(rb"\d{3,}", result.marked())) == set()
    for side, own in zip(("mine", "new"), versions[1:], strict=True):
        picked = result.pick([side] * len(result.conflicts))
        assert words_of(own).keys() - words_of(versions[0]).keys() <= words_of(picked).keys()


@st.composite
def fenced_pages(draw):
    """Versions of a page whose code lines start with `run`, in fences that vary in their marks."""
    marks = st.sampled_from(["```", "````", "~~~"])
    fences = draw(st.lists(st.tuples(marks, st.sampled_from([1, 3, 10])), min_size=1, max_size=3))

    def page(side):
        text = ""
        for number, (mark, size) in enumerate(fences):
            lines = [f"run {number} {line}" for line in range(size)]
            if side:
                mark = draw(st.just(mark) | marks)
                lines[draw(st.sampled_from([0, -1]))] += f" {side}"
                if mark != "```" and draw(st.booleans()):
                    lines += ["```sh", f"run {number} {side}", "```"]
            text += "\n".join([mark, *lines, mark, "", f"Text {number}.", "", ""])
        return text.encode()

    return page(""), page("mine"), page("new")


@given(fenced_pages(), st.randoms())
def test_code_stays_in_its_fence_whichever_sides_are_picked(versions, random):
    result = merge(*versions, "a.md")
    picked = result.pick([random.choice(["mine", "new"]) for _ in result.conflicts])
    for token in MarkdownIt().parse(picked.decode()):
        assert ("Text" if token.type == "fence" else "run") not in token.content


@pytest.mark.parametrize("name", FORMATS)
@given(trees(), st.randoms())
def test_data_loses_nothing_and_parses_whichever_sides_are_picked(name, versions, random):
    dump, load = FORMATS[name]
    files = [dump(data).encode() for data in versions]
    result = merge(*files, name)
    check_words(*files, result)
    sides = [random.choice(["mine", "new"]) for _ in result.conflicts]
    assert isinstance(load(result.pick(sides).decode()) or {}, dict)


@st.composite
def reordered_settings(draw):
    def edited(side):
        keys = draw(st.permutations("abcde"))[: draw(st.integers(3, 5))]
        return [(f"{key}1x", draw(st.sampled_from(["old", "old", side]))) for key in keys]

    return [(f"{key}1x", "old") for key in "abcde"], edited("mine"), edited("new")


@pytest.mark.parametrize(
    ("name", "line"),
    [("a.env", "{}={}"), ("a.yaml", "{}: {}"), ("a.sh", "{} {}"), ("a.md", "- {} {}")],
)
@given(reordered_settings())
def test_taking_a_side_keeps_once_each_line_that_both_have(name, line, versions):
    lines = [[line.format(*setting) for setting in version] for version in versions]
    result = merge(*("\n".join([*each, ""]).encode() for each in lines), name)
    for side in ("mine", "new"):
        picked = result.pick([side] * len(result.conflicts)).decode().splitlines()
        assert len(picked) == len(set(picked))
        assert set(lines[1]).intersection(lines[2]) <= set(picked)


@given(st.text("abc", max_size=12), st.text("abc", max_size=12))
def test_edits_turn_the_old_into_the_new(old, new):
    result = old
    for start, end, new_start, new_end in reversed(edits(old, new)):
        result = result[:start] + new[new_start:new_end] + result[end:]
    assert result == new


def test_a_long_file_merges_scattered_edits():
    def page(*marks):
        lines = (f"line {i} {'edited' * (i % 100 in marks)}\n\n" for i in range(5_000))
        return "".join(lines).encode()

    assert merge(page(), page(10), page(60), "a.txt").data == page(10, 60)


@pytest.mark.parametrize("size", [300, 5_000])
def test_edits_among_repeated_lines_stay_in_place(size):
    def page(*marks):
        return b"".join(b"edited\n" if i % 100 in marks else b"same\n" for i in range(size))

    assert merge(page(), page(10), page(60), "a.txt").data == page(10, 60)
