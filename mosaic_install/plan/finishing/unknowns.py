"""Keeping stand-ins for what only another machine knows out of live files."""

import re

from mosaic_install.errors import MosaicError
from mosaic_install.home.unknown import UNKNOWN
from mosaic_install.plan.draft import Draft
from mosaic_install.text.encoding import decode


def keep_unknowns_out(draft: Draft) -> None:
    """A file that needs what only another machine knows stays absent, or the run is refused."""
    for path, before, after in draft.changes():
        found = re.search(UNKNOWN, decode(after.data) or "") if after else None
        if not found or (before and found[0] in (decode(before.data) or "")):
            continue
        holder = draft.record.holder(path)
        names = [holder] if holder and len(draft.record.installs) > 1 else []
        if key := found[2]:
            command = draft.command("upgrade", *names, "--set", f"{key}=VALUE")
            need = f"{path} needs the answer to {key}, which no file on this machine shows."
        else:
            command = draft.command("upgrade", *names)
            need = f"The shipped text of {path} was not committed, so it has to be fetched."
        missing = None if before else draft.home.record.entry(path)
        if not (missing and (draft.leaving or draft.intent.repairs)):
            raise MosaicError("answer", f"{need} Nothing was changed. Run: {command}")
        draft.put(path, None)
        if missing.is_awaited and holder is not None:  # or it would count as deleted from now on
            install = draft.record.installs[holder]
            install = install._replace(files={**install.files, path: missing})
            draft.record = draft.record.with_install(holder, install)
        draft.reports.pop(path, None)
        draft.notes.append(f"{need} It stays absent until you run: {command}")
