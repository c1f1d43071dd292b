"""What each choice does to each form of open item."""

from typing import Literal

from mosaic_install.errors import MosaicError
from mosaic_install.home.files import Obstacle
from mosaic_install.home.record import REPLACED, Entry
from mosaic_install.merge.three_way import Side, has_markers
from mosaic_install.plan.decide import is_unedited, matches
from mosaic_install.plan.draft import Draft
from mosaic_install.plan.lifting.overrides import confirm_reworded, drop_reworded, lift
from mosaic_install.plan.migration.mentions import follow_moves
from mosaic_install.plan.model import Action, FileReport
from mosaic_install.plan.parking import park, unpark
from mosaic_install.plan.privacy import confine
from mosaic_install.plan.resolving.cases import Case, differences, passages, unshipped
from mosaic_install.plan.settle import put_shipped, settle
from mosaic_install.text.encoding import decode, encode, encode_verbatim, same, verbatim
from mosaic_install.text.markdown import Block

Whole = Side | Literal["done"]
Choice = Whole | tuple[Side, ...] | bytes
"""One word for the whole item, a side for each of its parts, or the text that the user edited."""


def refuse_markers(case: Case, data: bytes, *originals: bytes | None) -> None:
    if has_markers(data, *filter(None, (case.base, case.new, *originals))):
        raise MosaicError(
            "markers", f"The text for {case.item.path} still has conflict markers. Remove them."
        )


def apply_choice(draft: Draft, case: Case, choice: Choice) -> None:
    if isinstance(choice, bytes):
        refuse_markers(case, choice, case.mine)
    match case.form:
        case "merge" | "compare":
            _choose_text(draft, case, choice)
        case "rename":
            _rename(draft, case, choice)
        case "retry":
            _retry(draft, case.item.path)
        case "leftover":
            _leftover(draft, case.item.path, choice)
        case "reworded":
            _reworded(draft, case, choice)
        case "lift" | "swap" if choice in ("new", "done"):
            _unpark(draft, case, "Your parked copy is discarded.")
        case "lift":
            _lift(draft, case, choice)
        case "swap":
            _swap(draft, case, choice)


def _choose_text(draft: Draft, case: Case, choice: Choice) -> None:
    path = case.item.path
    entry = draft.installed().files[path]
    data = _chosen(case, choice)
    if choice == "done" and data is not None:
        refuse_markers(case, data)
        if case.form == "merge" and not same(data, _chosen(case, "mine") or b""):
            draft.notes.append(
                f"{path} lacks some changes of the release that did not conflict with yours. "
                f"`mosaic diff {path}` shows how it differs."
            )
    is_shipped = data is not None and matches(entry.shipped, data)
    claimed = entry.owner in REPLACED and not is_shipped
    _record(draft, path, _settled(entry)._replace(claimed=claimed))
    later = " Later releases are merged into it." * claimed
    if data is None:
        _tell(draft, path, "keep", "You deleted it, so it stays deleted.")
    elif data == case.mine:
        _tell(draft, path, "keep", f"It stays as you have it.{later}")
    else:
        put_shipped(draft, path, data, entry.executable)
        if is_shipped:
            _tell(draft, path, "update", "It has the release's text. Yours is in the snapshot.")
        else:
            _tell(draft, path, "merge", f"It has what you chose, and every other change.{later}")


def _chosen(case: Case, choice: Choice) -> bytes | None:
    if isinstance(choice, bytes):
        return choice
    if choice == "done" or (choice == "mine" and case.form != "merge"):
        return case.mine
    merged = differences(case)
    if merged is None:
        return case.new if choice == "new" else case.mine
    if choice == "new" and case.form != "merge" and (case.new or b"").startswith(b"#!"):
        return case.new  # with the user's line ends, a script might not run
    return merged.pick([choice] * len(merged.conflicts) if isinstance(choice, str) else choice)


def _rename(draft: Draft, case: Case, choice: Choice) -> None:
    path = case.item.path
    entry = draft.installed().files[path]
    if case.mine is not None and choice != "new":
        _record(draft, path, _settled(entry))
        _tell(draft, path, "keep", f"It stays as you have it, and {entry.at} is your own now.")
        return
    if case.mine is not None:
        reason = "The release's file took this name from yours."
        place = park(draft, path, case.mine, path, reason)
        _tell(draft, place, "park", f"{reason} Yours is here.")
        draft.remove(path)
        if draft.read(entry.at or path) is None:
            _record(draft, path, entry._replace(base=None))  # so that it is not "deleted by you"
    _retry(draft, path)


