"""Carrying out the decision for each file that the release ships."""

from mosaic_install.home.files import Blob, File, Obstacle
from mosaic_install.home.state import REPLACED, Entry, Waiting
from mosaic_install.merge.text import decode, encode
from mosaic_install.plan.decide import decide
from mosaic_install.plan.draft import Draft
from mosaic_install.plan.lifting import Earlier, is_stale, remember_past, rescue
from mosaic_install.plan.model import Action, FileReport
from mosaic_install.release.release import Shipped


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


def settle(draft: Draft, path: str, entry: Entry, old: Entry | None, earlier: Earlier) -> Entry:
    """Bring the file at `path` to `entry.shipped`. `entry.at` is where it was moved from."""
    origin, new = entry.at, entry.shipped
    done = entry._replace(base=new, waiting=None, at=None)

    def tell(action: Action, reason: str, yours: bool = False) -> None:
        draft.report(FileReport(path, entry.owner, action, reason, origin, yours))

    def wait(why: Waiting, reason: str) -> Entry:
        tell("conflict", reason, yours=True)
        return entry.wait(why)._replace(at=None)

    live = draft.read(path)
    if isinstance(live, Obstacle):
        return wait("blocked", f"{live}.")
    owner = "seeded" if entry.claimed else entry.owner
    mine = live and Blob.of(live.data)
    decision = decide(owner, entry.base, mine, new)
    if live is None:
        if decision == "stay deleted":
            if entry.base != new and owner != "user" and not (old and old.shipped == new):
                tell(
                    "keep",
                    f"You deleted it, so it stays deleted. `mosaic restore {path}` brings it back.",
                    True,
                )
            return done
        install(draft, path, new.read(), entry.executable)
        if decision == "bring back":
            tell("add", "It was missing. The framework needs it, so it is back.", yours=True)
        else:
            tell("update" if draft.home.has(path) else "add", "New in this release.")
        return done

    data, executable = live.data, bool(live.mode & 0o100)
    match decision:
        case "leave":
            if origin:
                tell("move", "The release keeps it at another path.")
            if owner == "user":
                return done._replace(base=entry.base or new)
        case "update":
            data = new.read() if mine == entry.base else _restyled(new, live, keep_ending=True)
            tell("move" if origin else "update", "Unedited, so it takes the release's text.")
        case "rescue" if (
            entry.base is None
            and is_script(entry, live)
            and not is_stale(data, entry, earlier(path))
        ):
            return wait("script", "This script is like none that was shipped, so it stays.")
        case "rescue":
            action, reason = rescue(draft, path, origin or path, live, entry, earlier)
            data = new.read() if action == "park" else _restyled(new, live)
            tell("move" if origin and action == "update" else action, reason, yours=True)
        case "hold" if entry.waiting != "unknown-base":
            return wait("taken", "You have a file of your own at this path, so it stays.")
        case "hold" | "merge" if entry.waiting == "unknown-base":
            return wait(
                "unknown-base", "The release that it came from is not certain, so it stays."
            )
        case "merge":
            from mosaic_install.merge.three_way import merge

            assert entry.base
            merged = merge(entry.base.read(), data, new.read(), path)
            if merged.data is None:
                return wait("conflict", "Your changes overlap the release's, so it stays as it is.")
            if merged.data != data or origin:
                closer = " It took a closer look than line by line: check it." * merged.closer
                tell("merge", f"Your changes and the release's are both in it.{closer}", yours=True)
            data = merged.data

    changed_upstream = old is not None and old.executable != entry.executable
    mode = live.mode
    if executable != entry.executable and (
        changed_upstream or (entry.replaced and entry.executable)
    ):
        mode = _with_execute(mode, entry.executable)
        tell("update", "It is executable now." if entry.executable else "It is not executable now.")
    if (data, mode) != (live.data, live.mode):
        draft.put(path, File(data, mode, live.link))
    return done


def install(draft: Draft, path: str, data: bytes, executable: bool) -> None:
    """Put shipped text at a path. A file that is or was there lends it its mode and link."""
    there = draft.read(path) or draft.home.read(path)
    if isinstance(there, File):
        mode = _with_execute(there.mode, True) if executable else there.mode
        draft.put(path, File(data, mode, there.link))
    else:
        draft.put(path, File(data, draft.new_mode(executable)))


def is_script(entry: Entry, live: File) -> bool:
    return entry.executable or live.data.startswith(b"#!")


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
