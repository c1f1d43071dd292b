"""The migrations that a run takes, and the three points of an upgrade at which their steps act.

Most runs take none, so the code for each kind of step is imported only when there is one.
"""

from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

from mosaic_install.home.record import Level
from mosaic_install.home.view import Home
from mosaic_install.plan.draft import Draft
from mosaic_install.plan.merging.sharing import co_holders
from mosaic_install.plan.migration.layers import Stamps, is_way_back_unknown, pending, taken_back
from mosaic_install.plan.per_file.route import Route
from mosaic_install.plan.standing import Standing
from mosaic_install.release.migrations import Migration, Step, key_steps
from mosaic_install.release.release import Release, Shipped
from mosaic_install.sources.source import Source


class Schedule(NamedTuple):
    known: Sequence[Migration]
    """All that the release has, after those that take a later release's back."""
    due: Sequence[Migration]
    is_blind: bool = False
    """It goes back past steps that no record has."""
    of_ignored: "Schedule | None" = None
    """For the files that git ignores, if another clone's run has not reached them."""

    def rearrange(self, draft: Draft, standing: Standing, source: Source) -> Standing:
        """Before any file is compared: head files, sections and answers for their new places."""
        if self.of_ignored:
            from mosaic_install.plan.migration.going_back import with_ignored_moved_back

            standing = with_ignored_moved_back(standing, self.of_ignored.due)
        if not (steps := [*self._missed_sections(draft, standing), *self._steps(draft)]):
            return standing
        from mosaic_install.plan.migration.steps import rearrange

        return rearrange(draft, standing, steps, source)

    def enter_key_steps(
        self, draft: Draft, standing: Standing, shipped: Mapping[str, Shipped]
    ) -> Standing:
        """Once each file's new path is known: note the keys that move before it is merged."""
        if not (key_steps(self.known) or self.of_ignored):
            return standing
        # A file that waits, is ignored or has just been adopted may have missed earlier steps.
        may_lag = any(entry.waiting or entry.ignored for entry in standing.files.values())
        if not (self.due or may_lag or draft.home.install is None):
            return standing
        from mosaic_install.plan.migration.keys import with_key_steps

        return with_key_steps(draft, standing, shipped, self.known, self.due, self._lagged)

    def complete(self, draft: Draft, routes: Sequence[Route]) -> None:
        """When every file is in its place: bring the user's own files in line."""
        has_ignored = any(route.entry.ignored for route in routes)
        if key_steps(self.known if has_ignored else self.due) or self._lagged:
            from mosaic_install.plan.migration.keys import rekey_users_files

            rekey_users_files(draft, self.known, self.due, self._lagged)
        steps = self._steps(draft)
        lagged = self.of_ignored._steps(draft) if self.of_ignored else None
        if steps or lagged:
            from mosaic_install.plan.migration.aftermath import complete, follow_mentions

            follow_mentions(draft, steps, lagged)
            if steps:
                complete(draft, steps, routes)
        ignored = self.of_ignored or self
        if self.is_blind or ignored.is_blind:
            from mosaic_install.plan.migration.keys import park_for_unknown_steps

            files = draft.installed().files.items()
            park_for_unknown_steps(
                draft, [p for p, e in files if (ignored if e.ignored else self).is_blind]
            )

    @property
    def _lagged(self) -> Sequence[Migration] | None:
        return self.of_ignored.due if self.of_ignored else None

    def _missed_sections(self, draft: Draft, standing: Standing) -> list[Step]:
        """The `move-section` steps that another clone took, where they cut an ignored file."""
        if not self.of_ignored:
            return []
        due = self._steps(draft)
        return [
            step
            for step in self.of_ignored._steps(draft)
            if step.do == "move-section" and step not in due
            if (entry := standing.files.get(step.old)) and entry.ignored and entry.base
        ]

    def _steps(self, draft: Draft) -> list[Step]:
        """`move-section` cuts whatever file is at its path, so it skips another framework's."""
        return [
            step
            for migration in self.due
            for step in migration.steps
            if not (step.do == "move-section" and co_holders(draft, step.old))
        ]


def scheduled(
    home: Home, release: Release, known: Sequence[Migration], found: Standing | None, stamps: Stamps
) -> Schedule:
    """The way from where a home stands to a release, which has the `known` migrations."""

    def starting_at(level: Level, paths: Collection[str]) -> Schedule:
        back = taken_back(home, release, level, paths)
        due = pending(known, level.layers, level.version)
        return Schedule([*back, *known], [*back, *due], is_way_back_unknown(release, level))

    if found is None:
        return Schedule(known, [])
    install = home.install
    recorded, paths = (install.migrations, install.files) if install else (None, {})
    schedule = starting_at(Level(found.version, {**found.layers, **stamps}, recorded), paths)
    if not (install and install.ignored_level):
        return schedule
    ignored = {path for path, entry in found.files.items() if entry.ignored and entry.base}
    return schedule._replace(of_ignored=starting_at(install.ignored_level, ignored))
