"""Giving files the mode, user and group that a release declares.

Each of the three merges like text. It follows the release unless the user has changed it.
"""

import os
from collections.abc import Iterator
from typing import Literal

from mosaic_install.errors import MosaicError
from mosaic_install.home import probes, reach
from mosaic_install.home.edited import is_unedited
from mosaic_install.home.files import File, Ids
from mosaic_install.home.folders import upwards
from mosaic_install.home.record import Entry
from mosaic_install.plan.draft import Draft
from mosaic_install.plan.model import FileReport
from mosaic_install.release.access import Access, heeds_owners
from mosaic_install.release.manifest import Manifest, installed_manifest
from mosaic_install.text.listing import a_few

Kind = Literal["user", "group"]
_KINDS: tuple[Kind, Kind] = ("user", "group")


def declared(manifest: Manifest, path: str, entry: Entry) -> Access:
    """A folder's mode is for its plain files. Its programs can be run by all who can read them."""
    rule = manifest.rule_for(path)
    if not rule or os.name != "posix":
        return Access()
    access = rule.access if heeds_owners.get() else Access(rule.access.mode)
    mode = access.mode
    if mode and rule.is_folder and entry.executable:
        may_run = (mode & 0o444) >> 2
        return access._replace(mode=mode | may_run)
    return access


def outsiders(manifest: Manifest, path: str) -> int:
    """The mode bits that a private file lacks. Its group keeps what the release gives it."""
    rule = manifest.rule_for(path)
    return 0o077 & ~((rule.access.mode or 0) & 0o070) if rule else 0o077


def as_declared(draft: Draft, path: str, file: File, entry: Entry) -> File:
    """A new file of the framework in focus."""
    access = declared(draft.manifest, path, entry)
    if access.user or access.group:
        usual_user, usual_group = _usual_ids(draft, path)
        user = _wanted("user", access.user, path) if access.user else usual_user
        group = _wanted("group", access.group, path) if access.group else usual_group
        file = file._replace(ids=(user, group))
    return file._replace(mode=access.mode or file.mode)


def follow_access(draft: Draft) -> None:
    """Bring the files of the framework in focus to its manifest, and say what that changes."""
    if not any(rule.access != Access() for rule in draft.manifest.rules):
        return
    installed = draft.home.install
    old_manifest = installed_manifest(draft.home) if installed else None
    told: dict[str, list[str]] = {}
    for name, entry in sorted(draft.installed().files.items()):
        new, path = declared(draft.manifest, name, entry), entry.lies_at or name
        origin = draft.origins.get(path, path)
        old_entry = installed and installed.files.get(origin, installed.files.get(name))
        old = declared(old_manifest, origin, old_entry) if old_manifest and old_entry else Access()
        if new == Access() or not draft.has(path):
            continue
        if not draft.home.has(origin):
            said = ", ".join(_described(new))
        else:
            said = _follow(draft, path, entry, old, new) if old != new else ""
        if said:
            told.setdefault(said, []).append(path)
    for said, paths in told.items():
        draft.notes.append(f"{a_few(paths)}: {said}.")


def _follow(draft: Draft, path: str, entry: Entry, old: Access, new: Access) -> str:
    """Returns what has changed, in words."""
    file = draft.read(path)
    assert isinstance(file, File)
    usual = _usual_ids(draft, path)
    mode, ids = file.mode, list(file.ids or usual)
    # The user's text gains no readers but those whom the framework has always chosen.
    is_private = not mode & 0o004 and not is_unedited(entry, file.data)
    made, kept = [], []
    if new.mode and new.mode not in (old.mode, mode):
        opens = is_private and new.mode & ~mode & (0o007 if old.mode else 0o077)
        is_theirs = mode not in ([old.mode] if old.mode else _usual_modes(draft, entry))
        if file.link or opens or is_theirs:
            kept.append(f"mode {new.mode:04o}")
        else:
            made.append(f"mode {mode:04o} -> {new.mode:04o}")
            mode = new.mode
    for at, kind in enumerate(_KINDS):
        was, name = getattr(old, kind), getattr(new, kind)
        if not name or name == was or ids[at] == _number(kind, name):
            continue
        as_installed = [_number(kind, was)] if was else [usual[at], _own_ids()[at]]
        if file.link or ids[at] not in as_installed or (is_private and not was):
            kept.append(f"{kind} {name}")
        else:
            made.append(f"{kind} {_name(kind, ids[at])} -> {name}")
            ids[at] = _wanted(kind, name, path)
    if made:
        draft.put(path, file._replace(mode=mode, ids=(ids[0], ids[1])))
        draft.report(FileReport(path, entry.owner, "update", f"Its {', '.join(made)}."))
    if kept:
        reason = f"The release asks for {', '.join(kept)}, and what you have stays."
        draft.report(FileReport(path, entry.owner, "keep", reason, yours=True))
    return ", ".join(made)


def _described(access: Access) -> Iterator[str]:
    if access.mode:
        yield f"mode {access.mode:04o}"
    if access.user:
        yield f"user {access.user}"
    if access.group:
        yield f"group {access.group}"


def _usual_modes(draft: Draft, entry: Entry) -> set[int]:
    """Those of a file for which no mode was declared, and that nobody has closed since."""
    plain = 0o755 if entry.executable else 0o644
    return {
        plain,
        plain | draft.new_mode(entry.executable),
        plain & 0o700 if entry.closed else plain,
    }


def _own_ids() -> Ids:
    return os.geteuid(), os.getegid()


def _usual_ids(draft: Draft, path: str) -> Ids:
    """Those of a new file for which none are declared."""
    folder = next(filter(probes.is_folder, upwards(os.path.dirname(draft.place(path)))))
    return reach.heir_ids(folder)


def _wanted(kind: Kind, name: str, path: str) -> int:
    number = _number(kind, name)
    if number is None:
        raise MosaicError(
            "unknown-user",
            f"The release gives {path} to the {kind} {name}, which this machine does not have. "
            f"Nothing was changed. Create that {kind}, then run this again.",
        )
    own = [os.geteuid()] if kind == "user" else [os.getegid(), *os.getgroups()]
    if number not in own and not reach.is_root():
        raise MosaicError(
            "permission",
            f"The release gives {path} to the {kind} {name}, which takes root. "
            "Nothing was changed. Run this as root.",
        )
    return number


def _number(kind: Kind, name: str) -> int | None:
    import grp
    import pwd

    try:
        return pwd.getpwnam(name).pw_uid if kind == "user" else grp.getgrnam(name).gr_gid
    except KeyError:
        return int(name) if name.isdecimal() and int(name) < 2**32 - 1 else None


def _name(kind: Kind, number: int) -> str:
    import grp
    import pwd

    try:
        return pwd.getpwuid(number).pw_name if kind == "user" else grp.getgrgid(number).gr_name
    except KeyError:
        return str(number)
