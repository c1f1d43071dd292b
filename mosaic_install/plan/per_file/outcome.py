"""What a decision means for a file: its new bytes, if any, and what the report says of it."""

from typing import TYPE_CHECKING, NamedTuple

from mosaic_install.home.files import File, Obstacle
from mosaic_install.home.items import WHY_RETIRED
from mosaic_install.plan.draft import Draft
from mosaic_install.plan.earlier import Earlier
from mosaic_install.plan.merging.merges import merged, ready_to_merge
from mosaic_install.plan.merging.sharing import co_holders, is_shared
from mosaic_install.plan.model import Action
from mosaic_install.plan.per_file.decide import Decision, decide
from mosaic_install.plan.per_file.facts import Facts, gather, no_earlier_releases
from mosaic_install.plan.per_file.route import Route
from mosaic_install.results.report import Gist
from mosaic_install.text.encoding import decode, encode

if TYPE_CHECKING:
    from mosaic_install.plan.merging.rekeying import Rekeying


class Row(NamedTuple):
    """What the report says of a file."""

    action: Action
    reason: str
    yours: bool = False
    """Whether it is about something that the user wrote or did."""
    gist: Gist | None = None


class Keep(NamedTuple):
    """The file's text, or its absence, is right."""

    row: Row | None = None


class Write(NamedTuple):
    data: bytes
    row: Row
    was_outdated: bool = False
    """It replaces an earlier release's text, which the record no longer has."""
    rekeying: "Rekeying | None" = None


class Rescue(NamedTuple):
    live: File


class Wait(NamedTuple):
    """It stays as it is, as an open item."""

    kind: str
    reason: str
    can_move: bool = True
    """Whether it waits at its new path."""


class Remove(NamedTuple):
    row: Row
    was_outdated: bool


class Abandon(NamedTuple):
    """It is no longer managed, and stays where it is."""

    row: Row | None = None
    item: str | None = None
    """The kind of open item that it becomes, if any."""


class Withdraw(NamedTuple):
    """The framework's entries leave a file that others have entries in."""


Outcome = Keep | Write | Rescue | Wait | Remove | Abandon | Withdraw

_STAYS = "Your file stays as you had it."
_WHY_WAITING = {
    "conflict": f"You and the release changed the same text. {_STAYS}",
    "unknown-base": "It is not certain which release this file came from. It stays as you had it.",
    "taken": "The release now ships a file of this name. Yours stays as you had it.",
    "script": "This script is like none that was shipped. It stays, since others may call it.",
}
_WHY_DISPUTED = (
    "{} wants a key otherwise than you or another framework has it. The file stays as it is."
)
_WHY_LINKED = "A link makes this the same file as {}, which is shipped with another text."
_FOR_A_LINK = "--mine keeps the link, and --new puts the release's file in its place."
_FOR_A_LINKED_FOLDER = "--mine keeps it so. For the release's text, replace the link with a copy."
_WHY_OUTDATED = (
    "It is just an earlier release's text again: an old copy, or a change that you took back. "
    "It stays as you had it."
)


def outcome_of(draft: Draft, route: Route, earlier: Earlier = no_earlier_releases) -> Outcome:
    outcome = _by_itself(draft, route, earlier)
    if not route.leads_to or isinstance(outcome, Keep):
        return outcome
    target = draft.read(route.leads_to)
    if isinstance(outcome, Write) and isinstance(target, File) and outcome.data == target.data:
        return outcome
    if isinstance(outcome, Wait) and not outcome.can_move:
        return outcome
    live = draft.read(route.origin)
    remedy = _FOR_A_LINK if isinstance(live, File) and live.link else _FOR_A_LINKED_FOLDER
    return Wait("taken", f"{_WHY_LINKED.format(route.leads_to)} {remedy}")


def _by_itself(draft: Draft, route: Route, earlier: Earlier) -> Outcome:
    """The outcome if no other shipped path is the same file."""
    joint = _shared(draft, route) if is_shared(draft, route.origin, route.entry) else None
    if joint is not None:
        return joint
    if route.fate != "shipped" and co_holders(draft, route.origin):
        return Abandon()  # another framework has the path now
    facts = gather(draft, route, earlier)
    decision = decide(facts)
    live, shipped = draft.read(route.origin), route.entry.shipped
    match decision:
        case "keep" if route.entry.key_steps and facts.live == "edited" and isinstance(live, File):
            return _merge(draft, route, live)  # the user may have set a key that is not shipped
        case "keep" if route.is_move:
            return Keep(Row("move", "The release keeps it at another path."))
        case "keep":
            return Keep()
        case "add" if draft.home.has(route.path) and draft.home.data(route.path) == shipped.read():
            return Write(shipped.read(), Row("keep", "It is this release's file now."))
        case "add":
            action: Action = "update" if draft.home.has(route.path) else "add"
            return Write(shipped.read(), Row(action, "New in this release."))
        case "bring back":
            reason = "It was missing. The framework needs it, so it is back."
            return Write(shipped.read(), Row("add", reason, yours=True))
        case "stay deleted":
            return _stay_deleted(draft, route)
        case "update" if isinstance(live, File):
            return _update(draft, route, facts, live)
        case "merge" if isinstance(live, File):
            return _merge(draft, route, live)
        case "rescue" if isinstance(live, File):
            return Rescue(live)
        case "blocked" | "taken" | "unknown-base" | "script":
            can_move = facts.way == "clear" and facts.live != "blocked"
            return Wait(decision, _why_waiting(draft, route, facts, decision), can_move)
    return _leaving(draft, route, facts, decision)


