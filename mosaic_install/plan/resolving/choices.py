"""What each choice does to each form of open item."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

from mosaic_install.errors import MosaicError
from mosaic_install.home.edited import is_shipped, is_unedited
from mosaic_install.home.files import Blob
from mosaic_install.home.record import REPLACED, Entry
from mosaic_install.merge.diff import edits
from mosaic_install.merge.three_way import Merged, Pick, has_markers
from mosaic_install.plan.draft import Draft
from mosaic_install.plan.earlier import is_stale
from mosaic_install.plan.keeping.parking import park, unpark
from mosaic_install.plan.keeping.privacy import hand_over
from mosaic_install.plan.lifting.overrides import confirm_reworded, drop_reworded
from mosaic_install.plan.lifting.parked import Passage
from mosaic_install.plan.merging.merges import merged, note_key_steps
from mosaic_install.plan.merging.shared_file import SharedFile
from mosaic_install.plan.merging.sharing import can_share
from mosaic_install.plan.migration.mentions import follow_moves
from mosaic_install.plan.model import Action, FileReport
from mosaic_install.plan.per_file.linked import part_from
from mosaic_install.plan.per_file.outcome import restyled
from mosaic_install.plan.per_file.perform import follow_routes, put_shipped
from mosaic_install.plan.per_file.route import recorded_route
from mosaic_install.plan.resolving.carrying import carry_into, keep_blocks
from mosaic_install.plan.resolving.cases import Case, differences, passages, unshipped
from mosaic_install.plan.resolving.clashes import give_way, take_over
from mosaic_install.results.report import DISUSED
from mosaic_install.text.encoding import decode, encode, encode_verbatim, same, verbatim


class Into(NamedTuple):
    """Carry the user's edits of a file that is no longer in use into another."""

    path: str


Whole = Pick | Literal["done"] | Into
Choice = Whole | tuple[Pick, ...] | bytes
"""One choice for the whole item, one for each of its parts, or the text that the user edited."""


def refuse_markers(case: Case, data: bytes, *originals: bytes | None) -> None:
    if has_markers(data, *filter(None, (case.base, case.new, *originals))):
        raise MosaicError(
            "markers", f"The text for {case.item.path} still has conflict markers. Remove them."
        )


def apply_choice(draft: Draft, case: Case, choice: Choice) -> None:
    if case.base and case.item.kind == "parked":
        for path in (case.item.path, case.item.about):  # both descend from it
            draft.note_ancestor(path, Blob.of(case.base))
        note_key_steps(draft, case.item.path, case.rekeying)
    if isinstance(choice, Into):
        _into(draft, case, choice.path)
        return
    if isinstance(choice, bytes):
        refuse_markers(case, choice, case.mine)
        draft.intent = draft.intent._replace(typed=True)
        draft.waive(case.item.path)  # the user had the whole text before them
    elif choice == "both" and case.form != "retry" and differences(case) is None:
        raise MosaicError(
            "conflict",
            f"{case.item.path} has no two texts to put together. Choose with --mine or --new.",
        )
    match case.form:
        case "merge" | "compare":
            _choose_text(draft, case, choice)
        case "rename":
            _rename(draft, case, choice)
        case "retry":
            _retry(draft, case.item.path)
        case "leftover" | "retired":
            _left_behind(draft, case, choice)
        case "clash" if choice == "new":
            take_over(draft, case.item.path)
        case "clash":
            give_way(draft, case.item.path)
        case "reworded":
            _reworded(draft, case, choice)
        case "lift" | "swap" if choice in ("new", "done"):
            draft.waive(case.item.path)
            _unpark(draft, case, "Your parked copy is discarded.")
        case "lift":
            _lift(draft, case, choice)
        case "swap":
            _swap(draft, case, choice)


