"""Merge the user's file and a release's, given the base that both started from."""

from collections import Counter
from collections.abc import Callable, Sequence
from functools import cache
from typing import NamedTuple

from mosaic_install.errors import MosaicError
from mosaic_install.merge import formats
from mosaic_install.merge.diff import kept
from mosaic_install.merge.pieces import Clash, Pick, Piece, Side, changed, if_each_is_taken, taking
from mosaic_install.remembering import forget_old_pieces
from mosaic_install.text import encoding
from mosaic_install.text.formats import Format, format_of
from mosaic_install.text.limits import is_too_large

__all__ = [
    "UNMIXABLE",
    "Conflict",
    "Dispute",
    "Merged",
    "Pick",
    "Side",
    "Versions",
    "has_markers",
    "merge",
]

MARKER_SIZE = 7


class Conflict(NamedTuple):
    base: str
    mine: str
    new: str
    line: int  # in the user's file, from 1


class Versions(NamedTuple):
    base: bytes
    mine: bytes
    new: bytes
    name: str
    form: Format | None = None  # where the name does not give it


class Dispute(NamedTuple):
    conflicts: tuple[Conflict, ...] = ()
    pieces: Sequence[Piece] = ()  # none where the files cannot be mixed at all


UNMIXABLE = Dispute((Conflict("", "", "", 1),))


class Merged(NamedTuple):
    data: bytes | None  # None while conflicts remain
    closer: bool = False  # it took more than a merge by lines
    dispute: Callable[[], Dispute] = Dispute  # worked out only for those who ask
    versions: Versions = Versions(b"", b"", b"", "")

    @property
    def conflicts(self) -> tuple[Conflict, ...]:
        return self.dispute().conflicts

    @property
    def pieces(self) -> Sequence[Piece]:
        return self.dispute().pieces

    def pick(self, picks: Sequence[Pick]) -> bytes:
        """The file with each conflict settled as picked, and every other change merged."""
        if len(picks) != len(self.conflicts):
            raise ValueError(f"{len(picks)} picks for {len(self.conflicts)} conflicts")
        if self.data is not None:
            return self.data
        _, mine, new, name, _ = self.versions
        if not self.pieces and picks[0] != "both":
            return mine if picks[0] == "mine" else new
        if (result := self._picked(picks)) is not None:
            return _saved(result, self.versions)
        if "both" in picks:
            raise MosaicError(
                "conflict",
                f"{name} cannot keep both sides: it would not parse, or would hold something "
                "twice or out of its place. Take one side, or edit it.",
            )
        raise MosaicError(
            "conflict",
            f"{name} would not parse with that mix of sides, or would lose or double a moved line. "
            "Take one side for all of its conflicts, or edit it.",
        )

    def can_keep_both(self, index: int) -> bool:
        """Whether "both" can settle `conflicts[index]`, if all the others go to the user."""
        picks: list[Pick] = ["mine"] * len(self.conflicts)
        picks[index] = "both"
        return self._picked(picks) is not None

    def _picked(self, picks: Sequence[Pick]) -> str | None:
        from mosaic_install.merge.picking import picked

        if not self.pieces:
            return None
        base, mine, new = map(_text, self.versions[:3])
        form = self.versions.form or format_of(self.versions.name)
        return picked(self.pieces, picks, base, mine, new, form)

    def marked(self, marker_size: int = MARKER_SIZE) -> bytes:
        """The file with diff3 markers around each conflict. Never for a live file."""
        if self.data is not None:
            return self.data
        mine = self.versions.mine
        opening, base, middle, closing = (sign * marker_size for sign in "<|=>")
        hunks = [
            f"{opening} mine\n{c.mine}{base} base\n{c.base}{middle}\n{c.new}{closing} new\n"
            for c in self.conflicts
        ]
        if self.pieces:
            return encoding.encode(self.filled(hunks), mine)
        return mine if self.dispute() == UNMIXABLE else encoding.encode(hunks[0])

    def filled(self, texts: list[str]) -> str:
        """The merged text, with one of these in the place of each conflict. It is not checked."""
        if not self.pieces:
            return texts[0]
        fill = iter(texts)
        return "".join(piece if isinstance(piece, str) else next(fill) for piece in self.pieces)


