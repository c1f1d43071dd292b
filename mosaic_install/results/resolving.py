"""An open item laid out for a person or a program to decide, and what they decide."""

from collections.abc import Callable
from typing import Literal, NamedTuple

from mosaic_install.results.report import OpenItem

Pick = Literal["mine", "new", "both"]


class Into(NamedTuple):
    """Carry the user's edits of a file that is no longer in use into the file at `path`."""

    path: str


class Marks(NamedTuple):
    """Numbers on a checklist. A mark holds for all under it that has none. The rest waits."""

    keep: tuple[str, ...] = ()
    drop: tuple[str, ...] = ()


class ChecklistLine(NamedTuple):
    number: str
    """`2` for a group, `2.1` for a section of it, and `2.1.3` for a rule or a file in that."""
    kind: str
    """`group`, `section`, `rule`, `file` or `leftover`."""
    label: str
    """A title, a rule's text, or a file's path."""
    text: str = ""
    """A group's advice, or what a file holds."""
    beside: str | None = None
    """The release's rule that this one may repeat or contradict."""
    callers: tuple[str, ...] = ()
    """The user's scripts that mention this file."""


class Part(NamedTuple):
    """A conflict or a difference, which has a `new` side, or else a block to keep or drop."""

    line: int
    mine: str
    new: str | None = None
    base: str | None = None
    heading: str | None = None
    """The heading that a block stands under."""
    above: str = ""
    """The lines of the user's file just before a conflict or difference."""
    new_heading: str | None = None
    """The heading that `mine` would come under, where that is not the one that it has now."""


class Dispute(NamedTuple):
    item: OpenItem
    form: str
    mine: bytes | None
    new: bytes | None
    base: bytes | None
    parts: tuple[Part, ...]
    """Empty when the whole file is one question."""
    editable: bytes | None
    """The text to start from in an editor, if there is one."""
    two_sided: bool
    """Whether there are two texts to compare, as a merge tool needs."""
    merges_cleanly: bool
    can_keep_both: Callable[[int], bool]
    """Whether "both" can settle the part at an index. Finding out takes a check of the file."""
    seen: object
    """Opaque. It lets `resolve` tell whether the item has changed since."""
    checklist: tuple[ChecklistLine, ...] = ()
    """For an `unreviewed` item, which is settled by Marks."""

    def __repr__(self) -> str:
        """The whole texts are left out, since no secret in them is masked."""
        return f"Dispute({self.item!r}, ...)"


class Decision(NamedTuple):
    dispute: Dispute
    choice: Pick | Literal["done"] | Into | Marks | tuple[Pick, ...] | bytes
    """One choice for the whole item, one for each of its parts, or the text that is to stand."""
