"""What the authors' commands make and find."""

from typing import Any, NamedTuple


class NewFramework(NamedTuple):
    dry_run: bool
    manifest: str
    """The path of the manifest."""
    text: str
    installs: tuple[str, ...]
    left_out: tuple[str, ...]
    history: str
    migrations: str
    """The folders for past releases and for migrations."""

    def to_json(self) -> dict[str, Any]:
        return {
            "dry_run": self.dry_run,
            "manifest": self.manifest,
            "text": self.text,
            "installs": list(self.installs),
            "left_out": list(self.left_out),
        }


class RecordedRelease(NamedTuple):
    dry_run: bool
    version: str
    path: str
    previous: str | None
    files: tuple[str, ...]

    @property
    def changed(self) -> bool:
        return bool(self.files)

    def to_json(self) -> dict[str, Any]:
        return {
            "dry_run": self.dry_run,
            "changed": self.changed,
            "version": self.version,
            "path": self.path,
            "previous": self.previous,
            "files": list(self.files),
        }


class LintFinding(NamedTuple):
    check: str
    path: str
    line: int | None
    message: str

    def to_json(self) -> dict[str, Any]:
        return {"check": self.check, "path": self.path, "line": self.line, "message": self.message}


class LintReport(NamedTuple):
    folder: str
    files: int
    findings: tuple[LintFinding, ...]

    @property
    def ok(self) -> bool:
        return not self.findings

    def to_json(self) -> dict[str, Any]:
        return {"ok": self.ok, "findings": [finding.to_json() for finding in self.findings]}
