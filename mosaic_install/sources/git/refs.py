"""Which of a repository's refs are releases, and which one a run installs."""

import re
from collections.abc import Mapping
from typing import NamedTuple

from packaging.version import InvalidVersion, Version

from mosaic_install.errors import MosaicError

TAGS = "refs/tags/"
BRANCHES = "refs/heads/"
DEFAULT_BRANCH = "refs/default/HEAD"


class Ref(NamedTuple):
    name: str
    id: str
    is_tag: bool = False
    number: Version | None = None
    """A release's place in the order of releases."""

    @property
    def version(self) -> str | None:
        return self.name.lstrip("vV") if self.number else None


def releases(refs: Mapping[str, str]) -> list[Ref]:
    """The tags that are version numbers, oldest first.

    Of `v2` and `v2.0.0` the longer comes last, since authors often move the shorter one along.
    """
    tags = (_tag(name, refs) for name in refs if name.startswith(TAGS))
    return sorted((t for t in tags if t.number), key=lambda t: (t.number, len(t.name), t.name))


def newest_stable(tags: list[Ref]) -> Ref | None:
    return next((t for t in reversed(tags) if t.number and not t.number.is_prerelease), None)


def default(refs: Mapping[str, str], tags: list[Ref], location: str) -> Ref:
    """The newest stable release, or the default branch of a repository that has no release."""
    if newest := newest_stable(tags):
        return newest
    if tags:
        cause = f"has only pre-releases. Ask for one with --ref, such as --ref {tags[-1].name}."
    elif DEFAULT_BRANCH in refs:
        return Ref("HEAD", refs[DEFAULT_BRANCH])
    elif refs:
        cause = "has no release tag and no default branch. Name a branch with --ref."
    else:
        cause = "is an empty repository. Check --source."
    raise MosaicError("source", f"{location} {cause}")


def named(refs: Mapping[str, str], tags: list[Ref], name: str) -> Ref | None:
    """A tag, else a branch, else a version with or without its `v`, else a commit's id."""
    for full in (TAGS + name, BRANCHES + name, DEFAULT_BRANCH if name == "HEAD" else name):
        if full in refs:
            return _tag(full, refs) if full.startswith(TAGS) else Ref(name, refs[full])
    for tag in tags:
        if tag.version == name.lstrip("vV"):
            return tag
    return Ref(name, name) if re.fullmatch(r"[0-9a-fA-F]{7,40}", name) else None


def _tag(full: str, refs: Mapping[str, str]) -> Ref:
    name = full.removeprefix(TAGS)
    try:
        return Ref(name, refs[full], True, Version(name))
    except InvalidVersion:
        return Ref(name, refs[full], True)
