"""A run that writes: lock, recover, stage, check, commit, rename, clear up."""

import os
import re
import signal
import stat
from collections.abc import Callable
from contextlib import suppress
from functools import partial

from mosaic_install.apply import disk
from mosaic_install.apply.commit import Changed, Undo, carry_out, commit, complete, retire
from mosaic_install.apply.journaling import make_journal
from mosaic_install.apply.lock import locked
from mosaic_install.apply.prepare import (
    Planner,
    Prepared,
    Progress,
    check_names,
    check_user,
    prepare,
)
from mosaic_install.apply.staging import stage, sweep
from mosaic_install.errors import MosaicError, place_in, windows_advice
from mosaic_install.home.codec.journal import load_journal
from mosaic_install.home.files import File, changes_hands, is_before, is_older
from mosaic_install.home.journal import interrupted
from mosaic_install.home.locate import command_line
from mosaic_install.home.paths import HEAD, LOCAL, RECORD, SOURCE_INDEX, STAGE_PREFIX
from mosaic_install.home.site import Site
from mosaic_install.home.view import Home
from mosaic_install.opening.reading import open_home
from mosaic_install.plan.model import Plan

_ATTEMPTS = 5


def write(
    site: Site, planner: Planner, prepared: Prepared | None, progress: Progress
) -> tuple[Plan, str | None]:
    check_user(site.root)
    load_journal(site)  # a damaged one is refused before the lock leaves any trace
    try:
        with _Signals() as signals, locked(site, lambda holder: progress(holder, 0, 0)):

            def apply(prepared: Prepared) -> str | None:
                return _apply(prepared, progress, signals)

            for _ in range(_ATTEMPTS):
                try:
                    _recover(site, apply)
                    if not prepared or _is_outdated(prepared.home):
                        prepared = prepare(open_home(site), planner)
                    return prepared.plan, None if prepared.plan.is_empty else apply(prepared)
                except Changed as changed:
                    prepared, busy = None, str(changed)
        kind, cause = "busy", f"{busy} keeps changing, so close what is writing to it"
    except KeyboardInterrupt:
        kind, cause = "interrupted", "Interrupted"
    except OSError as error:
        kind, cause = "io", f"{_place_to_blame(error) or site.root}: {error.strerror}"
        advice = windows_advice(error) or "Fix that"
    if interrupted(site):
        doctor = command_line(site, "doctor", "--yes")
        outcome = f"The run is recorded but unfinished: `{doctor}` finishes it."
    elif kind == "io":
        outcome = f"Nothing was changed. {advice}, then run this again."
    else:
        outcome = "Nothing was changed."
    raise MosaicError(kind, f"{cause}. {outcome}")


def _place_to_blame(error: OSError) -> str | None:
    """The place that an error names. A staged file has gone by now, so its folder stands in."""
    place = place_in(error)
    staged = rf"[/\\](\.mosaic-)?{STAGE_PREFIX}[0-9a-f]{{8}}.*"
    return place and re.sub(staged, "", place)


def _recover(site: Site, apply: Callable[[Prepared], object]) -> None:
    """Finish a run that died after its commit, and clear away any that died before."""
    while journal := load_journal(site):
        if edited := complete(journal):
            from mosaic_install.plan.undo.recovery import plan_recovery

            prepared = prepare(
                open_home(site), partial(plan_recovery, journal=journal, edited=edited)
            )
            if not prepared.plan.is_empty:
                apply(prepared)  # whose journal takes the place of this one
                continue
        retire(site)
    _clear_up(site)


def _apply(prepared: Prepared, progress: Progress, signals: "_Signals") -> str | None:
    site = prepared.home.site
    undo: Undo = []
    try:
        check_names(prepared.writes)  # again: the lock has given an empty volume a name to try
        journaled = make_journal(prepared)
        staged = stage(prepared, journaled, partial(progress, "Writing"))
        prepared.home.bases.close()
        _check_unchanged(prepared)
        signals.held = True  # the rest takes a moment, and finishing is the quickest way out
        commit(journaled.journal, staged, undo)
        carry_out(journaled.journal, journaled.journal.renames, undo)
    except BaseException:
        with suppress(OSError, Changed):  # then the journal stays, for the next run to finish
            for action in reversed(undo):
                action()
            _clear_up(site)
        raise
    with suppress(OSError):  # the run is whole and flushed, and the next can tidy up
        retire(site)
        _save_source_index(prepared.home, journaled.journal.stage)
        _clear_up(site)
    return journaled.snapshot


def _save_source_index(home: Home, stage_folder: str) -> None:
    """It is only a cache, so it needs no journal and no flush."""
    if data := home.source_index.dump():
        staged = os.path.join(stage_folder, "source-index")
        disk.create(staged, [data])
        disk.rename(staged, home.place(SOURCE_INDEX))


def _clear_up(site: Site) -> None:
    local = site.place(LOCAL)
    if not interrupted(site) and any(name.startswith(STAGE_PREFIX) for name in os.listdir(local)):
        disk.flush([local])  # a journal that came back would need its stage
        sweep(site)


def _is_outdated(home: Home) -> bool:
    """Whether another run came between reading the home and getting the lock."""
    now = open_home(home.site)
    return home.unfinished or any(now.read(p) != home.read(p) for p in (HEAD, RECORD))


def _check_unchanged(prepared: Prepared) -> None:
    """Compare all that was read with the disk. A file that is clearly older needs no reading."""
    now = open_home(prepared.home.site)
    now.private = prepared.home.private
    going = {write.place for write in prepared.writes if write.before}
    for path, node in prepared.home.seen.items():
        if isinstance(node, File) and not node.link and isinstance(at := now.location(path), str):
            with suppress(OSError):
                if _is_clearly_older(node, os.lstat(at), prepared.began, is_going=at in going):
                    continue
        found = now.read_afresh(path)
        if found != node or changes_hands(node, found):
            raise Changed(path)


def _is_clearly_older(file: File, info: os.stat_result, began: int, is_going: bool) -> bool:
    """Staging has set the change time of a file that is going. Its rename compares its bytes."""
    if not stat.S_ISREG(info.st_mode):
        return False
    if not is_going:
        return is_older(info, began)
    access = stat.S_IMODE(info.st_mode), (info.st_uid, info.st_gid)
    return access == (file.mode, file.ids) and is_before(info.st_mtime_ns, began)


class _Signals:
    """Turns a request to stop into a KeyboardInterrupt, once, and only until it is `held`."""

    def __enter__(self) -> "_Signals":
        self.held = False
        self._handlers = {}
        with suppress(ValueError):  # only the main thread has signals
            for name in ("SIGINT", "SIGTERM", "SIGHUP"):
                number = getattr(signal, name, None)
                if number and signal.getsignal(number) != signal.SIG_IGN:
                    self._handlers[number] = signal.signal(number, self._stop)
        return self

    def _stop(self, *_: object) -> None:
        if not self.held:
            self.held = True
            raise KeyboardInterrupt

    def __exit__(self, *_: object) -> None:
        for number, handler in self._handlers.items():
            signal.signal(number, handler)
