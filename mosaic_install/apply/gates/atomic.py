"""`--atomic`: the whole release arrives, or none of it."""

from mosaic_install.apply.gates.holding import error_for
from mosaic_install.home.items import OpenItem
from mosaic_install.plan.draft import Draft
from mosaic_install.plan.items import open_items
from mosaic_install.plan.model import Plan


def refuse_new_items(draft: Draft, plan: Plan) -> None:
    if not plan.open:
        return
    home = draft.home
    known = {(item.path, item.kind, item.framework) for item in open_items(home)}
    new = [
        item
        for item in plan.open
        if (item.path, item.kind, item.framework) not in known or _holds_up_more(plan, item)
    ]
    if new:
        items = "an open item" if len(new) == 1 else f"{len(new)} open items"
        raise error_for(plan)(
            "atomic",
            f"This run would leave {items} ({new[0].path}{', ...' if new[1:] else ''}), so "
            "nothing was changed. Remove the cause, or run it without --atomic and then "
            f"`{home.command('resolve')}`.",
            [f"{item.path} ({item.kind}{_lines(draft, item)}): {item.reason}" for item in new],
        )


def _holds_up_more(plan: Plan, item: OpenItem) -> bool:
    """Whether a file that waited already would now keep this release's changes out too."""
    old, new = plan.before.entry(item.path), plan.after.entry(item.path)
    return bool(old and new and new.waiting and old.shipped != new.shipped)


def _lines(draft: Draft, item: OpenItem) -> str:
    """Where a file conflicts, since no open item is left for `resolve` to show."""
    if item.kind != "conflict":
        return ""
    from mosaic_install.plan.resolving.cases import case_of, differences

    with draft.focused(item.framework):
        merged = differences(case_of(draft, item))
    lines = [str(conflict.line) for conflict in merged.conflicts] if merged else []
    return f" near line {', '.join(lines)}" if lines else ""
