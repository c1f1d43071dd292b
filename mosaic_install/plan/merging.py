"""Merging a file of the home, in the format that its manifest gives it."""

from typing import TYPE_CHECKING

from mosaic_install.plan.draft import Draft

if TYPE_CHECKING:
    from mosaic_install.merge.three_way import Merged


def merged(draft: Draft, path: str, base: bytes, mine: bytes, new: bytes) -> "Merged":
    """A conflict is looked at again when the open items are listed, so each is merged once."""
    from mosaic_install.merge.three_way import merge  # most runs merge nothing

    key = (path, base, mine, new)
    if key not in draft.merges:
        draft.merges[key] = merge(base, mine, new, path, draft.format_of(path))
    return draft.merges[key]
