"""Pointers to a file or a heading that an installed home will not have."""

import posixpath
import re
from collections.abc import Iterator
from urllib.parse import unquote

from mosaic_install.authoring.lint.subject import Flaw, Subject, Text
from mosaic_install.release.manifest import is_under
from mosaic_install.release.migrations import migrations
from mosaic_install.release.parts import places_of
from mosaic_install.release.release import Release
from mosaic_install.text.markdown import split
from mosaic_install.text.visible import prose_lines

_CODE = r"`[^`\n]*+`"
_LINK = r"\]\((?:<([^<>\n]++)>|([^\s()]++))(?: +\"[^\"\n]*+\")?\)|^ {0,3}\[[^\]^]++\]: +(\S+\.\w+)$"
_NOT_LOCAL = r"^(?:[\w+.-]+:|[/~])|[{}$*<>\[\]]|\.\.\."
_HOME_PATH = r"`(?:~/\.config/mosaic/|\$MOSAIC_HOME/|\{\{ *home *\}\}/)?([\w./-]++)`"


def broken_links(subject: Subject, ours: tuple[str, ...] = ()) -> Iterator[Flaw]:
    """`ours` has the folders of the home that no project is expected to have too."""
    release = subject.release
    known = _places(release)
    rules = release.manifest.rules
    theirs = tuple(r.path for r in rules if r.owner in ("user", "private") and r.path)
    markdown = {text.installed: text for text in subject.texts if text.is_markdown}
    anchors = {path: _anchors(text) for path, text in markdown.items()}
    for text in markdown.values():
        # The links of a document's template are meant for wherever it is filled in.
        is_form = "template" in posixpath.basename(text.installed).lower()
        for line, target in () if is_form else _links(text):
            name, _, anchor = unquote(target).partition("#")
            here = posixpath.dirname(text.installed)
            path = posixpath.normpath(posixpath.join(here, name)) if name else text.installed
            if path not in known and not is_under(path, theirs):
                yield Flaw(text.source, line, f"The link to {name} leads to no installed file.")
            elif anchor and path in anchors and _bare(anchor) not in anchors[path]:
                yield Flaw(text.source, line, f"{path} has no heading #{anchor}.")
    yield from _broken_mentions(subject, list(markdown.values()), known, theirs, ours)
    yield from _broken_moves(subject)


def _places(release: Release) -> set[str]:
    """The files and folders that a home has, or that the manifest keeps for the user."""
    paths = {*release.files, *(layer.stamp for layer in release.manifest.layers)}
    paths |= {rule.path.removesuffix("/") for rule in release.manifest.rules}
    paths |= {file.overrides(path) or "." for path, file in release.files.items()}
    return {".", *places_of(paths)}


def _links(text: Text) -> Iterator[tuple[int, str]]:
    for number, line in prose_lines(text.text):
        for groups in re.findall(_LINK, re.sub(_CODE, "", line)):
            target = "".join(groups)
            if re.search("[./#]", target) and not re.search(_NOT_LOCAL, target):
                yield number, target


def _anchors(text: Text) -> set[str]:
    titles = (block.title for block in split(text.text) if block.level)
    return set(
        map(_bare, (*titles, *re.findall(r"""(?:id=["']|name=["']|\{#)([\w-]+)""", text.text)))
    )


def _bare(anchor: str) -> str:
    """Renderers differ on punctuation, and number a repeated heading."""
    return re.sub(r"[\W_]", "", anchor.casefold()).rstrip("0123456789")


def _broken_mentions(
    subject: Subject,
    texts: list[Text],
    known: set[str],
    theirs: tuple[str, ...],
    ours: tuple[str, ...],
) -> Iterator[Flaw]:
    """Paths in code spans may be a project's, so only those that are clearly a home's count."""
    tails = {path.split("/", n)[-1] for path in known for n in range(path.count("/") + 1)}
    retired = {path for past in subject.past for path in past.files if "/" in path}
    for text in texts:
        for number, line in prose_lines(text.text):
            for found in re.finditer(_HOME_PATH, line):
                path, anchored = found[1].removesuffix("/"), found[0] != f"`{found[1]}`"
                if path in tails or is_under(path, theirs) or re.search(r"\b[A-Z]+(/|$)", path):
                    continue
                if path in retired:
                    yield Flaw(text.source, number, f"{path} is no longer shipped.")
                elif (anchored and path[0] != ".") or path.startswith(ours):
                    yield Flaw(text.source, number, f"{path} is not an installed file.")


def _broken_moves(subject: Subject) -> Iterator[Flaw]:
    ever = set().union(*map(_places, (subject.release, *subject.past)))
    folder = (subject.release.manifest.migrations or "").rstrip("/")
    every = migrations(subject.release)
    ever |= {step.old.removesuffix("/") for each in every for step in each.steps}
    for layer, version, _, steps, _ in every:
        for step in steps:
            if step.do == "move" and step.new.removesuffix("/") not in ever:
                message = f"A step moves {step.old} to {step.new}, which no release ships."
                yield Flaw(f"{folder}/{layer}/{version}.toml", None, message)
