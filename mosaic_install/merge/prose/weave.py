"""Merge unit by unit, so that neighbours do not conflict for being neighbours."""

import re
from collections import Counter
from collections.abc import Callable, Iterable
from itertools import chain, pairwise
from typing import NamedTuple

from mosaic_install.merge.lines import merge_lines
from mosaic_install.merge.pieces import Clash, Piece, changed, joined, surplus, whole_lines
from mosaic_install.merge.prose.align import align
from mosaic_install.merge.prose.narrow import parts
from mosaic_install.merge.prose.stretch import MINE, NEW, Version, merge_stretch
from mosaic_install.merge.prose.units import Unit, cut_lines
from mosaic_install.merge.prose.words import merge_words
from mosaic_install.text.markdown import indent

_DEEPEST = 8  # how many times a part of a stretch is cut again
# A sentence that runs on into the next line.
_WRAPPED = re.compile(r"^.{40,}[^.:!?>\s]\n.|\w\n *[a-z]+ [a-z]+ ", re.MULTILINE)
_SENTENCE_END = re.compile(r"(?<=[^\W\d][.!?])(?=\s+[^\sa-z\d])")


class _Entry(NamedTuple):
    """A unit of the result, and its place in each version that has it. A clash has no place."""

    pieces: list[Piece]
    places: dict[int, int]


def weave(base: str, mine: str, new: str, cut: Callable[..., list[list[Unit]]]) -> list[Piece]:
    old, *sides = cut(base, mine, new)
    versions = [Version(old, {i: i for i in range(len(old))})]
    for units in sides:
        versions.append(Version(units, align(old, units), frozenset(unit.key for unit in units)))
    shared = [i for i in versions[MINE].places if i in versions[NEW].places]
    anchors = [[version.places[i] for version in versions] for i in shared]
    ends = [len(version.units) for version in versions]
    entries = [_Entry([], dict.fromkeys(range(3), -1))]
    for above, below in pairwise([[-1, -1, -1], *anchors, ends]):
        if sum(below) > sum(above) + 3:  # some version has units in between
            spans = [range(low + 1, high) for low, high in zip(above, below, strict=True)]
            entries += _between(versions, spans)
        if below is not ends:
            units = [version.units[i] for version, i in zip(versions, below, strict=True)]
            entries.append(_Entry(_reworded(*units), dict(enumerate(below))))
    pieces: list[Piece] = []
    for previous, entry in pairwise(entries):
        pieces += [_gap(versions, previous, entry), *entry.pieces]
    pieces.append(changed(*map(_blank_end, (base, mine, new))))
    return pieces if joined(pieces) is not None else whole_lines(pieces)


def weave_lines(base: str, mine: str, new: str) -> list[Piece]:
    """Merge code, in which a line is never taken apart."""
    plain = merge_lines(base, mine, new)
    if joined(plain) is not None or _revives_a_name(base, mine, new):
        return plain
    pieces = weave(base, mine, new, cut_lines)
    if (result := joined(pieces)) is None:
        return plain
    lines = (re.findall(r"\w.*", text) for text in (base, mine, new, result))
    return plain if surplus(*lines) else pieces


def _revives_a_name(base: str, mine: str, new: str) -> bool:
    """Whether one side makes new use of a name that the other did away with."""
    old, ours, theirs = (Counter(re.findall(r"\w{4,}", text)) for text in (base, mine, new))
    uses = ((count, *sorted((ours[name], theirs[name]))) for name, count in old.items())
    return any(fewer == 0 and more > before for before, fewer, more in uses)


def _reworded(base: Unit, mine: Unit, new: Unit) -> list[Piece]:
    """One unit that both sides still have."""
    texts = base.text, mine.text, new.text
    if len(set(texts)) < 3:
        return [changed(*texts)]
    if base.role == "code":
        return weave_lines(*texts)
    pieces = merge_lines(*texts)
    if joined(pieces) is not None:
        return pieces
    if base.role == "line":
        return _reindented(*texts) or pieces
    if merged := merge_words(*texts):
        return [merged]
    if new.key in (base.key, mine.key):
        return [mine.text]  # the release's change is only one of style, or the user's own
    if mine.key == base.key:
        return [new.text]
    if by_sentence := _by_sentence(*texts):
        return by_sentence
    if _stay_in_dispute(*texts):
        return pieces
    return pieces if any(map(_WRAPPED.search, texts)) else weave_lines(*texts)


