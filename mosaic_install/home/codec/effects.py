"""A run's effects, as a snapshot's `snapshot.json` and inside the journal."""

import json
from typing import Any

from mosaic_install.home.effects import Effects, Fingerprint, RecordChange, Transition
from mosaic_install.home.files import digest


def dump_index(effects: Effects) -> bytes:
    return json.dumps(effects_to_json(effects)).encode() + b"\n"


def parse_index(data: bytes) -> Effects:
    return effects_from_json(json.loads(data))


def seal_of(index: bytes) -> str:
    """What the history knows a snapshot by."""
    return digest(index)


def effects_to_json(effects: Effects) -> dict[str, Any]:
    record = effects.record
    fields = {
        "changes": {
            path: [fingerprint_to_json(change.before), fingerprint_to_json(change.after)]
            for path, change in effects.changes.items()
        },
        "moves": effects.moves,
        "made": effects.made,
        "removed": effects.removed,
        "record": record and [record.old, record.new, record.release, record.changed_signers],
        "kept": {path: fingerprint_to_json(each) for path, each in effects.untouched.items()},
    }
    optional = {"typed": effects.typed, "suffix": effects.suffix or None}
    return fields | {key: value for key, value in optional.items() if value is not None}


def effects_from_json(fields: dict[str, Any]) -> Effects:
    record = None
    if fields["record"]:
        old, new, release, changed_signers = fields["record"]
        record = RecordChange(old=old, new=new, release=release, changed_signers=changed_signers)
    return Effects(
        changes={
            path: Transition(
                before=before and fingerprint_from_json(before),
                after=after and fingerprint_from_json(after),
            )
            for path, (before, after) in fields["changes"].items()
        },
        moves=fields["moves"],
        made=fields["made"],
        removed=fields["removed"],
        record=record,
        untouched={path: fingerprint_from_json(row) for path, row in fields["kept"].items()},
        typed=fields.get("typed"),
        suffix=fields.get("suffix", ""),
    )


def fingerprint_to_json(known: Fingerprint | None) -> list[Any] | None:
    return [known.digest, known.mode, known.link, *(known.ids or ())] if known else None


def fingerprint_from_json(row: list[Any]) -> Fingerprint:
    text_digest, mode, link, *ids = row
    return Fingerprint(
        digest=text_digest, mode=mode, link=link, ids=(ids[0], ids[1]) if ids else None
    )
