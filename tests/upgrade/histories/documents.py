"""The files of a history, and what they say.

Every line holds a word that no other line has: `up7x` from a release, `me8x` from the user. So a
text can be judged by those words alone, with none of mosaic's readers.
"""

import itertools
import re
from functools import lru_cache
from typing import NamedTuple

WORD = re.compile(r"\b(?:up|me)\d+x\b")
_IDENTITY = re.compile(r"\bdocument\d+\b")


class Form(NamedTuple):
    """How one kind of file is written. `{n}` is a fresh number, and `{word}` the line's word."""

    top: list[str]
    group: list[str]
    entry: str
    group_end: tuple[str, ...] = ()
    bottom: tuple[str, ...] = ()


FORMS = {
    "md": Form(["# Title document{n}"], ["", "Rule{n} {word}:", ""], "- Say{n} term{n} {word}."),
    "sh": Form(["#!/bin/sh", "# document{n}"], ["", "# step{n}"], "run{n} --with {word}"),
    "env": Form(["# document{n}"], ["", "# group{n}"], "KEY{n}={word}"),
    "ini": Form(["; document{n}"], ["", "[{word}]"], "key{n} = {word}"),
    "yaml": Form(["name: document{n}"], ["{word}:"], "  key{n}: {word}", ("  end: true",)),
    "json": Form(
        ["{{", ' "name": "document{n}",'],
        [' "{word}": {{'],
        '  "key{n}": "{word}",',
        ('  "end": true', " }},"),
        (' "end": true', "}}"),
    ),
}
_HEADING = re.compile("#+ ")
_OPENS_GROUP = re.compile(r".*(?::|\]|\{)$")


def kind_of(path):
    """A parked file's name has more after its suffix."""
    return next((part for part in re.split(r"\W", path.rpartition("/")[2]) if part in FORMS), "md")


class Writer:
    """Makes the lines of one history."""

    def __init__(self):
        self._numbers = itertools.count(1)

    def word(self, author):
        return f"{author}{next(self._numbers)}x"

    def fill(self, template, author):
        return template.format(n=next(self._numbers), word=self.word(author))

    def entry(self, kind, author):
        return self.fill(FORMS[kind].entry, author)

    def document(self, kind, author="up"):
        form = FORMS[kind]
        group = [*form.group, *[form.entry] * 3, *form.group_end]
        if kind == "md":
            body = [*self._heading(), form.entry, form.entry, *self._heading(), *group, *group]
        else:
            body = group * 2
        return [self.fill(line, author) for line in (*form.top, *body, *form.bottom)]

    def _heading(self):
        """Its name is in letters, since `move-section` tells headings apart by those."""
        name = "".join(chr(ord("a") + int(digit)) for digit in str(next(self._numbers)))
        return ["", f"## Part {name} {{word}}", ""]

    def edit(self, lines, kind, author, how, random):
        """Change one entry of a file, or add one. A file with no entries gains one, if it can."""
        entries = [n for n, line in enumerate(lines) if _is_entry(line)]
        if not entries:
            lines += [self.entry(kind, author)] if kind in ("md", "sh", "env") else []
            return
        at = random.choice(entries)
        match how:
            case "insert":
                lines.insert(at + random.randint(0, 1), self.entry(kind, author))
            case "append" if kind != "json":
                lines.append(self.entry(kind, author))
            case "replace":
                lines[at] = WORD.sub(lambda _: self.word(author), lines[at])
            case "reword":
                lines[at] = WORD.sub(rf"\g<0>-{self.word(author)}", lines[at], count=1)
            case "delete":
                del lines[at]
            case "move":
                target = random.choice(entries)
                lines.insert(target, lines.pop(at))
            case "swap" if at + 1 in entries:
                lines[at], lines[at + 1] = lines[at + 1], lines[at]
            case "new lead-in" if kind == "md":
                lead_in = [self.fill(line, author) for line in FORMS[kind].group]
                lines[at:at] = [*lead_in, self.entry(kind, author)]
            case "rename group":
                above = [n for n in range(at) if WORD.search(lines[n]) and n not in entries]
                for nearest in above[-1:]:
                    lines[nearest] = WORD.sub(self.word(author), lines[nearest])


def _is_entry(line):
    return bool(WORD.search(line)) and not (_HEADING.match(line) or _OPENS_GROUP.match(line))


def joined(lines):
    return "".join(f"{line}\n" for line in lines)


@lru_cache(maxsize=4096)
def words_in(text):
    return frozenset(WORD.findall(text))


def identity_of(text):
    """The name that a document keeps through edits and renames."""
    found = _IDENTITY.search(text)
    return found and found[0]


class Placement(NamedTuple):
    """A word stands under a heading and a lead-in or section, each known by its own word."""

    word: str
    heading: str | None = None
    group: str | None = None

    def words(self):
        return set(filter(None, self))


class Order(NamedTuple):
    """One entry comes before another, in one group."""

    first: str
    second: str

    def words(self):
        return set(self)


@lru_cache(maxsize=4096)
def facts_in(text):
    """All the placements and orders that a text has."""
    facts = set()
    heading = group = None
    above = []
    for line in text.split("\n"):
        words = WORD.findall(line)
        own = words[0] if words else None
        if _HEADING.match(line) and not re.match(r"# (step|group)\d", line):
            heading, group, above = own, None, []
            facts.update(map(Placement, words))
        elif _OPENS_GROUP.match(line):
            group, above = own, []
            facts.update(Placement(word, heading) for word in words)
        elif words:
            facts.update(Placement(word, heading, group) for word in words)
            facts.update(Order(earlier, own) for earlier in above)
            above.append(own)
    return frozenset(facts)
