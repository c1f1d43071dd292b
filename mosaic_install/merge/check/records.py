"""Find what a merge by lines gets wrong where lines repeat, as they do in alike blocks.

A diff cannot tell one `fi` from another, nor the same field in two records.
"""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import accumulate

from mosaic_install.merge.check.fault import Fault
from mosaic_install.text.markdown import indent
from mosaic_install.text.statements.lines import code_text

_IN_A_BLOCK = ("{",)  # an address that names no line, so that the search for the cause finds both
_DEEPEST = 20
_BRACKETS = ("{}", "[]", "()")
_CLOSER = r"(?:fi|done|esac|end(?:if|ef|for|while|function)?)\b"
_OPENER = r"(?:if(?:n?def|n?eq)?|for|while|until|case|define|(?:local )?function(?!.*\{))\b"
_FIRST_WORD = re.compile(
    rf"\n[ \t]*+(?:#(?=if|endif))?(?:({_CLOSER})|{_OPENER}(?!.*[ ;]{_CLOSER}))"
)
_TAG = re.compile(r"<(/?)([\w:.-]++)[^<>]*+(?<!/)>")
_CLOSING_LINE = re.compile(rf"\s*+(?:[)\]}}]|</|{_CLOSER})")
_BRANCH = re.compile(r"\s*+(?:\} *)?(?:else|elif|elseif|except|catch|finally)\b")

_Key = tuple[str, str, int]
"""The first and the last of the lines that name a record, and how many there are."""


def mistaken_lines(texts: Sequence[str]) -> set[Fault]:
    """`texts` are the base, mine, new and the result."""
    return _unbalanced(texts) or _in_other_records(texts)


def misplaced_edits(texts: Sequence[str]) -> set[Fault]:
    """The like for prose and settings, in the records that share a line with another.

    Those merge more finely than by line, so only the lines that came through whole are counted.
    """
    worded = Counter(line.strip() for line in texts[0].split("\n") if any(map(str.isalpha, line)))
    repeated = {code_text(line) for line, copies in worded.items() if copies > 1}
    if not repeated:
        return set()
    read = _Texts(texts)
    base, mine, new, result = read.counts
    whole = {s for s in base | mine | new if result[s] == mine[s] + new[s] - base[s]}
    return {
        Fault("missing", _IN_A_BLOCK, name)
        for name, record in _uneven_records(read)
        if not repeated.isdisjoint(record[0])
        and not _adds_up(*([line for line in lines if line in whole] for lines in record))
    }


def ends_inside_a_block(text: str, next_line: str) -> bool:
    """Whether the next line with text goes on with a block that begins in `text`, or closes it."""
    closes = bool(_CLOSING_LINE.match(next_line))
    depths = (_depth(line) for line in text.split("\n") if line.strip())
    return any(depth < _depth(next_line) + closes for depth in depths)


def _unbalanced(texts: Sequence[str]) -> set[Fault]:
    """Blocks that the result leaves open or closes twice, though neither side does."""
    found = unbalanced_tags(texts)
    for pair in (*_BRACKETS, "words"):
        found |= _if_only_the_result_differs([_left_open(text, pair) for text in texts], pair)
    return found


def unbalanced_tags(texts: Sequence[str]) -> set[Fault]:
    """A name that no text closes is no tag's, but a `<placeholder>`."""
    tags = [_TAG.findall(text) for text in texts]
    closed = {name for each in tags for slash, name in each if slash}
    left_open = [sum(-1 if slash else name in closed for slash, name in each) for each in tags]
    return _if_only_the_result_differs(left_open, "tags")


def _if_only_the_result_differs(left_open: list[int], what: str) -> set[Fault]:
    base, mine, new, result = left_open
    return {Fault("missing", _IN_A_BLOCK, what)} if base == mine == new != result else set()


def _left_open(text: str, pair: str) -> int:
    if pair in _BRACKETS:
        return text.count(pair[0]) - text.count(pair[1])
    return sum(-1 if closer else 1 for closer in _FIRST_WORD.findall("\n" + text))


