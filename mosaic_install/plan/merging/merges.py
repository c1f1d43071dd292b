"""Merging a file of the home, in the format that its manifest gives it."""

from typing import TYPE_CHECKING

from mosaic_install.home.record import Entry
from mosaic_install.plan.draft import Draft

if TYPE_CHECKING:
    from mosaic_install.merge.three_way import Merged
    from mosaic_install.plan.merging.rekeying import Rekeying


def merged(draft: Draft, path: str, base: bytes, mine: bytes, new: bytes) -> "Merged":
    """A conflict is looked at again when the open items are listed, so each is merged once."""
    from mosaic_install.merge.three_way import merge  # most runs merge nothing

    key = (path, base, mine, new)
    if key not in draft.merges:
        draft.merges[key] = merge(base, mine, new, path, draft.format_of(path))
    return draft.merges[key]


def ready_to_merge(
    draft: Draft, path: str, entry: Entry, live: bytes
) -> tuple[Entry, bytes, "Rekeying | None"]:
    """An entry and the live text once the entry's key steps are taken, and how that went."""
    if not entry.key_steps:
        return entry, live, None
    from mosaic_install.plan.merging.rekeying import before_merge

    done = before_merge(draft, path, entry, live)
    return done.entry(entry), done.result.mine, done


def note_key_steps(draft: Draft, path: str, done: "Rekeying | None") -> None:
    """To call when the merge of what `ready_to_merge` gave is written."""
    if done:
        from mosaic_install.plan.merging.rekeying import carry_out

        carry_out(draft, path, done)
