"""Which of a repository's numbered tags are one framework's releases.

A repository may tag several packages, and may have build numbers or dates among its versions.
"""

import posixpath
import re
from collections import defaultdict
from collections.abc import Callable, Collection, Sequence

from mosaic_install.sources.git.refs import Ref, newest_stable
from mosaic_install.sources.naming import name_from

_WHOLE_REPOSITORY = ("", "rel", "release", "releases", "ver", "version", "stable")
_DATE = re.compile(r"(19|20)\d\d[.-]\d")

Descendants = Callable[[Ref], Collection[str]]
"""Gives the names of the tags that were made at a tag's commit or after it."""


def of_framework(tags: Sequence[Ref], location: str, subdir: str = "") -> list[Ref]:
    """The tags named for the subfolder, else the whole repository's, else its only package's."""
    own = of_folder(tags, subdir)
    whole = [tag for tag in tags if is_for_all(tag, location)]
    others = packages(tags)
    return own or whole or (of_package(tags, others[0]) if len(others) == 1 else [])


def of_folder(tags: Sequence[Ref], subdir: str) -> list[Ref]:
    return [tag for tag in tags if subdir and _is_for(tag, posixpath.basename(subdir))]


def successors(
    tags: Sequence[Ref], last: Ref, location: str, descendants: Descendants
) -> list[Ref]:
    """The newest release of each package that goes on from `last`, the whole repository's newest.

    Such a package began no earlier, at that number or not far above it, and has passed it.
    """
    if not (last.number and is_for_all(last, location)):
        return []
    by_package = defaultdict(list)
    for tag in tags:
        if _is_version(tag) and not is_for_all(tag, location):
            by_package[tag.package].append(tag)
    found = []
    for _, own in sorted(by_package.items()):
        first, newest = own[0], newest_stable(own)
        if not (first.number and newest and newest.number and newest.number > last.number):
            continue
        is_next = first.number >= last.number and _major(first) <= _major(last) + 1
        if is_next and (first.name in descendants(last) or last.name not in descendants(first)):
            found.append(newest)
    return found


def is_namesake(tag: Ref, location: str) -> bool:
    """Whether the repository's name begins with the package's, as `kit-plugin` does with `kit`."""
    return name_from(location).lower().startswith(f"{posixpath.basename(tag.package).lower()}-")


def is_for_all(tag: Ref, location: str) -> bool:
    return tag.package.lower() in _WHOLE_REPOSITORY or _is_for(tag, name_from(location))


def of_package(tags: Sequence[Ref], package: str) -> list[Ref]:
    return [tag for tag in tags if tag.package == package]


def packages(tags: Sequence[Ref]) -> list[str]:
    """A name before a date or a bare number, as in `backup-2`, is not taken for a package's."""
    return sorted({tag.package for tag in tags if _is_version(tag)})


def without_strays(tags: Sequence[Ref], descendants: Descendants) -> list[Ref]:
    """Beside versions, a bare number must be next in line, and dates must have taken over."""
    versions = [tag for tag in tags if _is_version(tag)]
    if not versions:
        return list(tags)
    kept = set(versions)
    dates = [tag for tag in tags if _is_date(tag)]
    if len(dates) > 1 and {tag.name for tag in dates} <= set(descendants(versions[-1])):
        kept.update(dates)
    highest = _major(versions[-1])
    for tag in tags:
        if _major(tag) <= highest + 1:
            kept.add(tag)
            highest = max(highest, _major(tag))
    return [tag for tag in tags if tag in kept]


def _is_for(tag: Ref, name: str) -> bool:
    return posixpath.basename(tag.package).lower() == name.lower()


def _is_version(tag: Ref) -> bool:
    written = tag.name.removeprefix(tag.prefix)
    is_marked = "." in written or written[0] in "vV"
    return is_marked and not _is_date(tag) and _major(tag) < 10_000


def _is_date(tag: Ref) -> bool:
    return bool(_DATE.match(tag.version or ""))


def _major(tag: Ref) -> int:
    return tag.number.parts[0] if tag.number and tag.number.parts else 0
