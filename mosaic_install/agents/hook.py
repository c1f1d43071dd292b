"""What the agent features add to the core's commands.

Each step imports its code when it has work to do, since start-up is most of a small run.
"""

import os
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING

from mosaic_install.errors import MosaicError
from mosaic_install.home.paths import LOCAL
from mosaic_install.home.record import Install
from mosaic_install.home.view import Home
from mosaic_install.plan.draft import Draft

if TYPE_CHECKING:
    from mosaic_install.checks.doctor import Finding
    from mosaic_install.checks.status import LinkStatus


def amend(draft: Draft, is_linked: bool) -> None:
    """Add notes to a run, and bring the harnesses' files into line with it."""
    before, after = draft.home.install, draft.install
    if before and after and "contract" in after.manifest and not _ships_the_same(before, after):
        from mosaic_install.agents.contract.upgrading import upgrade_notes

        draft.notes += upgrade_notes(draft.home, draft)
    if _may_change_the_contract(draft):
        from mosaic_install.agents.changes.telling import agent_changes

        draft.sections += filter(None, [agent_changes(draft)])
    leaves_legacy = before is None and bool(draft.preserve)
    if after and "runtimes" in after.manifest and (draft.intent.repairs or leaves_legacy):
        from mosaic_install.agents.harness import old_contracts

        if draft.intent.repairs:
            old_contracts.remove(draft)
        else:
            old_contracts.mention(draft)
    if is_linked:
        from mosaic_install.agents.harness.refreshing import follow

        follow(draft)


def findings(home: Home, repaired: Home) -> "Iterator[Finding]":
    if repaired.install and "contract" in repaired.install.manifest:
        from mosaic_install.agents.contract import findings as contract
        from mosaic_install.agents.harness import findings as harness

        yield from contract.findings(repaired)
        yield from harness.findings(home)


def breaches(home: Home) -> list[str]:
    from mosaic_install.agents.contract.breaches import breaches

    try:
        return [f"{finding.path}: {finding.message}" for finding in breaches(home)]
    except MosaicError as error:
        return [f"The organisation's files cannot be checked. {error}"]


def related_text(home: Home) -> Callable[[str], str | None]:
    from mosaic_install.agents.law.documents import gather
    from mosaic_install.agents.law.layout import layout_of
    from mosaic_install.agents.law.model import law_of
    from mosaic_install.agents.law.related import Clauses

    return Clauses(law_of(gather(home, layout_of(home)).documents).clauses.values()).nearest


def links(home: Home) -> "tuple[LinkStatus, ...]":
    from mosaic_install.agents.harness.findings import survey_links

    return tuple(survey_links(home))


def _may_change_the_contract(draft: Draft) -> bool:
    before, after = draft.home.install, draft.install
    old, new = (_contract_tables(home) for home in (draft.home, draft))
    if not (old or new):
        return False
    if old != new or not (before and after and _ships_the_same(before, after)):
        return True
    paths = (change.path for change in draft.changes())
    return any(not (os.path.isabs(path) or path.startswith(f"{LOCAL}/")) for path in paths)


def _contract_tables(home: Home) -> list[object]:
    manifests = (install.manifest for install in home.record.installs.values())
    return [manifest["contract"] for manifest in manifests if manifest.get("contract")]


def _ships_the_same(old: Install, new: Install) -> bool:
    return (
        old.manifest.get("contract") == new.manifest.get("contract")
        and old.files.keys() == new.files.keys()
        and all(entry.shipped == new.files[path].shipped for path, entry in old.files.items())
    )
