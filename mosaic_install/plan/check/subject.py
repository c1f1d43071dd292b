"""One file that the check looks into."""

from collections.abc import Sequence
from typing import NamedTuple

from mosaic_install.home.files import Blob


class Subject(NamedTuple):
    path: str
    data: bytes
    """What it holds before the run."""
    destination: str
    """Its path afterwards or, for a parked file that goes, the path that it belongs at."""
    shipped_before: Sequence[Blob]
    """Its base first, then the other texts that it may hold without the user having typed them."""
    shipped_after: Sequence[Blob]
    overrides: Sequence[str]
    """The files into which its text is lifted, by this run or an earlier one."""

    @property
    def base(self) -> Blob | None:
        return self.shipped_before[0] if self.shipped_before else None
