"""The record as `.mosaic/state.json`."""

import json
from collections.abc import Callable, Mapping
from typing import Any

from mosaic_install.errors import MosaicError
from mosaic_install.home.files import Blob, is_inside
from mosaic_install.home.record import OWNERS, Entry, Install, Parts, Record, damaged

NEWEST_FORMAT = 2
"""Format 2 is a list of frameworks. A record is written as format 1 whenever that can hold it."""

Fetch = Callable[[str], bytes]
"""Gives the text that has a digest."""

_ENTRY_KEYS = {"owner", "shipped", "base", "executable", "overrides", "waiting", "at"}
_ENTRY_KEYS |= {"claimed", "past", "joined", "yours", "closed"}
_WAITING = ("conflict", "unknown-base", "taken", "script", "blocked")


def dump_record(record: Record) -> bytes | None:
    """JSON with a line for each file, so that its diffs are readable. None if it is empty."""
    installs = list(record.installs.values())
    if not installs:
        return None
    if len(installs) == 1 and _fits_format_1(installs[0]):
        return f"{_dump_install(installs[0], {'format': 1})}\n".encode()
    listed = ",\n".join(_dump_install(install, _dump_parts(install.parts)) for install in installs)
    return f'{{"format": 2, "frameworks": [\n{listed}\n]}}\n'.encode()


def _fits_format_1(install: Install) -> bool:
    """Format 1 knows no parts, no shared or closed files, and no archive, package or installer."""
    kind = install.source.get("kind", "bundled")
    if kind not in ("bundled", "folder", "git") or "run" in install.source:
        return False
    has_more = install.retired or install.withheld or install.parts != Parts()
    entries = install.files.values()
    return not (has_more or any(entry.joined or entry.yours or entry.closed for entry in entries))


def _dump_install(install: Install, more: Mapping[str, Any]) -> str:
    head = {
        "name": install.name,
        "version": install.version,
        "source": install.source,
        "manifest": install.manifest,
        "answers": install.answers,
        "moved": install.moved,
        "leftovers": install.leftovers,
        **more,
    }
    sections = [json.dumps(head, indent=1, sort_keys=True).removesuffix("\n}")]
    optional = {"retired": install.retired, "withheld": install.withheld}
    sections += (_table(key, entries) for key, entries in optional.items() if entries)
    sections.append(_table("files", install.files))
    return ",\n".join(sections) + "\n}"


def _dump_parts(parts: Parts) -> dict[str, Any]:
    fields = {
        "only": parts.only,
        "skip": parts.skip,
        "into": parts.into,
        "without_furniture": parts.without_furniture,
        "stamps": parts.stamps,
    }
    return {key: value for key, value in fields.items() if value}


def _table(key: str, entries: Mapping[str, Entry]) -> str:
    rows = (f"  {json.dumps(path)}: {_row(entries[path])}" for path in sorted(entries))
    return f' "{key}": {{\n' + ",\n".join(rows) + "\n }"


def _row(entry: Entry) -> str:
    if entry == Entry(entry.owner, entry.shipped, entry.shipped):  # most rows, and far quicker so
        return f'{{"owner": "{entry.owner}", "shipped": "{entry.shipped.digest}"}}'
    row: dict[str, Any] = {"owner": entry.owner, "shipped": entry.shipped.digest}
    if entry.base != entry.shipped:
        row["base"] = entry.base.digest if entry.base else None
    optional = {
        "executable": entry.executable,
        "overrides": entry.overrides,
        "waiting": _waiting(entry),
        "at": entry.lies_at,
        "claimed": entry.claimed,
        "past": entry.past,
        "joined": entry.joined,
        "yours": entry.yours,
        "closed": entry.closed,
    }
    return json.dumps(row | {key: value for key, value in optional.items() if value})


def _waiting(entry: Entry) -> str | None:
    """The stored word tells only whether the base is a guess. The rest is for people to read."""
    if not entry.waiting:
        return None
    if entry.guessed:
        return "unknown-base"
    return "conflict" if entry.base and not entry.lies_at else "taken"


