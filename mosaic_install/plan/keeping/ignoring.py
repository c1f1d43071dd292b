"""Keeping a file out of git."""

import posixpath
import re

from mosaic_install.errors import MosaicError
from mosaic_install.plan.draft import Draft
from mosaic_install.plan.keeping.custody import custody_of, note_ignored, real_place
from mosaic_install.plan.model import Action, FileReport
from mosaic_install.system import shell


def ignore_pattern(path: str) -> bytes:
    """The line of a `.gitignore` for just this path below its folder."""
    return b"/" + re.sub(r"[][*?\\ ]", r"\\\g<0>", path).encode(errors="surrogateescape")


def keep_secret_out(draft: Draft, path: str) -> None:
    """Have git ignore a file that a secret arrives in, or refuse if that would not hide it."""
    held = custody_of(draft, path)
    if not held.custodian or held.withheld or held.filter:
        return
    folder, name = posixpath.split(path)
    ignores = posixpath.join(folder, ".gitignore")
    lies_elsewhere = real_place(draft, path) != draft.location(path)
    entry = draft.record.entry(ignores)
    if held.is_tracked or lies_elsewhere or (entry and entry.replaced):
        place = real_place(draft, path)
        forget = f"run `{shell.join([*held.custodian.forget, place])}`"
        advice = forget if held.custodian.forget else "untrack it and have git ignore it"
        raise MosaicError(
            "tracked",
            f"{path} would hold a secret, and {held.custodian.name} would get it. "
            f"Nothing was changed. First {advice}, then run this again.",
        )
    old = draft.data(ignores) or b""
    gap = b"\n" if old and not old.endswith(b"\n") else b""
    draft.write(ignores, old + gap + ignore_pattern(name) + b"\n")
    note_ignored(draft, path)
    draft.notes.append(f"{path} holds a secret, so {ignores} now keeps it out of git.")
    if ignores not in draft.reports:
        action: Action = "update" if old else "add"
        draft.report(FileReport(ignores, "user", action, "It keeps a secret out of git."))