def _choose_text(draft: Draft, case: Case, choice: Choice) -> None:
    path = case.item.path
    entry = draft.installed().files[path]
    target = recorded_route(draft, path).leads_to
    data = case.mine if target and choice == "mine" else _chosen(draft, case, choice, entry)
    if target and data != case.mine:
        # A mix would copy the target's text, which git may be meant to leave out.
        if data is None or not is_shipped(entry, data):
            raise MosaicError(
                "conflict",
                f"{path} leads to {target}, so it has no text of its own to mix with the "
                "release's. Choose with --mine or --new, or replace the link with a copy.",
            )
        part_from(draft, path, target)
    if choice == "done" and data is not None:
        refuse_markers(case, data)
        if not same(data, _chosen(draft, case, "mine", entry) or b""):
            draft.notes.append(
                f"{path} lacks some changes of the release that did not conflict with yours. "
                f"`{draft.command_on('diff', path)}` shows how it differs."
            )
    takes_shipped = data is not None and is_shipped(entry, data)
    claimed = entry.owner in REPLACED and not takes_shipped
    _enter(draft, path, _chosen_entry(entry, data, claimed))
    later = " Later releases are merged into it." if claimed else ""
    if data is None:
        _tell(draft, path, "keep", "You deleted it, so it stays deleted.")
        return
    if entry.base or data != case.mine:
        put_shipped(draft, path, data, entry)
    if data != case.mine:
        note_key_steps(draft, path, case.rekeying)
    if data == case.mine and choice == "mine" and case.item.kind == "conflict":
        lacks = f"`{draft.command_on('diff', path)}` shows what it lacks of this release."
        _tell(draft, path, "keep", f"It stays as you have it. {lacks}{later}")
    elif data == case.mine:
        _tell(draft, path, "keep", f"It stays as you have it.{later}")
    elif takes_shipped:
        _tell(draft, path, "update", "It has the release's text. Yours is in the snapshot.")
    elif choice == "mine":
        lacks = f"`{draft.command('diff')}` shows what it lacks of this release."
        _tell(draft, path, "merge", f"It has your side of each conflict. {lacks}{later}")
    else:
        _tell(draft, path, "merge", f"It has what you chose, and every other change.{later}")


def _chosen_entry(entry: Entry, data: bytes | None, claimed: bool) -> Entry:
    """A text that the user chose is theirs from now on, even if a release once shipped it."""
    past = entry.past
    if data is not None and is_stale(data, entry, ()):
        past = tuple(mark for mark in past if not is_stale(data, entry._replace(past=(mark,)), ()))
    return entry.settled()._replace(claimed=claimed, past=past)


def _chosen(draft: Draft, case: Case, choice: Choice, entry: Entry | None) -> bytes | None:
    """The text that a choice between two gives."""
    assert not isinstance(choice, Into)
    if isinstance(choice, bytes):
        return choice
    if choice == "done":
        return case.mine
    sides = differences(case)
    if sides is None or case.mine is None or case.new is None:
        return case.new if choice == "new" else case.mine
    if case.base is None and choice == "new":
        draft.waive(case.item.path)
        return restyled(case.new, case.mine)
    if case.base is None and choice == "mine":
        if case.form != "compare" or not (entry and entry.base):
            return case.ours
        # A guessed base is still a shipped text, so what the release did to it can arrive.
        base = case.rekeying.result.base if case.rekeying else entry.base.read()
        sides = merged(draft, case.item.path, base, case.ours or b"", case.new)
    picks = [choice] * len(sides.conflicts) if isinstance(choice, str) else choice
    _waive_unpicked(draft, case, sides, picks)
    return sides.pick(picks)


def _waive_unpicked(draft: Draft, case: Case, sides: Merged, picks: Sequence[Pick]) -> None:
    for conflict, pick in zip(sides.conflicts, picks, strict=True):
        if pick == "new":
            draft.waive(case.item.path, conflict.mine if sides.pieces else None)


