"""Reading the files of the contract from a home."""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from mosaic_install.agents.law.conflicts import settled, unmarked
from mosaic_install.agents.law.layout import (
    LAW,
    ORGANISATION,
    ContractLayout,
    ContractPart,
    matches_star_md,
)
from mosaic_install.agents.law.organisation import organisations
from mosaic_install.errors import MosaicError
from mosaic_install.home.checklist import UNREVIEWED
from mosaic_install.home.edited import is_unedited
from mosaic_install.home.files import Obstacle
from mosaic_install.home.items import parked
from mosaic_install.home.record import REPLACED, Entry
from mosaic_install.home.view import Home, blocked
from mosaic_install.text.encoding import decode, readable
from mosaic_install.text.markdown import Block


class ContractText(NamedTuple):
    """A file of the contract, or the user's share of one."""

    path: str
    authority: str
    text: str
    edits: bool = False
    """Whether this is only what the user typed into a framework file, as it would be lifted."""
    lines: tuple[int, ...] = ()
    """For such edits, the line in the file that each line of `text` comes from."""
    replaced_by: str | None = None
    """For unreviewed text, the shipped or live file that stands in its place."""
    organisation: str | None = None
    """The framework that gives it, if its authority is an organisation's."""

    @property
    def shown_authority(self) -> str:
        """What agents are told. Unreviewed text is weighed as the user's, but not called so."""
        return UNREVIEWED if self.replaced_by else self.authority

    def line_in_file(self, number: int) -> int:
        return self.lines[number - 1] if self.lines else number


class Gathered(NamedTuple):
    documents: list[ContractText]
    """In the contract's order."""
    rules: ContractText | None
    """The one that holds the standing rules, which are data and not text."""
    deleted: list[str]
    """Files of the user's that the release gave them, and that are gone."""


def gather(home: Home, layout: ContractLayout, runtimes: Sequence[str] = ()) -> Gathered:
    """Read every part. A missing file of the law, or any unreadable file, is an error."""
    listed = {path: part for part in layout.parts for path in _paths(home, part, runtimes)}
    rules = layout.rules and spelled(home, layout.rules)
    if rules:
        listed.setdefault(rules, ContractPart(rules, "operator"))
    by_organisation = _organisations_parts(home, listed, runtimes)
    claimed = {path for parts in by_organisation.values() for path in parts}
    all_paths = {*listed, *claimed}
    listed = {path: part for path, part in listed.items() if path not in claimed}
    documents, deleted = _read_parts(home, listed, all_paths)
    imposed: list[ContractText] = []
    for name, parts in by_organisation.items():
        with home.focused(name):
            found, gone = _read_parts(home, parts, all_paths)
        imposed += (d._replace(organisation=name) for d in found if d.authority == ORGANISATION)
        documents += (d for d in found if d.authority != ORGANISATION)
        deleted += gone
    after_law = max((n for n, d in enumerate(documents, 1) if d.authority in LAW), default=0)
    documents[after_law:after_law] = (*imposed, *_unreviewed(home, layout, listed, rules))
    return Gathered(documents, next((d for d in documents if d.path == rules), None), deleted)


def _organisations_parts(
    home: Home, listed: Collection[str], runtimes: Sequence[str]
) -> dict[str, dict[str, ContractPart]]:
    """Each organisation's files, by its name.

    In a folder that it shares with another framework, only the files that it ships are its own.
    """
    joined: dict[str, dict[str, ContractPart]] = {}
    seen = set(listed)
    for name, parts, _ in organisations(home):
        with home.focused(name):
            files = home.installed().files
            joined[name] = {
                path: part
                for part in parts
                for path in _paths(home, part, runtimes)
                if path in files or not (path in seen or home.record.entry(path))
            }
        seen.update(joined[name])
    return joined


def _read_parts(
    home: Home, parts: Mapping[str, ContractPart], listed: Collection[str]
) -> tuple[list[ContractText], list[str]]:
    """The documents, and the deleted files, of the framework in focus."""
    files = home.installed().files
    documents: list[ContractText] = []
    deleted = []
    for path, part in parts.items():
        entry = files.get(path)
        users_authority = "operator" if part.authority in (*LAW, ORGANISATION) else part.authority
        if part.authority == ORGANISATION:
            is_users = entry is None or entry.owner == "user"
        else:
            is_users = bool(part.folder) and entry is None  # even in a folder of the law
        is_needed = part.authority in LAW or (part.authority == ORGANISATION and not is_users)
        authority = users_authority if is_users else part.authority
        if found := read_document(home, path, authority, users_authority):
            documents += found
        elif is_needed or (entry and entry.owner in REPLACED):
            way = (
                f"Bring it back with: {home.command_on('restore', path)}" if entry else "Create it."
            )
            raise MosaicError("missing", f"{path} is missing, and the contract needs it. {way}")
        elif entry and not entry.is_awaited:
            deleted.append(path)
        if (overrides := overrides_of(home, path)) and overrides not in listed:
            documents += read_document(home, overrides, users_authority, users_authority)
    return documents, deleted


