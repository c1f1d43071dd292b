"""The history's entries, and `head.json`."""

import json
from typing import Any

from mosaic_install.home.run import Head, Prunable, Role, Run, UndoData

_ROLES: dict[str, Role] = {
    "init": "milestone",
    "add": "milestone",
    "upgrade": "milestone",
    "remove": "milestone",
    "doctor": "milestone",
    "uninstall": "milestone",
    "rollback": "rollback",
    "recovery": "recovery",
    "resolve": "choices",
    "rules add": "own words",
}


def _role(stored: Role | None, command: str) -> Role:
    """An older entry has a run's role only as the name of its command."""
    return stored or _ROLES.get(command, "minor")


def dump_run(run: Run) -> bytes:
    fields = {
        "number": run.number,
        "time": run.time,
        "command": run.command,
        "role": run.role,
        **({"framework": run.framework} if run.framework else {}),
        "old": run.old,
        "new": run.new,
        "files": run.files,
        "snapshot": run.snapshot,
        "seal": run.seal,
        "migration": run.migration,
        "undoes": run.undoes,
        "previous": run.previous,
    }
    return json.dumps(fields).encode() + b"\n"


def parse_run(data: bytes) -> Run:
    fields = json.loads(data)
    return Run(
        number=fields["number"],
        time=fields["time"],
        command=fields["command"],
        role=_role(fields.get("role"), fields["command"]),
        framework=fields.get("framework"),  # format 1 has none
        old=fields["old"],
        new=fields["new"],
        files=fields["files"],
        snapshot=fields["snapshot"],
        seal=fields["seal"],
        migration=fields["migration"],
        undoes=fields["undoes"],
        previous=fields["previous"],
    )


def dump_head(head: Head) -> bytes:
    snapshots = [[each.name, each.seal, each.command] for each in head.snapshots]
    roles = {each.name: each.role for each in head.snapshots}
    fields = {"number": head.number, "hash": head.hash, "snapshots": snapshots, "roles": roles}
    if head.undo_data:
        fields["undo_data"] = [[each.seal, each.size] for each in head.undo_data]
    return json.dumps(fields).encode() + b"\n"


def parse_head(fields: dict[str, Any]) -> Head:
    """Raises KeyError, TypeError or ValueError for one that is malformed."""
    roles = dict(fields.get("roles", {}))
    return Head(
        number=int(fields["number"]),
        hash=str(fields["hash"]),
        snapshots=[
            Prunable(str(name), str(seal), str(command), _role(roles.get(name), str(command)))
            for name, seal, command in fields["snapshots"]
        ],
        undo_data=[UndoData(str(seal), int(size)) for seal, size in fields.get("undo_data", ())],
    )
