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

    def to_json(self) -> dict[str, Any]:
        return {
            "start": self.start,
            "route": self.route,
            "seed": self.seed,
            "failures": [{"check": f.check, "message": f.message} for f in self.failures],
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
