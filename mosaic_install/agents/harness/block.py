"""The managed block in a harness's file. Every byte outside it is the user's."""

import re
from collections.abc import Iterable
from itertools import combinations_with_replacement, zip_longest
from typing import NamedTuple

from mosaic_install.errors import MosaicError
from mosaic_install.home.files import digest
from mosaic_install.home.items import UNTITLED
from mosaic_install.merge.diff import edits
from mosaic_install.text.encoding import canonical, encode, encode_verbatim, verbatim
from mosaic_install.text.markdown import split
from mosaic_install.text.visible import missing_fence, visible_lines

_BEGIN = "<!-- mosaic:begin {} (`mosaic link` rewrites this block: put your text outside it) -->"
_END = "<!-- mosaic:end -->"
_MARKER = (
    r"(?<![^\r\n])[ \t]*<!-- mosaic:"
    r"(?:(?P<begin>begin)\b ?(?P<seal>\w*)(?P<ended>\+?)(?:\^(?P<fenced>\w+))?"
    r"[^\r\n]*?-->|end -->)"
    r"(?:[ \t]*(?:\r\n?|\n|\Z))?"
)
_MOST_DIFFERING = 60
"""Lines, among which each stretch is tried as the typed one."""


class HarnessFile(NamedTuple):
    """A harness's file, cut at its block. `before` and `after` keep their own line ends."""

    data: bytes
    before: str
    body: str | None = None
    """With LF line ends. None when the file has no block."""
    after: str = ""
    seal: str = ""
    """The digest of the body as mosaic wrote it."""
    ended: bool = False
    """Whether mosaic had to end the user's last line, to start the block."""
    fenced: str = ""
    """If mosaic had to close a code fence too, the digest of `before` as that left it."""

    @property
    def own_text(self) -> str:
        return _with_lf(self.before + self.after)

    @property
    def open_fence(self) -> str | None:
        """The line that would close a code fence which is left open above the block."""
        fence = missing_fence(_with_lf(self.before))
        return fence if fence and missing_fence(self.own_text) else None

    @property
    def above(self) -> str:
        """The text above the block, once its last line is ended and its last fence closed."""
        return self.before + self._with_own_line_ends(self._ending())

    def with_block(self, body: str, below: str = "", sealed: str = "") -> bytes:
        """The file with this block, in place of its own or else at its end."""
        tag = sealed or seal(body)
        if self.ended or self._is_unended():
            tag += "+"
        fenced = seal(_with_lf(self.above)) if self.open_fence else self.fenced
        if fenced:
            tag += f"^{fenced}"
        marked = f"{_BEGIN.format(tag)}\n{body}{_END}\n"
        return self._around(self._ending() + marked + self._apart(below))

    def without_block(self, kept: str = "") -> bytes:
        """What mosaic added to end the text above goes too, unless other text now needs it."""
        if kept or self.after:
            return self._around(self._apart(kept))
        text = self.before
        if self.fenced == seal(_with_lf(text)):
            text = text.rstrip("\r\n \t").rstrip("`~")
        if self.ended:
            text = re.sub(r"(\r\n?|\n)\Z", "", text)
        return encode_verbatim(text, self.data)

    def _apart(self, typed: str) -> str:
        """Text to put above the user's own, ended so that no fence or heading takes that in."""
        if not (typed and (first := split(_with_lf(self.after))[:1])):
            return typed
        from mosaic_install.plan.lifting.addresses import place

        if fence := missing_fence(typed):
            typed += f"{fence}\n"
        arrived = place([*split(typed), *first])[-1]
        if not (arrived.headings or arrived.lead_ins):
            return typed
        level = arrived.headings[0].level if arrived.headings else 2
        return f"{typed}\n{'#' * level} {UNTITLED}\n\n"

    def _is_unended(self) -> bool:
        return bool(self.before) and not self.before.endswith(("\n", "\r"))

    def _ending(self) -> str:
        line_end = "\n" if self._is_unended() else ""
        fence = self.open_fence
        return f"{line_end}{fence}\n" if fence else line_end

    def _around(self, text: str) -> bytes:
        return encode_verbatim(self.before + self._with_own_line_ends(text) + self.after, self.data)

    def _with_own_line_ends(self, text: str) -> str:
        return text.replace("\n", verbatim(encode("\n", self.data)) or "\n")


