"""Upgrading several frameworks in one run."""

from collections.abc import Sequence

from mosaic_install.api.boundary import usage
from mosaic_install.errors import MosaicError
from mosaic_install.home.items import OpenItem
from mosaic_install.home.view import Home
from mosaic_install.plan.draft import Draft
from mosaic_install.plan.upgrade import Request, plan_all
from mosaic_install.sources.gathering import open_all
from mosaic_install.sources.origin import Fetching, SourceOptions
from mosaic_install.sources.source import Source


def plan_several(
    home: Home, names: Sequence[str], where: SourceOptions, request: Request, fetching: Fetching
) -> Draft:
    if where.source and not request.named:
        from mosaic_install.sources.choosing import for_upgrading

        name, source = for_upgrading(home, where, fetching)
        return plan_all(home, {name: source}, request)
    if where != SourceOptions() or request.from_version or request.answering.given:
        raise usage(
            "Those options are about one framework. Name which, as in "
            f"`{home.command('upgrade', names[0])}`. The home has {', '.join(names)}."
        )
    opened = open_all(home, names, fetching)
    draft = plan_all(home, {n: s for n, s in opened.items() if isinstance(s, Source)}, request)
    for name, error in opened.items():
        if isinstance(error, MosaicError):
            reason, retry = f"{name} was not upgraded. {error}", home.command("upgrade", name)
            draft.stuck.append(OpenItem(name, "source", reason, name, retry, name))
    return draft
