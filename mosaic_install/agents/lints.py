"""What `framework lint` checks in a framework for agents, beyond what it checks in any."""

import posixpath
import re
from collections.abc import Callable, Iterator
from fnmatch import fnmatchcase
from functools import partial

from mosaic_install.agents.harness import runtimes
from mosaic_install.agents.law import layout
from mosaic_install.agents.law.clauses import parse_clauses, references
from mosaic_install.agents.law.layout import LAW, ContractLayout
from mosaic_install.agents.law.settings import parse_settings
from mosaic_install.agents.reasoning import frameworks
from mosaic_install.authoring.lint import law, links, user_files, validity
from mosaic_install.authoring.lint.subject import Flaw, Lint, Subject, Text
from mosaic_install.errors import MosaicError
from mosaic_install.home.record import is_organisation
from mosaic_install.release.manifest import MANIFEST
from mosaic_install.release.release import Release


def lints_for(release: Release) -> list[tuple[str, Lint]]:
    """Raises if `[contract]` or `[runtimes]` is malformed."""
    tables, manifest = release.manifest.data, f"{release.tree.name}/{MANIFEST}"
    contract = ContractLayout(parts=(), guides=None, rules=None, reasoning={})
    if "contract" in tables:
        contract = layout.parse(tables["contract"], manifest)
    runtimes.parse(tables.get("runtimes", {}), manifest)
    paths = [part.path for part in contract.parts]
    folders = tuple(path.partition("/")[0] + "/" for path in paths if "/" in path)
    return [
        ("user-file", partial(user_files.filled_in, binding=paths)),
        ("duplicate", partial(_stated_twice, contract)),
        ("link", partial(links.broken_links, ours=folders)),
        ("clause", _broken_references),
        ("invalid", partial(_unusable, contract)),
    ]


def _stated_twice(contract: ContractLayout, subject: Subject) -> Iterator[Flaw]:
    """The contract's parts are read first, so a rule belongs where it has most authority."""
    texts = (text for text in subject.texts if text.is_markdown)
    defined: dict[str, str] = {}
    readings = []
    for text in sorted(texts, key=partial(_rank, contract)):
        clauses = parse_clauses(text.text)
        for clause in clauses:
            here = f"{text.source}:{clause.line}"
            first = defined.setdefault(clause.id, here)
            if first != here:
                yield Flaw(text.source, clause.line, f"[{clause.id}] is defined in {first} too.")
        readings.append(law.Reading(text, _group(contract, text), {c.line for c in clauses}))
    yield from law.repeats(readings)


def _rank(contract: ContractLayout, text: Text) -> int:
    ranks = (n for n, part in enumerate(contract.parts) if fnmatchcase(text.installed, part.path))
    return next(ranks, len(contract.parts))


def _group(contract: ContractLayout, text: Text) -> str:
    """The runtimes' notes count as one file, since an agent reads only one of them."""
    notes = (part.path for part in contract.parts if part.per_runtime)
    return next((path for path in notes if fnmatchcase(text.installed, path)), text.source)


def _broken_references(subject: Subject) -> Iterator[Flaw]:
    texts = [text for text in subject.texts if text.is_markdown]
    defined = {clause.id for text in texts for clause in parse_clauses(text.text)}
    if not defined:
        return
    families = {name.partition(".")[0] for name in defined}
    for text in texts:
        outside_code = set(references(re.sub(r"(?<!`)`[^`\n]++`", "", text.text)))
        for reference in references(text.text):
            # An organisation also cites the clauses of a law that it does not ship.
            is_meant = reference.id.partition(".")[0] in families or (
                reference in outside_code and not is_organisation(subject.release.manifest.data)
            )
            if is_meant and reference.id not in defined:
                yield Flaw(text.source, reference.line, f"There is no clause [{reference.id}].")


def _unusable(contract: ContractLayout, subject: Subject) -> Iterator[Flaw]:
    """What mosaic itself could not use, and would only say so on a user's machine."""
    yield from validity.unasked(subject)
    for text in subject.texts:
        try:
            if parser := _parser(contract, text):
                parser(text.text, text.source)
        except MosaicError as error:
            yield Flaw(text.source, None, str(error))
    for part in contract.parts:
        is_shipped = any(fnmatchcase(path, part.path) for path in subject.release.files)
        if not is_shipped and (part.authority in (*LAW, layout.ORGANISATION) or part.per_runtime):
            yield Flaw(MANIFEST, None, f"[contract] names {part.path}, which is not shipped.")


def _parser(contract: ContractLayout, text: Text) -> Callable[[str, str], object] | None:
    if any(p.authority in LAW and fnmatchcase(text.installed, p.path) for p in contract.parts):
        return parse_settings
    folder, name = posixpath.split(text.installed)
    if folder == contract.reasoning.get("shipped") and frameworks.is_framework(name):
        return frameworks.parse
    return None
