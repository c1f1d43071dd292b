"""Parking: a file that cannot stay where it is goes to `review/`, whole, as an open item."""

import itertools
import posixpath
import re

from mosaic_install.home.files import File, Obstacle
from mosaic_install.home.items import parked
from mosaic_install.home.paths import PARKED, REVIEW
from mosaic_install.home.view import blocked
from mosaic_install.plan.draft import PRIVATE_FILE, PRIVATE_FOLDER, Draft

_IGNORE = f"{REVIEW}/.gitignore"


def park(draft: Draft, origin: str, data: bytes, about: str, reason: str) -> str:
    """Keep `data`, which stood at `origin`, for review. Returns the parked path."""
    index = draft.json(PARKED)
    stem, suffix = posixpath.splitext(f"{REVIEW}/{origin}")
    shipped = draft.install.files if draft.install else {}
    for number in itertools.count(1):
        path = f"{stem}-{number}{suffix}" if number > 1 else stem + suffix
        node = draft.read(path)
        if path in index and isinstance(node, File) and node.data == data:
            return path
        if node is None and path not in shipped:
            break
        if isinstance(node, Obstacle) and node.path != path:  # no other number would get past it
            raise blocked(node)
    draft.folders[REVIEW] = PRIVATE_FOLDER
    draft.put(path, File(data, PRIVATE_FILE))
    draft.write_json(PARKED, index | {path: {"about": about, "reason": reason}})
    _ignore(draft, add=[_IGNORE, PARKED, path])
    return path


def unpark(draft: Draft, path: str) -> None:
    draft.remove(path)
    rest = {p: note for p, note in draft.json(PARKED).items() if p != path and draft.has(p)}
    gone = [p for p in parked(draft) if p not in rest]
    draft.write_json(PARKED, rest)
    _ignore(draft, drop=gone if rest else [*gone, _IGNORE, PARKED])


def _ignore(draft: Draft, add: list[str] | None = None, drop: list[str] | None = None) -> None:
    """Keep parked files from git by name, since `review/` may hold the user's own files too."""

    def patterns(paths: list[str] | None) -> list[bytes]:
        names = (re.sub(r"[][*?\\ ]", r"\\\g<0>", path[len(REVIEW) :]) for path in paths or ())
        return [name.encode(errors="surrogateescape") for name in names]

    lines = (draft.data(_IGNORE) or b"").splitlines()
    lines += (line for line in patterns(add) if line not in lines)
    dropped = patterns(drop)
    if kept := [line + b"\n" for line in lines if line not in dropped]:
        draft.write(_IGNORE, b"".join(kept))
    else:
        draft.remove(_IGNORE)
