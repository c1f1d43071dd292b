"""Merge the user's file and a release's, given the base that both started from."""

from collections import Counter
from collections.abc import Sequence
from typing import Literal, NamedTuple

from mosaic_install.merge import text
from mosaic_install.merge.lines import Clash, Piece, joined, merge_lines

Side = Literal["mine", "new"]


class Conflict(NamedTuple):
    base: str
    mine: str
    new: str
    line: int  # in the user's file, from 1


class Merged(NamedTuple):
    data: bytes | None  # None while conflicts remain
    closer: bool = False  # it took more than a merge by lines
    conflicts: tuple[Conflict, ...] = ()
    pieces: Sequence[Piece] = ()  # none where the whole file is the conflict
    mine: bytes = b""
    new: bytes = b""

    def pick(self, sides: Sequence[Side]) -> bytes:
        """The file with one side taken for each conflict, and every other change merged."""
        chosen = [getattr(c, side) for c, side in zip(self.conflicts, sides, strict=True)]
        if self.data is not None:
            return self.data
        if not self.pieces:
            return self.mine if sides[0] == "mine" else self.new
        return self._filled(chosen)

    def marked(self) -> bytes:
        """The file with diff3 markers around each conflict. Never for a live file."""
        if self.data is not None:
            return self.data
        if not self.pieces:
            return self.mine
        return self._filled(
            [
                f"<<<<<<< mine\n{c.mine}||||||| base\n{c.base}=======\n{c.new}>>>>>>> new\n"
                for c in self.conflicts
            ]
        )

    def _filled(self, texts: list[str]) -> bytes:
        fill = iter(texts)
        parts = [piece if isinstance(piece, str) else next(fill) for piece in self.pieces]
        return text.encode("".join(parts), self.mine)


def merge(base: bytes, mine: bytes, new: bytes, name: str) -> Merged:
    """Merge three versions of the file `name`, whose suffix gives the format."""
    if new in (base, mine):
        return Merged(mine)
    if mine == base:
        return Merged(new)
    old, ours, theirs = text.decode(base), text.decode(mine), text.decode(new)
    if old is None or ours is None or theirs is None:
        return Merged(None, False, (Conflict("", "", "", 1),), (), mine, new)
    pieces = merge_lines(_ended(old), _ended(ours), _ended(theirs))
    result = joined(pieces)
    if result is not None:
        if ours and not ours.endswith("\n"):
            result = result.removesuffix("\n")
        return Merged(mine if result == ours else text.encode(result, mine))
    conflicts = tuple(Conflict(*piece, 1) for piece in pieces if isinstance(piece, Clash))
    return Merged(None, False, conflicts, pieces, mine, new)


def has_markers(data: bytes, *originals: bytes) -> bool:
    """Whether `data` holds conflict markers beyond those that the originals quote."""
    quoted: Counter[str] = Counter()
    for original in originals:
        quoted += _markers(original)
    return bool(_markers(data) - quoted)


def _markers(data: bytes) -> Counter[str]:
    lines = (text.decode(data) or "").split("\n")
    starts = ("<<<<<<<", "|||||||", ">>>>>>>")
    return Counter(line.rstrip() for line in lines if line[:8].rstrip() in starts)


def _ended(content: str) -> str:
    return content if not content or content.endswith("\n") else content + "\n"
