"""Finding the statements in a lower layer's Markdown that set a setting or waive a clause.

A false match would void what the user meant, so a statement counts only when all of it fits a form
in `assignments` or `waivers`. Any other that names a setting or a clause is not understood.
"""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from mosaic_install.agents.inline import bare
from mosaic_install.agents.law.forms import assignments, waivers
from mosaic_install.agents.law.forms.names import names_in
from mosaic_install.agents.law.forms.sayings import Saying, sayings
from mosaic_install.agents.law.model import Law

_CASE = r"(?:for|in|on|during|when|if) (?!no |example|instance)[^,|]{1,80}, "
_NEXT_PAIR = r"[;,] (?=\w+(?:-\w+)+ ?[:=])"
_NO_WIDTH = "\u00ad\u200b\u200c\u200d\u200e\u200f\u2060\ufeff"
_UNSEEN = "|".join([r"\x1b\[[0-9;]*m", *_NO_WIDTH, r"\\(?=[-.\[\]_])"])
"""Colour codes, characters of no width, and Markdown's escapes. Pasted text brings them along.

`re` seeks choices far quicker when each opens with one fixed character."""


class PolicyEntry(NamedTuple):
    line: int
    text: str
    name: str
    """The setting or the clause."""
    value: str | None
    """None waives a clause."""
    conditional: bool = False
    """Whether it holds only in some cases, as in `test-coverage: 95 for billing`."""


class Mention(NamedTuple):
    line: int
    name: str


def find_entries(text: str, law: Law) -> list[PolicyEntry]:
    return [entry for saying, _ in _naming(text, law) for entry in _entries(saying, law)]


def mentions(text: str, law: Law) -> Iterator[Mention]:
    """Each setting or clause that a text names, whatever it says of it."""
    return (Mention(saying.line, name) for saying, names in _naming(text, law) for name in names)


def not_understood(text: str, law: Law) -> Iterator[Mention]:
    """Each setting or clause that a statement names, and has no entry for."""
    for saying, names in _naming(text, law):
        read = {entry.name for entry in _entries(saying, law)}
        read |= {law.settings[name].clause for name in read if name in law.settings}
        yield from (Mention(saying.line, name) for name in names if name not in read)


def unchecked(found: Iterable[Mention]) -> str:
    listed = ", ".join(f"line {line} ({name})" for line, name in sorted(set(found)))
    return (
        f"Not understood, so given to agents as prose that sets nothing: {listed}. To set a "
        "setting, write `setting-name: VALUE` on a line of its own in a policy file, under no "
        "heading that may be a project's name."
    )


def _naming(text: str, law: Law) -> Iterator[tuple[Saying, list[str]]]:
    """The sayings that name a setting or a clause, with those names."""
    text = re.sub(_UNSEEN, "", text)
    if any(names_in(text, law)):
        for saying in sayings(text):
            if names := list(names_in(saying.text, law)):
                yield saying, names


def _entries(saying: Saying, law: Law) -> Iterator[PolicyEntry]:
    if saying.is_quoted:
        return
    whole = bare(saying.text)
    is_list = re.match(r"[\w-]+ ?[:=]", whole) and not saying.titles
    for text in re.split(_NEXT_PAIR, whole) if is_list else [whole]:
        words = text.lower()
        case = re.match(_CASE, words)
        rest = saying._replace(text=words[case.end() :] if case else words)
        if found := assignments.read(rest, law):
            name, value, conditional = found
            shown = f"{name}: {value}" if saying.titles else text
            yield PolicyEntry(saying.line, shown, name, value, conditional or bool(case))
        else:
            yield from (PolicyEntry(saying.line, text, c, None) for c in waivers.read(rest, law))
