"""What an installer wrote for one release and one home, kept in the cache."""

import os
from collections.abc import Callable, Mapping
from functools import cache
from typing import Any, NamedTuple

from mosaic_install.errors import MosaicError
from mosaic_install.home.files import read_file
from mosaic_install.release.tree import Tree
from mosaic_install.sources import store
from mosaic_install.sources.installer import volatile
from mosaic_install.sources.installer.clock import stamps_made
from mosaic_install.sources.installer.running import Output, source_text
from mosaic_install.text.encoding import verbatim

Patterns = Mapping[str, list[str]]
"""By path, the places whose text differs from run to run."""


class Kept(NamedTuple):
    folder: str
    patterns: Patterns
    outside: list[str]
    needs_source: list[str]
    links: list[str]
    fleeting: list[str]
    """The files that only one of two runs wrote, such as a log with the time in its name."""


def is_kept(place: str) -> bool:
    return os.path.isdir(f"{place}-again")


def first_run(place: str, source: Tree, run: Callable[[], Output]) -> Kept:
    shipped_text = cache(lambda: source_text(source))

    def is_shipped(line: str) -> bool:
        return line.encode(errors="replace") in shipped_text()

    def fill(fresh: str) -> None:
        output = run()
        made = stamps_made(output.began, output.ended)
        patterns = {}
        for path, (data, executable, closed) in output.files.items():
            store.write_file(os.path.join(fresh, "files", path), data, executable, closed)
            if found := volatile.stamped(verbatim(data) or "", made, is_shipped):
                patterns[path] = found
        facts = [sorted(output.files), patterns, output.outside, output.needs_source, output.links]
        store.note(os.path.join(fresh, "run.json"), facts)

    _, patterns, outside, needs_source, links = _facts(store.kept(place, fill))
    return Kept(os.path.join(place, "files"), patterns, outside, needs_source, links, [])


def second_run(place: str, first: Kept, run: Callable[[], Output]) -> Kept:
    """Only how it differs from the first is kept."""

    def fill(fresh: str) -> None:
        again, paths = run().files, _facts(place)[0]
        patterns = dict(first.patterns)
        for path in again.keys() & paths:
            data, _ = read_file(os.path.join(first.folder, path))
            if data != again[path].data:
                found = volatile.differing(verbatim(data) or "", verbatim(again[path].data) or "")
                patterns[path] = list(dict.fromkeys([*patterns.get(path, ()), *found]))
        store.note(os.path.join(fresh, "run.json"), [patterns, sorted(set(paths) - again.keys())])

    patterns, fleeting = _facts(store.kept(f"{place}-again", fill))
    return first._replace(patterns=patterns, fleeting=fleeting)


def _facts(folder: str) -> list[Any]:
    facts = store.recall(os.path.join(folder, "run.json"))
    if not isinstance(facts, list):
        raise MosaicError(
            "source", f"{folder} in the cache is damaged. Delete it, then run this again."
        )
    return facts
