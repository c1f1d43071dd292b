"""The whole record, as this machine's folder and snapshots hold it, and as format 1 had it."""

import json
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from mosaic_install.errors import MosaicError
from mosaic_install.home.files import Blob, LocalText, is_inside
from mosaic_install.home.record import OWNERS, Entry, Install, Level, Parts, Record, damaged
from mosaic_install.text.keys import BACKS, Back, KeyStep, is_key

NEWEST_FORMAT = 2
UNFILLED = "unfilled"
"""Starts the digest of a text that is known only by its template, until that is filled in."""

Fetch = Callable[[str], bytes]
"""Gives the text that has a digest."""
Row = dict[str, Any]

_ENTRY_KEYS = {"owner", "shipped", "base", "executable", "overrides", "waiting", "at"}
_ENTRY_KEYS |= {"claimed", "past", "joined", "yours", "closed", "ignored", "keys"}
_as_json = json.JSONEncoder(check_circular=False).encode
_WAITING = ("conflict", "unknown-base", "taken", "script", "blocked")


def dump_record(record: Record, shared: Mapping[str, str] = {}) -> bytes | None:
    """None if it is empty. `shared` has the digests of the committed files that it goes with."""
    if not record.installs:
        return None
    installs = (
        dump_install(each, _local_fields(each), row_of) for each in record.installs.values()
    )
    listed = ",\n".join(installs)
    return (
        f'{{"format": 2, "shared": {json.dumps(shared)}, "frameworks": [\n{listed}\n]}}\n'.encode()
    )


def _local_fields(install: Install) -> dict[str, Any]:
    level = install.ignored_level
    optional = {
        "former_secrets": install.former_secrets,
        "doubted": install.doubted,
        "ignored_level": level
        and {"version": level.version, "layers": level.layers, "migrations": level.migrations},
    }
    fields = {"answers": install.answers, **{key: each for key, each in optional.items() if each}}
    return (
        fields if install.former_paths is None else {**fields, "former_paths": install.former_paths}
    )


def dump_install(install: Install, more: Mapping[str, Any], row: Callable[[Entry], Row]) -> str:
    """JSON with a line for each file, so that it merges, and its diffs are readable."""
    parts = install.parts
    optional = {
        "revisions": install.revisions,
        "pinned": install.pinned,
        "only": parts.only,
        "skip": parts.skip,
        "into": parts.into,
        "without_furniture": parts.without_furniture,
        "stamps": parts.stamps,
    }
    has_migrations = install.migrations is not None and _names_migrations(install.manifest)
    head = {
        "name": install.name,
        "version": install.version,
        "order": install.order,
        "source": install.source,
        "manifest": install.manifest,
        "moved": install.moved,
        "leftovers": install.leftovers,
        **{key: value for key, value in optional.items() if value},
        **({"migrations": install.migrations} if has_migrations else {}),
        **more,
    }
    sections = [json.dumps(head, indent=1, sort_keys=True).removesuffix("\n}")]
    tables = {"retired": install.retired, "withheld": install.withheld}
    sections += (_table(key, entries, row) for key, entries in tables.items() if entries)
    sections.append(_table("files", install.files, row))
    return ",\n".join(sections) + "\n}"


def _table(key: str, entries: Mapping[str, Entry], row: Callable[[Entry], Row]) -> str:
    def line(entry: Entry) -> str:
        if entry.is_plain:  # most rows, and far quicker so
            return f'{{"owner": "{entry.owner}", "shipped": "{entry.shipped.digest}"}}'
        return _as_json(row(entry))

    lines = (f"  {_as_json(path)}: {line(entries[path])}" for path in sorted(entries))
    return f' "{key}": {{\n' + ",\n".join(lines) + "\n }"


def _named(text: Blob) -> object:
    if not isinstance(text, LocalText):
        return text.digest
    return {"text": text.digest, "template": text.shareable and text.shareable.digest}


def row_of(entry: Entry, named: Callable[[Blob], object] = _named) -> Row:
    row: Row = {"owner": entry.owner, "shipped": named(entry.shipped)}
    if entry.base != entry.shipped:
        row["base"] = entry.base and named(entry.base)
    optional = {
        "executable": entry.executable,
        "overrides": entry.overrides,
        "waiting": _waiting(entry),
        "at": entry.lies_at,
        "keys": [step if step.back else step[:2] for step in entry.key_steps],
        "claimed": entry.claimed,
        "past": entry.past,
        "joined": entry.joined,
        "yours": entry.yours,
        "closed": entry.closed,
        "ignored": entry.ignored,
    }
    return row | {key: value for key, value in optional.items() if value}


def _waiting(entry: Entry) -> str | None:
    """The stored word tells only whether the base is a guess. The rest is for people to read."""
    if not entry.waiting:
        return None
    if entry.guessed:
        return "unknown-base"
    return "conflict" if entry.base and not entry.lies_at else "taken"


@contextmanager
def parsing(location: str) -> Iterator[None]:
    """Blame a file for whatever is malformed."""
    try:
        yield
    except (ValueError, TypeError, KeyError, AttributeError, RecursionError) as error:
        raise damaged(location, f"{type(error).__name__}: {error}") from error


def parse_fields(data: bytes, location: str) -> dict[str, Any]:
    with parsing(location):
        fields: dict[str, Any] = json.loads(data)
        if fields["format"] > NEWEST_FORMAT:
            raise MosaicError(
                "newer-home",
                f"{location} has format {fields['format']}, and this mosaic reads up to "
                f"{NEWEST_FORMAT}. Install the newer mosaic that wrote it.",
            )
    return fields