def _in_other_records(texts: Sequence[str]) -> set[Fault]:
    """Edits that missed their record or reached another, and records that were doubled."""
    read = _Texts(texts)
    if all(copies == 1 for count in read.counts for line, copies in count.items() if line):
        return set()
    doubled = {Fault("surplus", (), line) for line in read.sole if read.counts[3][line] > 1}
    return doubled | {Fault("missing", _IN_A_BLOCK, name) for name, _ in _uneven_records(read)}


class _Texts:
    """The base, mine, new and the result, line by line."""

    def __init__(self, texts: Sequence[str]) -> None:
        self.lines = [text.split("\n") for text in texts]
        self.said = [list(map(code_text, lines)) for lines in self.lines]
        self.counts = base, mine, new, _ = list(map(Counter, self.said))
        self.sole = {line for line in base if line and base[line] == mine[line] == new[line] == 1}


def _uneven_records(read: _Texts) -> Iterator[tuple[str, list[list[str]]]]:
    """Each record whose lines do not add up, with its name.

    A record is a paragraph, a line with those indented below it, or a stanza. It is known by its
    names: the lines in it that every text has just once.
    """
    base, mine, new, result = read.counts
    names = {line for line in read.sole if result[line] == 1}
    gone = {line for line, copies in base.items() if copies == 1 and not result[line]}
    movable = [{line for line in gone if side[line] == 1} for side in (mine, new)]
    for spans in (_blocks, _paragraphs, partial(_stanzas, names=names)):
        records = [
            _named(spans(lines), said, names)
            for lines, said in zip(read.lines, read.said, strict=True)
        ]
        for key in set(records[0]).intersection(*records[1:]):
            held = [record[key] for record in records]
            if not _adds_up(*held) and not _has_a_followed_move(held, movable):
                yield key[0], held


def _adds_up(*record: list[str]) -> bool:
    """Whether the result has each line that one side left alone as often as the other side has."""
    if record[0] == record[1] == record[2] == record[3]:
        return True
    base, mine, new, result = map(Counter, record)
    return all(
        result[line] == mine[line] + new[line] - base[line]
        for line in base | mine | new | result
        if line and base[line] in (mine[line], new[line])
    )


def _has_a_followed_move(record: list[list[str]], movable: list[set[str]]) -> bool:
    """Whether a side moved a line in or out, and the other side's edit to it went along."""
    base, mine, new, _ = map(set, record)
    return bool((base ^ mine) & movable[0] or (base ^ new) & movable[1])


def _named(spans: Iterator[range], lines: list[str], names: set[str]) -> dict[_Key, list[str]]:
    """The lines of each record that has a name. Of several with the same names, the innermost."""
    in_order = [line for line in lines if line in names]
    above = [0, *accumulate(line in names for line in lines)]
    records: dict[_Key, list[str]] = {}
    for span in spans:
        first, after = above[span.start], above[span.stop]
        if first < after:
            key = in_order[first], in_order[after - 1], after - first
            records.setdefault(key, lines[span.start : span.stop])
    return records


def _blocks(lines: list[str]) -> Iterator[range]:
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


def _depth(line: str) -> int:
    """An `else` lies between its `if` and the lines that are indented below either."""
    return 2 * indent(line) + bool(_BRANCH.match(line))


def _stanzas(lines: list[str], names: set[str]) -> Iterator[range]:
    """Each name with the lines below it, since nothing marks a head such as `account work`.

    A stanza ends at the next name, at a line with its first word, or with the block around it.
    """
    start, head_word, margin = 0, None, 0
    for place, line in enumerate(lines):
        if said := code_text(line):
            word = said.partition(" ")[0]
            if said in names or word == head_word or indent(line) < margin:
                yield range(start, place)
                start, head_word, margin = place, word, indent(line)
    yield range(start, len(lines))


def _paragraphs(lines: list[str]) -> Iterator[range]:
    start = 0
    for place, line in enumerate([*lines, ""]):
        if not line.strip():
            yield range(start, place)
            start = place + 1
