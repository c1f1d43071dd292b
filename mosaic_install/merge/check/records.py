"""Find what a merge by lines gets wrong where lines repeat, as they do in alike blocks.

A diff cannot tell a field of one record from the same field of another.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import accumulate

from mosaic_install.merge.check.balance import IN_A_BLOCK, unbalanced
from mosaic_install.merge.check.fault import Fault
from mosaic_install.merge.check.spans import blocks, first_word, paragraphs, stanzas
from mosaic_install.text.statements.lines import code_text

_Key = tuple[str, str, int]
"""The first and the last of the lines that name a record, and how many there are."""


def faults_in_code(texts: Sequence[str]) -> set[Fault]:
    """`texts` are the base, mine, new and the result."""
    return unbalanced(texts) or _in_other_records(texts)


def faults_in_prose_or_settings(texts: Sequence[str]) -> set[Fault]:
    """Edits that missed their record, among the records that share a line with another.

    These merge more finely than by line, so only the lines that came through whole are counted.
    """
    repeated = {
        code_text(line)
        for text in texts[:3]
        for line, copies in Counter(map(str.strip, text.split("\n"))).items()
        if copies > 1 and any(map(str.isalpha, line))
    }
    if not repeated:
        return set()
    read = _Texts(texts)
    base, mine, new, result = read.counts
    whole = {s for s in base | mine | new if result[s] == mine[s] + new[s] - base[s]}
    return {
        Fault("missing", IN_A_BLOCK, name)
        for name, record in _uneven_records(read)
        if not repeated.isdisjoint(record[0])
        and not adds_up(*([line for line in lines if line in whole] for lines in record))
    }


def _in_other_records(texts: Sequence[str]) -> set[Fault]:
    """Edits that missed their record or reached another, and records that were doubled."""
    read = _Texts(texts)
    if all(copies == 1 for count in read.counts for line, copies in count.items() if line):
        return set()
    doubled = {Fault("surplus", (), line) for line in read.sole if read.counts[3][line] > 1}
    return doubled | {Fault("missing", IN_A_BLOCK, name) for name, _ in _uneven_records(read)}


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
    for spans in (blocks, paragraphs, partial(stanzas, names=names)):
        records = [
            _named(spans(lines), said, names)
            for lines, said in zip(read.lines, read.said, strict=True)
        ]
        for key in set(records[0]).intersection(*records[1:]):
            held = [record[key] for record in records]
            if not adds_up(*held) and not _has_a_followed_move(held, movable):
                yield key[0], held
        # A copy can take some of a record's names along, but leaves the first.
        headed = [{key[0]: lines for key, lines in record.items()} for record in records]
        for name in set(headed[0]).intersection(*headed[1:]):
            held = [record[name] for record in headed]
            if not adds_up(*held) and _was_copied(held, [mine, new]):
                yield name, held


def adds_up(*record: list[str]) -> bool:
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


def _was_copied(record: list[list[str]], sides: list[Counter[str]]) -> bool:
    """Whether a side rewrote a line of the record, and has the old line elsewhere.

    To a diff that is a move, so the other side's edits go to the copy.
    """
    base, *versions, _ = (set(lines) - {""} for lines in record)
    for version, side in zip(versions, sides, strict=True):
        rewritten = set(map(first_word, version - base))
        if any(side[line] and first_word(line) in rewritten for line in base - version):
            return True
    return False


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
