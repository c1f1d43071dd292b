"""The outcome of the migration matrix."""

from typing import Any, NamedTuple

ROUTES = ("upgrade", "doctor")


class Failure(NamedTuple):
    check: str
    message: str


class Cell(NamedTuple):
    start: str
    route: str
    seed: int | None
    """Of its generated edits, if it has any."""
    failures: tuple[Failure, ...]
    open: tuple[str, ...] = ()
    """The paths of the open items that the home ends with."""
    without_step: tuple[tuple[str, str], ...] = ()
    """Each file and key that the edits set, that the release lacks, and that no step is about."""

    def to_json(self) -> dict[str, Any]:
        return {
            "start": self.start,
            "route": self.route,
            "seed": self.seed,
            "failures": [{"check": f.check, "message": f.message} for f in self.failures],
            "open": list(self.open),
            "without_step": [{"path": path, "key": key} for path, key in self.without_step],
        }


class Matrix(NamedTuple):
    dry_run: bool
    version: str | None
    cells: tuple[Cell, ...]
    updated: tuple[str, ...]

    @property
    def ok(self) -> bool:
        return not any(cell.failures for cell in self.cells)

    def to_json(self) -> dict[str, Any]:
        return {
            "ok": self.ok,
            "dry_run": self.dry_run,
            "version": self.version,
            "cells": [cell.to_json() for cell in self.cells],
            "updated": list(self.updated),
        }
