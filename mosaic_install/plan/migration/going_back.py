"""A downgrade: the older release has no steps for it, so those in the record are taken back."""

from collections.abc import Collection, Iterator, Sequence

from mosaic_install.home.record import Install
from mosaic_install.plan.standing import Standing
from mosaic_install.release.migrations import Migration, Step
from mosaic_install.release.moves import after_moves, stated_moves
from mosaic_install.release.release import Release
from mosaic_install.text.keys import KeyStep, after_steps, key_parts, words_of

_REVERSIBLE = ("move", "rewrite-path", "rename-answer", "rename-clause")
_NO_RELEASE = ""
"""That of a migration which goes back. It sorts before the older release's own."""


def reversal(
    passed: Sequence[Migration], older: Release, installed: Collection[str]
) -> list[Migration]:
    """The migrations that undo these, in their order. `installed` has the later release's paths."""
    replay = _Replay(older, installed)
    found = []
    for migration in passed:
        steps = [back for step in migration.steps for back in replay.undoing(step)]
        found.append(migration._replace(release=_NO_RELEASE, steps=tuple(reversed(steps))))
    return found[::-1]


def reversal_of_moves(install: Install, older: Release) -> Migration:
    """For a record without migrations, which still says where files went, though in no order."""
    moves, steps = stated_moves(install.moved), []
    for old in sorted(older.files.keys() - install.files.keys()):
        new = old
        for _ in moves:
            if new not in install.files:
                new = after_moves(new, moves)
        if new in install.files and new not in older.files:
            steps.append(Step("move", f"{new} is {old} again.", new, old))
    return Migration("", 0, _NO_RELEASE, tuple(steps), {})


def with_ignored_moved_back(standing: Standing, due: Sequence[Migration]) -> Standing:
    """Another clone's downgrade has left them behind. The record itself follows a move forward."""
    steps = (step for each in due if each.release == _NO_RELEASE for step in each.steps)
    moves = [(step.old, step.new) for step in steps if step.do == "move"]
    here = {path: entry for path, entry in standing.files.items() if entry.base}
    targets = {path: after_moves(path, moves) for path, entry in here.items() if entry.ignored}
    return standing.renamed({path: to for path, to in targets.items() if to not in here})


class _Replay:
    """Takes the steps forward from the older release, to see which of them joined two into one."""

    def __init__(self, older: Release, installed: Collection[str]) -> None:
        self._older, self._installed = older, installed
        self._origins = {path: path for path in older.files}
        self._key_steps: dict[str, list[KeyStep]] = {}

    def undoing(self, step: Step) -> Iterator[Step]:
        """A removed file comes back as any new one does, and a moved section stays the user's."""
        back = step._replace(say=f"Taken back: {step.say}")
        if step.keys:
            yield back._replace(keys=self._undoing_keys(step.old, step.keys))
        elif step.do in _REVERSIBLE:
            back = back._replace(old=step.new, new=step.old)
            if step.do != "move" or self._moves_freely(step, back):
                yield back

    def _moves_freely(self, move: Step, back: Step) -> bool:
        """Where other files lie at either end, only their texts can tell which go back."""
        paths = self._origins
        self._origins = {move.follow(path) or path: origin for path, origin in paths.items()}
        is_name_reused = any(move.follow(path) for path in paths if path in self._installed)
        return not (is_name_reused or any(map(back.follow, paths)))

    def _undoing_keys(self, path: str, step: KeyStep) -> KeyStep:
        origin = self._origins.get(path, path)
        earlier = self._key_steps.setdefault(origin, [])
        is_unsure = step.new and self._had_key(origin, step, earlier)
        earlier.append(step)
        return step.reversed()._replace(back="unsure") if is_unsure else step.reversed()

    def _had_key(self, origin: str, step: KeyStep, earlier: Sequence[KeyStep]) -> bool:
        """Whether the key that a step moves to was in use already."""
        from mosaic_install.merge.rekeying.steps import has_key

        old, new = (words_of(key_parts(key)) for key in (step.old, step.new))
        if old[: len(new)] == new:  # it moves out to its own container
            return False
        for other in reversed(earlier):
            if other.new and words_of(key_parts(other.new))[: len(new)] == new:
                return True
            if after_steps(new, [other]) != new:
                return False
        shipped = self._older.files.get(origin)
        form = self._older.manifest.format_of(origin)
        return bool(shipped and has_key(shipped.blob.read(), step.new, form))