def parse_record(data: bytes, fetch: Fetch, location: str) -> Record:
    return record_from_json(parse_fields(data, location), fetch, location)


def record_from_json(fields: dict[str, Any], fetch: Fetch, location: str) -> Record:
    with parsing(location):
        if fields["format"] < 2:
            listed = [_from_format_1(install_from_json(fields, fetch))]
        else:
            listed = [install_from_json(each, fetch) for each in fields["frameworks"]]
    return Record({install.name or "": install for install in listed})


def _from_format_1(install: Install) -> Install:
    """Format 1 kept no templates, so a text that may have been filled in stays on this machine."""
    rules = {rule["path"].removeprefix("./"): rule for rule in install.manifest.get("files", ())}
    replaces = bool(install.manifest.get("replace"))

    def may_be_filled(path: str, entry: Entry) -> bool:
        fitting = (p for p in rules if p == path or (p[-1:] in "/" and path.startswith(p)))
        rule = rules.get(max(fitting, key=len, default=""), {})
        return replaces or bool(rule.get("template", entry.owner in ("generated", "user")))

    def local(text: Blob) -> Blob:
        return LocalText(text.digest, text.fetch)

    files = dict(install.files)
    for path, entry in files.items():
        if may_be_filled(path, entry):
            base = entry.base and local(entry.base)
            files[path] = entry._replace(shipped=local(entry.shipped), base=base)
        elif entry.base and entry.base != entry.shipped and install.answers:  # of another rule
            files[path] = entry._replace(base=local(entry.base))
    return install._replace(files=files, order=1)


def install_from_json(fields: dict[str, Any], fetch: Fetch) -> Install:
    def entries(rows: dict[str, Any]) -> dict[str, Entry]:
        return {path: _entry(row, fetch) for path, row in rows.items()}

    former = fields.get("former_secrets", {})
    migrations = fields.get("migrations", None if _names_migrations(fields["manifest"]) else [])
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
        order=int(fields.get("order", 0)),
        revisions={key: int(count) for key, count in fields.get("revisions", {}).items()},
        pinned=tuple(map(str, fields.get("pinned", ()))),
        former_secrets={key: tuple(map(str, each)) for key, each in former.items()},
        migrations=_migrations(migrations),
        ignored_level=_level(fields["ignored_level"]) if "ignored_level" in fields else None,
        doubted={text: str(key) for text, key in fields.get("doubted", {}).items()},
        former_paths=tuple(map(str, fields["former_paths"])) if "former_paths" in fields else None,
    )
    _check(install)
    return install


def _names_migrations(manifest: Mapping[str, Any]) -> bool:
    return "migrations" in manifest.get("framework", ())


def _migrations(rows: list[Row] | None) -> tuple[Row, ...] | None:
    """Their steps are checked when they are used."""
    if rows is None:
        return None
    kinds = {"layer": str, "version": int, "release": str, "steps": list}
    if not all(isinstance(row[key], kind) for row in rows for key, kind in kinds.items()):
        raise TypeError("a migration is not valid")
    return tuple(rows)


def _level(fields: Row) -> Level:
    layers = {name: int(version) for name, version in fields["layers"].items()}
    return Level(fields["version"], layers, _migrations(fields["migrations"]))


def _parts(fields: dict[str, Any]) -> Parts:
    only, skip, into = fields.get("only", []), fields.get("skip", []), fields.get("into", "")
    if not (isinstance(only, list) and isinstance(skip, list) and into[-1:] in ("", "/")):
        raise TypeError("`only`, `skip` or `into` is not valid")
    without_furniture = bool(fields.get("without_furniture"))
    return Parts(tuple(only), tuple(skip), into, without_furniture, fields.get("stamps", {}))


def _text(name: Any, fetch: Fetch) -> Blob:
    if isinstance(name, str):
        if not name.isalnum():
            raise ValueError(f"bad digest {name}")
        return Blob(name, fetch)
    template = name["template"] and _text(name["template"], fetch)
    own = name.get("text") or UNFILLED + (name["template"] or "")
    return LocalText(_text(own, fetch).digest, fetch, template)


def _entry(row: Row, fetch: Fetch) -> Entry:
    if row["owner"] not in OWNERS:
        raise ValueError(f"bad entry {row}")
    shipped = _text(row["shipped"], fetch)
    if len(row) == 2:
        return Entry(row["owner"], shipped, shipped)
    if row.keys() - _ENTRY_KEYS or row.get("waiting") not in (None, *_WAITING):
        raise ValueError(f"bad entry {row}")
    return Entry(
        owner=row["owner"],
        shipped=shipped,
        base=row["base"] and _text(row["base"], fetch) if "base" in row else shipped,
        executable=row.get("executable", False),
        overrides=row.get("overrides"),
        waiting=bool(row.get("waiting")),
        guessed=row.get("waiting") == "unknown-base",
        lies_at=row.get("at"),
        key_steps=tuple(_key_step(*pair) for pair in row.get("keys", ())),
        claimed=row.get("claimed", False),
        past=tuple(row.get("past", ())),
        joined=bool(row.get("joined")),
        yours=tuple(map(str, row.get("yours", ()))),
        closed=bool(row.get("closed")),
        ignored=bool(row.get("ignored")),
    )


def _key_step(old: str, new: str, back: Back = "") -> KeyStep:
    if not (is_key(old) and (new == "" or is_key(new)) and back in BACKS):
        raise ValueError(f"bad key {old}")
    return KeyStep(old, new, back)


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
