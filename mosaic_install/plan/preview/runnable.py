"""What a file lets run, going by general facts: its mode, its name, and the words in its keys.

No program's settings are known here, so a key that none of these words describes is missed.
"""

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple

from mosaic_install.text.encoding import decode
from mosaic_install.text.formats import FRONT_MATTER, Format
from mosaic_install.text.markdown import front_matter

if TYPE_CHECKING:
    from mosaic_install.text.data.spans import Data

_SCRIPT_SUFFIXES = (
    *(".sh", ".bash", ".zsh", ".fish", ".ps1", ".bat", ".cmd", ".exe"),
    *(".py", ".rb", ".pl", ".php", ".lua", ".js", ".mjs", ".cjs", ".ts"),
)
_COMMANDS = {"command", "commands", "cmd", "exec", "run", "script", "scripts", "helper", "notify"}
_SHELLS = {"bash", "sh", "shell", "powershell"}
_HOOKS = {"hook", "hooks"}
_SERVERS = {"server", "servers", "mcp", "lsp"}
_ADDRESSES = {"url", "uri", "endpoint"}
_GRANTS = {"permission", "permissions", "allow", "allowed", "allowlist", "approve", "approval"}
_GRANTS |= {"trust", "trusted", "sandbox", "tools", "permit"}
_LIMITS = {"deny", "denied", "denylist", "disallowed", "ask", "exclude", "blocked"}
_WHOLE_LISTS = {"tools", "enabled", "include", "core"}
_NO_PROGRAMS = {"pattern", "folder", "dir", "directory", "id", "count", "timeout", "interval"}
"""A key that ends in one of these, as `run_folder` does, says something about a command."""
_DOCUMENT = r"[\w:{}./-]+\.(md|txt)"
_PROSE = r"[\w:{}./-]+\.md|skill:[\w-]+"
"""What an agent reads when told to run it. A `.txt` file may be some program's script."""
_UNSET = ("null", "~")
_QUANTITY = r"[2-9]|\d\d+"
"""0 and 1 may be a switch."""
_VERSION = r"[~^<>= ]*v?\d+(\.[\dx*]+)+(-[\w.]+)?"
_DEPENDENCIES = {"dependencies", "require", "requires"}
"""The keys in such a list name packages, and may well have `hooks` or `run` in them."""
_CHECKSUM = r"(\w+[:-])?[0-9a-fA-F]{32,}"
"""Installers list their files with these, and a path may well have `hooks` or `commands` in it."""
_MARKUP = r"(?s)<\w.*(/|</\w+)>"
_SENTENCE = r"[A-Z][a-z]*( [\w',-]+){3,}[.?!]"
_SWITCHES = {"allow", "allowed", "permit", "trust", "trusted"}
"""Turned off, these withhold something. A `sandbox` or an `approval` that is off grants it."""
OFF = {"false", "no", "off"}
_FOLDED_SWITCH = r"(permit|allow|deny|trusted)(?!ance)\w{4}"
_ABOUT_A_HOOK = {"type", "timeout", "async", "once", "matcher", "name", "statusMessage"}
"""Beside a hook's command, prompt or URL, these only describe it."""
_REMARKS = {"description", "comment", "title"}
_TELLING = _COMMANDS | _HOOKS | _SERVERS | _GRANTS | _LIMITS

Address = tuple[str, ...]


class Power(NamedTuple):
    kind: str
    """`hook`, `server`, `command`, `permission`, or `limit` for a permission that is withheld."""
    key: str
    value: str


def is_script(path: str, data: bytes, executable: bool) -> bool:
    return executable or data.startswith(b"#!") or path.lower().endswith(_SCRIPT_SUFFIXES)


def settings_in(data: bytes, form: Format) -> str:
    """All of a file that merges by key, or the front matter of a Markdown one."""
    if form.is_keyed:
        return decode(data) or ""
    if b"-" not in data[:16]:  # most have no front matter, and need not be decoded
        return ""
    return front_matter(decode(data) or "") or ""


def powers(text: str, form: Format) -> list[Power]:
    """Those that some settings hold, in order."""
    folded = text.lower()
    if "\\" not in text and not any(word in folded for word in _TELLING):  # an escape hides a word
        return []
    if form.kind == "settings":
        from mosaic_install.text.settings.entries import walk
        from mosaic_install.text.settings.reading import read_settings

        root = read_settings(text, form)
        settings = ((at, e) for at, e in (walk(root) if root else ()) if e.kind == "setting")
        return [power for at, e in settings for power in _in_value((*at, e.key), e.value)]
    from mosaic_install.text.data.reading import read_data

    document = read_data(text, FRONT_MATTER if form.kind == "markdown" else form)
    if document:
        return list(_in_data((), document.data))
    # Other programs may be more forgiving, so its lines are read as best they can be.
    lines = (re.match(r"""\W*([\w.-]+)["']?\s*[:=]\s*(\S.*)""", line) for line in text.split("\n"))
    return [power for line in lines if line for power in _in_value((line[1],), line[2])]


