"""The migration steps that another clone has taken. A pull brings only what they did in git."""

from collections.abc import Iterator, Mapping
from typing import Any

from mosaic_install.home.record import Install, Level
from mosaic_install.home.unknown import is_unknown
from mosaic_install.release.migrations import is_due
from mosaic_install.release.versions import version_key


def changes_mentions(here: Level, pulled: Level) -> bool:
    """Whether the way from one to the other rewrites the user's own text."""
    steps = (*_steps_beyond(pulled, here), *_steps_beyond(here, pulled))
    return any(step.get("do") in ("rewrite-path", "rename-clause") for step in steps)


def renamed_answers(local: Install, pulled: Level) -> dict[str, str]:
    """The answers that were given on this machine, of those that have another key now."""
    back = [(new, old) for old, new in _renames(local.level, pulled)]
    defaulted = local.defaulted
    given = {k: a for k, a in local.answers.items() if not (k in defaulted or is_unknown(a))}
    renamed: dict[str, str] = {}
    for old, new in (*reversed(back), *_renames(pulled, local.level)):
        if old in given:
            given[new] = renamed[new] = given[old]
    return renamed


def _renames(level: Level, other: Level) -> Iterator[tuple[str, str]]:
    for step in _steps_beyond(level, other):
        if step.get("do") == "rename-answer":
            yield str(step.get("from")), str(step.get("to"))


def _steps_beyond(level: Level, other: Level) -> Iterator[Mapping[str, Any]]:
    """The steps that one level has taken and the other has not, in their order."""
    for row in sorted(level.migrations or (), key=lambda row: version_key(row["release"])):
        if is_due(row, other.layers, other.version):
            yield from (step for step in row["steps"] if isinstance(step, dict))
