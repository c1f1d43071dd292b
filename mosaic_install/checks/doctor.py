"""`doctor`: what is wrong with a home, and the repairs for what can be repaired."""

from collections.abc import Iterator
from typing import NamedTuple

from mosaic_install.checks.status import known_source
from mosaic_install.contract.layout import has_contract
from mosaic_install.home.view import Home
from mosaic_install.plan import repair
from mosaic_install.plan.finish import preview
from mosaic_install.plan.model import Plan
from mosaic_install.release.manifest import installed_manifest
from mosaic_install.release.news import has_news


class Finding(NamedTuple):
    kind: str
    path: str | None
    message: str
    problem: bool = True
    """False for what is only good to know."""


def examine(home: Home) -> tuple[Plan, list[Finding]]:
    """The repairs, and what is still to be found once they are made."""
    source, notes = known_source(home)
    plan = repair.plan(home, source)
    repaired = preview(home, plan)
    findings = [Finding("source", None, note, problem=False) for note in notes]
    if source and has_news(repaired, source.release):
        message = "The source differs from what is installed. See: mosaic upgrade --dry-run"
        findings.append(Finding("behind", None, message, problem=False))
    findings += _old_paths(repaired)
    if has_contract(repaired):
        from mosaic_install.checks import contract, links

        findings += contract.findings(repaired)
        findings += links.findings(home)
    return plan, findings


def _old_paths(home: Home) -> Iterator[Finding]:
    """Files where the framework no longer looks."""
    state = home.installed()
    accounted = {*state.files, *state.leftovers, *(entry.at for entry in state.files.values())}
    for old, new in state.moved.items():
        if not old.endswith("/"):
            if old not in accounted and home.read(old) and not (new and home.same_place(old, new)):
                heir = f"{new} replaces it, and it may shadow that" if new else "It is retired"
                overrides = new and new in state.files and state.files[new].overrides
                advice = (
                    f"Move your own rules to {overrides}, then delete" if overrides else "Delete"
                )
                yield Finding("shadow", old, f"{heir}. {advice} it if you do not need it.")
            continue
        for path in home.walk(old[:-1]):
            if path not in accounted and not (
                new and home.same_place(path, new + path[len(old) :])
            ):
                message = f"The framework no longer reads {old}" + (f", but {new}." if new else ".")
                yield Finding("unread", path, message, problem=False)
    legacy = installed_manifest(home).legacy
    if legacy and home.has(legacy.stamp):
        message = "The old installer has run here again. The layers' stamps count, so delete this."
        yield Finding("shadow", legacy.stamp, message)
