"""A merge in progress: settled text, with clashes in between."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Literal, NamedTuple, TypeVar

from mosaic_install.text.encoding import split_lines

Side = Literal["mine", "new"]
Pick = Side | Literal["both"]
T = TypeVar("T")


class Clash(NamedTuple):
    """A stretch that the two sides changed in different ways."""

    base: str
    mine: str
    new: str


Piece = str | Clash


def changed(base: T, mine: T, new: T) -> T:
    """The value of the side that changed it, and the user's if both did."""
    return new if mine == base else mine


def joined(pieces: Sequence[Piece]) -> str | None:
    """The merged text, or None while a clash remains."""
    texts = [piece for piece in pieces if isinstance(piece, str)]
    return "".join(texts) if len(texts) == len(pieces) else None


def taking(side: str, pieces: Sequence[Piece]) -> list[str]:
    """The text of each piece, with every clash going to one side."""
    return [piece if isinstance(piece, str) else getattr(piece, side) for piece in pieces]


def if_each_is_taken(pieces: Sequence[Piece]) -> tuple[str, str]:
    """The whole text if every clash goes to the user, and if every one goes to the release."""
    return "".join(taking("mine", pieces)), "".join(taking("new", pieces))


def surplus(base: Iterable[T], mine: Iterable[T], new: Iterable[T], result: Iterable[T]) -> list[T]:
    """What a result holds too often: doubled, or back after a side removed it."""
    old, ours, theirs = Counter(base), Counter(mine), Counter(new)
    return [
        item
        for item, count in Counter(result).items()
        if (ours[item] or theirs[item])
        and count > (ours[item] if theirs[item] == old[item] else theirs[item])
        and count > (theirs[item] if ours[item] == old[item] else ours[item])
    ]


def whole_lines(pieces: Sequence[Piece]) -> list[Piece]:
    """The same merge, with each clash covering just the whole lines that differ."""
    result: list[Piece] = []
    pending: list[Piece] = []  # since the last line end that all three versions share
    for piece in pieces:
        if isinstance(piece, Clash) or "\n" not in piece:
            pending.append(piece)
            continue
        first, last = piece.index("\n") + 1, piece.rindex("\n") + 1
        result += [*_trimmed([*pending, piece[:first]]), piece[first:last]]
        pending = [piece[last:]]
    return result + _trimmed(pending)


def _trimmed(pieces: list[Piece]) -> list[Piece]:
    if (text := joined(pieces)) is not None:
        return [text]
    sides = [split_lines("".join(taking(side, pieces))) for side in Clash._fields]
    if sides[1] == sides[2]:
        return ["".join(sides[1])]
    head = _shared_start(sides)
    tail = _shared_start([lines[head:][::-1] for lines in sides])
    clash = Clash(*("".join(lines[head : len(lines) - tail]) for lines in sides))
    return ["".join(sides[0][:head]), clash, "".join(sides[0][len(sides[0]) - tail :])]


def _shared_start(sides: list[list[str]]) -> int:
    rows = enumerate(zip(*sides, strict=False))
    return next((index for index, row in rows if len(set(row)) > 1), min(map(len, sides)))