def parse_record(data: bytes, fetch: Fetch, location: str) -> Record:
    try:
        fields = json.loads(data)
        if fields["format"] > NEWEST_FORMAT:
            raise MosaicError(
                "newer-home",
                f"{location} has format {fields['format']}, and this mosaic reads up to "
                f"{NEWEST_FORMAT}. Install the newer mosaic that wrote it.",
            )
        listed = [fields] if fields["format"] < 2 else fields["frameworks"]
        installs = {each["name"] or "": _install(each, fetch) for each in listed}
        if len(installs) < len(listed) or (len(installs) > 1 and "" in installs):
            raise ValueError("each framework needs a name of its own")
    except (ValueError, TypeError, KeyError, AttributeError, RecursionError) as error:
        raise damaged(location, f"{type(error).__name__}: {error}") from error
    return Record(installs)


def _install(fields: dict[str, Any], fetch: Fetch) -> Install:
    def entries(rows: dict[str, Any]) -> dict[str, Entry]:
        return {path: _entry(row, fetch) for path, row in rows.items()}

    install = Install(
        name=fields["name"],
        version=fields["version"],
        source=fields["source"],
        manifest=fields["manifest"],
        answers=fields["answers"],
        moved=fields["moved"],
        leftovers=fields["leftovers"],
        retired=entries(fields.get("retired", {})),
        files=entries(fields["files"]),
        withheld=entries(fields.get("withheld", {})),
        parts=_parts(fields),
    )
    _check(install)
    return install


def _parts(fields: dict[str, Any]) -> Parts:
    only, skip, into = fields.get("only", []), fields.get("skip", []), fields.get("into", "")
    if not (isinstance(only, list) and isinstance(skip, list) and into[-1:] in ("", "/")):
        raise TypeError("`only`, `skip` or `into` is not valid")
    without_furniture = bool(fields.get("without_furniture"))
    return Parts(tuple(only), tuple(skip), into, without_furniture, fields.get("stamps", {}))


def _entry(row: dict[str, Any], fetch: Fetch) -> Entry:
    shipped = Blob(row["shipped"], fetch)
    if row["owner"] not in OWNERS or not str.isalnum(shipped.digest):
        raise ValueError(f"bad entry {row}")
    if len(row) == 2:
        return Entry(row["owner"], shipped, shipped)
    if row.keys() - _ENTRY_KEYS or row.get("waiting") not in (None, *_WAITING):
        raise ValueError(f"bad entry {row}")
    base = row.get("base", shipped.digest)
    return Entry(
        owner=row["owner"],
        shipped=shipped,
        base=Blob(base, fetch) if base else None,
        executable=row.get("executable", False),
        overrides=row.get("overrides"),
        waiting=bool(row.get("waiting")),
        guessed=row.get("waiting") == "unknown-base",
        lies_at=row.get("at"),
        claimed=row.get("claimed", False),
        past=tuple(row.get("past", ())),
        joined=bool(row.get("joined")),
        yours=tuple(map(str, row.get("yours", ()))),
        closed=bool(row.get("closed")),
    )


def _check(install: Install) -> None:
    """A record can arrive through a dotfiles repo, so none of its paths is taken on trust."""
    paths = [
        *install.files,
        *install.retired,
        *install.withheld,
        *install.leftovers.keys(),
        *install.leftovers.values(),
    ]
    paths += (path.removesuffix("/") for path in install.moved.keys())  # noqa: SIM118
    parts = install.parts
    paths += (path for path in parts.only if path != ".")
    paths += (*parts.skip, *parts.stamps.values(), *filter(None, [parts.into[:-1]]))
    entries = [*install.files.values(), *install.withheld.values()]
    paths += (entry.lies_at for entry in entries if entry.lies_at)
    paths += (entry.overrides for entry in entries if entry.overrides)
    for path in paths:
        if not is_inside(path):
            raise ValueError(f"{path} leads out of the home")
    texts = [install.name or "", install.version or "", *install.answers.values()]
    tables = [install.source, install.manifest]
    if not all(isinstance(t, str) for t in texts) or not all(isinstance(t, dict) for t in tables):
        raise TypeError("a value has the wrong type")
