"""`resolve`: listing open items, and settling them by one choice or by a decision for each."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from mosaic_install.api.boundary import usage
from mosaic_install.api.context import Context
from mosaic_install.api.items import public_items
from mosaic_install.api.writing import carry_out
from mosaic_install.opening.reading import reading
from mosaic_install.plan.resolving.answers import answered, plan_whole, select
from mosaic_install.plan.resolving.choices import Into, Whole
from mosaic_install.results.report import RESOLVABLE, Report

if TYPE_CHECKING:
    from mosaic_install.results.resolving import Decision


def one_choice(mine: bool, new: bool, both: bool, done: bool, into: str | None) -> Whole | None:
    flags: dict[Whole, bool] = {"mine": mine, "new": new, "both": both, "done": done}
    chosen = [choice for choice, given in flags.items() if given]
    if into is not None:
        chosen.append(Into(into))
    if len(chosen) > 1:
        raise usage("Give only one of mine, new, both, into and done.")
    return chosen[0] if chosen else None


def check_kind(kind: str | None) -> None:
    if kind is not None and kind not in RESOLVABLE:
        raise usage(f"{kind!r} is no kind of open item. They are: {', '.join(RESOLVABLE)}.")


def list_items(context: Context, path: str | None, kind: str | None, dry_run: bool) -> Report:
    """Name the items and change nothing, not even a stale link."""
    items = reading(context.site, lambda home: public_items(select(home, path, kind)))
    return Report("resolve", context.root, dry_run, open=items)


def settle(
    context: Context, path: str | None, kind: str | None, choice: Whole, dry_run: bool
) -> Report:
    return carry_out(context, lambda home: plan_whole(home, path, choice, kind), dry_run)


def apply_decisions(context: Context, decisions: "Sequence[Decision]", dry_run: bool) -> Report:
    from mosaic_install.api.disputes import as_answers

    answers = as_answers(context, decisions)
    return carry_out(context, lambda home: answered(home, answers), dry_run)
