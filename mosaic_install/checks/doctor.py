"""`doctor`: what is wrong with a home, and the repairs for what can be repaired."""

from collections.abc import Iterator
from fnmatch import fnmatchcase
from typing import NamedTuple

from mosaic_install.checks.status import known_source
from mosaic_install.home.checklist import left_in_place
from mosaic_install.home.view import Home
from mosaic_install.plan import repair
from mosaic_install.plan.draft import Draft
from mosaic_install.plan.migration.letter_case import near_misses
from mosaic_install.plan.record_repair import is_sound, mend_record
from mosaic_install.release.manifest import installed_manifest
from mosaic_install.sources.news import has_news
from mosaic_install.sources.source import Source


class Finding(NamedTuple):
    kind: str
    path: str | None
    message: str
    problem: bool = True
    """False for what is only good to know."""


def examine(home: Home, given: Source | None = None) -> tuple[Draft, list[Finding]]:
    """The repairs, and what is still to be found once they are made."""
    is_mended = not is_sound(home)
    if is_mended:
        mend_record(home)  # which tells where the sources are
    known = {}
    for name in home.record.installs or [""]:
        with home.focused(name):
            known[name] = (given, []) if given else known_source(home)
    if is_mended:
        mend_record(home, (source for source, _ in known.values() if source))
    repaired = repair.plan(home, {name: source for name, (source, _) in known.items()})
    findings: list[Finding] = []
    if is_mended:
        repaired.notes.append("The record was in conflict or damaged, and is made whole again.")
    for name, (source, notes) in zip(repaired.record.installs, known.values(), strict=True):
        with repaired.focused(name):
            findings += (Finding("source", None, note, problem=False) for note in notes)
            if source and has_news(repaired, source.release):
                findings.append(_behind(repaired))
            findings += (*_old_paths(repaired), *_other_case(repaired))
    return repaired, findings


def _behind(home: Home) -> Finding:
    names = [home.focus] if len(home.record.installs) > 1 else []
    preview = home.command("upgrade", *names, "--dry-run")
    message = f"The source differs from what is installed. See: {preview}"
    return Finding("behind", None, message, problem=False)


def _old_paths(home: Home) -> Iterator[Finding]:
    """Files where the framework no longer looks."""
    install = home.installed()
    accounted = {
        *(path for each in home.record.installs.values() for path in each.files),
        *install.leftovers,
        *install.retired,
        *left_in_place(home),
        *(entry.lies_at for entry in install.files.values()),
    }
    legacy = installed_manifest(home).legacy
    for pattern in legacy.leftovers if legacy else ():  # the review let the user keep these
        accounted.update(old for old in install.moved if fnmatchcase(old, pattern))
    old_files = {old: new for old, new in install.moved.items() if not old.endswith("/")}
    for old, new in old_files.items():
        if old not in accounted and home.read(old) and not (new and home.same_place(old, new)):
            yield _old_file(home, old, new)
    accounted |= old_files.keys()
    for old, new in install.moved.items():
        fate = f"moved its files from {old} to {new}" if new else f"retired {old}"
        message = f"The framework has {fate}. This one stays, as your own."
        for path in home.walk(old[:-1]) if old.endswith("/") else ():
            is_alias = new and home.same_place(path, new + path[len(old) :])
            if path not in accounted and not is_alias:
                yield Finding("unread", path, message, problem=False)
    if legacy and home.has(legacy.stamp):
        message = "The old installer has run here again. The layers' stamps count, so delete this."
        yield Finding("shadow", legacy.stamp, message)


def _old_file(home: Home, old: str, new: str | None) -> Finding:
    if new is None:
        message = "The framework has retired it, so it is no longer read. It stays as your own."
        return Finding("unread", old, message, problem=False)
    files = home.installed().files
    if new in files and not home.has(new):
        return Finding("unread", old, f"The framework reads {new} now. Move it there.")
    overrides = new in files and files[new].overrides
    advice = f"Move your own rules to {overrides}, then delete" if overrides else "Delete"
    message = f"{new} replaces it, and it may shadow that. {advice} it if you do not need it."
    return Finding("shadow", old, message)


def _other_case(home: Home) -> Iterator[Finding]:
    """A user's file stands in for an absent one of theirs, however it is spelled."""
    install = home.installed()
    theirs = {path for path, entry in install.files.items() if entry.owner == "user"}
    theirs |= {entry.overrides for entry in install.files.values() if entry.overrides}
    for path, twin in near_misses(home, {*install.files, *install.moved, *theirs}):
        if twin not in theirs or home.has(twin):
            heir = install.moved.get(twin) if twin not in install.files else None
            message = f"Its name is {twin} in another letter case, so it is not read as that file"
            message += f", which is now {heir}." if heir else "."
            yield Finding("letter-case", path, f"{message} Move your text out of it.", False)
