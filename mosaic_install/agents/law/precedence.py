"""Precedence: which entries of the lower layers hold, and which are void."""

from collections.abc import Iterable
from typing import NamedTuple

from mosaic_install.agents.law.documents import ContractText
from mosaic_install.agents.law.entries import PolicyEntry, find_entries
from mosaic_install.agents.law.layout import LAW
from mosaic_install.agents.law.model import Law
from mosaic_install.agents.law.settings import Setting


class Ruling(NamedTuple):
    document: ContractText
    entry: PolicyEntry
    void: str | None
    """Why the entry has no force."""

    @property
    def path(self) -> str:
        return self.document.path

    @property
    def place(self) -> str:
        return f"{self.path}:{self.entry.line}"


class SettingValue(NamedTuple):
    """A setting as it is in force."""

    setting: Setting
    value: str
    source: Ruling | None = None
    """None for the default."""
    outranked: tuple[Ruling, ...] = ()

    @property
    def place(self) -> str:
        return self.source.place if self.source else f"{self.setting.path}:{self.setting.line}"


class Precedence(NamedTuple):
    values: dict[str, SettingValue]
    rulings: list[Ruling]

    @property
    def void(self) -> list[Ruling]:
        return [ruling for ruling in self.rulings if ruling.void]


def weigh(documents: Iterable[ContractText], law: Law) -> Precedence:
    """Of several floors or ceilings the strictest holds, and of several choices the last."""
    rulings = [
        _ruling(document, entry, law)
        for document in documents
        if document.authority not in LAW
        for entry in find_entries(document.text, law)
    ]
    values = {name: _in_force(setting, rulings) for name, setting in law.settings.items()}
    return Precedence(values, rulings)


def objection(entry: PolicyEntry, values: dict[str, SettingValue]) -> str | None:
    """Why an entry cannot stand beside these values."""
    if entry.value is None:
        return f"it waives [{entry.name}], and no lower layer can"
    return values[entry.name].setting.objection(entry.value, values[entry.name].value)


def _ruling(document: ContractText, entry: PolicyEntry, law: Law) -> Ruling:
    placed = entry._replace(line=document.line_in_file(entry.line))
    return Ruling(document, placed, _why_void(entry, document.authority, law))


def _why_void(entry: PolicyEntry, authority: str, law: Law) -> str | None:
    if entry.value is not None and authority != "operator":
        return f"the {authority} layer cannot set {entry.name}, only operator policy can"
    return objection(entry, {name: SettingValue(s, s.default) for name, s in law.settings.items()})


def _in_force(setting: Setting, rulings: list[Ruling]) -> SettingValue:
    valid = [
        ruling
        for ruling in rulings
        if ruling.entry.name == setting.name and not (ruling.void or ruling.entry.conditional)
    ]
    value, source = setting.default, None
    for ruling in valid:
        offered = setting.read(ruling.entry.value or "")
        if offered and not setting.relaxes(offered, value):
            value, source = offered, ruling
    differing = (ruling for ruling in valid if setting.read(ruling.entry.value or "") != value)
    return SettingValue(setting, value, source, tuple(differing))
