"""A repository of skills or plugins that has no manifest: what it offers, and picking from that."""

import posixpath
from collections.abc import Callable, Collection, Sequence

from mosaic_install.errors import MosaicError
from mosaic_install.home.view import Home
from mosaic_install.release.furniture import is_furniture
from mosaic_install.release.parts import narrowed
from mosaic_install.results.question import Offered
from mosaic_install.sources.source import Source
from mosaic_install.text.formats import SKILL_FILE

Picker = Callable[[Sequence[Offered]], Sequence[str]]

_MARKS = {"/.claude-plugin/plugin.json": "plugin", f"/{SKILL_FILE}": "skill"}
INSTRUCTIONS = ("AGENTS.md", "CLAUDE.md", "GEMINI.md")
"""At a repository's top they are for those who work on it. In a home they would rule all work."""


def picked_from(home: Home, source: Source, pick: Picker | None) -> Source:
    """For a source that is being added. Any other kind than a collection is left as it is."""
    parts = source.parts
    paths = [path.removeprefix(parts.into) for path in source.release.files]
    is_chosen_already = source.release.manifest.data or "run" in source.portable
    offered = [] if is_chosen_already else _offered(paths)
    if not offered:
        return source
    parts = parts._replace(without_furniture=True)
    if pick and not parts.only:
        answer = set(pick(offered))
        if not answer or not answer <= {each.path for each in offered}:
            raise MosaicError("usage", "Pick at least one part, and only those that are offered.")
        parts = parts._replace(only=_by_whole_folders(answer, offered))
    if not parts.only:
        parts = parts._replace(skip=tuple(sorted({*parts.skip, *INSTRUCTIONS})))
        if found := [path for path in INSTRUCTIONS if path in paths]:
            source = source._replace(notes=[*source.notes, _left_out(home, source, found)])
    return source.changed(lambda each: narrowed(each, parts))._replace(parts=parts)


def _left_out(home: Home, source: Source, paths: Sequence[str]) -> str:
    command = home.command("add", *source.as_added, *(f"--only={path}" for path in paths))
    return (
        f"The repository's own instructions for agents ({', '.join(paths)}) are left out. "
        f"If they are meant for your home, run `{command}`."
    )


def _offered(paths: Collection[str]) -> list[Offered]:
    """Its skills and plugins and, if there are any, all else at its top."""
    found = {
        path.removesuffix(mark): kind
        for mark, kind in reversed(_MARKS.items())
        for path in paths
        if path.endswith(mark)
    }
    if not found or SKILL_FILE in paths:  # that one is a single skill, with its own README
        return []
    outermost = [path for path in sorted(found) if not _is_within(path, found)]
    tops = {path.partition("/")[0] for path in paths if not is_furniture(path)}
    others = tops - {path.partition("/")[0] for path in outermost}
    return [
        *(Offered(path, found[path]) for path in outermost),
        *(Offered(name, "other") for name in sorted(others) if not name.startswith(".")),
    ]


def _is_within(path: str, folders: Collection[str]) -> bool:
    while path := posixpath.dirname(path):
        if path in folders:
            return True
    return False


def _by_whole_folders(answer: set[str], offered: Sequence[Offered]) -> tuple[str, ...]:
    """Whoever takes all the skills in a folder gets those that are added to it later too."""
    declined = [each.path for each in offered if each.path not in answer]
    folders = {posixpath.dirname(path) for path in answer} - {""}
    whole = {f for f in folders if not any(path.startswith(f"{f}/") for path in declined)}
    return tuple(sorted(whole | {path for path in answer if not _is_within(path, whole)}))