def parse(data: bytes, name: str) -> HarnessFile:
    text = verbatim(data)
    if text is None:
        raise MosaicError(
            "encoding", f"{name} is binary, or UTF-16 without a BOM. Save it as UTF-8 text."
        )
    markers = _markers(text)
    if not markers:
        return HarnessFile(data, text)
    if fault := _fault(markers):
        marker, cause = fault
        line = _with_lf(text[: marker.start()]).count("\n") + 1
        raise MosaicError(
            "damaged-link",
            f"{name}:{line}: mosaic's block is damaged: line {line} has {cause}. Leave one "
            f"mosaic:begin line with one {_END} below it, or delete the whole block.",
        )
    begin, end = markers
    body = _with_lf(text[begin.end() : end.start()])
    before, after = text[: begin.start()], text[end.end() :]
    return HarnessFile(
        data, before, body, after, begin["seal"], bool(begin["ended"]), begin["fenced"] or ""
    )


def generated_lines(page: HarnessFile, bodies: Iterable[str]) -> bytes:
    """The lines that mosaic put into a file, given the bodies that it may have written there."""
    lines = [marker[0] for marker in _markers(verbatim(page.data) or "")]
    if page.fenced:
        lines.append(_with_lf(page.before).rstrip().rpartition("\n")[2])
    is_untouched = page.body is not None and seal(page.body) == page.seal
    lines += [page.body or ""] if is_untouched else bodies
    return encode(_with_lf("\n".join(lines)))


def _markers(text: str) -> list[re.Match[str]]:
    """The markers, but for those that the user quotes in a code fence.

    A block with a true seal is mosaic's wherever it stands, since a fence that was left open above
    it may seem to close within it.
    """
    found = list(re.finditer(_MARKER, text))
    markers: list[re.Match[str]] = []
    quoted, line, position = _fenced_lines(text), 1, 0
    for marker, following in zip_longest(found, found[1:]):
        line += _with_lf(text[position : marker.start()]).count("\n")
        position = marker.start()
        is_in_block = bool(markers and markers[-1]["begin"])
        body = text[marker.end() : following.start()] if following else ""
        if is_in_block or line not in quoted or marker["seal"] == seal(_with_lf(body)):
            markers.append(marker)
            if len(markers) == 2:  # a fence that was typed in the block ends with it
                quoted, line = _fenced_lines(text[position:]), 1
    return markers


def _fenced_lines(text: str) -> set[int]:
    """The lines of each code fence that is closed."""
    if "```" not in text and "~~~" not in text:
        return set()
    # Only a fence that is left open takes in the added line, and it is dropped below.
    lines = list(visible_lines(f"{_with_lf(text)}\n\nfollowing"))
    while lines and lines[-1].fence:
        lines.pop()
    return {line.number for line in lines if line.fence}


def _fault(markers: list[re.Match[str]]) -> tuple[re.Match[str], str] | None:
    if not markers[0]["begin"]:
        return markers[0], "an end marker with no begin marker above it"
    if len(markers) == 1:
        return markers[0], "a begin marker with no end marker below it"
    extra = markers[1:] if markers[1]["begin"] else markers[2:]
    if extra:
        return extra[0], f"a second {extra[0]['begin'] or 'end'} marker"
    return None


def as_body(text: str) -> str:
    """Text that is safe between the markers, even if it quotes them."""
    return re.sub(r"(?m)^([ \t]*)(?=<!-- mosaic:)", r"\1\\", _with_lf(text)).rstrip("\n") + "\n"


def seal(body: str) -> str:
    return digest(canonical(body.encode(errors="surrogateescape")))[:8]


def typed_lines(body: str, written: str) -> str:
    """What a person, or an agent saving a memory, has put into a block since it was written."""
    lines = body.split("\n")
    old, new = ([line.rstrip() for line in text.split("\n")] for text in (written, body))
    runs = ("\n".join(lines[edit.new_start : edit.new_end]) for edit in edits(old, new))
    return "".join(run.strip("\n") + "\n" for run in runs if run.strip())


def as_sealed(page: HarnessFile, current: str) -> str | None:
    """The body that mosaic wrote, where no record has it and text was typed in at one place.

    The lines that the `current` body lacks are typed or outdated, and the seal tells which.
    """
    lines = (page.body or "").split("\n")
    found = edits(current.split("\n"), lines)
    differing = [number for edit in found for number in range(edit.new_start, edit.new_end)]
    if len(differing) > _MOST_DIFFERING:
        return None
    for first, last in combinations_with_replacement(differing, 2):
        body = "\n".join(lines[:first] + lines[last + 1 :])
        if seal(body) == page.seal:
            return body
    return None


def _with_lf(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n")
