"""What the agent features add to the core's commands."""

from collections.abc import Iterator
from contextlib import suppress

from mosaic_install.agents.harness.links import LINKS, global_file
from mosaic_install.checks.doctor import Finding
from mosaic_install.checks.status import LinkStatus
from mosaic_install.errors import MosaicError
from mosaic_install.home.items import OpenItem
from mosaic_install.home.view import Home
from mosaic_install.plan.draft import Draft


def amend(draft: Draft) -> None:
    command = draft.intent.label
    _note_impact(draft)
    _meet_old_contracts(draft, command, migrated=bool(draft.preserve) and not draft.home.install)
    draft.stuck += _follow_links(draft, command)


def findings(home: Home, repaired: Home) -> Iterator[Finding]:
    from mosaic_install.agents.contract.layout import has_contract

    if has_contract(repaired):
        from mosaic_install.agents import findings as contract
        from mosaic_install.agents.harness import findings as harness

        yield from contract.findings(repaired)
        yield from harness.findings(home)


def links(home: Home) -> tuple[LinkStatus, ...]:
    if not home.has(LINKS):
        return ()
    from mosaic_install.agents.harness.findings import survey_links

    return tuple(survey_links(home))


# Each step imports its code only once it is known to be needed: most runs need none of it.


def _note_impact(draft: Draft) -> None:
    before, after = draft.home.install, draft.install
    has_contract = before and after and "contract" in after.manifest
    if has_contract and (before != after or next(draft.changes(), None)):
        from mosaic_install.agents.contract import impact

        draft.notes += impact.notes(draft.home, draft)


def _meet_old_contracts(draft: Draft, command: str, migrated: bool) -> None:
    if not draft.install or "runtimes" not in draft.install.manifest:
        return
    if command == "doctor" or (migrated and _harness_repeats_old_files(draft)):
        from mosaic_install.agents.harness import old_contracts

        (old_contracts.remove if command == "doctor" else old_contracts.mention)(draft)


def _harness_repeats_old_files(draft: Draft) -> bool:
    """Whether a harness's file has a long line of a file that this run replaces."""
    lines: set[bytes] = set()
    for runtime in draft.installed().manifest["runtimes"].values():
        # A bad table or file is reported by the commands that need it.
        with suppress(MosaicError, AttributeError, KeyError, TypeError, ValueError):
            data = draft.data(global_file(runtime["folder"], runtime["file"])) or b""
            lines.update(line for line in data.splitlines() if len(line) > 40)
    replaced = (change.before.data for change in draft.changes() if change.before)
    return bool(lines) and any(not lines.isdisjoint(data.splitlines()) for data in replaced)


def _follow_links(draft: Draft, command: str) -> list[OpenItem]:
    if not (draft.has(LINKS) or draft.home.has(LINKS)):
        return []
    from mosaic_install.agents.harness.refreshing import follow

    return follow(draft, command)
