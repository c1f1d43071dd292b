"""What a release does to the user's policy, standing rules and reasoning framework."""

from collections.abc import Iterable, Iterator
from contextlib import suppress

from mosaic_install.agents.contract.survey import ContractSurvey, survey
from mosaic_install.agents.law.clauses import references
from mosaic_install.agents.law.documents import ContractText
from mosaic_install.agents.law.layout import (
    LAW,
    ORGANISATION,
    ContractPart,
    has_contract,
    layout_of,
)
from mosaic_install.agents.law.model import Law, law_of
from mosaic_install.agents.law.organisation import organisations
from mosaic_install.agents.law.precedence import weigh
from mosaic_install.agents.reasoning.binding import binding
from mosaic_install.agents.reasoning.frameworks import FrameworkFile, catalogue, hidden_newer
from mosaic_install.agents.rules.problems import why_void
from mosaic_install.errors import MosaicError
from mosaic_install.home.record import Install
from mosaic_install.home.view import Home
from mosaic_install.text.encoding import decode, readable


def impact(before: Home, after: Home) -> list[str]:
    new, old = survey(after), _earlier_law(before)
    renamed = _renamed(before, new, old)
    notes = [*_voided(old, new), *_unset(old, new), *_pointers(new.policy, old, new.law, renamed)]
    if new.gathered.rules:
        notes += _rules(old, new, renamed)
    if before.install and (binding(new.documents) or new.layout.has_own_frameworks(after)):
        notes += _reasoning(before, after, new)
    return notes


def _earlier_law(home: Home) -> Law:
    """From the record, so that it is known even where a file is missing or edited."""
    if not has_contract(home):
        return Law({}, {})
    documents = list(_shipped_law(home.installed(), layout_of(home).parts))
    for name, parts, _ in organisations(home):
        shipped = _shipped_law(home.record.installs[name], parts)
        documents += (each._replace(organisation=name) for each in shipped)
    return law_of(documents)


def _shipped_law(install: Install, parts: Iterable[ContractPart]) -> Iterator[ContractText]:
    for part in parts:
        if part.authority in (*LAW, ORGANISATION):
            for path in sorted(filter(part.covers, install.files)):
                text = readable(install.files[path].shipped.read(), path)
                yield ContractText(path, part.authority, text)


def _renamed(before: Home, new: ContractSurvey, old: Law) -> dict[str, str]:
    """The former id of each clause whose pointers a migration has updated."""
    renamed = {}
    for document in new.documents:
        if document.authority == "operator" and not document.edits and before.has(document.path):
            earlier = decode(before.data(document.path) or b"") or ""
            if earlier != document.text:
                pointers = (references(text, bracketed=False) for text in (earlier, document.text))
                for was, now in zip(*pointers, strict=False):
                    if was.line == now.line and was.id != now.id and was.id in old.clauses:
                        renamed[now.id] = was.id
    return renamed


def _voided(old: Law, new: ContractSurvey) -> Iterator[str]:
    already = {ruling.place for ruling in weigh(new.policy, old).void}
    for ruling in weigh(new.policy, new.law).void:
        if ruling.place not in already:
            was, now = (law.settings.get(ruling.entry.name) for law in (old, new.law))
            cause = ruling.void
            if was and now and was.kind == now.kind and now.relaxes(was.default, now.default):
                cause = f"this release tightens the {now.kind} from {was.default} to {now.default}"
            yield f"{ruling.place}: `{ruling.entry.text}` becomes void, because {cause}."


def _unset(old: Law, new: ContractSurvey) -> Iterator[str]:
    """Entries whose setting goes, or the clause that gave it a meaning."""
    for ruling in weigh(new.policy, old).rulings:
        if ruling.entry.value is None:
            continue
        was, now = old.settings[ruling.entry.name], new.law.settings.get(ruling.entry.name)
        said = f"{ruling.place}: `{ruling.entry.text}`"
        if now is None:
            yield f"{said} sets nothing any more, because this release removes that setting."
        elif was.clause in old.clauses and now.clause not in new.law.clauses:
            yield f"{said} belongs to [{was.clause}], which this release removes."


def _pointers(
    prose: list[ContractText], old: Law, new: Law, renamed: dict[str, str]
) -> Iterator[str]:
    for document in prose:
        for clause, line in dict.fromkeys(references(document.text, bracketed=False)):
            if fate := _fate(clause, old, new, renamed):
                place = f"{document.path}:{document.line_in_file(line)}"
                yield f"{place} refers to [{clause}], which this release {fate}."


def _fate(clause: str, old: Law, new: Law, renamed: dict[str, str]) -> str | None:
    former = renamed.get(clause, clause)
    if former not in old.clauses:
        return None
    if clause not in new.clauses:
        return "removes"
    if new.clauses[clause].deprecated and not old.clauses[former].deprecated:
        return "deprecates"
    if old.meaning(former) != new.meaning(clause):
        return "changes"
    return None


def _rules(old: Law, new: ContractSurvey, renamed: dict[str, str]) -> Iterator[str]:
    try:
        rules = new.rules()
    except MosaicError as error:
        yield f"Your standing rules could not be checked against this release. {error}"
        return
    old_values = weigh(new.policy, old).values
    for rule in rules.live:
        name = f"{rule.name} ({rules.path}:{rule.line})"
        for clause in rule.governs:
            if fate := _fate(clause, old, new.law, renamed):
                yield f"{name} governs [{clause}], which this release {fate}."
        cause = why_void(rule, new.law, new.precedence.values)
        if cause and not why_void(rule, old, old_values):
            yield f"{name} becomes void, because {cause}."


def _reasoning(before: Home, after: Home, new: ContractSurvey) -> Iterator[str]:
    bound, places = binding(new.documents), catalogue(after, new.layout)
    earlier = catalogue(before, layout_of(before)) if has_contract(before) else {}
    for name in sorted({*earlier, *places}):
        was = _shipped_text(before, earlier.get(name, []))
        now = _shipped_text(after, places.get(name, []))
        if was == now:
            continue
        if name in places and places[name][0].tier == "user":
            note = None
            with suppress(MosaicError):  # an invalid override still hides the change
                note = hidden_newer(after, places[name])
            if now is not None:
                own = places[name][0].path
                yield note or f"Your {own} hides this release's change to the shipped {name}."
        elif bound and bound.id == name:
            about = f"the reasoning framework {name}, which {bound.path} binds"
            if now is None:
                yield (
                    f"This release removes {about}. No contract can be composed until you bind "
                    f"another, or none. See: {after.command('reasoning', 'list')}"
                )
            elif was is not None:
                show = after.command("reasoning", "show", name)
                yield f"This release changes {about}. See: {show}"


def _shipped_text(home: Home, places: list[FrameworkFile]) -> bytes | None:
    return next((home.data(place.path) for place in places if place.tier == "shipped"), None)