def _rename(draft: Draft, case: Case, choice: Choice) -> None:
    """The shipped file waits at its old path, since the user has a file at the new one."""
    path, files = case.item.path, draft.installed().files
    entry = files[path]
    if choice != "new":
        settled = entry.settled()
        if can_share(entry.owner, draft.format_of(path)):
            settled = SharedFile(draft, path, settled).with_all_as_users()
        _enter(draft, path, settled)
        _tell(draft, path, "keep", f"It stays as you have it, and {entry.lies_at} is your own now.")
        return
    reason = "The release's file took this name from yours."
    _tell(
        draft, park(draft, path, case.mine or b"", path, reason), "park", f"{reason} Yours is here."
    )
    draft.remove(path)
    # What was parked may itself have been waiting to move. That path gets a fresh copy.
    orphans = [other for other, waiting in files.items() if waiting.lies_at == path]
    for other in orphans:
        _enter(draft, other, files[other]._replace(base=None, guessed=False, lies_at=None))
    _retry(draft, path)


def _retry(draft: Draft, path: str) -> None:
    """Take a file along its route again, with those that wait for the path that it leaves."""
    install = draft.installed()
    routes = {}
    while path not in routes and path in install.files and install.files[path].waiting:
        routes[path] = recorded_route(draft, path)
        path = routes[path].origin
    draft.install = follow_routes(draft, install, routes.values())


def _left_behind(draft: Draft, case: Case, choice: Choice) -> None:
    path = case.item.path
    if choice == "new":
        draft.waive(path)
        draft.remove(path)
        is_replaced = case.item.about != path
        reason = f"{case.item.about} replaces it." if is_replaced else "Your edits go with it."
        _tell(draft, path, "remove", reason)
    else:
        _tell(draft, path, "keep", "It stays, as a file of your own.")
    _forget(draft, path)


def _into(draft: Draft, case: Case, target: str) -> None:
    path = case.item.path
    if case.item.kind not in DISUSED:
        raise MosaicError(
            "usage",
            f"{path} is still in use, and --into is for a file that is retired or parked. "
            "Choose with --mine or --new.",
        )
    place = carry_into(draft, case, target)
    if case.item.kind == "parked":
        _unpark(draft, case, f"Your edits are in {place}.")
    else:
        draft.remove(path)
        _tell(draft, path, "remove", f"Your edits are in {place}.")
        _forget(draft, path)


def _forget(draft: Draft, path: str) -> None:
    install = draft.installed()
    draft.install = install._replace(
        leftovers={other: to for other, to in install.leftovers.items() if other != path},
        retired={other: entry for other, entry in install.retired.items() if other != path},
    )


def _reworded(draft: Draft, case: Case, choice: Choice) -> None:
    path, data = case.item.path, choice if isinstance(choice, bytes) else case.mine or b""
    kept, dropped = _sorted_out(case, choice)
    if not dropped:
        draft.write(path, encode_verbatim(confirm_reworded(verbatim(data) or ""), data))
        _tell(draft, path, "update", "Your wording is confirmed.")
        return
    lines = (decode(data) or "").split("\n")
    for heading, _ in kept:
        lines[heading.start] = confirm_reworded(lines[heading.start])
    for heading, text in dropped:
        draft.waive(path, f"{heading.text}\n{text}")
    draft.write(path, encode(drop_reworded("\n".join(lines)), data))
    rest = "What you kept is confirmed, and the rest" if kept else "Your rewording"
    _tell(draft, path, "update", f"{rest} is dropped.")


def _sorted_out(case: Case, choice: Choice) -> tuple[list[Passage], list[Passage]]:
    """The parts that a choice keeps, and those that it drops."""
    parts = passages(case)
    if not isinstance(choice, tuple):
        return ([], parts) if choice == "new" else (parts, [])
    picked = list(zip(parts, choice, strict=True))
    kept = [part for part, pick in picked if pick != "new"]
    return kept, [part for part, pick in picked if pick == "new"]


