"""Keeping an answer text, whatever kind of file it is written into."""

import json
import re
import shlex
from contextlib import suppress
from typing import Literal

Quoting = Literal["none", "data", "word", "double", "single", "comment"]
"""`data` is a string in JSON, TOML or YAML. The last four are places in a shell script."""

_DATA = (".json", ".jsonc", ".toml", ".yaml", ".yml")
_CLOSED = r"""(?:\\.|'[^']*'|"(?:\\.|[^"\\])*"|(?<=\S)#|[^'"#\\])*+"""
_OPENED: dict[str, Quoting] = {'"': "double", "'": "single", "#": "comment"}


def quoting(path: str, opening: str, before: str) -> Quoting:
    """How to write an answer after `before` on its line, in a file that starts with `opening`."""
    if path.endswith(_DATA):
        return "data"
    if not (path.endswith((".sh", ".bash", ".zsh")) or re.match(r"#!.*sh\b", opening)):
        return "none"
    _, substitution, command = before.rpartition("$(")
    if substitution and ")" not in command:
        before = command  # quotes start afresh in there
    unclosed = re.sub(f"^{_CLOSED}", "", before)
    return _OPENED.get(unclosed[:1], "word")


def escaped(answer: str, how: Quoting) -> str:
    match how:
        case "data":
            return json.dumps(answer, ensure_ascii=False)[1:-1]
        case "word":
            return shlex.quote(answer)
        case "double":
            return re.sub(r'[\\$`"]', r"\\\g<0>", answer)
        case "single":
            return answer.replace("'", "'\\''")
        case "comment":
            return answer.replace("\n", " ")
    return answer


def unescaped(value: str, how: Quoting) -> str | None:
    """The answer that would be written as `value`, if there is one."""
    with suppress(ValueError):
        match how:
            case "data":
                answer: str = json.loads(f'"{value}"')
            case "word":
                answer = " ".join(shlex.split(value))
            case "double":
                answer = re.sub(r"\\(.)", r"\1", value)
            case "single":
                answer = value.replace("'\\''", "'")
            case _:
                answer = value
        if escaped(answer, how) == value:
            return answer
    return None
