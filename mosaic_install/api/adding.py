"""`add`."""

from collections.abc import Sequence

from mosaic_install.api.boundary import StrPath, each_of, fits, path_or_none, refuse_empty, usage
from mosaic_install.api.context import Context
from mosaic_install.api.gates import Gates
from mosaic_install.api.writing import carry_out
from mosaic_install.home.view import Home
from mosaic_install.plan.draft import Draft
from mosaic_install.plan.upgrade import Request, plan
from mosaic_install.results.question import Offered
from mosaic_install.results.report import Report
from mosaic_install.sources.choosing import for_adding
from mosaic_install.sources.collection import Picker, picked_from
from mosaic_install.sources.origin import Fetching, SourceOptions


def with_parts(
    where: SourceOptions,
    into: StrPath | None,
    only: StrPath | Sequence[StrPath],
    skip: StrPath | Sequence[StrPath],
) -> SourceOptions:
    refuse_empty(into=into)
    taken, left = tuple(each_of(only)), tuple(each_of(skip))
    if "" in taken + left:
        raise usage("A path to take or to skip is empty. Name a file or folder of the source.")
    return where._replace(into=path_or_none(into), only=taken, skip=left)


def add(
    context: Context,
    where: SourceOptions,
    request: Request,
    dry_run: bool,
    diff: bool,
    name: str | None,
    pick: Picker | None,
    demanded: Gates,
) -> Report:
    if name is not None and not (name.isprintable() and name.strip(" -") == name != ""):
        raise usage("A name is one line of text, with no dash or space at either end.")
    fetching = Fetching(context.interactive, context.progress, True, context.approve)
    request = request._replace(named=name is not None)
    pick = pick and _asking_once(pick)

    def planner(home: Home) -> Draft:
        chosen, source = for_adding(home, where, fetching, name)
        if chosen not in home.record.installs:
            source = picked_from(home, source, pick)
        return plan(home, source, request, chosen)

    return carry_out(context, planner, dry_run, diff, demanded)


def _asking_once(pick: Picker) -> Picker:
    """A run that has to plan again does not ask again."""
    answers: dict[tuple[Offered, ...], Sequence[str]] = {}

    def pick_once(offered: Sequence[Offered]) -> Sequence[str]:
        question = tuple(offered)
        if question not in answers:
            answers[question] = pick(question)
        if not fits(answers[question], Sequence[str]):
            raise usage("pick must return a list of paths.")
        return answers[question]

    return pick_once
