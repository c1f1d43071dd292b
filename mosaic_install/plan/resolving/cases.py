"""An open item as the user sees it: its texts as they are now, and the questions that they pose."""

from typing import Literal, NamedTuple

from mosaic_install.home.checklist import UNREVIEWED, listed
from mosaic_install.home.files import Blob, Obstacle, digest
from mosaic_install.home.items import OpenItem
from mosaic_install.home.parked_base import base_in_snapshot
from mosaic_install.home.view import blocked
from mosaic_install.merge.diff import edits
from mosaic_install.merge.pieces import Clash, Piece
from mosaic_install.merge.three_way import UNMIXABLE, Conflict, Dispute, Merged, Versions, merge
from mosaic_install.plan.draft import Draft
from mosaic_install.plan.keeping.privacy import why_apart
from mosaic_install.plan.lifting.parked import (
    Passage,
    is_bound,
    parked_passages,
    reworded_passages,
    users_blocks,
)
from mosaic_install.plan.merging.merges import ready_to_merge
from mosaic_install.plan.merging.rekeying import Rekeying, rekeying
from mosaic_install.plan.merging.shared_file import SharedFile
from mosaic_install.plan.merging.sharing import is_shared
from mosaic_install.plan.migration.keys import missed_by_copy
from mosaic_install.plan.per_file.order import as_things_stand
from mosaic_install.plan.per_file.route import recorded_route
from mosaic_install.text.encoding import decode, foreign_line, readable, same, split_lines
from mosaic_install.text.formats import Format, is_prose
from mosaic_install.text.markdown import Block

Form = Literal[
    "merge",  # a conflict, with a base
    "compare",  # the user's file and the shipped one, with no base to trust
    "rename",  # the shipped file waits at its old path
    "retry",  # something was in the way
    "leftover",  # an unknown script beside its successor
    "retired",  # an edited file that is no longer shipped
    "clash",  # two frameworks ship one path
    "reworded",
    "lift",  # a parked file whose blocks can go to an overrides file
    "swap",  # a parked file that can only take the live one's place
    "checklist",  # what a legacy migration left to review
]


class Case(NamedTuple):
    item: OpenItem
    form: Form
    mine: bytes | None
    """The file at the item's path."""
    new: bytes | None = None
    """What it stands against: the shipped text or, in a swap, the live file."""
    base: bytes | None = None
    overrides: str | None = None
    format: Format | None = None
    rekeying: Rekeying | None = None
    """Set when `new` and `base` have had key steps."""

    @property
    def ours(self) -> bytes | None:
        """The user's side of the choice: `mine`, with its keys where the release has them."""
        return self.rekeying.result.mine if self.rekeying else self.mine


def case_of(draft: Draft, item: OpenItem) -> Case:
    if item.kind == "parked":
        return _parked(draft, item)
    install, path = draft.installed(), item.path
    if item.kind == UNREVIEWED:
        return Case(item, "checklist", _fingerprint(draft))
    if item.kind == "leftover":
        return Case(item, "leftover", None)
    if item.kind == "retired":
        return Case(item, "retired", draft.data(path), base=install.retired[path].shipped.read())
    if item.kind == "clash":
        live = draft.data(path) if draft.has(path) else None
        return Case(item, "clash", live, install.withheld[path].shipped.read())
    if item.kind == "reworded":
        return Case(item, "reworded", draft.data(path))
    route = as_things_stand(draft, recorded_route(draft, path))
    refuse_obstacles(draft, path, route.origin if route.is_move else None)
    entry, mine = route.entry, draft.data(path) if draft.has(path) else None
    if route.is_move and mine is not None:
        return Case(item, "rename", mine)
    if route.is_move or mine is None or (item.kind == "ready" and entry.replaced):
        return Case(item, "retry", mine)
    entry, ours, done = ready_to_merge(draft, path, entry, mine)
    new, form = entry.shipped.read(), draft.format_of(path)
    if item.kind in ("conflict", "ready") and is_shared(draft, path, entry):
        base, new = SharedFile(draft, path, entry, ours).change()
        return Case(item, "merge", mine, new, base, format=form, rekeying=done)
    if item.kind in ("conflict", "ready") and entry.base:
        return Case(item, "merge", mine, new, entry.base.read(), format=form, rekeying=done)
    return Case(item, "compare", mine, new, format=form, rekeying=done)


