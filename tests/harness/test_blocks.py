"""The block, its escapes and the `[runtimes]` table, as plain functions."""

import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mosaic_install.agents.harness import block, runtimes
from mosaic_install.agents.harness.escaping import escape
from mosaic_install.errors import MosaicError

BEGIN, END = "<!-- mosaic:begin 0 -->\n", "<!-- mosaic:end -->\n"


def texts(*pieces):
    return st.lists(st.sampled_from(pieces), max_size=12).map("".join)


@given(
    texts("a", "é", " ", "\n", "\r\n", "\r", "```", "~~~", "- "),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"]),
    texts("law", "\n", "\r\n", " ", BEGIN, END),
)
def test_a_block_comes_and_goes_in_any_file(own, encoding, contract):
    data, body = own.encode(encoding), block.as_body(contract)
    page = block.parse(block.parse(data, "f").with_block(body), "f")
    assert (page.body, page.seal) == (body, block.seal(body))
    assert page.open_fence is None
    assert block.parse(page.with_block("Other.\n"), "f").without_block() == data


@pytest.mark.parametrize(
    ("lines", "number"),
    [
        ([BEGIN], 2),
        ([END], 2),
        ([END, BEGIN], 2),
        ([BEGIN, BEGIN, END], 3),
        ([BEGIN, END, END], 4),
        ([BEGIN, END, BEGIN, END], 4),
    ],
)
@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_damaged_markers_are_named_by_line(lines, number, line_end):
    with pytest.raises(MosaicError, match=f"^f:{number}: "):
        block.parse("".join(["Mine.\n", *lines]).replace("\n", line_end).encode(), "f")


@pytest.mark.parametrize("quoted", [BEGIN, END, f"{BEGIN}The contract.\n{END}"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_markers_in_a_code_fence_are_the_users_text(quoted, line_end):
    own = f"It looks so:\n\n```markdown\n{quoted}```\n".replace("\n", line_end).encode()
    assert block.parse(own, "f").body is None
    linked = block.parse(own, "f").with_block("Law.\n") + own
    page = block.parse(linked.replace(b"Law.", b"```"), "f")
    assert page.body == "```\n" and page.without_block() == own + own


def test_a_block_is_found_below_a_fence_that_was_left_open():
    body = "```\ncode\n```\n"
    data = b"```sh\n" + block.parse(b"", "f").with_block(body)
    assert block.parse(data, "f").body == body


def test_what_was_typed_is_told_from_what_was_written():
    written = "One.\n```\ncode\n```\nTwo.\nThree.\n"
    edited = "One. \n```\ncode\n```\nTwo, reworded.\n\n```\nmine\n```\n"
    assert block.typed_lines(edited, written) == "Two, reworded.\n\n```\nmine\n```\n"


@pytest.mark.parametrize(
    ("text", "escaped"),
    [
        ("Ask @alice, a@b.c or **@bob**", r"Ask \@alice, a@b.c or **\@bob**"),
        ("@~/notes.md and `@code`", r"\@~/notes.md and `@code`"),
        (
            "<!-- note -->\n```\n@cache\n<!-- x -->\n```\n",
            "\\<!-- note -->\n```\n@cache\n<!-- x -->\n```\n",
        ),
        ("A stray ` and\n`x @code`", "A stray ` and\n`x \\@code`"),
    ],
)
def test_mentions_and_comments_are_escaped_outside_code(text, escaped):
    assert escape(text, ["@", "<!--"]) == escaped
    assert escape(text, []) == text


@given(texts("`", "```", "\n", " ", "@a", "x"), texts("`", "```", "\n", "\n```\n", " ", "@a", "x"))
def test_no_mention_is_left_for_a_harness_that_pairs_backticks_blindly(before, text):
    start = len(before) + 1
    whole = f"{before}\n{escape(text, ['@'], after=before)}"
    code = [range(*found.span()) for found in re.finditer(r"(?s)(`+).*?\1", whole)]
    for mention in re.compile(r"(?<!\S)@a").finditer(whole, start):
        assert any(mention.start() in span for span in code)


@pytest.mark.parametrize(
    ("change", "problem"),
    [
        ({"file": ".bashrc"}, "must be a Markdown file"),
        ({"file": "../A.md"}, "must be a Markdown file"),
        ({"folder": ["/etc"]}, "must start with ~/"),
        ({"folder": ["~/../x"]}, "without .."),
        ({"folder": ["~//etc"]}, "without .."),
        ({"folder": [1]}, "must hold only text"),
        ({"command": "sh"}, "unknown key `command`"),
        ({"rewrites": ["#"]}, "`rewrites` can hold only"),
        ({"trust": {"file": "t.json"}}, "lacks `yes`"),
        ({"launch": {"route": "shell"}}, "the route must be one of"),
        ({"launch": {"route": "option", "options": []}}, "is empty"),
        ({"launch": {"route": "variable", "variable": "V"}}, "lacks `key`"),
    ],
)
def test_a_faulty_runtime_is_refused(change, problem):
    with pytest.raises(MosaicError, match=problem):
        runtimes.parse({"new": {"folder": ["~/.new"], "file": "A.md"} | change}, "mosaic.toml")
