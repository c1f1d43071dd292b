"""Naming the user's scripts that call a path which a run takes away. They are never rewritten."""

import os
import re
from collections.abc import Iterable, Iterator, Mapping

from mosaic_install.errors import MosaicError
from mosaic_install.home import probes
from mosaic_install.home.edited import is_unedited
from mosaic_install.home.files import File, is_dropping
from mosaic_install.plan.draft import Draft
from mosaic_install.plan.model import FileReport
from mosaic_install.results.report import Gist
from mosaic_install.system.modes import HAS_MODES
from mosaic_install.text.encoding import decode

_SUFFIXES = (".sh", ".bash", ".zsh", ".fish", ".ps1", ".bat", ".cmd", ".py", ".js", ".mjs", ".ts")
_SETTINGS = (".json", ".toml", ".yaml", ".yml")
"""These may hold a hook's command."""
_LARGEST_SCRIPT = 256 * 1024
_GIST = Gist("Update the paths of moved files here: scripts are not rewritten.", is_task=True)


def name_callers(draft: Draft, successors: Mapping[str, str]) -> set[str]:
    """Report each script that mentions one of these files, if that is gone, and return them.

    A file that nothing replaces is its own successor.
    """
    gone = [path for path in successors if draft.is_gone(path) and draft.home.has(path)]
    callers = set()
    for script, path in calls(draft, gone):
        fate = "is gone" if successors[path] == path else f"is now {successors[path]}"
        reason = f"It mentions {path}, which {fate}. Update it: scripts are not rewritten."
        draft.report(FileReport(script, "user", "keep", reason, yours=True, gist=_GIST))
        callers.add(script)
    return callers


def calls(draft: Draft, paths: Iterable[str]) -> Iterator[tuple[str, str]]:
    """Each of the user's scripts, with each of these paths that it mentions."""
    by_name: dict[str, list[str]] = {}
    for path in paths:
        by_name.setdefault(path.rpartition("/")[2], []).append(path)
    for script, text in _scripts(draft) if by_name else ():
        found = [(word.rstrip("."), slash) for word, slash in re.findall(r"([\w.-]+)(/?)", text)]
        words = {word for word, _ in found}
        file_names = {word for word, slash in found if not slash}
        for name in sorted(file_names & by_name.keys()):
            meant = (path for path in by_name[name] if _may_mean(script, text, words, path))
            yield from ((script, path) for path in meant if path != script)


def _may_mean(script: str, text: str, words: set[str], path: str) -> bool:
    """A script may put a path together, so it is enough that it names the file and its folder."""
    if "/" not in path:
        return f"/{path}" in text
    return path.partition("/")[0] in words or os.path.dirname(script) == os.path.dirname(path)


def _scripts(draft: Draft, folder: str = "") -> Iterator[tuple[str, str]]:
    """The scripts that hold the user's text, but for those in hidden, linked or fetched folders."""
    files = draft.installed().files
    try:
        names = draft.names(folder)
    except MosaicError:  # another program's folder may be closed to us
        return
    for name in names:
        path = f"{folder}/{name}" if folder else name
        if name.startswith(".") or is_dropping(name) or name == "node_modules":
            continue
        if draft.is_folder(path):
            if not probes.is_link(f"{draft.root}/{path}"):
                yield from _scripts(draft, path)
        elif (data := _script_at(draft, path)) and not (
            path in files and is_unedited(files[path], data)
        ):
            yield path, decode(data) or ""


def _script_at(draft: Draft, path: str) -> bytes | None:
    place = f"{draft.root}/{path}"
    try:
        info = os.stat(place)
        is_script = info.st_mode & 0o100 or path.lower().endswith(_SUFFIXES + _SETTINGS)
        is_script = is_script or (not HAS_MODES and _has_shebang(place))
        if not is_script or info.st_size > _LARGEST_SCRIPT:
            return None
        # A file that is only searched may change meanwhile without stopping the run.
        node = draft.read(path) if path in draft.seen else draft.read_afresh(path)
    except (OSError, MosaicError):
        return None
    return node.data if isinstance(node, File) else None


def _has_shebang(place: str) -> bool:
    with open(place, "rb") as stream:
        return stream.read(2) == b"#!"
