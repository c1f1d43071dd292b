"""`resolve OLD --into NEW`: carrying the user's edits from a disused file into another."""

from collections.abc import Sequence

from mosaic_install.errors import MosaicError
from mosaic_install.home.files import File, is_inside
from mosaic_install.home.paths import is_bookkeeping
from mosaic_install.plan.draft import Draft
from mosaic_install.plan.keeping.privacy import hand_over
from mosaic_install.plan.lifting.overrides import lift, unusable
from mosaic_install.plan.lifting.parked import is_bound
from mosaic_install.plan.merging.merges import merged
from mosaic_install.plan.model import Action, FileReport
from mosaic_install.plan.resolving.cases import Case, unshipped
from mosaic_install.release.manifest import is_reserved
from mosaic_install.text.encoding import decode, readable
from mosaic_install.text.formats import is_prose
from mosaic_install.text.markdown import Block


def carry_into(draft: Draft, case: Case, target: str) -> str:
    """Returns the file that has the edits now: `target`, or its overrides file."""
    origin = case.item.path
    mine = case.ours or b""
    place = _place_for(draft, origin, target)
    there = draft.data(place)
    shipped = case.base or case.new
    as_blocks = is_prose(origin) and is_prose(place)
    if as_blocks and is_bound(readable(mine, origin), decode(shipped or b"") or ""):
        if place != target:
            cause = f"an edit to front matter or inside a tag would not mean the same in {place}"
            raise _cannot(draft, origin, target, cause)
        as_blocks = False
    if as_blocks:
        # The user's blocks take their headings along, so each means there what it meant here.
        if fault := unusable(draft, place):
            raise _cannot(draft, origin, place, fault)
        blocks, own = unshipped(case._replace(new=shipped), mine)
        lift(draft, place, origin, blocks, own)
    else:
        data = mine if there is None else _merged_in(draft, case, mine, place, there)
        file = draft.read(origin)
        assert isinstance(file, File)
        if there is None:
            draft.put(place, File(data, file.mode))
        else:
            draft.write(place, data)
        entry = draft.record.entry(place)
        reason = f"It has your edits of {origin}."
        action: Action = "add" if there is None else "merge"
        draft.report(
            FileReport(place, entry.owner if entry else "user", action, reason, yours=True)
        )
    hand_over(draft, origin, place)
    draft.section_targets.setdefault(origin, set()).add(place)
    return place


def keep_blocks(
    draft: Draft, parked: str, about: str, target: str, blocks: Sequence[Block], kept: list[Block]
) -> None:
    """Lift the blocks that the user keeps of a parked copy of `about`."""
    lift(draft, target, about, blocks, kept)
    if kept:
        hand_over(draft, parked, target)
    for block in kept:
        if block.kind == "front":  # it arrives as a code block, since it means nothing there
            draft.waive(parked, block.text)


def _place_for(draft: Draft, origin: str, target: str) -> str:
    """An upgrade would replace a framework file, so text for one goes to its overrides file."""
    if not is_inside(target) or is_reserved(target) or is_bookkeeping(target):
        raise _cannot(draft, origin, target, "that is not a place for your files in the home")
    if target == origin or draft.same_place(origin, target):
        raise _cannot(draft, origin, target, "they are one file")
    entry = draft.record.entry(target)
    if not entry or not entry.replaced:
        return target
    if entry.overrides and is_prose(target):
        return entry.overrides
    raise _cannot(draft, origin, target, "every upgrade replaces that file")


def _merged_in(draft: Draft, case: Case, mine: bytes, place: str, there: bytes) -> bytes:
    result = merged(draft, place, case.base or b"", mine, there)
    if result.data is None:
        cause = "it lacks the text that you edited, or has changed that text"
        raise _cannot(draft, case.item.path, place, cause)
    return result.data


def _cannot(draft: Draft, origin: str, target: str, cause: str) -> MosaicError:
    discard = draft.command_on("resolve", origin, "--new")
    return MosaicError(
        "conflict",
        f"Your edits of {origin} cannot go into {target}: {cause}. Nothing was changed. Name "
        f"another file, or copy them by hand and then remove the old one with `{discard}`.",
    )
