"""Doctor's findings about the contract: void entries, standing rules and reasoning frameworks."""

import re
from collections.abc import Iterator
from difflib import get_close_matches

from mosaic_install.agents.contract.breaches import breaches
from mosaic_install.agents.contract.compose import runtime_names
from mosaic_install.agents.contract.guides import read_guides
from mosaic_install.agents.contract.own_files import own_guides, own_guides_folder, undelivered
from mosaic_install.agents.contract.survey import ContractSurvey, survey
from mosaic_install.agents.inline import bare, slug
from mosaic_install.agents.law.clauses import references
from mosaic_install.agents.law.entries import Mention, mentions, not_understood, unchecked
from mosaic_install.agents.law.forms.names import names_in
from mosaic_install.agents.law.layout import LAW
from mosaic_install.agents.reasoning.binding import binding, named_framework
from mosaic_install.agents.reasoning.frameworks import catalogue, hidden_newer, resolve
from mosaic_install.agents.rules.problems import problems, unchecked_in, unread
from mosaic_install.checks.doctor import Finding
from mosaic_install.errors import MosaicError
from mosaic_install.home.view import Home
from mosaic_install.text.encoding import decode
from mosaic_install.text.markdown import unbulleted
from mosaic_install.text.visible import visible_lines


def findings(home: Home) -> Iterator[Finding]:
    try:
        yield from breaches(home)
        found = survey(home, runtime_names(home))
    except MosaicError as error:
        yield Finding("contract", None, f"No contract can be composed. {error}")
        return
    of_policy = (_entries, _not_understood, _pointers, _misspelt)
    for check in (*of_policy, _left_out, _rules, _reasoning, _strays):
        try:
            yield from check(home, found)
        except MosaicError as error:
            yield Finding(error.kind, None, str(error))


def _entries(home: Home, found: ContractSurvey) -> Iterator[Finding]:
    for ruling in found.precedence.void:
        said = f"Line {ruling.entry.line}, `{ruling.entry.text}`,"
        authors = ruling.document.organisation
        advice = f"Tell the authors of {authors}." if authors else "Change it, or delete it."
        message = f"{said} is void, because {ruling.void}. {advice}"
        yield Finding("void", ruling.path, message)
    for value in found.precedence.values.values():
        for ruling in (each for each in value.outranked if not each.document.organisation):
            said = f"Line {ruling.entry.line}, `{ruling.entry.text}`,"
            message = f"{said} gives way to {value.value} at {value.place}."
            yield Finding("outranked", ruling.path, message, value.setting.kind == "choice")


def _not_understood(home: Home, found: ContractSurvey) -> Iterator[Finding]:
    """The user's lines that name a setting or a clause, and are neither applied nor void.

    So too an organisation's that name a setting: they are policy, though they were shipped.
    """
    prose = (d for d in found.documents if d.authority not in LAW and d is not found.gathered.rules)
    guides = (each for guide in read_guides(home, found.layout) for each in guide.documents)
    named = [(each, not_understood(each.text, found.law)) for each in prose]
    named += ((each, mentions(each.text, found.law)) for each in guides)  # a guide sets nothing
    for document, names in named:
        lines, shipped = document.text.split("\n"), _shipped_lines(home, document.path)
        own = [
            Mention(document.line_in_file(line), name)
            for line, name in names
            if lines[line - 1] not in shipped
            or (document.organisation and name in found.law.settings)
        ]
        if own:
            yield Finding("not-understood", document.path, unchecked(own), problem=False)


def _shipped_lines(home: Home, path: str) -> set[str]:
    entry = home.record.entry(path)
    return set((decode(entry.shipped.read()) or "").split("\n")) if entry else set()


def _pointers(home: Home, found: ContractSurvey) -> Iterator[Finding]:
    """Pointers to no clause. Only ids that start like one of the law's count: not `[a.com]`."""
    for document in found.policy:
        for clause, number in references(document.text):
            line = document.line_in_file(number)
            if clause not in found.law.clauses and clause.partition(".")[0] in found.law.families:
                message = f"Line {line} refers to [{clause}], which is not a clause of the law."
                yield Finding("dangling", document.path, message, problem=False)


def _misspelt(home: Home, found: ContractSurvey) -> Iterator[Finding]:
    """Lines that look meant as a setting, and misspell its name."""
    for document in found.policy:
        for position, line, _ in visible_lines(document.text):
            pair = re.fullmatch(r"(\w+(?:[ -]\w+)+) ?[:=] ?\S+", bare(unbulleted(line)))
            if pair and not any(names_in(pair[1], found.law)):
                for name in get_close_matches(slug(pair[1]), found.law.settings, 1, 0.8):
                    number = document.line_in_file(position)
                    message = f"Line {number} sets nothing. To set {name}, write `{name}: VALUE`."
                    yield Finding("unknown-setting", document.path, message, problem=False)


def _left_out(home: Home, found: ContractSurvey) -> Iterator[Finding]:
    for path in found.gathered.deleted:
        restore = home.command_on("restore", path)
        message = f"The contract goes without it. To bring it back: {restore}"
        yield Finding("deleted", path, message, problem=False)
    for path in undelivered(home, found.layout, found.gathered):
        message = "It reaches no agent. Only .md files directly in its top folder are loaded."
        yield Finding("not-loaded", path, message, problem=False)


def _strays(home: Home, found: ContractSurvey) -> Iterator[Finding]:
    """The user's files that lie among the framework's guides."""
    folder = own_guides_folder(home, found.layout)
    if folder is None:  # the framework gives them no other place
        return
    for path in own_guides(home, found.layout):
        if path.startswith(f"{found.layout.guides}/") and path not in home.installed().retired:
            message = f"It is not the release's, so agents get it as yours. Move it to {folder}."
            yield Finding("stray", path, message, problem=False)


def _rules(home: Home, found: ContractSurvey) -> Iterator[Finding]:
    if found.gathered.rules:
        rules = found.rules()
        for each in problems(rules, found.law, found.precedence.values):
            yield Finding(f"rule-{each.kind}", rules.path, f"Line {each.line}: {each.message}")
        if named := list(unchecked_in(rules, found.gathered.rules.text, found.law)):
            yield Finding("not-understood", rules.path, unchecked(named), problem=False)
        if rules.unread:
            yield Finding("not-loaded", rules.path, unread(rules), problem=False)


def _reasoning(home: Home, found: ContractSurvey) -> Iterator[Finding]:
    bound = binding(found.documents)
    known = catalogue(home, found.layout)
    for document in found.documents:
        name = named_framework(document.text) if document.authority == "persona" else None
        if not bound and name in known:
            message = f"`framework: {name}` binds nothing. Put it between `---` lines, at the top."
            yield Finding("unbound", document.path, message)
    for places in known.values():
        try:
            if places[0].tier == "user" and (note := hidden_newer(home, places)):
                yield Finding("hides-newer", places[0].path, note, problem=False)
        except MosaicError as error:
            yield Finding(error.kind, places[0].path, str(error))
    if bound and bound.id not in known:
        resolve(home, known, bound)  # raises, with the ids that there are
