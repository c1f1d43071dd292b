"""Upgrading several frameworks in one run."""

from collections.abc import Sequence

from mosaic_install.api.boundary import usage
from mosaic_install.errors import MosaicError
from mosaic_install.home.items import OpenItem
from mosaic_install.home.view import Home
from mosaic_install.plan.draft import Draft
from mosaic_install.plan.frameworks.roster import settle_roster
from mosaic_install.plan.upgrade import Request, bring, plan
from mosaic_install.sources.gathering import Opened, open_all
from mosaic_install.sources.origin import Fetching, SourceOptions
from mosaic_install.system import shell

_ABOUT_A_RELEASE = (
    *("another-framework", "answer", "downgrade", "empty-source"),
    *("manifest", "migration", "source"),
)
"""The kinds of error that say nothing against the home or its other frameworks."""


def plan_several(
    home: Home, names: Sequence[str], where: SourceOptions, request: Request, fetching: Fetching
) -> Draft:
    if where.source and not request.named:
        from mosaic_install.sources.choosing import for_upgrading

        name, source = for_upgrading(home, where, fetching)
        return plan(home, source, request, name)
    if where != SourceOptions() or request.from_version or request.answering.given:
        # No command is given: it would have to repeat the options, which may hold secrets.
        raise usage(
            "Those options are about one framework. Run the same command with one name after "
            f"`upgrade`: {' or '.join(map(shell.quote, names))}."
        )
    return _plan_together(home, open_all(home, names, fetching), request)


def _plan_together(home: Home, opened: Opened, request: Request) -> Draft:
    """One draft for all. A framework that cannot be upgraded holds back no other."""
    draft = Draft(home, request.intent)
    for name, found in opened.items():
        if isinstance(found, MosaicError):
            options = ("--force", "--dry-run") if found.kind == "downgrade" else ()
            reason = f"{name} was not upgraded. {found}"
            retry = home.command("upgrade", name, *options)
            draft.stuck.append(OpenItem(name, "source", reason, name, retry, name))
            continue
        try:
            with draft.focused(name):
                bring(draft, found, request)
        except MosaicError as error:
            if error.kind not in _ABOUT_A_RELEASE:
                raise MosaicError(error.kind, f"{name}: {error.summary}", error.details) from error
            # The draft has a part of its upgrade by now, so start again.
            return _plan_together(home, opened | {name: error}, request)
    return settle_roster(draft)
