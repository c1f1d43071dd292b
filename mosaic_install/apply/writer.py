"""A run that writes: lock, recover, stage, check, commit, rename, clear up."""

import os
import signal
import stat
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

from mosaic_install.apply import disk
from mosaic_install.apply.commit import Changed, Undo, carry_out, commit, finish, retire
from mosaic_install.apply.layout import lay_out
from mosaic_install.apply.lock import locked
from mosaic_install.apply.prepare import Planner, Prepared, check_user, prepare
from mosaic_install.apply.staging import stage, sweep
from mosaic_install.apply.transaction import Progress
from mosaic_install.errors import MosaicError
from mosaic_install.home import journal as journals
from mosaic_install.home.files import File
from mosaic_install.home.state import LOCAL, STATE
from mosaic_install.home.view import HEAD, Home
from mosaic_install.plan.model import Plan

_ATTEMPTS = 5
_CLOCK_SLACK = 2 * 10**9
"""How far a file's time may lag the clock, in nanoseconds: FAT counts in steps of two seconds."""


def write(
    root: str, planner: Planner, prepared: Prepared | None, progress: Progress
) -> tuple[Plan, str | None]:
    check_user(root)
    try:
        with locked(root, lambda holder: progress(holder, 0, 0)):
            for _ in range(_ATTEMPTS):
                try:
                    _recover(root, progress)
                    if not prepared or _is_outdated(prepared.home):
                        prepared = prepare(Home(root), planner)
                    if prepared.plan.is_empty:
                        return prepared.plan, None
                    return prepared.plan, _apply(prepared, progress)
                except Changed as changed:
                    prepared, busy = None, str(changed)
            raise MosaicError(
                "busy", f"{busy} keeps changing. Close what is writing to it, then run this again."
            )
    except OSError as error:
        place = os.fsdecode(error.filename2 or error.filename or root)
        outcome = (
            "The run is recorded but unfinished. Fix that, then run `mosaic doctor --yes`."
            if journals.interrupted(root)
            else "Nothing was changed. Fix that, then run this again."
        )
        raise MosaicError("io", f"{place}: {error.strerror}. {outcome}") from error


def _recover(root: str, progress: Progress) -> None:
    """Finish a run that died after its commit, and clear away any that died before."""
    if journal := journals.load(root):
        if edited := finish(journal):
            from mosaic_install.plan.recovery import plan_recovery

            prepared = prepare(Home(root), lambda home: plan_recovery(home, journal, edited))
            if not prepared.plan.is_empty:
                _apply(prepared, progress)  # whose journal takes the place of this one
                return _recover(root, progress)
        retire(root)
    return _clear_up(root)


def _apply(prepared: Prepared, progress: Progress) -> str | None:
    root = prepared.home.root
    undo: Undo = []
    with _holding_signals() as stop_if_asked:

        def tick(done: int, total: int) -> None:
            stop_if_asked()
            progress("Writing", done, total)

        try:
            layout = lay_out(prepared)
            draft = stage(prepared, layout, tick)
            prepared.home.bases.close()
            _check_unchanged(prepared)
            stop_if_asked()
            commit(layout.journal, draft, undo)
            carry_out(layout.journal, layout.journal.steps, undo)
        except BaseException:
            with suppress(OSError, Changed):  # then the journal stays, for the next run to finish
                for action in reversed(undo):
                    action()
                _clear_up(root)
            raise
        with suppress(OSError):  # the run is whole and flushed, and the next can tidy up
            retire(root)
            _clear_up(root)
    return layout.snapshot


def _clear_up(root: str) -> None:
    local = os.path.join(root, LOCAL)
    if not journals.interrupted(root) and any(n.startswith("stage-") for n in os.listdir(local)):
        disk.flush([local])  # a journal that came back would need its stage
        sweep(root)


def _is_outdated(home: Home) -> bool:
    """Whether another run came between reading the home and getting the lock."""
    now = Home(home.root)
    return home.unfinished or any(now.read(p) != home.read(p) for p in (HEAD, STATE))


def _check_unchanged(prepared: Prepared) -> None:
    """Compare all that was read with the disk. A file that is clearly older needs no reading."""
    now = Home(prepared.home.root)
    now.private = prepared.home.private
    for path, node in prepared.home.seen.items():
        if isinstance(node, File) and not node.link and isinstance(at := now.location(path), str):
            with suppress(OSError):
                info = os.lstat(at)
                changed = max(info.st_ctime_ns, info.st_mtime_ns)
                slack = _CLOCK_SLACK // 100 if changed % 10**9 else _CLOCK_SLACK
                if stat.S_ISREG(info.st_mode) and changed < prepared.began - slack:
                    continue
        if now.read_afresh(path) != node:
            raise Changed(path)


@contextmanager
def _holding_signals() -> Iterator[Callable[[], None]]:
    """Put off requests to stop. Yields a check to call wherever stopping changes nothing."""
    asked: list[int] = []

    def stop_if_asked() -> None:
        if asked:
            raise MosaicError("interrupted", "Interrupted. Nothing was changed.")

    handlers = {}
    with suppress(ValueError):  # only the main thread has signals
        for name in ("SIGINT", "SIGTERM", "SIGHUP"):
            number = getattr(signal, name, None)
            if number and signal.getsignal(number) != signal.SIG_IGN:
                handlers[number] = signal.signal(number, lambda got, _: asked.append(got))
    try:
        yield stop_if_asked
    finally:
        for number, handler in handlers.items():
            signal.signal(number, handler)
