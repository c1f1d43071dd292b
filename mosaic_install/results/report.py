"""What a command that writes did, or would do."""

import json
from typing import TYPE_CHECKING, Any, NamedTuple

if TYPE_CHECKING:
    from mosaic_install.results.preview import Preview

RESOLVABLE = (
    "blocked",
    "clash",
    "conflict",
    "leftover",
    "parked",
    "ready",
    "retired",
    "reworded",
    "script",
    "taken",
    "unknown-base",
    "unreviewed",
)
"""The kinds of open item that `resolve` settles."""
DISUSED = ("leftover", "parked", "retired")
"""Those whose file the framework no longer reads."""


class OpenItem(NamedTuple):
    path: str
    kind: str
    reason: str
    next: str
    """The command that settles it."""
    framework: str | None = None

    def to_json(self) -> dict[str, Any]:
        return {
            "path": self.path,
            "kind": self.kind,
            "next": self.next,
            "reason": self.reason,
            "framework": self.framework,
        }


class FrameworkChange(NamedTuple):
    name: str | None
    from_version: str | None
    to_version: str | None
    stays: bool = True
    """Whether it is installed after the run."""

    def to_json(self) -> dict[str, Any]:
        return {"name": self.name, "from": self.from_version, "to": self.to_version}


class LayerChange(NamedTuple):
    name: str
    from_version: str | None
    to_version: str
    migrations: tuple[str, ...]

    def to_json(self) -> dict[str, Any]:
        return {
            "name": self.name,
            "from": self.from_version,
            "to": self.to_version,
            "migrations": list(self.migrations),
        }


class Gist(NamedTuple):
    """What a short report says in place of a reason. Many files can share it."""

    text: str
    is_task: bool = False
    """It leaves the user work, so even the shortest report names each file."""


class FileChange(NamedTuple):
    path: str
    from_path: str | None
    owner: str
    action: str
    reason: str
    yours: bool
    """Whether this is about something that the user wrote or did."""
    framework: str | None = None
    gist: Gist | None = None

    @property
    def is_task(self) -> bool:
        return self.gist is not None and self.gist.is_task

    def to_json(self) -> dict[str, Any]:
        return {
            "path": self.path,
            "from": self.from_path,
            "owner": self.owner,
            "action": self.action,
            "reason": self.reason,
            "framework": self.framework,
        }


class Adopted(NamedTuple):
    release: str | None
    certainty: str
    matched: int
    files: int

    def to_json(self) -> dict[str, Any]:
        return {
            "release": self.release,
            "certainty": self.certainty,
            "matched": self.matched,
            "files": self.files,
        }


class Finding(NamedTuple):
    kind: str
    path: str | None
    message: str
    problem: bool

    def to_json(self) -> dict[str, Any]:
        return {
            "kind": self.kind,
            "path": self.path,
            "message": self.message,
            "problem": self.problem,
        }


class Content(NamedTuple):
    """What a path holds after a run. `data` is None when the file is removed."""

    path: str
    data: bytes | None
    mode: int = 0
    link: str | None = None
    """Set when the path is a symlink, whose target then has the data and the mode."""

    def __repr__(self) -> str:
        """The data is left out, since reports get logged and a file may hold a secret."""
        return f"Content({self.path!r}, ...)"


class Row(NamedTuple):
    label: str
    text: str
    details: tuple[str, ...] = ()
    notable: bool = True
    """Whether a short report may show it."""


class Section(NamedTuple):
    """A part of a report that an extension writes."""

    key: str
    """Where it stands in the report's JSON."""
    title: str
    summary: tuple[str, ...]
    rows: tuple[Row, ...]
    json: str
    """All of it, for programs."""

    def __repr__(self) -> str:
        """The rows are left out, since they quote the user's files."""
        return f"Section({self.key!r}, ...)"


class Report(NamedTuple):
    command: str
    home: str
    dry_run: bool
    changed: bool = False
    snapshot: str | None = None
    framework: str | None = None
    from_version: str | None = None
    to_version: str | None = None
    """These three are set when the run is about one framework."""
    frameworks: tuple[FrameworkChange, ...] = ()
    installed: bool = False
    """Whether the home has a record, before the run or after it."""
    first_install: bool = False
    runtimes: tuple[str, ...] = ()
    """The harnesses that can take the contract, when the run brings the home its first ones."""
    layers: tuple[LayerChange, ...] = ()
    files: tuple[FileChange, ...] = ()
    contents: tuple[Content, ...] = ()
    open: tuple[OpenItem, ...] = ()
    notes: tuple[str, ...] = ()
    sections: tuple[Section, ...] = ()
    preview: "Preview | None" = None
    """Set when a release brings something new."""
    adopted: Adopted | None = None
    diff: str | None = None
    findings: tuple[Finding, ...] | None = None
    offered: bool = False
    """From `doctor`: there are repairs, and it was not told to make them."""
    unread: str | None = None
    """From `link`: why the harness would not read the file."""
    is_errand: bool = False
    """The run is about no release, and leaves the open items as they are."""

    @property
    def needs_user(self) -> bool:
        has_problem = any(finding.problem for finding in self.findings or ())
        return bool(self.open or self.offered or self.unread or has_problem)

    def to_json(self) -> dict[str, Any]:
        data = {
            "dry_run": self.dry_run,
            "snapshot": self.snapshot,
            "changed": self.changed,
            "frameworks": [framework.to_json() for framework in self.frameworks],
            "layers": [layer.to_json() for layer in self.layers],
            "files": [file.to_json() for file in self.files],
            "open": [item.to_json() for item in self.open],
            "adopted": self.adopted.to_json() if self.adopted else None,
            "notes": list(self.notes),
        }
        data |= {section.key: json.loads(section.json) for section in self.sections}
        if self.preview:
            data["preview"] = self.preview.to_json()
        if self.diff is not None:
            data["diff"] = self.diff
        if self.findings is not None:
            data["findings"] = [finding.to_json() for finding in self.findings]
        return data
