"""Which words of a command go into the record, which people commit.

Any word may be a password, even one that the source holds. So a word stays on this machine unless
its place in the command shows that it is something else.
"""

import json
import os
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from urllib.parse import quote

from mosaic_install.home.files import is_inside
from mosaic_install.release.blanks import Span
from mosaic_install.release.tree import Tree
from mosaic_install.sources.installer.secrecy import LOCAL_WORD, PLACEHOLDER
from mosaic_install.system.folders import names_users_folder
from mosaic_install.system.programs import find_program

_WORD = re.compile(rf"(?:{PLACEHOLDER.pattern}|[^\s'\"=,;&|()<>])+")
_OPTION = re.compile(r"--[a-z][a-z\d-]*|-[A-Za-z]{1,3}")
"""A longer word with one dash may be an option and its value, as in `-phunter2`."""
_VARIABLE = re.compile(r"[A-Z_]+=[^\s=]")
_BEFORE_PROGRAM = re.compile(r"(?:^|[;&|(]|\s-[a-z]*c\s|\benv(?:\s+\w+=\S*)*\s)[\s'\"]*$")
_SUBCOMMANDS = ("add", "exec", "init", "install", "run", "setup", "sync", "update", "upgrade")
_SHORT = 6
"""A shorter word is found in any text by chance, so it counts only where it stands alone."""


def without_private_words(text: str, location: str, folders: Mapping[str, Tree]) -> str:
    """`location` is the source's. `folders` has what `{source}` and `{home}` stand for."""
    own_names = (location.lower(), re.sub(r"^(npm|pypi):", "", location).lower())

    def is_public(found: re.Match[str]) -> bool:
        word, before = found[0], text[: found.start()]
        literal = PLACEHOLDER.sub("", word)
        top, _, path = word.replace("\\", "/").partition("/")
        if names_users_folder(literal):
            return False
        return bool(
            not re.search(r"\w", literal)
            or word in _SUBCOMMANDS
            or word.removesuffix("@{version}").lower() in own_names
            or (_OPTION.fullmatch(word) and not before.endswith(("=", ",")))
            or (_VARIABLE.match(text, found.start()) and not before.endswith(("=", ",")))
            or (_BEFORE_PROGRAM.search(before) and find_program(word))
            or (os.path.isabs(word) and os.path.exists(word))
            or (top in folders and _has(folders[top], path.removesuffix("/.").rstrip("/")))
        )

    return _WORD.sub(lambda found: found[0] if is_public(found) else LOCAL_WORD, text)


def private_words(text: str, recorded: str) -> set[str]:
    """What a command has and its record lacks. A value may be joined to its option's letter."""
    words = {found[0] for found in _WORD.finditer(text)}
    words -= {found[0] for found in _WORD.finditer(recorded)}
    parts = {part for word in words for part in PLACEHOLDER.split(word)[::2]}
    parts |= {part[2:] for part in parts if re.match(r"-\w", part)}
    return {part for part in parts if re.search(r"\w", part) and not names_users_folder(part)}


def words_written(
    words: Iterable[str], source_lines: Callable[[], set[str]], text: str
) -> Iterator[Span]:
    """Where an installer wrote any of the words into a text, as typed or for JSON or a URL.

    A line that it only copied says nothing of the command, and blanks in it would show the word.
    """
    spellings = {
        spelling
        for word in words
        for spelling in (word, json.dumps(word)[1:-1], quote(word, "", errors="replace"))
    }
    present = sorted((each for each in spellings if each in text), key=len, reverse=True)
    if not present:
        return
    pattern = re.compile("|".join(map(_pattern, present)))
    start = 0
    for line in text.split("\n"):
        if pattern.search(line) and line.strip() not in source_lines():
            yield from (each.span() for each in pattern.finditer(text, start, start + len(line)))
        start += len(line) + 1


def holds(text: str, secret: str, source_lines: Callable[[], set[str]]) -> bool:
    """A long secret counts wherever it stands, in a copied line or over several."""
    is_plain = len(secret) >= _SHORT and secret in text
    return bool(secret) and (is_plain or any(words_written([secret], source_lines, text)))


def _pattern(word: str) -> str:
    is_short = len(word) < _SHORT
    return rf"(?<![^\W_]){re.escape(word)}(?![^\W_])" if is_short else re.escape(word)


def _has(tree: Tree, path: str) -> bool:
    folder, _, name = path.rpartition("/")
    return is_inside(path) and (name in tree.folders(folder) or tree.file(path) is not None)
