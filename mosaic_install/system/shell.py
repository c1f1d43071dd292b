"""Command lines as people type and paste them: for sh, or on Windows for cmd and PowerShell."""

import os
import re
import shlex
import sys
from collections.abc import Iterable, Mapping, Sequence

_BARE = r"(?:-\w+|--[\w-]+|[\w./][\w./:+@=-]*)"
_EXPANDED = r'["“”„$`]|%.*%'
"""What cmd or PowerShell acts on between double quotes."""


def quote(word: str) -> str:
    """On Windows, double quotes suit cmd, PowerShell and Git Bash alike.

    Where they cannot keep a word as it is, it is spelled for PowerShell.
    """
    if sys.platform != "win32":
        return shlex.quote(word)
    if re.fullmatch(_BARE, word):
        return word
    if re.search(_EXPANDED, word):
        return "'" + re.sub("['‘’‚‛]", r"\g<0>\g<0>", word) + "'"
    closing = "\\" * (len(word) - len(word.rstrip("\\")))  # or the last one would escape the quote
    return f'"{word}{closing}"'


def join(words: Iterable[str], variables: Mapping[str, str] | None = None) -> str:
    """A command, with variables to set for it."""
    settings = (_setting(name, value) for name, value in (variables or {}).items())
    return " ".join([*settings, *map(quote, words)])


def _setting(name: str, value: str) -> str:
    if sys.platform == "win32":
        return f"$env:{name} = '" + value.replace("'", "''") + "';"
    return f"{name}={shlex.quote(value)}"


def split(command: str) -> list[str]:
    """The words of a command that no shell will run. On Windows a backslash is part of a path."""
    words = shlex.shlex(command, posix=True)
    words.whitespace_split, words.commenters = True, ""
    if sys.platform == "win32":
        words.escape = ""
    return list(words)


def with_variables(command: str, names: Sequence[str]) -> str:
    """A line for `shell=True`, in which `$NAME` stands for these variables on every system."""
    if sys.platform != "win32":
        return command
    wanted = rf"\$(?:\{{({'|'.join(names)})\}}|({'|'.join(names)})\b)"

    def spelled(found: re.Match[str]) -> str:
        is_quoted = command.count('"', 0, found.start()) % 2
        variable = f"%{found[1] or found[2]}%"
        return variable if is_quoted else f'"{variable}"'

    return re.sub(wanted, spelled, command)


def through_a_shell() -> str:
    """How to write a command that needs one."""
    return 'cmd /c "..."' if sys.platform == "win32" else "sh -c '...'"


def make_writable(place: str) -> str:
    """The command with which the owner of a read-only file does that."""
    return join(["attrib", "-r", place] if sys.platform == "win32" else ["chmod", "u+w", place])


def remove(place: str) -> str:
    """The command that deletes a file."""
    return join(["del", os.path.normpath(place)] if sys.platform == "win32" else ["rm", place])


def how_to_move(places: Sequence[str], folder: str) -> str:
    """The end of a sentence of advice. No command for it suits both cmd and PowerShell."""
    if sys.platform == "win32":
        return f"put {' and '.join(places)} into {folder}."
    return f"run: {join(('mkdir', '-p', folder))} && {join(('mv', *places, folder))}"
