"""The cached clone of a repository, which every home on this machine shares.

It holds objects and refs, and no address. It needs no lock of its own: git adds objects
atomically, and a run lists the refs once and then reads by object id.
"""

import os
import re
import sys
import time
from collections.abc import Callable, Collection, Iterable
from hashlib import sha256
from typing import NamedTuple

from mosaic_install.errors import MosaicError
from mosaic_install.sources.git.address import Address, without_secrets
from mosaic_install.sources.git.partial import complete_folder
from mosaic_install.sources.git.process import Finished, call_remote, run
from mosaic_install.sources.git.refs import BRANCHES, DEFAULT_BRANCH, TAGS
from mosaic_install.sources.origin import Fetching, LoginRefused
from mosaic_install.system.folders import cache_folder

_SETTINGS = (
    "protocol.ext.allow=never",
    f"core.hooksPath={os.devnull}",
    "core.logAllRefUpdates=false",
    "fetch.unpackLimit=1",
    "gc.autoDetach=false",
    "maintenance.autoDetach=false",
)
_FETCH = "fetch --progress --no-tags --update-shallow --no-write-fetch-head"
# HEAD is asked for by pattern, because a remote's HEAD may name a branch that does not exist.
_REFSPECS = (f"+{TAGS}*:{TAGS}*", f"+{BRANCHES}*:{BRANCHES}*", f"+HEAD*:{DEFAULT_BRANCH}*")
_HELPER = r"""!f() { printf 'username=%s\npassword=%s\n' "$MOSAIC_USER" "$MOSAIC_PASSWORD"; }; f"""
_PARTIAL = "-partial"
"""Ends the name of a clone that has every commit and folder, and only the files asked for."""
_PROMISOR = "mosaic-source"
# Given only to a fetch, so that no other command calls the remote for a file that it misses.
_PARTIAL_SETTINGS = (
    f"remote.{_PROMISOR}.promisor=true",
    f"remote.{_PROMISOR}.partialCloneFilter=blob:none",
)
_NO_SINGLE_FILES = r"unadvertised object|not our ref"
_BAD_OBJECT = r"bad object|corrupt|unable to read|missing (blob|tree)|did not send all"
_RACED = r"cannot lock ref|\.lock': File exists|shallow file has changed"
_LOGIN_FAILED = r"Authentication failed|could not read (Username|Password)|error: 40[13]"
_SSH_REFUSED = r"Permission denied|Host key"


Fill = Callable[[Collection[str]], None]
"""Fetches the files with these ids."""


class Clone(NamedTuple):
    folder: str
    refs: dict[str, str]
    """Object ids, by full name."""
    fill: Fill | None = None
    """Set for a partial clone."""


def cached(address: Address, subdir: str, not_fetched: Callable[[], MosaicError]) -> Clone:
    """The repository as it was last fetched. `not_fetched` gives the error for what it lacks."""

    def refuse(_: Collection[str] = ()) -> None:
        raise not_fetched()

    folder = _folder(address, subdir)
    refs = list_refs(folder) if os.path.isdir(folder) else {}
    if not refs:
        refuse()
    return Clone(folder, refs, refuse if folder.endswith(_PARTIAL) else None)


def fetched(address: Address, fetching: Fetching, subdir: str) -> Clone:
    """The repository as it is now. A run that plans twice still calls the remote once."""
    folder = _folder(address, subdir)
    if folder not in fetching.refs:
        if not os.path.isdir(folder):
            _create(folder)
        if not (done := _fetch(folder, address, fetching)).ok:
            raise _failure(folder, address, done)
        fetching.refs[folder] = list_refs(folder)
    if not folder.endswith(_PARTIAL):
        return Clone(folder, fetching.refs[folder])

    def fill(ids: Collection[str]) -> None:
        if ids and not (done := _fetch(folder, address, fetching, ids)).ok:
            raise _failure(folder, address, done)

    try:
        complete_folder(folder, fetching.refs[folder], subdir, fill)
    except MosaicError as error:
        if not re.search(_NO_SINGLE_FILES, str(error)):
            raise
        return fetched(address, fetching, "")
    return Clone(folder, fetching.refs[folder], fill)


def list_refs(folder: str, *filters: str) -> dict[str, str]:
    done = run(folder, "for-each-ref", "--format=%(refname) %(objectname)", *filters)
    if not done.ok:
        raise damaged(folder, done.cause)
    return dict(line.split(" ") for line in done.output.split("\n") if line)


def damaged(folder: str, cause: str) -> MosaicError:
    if os.path.dirname(folder) != _clones_folder():  # an author's own
        return MosaicError("source", f"{folder} cannot be read ({cause}). Check it with git fsck.")
    return MosaicError(
        "source", f"The cached clone {folder} is damaged ({cause}). Delete it, then run this again."
    )


