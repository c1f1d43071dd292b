"""A file that holds a secret answer is for its owner alone."""

import sys

from mosaic_install.home.files import File
from mosaic_install.home.paths import is_bookkeeping
from mosaic_install.masking import has_secret
from mosaic_install.plan.draft import Draft
from mosaic_install.text.encoding import decode


def close_secrets(draft: Draft) -> None:
    """Close each file that a secret newly arrives in: parked, lifted, restored or resolved."""
    installs = (*draft.record.installs.values(), *draft.home.record.installs.values())
    if not any(any(install.secrets()) for install in installs) or sys.platform == "win32":
        return
    for path, before, after in list(draft.changes()):
        if not (after and after.mode & 0o077) or is_bookkeeping(path):
            continue
        entry = draft.record.entry(path)
        is_chance = entry and not entry.closed and after.data == entry.shipped.read()
        origin = draft.home.read(draft.origins[path]) if path in draft.origins else before
        had_one = entry and isinstance(origin, File) and _holds_secret(origin)
        if _holds_secret(after) and not (is_chance or had_one):
            draft.put(path, after._replace(mode=after.mode & ~0o077))


def _holds_secret(file: File) -> bool:
    return has_secret(decode(file.data) or "")