def is_whole_list(power: Power) -> bool:
    """Whether its key lists all the tools that may be used, so that without the key any may be."""
    words = _words(power.key.rpartition(".")[2])
    return power.kind == "permission" and "tools" in words and words <= _WHOLE_LISTS


def _in_data(address: Address, data: "Data") -> Iterator[Power]:
    if isinstance(data, str):
        yield from _in_value(address, data)
    elif isinstance(data, list):
        for item in data:
            yield from _in_data(address, item)
    else:
        if isinstance(matcher := data.get("matcher"), str) and address:
            address = (*address[:-1], f"{address[-1]}[{matcher}]")
        is_hook = data.keys() & {"command", "prompt", "url"} and _is_under(address, _HOOKS)
        for key, value in data.items():
            if is_hook and key in _ABOUT_A_HOOK and isinstance(value, str):
                continue
            if key.lower() in ("command", "cmd", "notify") and not _holds_maps(value):
                # A program, its arguments and its variables are one thing to approve.
                parts = (data.get("env", {}), value, data.get("args", []))
                value = " ".join(word for part in parts for word in _flat(part))
            yield from _in_data((*address, key), value)


def _in_value(address: Address, value: str) -> Iterator[Power]:
    words = [_words(part) for part in address] or [set()]
    own, above = words[-1], set[str]().union(*words[:-1])
    if value in ("", '""', "''") or own <= _REMARKS:
        return
    if "/" in address[-1] and re.fullmatch(_CHECKSUM, value):
        return
    if _is_under(address[-2:-1], _DEPENDENCIES) and re.fullmatch(_VERSION, value):
        return
    key = ".".join(address)
    runs = (own & _COMMANDS and not _ends_in(address[-1], _NO_PROGRAMS)) or "scripts" in above
    runs = runs and value not in _UNSET
    if above & _SERVERS and (runs or own & _ADDRESSES):
        yield Power("server", key, value)
    elif (own | above) & _HOOKS:
        if runs or own & (_HOOKS | _SHELLS | _ADDRESSES | {"prompt"}) or words[-2] & _HOOKS:
            yield Power("hook", key, value)
    elif (
        (own | above) & _LIMITS
        or (runs and _split(address[-1])[:1] == ["no"])  # as in `NoExecPaths`
        or ((own | above) & _GRANTS and value in _LIMITS)
        or ("tools" in above and value.lower() == "false")
        or (value.lower() in OFF and own & _SWITCHES and own & _GRANTS <= _SWITCHES)
    ):
        yield Power("limit", key, value)
    elif grants := (own | above) & _GRANTS:
        # A list of "tools" may be one of documents to read, and that allows nothing.
        is_reading = grants == {"tools"} and "tools" in own and re.fullmatch(_DOCUMENT, value)
        if not is_reading and (above & _GRANTS or not _is_caption(address[-1], value)):
            yield Power("permission", key, value)
    elif runs and ("command" in own or not re.fullmatch(f"{_PROSE}|{_QUANTITY}", value)):
        yield Power("command", key, value)


def _is_caption(key: str, value: str) -> bool:
    """Whether this is content under a title, such as "Trust Building", and so no setting."""
    return " " in key and bool(re.fullmatch(_MARKUP, value) or re.fullmatch(_SENTENCE, value))


def _words(key: str) -> set[str]:
    """Some formats fold their keys to lower case, as in `proxycommand` and `allowusers`."""
    folded = set(_split(key))
    folded |= {found[1] for word in folded if (found := re.match(_FOLDED_SWITCH, word))}
    is_command = any(re.fullmatch(r"\w+command|exec(start|stop|reload)\w*", w) for w in folded)
    return folded | {"command"} if is_command else folded


def _is_under(address: Address, words: set[str]) -> bool:
    return any(_words(part) & words for part in address)


def _ends_in(key: str, words: set[str]) -> bool:
    return not words.isdisjoint(_split(key)[-1:])


def _split(key: str) -> list[str]:
    words = re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])", key.partition("[")[0])
    return [word.lower() for word in words]


def _holds_maps(data: "Data") -> bool:
    return isinstance(data, dict) or any(isinstance(item, dict) for item in data)


def _flat(data: "Data") -> list[str]:
    """A map gives only its keys, since the values of variables are often secrets."""
    if isinstance(data, dict):
        return [f"{key}=..." for key in data]
    return [data] if isinstance(data, str) else [word for item in data for word in _flat(item)]
