"""`restore`: bringing back the shipped text of files."""

from collections.abc import Iterable

from mosaic_install.errors import MosaicError
from mosaic_install.home.record import Entry
from mosaic_install.home.view import Home
from mosaic_install.plan.draft import Draft, parents
from mosaic_install.plan.merging.sharing import co_holders
from mosaic_install.plan.model import FileReport, Intent
from mosaic_install.plan.per_file.linked import part_from
from mosaic_install.plan.per_file.perform import put_shipped
from mosaic_install.plan.per_file.route import recorded_route


def plan(home: Home, paths: Iterable[str]) -> Draft:
    draft, wanted = Draft(home, Intent("restore")), managed(home, paths)
    draft.for_each(lambda: _restore(draft, wanted))
    return draft


def _restore(draft: Draft, paths: Iterable[str]) -> None:
    install = draft.installed()
    files = dict(install.files)
    for path in (path for path in paths if path in files):
        entry, before = files[path], draft.read(path)
        draft.waive(path)
        if target := recorded_route(draft, path).leads_to:
            part_from(draft, path, target)
        put_shipped(draft, path, _shipped(draft, path, entry), entry)
        files[path] = entry.settled()._replace(claimed=False, joined=False, yours=())
        if entry.lies_at and entry.lies_at not in files and draft.has(entry.lies_at):
            reason = f"It was waiting to become {path}, and stays as your own."
            draft.report(FileReport(entry.lies_at, "user", "keep", reason, yours=True))
        if before is None:
            draft.report(FileReport(path, entry.owner, "add", "The shipped text is back."))
        elif before != draft.read(path):
            reason = "The shipped text is back, and yours is in the snapshot."
            draft.report(FileReport(path, entry.owner, "update", reason, yours=True))
    draft.install = install._replace(files=files)


def _shipped(draft: Draft, path: str, entry: Entry) -> bytes:
    if not co_holders(draft, path):
        return entry.shipped.read()
    from mosaic_install.plan.merging.shared_file import SharedFile

    return SharedFile(draft, path, entry).as_shipped()


def managed(home: Home, paths: Iterable[str]) -> list[str]:
    """The managed files that these paths name, each a file or a folder."""
    home.installed()
    files = [path for install in home.record.installs.values() for path in install.files]
    by_name: dict[str, list[str]] = {}
    for file in files:
        for name in (file, *parents(file), "."):
            by_name.setdefault(name, []).append(file)
    found = set()
    for path in paths:
        if path not in by_name:
            raise _unknown(path, files)
        found.update(by_name[path])
    return sorted(found)


def _unknown(path: str, files: list[str]) -> MosaicError:
    from difflib import get_close_matches

    name = path.rpartition("/")[2].lower()
    close = [file for file in files if file.rpartition("/")[2].lower() == name]
    close = close or get_close_matches(path, files, n=1, cutoff=0.8)
    hint = f"Did you mean {close[0]}?" if close else "Give its path from the top of the home."
    return MosaicError("unknown-path", f"The installed release ships no {path}. {hint}")
