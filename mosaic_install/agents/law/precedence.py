"""Precedence: which entries of the lower layers hold, and which are void."""

from collections.abc import Iterable
from typing import NamedTuple

from mosaic_install.agents.law.documents import ContractText
from mosaic_install.agents.law.entries import PolicyEntry, find_entries
from mosaic_install.agents.law.layout import LAW, ORGANISATION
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
    imposed: Ruling | None = None
    """The entry of an organisation's that those below it may not relax, or choose again."""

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
    """Each organisation is held to those above it, and the rest to them all.

    Within one rank the strictest floor or ceiling holds, and the last choice.
    """
    lower = [document for document in documents if document.authority not in LAW]
    organisations = dict.fromkeys(each.organisation for each in lower if each.organisation)
    values = {name: SettingValue(each, each.default) for name, each in law.settings.items()}
    rulings: list[Ruling] = []
    for rank in (*organisations, None):
        rulings += (
            _ruling(document, entry, values)
            for document in lower
            if document.organisation == rank
            for entry in find_entries(document.text, law)
        )
        values = {name: _in_force(above, rulings, rank) for name, above in values.items()}
    return Precedence(values, rulings)


def objection(entry: PolicyEntry, values: dict[str, SettingValue]) -> str | None:
    """Why an entry cannot stand beside these values."""
    if entry.value is None:
        return f"it waives [{entry.name}], and no lower layer can"
    above = values[entry.name]
    setting, value, imposed = above.setting, above.value, above.imposed
    cause = setting.objection(entry.value, value)
    offered = setting.read(entry.value)
    if not (imposed and offered):
        return cause
    whose = f"{imposed.document.organisation} ({imposed.place})"
    if setting.kind == "choice" and offered != value:
        return f"{whose} has chosen {value} for {setting.name}"
    return f"{cause}, set by {whose}" if cause and above.source is imposed else cause


def _ruling(document: ContractText, entry: PolicyEntry, above: dict[str, SettingValue]) -> Ruling:
    placed = entry._replace(line=document.line_in_file(entry.line))
    return Ruling(document, placed, _why_void(entry, document.authority, above))


def _why_void(entry: PolicyEntry, authority: str, above: dict[str, SettingValue]) -> str | None:
    if entry.value is not None and authority not in (ORGANISATION, "operator"):
        return f"the {authority} layer cannot set {entry.name}, only operator policy can"
    return objection(entry, above)


def _in_force(above: SettingValue, rulings: list[Ruling], rank: str | None) -> SettingValue:
    """A setting once the entries of one more organisation, or (None) of the rest, are weighed."""
    setting = above.setting
    valid = [
        ruling
        for ruling in rulings
        if ruling.entry.name == setting.name and not (ruling.void or ruling.entry.conditional)
    ]
    value, source = above.value, above.source
    for ruling in (each for each in valid if each.document.organisation == rank):
        offered = setting.read(ruling.entry.value or "")
        only_repeats = above.imposed and offered == above.value
        if offered and not (only_repeats or setting.relaxes(offered, value)):
            value, source = offered, ruling
    differing = (ruling for ruling in valid if setting.read(ruling.entry.value or "") != value)
    return SettingValue(setting, value, source, tuple(differing), source if rank else above.imposed)
