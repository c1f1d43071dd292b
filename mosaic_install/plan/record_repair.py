"""Making one record of the two that git has mixed, or of one whose texts are damaged.

Each framework takes the later of its releases. Each file takes, of the bases that either side gives
it, the one that it descends from, so the rest of the repair can bring it what it still lacks.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence

from mosaic_install.errors import MosaicError
from mosaic_install.home.codec.record import UNFILLED, parse_fields, record_from_json
from mosaic_install.home.codec.shared import Shared, parse_shared
from mosaic_install.home.files import Blob, File, LocalText, digest
from mosaic_install.home.paths import RECORD
from mosaic_install.home.record import Entry, Install, Record, Stored
from mosaic_install.home.unknown import UNKNOWN_TEXT
from mosaic_install.home.view import Home
from mosaic_install.opening.refilling import completed
from mosaic_install.opening.stored import (
    CONFLICT_MARKER,
    CONFLICTED,
    install_paths,
    keep_out_of_private,
    load_local,
    local_install,
)
from mosaic_install.release.versions import version_key
from mosaic_install.sources.source import Source

_HUNK = rb"(?ms)^<{N} [^\n]*\n(?P<ours>.*?)(?:^\|{N} .*?)?^={N}\r?\n(?P<theirs>.*?)^>{N} [^\n]*\n?"
_HEADER = re.compile(rb"^([0-9a-f]{40}) (\d{1,9})\n", re.MULTILINE)


def mend_record(home: Home, sources: Iterable[Source] = ()) -> None:
    """Make this view show the repaired record. The sources may have texts that it has lost."""
    texts = _salvaged(home)
    for source in sources:
        for release in (source.release, *source.past()):
            shipped = (file.blob.shareable for file in release.files.values())
            texts |= {b.digest: b.read() for b in shipped if b and b.digest not in texts}
    sides: dict[str, list[Install]] = defaultdict(list)
    for install in _sides(home, texts):
        sides[install.name or ""].append(install)
    if "" in sides and len(sides) > 1:  # one side has since named it
        nameless = sides.pop("")
        first = min(sides, key=lambda name: sides[name][0].order)
        sides[first] += (each._replace(name=first) for each in nameless)
    installs = sorted((_joined(home, each) for each in sides.values()), key=lambda i: i.order)
    record = Record({install.name or "": install for install in installs})
    home.stored, home.record = Stored(record, is_current=False, is_repaired=True), record


def is_sound(home: Home) -> bool:
    try:
        record = home.record
    except MosaicError as error:
        if error.kind != CONFLICTED:
            raise
        return False
    try:
        for blob in record.blobs().values():
            blob.read()
    except MosaicError:
        return False
    return True


def _versions(data: bytes) -> list[bytes]:
    """A file as each side of its conflicts has it."""
    opening = re.search(rb"(?m)^(<{7,}) ", data)  # git makes it longer for a renamed file
    hunk = _HUNK.replace(b"N", b"%d" % len(opening[1] if opening else b"<" * 7))
    sides = (re.sub(hunk, side, data) for side in (rb"\g<ours>", rb"\g<theirs>"))
    return list(dict.fromkeys(sides))


def _salvaged(home: Home) -> dict[str, bytes]:
    """Every text that is still whole in some file of texts, by digest."""
    texts = {}
    for place in home.packs():
        with open(place, "rb") as stream:
            data = stream.read()
        for version in dict.fromkeys([data, *_versions(data)]):
            for header in _HEADER.finditer(version):
                text = version[header.end() : header.end() + int(header[2])]
                if digest(text) == header[1].decode():
                    texts[header[1].decode()] = text
    return texts


def _sides(home: Home, texts: dict[str, bytes]) -> Iterator[Install]:
    """Each framework, as each side has it."""
    fetch = texts.__getitem__
    for data in _versions(home.data(RECORD) or b'{"format": 2}'):
        fields = parse_fields(data, home.place(RECORD))
        if fields["format"] < 2:
            for install in record_from_json(fields, fetch, home.place(RECORD)).installs.values():
                keep_out_of_private(home, install, RECORD)
                yield _without_lost(home, install, texts)
    local, _ = load_local(home)
    for path in install_paths(home):
        versions = [
            parse_shared(d, fetch, home.place(path)) for d in _versions(home.data(path) or b"")
        ]
        name = versions[0].install.name  # each side may have named a nameless framework its own way
        for shared in versions:
            keep_out_of_private(home, shared.install, path)
            install = _without_lost(home, shared.install._replace(name=name), texts)
            shared = Shared(install, shared.answered)
            own = local_install(local, shared)
            yield completed(home, shared, own and _without_lost(home, own, texts))


def _without_lost(home: Home, install: Install, texts: dict[str, bytes]) -> Install:
    """With the salvaged texts. One that is lost may still be a live file's."""

    def found(text: Blob) -> Blob | None:
        template = text.shareable
        if template and template.digest not in texts:
            return None
        template = template and Blob(template.digest, texts.__getitem__)
        if not isinstance(text, LocalText):
            return template
        is_whole = text.digest in texts or text.digest.startswith(UNFILLED)
        return LocalText(text.digest, texts.__getitem__, template) if is_whole else None

    def mended(path: str, entry: Entry) -> Entry:
        if any(text.digest not in texts for text in entry.texts()):
            live = home.read(entry.lies_at or path)
            texts.update({digest(live.data): live.data} if isinstance(live, File) else {})
        base = entry.base and found(entry.base)
        is_lost = bool(entry.base and not base)
        return entry._replace(
            shipped=found(entry.shipped) or UNKNOWN_TEXT,
            base=base,
            guessed=entry.guessed or is_lost,
        )

    def table(entries: Mapping[str, Entry]) -> dict[str, Entry]:
        return {path: mended(path, entry) for path, entry in entries.items()}

    files, retired, withheld = map(table, (install.files, install.retired, install.withheld))
    return install._replace(files=files, retired=retired, withheld=withheld)