def _folder(address: Address, subdir: str) -> str:
    """A home that takes only a subfolder gets a partial clone, unless a whole one is there."""
    whole = os.path.join(_clones_folder(), sha256(os.fsencode(address.location)).hexdigest()[:24])
    return whole + _PARTIAL if subdir and not os.path.isdir(whole) else whole


def _clones_folder() -> str:
    return os.path.join(cache_folder(), "git")


def _create(folder: str) -> None:
    from mosaic_install.sources import store  # only a first fetch needs it

    def make(fresh: str) -> None:
        done = run(fresh, "init", "--bare", "--template=", "--object-format=sha1")
        if not done.ok:
            raise MosaicError(
                "source",
                f"git cannot make a clone in {_clones_folder()} ({done.cause}). "
                "Check that there is room there, and that git is 2.34 or newer.",
            )

    store.kept(folder, make)


def _fetch(
    folder: str, address: Address, fetching: Fetching, ids: Collection[str] = ()
) -> Finished:
    """Fetch the files with these ids, or else all refs."""
    done = _fetch_as(folder, address, fetching, ids)
    if address.user and not address.password and re.search(_LOGIN_FAILED, done.errors):
        # It was a plain user name and no token, so the user's own helpers may know the password.
        return _fetch_as(folder, Address(address.location), fetching, ids)
    return done


def _fetch_as(folder: str, address: Address, fetching: Fetching, ids: Collection[str]) -> Finished:
    from tempfile import TemporaryFile

    settings, variables = list(_SETTINGS), {}
    if address.user or address.password:
        # The empty helper turns off the user's own, which would store the password. Ours answers
        # for this host alone, wherever it redirects to, and keeps the password out of argv.
        origin = "/".join(address.location.split("/")[:3])
        settings += ("credential.helper=", f"credential.{origin}.helper={_HELPER}")
        variables = {"MOSAIC_USER": address.user, "MOSAIC_PASSWORD": address.password}
    remote = address.location
    if folder.endswith(_PARTIAL):
        remote = _PROMISOR
        settings += (*_PARTIAL_SETTINGS, f"remote.{remote}.url={address.location}")
    if ids:  # having a commit does not mean having its files
        settings.append("fetch.negotiationAlgorithm=noop")
    wanted = ("--stdin", "--", remote) if ids else ("--prune", "--", remote, *_REFSPECS)
    arguments = [*_as_options(settings), *_FETCH.split(), "--no-recurse-submodules", *wanted]
    with TemporaryFile(buffering=0) as feed:
        feed.write("".join(f"{each}\n" for each in ids).encode())
        for pause in (0.1, 0.2, 0.5, 1, 2, 0):
            feed.seek(0)
            done = call_remote(
                folder, arguments, variables, fetching.may_ask, fetching.progress, feed
            )
            if done.ok or not _has_raced(done.errors):
                break
            time.sleep(pause)  # another home's run is storing the same refs
    return done


def _has_raced(errors: str) -> bool:
    """On Windows, git cannot replace a pack that another fetch has just stored and opened."""
    is_in_use = sys.platform == "win32" and re.search(r"objects/.*: Permission denied", errors)
    return bool(is_in_use or re.search(_RACED, errors))


def _as_options(settings: Iterable[str]) -> list[str]:
    return [word for setting in settings for word in ("-c", setting)]


def _is_sound(folder: str) -> bool:
    settings = _PARTIAL_SETTINGS if folder.endswith(_PARTIAL) else ()
    return run(folder, *_as_options(settings), "fsck", "--no-dangling").ok


def _failure(folder: str, address: Address, done: Finished) -> MosaicError:
    cause = done._replace(errors=without_secrets(done.errors, address)).cause
    if re.search(r"mismatched algorithms|object format", done.errors):
        return MosaicError(
            "source",
            f"{address.location} is a SHA-256 repository, which mosaic cannot read. "
            "Export the release to a folder, and give that as --source.",
        )
    # Git words a fault at either end alike, so the clone is blamed only if it fails a check.
    has_bad_object = re.search(_BAD_OBJECT, done.errors)
    if (has_bad_object or folder in done.errors) and not _is_sound(folder):
        return damaged(folder, cause)
    advice = "Check the address and the connection, then run this again."
    if has_bad_object:
        advice = (
            "It lacks some of its own files: it is a partial clone, or it is damaged. "
            "Give --source the repository that it was cloned from, or tell its owner."
        )
    elif re.search(_LOGIN_FAILED, done.errors):
        advice = (
            "mosaic stores no password: give a valid one in the --source URL, "
            "or set up a git credential helper."
        )
    message = f"{address.location} cannot be fetched ({cause}). {advice}"
    if re.search(f"{_LOGIN_FAILED}|{_SSH_REFUSED}", done.errors):
        return LoginRefused("unreachable", message)
    return MosaicError("unreachable", message)