def _stay_in_dispute(*texts: str) -> bool:
    """Whether each is one line at one margin, which a merge of lines could only space anew."""
    are_lines = all(text.count("\n") == 1 for text in texts)
    return are_lines and len(set(map(indent, texts))) == 1 and not _reindented(*texts)


def _by_sentence(*texts: str) -> list[Piece]:
    """The text with a clash for just the sentences in dispute, if the versions' pair off."""
    base, mine, new = (_SENTENCE_END.split(text) for text in texts)
    if not 1 < len(base) == len(mine) == len(new):
        return []
    known = set(base)
    pieces: list[Piece] = []
    for versions in zip(base, mine, new, strict=True):
        if any(version in known and version != versions[0] for version in versions):
            return []  # a side removed one sentence and added another
        is_agreed = len(set(versions)) < 3
        pieces.append(
            changed(*versions) if is_agreed else merge_words(*versions) or Clash(*versions)
        )
    return [] if joined(pieces) is not None else pieces


def _reindented(*lines: str) -> list[Piece]:
    """A line that one side changed, and the other only moved left or right, or spaced anew."""
    texts = [line.lstrip() for line in lines]
    margins = [line.removesuffix(text) for line, text in zip(lines, texts, strict=True)]
    # Between quotes, spaces are part of the text.
    old, ours, theirs = (text if re.search("[\"']", text) else text.split() for text in texts)
    if len(set(margins)) == 3 or old != ours != theirs != old:
        return []
    return [changed(*margins) + texts[NEW if old == ours != theirs else MINE]]


def _between(versions: list[Version], spans: list[range], depth: int = 0) -> list[_Entry]:
    """The stretch between two units that both sides still have."""
    if (entries := _merged(versions, spans)) is not None:
        return entries
    smaller = parts(versions, spans) if depth < _DEEPEST else []
    if len(smaller) < 2:
        return _clash(versions, spans)
    merged = [_between(versions, part, depth + 1) for part in smaller]
    if _are_settled(chain(*merged)):
        # The parts conflict only together, so those that both sides changed are to blame.
        merged = [
            _clash(versions, part) if len(set(_texts(versions, part))) == 3 else entries
            for part, entries in zip(smaller, merged, strict=True)
        ]
    return _clash(versions, spans) if _are_settled(chain(*merged)) else list(chain(*merged))


def _are_settled(entries: Iterable[_Entry]) -> bool:
    return all(entry.places for entry in entries)


def _merged(versions: list[Version], spans: list[range]) -> list[_Entry] | None:
    added = merge_stretch(versions, spans)
    return None if added is None else [_Entry([unit.text], places) for unit, places in added]


def _clash(versions: list[Version], spans: list[range]) -> list[_Entry]:
    return [_Entry([Clash(*_texts(versions, spans))], {})]


def _texts(versions: list[Version], spans: list[range]) -> list[str]:
    """Each side's units, with the blank lines above them."""
    return [
        "".join(unit.gap + unit.text for unit in units[span.start : span.stop])
        for (units, *_), span in zip(versions, spans, strict=True)
    ]


def _gap(versions: list[Version], above: _Entry, below: _Entry) -> Piece:
    """The blank lines between two entries. A clash takes in those on either side of it."""
    if not below.places:
        return ""
    if not above.places:
        gaps = {side: versions[side].units[i].gap for side, i in below.places.items()}
        return Clash(*gaps.values()) if len(gaps) == 3 else max(gaps.values())
    known = {
        side: versions[side].units[i].gap
        for side, i in below.places.items()
        if above.places.get(side) == i - 1
    }
    if len(known) == 3:
        return changed(*known.values())
    if MINE in known or NEW in known:
        return known[MINE if MINE in known else NEW]
    # They were never neighbours. A tight list or table stays tight; all else is kept apart.
    (side, i), (other, j) = max(above.places.items()), max(below.places.items())
    units, unit = versions[side].units, versions[other].units[j]
    if i < 0 or unit.role == "line":
        return "" if i < 0 else unit.gap
    after = units[i + 1].gap if i + 1 < len(units) else "\n"
    if units[i].role == unit.role and unit.role in ("item", "row"):
        return min(after, unit.gap)
    return max(after, unit.gap) or ("\n" if unit.role == "paragraph" else "")


def _blank_end(text: str) -> str:
    return text[len(text.rstrip()) :].partition("\n")[2] if text.strip() else text
