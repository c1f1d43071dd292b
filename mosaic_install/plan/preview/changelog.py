"""A changelog's entries between two versions."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from mosaic_install.errors import MosaicError
from mosaic_install.release.tree import Tree
from mosaic_install.release.versions import Number, parse_version
from mosaic_install.text.encoding import decode

_NAMES = ("changelog", "changes", "release-notes", "release_notes", "releases", "history", "news")
_FILES = {name + suffix for name in _NAMES for suffix in ("", ".md", ".markdown", ".rst", ".txt")}
_VERSION = r"(?<![\w.])(?:v?\d+(?:\.\d+)+|\d{4}-\d\d-\d\d|v\d+|(?<![^\[])\d+)(?:[.+-]?[a-z0-9])*"


class Entry(NamedTuple):
    version: str
    number: Number
    title: str
    text: str


def find_changelog(tree: Tree) -> tuple[str, str] | None:
    """Its name and its text. One that cannot be read does not hold an upgrade back."""
    try:
        files = tree.files("", _is_no_changelog) or {}
        name = min(files, key=lambda each: _NAMES.index(each.lower().split(".")[0]), default=None)
        text = decode(files[name].blob.read()) if name else None
        return (name, text.encode(errors="replace").decode()) if name and text else None
    except MosaicError:
        return None


def read_entries(text: str) -> Iterator[Entry]:
    """An entry starts at a heading with a version, and holds the deeper headings that follow."""
    from mosaic_install.text.visible import headings

    lines, found = text.split("\n"), headings(text)
    starts: list[tuple[int, re.Match[str] | None]] = []
    entry_level = None
    for line in sorted(found):
        level, title, _ = found[line]
        version = re.search(_VERSION, title[:200], re.IGNORECASE)
        is_inside = entry_level is not None and level > entry_level
        # Some tools give a patch's heading one more hash than a feature release's.
        if not is_inside or (version and (level <= 2 or version.start() <= 1)):
            starts.append((line, version))
            entry_level = level if version else None
    ends = [line for line, _ in starts[1:]] + [len(lines) + 1]
    for (line, version), end in zip(starts, ends, strict=False):
        if version and (number := parse_version(version[0])):
            heading = found[line]
            body = "\n".join(lines[heading.underline or line : end - 1]).strip("\n")
            yield Entry(version[0].lstrip("vV"), number, heading.title, body)


def _is_no_changelog(name: str) -> bool:
    return name.lower() not in _FILES
