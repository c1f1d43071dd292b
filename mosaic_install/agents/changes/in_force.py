"""The texts that a home gives its agents, each with the force that it has."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from mosaic_install.agents.contract import sections
from mosaic_install.agents.contract.compose import runtime_names
from mosaic_install.agents.contract.guides import read_guides
from mosaic_install.agents.contract.own_files import former_folders, guides_in
from mosaic_install.agents.contract.survey import ContractSurvey, survey
from mosaic_install.agents.law.documents import ContractText
from mosaic_install.agents.law.layout import LAW, layout_of
from mosaic_install.agents.law.model import law_of
from mosaic_install.agents.law.precedence import Precedence, weigh
from mosaic_install.agents.reasoning.binding import binding
from mosaic_install.agents.reasoning.frameworks import catalogue, resolve
from mosaic_install.agents.rules.problems import why_void
from mosaic_install.errors import MosaicError
from mosaic_install.home.files import File
from mosaic_install.home.view import Home
from mosaic_install.release.moves import former_paths, stated_moves
from mosaic_install.text.encoding import decode

LEGACY = "legacy"
"""The authority of text in a home without a record, where nothing ranks one file over another."""
REFERENCE = "reference"
"""The authority of a file that is no part of the contract, and that the law names."""
_NO_LINE = 0


class Given(NamedTuple):
    """A text that agents get."""

    document: ContractText
    on_demand: bool = False
    void: frozenset[int] = frozenset()
    """The lines of the file that have a void entry."""


class InForce(NamedTuple):
    texts: Sequence[Given] = ()
    settings: Mapping[str, str] = {}


def by_contract(home: Home) -> InForce:
    """For all runtimes together. Raises if no contract can be composed."""
    found = survey(home, runtime_names(home))
    void: dict[ContractText, set[int]] = {}
    for ruling in found.precedence.void:
        void.setdefault(ruling.document, set()).add(ruling.entry.line)
    texts = [
        Given(each, void=frozenset(void.get(each, ())))
        for each in found.documents
        if each is not found.gathered.rules
    ]
    texts += (*_standing_rules(found), *_reasoning(home, found))
    guides = (each for guide in read_guides(home, found.layout) for each in guide.documents)
    texts += (Given(each, on_demand=True) for each in guides)
    texts += _named_by_law(home, found, {each.document.path for each in texts})
    return InForce(texts, _settings(found.precedence))


def without_record(home: Home, recorded: Home, contract: InForce) -> InForce:
    """What agents get from a home with no record: each file of the `contract`, where it lies.

    `recorded` is the same home on the other side of the run. Its ranks decide the settings.
    """
    install = recorded.installed()
    moves, layout = stated_moves(install.moved), layout_of(recorded)
    law = [each.document.path for each in contract.texts if each.document.authority in LAW]
    is_old_layout = not any(map(home.has, law))
    if is_old_layout and not any(
        home.has(old) for path in law for old in former_paths(path, moves)
    ):
        return InForce()  # it has no law, so it is no home of this framework
    on_demand: dict[str, bool] = {}
    ranked: dict[str, ContractText] = {}
    for document, is_on_demand, _ in contract.texts:
        if document.path in install.files or not is_old_layout:
            former = former_paths(document.path, moves)
            if home.has(document.path):  # it has moved already, and another file has its old name
                former -= install.files.keys()
            on_demand |= dict.fromkeys((document.path, *former), is_on_demand)
            if not is_on_demand and document.path != layout.rules:
                ranked = dict.fromkeys((document.path, *former), document) | ranked
    on_demand |= dict.fromkeys(guides_in(home, former_folders(install, layout)), True)
    by_place = {home.location(path): path for path in on_demand}  # a folder may be a link
    texts = {path: text for path in by_place.values() if (text := _text(home, path))}
    documents = [
        ranked[path]._replace(text=texts[path], lines=()) for path in texts if path in ranked
    ]
    given = [Given(ContractText(path, LEGACY, texts[path]), on_demand[path]) for path in texts]
    try:
        return InForce(given, _settings(weigh(documents, law_of(documents))))
    except MosaicError:  # a table of settings that cannot be read sets nothing
        return InForce(given)


def _settings(precedence: Precedence) -> dict[str, str]:
    return {name: each.value for name, each in precedence.values.items()}


def _standing_rules(found: ContractSurvey) -> Iterator[Given]:
    """Each as a text of one item. A file that does not parse gives none."""
    try:
        rules = found.rules()
    except MosaicError:
        return

    def given(text: str, line: int = _NO_LINE, is_void: bool = False) -> Given:
        document = ContractText(rules.path, "operator", f"- {text}", lines=(line,))
        return Given(document, void=frozenset([line] if is_void else []))

    yield from (given(f"Always ask the owner: {item}") for item in rules.always_ask)
    if rules.live and rules.common:
        yield given(" ".join(rules.common))
    for rule in rules.live:
        fields = (f"{label}: {text}" for label, text in rule.fields)
        is_void = why_void(rule, found.law, found.precedence.values) is not None
        yield given(" ".join([f"{rule.name}.", *fields, *rule.more]), rule.line, is_void)


def _reasoning(home: Home, found: ContractSurvey) -> Iterator[Given]:
    if bound := binding(found.documents):
        framework = resolve(home, catalogue(home, found.layout), bound)
        body = sections.of_reasoning(framework).body
        lines = (_NO_LINE,) * (body.count("\n") + 1)
        yield Given(ContractText(framework.path, "persona", body, lines=lines))


def _named_by_law(home: Home, found: ContractSurvey, given: set[str]) -> Iterator[Given]:
    law = "\n".join(each.text for each in found.documents if each.authority in LAW)
    for path in dict.fromkeys(re.findall(r"`([^`\s]+\.md)`", law)):
        if path in home.installed().files and path not in given:
            yield Given(ContractText(path, REFERENCE, _text(home, path)), on_demand=True)


def _text(home: Home, path: str) -> str:
    node = home.read(path)
    return decode(node.data) or "" if isinstance(node, File) else ""
