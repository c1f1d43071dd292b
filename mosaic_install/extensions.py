"""The one place where the agent features are joined to the core.

A `[contract]` or `[runtimes]` table in the manifest switches them on, and so does a link that is
left over from a release that had one. Plain config loads no module of `agents`.
"""

from collections.abc import Callable, Iterator, Mapping
from typing import TYPE_CHECKING

from mosaic_install.home.paths import LINKS
from mosaic_install.home.record import Record
from mosaic_install.home.view import Home

if TYPE_CHECKING:  # each command loads only its own share of these
    from mosaic_install.authoring.lint.subject import Lint
    from mosaic_install.authoring.matrix.promises import Check
    from mosaic_install.checks.doctor import Finding
    from mosaic_install.checks.status import LinkStatus
    from mosaic_install.plan.draft import Draft
    from mosaic_install.plan.model import Plan
    from mosaic_install.release.release import Release

_TABLES = ("contract", "runtimes")


def conclude(draft: "Draft") -> "Plan":
    """A planner's Draft as a Plan, with what the extensions add to it."""
    from mosaic_install.plan.finishing.finish import finish

    return finish(draft, _amend)


def first_runtimes(plan: "Plan") -> tuple[str, ...]:
    """The runtimes that a home has after a run, if it had none before."""
    return () if _runtimes(plan.before) else _runtimes(plan.after)


def findings(home: Home, repaired: Home) -> "Iterator[Finding]":
    """What the extensions have to tell `doctor`."""
    if _is_for_agents(repaired):
        from mosaic_install.agents import hook

        yield from hook.findings(home, repaired)


def breaches(home: Home) -> list[str]:
    """Each file of a company's or a team's that is not as shipped. `status --check` fails then."""
    contracts = [each for each in home.record.installs.values() if "contract" in each.manifest]
    if len(contracts) < 2 and not any(each.is_organisation for each in contracts):
        return []
    from mosaic_install.agents import hook

    return hook.breaches(home)


def related_text(home: Home) -> Callable[[str], str | None]:
    """Finds the release's rule that an unreviewed one may repeat or contradict, to show with it."""
    if "contract" not in home.installed().manifest:
        return lambda _: None
    from mosaic_install.agents import hook

    return hook.related_text(home)


def links(home: Home) -> "tuple[LinkStatus, ...]":
    """The files outside the home that the extensions keep current, for `status`."""
    if not home.has(LINKS):
        return ()
    from mosaic_install.agents import hook

    return hook.links(home)


def lints(release: "Release") -> "list[tuple[str, Lint]]":
    """The extensions' lints for a release. Each takes the place of the core's of its name."""
    if not _has_table(release.manifest.data):
        return []
    from mosaic_install.agents.lints import lints_for

    return lints_for(release)


def matrix_checks(release: "Release") -> "dict[str, Check]":
    """What the extensions check in each cell of a release's matrix, by name."""
    if not release.manifest.data.get("contract"):
        return {}
    from mosaic_install.agents.matrix import in_force

    return {"in-force": in_force}


def _amend(draft: "Draft") -> None:
    is_linked = draft.has(LINKS) or draft.home.has(LINKS)
    name = _agent_framework(draft.record, draft.home.record)
    if name is None and not is_linked:
        return
    from mosaic_install.agents import hook

    if len(draft.home.record.installs) <= 1 and len(draft.record.installs) <= 1:
        # A lone framework is in focus already, even if this run gives it another name.
        hook.amend(draft, is_linked)
    else:
        with draft.focused(draft.record.main if name is None else name):
            hook.amend(draft, is_linked)


def _agent_framework(*records: Record) -> str | None:
    """The name of the framework for agents, in the first record that has one."""
    for record in records:
        if record.installs and _has_table(record.installs[record.main].manifest):
            return record.main
    return None


def _runtimes(record: Record) -> tuple[str, ...]:
    manifest = record.installs[record.main].manifest if record.installs else {}
    return tuple(sorted(manifest.get("runtimes", ()))) if "contract" in manifest else ()


def _is_for_agents(home: Home) -> bool:
    return home.install is not None and _has_table(home.install.manifest)


def _has_table(manifest: Mapping[str, object]) -> bool:
    return any(table in manifest for table in _TABLES)
