"""Which values of a data file are command lines, so that an answer in one is quoted twice."""

import re
from collections.abc import Iterator
from typing import Any

from mosaic_install.release.quoting.holes import Holes
from mosaic_install.release.quoting.shell import shell_spellings

_COMMAND_KEY = re.compile(
    r"(?i)(?:.*[_-])?(?:commands?|cmds?|run|scripts?|shell|bash)|.*(?-i:Command|Helper|Refresh)"
)
_SHELL = re.compile(r"(?:.*/)?(?:ba|da|z|k)?sh")


def for_commands(data: Any, holes: Holes) -> Holes:
    """The holes, with each answer that is part of a command line in `data` quoted for a shell."""
    spellings: dict[str, str] = {}
    for command in _commands(data, ()):
        whole = holes.by_mark.get(command.strip())  # then the answer is the command
        if holes.pattern.search(command) and not (whole and not whole.is_path):
            spellings |= shell_spellings(command, holes)
    return holes.respelled(spellings)


def _commands(data: Any, keys: tuple[str, ...]) -> Iterator[str]:
    if isinstance(data, dict):
        for key, value in data.items():
            is_server = re.search(r"(?i)mcp|servers", " ".join(keys))
            if key == "command" and ("args" in data or is_server):
                arguments = data.get("args")  # a program that is started with no shell
                words = value if isinstance(value, list) else [value]
                yield from _scripts_among(words + (arguments if type(arguments) is list else []))
            elif key not in ("env", "environment"):
                yield from _commands(value, (*keys, key))
    elif isinstance(data, list):
        if keys and keys[-1] in ("command", "cmd"):
            yield from _scripts_among(data)
        else:
            for item in data:
                yield from _commands(item, keys)
    elif isinstance(data, str) and keys and _names_a_command(keys):
        yield data


def _names_a_command(keys: tuple[str, ...]) -> bool:
    return bool(_COMMAND_KEY.fullmatch(keys[-1])) or keys[-2:-1] == ("scripts",)


def _scripts_among(words: list[Any]) -> Iterator[str]:
    """Of a program's arguments, only the one after `sh -c` is read by a shell."""
    for program, option, script in zip(words, words[1:], words[2:], strict=False):
        if _SHELL.fullmatch(str(program)) and re.fullmatch(r"-\w*c", str(option)):
            yield str(script)
