"""An overrides file follows its source, or the user's rules would stop being delivered."""

from collections.abc import Mapping

from mosaic_install.home.files import File
from mosaic_install.plan.draft import Draft
from mosaic_install.plan.lifting.overrides import append, unusable
from mosaic_install.plan.model import FileReport
from mosaic_install.plan.privacy import confine
from mosaic_install.plan.standing import Standing
from mosaic_install.release.release import Shipped
from mosaic_install.text.encoding import readable


def follow_overrides(
    draft: Draft, standing: Standing, shipped: Mapping[str, Shipped], changes: Mapping[str, str]
) -> None:
    """Move each overrides file that the release names differently, and name those it drops."""
    in_use = {file.overrides(path) for path, file in shipped.items()}
    moving = {entry.at for entry in standing.files.values()}  # seeded by a release, and renamed
    for old, path in changes.items():
        if old in in_use or old in moving or not draft.has(old):
            continue
        new = shipped[path].overrides(path) if path in shipped else None
        if not (new and old not in shipped and _move(draft, old, new, path)):
            advice = f"Move it to {new}." if new else "`mosaic doctor` says if no agent reads it."
            reason = f"Your text for {path} is in it, and no longer goes with that file. {advice}"
            draft.report(FileReport(old, "user", "keep", reason, yours=True))


def _move(draft: Draft, old: str, new: str, about: str) -> bool:
    reason = f"Your rules for {about} are read from here now."
    file = draft.read(old)
    assert isinstance(file, File)
    if draft.read(new) is None:
        draft.move(old, new)
        confine(draft, old, new, moved=True)
        draft.report(FileReport(new, "user", "move", reason, old, yours=True))
        return True
    if unusable(draft, old) or unusable(draft, new) or draft.same_place(old, new):
        return False
    append(draft, new, "", readable(file.data, old).rstrip("\n"), reason)
    confine(draft, old, new)
    draft.remove(old)
    draft.report(FileReport(old, "user", "remove", f"Its text is in {new} now.", yours=True))
    return True