def _joined(home: Home, sides: Sequence[Install]) -> Install:
    oldest_first = sorted(sides, key=lambda each: version_key(each.version))
    latest = oldest_first[-1]
    files = {
        path: _entry(home, path, [each.files[path] for each in oldest_first if path in each.files])
        for path in latest.files
    }
    others = oldest_first[:-1]
    return latest._replace(
        files=files,
        answers={key: answer for each in oldest_first for key, answer in each.answers.items()},
        leftovers={path: to for each in oldest_first for path, to in each.leftovers.items()},
        retired={
            **{p: e for each in others for p, e in each.retired.items() if p not in files},
            **latest.retired,
        },
    )


def _entry(home: Home, path: str, sides: Sequence[Entry]) -> Entry:
    """`sides` has the oldest first, which wins a tie: from there a merge can lose nothing."""
    latest, live = sides[-1], home.read(sides[-1].lies_at or path)
    if not isinstance(live, File):
        return latest
    known = [text.read() for entry in sides for text in (entry.shipped, entry.base) if text]
    if CONFLICT_MARKER.search(live.data) and not any(map(CONFLICT_MARKER.search, known)):
        raise MosaicError(
            CONFLICTED,
            f"{home.place(path)} holds a conflict that git left. Nothing was changed. Settle it, "
            f"then run `{home.command('doctor', '--yes')}`, which repairs the record.",
        )
    lines = set(live.data.splitlines())

    def distance(entry: Entry) -> float:
        if not entry.base:
            return float("inf")
        return len(lines.symmetric_difference(entry.base.read().splitlines()))

    nearest = min(sides, key=distance)
    if nearest.shipped == latest.shipped:
        return nearest._replace(owner=latest.owner, overrides=latest.overrides)
    is_behind = nearest.base != latest.shipped and latest.owner != "user"
    return latest._replace(base=nearest.base, guessed=nearest.guessed, waiting=is_behind)
