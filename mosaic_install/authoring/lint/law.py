"""Law that is too long to be read, or is stated twice and so can drift apart."""

import re
from collections.abc import Iterator
from fnmatch import fnmatchcase

from mosaic_install.agents.contract.clauses import ID, parse_clauses
from mosaic_install.agents.contract.markdown import spoken_lines
from mosaic_install.authoring.lint.subject import Flaw, Subject, Text
from mosaic_install.release.manifest import MANIFEST
from mosaic_install.text.encoding import split_lines
from mosaic_install.text.markdown import MARKER, split

_NORMATIVE = {"must", "never", "always", "shall", "forbidden", "required", "mandatory"}
_FILLER = {"a", "an", "the", "you", "your", "agent", "agents", "that", "any", "do", "to", "must"}
_LEAST_WORDS = 4
"""Shorter sentences recur by chance."""


def too_long(subject: Subject) -> Iterator[Flaw]:
    for pattern, most in subject.settings.max_lines.items():
        texts = [t for t in subject.texts if fnmatchcase(t.source, pattern)]
        if not texts:
            yield Flaw(MANIFEST, None, f"max_lines names {pattern}, which is not shipped.")
        for text in texts:
            if (length := len(split_lines(text.text))) > most:
                yield Flaw(text.source, most + 1, f"{length} lines, over its budget of {most}.")


def stated_twice(subject: Subject) -> Iterator[Flaw]:
    homes: dict[tuple[str, ...], tuple[str, str]] = {}
    clauses: dict[str, str] = {}
    for text in sorted(subject.texts, key=lambda text: _rank(subject, text)):
        if not text.is_markdown:
            continue
        for clause in parse_clauses(text.text):
            here = f"{text.source}:{clause.line}"
            if (first := clauses.setdefault(clause.id, here)) != here:
                yield Flaw(text.source, clause.line, f"[{clause.id}] is defined in {first} too.")
        audience = _audience(subject, text)
        for line, words, is_rule in _sentences(text):
            if is_rule:
                homes.setdefault(words, (audience, f"{text.source}:{line}"))
            if words in homes and homes[words][0] != audience:
                message = f"This rule is stated in {homes[words][1]} too. Point to it instead."
                yield Flaw(text.source, line, message)


def _rank(subject: Subject, text: Text) -> int:
    """The contract's parts come first, so that a rule's home is the one with most authority."""
    parts = [part.path for part in subject.layout.parts] if subject.layout else []
    return [*(fnmatchcase(text.installed, path) for path in parts), True].index(True)


def _audience(subject: Subject, text: Text) -> str:
    """The runtimes' notes count as one file, since an agent reads only one of them."""
    parts = subject.layout.parts if subject.layout else ()
    shared = (p.path for p in parts if p.per_runtime and fnmatchcase(text.installed, p.path))
    return next(shared, text.source)


def _sentences(text: Text) -> Iterator[tuple[int, tuple[str, ...], bool]]:
    """Each sentence's line, its telling words, and whether it lays down a rule."""
    in_clauses = {clause.line for clause in parse_clauses(text.text)}
    for block in split("\n".join(line for _, line in spoken_lines(text.text))):
        if block.kind not in ("item", "paragraph"):
            continue
        prose = re.sub(rf"(?m)^{MARKER}|\[{ID}\]", "", block.text).lower()
        prose = re.sub(r"n['’]t\b", " not", prose)
        for sentence in re.split(r"[.!?:][*_]*\s", prose):
            words = re.findall(r"[^\W_]+", sentence)
            is_rule = (
                block.start + 1 in in_clauses
                or words[:2] == ["do", "not"]
                or not _NORMATIVE.isdisjoint(words)
            )
            telling = tuple("not" if w == "never" else w for w in words if w not in _FILLER)
            if len(telling) >= _LEAST_WORDS:
                yield block.start + 1, telling, is_rule