def read_document(
    home: Home, path: str, authority: str, users_authority: str
) -> list[ContractText]:
    """A file, or nothing if it is absent.

    An edited framework file is two documents, the shipped text and the user's, so that an edit
    never speaks with the framework's authority. So is any edited file of an organisation's.
    """
    data, entry = home.data(path), home.installed().files.get(path)
    if data is None:
        return []
    text = readable(data, path)
    if entry is None or not (entry.owner in REPLACED or authority == ORGANISATION):
        return [ContractText(path, authority, settled(text, path))]
    shipped = ContractText(path, authority, readable(entry.shipped.read(), path))
    if is_unedited(entry, data):
        return [shipped]
    return [shipped, _users_text(path, users_authority, settled(text, path), entry)]


def parked_texts(home: Home, authority_of: Callable[[str], str | None]) -> Iterator[ContractText]:
    """The unreviewed text that is parked for each file to which `authority_of` gives one."""
    for path, note in parked(home).items():
        authority = authority_of(note.about)
        if authority and home.has(path):
            from mosaic_install.plan.lifting.rendering import render
            from mosaic_install.plan.lifting.unreviewed import explaining, unreviewed

            blocks, rules = unreviewed(unmarked(legible(home, path)), explaining(home, note))
            own = [rule.block for rule in rules]
            if text := render(blocks, own):
                lines = _source_lines(text, own)
                yield ContractText(path, authority, text, lines=lines, replaced_by=note.about)


def legible(home: Home, path: str) -> str:
    """All that can be read of an old file. One bad byte in it must not keep agents from running."""
    text = decode(home.data(path) or b"") or ""
    return text.encode(errors="surrogateescape").decode(errors="replace")


def _unreviewed(
    home: Home, layout: ContractLayout, parts: Mapping[str, ContractPart], rules: str | None
) -> Iterator[ContractText]:
    """The parked text of the contract's files, which can tighten as the user's own would.

    Parked standing rules are left out, since a standing rule grants and does not restrict.
    """
    folders = {part.folder: part for part in layout.parts if part.folder}

    def authority_of(about: str) -> str | None:
        for path in filter(None, (about, overrides_of(home, about))):
            folder, _, name = path.rpartition("/")
            part = parts.get(path) or (folders.get(folder) if matches_star_md(name) else None)
            if part and path != rules:
                return "operator" if part.authority in LAW else part.authority
        return None

    return parked_texts(home, authority_of)


def overrides_of(home: Home, path: str) -> str | None:
    entry = home.installed().files.get(path)
    return spelled(home, entry.overrides) if entry and entry.overrides else None


def spelled(home: Home, path: str) -> str:
    """A path with the letter case that its file has. A file of exactly that name comes first."""
    folder, slash, name = path.rpartition("/")
    names = home.names(folder)
    if name in names:
        return path
    return folder + slash + next((n for n in names if n.lower() == name.lower()), name)


def by_name(paths: Iterable[str]) -> list[str]:
    return sorted(paths, key=lambda path: (path.lower(), path))


def _paths(home: Home, part: ContractPart, runtimes: Sequence[str]) -> Iterator[str]:
    files = home.installed().files
    if folder := part.folder:
        if isinstance(there := home.location(f"{folder}/"), Obstacle):
            raise blocked(there)
        shipped = (p.rpartition("/")[2] for p in files if p.rpartition("/")[0] == folder)
        names = by_name(filter(matches_star_md, {*home.names(folder), *shipped}))
        yield from (f"{folder}/{name}" for name in names)
        return
    for path in map(part.path_for, runtimes) if part.per_runtime else [part.path]:
        yield path if path in files and files[path].owner in REPLACED else spelled(home, path)


def _users_text(path: str, authority: str, text: str, entry: Entry) -> ContractText:
    """What the user typed into a shipped file. If that cannot be told, it is unreviewed."""
    from mosaic_install.plan.lifting.edits import as_lifted, users_edits

    edits = users_edits(text, entry)
    lifted = as_lifted(edits if edits.recognised else edits._replace(added=edits.own, reworded=[]))
    lines = _source_lines(lifted, edits.own)
    replaced_by = None if edits.recognised else path
    return ContractText(path, authority, lifted, edits=True, lines=lines, replaced_by=replaced_by)


def _source_lines(lifted: str, own: Sequence[Block]) -> tuple[int, ...]:
    """The line in the file for each line of lifted text.

    A heading or lead-in that lifting adds gets the line of the user's text below it.
    """
    places: dict[str, list[int]] = {}
    for block in own:
        for number, line in enumerate(block.text.split("\n"), block.start + 1):
            places.setdefault(line, []).append(number)
    numbers, number = [], own[-1].end if own else 1
    for line in reversed(lifted.split("\n")):
        if line and places.get(line):
            number = places[line].pop()
        numbers.append(number)
    return tuple(reversed(numbers))
