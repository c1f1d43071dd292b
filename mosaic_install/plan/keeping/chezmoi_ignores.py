"""Keeping what is for this machine alone out of chezmoi.

`chezmoi add` heeds nothing in the folder that it adds, only the `.chezmoiignore` in its source.
"""

import os
import re
from collections.abc import Iterable

from mosaic_install.home.folders import is_within, up_to_repository
from mosaic_install.home.locate import abbreviate
from mosaic_install.home.paths import LOCAL, LOCAL_NOTES, SNAPSHOT_PREFIX
from mosaic_install.plan.draft import Draft
from mosaic_install.plan.keeping.custody import chezmoi_of, real_place
from mosaic_install.plan.keeping.ignoring import report_ignores

_OWN_PATTERNS = (f"**/{LOCAL}", f"**/{SNAPSHOT_PREFIX}*", f"**/{LOCAL_NOTES}")
"""They suit every home, so that all machines write the same lines."""
_HEADING = "# mosaic keeps these on one machine:"


def keep_out_of_chezmoi(draft: Draft, secret_files: Iterable[str]) -> None:
    """A home in a repository has its keeper, unless chezmoi has that home too."""
    chezmoi, root = chezmoi_of(draft), draft.real.root
    if not (is_within(root, chezmoi.user) and chezmoi.source):
        return
    if up_to_repository(root) and not chezmoi.copy_of(root):
        return
    places = (real_place(draft, path) for path in secret_files)
    # One that it has may be encrypted or a template, and `chezmoi apply` skips what is ignored.
    wanted = [
        *_OWN_PATTERNS,
        *(
            _pattern(os.path.relpath(place, chezmoi.user))
            for place in places
            if is_within(place, chezmoi.user) and not chezmoi.copy_of(place)
        ),
    ]
    ignores = os.path.join(chezmoi.source, ".chezmoiignore")
    old = (draft.data(ignores) or b"").decode(errors="surrogateescape")
    present = set(old.splitlines())
    missing = [line for line in wanted if line not in present]
    if missing and os.access(chezmoi.source, os.W_OK):
        draft.write(ignores, _with_lines(old, missing).encode(errors="surrogateescape"))
        draft.notes.append(
            f"{abbreviate(ignores)} now keeps mosaic's answers, snapshots and secrets out of "
            "`chezmoi add`."
        )
        report_ignores(draft, ignores, "It keeps answers, snapshots and secrets out of chezmoi.")
    if draft.intent.repairs or any(draft.changes()):
        _tell_of_copies(draft)


def _pattern(path: str) -> str:
    """The file is a template of globs with comments, so `?` stands for any odd character."""
    return re.sub(r"[^\w./-]", "?", path.replace(os.sep, "/"))


def _with_lines(old: str, lines: list[str]) -> str:
    gap = "\n" if old and not old.endswith("\n") else ""
    if old.rstrip().endswith("-}}"):  # which would join the next line to the last pattern
        gap += '{{ "" }}\n'
    return old + gap + "".join(f"{line}\n" for line in (_HEADING, *lines))


def _tell_of_copies(draft: Draft) -> None:
    """Those that it took before it was told. `chezmoi forget` refuses what is ignored."""
    paths = (LOCAL, *(name for name in draft.names("") if name.startswith(SNAPSHOT_PREFIX)))
    copies = (chezmoi_of(draft).copy_of(real_place(draft, path)) for path in paths)
    if found := ", ".join(abbreviate(copy) for copy in copies if copy):
        draft.notes.append(
            f"chezmoi has taken your answers or snapshots. Delete {found}, and replace any secret "
            "among them that others could read."
        )
