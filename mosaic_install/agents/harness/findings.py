"""How the linked blocks stand."""

from collections.abc import Iterator, Mapping

from mosaic_install.agents.harness import loading, old_contracts, refreshing, runtimes
from mosaic_install.agents.harness.links import read_links
from mosaic_install.agents.law.layout import runtimes_table
from mosaic_install.checks.doctor import Finding
from mosaic_install.checks.status import LinkStatus
from mosaic_install.errors import MosaicError
from mosaic_install.home.view import Home
from mosaic_install.plan.draft import Draft


def survey_links(home: Home) -> Iterator[LinkStatus]:
    """A block is stale when a run would rewrite it."""
    draft = Draft(home)
    return _statuses(draft, refreshing.refresh(draft))


def _statuses(draft: Draft, failed: Mapping[str, MosaicError]) -> Iterator[LinkStatus]:
    """`draft` has its blocks refreshed, but for those that `failed`."""
    home = draft.home
    known = runtimes.installed(home)
    for path, links in refreshing.places(home, read_links(draft).links, known).items():
        for link in links:
            name = link.runtime
            if error := failed.get(path):
                damaged = not isinstance(error, refreshing.Uncomposable)
                yield LinkStatus(name, path, "damaged" if damaged else "stale", str(error))
            elif why := loading.why_unread(home, known[name], link.path):
                yield LinkStatus(name, path, "shadowed", why)
            elif draft.read(path) != home.read(path):
                yield LinkStatus(name, path, "stale", "Its block is not the current contract.")
            else:
                yield LinkStatus(name, path, "current")


def findings(home: Home) -> Iterator[Finding]:
    """For the home before its repairs. What those put right is no problem."""
    if not home.install or not runtimes_table(home.install):
        return
    repaired = Draft(home)
    failed = refreshing.refresh(repaired)
    for name, path, state, reason in _statuses(repaired, failed):
        if state == "stale" and path not in failed:
            yield Finding("stale-link", path, f"A stale block for {name}, to refresh.", False)
        elif reason:
            yield Finding(f"{state}-link", path, reason)
    known = runtimes.installed(home)
    for link in read_links(home).links:
        if link.runtime in known and (
            why := loading.why_garbled(home, known[link.runtime], link.path)
        ):
            yield Finding("garbled-link", link.path, why, problem=False)
    for old in old_contracts.find(home, known.values()):
        yield Finding("old-contract", old.path, "An old contract from the legacy launcher.", False)
