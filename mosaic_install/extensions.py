"""The one place where the features on top are joined to the core."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from mosaic_install.agents import hook
from mosaic_install.checks.doctor import Finding
from mosaic_install.checks.status import LinkStatus
from mosaic_install.home.view import Home
from mosaic_install.plan.draft import Draft
from mosaic_install.plan.finish import finish
from mosaic_install.plan.model import Plan
from mosaic_install.release.release import Release

if TYPE_CHECKING:
    from mosaic_install.authoring.lint.subject import Lint
    from mosaic_install.authoring.matrix.promises import Check


def conclude(draft: Draft) -> Plan:
    """A planner's Draft as a Plan, with what the extensions add to it."""
    return finish(draft, hook.amend)


def findings(home: Home, repaired: Home) -> Iterator[Finding]:
    """What the extensions have to tell `doctor`."""
    return hook.findings(home, repaired)


def links(home: Home) -> tuple[LinkStatus, ...]:
    """The files outside the home that the extensions keep current, for `status`."""
    return hook.links(home)


def lints(release: Release) -> "list[tuple[str, Lint]]":
    """The extensions' lints for a release, each with its name."""
    return []


def matrix_checks(release: Release) -> "dict[str, Check]":
    """What the extensions check in each cell of a release's matrix, by name."""
    if not release.manifest.data.get("contract"):
        return {}
    from mosaic_install.authoring.matrix.contract import in_force

    return {"in-force": in_force}
