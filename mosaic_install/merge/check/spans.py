"""Where the records of a text begin and end, by its layout alone."""

import re
from collections.abc import Iterator

from mosaic_install.merge.check.balance import is_closing
from mosaic_install.text.markdown import indent
from mosaic_install.text.statements.lines import code_text

_DEEPEST = 20
_AFTER_FIRST_WORD = re.compile(r"(?<=\w)[^\w-]")
_BRANCH = re.compile(r"\s*+(?:\} *)?(?:else|elif|elseif|except|catch|finally)\b")


def blocks(lines: list[str]) -> Iterator[range]:
    """Each line that has others indented below it, with those. Inner blocks come first."""
    enclosing: list[tuple[int, int]] = []  # the margin and the place of each line
    last = 0
    margins = [(_depth(line), place) for place, line in enumerate(lines) if line.strip()]
    for margin, place in (*margins, (0, len(lines))):
        while enclosing and enclosing[-1][0] >= margin:
            _, start = enclosing.pop()
            if start < last and len(enclosing) < _DEEPEST:
                yield range(start, last + 1)
        enclosing.append((margin, place))
        last = place


def paragraphs(lines: list[str]) -> Iterator[range]:
    start = 0
    for place, line in enumerate([*lines, ""]):
        if not line.strip():
            yield range(start, place)
            start = place + 1


def stanzas(lines: list[str], names: set[str]) -> Iterator[range]:
    """Each line of `names` with those below it, since nothing marks a head such as `account work`.

    A stanza ends at the next of `names`, with the block around it, or where an alike one begins:
    at a line with its head's first word, above one with the first word of another of its lines.
    """
    said = {place: text for place, line in enumerate(lines) if (text := code_text(line))}
    words = list(map(first_word, said.values()))
    start, head_word, margin = 0, None, 0
    body_words: set[str] = set()
    for place, word, next_word in zip(said, words, [*words[1:], ""], strict=False):
        begins_alike = word == head_word and next_word in body_words
        if said[place] in names or begins_alike or indent(lines[place]) < margin:
            yield range(start, place)
            start, head_word, margin, body_words = place, word, indent(lines[place]), set()
        elif word != head_word:
            body_words.add(word)
    yield range(start, len(lines))


def ends_inside_a_block(text: str, next_line: str) -> bool:
    """Whether the next line with text goes on with a block that begins in `text`, or closes it."""
    depths = [_depth(line) for line in text.split("\n") if line.strip()]
    inside = _depth(next_line)
    if depths and depths[-1] > inside and is_closing(next_line):
        inside += 1  # a closing line stands at the margin of the line that opened its block
    return any(depth < inside for depth in depths)


def first_word(line: str) -> str:
    """With the marks before it, as in `- Use` and `<summary`."""
    return _AFTER_FIRST_WORD.split(line, maxsplit=1)[0]


def _depth(line: str) -> int:
    """An `else` lies between its `if` and the lines that are indented below either."""
    return 2 * indent(line) + bool(_BRANCH.match(line))