def _fingerprint(draft: Draft) -> bytes:
    """Changes with anything that the checklist's numbers depend on."""
    paths = (path for file in listed(draft) for path in (file.path, file.belongs_at) if path)
    return repr([(p, digest(draft.data(p) or b"")) for p in paths if draft.has(p)]).encode()


def _parked(draft: Draft, item: OpenItem) -> Case:
    entry, mine = draft.record.entry(item.about), draft.data(item.path) or b""
    note = draft.parked_notes()[item.path]
    base = note.base or base_in_snapshot(draft.home, item.path)
    text = decode(mine) if is_prose(item.about) and not note.kept_whole else None
    can_lift = text and not (base and is_bound(text, decode(base) or ""))
    if can_lift and entry and entry.overrides and not why_apart(draft, item.path, entry.overrides):
        return Case(item, "lift", mine, entry.shipped.read(), base, entry.overrides)
    live = draft.data(item.about) if draft.has(item.about) else None
    case = Case(item, "swap", mine, live, base, format=draft.format_of(item.about))
    if base and live and (steps := missed_by_copy(draft, item.about, Blob.of(base))):
        done = rekeying(draft, item.about, steps, Blob.of(base), mine, live)
        if not done.result.stuck:
            return case._replace(new=done.result.new, base=done.result.base, rekeying=done)
    return case


def refuse_obstacles(draft: Draft, path: str, origin: str | None = None) -> None:
    """A file that is about to move is not in its own way."""
    if origin and draft.blocks_itself(origin, path):
        return
    for node in (draft.read(path), draft.read(origin) if origin else None):
        if isinstance(node, Obstacle):
            raise blocked(node)


def differences(case: Case) -> Merged | None:
    """Where the two texts disagree, or None if the case does not have two."""
    if case.form not in ("merge", "compare", "swap") or case.ours is None or case.new is None:
        return None
    if case.base is not None:
        return merge(case.base, case.ours, case.new, case.item.about, case.format)
    if same(case.ours, case.new):
        return Merged(case.ours)
    mine, new = decode(case.ours), decode(case.new)
    versions = Versions(case.ours, case.ours, case.new, case.item.about, case.format)
    # A mix of a code page and UTF-8 would garble one of them.
    if mine is None or new is None or bool(foreign_line(mine)) != bool(foreign_line(new)):
        return Merged(None, dispute=lambda: UNMIXABLE, versions=versions)
    ours, theirs = _lines(mine), _lines(new)
    pieces: list[Piece] = []
    conflicts, done = [], 0
    for edit in edits([line.rstrip() for line in ours], [line.rstrip() for line in theirs]):
        yours, shipped = ours[edit.start : edit.end], theirs[edit.new_start : edit.new_end]
        clash = Clash("", "".join(yours), "".join(shipped))
        pieces += ("".join(ours[done : edit.start]), clash)
        conflicts.append(Conflict(clash.base, clash.mine, clash.new, edit.start + 1))
        done = edit.end
    pieces.append("".join(ours[done:]))
    return Merged(None, dispute=lambda: Dispute(tuple(conflicts), pieces), versions=versions)


def _lines(text: str) -> list[str]:
    return split_lines(text.removesuffix("\n") + "\n") if text else []


def unshipped(case: Case, data: bytes) -> tuple[list[Block], list[Block]]:
    """All the blocks of a parked text, and those that the installed release does not ship."""
    return users_blocks(readable(data, case.item.path), decode(case.new or b"") or "")


def passages(case: Case) -> list[Passage]:
    """The parts to ask about, for a case that is settled part by part."""
    if case.form == "reworded":
        return list(reworded_passages(decode(case.mine or b"") or ""))
    if case.form != "lift":
        return []
    text = readable(case.mine or b"", case.item.path)
    return parked_passages(text, decode(case.new or b"") or "")
