"""Typed settings: the rows of a table in the law with the columns Setting, Kind and Default."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from mosaic_install.agents.inline import bare_cells, slug
from mosaic_install.agents.law.clauses import clause_id
from mosaic_install.errors import MosaicError
from mosaic_install.text.visible import prose_lines

KINDS = ("floor", "ceiling", "choice")
_NUMBER = r"(?![1-9]\d{0,2}\.\d{3}$)(?:\d{1,3}(?:,\d{3})+|\d+)(?:\.\d+)?"
"""Not -1, which may mean no limit, nor 1.000, which may be one or a thousand."""
_RANGE = r"(\d+)\.\.(\d*)"


class Setting(NamedTuple):
    name: str
    kind: str
    default: str
    allowed: tuple[str, ...]
    clause: str
    path: str
    line: int

    def read(self, typed: str) -> str | None:
        """A value in its usual spelling, or None if this setting cannot have it."""
        if self.kind == "choice":
            return next((choice for choice in self.allowed if slug(choice) == slug(typed)), None)
        typed = typed.rstrip("% ")
        if not re.fullmatch(_NUMBER, typed):
            return None
        number, (lowest, highest) = typed.replace(",", ""), self._range
        return number if float(lowest) <= float(number) <= float(highest or "inf") else None

    @property
    def _range(self) -> tuple[str, str]:
        """The least and the most that a number may be. The most is empty if there is none."""
        found = re.fullmatch(_RANGE, "".join(self.allowed))
        return (found[1], found[2]) if found else ("0", "")

    def relaxes(self, value: str, bound: str) -> bool:
        if self.kind == "choice":
            return False
        return float(value) < float(bound) if self.kind == "floor" else float(value) > float(bound)

    def objection(self, typed: str, bound: str) -> str | None:
        """Why a lower layer may not give this value, where `bound` holds."""
        value = self.read(typed)
        if value is None:
            if self.kind == "choice":
                return f"{self.name} takes one of {', '.join(self.allowed)}"
            lowest, highest = self._range
            end = f"to {highest}" if highest else "up"
            return f"{self.name} takes a plain number, from {lowest} {end}"
        if self.relaxes(value, bound):
            return f"it relaxes {self.name}, whose {self.kind} is {bound}"
        return None


def parse_settings(text: str, path: str) -> list[Setting]:
    """The settings that a file of the law declares. A row that makes no sense is an error."""
    return [_setting(row, path, line) for line, row in _rows(text)] if "|" in text else []


def _rows(text: str) -> Iterator[tuple[int, dict[str, str]]]:
    columns: list[str] = []
    for number, line in prose_lines(text):  # by line, since a table may be inside a list item
        if "|" not in line:
            columns = []
        elif not columns:
            columns = [cell.lower() for cell in bare_cells(line)]
        elif {"setting", "kind", "default"} <= set(columns) and line.strip("|-: \t"):
            yield number, dict(zip(columns, bare_cells(line), strict=False))


def _setting(row: dict[str, str], path: str, line: int) -> Setting:
    allowed = tuple(filter(None, map(str.strip, row.get("allowed", "").split(","))))
    name, kind = slug(row.get("setting", "")), row.get("kind", "").lower()
    setting = Setting(name, kind, "", allowed, clause_id(row.get("clause", "")), path, line)
    if not name:
        fault = "the setting has no name"
    elif kind not in KINDS:
        fault = f"the kind of {name} must be one of {', '.join(KINDS)}"
    elif (default := setting.read(row.get("default", ""))) is None:
        fault = f"the default of {name} must be " + ("allowed" if allowed else "a number")
    else:
        return setting._replace(default=default)
    raise MosaicError(
        "settings", f"{path}, line {line}: {fault}. The framework's author must correct that row."
    )