def merge(base: bytes, mine: bytes, new: bytes, name: str, form: Format | None = None) -> Merged:
    """Merge three versions of the file `name`, which gives the format unless `form` does."""
    if new in (base, mine):
        return Merged(mine)
    if mine == base:
        return Merged(new)
    versions = Versions(base, mine, new, name, form)
    if None in map(encoding.verbatim, (base, mine, new)):
        return Merged(None, False, lambda: UNMIXABLE, versions)
    old, ours, theirs = _text(base), _text(mine), _text(new)
    form = form or format_of(name)
    if len({old, ours, theirs}) == 3 and any(is_too_large(t, form) for t in (old, ours, theirs)):
        return Merged(None, False, lambda: UNMIXABLE, versions)
    forget_old_pieces()
    attempt = formats.merge_text(old, ours, theirs, form)
    if attempt.text is not None and not _mixes_encodings([attempt.text], ours, theirs, mine):
        return Merged(_saved(attempt.text, versions), attempt.closer)

    @cache
    def dispute() -> Dispute:
        pieces = attempt.pieces()
        if _mixes_encodings(pieces, ours, theirs, mine):
            return Dispute((Conflict(old, ours, theirs, 1),))
        return Dispute(_conflicts(pieces, ours), pieces)

    return Merged(None, attempt.closer, dispute, versions)


def has_markers(data: bytes, *originals: bytes) -> bool:
    """Whether `data` holds conflict markers beyond those that the originals quote."""
    return bool(_markers(data) - sum(map(_markers, originals), Counter()))


def saved_like(result: str, data: bytes) -> bytes:
    """A text in the encoding and line ends of the file that it was made from."""
    return _saved(result, Versions(data, data, data, ""))


def _markers(data: bytes) -> Counter[str]:
    lines = _text(data).split("\n")
    signs = ("<<<<<<<", "|||||||", ">>>>>>>")
    return Counter(line.rstrip() for line in lines if line[:8].rstrip() in signs)


def _text(data: bytes) -> str:
    """The decoded text, with a newline after its last line as after every other."""
    content = encoding.decode(data) or ""
    return content if not content or content.endswith("\n") else content + "\n"


def _saved(result: str, versions: Versions) -> bytes:
    """The merged text in the form that the user saves this file in."""
    if result == _text(versions.mine):
        return versions.mine
    base, mine, new = (encoding.verbatim(data) or "" for data in versions[:3])
    ends_its_last_line = changed(*(side[-1:] in ("", "\r", "\n") for side in (base, mine, new)))
    if not (ends_its_last_line or _needs_last_newline(result, versions)):
        result = result.removesuffix("\n")
    if "\r" not in mine or mine.count("\r\n") in (0, mine.count("\n")):
        return encoding.encode(result, versions.mine)
    # With mixed line ends, each of the user's lines keeps its own.
    lines, own = encoding.split_lines(result), encoding.split_lines(mine)
    places = kept(lines, [line.replace("\r\n", "\n") for line in own])
    end = encoding.line_end(mine)
    ended = (own[places[i]] if i in places else s.replace("\n", end) for i, s in enumerate(lines))
    return encoding.encode_verbatim("".join(ended), versions.mine)


def _needs_last_newline(result: str, versions: Versions) -> bool:
    """Whether it ends in a YAML block of the release's, whose value has that line end."""
    if not (versions.form or format_of(versions.name)).name.endswith("yaml"):
        return False
    from mosaic_install.text.data.read_yaml import ends_in_a_block

    last_line = "\n" + result.removesuffix("\n").rpartition("\n")[2] + "\n"
    is_users = _text(versions.mine).endswith(last_line)
    is_releases = last_line in (encoding.decode(versions.new) or "")
    return is_releases and not is_users and ends_in_a_block(result)


def _mixes_encodings(pieces: list[Piece], mine: str, new: str, like: bytes) -> bool:
    """Whether bytes of an unknown code page would share a file with Unicode."""
    if bool(encoding.foreign_line(mine)) == bool(encoding.foreign_line(new)):
        return False
    everything = "".join(if_each_is_taken(pieces))
    unicode = everything.encode("utf-8", "ignore")
    has_mark = bool(encoding.encode("", like))
    return bool(encoding.foreign_line(everything)) and (has_mark or not unicode.isascii())


def _conflicts(pieces: list[Piece], mine: str) -> tuple[Conflict, ...]:
    """The clashes, each with the line where the user will find it."""
    texts = taking("mine", pieces)
    own = encoding.split_lines(mine)
    places = kept(encoding.split_lines("".join(texts)), own)
    counts = Counter(own)
    unique = {line: index for index, line in enumerate(own) if counts[line] == 1}
    conflicts = []
    index = after = 0  # a line of the merged text, and the user's line that would come next
    for piece, content in zip(pieces, texts, strict=True):
        if isinstance(piece, Clash):
            first = content[: content.find("\n") + 1]
            line = unique.get(first, places.get(index, after) if content else after)
            conflicts.append(Conflict(*piece, max(1, min(line + 1, len(own)))))
        for _ in range(content.count("\n")):
            after = places.get(index, after - 1) + 1
            index += 1
    return tuple(conflicts)
