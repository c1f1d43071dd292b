"""What the lints read: a release's texts, and its `[lint]` table."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from mosaic_install.authoring.framework import source_path
from mosaic_install.release.manifest import MANIFEST
from mosaic_install.release.release import Release
from mosaic_install.release.tables import Problems
from mosaic_install.text.encoding import decode
from mosaic_install.text.formats import MARKDOWN, format_of


class Flaw(NamedTuple):
    path: str
    """From the framework's folder."""
    line: int | None
    message: str


class Text(NamedTuple):
    source: str
    installed: str
    text: str

    @property
    def is_markdown(self) -> bool:
        return format_of(self.installed) == MARKDOWN


class Settings(NamedTuple):
    examples: Sequence[str] = ()
    deny: Sequence[str] = ()
    max_lines: Mapping[str, int] = {}
    ignore: Mapping[str, Sequence[str]] = {}


class Subject(NamedTuple):
    release: Release
    past: list[Release]
    texts: list[Text]
    settings: Settings


Lint = Callable[[Subject], Iterator[Flaw]]


def texts_of(release: Release) -> list[Text]:
    """Each shipped text once, however many places it is installed in."""
    found: dict[str, Text] = {}
    for path, shipped in sorted(release.files.items()):
        text = decode(shipped.blob.read())
        if text is not None:
            source = source_path(release, path)
            found.setdefault(source, Text(source, path, text))
    return list(found.values())


def settings_of(release: Release, checks: Sequence[str]) -> Settings:
    table: dict[str, Any] = release.manifest.data.get("lint", {})
    problems = Problems(f"{release.tree.name}/{MANIFEST}", "manifest")
    keys = {"examples": list, "deny": list, "max_lines": dict, "ignore": dict}
    problems.table(table, "[lint]", {}, keys)
    problems.raise_any()
    settings = Settings(**table)
    problems.table(
        settings.max_lines, "[lint] max_lines", {}, dict.fromkeys(settings.max_lines, int)
    )
    problems.table(settings.ignore, "[lint] ignore", {}, dict.fromkeys(checks, list))
    problems.raise_any()
    lists = {"examples": settings.examples, "deny": settings.deny, **settings.ignore}
    for key, values in lists.items():
        if not all(isinstance(value, str) and value.strip() for value in values):
            problems.add(f"`{key}` in [lint] must be a list of texts, none of them empty")
    problems.raise_any()
    return settings
