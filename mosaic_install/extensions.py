"""The one place where the features on top are joined to the core."""

from collections.abc import Iterator

from mosaic_install.agents import hook
from mosaic_install.checks.doctor import Finding
from mosaic_install.checks.status import LinkStatus
from mosaic_install.home.view import Home
from mosaic_install.plan.draft import Draft
from mosaic_install.plan.finish import finish
from mosaic_install.plan.model import Plan


def conclude(draft: Draft) -> Plan:
    """A planner's Draft as a Plan, with what the extensions add to it."""
    return finish(draft, hook.amend)


def findings(home: Home, repaired: Home) -> Iterator[Finding]:
    """What the extensions have to tell `doctor`."""
    return hook.findings(home, repaired)


def links(home: Home) -> tuple[LinkStatus, ...]:
    """The files outside the home that the extensions keep current, for `status`."""
    return hook.links(home)
