"""The part of the API that the matrix runs. The API starts the matrix, and hands it this."""

from collections.abc import Callable, Mapping
from typing import Protocol

from mosaic_install.results.question import Question
from mosaic_install.results.report import Report
from mosaic_install.sources.source import Source


class Installing(Protocol):
    def __call__(
        self, *, set: Mapping[str, str], ask: Callable[[Question], str], dry_run: bool
    ) -> Report: ...


class Commands(Protocol):
    @property
    def home(self) -> str: ...

    @property
    def init(self) -> Installing: ...

    @property
    def upgrade(self) -> Installing: ...

    def doctor(self, *, yes: bool, dry_run: bool) -> Report: ...

    def rollback(self, snapshot: str) -> Report: ...

    def uninstall(self) -> Report: ...


Api = Callable[[str, Source], Commands]
"""Gives the commands for a home that takes every release from this source."""
