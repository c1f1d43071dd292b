"""A Plan, told to a script or to a person."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any

from mosaic_install.cli.terminal import count, paint, plain, wrap
from mosaic_install.home.items import OpenItem
from mosaic_install.home.locate import abbreviate
from mosaic_install.home.record import Install
from mosaic_install.plan.model import FileReport, Plan

_ACTIONS = {
    "add": ("added", "green"),
    "update": ("updated", "green"),
    "move": ("moved", "blue"),
    "merge": ("merged", "cyan"),
    "lift": ("lifted", "cyan"),
    "park": ("parked", "yellow"),
    "conflict": ("in conflict", "red"),
    "keep": ("kept", "yellow"),
    "remove": ("removed", "magenta"),
}


def as_json(plan: Plan, dry_run: bool, snapshot: str | None) -> dict[str, Any]:
    return {
        "dry_run": dry_run,
        "snapshot": snapshot,
        "changed": not plan.is_empty,
        "layers": [
            {"name": layer.name, "from": layer.old, "to": layer.new, "migrations": layer.migrations}
            for layer in plan.layers
        ],
        "files": [
            {
                "path": f.path,
                "from": f.origin,
                "owner": f.owner,
                "action": f.action,
                "reason": f.reason,
            }
            for f in plan.files
        ],
        "open": items_as_json(plan.open),
        "adopted": plan.adopted,
        "notes": plan.notes,
    }


def items_as_json(items: Sequence[OpenItem]) -> list[dict[str, str]]:
    return [{"path": i.path, "kind": i.kind, "next": i.next, "reason": i.reason} for i in items]


def as_lines(
    plan: Plan, root: str, dry_run: bool, snapshot: str | None, patch: str = ""
) -> Iterator[str]:
    yield from body(plan, root, dry_run)
    if patch:
        yield from ("", *coloured_patch(patch))
    yield from ("", *closing(plan, dry_run, snapshot))


def body(plan: Plan, root: str, dry_run: bool) -> Iterator[str]:
    """What needs the user comes first, then what happened to their edits, then the rest."""
    yield paint(wrap(f"{'Dry run: ' * dry_run}{_title(plan)} in {abbreviate(root)}"), bold=True)
    if plan.open:
        yield from ("", *needs_you(plan.open))
    if yours := [file for file in plan.files if file.yours]:
        yield from ("", paint("Your edits", bold=True))
        for file in yours:
            yield from (_row(file), wrap(file.reason, 12))
    if plan.notes:
        yield from ("", paint("Notes", bold=True), *(wrap(note, 2) for note in plan.notes))
    fresh = _is_first_install(plan)
    if plan.layers and not fresh:
        yield from ("", paint("Layers", bold=True))
        for layer in plan.layers:
            yield plain(f"  {layer.name} {layer.old or 'new'} -> {layer.new}")
            yield from (wrap(sentence, 4) for sentence in layer.migrations)
    others = [file for file in plan.files if not file.yours]
    if others and (dry_run or not fresh):
        yield from ("", paint("Other files" if yours else "Files", bold=True), *map(_row, others))


def needs_you(items: Sequence[OpenItem]) -> Iterator[str]:
    yield paint(f"Needs you ({len(items)})", "yellow", bold=True)
    for item in items:
        yield f"  {plain(item.path)} ({item.kind})"
        yield from (wrap(item.reason, 4), f"    Run: {plain(item.next)}")


def coloured_patch(patch: str) -> Iterator[str]:
    colours = {"+": "green", "-": "red", "@": "cyan"}
    for line in patch.removesuffix("\n").split("\n"):
        yield paint(plain(line.removesuffix("\r")), colours.get(line[:1]))


def release_name(install: Install) -> str:
    return " ".join(filter(None, (install.name, install.version))) or "the source's files"


def _is_first_install(plan: Plan) -> bool:
    return plan.intent.may_start and plan.before.install is None and plan.leaving is None


def _title(plan: Plan) -> str:
    install = plan.after.install or plan.before.install
    if install is None:
        return plan.intent.label
    arriving = plan.after.install.version if plan.after.install else None
    if plan.leaving and arriving and plan.leaving != arriving:
        name = f"{install.name} " if install.name else ""
        return f"{plan.intent.label} {name}{plan.leaving} -> {arriving}"
    return f"{plan.intent.label} {release_name(install)}"


def _row(file: FileReport) -> str:
    action = paint(file.action.ljust(9), _ACTIONS[file.action][1])
    if not file.origin:
        return f"  {action} {plain(file.path)}"
    gap = " " if len(file.origin + file.path) < 64 else "\n" + " " * 14
    return f"  {action} {plain(file.origin)}{gap}-> {plain(file.path)}"


def closing(plan: Plan, dry_run: bool, snapshot: str | None) -> Iterator[str]:
    if plan.is_empty:
        yield "Nothing to do." if not plan.open else "Nothing else to do."
        return
    counts = Counter[str](file.action for file in plan.files)
    if parts := [
        f"{counts[action]} {word}" for action, (word, _) in _ACTIONS.items() if counts[action]
    ]:
        yield wrap(f"{count(len(plan.files), 'file')}: {', '.join(parts)}.")
    if dry_run:
        yield "Nothing was changed. To do this, run it again without --dry-run."
    elif snapshot:
        yield f"To undo this: mosaic rollback {plain(snapshot)}"
    elif _is_first_install(plan):
        yield "Next: mosaic status"
