"""Law that is too long to be read, or is stated twice and so can drift apart."""

import re
from collections.abc import Collection, Iterable, Iterator
from fnmatch import fnmatchcase
from typing import NamedTuple

from mosaic_install.authoring.lint.subject import Flaw, Subject, Text
from mosaic_install.release.manifest import MANIFEST
from mosaic_install.text.encoding import split_lines
from mosaic_install.text.markdown import MARKER, split
from mosaic_install.text.visible import prose

_NORMATIVE = {"must", "never", "always", "shall", "forbidden", "required", "mandatory"}
_FILLER = {"a", "an", "the", "you", "your", "agent", "agents", "that", "any", "do", "to", "must"}
_LABEL = r"\[[\w-]++(?>\.[\w-]++)++\]"
"""A dotted id in brackets, which names a rule and is none of its words."""
_LEAST_WORDS = 4
"""Shorter sentences recur by chance."""


class Reading(NamedTuple):
    """A text, with what is known of how it is read."""

    text: Text
    group: str
    """The texts of one group may repeat each other."""
    rule_lines: Collection[int] = ()
    """Where the blocks start that are rules, however they are worded."""


def too_long(subject: Subject) -> Iterator[Flaw]:
    for pattern, most in subject.settings.max_lines.items():
        texts = [t for t in subject.texts if fnmatchcase(t.source, pattern)]
        if not texts:
            yield Flaw(MANIFEST, None, f"max_lines names {pattern}, which is not shipped.")
        for text in texts:
            length = len(split_lines(text.text))
            if length > most:
                yield Flaw(text.source, most + 1, f"{length} lines, over its budget of {most}.")


def stated_twice(subject: Subject) -> Iterator[Flaw]:
    texts = (text for text in subject.texts if text.is_markdown)
    return repeats(Reading(text, text.source) for text in texts)


def repeats(readings: Iterable[Reading]) -> Iterator[Flaw]:
    """Each rule belongs where it is first read."""
    first_stated: dict[tuple[str, ...], tuple[str, str]] = {}
    for text, group, rule_lines in readings:
        for line, words, is_rule in _sentences(text):
            if is_rule or line in rule_lines:
                first_stated.setdefault(words, (group, f"{text.source}:{line}"))
            if words in first_stated and first_stated[words][0] != group:
                _, place = first_stated[words]
                message = f"This rule is stated in {place} too. Point to it instead."
                yield Flaw(text.source, line, message)


def _sentences(text: Text) -> Iterator[tuple[int, tuple[str, ...], bool]]:
    """Each sentence's line, its telling words, and whether it is worded as a rule."""
    for block in split(prose(text.text)):
        if block.kind not in ("item", "paragraph"):
            continue
        plain = re.sub(rf"(?m)^{MARKER}|{_LABEL}", "", block.text).lower()
        plain = re.sub(r"n['’]t\b", " not", plain)
        for sentence in re.split(r"[.!?:][*_]*\s", plain):
            words = re.findall(r"[^\W_]+", sentence)
            is_rule = words[:2] == ["do", "not"] or not _NORMATIVE.isdisjoint(words)
            telling = tuple("not" if w == "never" else w for w in words if w not in _FILLER)
            if len(telling) >= _LEAST_WORDS:
                yield block.start + 1, telling, is_rule
