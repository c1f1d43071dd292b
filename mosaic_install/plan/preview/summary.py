"""A run's files, counted by skill or folder."""

import posixpath
from collections import Counter, defaultdict
from functools import cache

from mosaic_install.home.record import Record
from mosaic_install.plan.model import Plan
from mosaic_install.results.preview import Group

_MARK = "SKILL.md"
"""A folder that holds this file is one unit, however deep it lies and whatever is under it."""
_DEPTH = 2
"""Other files are counted under the folders that are this deep."""


def summarise(plan: Plan) -> tuple[Group, ...]:
    @cache
    def skill_around(folder: str) -> str | None:
        mark = posixpath.join(folder, _MARK)
        if _ships(plan.after, mark) or _ships(plan.before, mark):
            return folder
        return skill_around(posixpath.dirname(folder)) if folder.strip("/") else None

    counts: dict[tuple[str, str], Counter[str]] = defaultdict(Counter)
    for file in plan.files:
        folder = file.path.rpartition("/")[0]
        if skill := skill_around(folder):
            counts[skill, "skill"][file.action] += 1
        else:
            counts["/".join(folder.split("/")[:_DEPTH]), "folder"][file.action] += 1

    def change(folder: str, kind: str) -> str:
        mark, actions = f"{folder}/{_MARK}", counts[folder, kind].keys()
        if kind == "skill" and actions == {"add"} and not _ships(plan.before, mark):
            return "new"
        return "removed" if kind == "skill" and not _ships(plan.after, mark) else "changed"

    return tuple(Group(*key, change(*key), dict(counts[key])) for key in sorted(counts))


def _ships(record: Record, path: str) -> bool:
    return any(path in install.files for install in record.installs.values())
