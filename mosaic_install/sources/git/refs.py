"""A repository's refs, and the version that a tag's name gives."""

import re
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from mosaic_install.release.versions import Number, parse_version

TAGS = "refs/tags/"
BRANCHES = "refs/heads/"
DEFAULT_BRANCH = "refs/default/HEAD"

_VERSION_START = re.compile(r"(?:^|(?<=[-_/@]))(?=[vV]?\d)")
_NUMBERED_NAME = re.compile(r"\d+-[a-z]", re.IGNORECASE)
"""Such as `2024-backup`, which would otherwise be a pre-release."""


class Ref(NamedTuple):
    name: str
    id: str
    is_tag: bool = False
    prefix: str = ""
    """What a tag has before its version, such as `kit-` or `kit@`."""
    number: Number | None = None
    """A release's place in the order of releases."""

    @property
    def version(self) -> str | None:
        return self.name.removeprefix(self.prefix).lstrip("vV") if self.number else None

    @property
    def package(self) -> str:
        return self.prefix.rstrip("-_/@")


def numbered_tags(refs: Mapping[str, str]) -> list[Ref]:
    """The tags that hold a version, lowest first.

    Of `v2` and `v2.0.0` the longer comes last, since authors often move the shorter one along.
    """
    tags = (tag(name.removeprefix(TAGS), refs[name]) for name in refs if name.startswith(TAGS))
    return sorted((t for t in tags if t.number), key=lambda t: (t.number, len(t.name), t.name))


def newest_stable(tags: Iterable[Ref]) -> Ref | None:
    stable = [each for each in tags if each.number and each.number.is_stable]
    return stable[-1] if stable else None


def named(refs: Mapping[str, str], releases: Iterable[Ref], name: str) -> Ref | None:
    """A tag, else a branch, else a release's version alone, else a commit's id."""
    for full in (TAGS + name, BRANCHES + name, DEFAULT_BRANCH if name == "HEAD" else name):
        if full in refs:
            is_tag = full.startswith(TAGS)
            return tag(full.removeprefix(TAGS), refs[full]) if is_tag else Ref(name, refs[full])
    for release in releases:
        if release.version == name.lstrip("vV"):
            return release
    return Ref(name, name) if re.fullmatch(r"[0-9a-fA-F]{7,40}", name) else None


def tag(name: str, object_id: str) -> Ref:
    for start in _VERSION_START.finditer(name):
        prefix, rest = name[: start.start()], name[start.start() :]
        if not _NUMBERED_NAME.match(rest) and (number := parse_version(rest)):
            return Ref(name, object_id, True, prefix, number)
    return Ref(name, object_id, True)