def _lift(draft: Draft, case: Case, choice: Choice) -> None:
    assert case.overrides
    blocks, kept = unshipped(case, choice if isinstance(choice, bytes) else case.mine or b"")
    if choice == "mine" and case.base:  # what its base said and the release does not is repealed
        _, added = unshipped(case._replace(new=case.base), case.mine or b"")
        kept = sorted(set(kept).intersection(added), key=lambda block: block.start)
    if isinstance(choice, tuple):
        own, kept = kept, [part.block for part in _sorted_out(case, choice)[0]]
        for block in set(own).difference(kept):
            draft.waive(case.item.path, block.text)
    keep_blocks(draft, case.item.path, case.item.about, case.overrides, blocks, kept)
    if kept:
        follow_moves(draft, case.overrides)
    _unpark(draft, case, f"What you kept is in {case.overrides}." if kept else "Nothing is kept.")


def _swap(draft: Draft, case: Case, choice: Choice) -> None:
    """A parked copy goes back, with what the release has changed since, if its base is known."""
    path = case.item.about
    entry = draft.record.entry(path)
    if choice == "mine" and not entry and _has_arrived(draft, case):
        draft.waive(case.item.path)
        _unpark(draft, case, f"All of its text is in {path} already.")
        return
    data = _chosen(draft, case, choice, entry) or b""
    _unpark(draft, case, f"What you kept is in {path}.")
    sides = differences(case)
    if sides and case.base and case.ours and case.new:
        # The plan check leaves a file that is just this merge to the merge check.
        draft.merges[path, case.base, case.ours, case.new] = sides
    if choice not in ("mine", "both"):  # the user has seen the live text, and chosen against it
        draft.waive(path)
    elif choice == "mine" and sides and sides.conflicts:
        _park_displaced(draft, path, entry, data)
    put_shipped(draft, path, data, entry)
    hand_over(draft, case.item.path, path)
    reason = "Your text is back."
    if entry and entry.owner in REPLACED and not is_shipped(entry, data):
        _enter(draft, path, entry._replace(claimed=True))
        reason += " Later releases are merged into it."
        if choice == "mine" and case.base is None:
            diff = draft.command_on("diff", path)
            reason += f" It is as you had it: `{diff}` shows what it lacks of this release."
    _tell(draft, path, "add" if case.new is None else "update", reason)


def _has_arrived(draft: Draft, case: Case) -> bool:
    """Whether a copy is a passage from another file, and the live file has it word for word."""
    is_passage = draft.parked_notes()[case.item.path].source not in (None, case.item.about)
    live, copy = (decode(data or b"") for data in (case.new, case.mine))
    return bool(is_passage and live and copy and f"\n{copy.rstrip()}\n" in f"\n{live}\n")


def _park_displaced(draft: Draft, path: str, entry: Entry | None, successor: bytes) -> None:
    """Park a live file that a copy replaces, unless the copy has all that the user added."""
    live = draft.data(path) or b""
    if entry and is_unedited(entry, live):
        return
    if entry and _has_every_addition(successor, live, entry.base or entry.shipped):
        draft.waive(path)
        return
    reason = "The copy that you put back took this one's place. --new discards this one."
    _tell(draft, park(draft, path, live, path, reason, entry and entry.base), "park", reason)


def _has_every_addition(successor: bytes, live: bytes, base: Blob) -> bool:
    """Whether `live` adds lines to its base, moves none, and its successor has them all."""
    old, ours, theirs = (
        [line for line in (decode(data) or "").split("\n") if line.strip()]
        for data in (base.read(), live, successor)
    )
    added = [line for edit in edits(old, ours) for line in ours[edit.new_start : edit.new_end]]
    return bool(added) and set(theirs).difference(old).issuperset(added)


def _unpark(draft: Draft, case: Case, reason: str) -> None:
    unpark(draft, case.item.path)
    _tell(draft, case.item.path, "remove", reason)


def _enter(draft: Draft, path: str, entry: Entry) -> None:
    install = draft.installed()
    draft.install = install._replace(files={**install.files, path: entry})


def _tell(draft: Draft, path: str, action: Action, reason: str) -> None:
    entry = draft.record.entry(path)
    draft.report(FileReport(path, entry.owner if entry else "user", action, reason, yours=True))