def _retry(draft: Draft, path: str) -> None:
    """Do what the upgrade would have done, had the way been clear."""
    files = draft.installed().files
    entry = files[path]._replace(waiting=None)
    origin, there = entry.at, draft.read(path)
    if origin and draft.has(origin):
        if there and not isinstance(there, Obstacle):
            _record(draft, path, entry._replace(waiting="taken"))
            return
        draft.move(origin, path, keep_link=origin not in files)
        confine(draft, origin, path, moved=True)
        if origin in files and files[origin].waiting == "taken":
            _retry(draft, origin)
    elif origin:
        entry = entry._replace(at=None, base=None if there else entry.base)
    _record(draft, path, settle(draft, path, entry, None, lambda _: ()))


def _leftover(draft: Draft, path: str, choice: Choice) -> None:
    install = draft.installed()
    if choice == "new":
        draft.remove(path)
        _tell(draft, path, "remove", f"{install.leftovers[path]} replaces it.")
    else:
        _tell(draft, path, "keep", "It stays, as a file of your own.")
    draft.install = install._replace(
        leftovers={p: s for p, s in install.leftovers.items() if p != path}
    )


def _reworded(draft: Draft, case: Case, choice: Choice) -> None:
    path, data = case.item.path, choice if isinstance(choice, bytes) else case.mine or b""
    if "new" not in (choice if isinstance(choice, tuple) else (choice,)):
        draft.write(path, encode_verbatim(confirm_reworded(verbatim(data) or ""), data))
        _tell(draft, path, "update", "Your wording is confirmed.")
        return
    lines = (decode(data) or "").split("\n")
    kept = _kept(case, choice) if isinstance(choice, tuple) else []
    for heading in kept:
        lines[heading.start] = confirm_reworded(lines[heading.start])
    draft.write(path, encode(drop_reworded("\n".join(lines)), data))
    rest = "What you kept is confirmed, and the rest" if kept else "Your rewording"
    _tell(draft, path, "update", f"{rest} is dropped.")


def _kept(case: Case, sides: tuple[Side, ...]) -> list[Block]:
    return [p.block for p, side in zip(passages(case), sides, strict=True) if side == "mine"]


def _lift(draft: Draft, case: Case, choice: Choice) -> None:
    assert case.overrides
    blocks, own = unshipped(case, choice if isinstance(choice, bytes) else case.mine or b"")
    kept = _kept(case, choice) if isinstance(choice, tuple) else own
    lift(draft, case.overrides, case.item.about, blocks, kept)
    if kept:
        confine(draft, case.item.path, case.overrides)
        follow_moves(draft, case.overrides)
    _unpark(draft, case, f"What you kept is in {case.overrides}." if kept else "Nothing is kept.")


def _swap(draft: Draft, case: Case, choice: Choice) -> None:
    path, data = case.item.about, _chosen(case, choice) or b""
    entry = draft.installed().files.get(path)
    _unpark(draft, case, f"What you kept is in {path}.")
    # Part by part, or in an editor, the user has seen the live text and chosen against it.
    displaced = case.new if choice == "mine" else None
    if displaced is not None and not (
        same(displaced, data) or (entry and is_unedited(entry, displaced))
    ):
        reason = "The copy that you put back took this one's place."
        _tell(draft, park(draft, path, displaced, path, reason), "park", reason)
    put_shipped(draft, path, data, entry.executable if entry else data.startswith(b"#!"))
    confine(draft, case.item.path, path)
    claimed = entry is not None and entry.owner in REPLACED and not matches(entry.shipped, data)
    if entry and claimed:
        _record(draft, path, entry._replace(claimed=True))
    later = " Later releases are merged into it." * claimed
    if claimed and choice == "mine":
        later += f" It is as you had it: `mosaic diff {path}` shows what it lacks of this release."
    _tell(draft, path, "add" if case.new is None else "update", f"Your text is back.{later}")


def _unpark(draft: Draft, case: Case, reason: str) -> None:
    unpark(draft, case.item.path)
    _tell(draft, case.item.path, "remove", reason)


def _settled(entry: Entry) -> Entry:
    return entry._replace(base=entry.shipped, waiting=None, at=None)


def _record(draft: Draft, path: str, entry: Entry) -> None:
    install = draft.installed()
    draft.install = install._replace(files={**install.files, path: entry})


def _tell(draft: Draft, path: str, action: Action, reason: str) -> None:
    entry = draft.installed().files.get(path)
    draft.report(FileReport(path, entry.owner if entry else "user", action, reason, yours=True))
