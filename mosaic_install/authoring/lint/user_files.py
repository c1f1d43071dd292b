"""The author's own persona, profile or notes, about to reach every user."""

import re
from collections.abc import Iterator, Sequence
from fnmatch import fnmatchcase

from mosaic_install.authoring.framework import source_path
from mosaic_install.authoring.lint.subject import Flaw, Subject, Text
from mosaic_install.home.files import is_dropping
from mosaic_install.release.templates import PLACEHOLDER
from mosaic_install.text.markdown import split

_BLANK = r"(?im)\{\{|<[a-z][\w -]{0,60}>|\[[A-Z _]{3,60}\]|___|\bTODO\b|\bTBD\b|^[-*] .{1,60}:\W*$"
_IDENTITY = r"(?im)^[-* |]*(?:\w+ )?(?:name|pronouns|time ?zone|e-?mail)\W{0,3}[:|=][ *\"']*\w"


def filled_in(subject: Subject, binding: Sequence[str] = ()) -> Iterator[Flaw]:
    """`binding` has the patterns of files whose every word is taken for the user's own."""
    release = subject.release
    texts = [*(text.text for text in subject.texts), *release.manifest.replace.values()]
    used = {key for text in texts for key, _ in PLACEHOLDER.findall(text)}
    unused = any(question.key not in used for question in release.manifest.questions)
    for text in subject.texts:
        is_binding = any(fnmatchcase(text.installed, pattern) for pattern in binding)
        if (
            release.files[text.installed].rule.owner == "user"
            and not re.search(_BLANK, text.text)
            and _says_something(text)
            and (unused or re.search(_IDENTITY, text.text) or is_binding)
        ):
            message = "This file is the user's to fill in, and has no blank left. Ship a template."
            yield Flaw(text.source, None, message)
    for path in _unshipped_copies(subject):
        message = "A user's own file lies here. It is not installed, but is published. Remove it."
        yield Flaw(path, None, message)


def _says_something(text: Text) -> bool:
    return any(not b.level and not b.text.startswith("<!--") for b in split(text.text))


def _unshipped_copies(subject: Subject) -> Iterator[str]:
    """What lies in the source where a home keeps user and private files."""
    release = subject.release
    sources = {source_path(release, path) for path in release.files}
    for rule in release.manifest.rules:
        if rule.owner == "private" or (rule.owner == "user" and rule.source != rule.path):
            if rule.is_folder:
                names = release.tree.files(rule.path.removesuffix("/"), _is_filler) or {}
                yield from sorted({rule.path + name for name in names} - sources)
            elif release.tree.file(rule.path) and rule.path not in sources:
                yield rule.path


def _is_filler(path: str) -> bool:
    name = path.rpartition("/")[2]
    return name in (".gitkeep", ".keep", ".gitignore", "README.md") or is_dropping(name)
