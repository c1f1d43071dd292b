"""Carrying out the decision for each file that the release ships."""

from typing import NamedTuple

from mosaic_install.home.files import Blob, File, Obstacle
from mosaic_install.home.record import REPLACED, Entry, Waiting
from mosaic_install.plan.decide import decide
from mosaic_install.plan.draft import Draft
from mosaic_install.plan.lifting.rescue import Earlier, is_stale, remember_past, rescue
from mosaic_install.plan.model import Action, FileReport
from mosaic_install.release.release import Shipped
from mosaic_install.text.encoding import decode, encode


def next_entry(path: str, old: Entry | None, new: Shipped) -> Entry:
    """A file's entry under the new release, before the file itself has been looked at."""
    owner, overrides = new.rule.owner, new.overrides(path)
    if old is None:
        return Entry(owner, new.blob, None, new.executable, overrides)
    # Unchanged text stays the record's own, so that a git source need not be read for it.
    shipped = old.shipped if old.shipped == new.blob else new.blob
    past = remember_past(old, shipped, overrides) if owner in REPLACED else ()
    claimed = old.claimed and owner in REPLACED
    return Entry(
        owner, shipped, old.base, new.executable, overrides, old.waiting, old.at, claimed, past
    )


def is_settled(old: Entry, new: Shipped) -> bool:
    """Whether nothing can happen to a file, whatever it holds, so that it need not be read."""
    return (
        old.owner == new.rule.owner
        and old.owner not in REPLACED
        and old.base is old.shipped
        and old.shipped.digest == new.blob.digest
        and old.executable == new.executable
        and not (old.waiting or old.at)
    )


class _Outcome(NamedTuple):
    """What becomes of one file, and what the report says of it."""

    action: Action | None = None
    reason: str = ""
    data: bytes | None = None
    """Its new bytes, if it gets any."""
    yours: bool = False
    waiting: Waiting | None = None


def settle(draft: Draft, path: str, entry: Entry, old: Entry | None, earlier: Earlier) -> Entry:
    """Bring the file at `path` to `entry.shipped`. `entry.at` is where it was moved from."""
    live = draft.read(path)
    if isinstance(live, Obstacle):
        outcome = _wait("blocked", f"{live}.")
    elif live is None:
        outcome = _missing(draft, path, entry, old)
    else:
        outcome = _present(draft, path, entry, live, earlier)

    action, reason, data, yours, waiting = outcome
    if action:
        draft.report(FileReport(path, entry.owner, action, reason, entry.at, yours))
    if waiting:
        return entry.wait(waiting)._replace(at=None)
    if isinstance(live, File):
        mode = _next_mode(draft, path, entry, old, live.mode)
        file = File(live.data if data is None else data, mode, live.link)
        if file != live:
            draft.put(path, file)
    elif data is not None:
        put_shipped(draft, path, data, entry.executable)
    rendered_once = live and entry.owner == "user" and entry.base
    return entry._replace(base=rendered_once or entry.shipped, waiting=None, at=None)


def _missing(draft: Draft, path: str, entry: Entry, old: Entry | None) -> _Outcome:
    new = entry.shipped
    match decide(entry.treated_as, entry.base, None, new):
        case "add":
            action: Action = "update" if draft.home.has(path) else "add"
            return _Outcome(action, "New in this release.", new.read())
        case "bring back":
            reason = "It was missing. The framework needs it, so it is back."
            return _Outcome("add", reason, new.read(), yours=True)
    if entry.owner == "user" or new in (entry.base, old and old.shipped):
        return _Outcome()  # the user misses nothing new by having deleted it
    reason = f"You deleted it, so it stays deleted. `mosaic restore {path}` brings it back."
    return _Outcome("keep", reason, yours=True)


def _present(draft: Draft, path: str, entry: Entry, live: File, earlier: Earlier) -> _Outcome:
    mine, new = Blob.of(live.data), entry.shipped
    match decide(entry.treated_as, entry.base, mine, new):
        case "leave" if entry.at:
            return _Outcome("move", "The release keeps it at another path.")
        case "update":
            data = new.read() if mine == entry.base else _restyled(new, live, keep_ending=True)
            reason = "Unedited, so it takes the release's text."
            return _Outcome("move" if entry.at else "update", reason, data)
        case "rescue":
            return _rescued(draft, path, entry, live, earlier)
        case "hold" | "merge" if entry.waiting == "unknown-base":
            reason = "The release that it came from is not certain, so it stays."
            return _wait("unknown-base", reason)
        case "hold":
            return _wait("taken", "You have a file of your own at this path, so it stays.")
        case "merge":
            return _merged(path, entry, live)
    return _Outcome()


def _rescued(draft: Draft, path: str, entry: Entry, live: File, earlier: Earlier) -> _Outcome:
    if is_unknown_script(entry, live) and not is_stale(live.data, entry, earlier(path)):
        return _wait("script", "This script is like none that was shipped, so it stays.")
    action, reason, _ = rescue(draft, path, entry.at or path, live, entry, earlier)
    data = entry.shipped.read() if action == "park" else _restyled(entry.shipped, live)
    return _Outcome("move" if entry.at and action == "update" else action, reason, data, yours=True)


def _merged(path: str, entry: Entry, live: File) -> _Outcome:
    from mosaic_install.merge.three_way import merge

    assert entry.base
    merged = merge(entry.base.read(), live.data, entry.shipped.read(), path)
    if merged.data is None:
        return _wait("conflict", "Your changes overlap the release's, so it stays as it is.")
    if merged.data == live.data and not entry.at:
        return _Outcome()
    closer = " It took a closer look than line by line: check it." * merged.closer
    reason = f"Your changes and the release's are both in it.{closer}"
    return _Outcome("merge", reason, merged.data, yours=True)


def _wait(why: Waiting, reason: str) -> _Outcome:
    return _Outcome("conflict", reason, yours=True, waiting=why)


def _next_mode(draft: Draft, path: str, entry: Entry, old: Entry | None, mode: int) -> int:
    """The user's mode stays, unless the release changes it or a framework script must run."""
    changed_upstream = old is not None and old.executable != entry.executable
    must_run = entry.replaced and entry.executable
    if bool(mode & 0o100) == entry.executable or not (changed_upstream or must_run):
        return mode
    reason = "It is executable now." if entry.executable else "It is not executable now."
    draft.report(FileReport(path, entry.owner, "update", reason, entry.at))
    return _with_execute(mode, entry.executable)


def put_shipped(draft: Draft, path: str, data: bytes, executable: bool) -> None:
    """Put shipped text at a path. A file that is or was there lends it its mode and link."""
    there = draft.read(path) or draft.home.read(path)
    if isinstance(there, File):
        mode = _with_execute(there.mode, True) if executable else there.mode
        draft.put(path, File(data, mode, there.link))
    else:
        draft.put(path, File(data, draft.new_mode(executable)))


def is_unknown_script(entry: Entry, live: File) -> bool:
    """Such a file stays where it is, since others may call it."""
    return entry.base is None and (entry.executable or live.data.startswith(b"#!"))


def _with_execute(mode: int, executable: bool) -> int:
    return mode | 0o100 | (mode & 0o044) >> 2 if executable else mode & ~0o111


def _restyled(new: Blob, live: File, keep_ending: bool = False) -> bytes:
    """The release's text in the line ends and encoding that the user saved the file in."""
    data = new.read()
    text = decode(data)
    if text is None or data.startswith(b"#!"):  # a script runs only in its own form
        return data
    unended = keep_ending and not (decode(live.data) or "\n").endswith("\n")
    return encode(text.removesuffix("\n") if unended else text, live.data)
