"""Readying a release's files for whoever keeps the home: git, a link farm or chezmoi."""

from mosaic_install.home.files import File, LocalText
from mosaic_install.home.folders import upwards
from mosaic_install.home.paths import RECORD
from mosaic_install.plan.draft import Draft
from mosaic_install.system import shell


def ready_files(draft: Draft) -> None:
    """A clone takes a file that the record has, and the commit lacks, for one that was deleted."""
    if not draft.home.record.installs:
        return
    changes, moved = list(draft.changes()), set(draft.origins.values())
    added = [path for path, before, after in changes if not before and _is_new(draft, path, after)]
    retired = [
        path
        for path, before, after in changes
        if before and before.link and not after and path not in moved
        if draft.home.record.entry(path) and not draft.record.entry(path)
    ]
    if added or retired:
        from mosaic_install.plan.keeping.farm import follow_release

        follow_release(draft, added, retired)
        _tell_how_to_add(draft, added)


def _is_new(draft: Draft, path: str, file: File | None) -> bool:
    """Whether it is new with the release, and holds nothing that is for this machine alone."""
    entry = draft.record.entry(path)
    if not (entry and file):
        return any(
            path == layer.stamp for each in draft.manifests.values() for layer in each.layers
        )
    is_personal = entry.owner in ("user", "generated") and isinstance(entry.shipped, LocalText)
    if entry.closed or is_personal or draft.home.record.entry(path):
        return False
    return not file.link and file.data == entry.shipped.read()


def _tell_how_to_add(draft: Draft, added: list[str]) -> None:
    from mosaic_install.plan.keeping.custody import custody_of, real_place

    record = custody_of(draft, RECORD, soon=added)
    if not record.custodian:
        return
    copies = {real_place(draft, path): custody_of(draft, path, soon=added) for path in added}
    missed = [
        place
        for place, copy in copies.items()
        if not (copy.custodian or copy.withheld) and record.custodian.top in upwards(place)
    ]
    if missed:
        draft.notes.append(
            f"For the new files to reach your other machines through {record.custodian.name}, "
            f"run `{shell.join([*record.custodian.add, *missed])}`."
        )
