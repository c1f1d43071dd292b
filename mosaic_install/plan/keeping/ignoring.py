"""Keeping a secret's file out of git, whether the home is in a repository yet or not."""

import os
import posixpath

from mosaic_install.errors import MosaicError
from mosaic_install.home import probes
from mosaic_install.home.folders import up_to_repository
from mosaic_install.home.locate import abbreviate
from mosaic_install.plan.draft import Draft
from mosaic_install.plan.keeping.custody import Custodian, custody_of, note_ignored, real_place
from mosaic_install.plan.model import Action, FileReport
from mosaic_install.system import shell
from mosaic_install.text.ignores import with_secret, without_secret


def keep_secret_out(draft: Draft, path: str, must: bool) -> None:
    """Have git ignore a file. If that would not hide it and it `must`, the run is refused."""
    ignores, name = _where_to_list(draft, path) or (None, "")
    old = (ignores and draft.data(ignores)) or b""
    new = with_secret(old, name)
    if new == old and not must:
        return
    held = custody_of(draft, path)
    is_as_git_sees_it = not ignores or draft.read(ignores) == draft.home.read(ignores)
    if held.filter or (held.withheld and not held.custodian and is_as_git_sees_it):
        return
    if held.is_tracked or not ignores:
        if must and held.custodian and not held.withheld:
            raise _exposing(draft, path, held.custodian)
        return
    note_ignored(draft, path)
    if os.path.isabs(ignores):
        draft.excluded.add(path)
    if new != old:
        draft.write(ignores, new)
        draft.notes.append(
            f"{path} holds a secret, so {abbreviate(ignores)} now keeps it out of git."
        )
        report_ignores(draft, ignores, "It keeps a secret out of git.")


def can_keep_out(draft: Draft, path: str) -> bool:
    """Whether `keep_secret_out` would hide a new file from git."""
    ignores, name = _where_to_list(draft, path) or (None, "")
    old, held = (ignores and draft.data(ignores)) or b"", custody_of(draft, path)
    return bool(ignores) and with_secret(old, name) != old and not (held.is_tracked or held.filter)


def stop_ignoring(draft: Draft, path: str) -> None:
    """For a file that has gone. In a repository its line stays, since a clone may still have it."""
    folder, name = posixpath.split(path)
    ignores = posixpath.join(folder, ".gitignore")
    old = draft.data(ignores) or b""
    new = without_secret(old, name)
    if new == old or draft.record.entry(ignores) or up_to_repository(real_place(draft, folder)):
        return
    if new:
        draft.write(ignores, new)
    else:
        draft.remove(ignores)
    report_ignores(draft, ignores, "The secret that it kept out of git has gone.")


def report_ignores(draft: Draft, ignores: str, reason: str) -> None:
    if ignores not in draft.reports:
        action: Action = "update" if draft.home.has(ignores) else "add"
        draft.report(
            FileReport(ignores, "user", action if draft.has(ignores) else "remove", reason)
        )


def _where_to_list(draft: Draft, path: str) -> tuple[str, str] | None:
    """The file of ignores, and the name that a file has in it.

    That is a `.gitignore` beside it, but not in a service's folder, where every file may be read
    as config, nor one that git would not read. Then it is the repository's own list.
    """
    place = real_place(draft, path)
    if place != draft.location(path):  # a link, which is all that git would see here
        path = draft.real.path(place)
    trail = up_to_repository(os.path.dirname(place))
    if not (draft.site.state or os.path.isabs(path)):
        folder, name = posixpath.split(path)
        ignores = posixpath.join(folder, ".gitignore")
        entry, old = draft.record.entry(ignores), draft.data(ignores) or b""
        is_unread = trail and probes.is_link(draft.place(ignores))  # git follows no such link
        if not is_unread and (not (entry and entry.replaced) or with_secret(old, name) == old):
            return ignores, name
    if not trail:
        return None
    from mosaic_install.home.work_tree import WorkTree

    excludes = WorkTree(trail[-1]).excludes()
    return (excludes, os.path.relpath(place, trail[-1]).replace(os.sep, "/")) if excludes else None


def _exposing(draft: Draft, path: str, custodian: Custodian) -> MosaicError:
    forget = f"run `{shell.join([*custodian.forget, real_place(draft, path)])}`"
    advice = forget if custodian.forget else "untrack it and have git ignore it"
    return MosaicError(
        "tracked",
        f"{path} would hold a secret, and {custodian.name} would get it. "
        f"Nothing was changed. First {advice}, then run this again.",
    )
