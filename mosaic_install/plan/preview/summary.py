"""A run's files, counted by skill or folder."""

import posixpath
from collections import Counter, defaultdict
from functools import cache

from mosaic_install.home.record import Record
from mosaic_install.plan.model import Plan
from mosaic_install.results.preview import Group
from mosaic_install.text.formats import SKILL_FILE

_DEPTH = 2
"""Other files are counted under the folders that are this deep."""


def summarise(plan: Plan) -> tuple[Group, ...]:
    def was_shipped(path: str) -> bool:
        return path in plan.unrecorded or _ships(plan.before, path)

    @cache
    def skill_around(folder: str) -> str | None:
        mark = posixpath.join(folder, SKILL_FILE)
        if _ships(plan.after, mark) or was_shipped(mark):
            return folder
        return skill_around(posixpath.dirname(folder)) if folder.strip("/") else None

    counts: dict[tuple[str, str], Counter[str]] = defaultdict(Counter)
    for file in plan.files:
        folder = file.path.rpartition("/")[0]
        if skill := skill_around(folder):
            counts[skill, "skill"][file.action] += 1
        else:
            counts["/".join(folder.split("/")[:_DEPTH]), "folder"][file.action] += 1

    origins = {file.path: file.origin for file in plan.files if file.origin}

    def group(folder: str, kind: str) -> Group:
        mark, actions = f"{folder}/{SKILL_FILE}", counts[folder, kind].keys()
        found = Group(folder, kind, "changed", dict(counts[folder, kind]))
        if kind != "skill":
            return found
        if actions == {"add"} and not was_shipped(mark):
            return found._replace(change="new")
        if not (_ships(plan.after, mark) or _has_arrived(plan, mark)):
            return found._replace(change="removed")
        if actions == {"keep"}:
            return found._replace(change="kept")
        former, name = posixpath.split(origins.get(mark, mark))
        if name != SKILL_FILE:  # a file of another kind has become a skill
            return found._replace(change="new")
        is_renamed = posixpath.basename(former) != posixpath.basename(folder)
        return found._replace(change="renamed", former=former) if is_renamed else found

    return tuple(group(*key) for key in sorted(counts))


def _has_arrived(plan: Plan, mark: str) -> bool:
    """Whether a skill that is adopted late was already installed in another folder, and stays."""
    if mark not in plan.unrecorded:
        return False
    ending = "/" + "/".join(mark.split("/")[-2:])
    recorded = (path for install in plan.before.installs.values() for path in install.files)
    return any(f"/{path}".endswith(ending) and _ships(plan.after, path) for path in recorded)


def _ships(record: Record, path: str) -> bool:
    return any(path in install.files for install in record.installs.values())