def _shared(draft: Draft, route: Route) -> Outcome | None:
    """For a file that others have entries in. None where the table decides as for any file."""
    from mosaic_install.plan.merging.shared_file import SharedFile

    entry = route.entry
    if route.fate != "shipped":
        return Withdraw() if entry.base else Abandon()
    if route.is_move or not draft.has(route.path):
        return None
    if entry.base == entry.shipped and not (entry.guessed or entry.key_steps):
        return Keep()
    live = draft.data(route.path) or b""
    entry, mine, rekeying = ready_to_merge(draft, route.path, entry, live)
    if rekeying and rekeying.result.stuck:
        return Wait("conflict", f"{rekeying.told} {_STAYS}")
    file = SharedFile(draft, route.path, entry, mine)
    if not (file.has_entries or entry.base):
        return None
    base, new = file.change()
    data = merged(draft, route.path, base, file.live, new).data if file.live.strip() else new
    if data is None:
        return Wait("conflict", _WHY_DISPUTED.format(draft.focus or "The release"))
    if data == live:
        return Keep()
    reason = f"It has the entries of {draft.focus or 'the release'}, beside the rest."
    return _as_merged(data, reason, rekeying)


def _as_merged(
    data: bytes, reason: str, rekeying: "Rekeying | None", gist: Gist | None = None
) -> Write:
    if rekeying and rekeying.told:
        reason += f" {rekeying.told}"
        if ended := rekeying.gist:
            gist = ended._replace(text=f"{gist.text} {ended.text}") if gist else ended
    return Write(data, Row("merge", reason, yours=True, gist=gist), rekeying=rekeying)


def _stay_deleted(draft: Draft, route: Route) -> Keep:
    entry, old = route.entry, route.old
    if entry.owner == "user" or entry.shipped in (entry.base, old and old.shipped):
        return Keep()  # the user misses nothing new by having deleted it
    command = draft.command_on("restore", route.path)
    reason = f"You deleted it, so it stays deleted. `{command}` brings it back."
    return Keep(Row("keep", reason, yours=True))


def _update(draft: Draft, route: Route, facts: Facts, live: File) -> Write:
    entry = route.entry
    action: Action = "move" if route.is_move else "update"
    if facts.live == "outdated":
        reason = "This was an earlier release's text, with nothing of yours in it."
        data = restyled(entry.shipped.read(), live.data)
        return Write(data, Row(action, reason, yours=True), was_outdated=True)
    data = entry.shipped.read()
    if not (entry.base and draft.digest(live.data) == entry.base.digest):
        data = restyled(data, live.data, keep_ending=True)
    return Write(data, Row(action, "Unedited, so it takes the release's text."))


def _merge(draft: Draft, route: Route, live: File) -> Outcome:
    entry, mine, rekeying = ready_to_merge(draft, route.path, route.entry, live.data)
    assert entry.base
    if rekeying and rekeying.result.stuck:
        return Wait("conflict", f"{rekeying.told} {_STAYS}")
    result = merged(draft, route.path, entry.base.read(), mine, entry.shipped.read())
    if result.data is None:
        return Wait("conflict", _WHY_WAITING["conflict"])
    if result.data == live.data and not route.is_move:
        return Keep()
    reason = "Your changes and the release's are both in it."
    gist = None
    if result.closer:
        reason += " They lay close together, so look it over."
        gist = Gist("Your changes lay close to the release's, so look it over.", is_task=True)
    return _as_merged(result.data, reason, rekeying, gist)


def _why_waiting(draft: Draft, route: Route, facts: Facts, kind: str) -> str:
    from mosaic_install.plan.keeping.privacy import why_exposed

    cause = kind == "blocked" and why_exposed(draft, route.origin, route.path, route.takes_link)
    if cause:
        return f"The release renames a file, but {cause}. Have git treat both names alike."
    if kind == "blocked":
        obstacle = draft.read(route.origin if facts.live == "blocked" else route.path)
        return f"{obstacle}. Move it out of the way."
    if facts.way == "taken":
        return f"The release renames {route.origin} to this name, which you use. Both stay."
    if kind == "unknown-base" and facts.live == "outdated":
        return _WHY_OUTDATED
    return _WHY_WAITING[kind]


def _leaving(draft: Draft, route: Route, facts: Facts, decision: Decision) -> Remove | Abandon:
    is_outdated = facts.live == "outdated"
    match decision:
        case "remove" if route.fate == "superseded":
            return Remove(Row("remove", f"{route.path} replaces it."), is_outdated)
        case "remove" if route.origin_owner:
            return Remove(Row("remove", "Another file is to take its name."), is_outdated)
        case "remove":
            return Remove(Row("remove", "No longer shipped."), is_outdated)
        case "disown":
            reason = "No longer shipped. It is like no shipped text, so it stays as your own."
            return Abandon(Row("keep", reason, yours=True))
        case "retired":
            return Abandon(Row("keep", WHY_RETIRED, yours=True), decision)
        case "leftover":
            live = draft.read(route.origin)
            is_obstacle = isinstance(live, Obstacle)
            cause = live if is_obstacle else "This script is like none that was shipped"
            return Abandon(Row("keep", f"{cause}, so it stays.", yours=True), decision)
    return Abandon()


def restyled(data: bytes, like: bytes, keep_ending: bool = False) -> bytes:
    """Shipped text in the line ends and encoding that the user saved the file in."""
    text = decode(data)
    if text is None:
        return data
    if keep_ending and not (decode(like) or "\n").endswith("\n"):
        text = text.removesuffix("\n")
    styled = encode(text, like)
    # A byte order mark or a carriage return would stop a script from running.
    breaks_script = data.startswith(b"#!") and (not styled.startswith(b"#!") or b"\r" in styled)
    return data if breaks_script else styled
