"""Taking the secrets out of a command before it goes into the record, which people commit.

A secret is known by what names it, by its look, or by being a secret variable's value. Taking too
much costs the user one `{public:TEXT}`, and taking too little is a leak, so doubt counts as secret.
"""

import os
import re

PLACEHOLDER = re.compile(r"\{(version|source|home|env:[A-Za-z_]\w*|public:[^{}\s'\"]+)\}")
LOCAL_WORD = "{local}"
"""Stands in the record for a word that stays on the machine where it was typed."""

_NAME = (
    r"(?:[\w-]*(?:token|secret|password|passwd|passphrase|credentials?|cookie"
    r"|(?:api|access|licen[cs]e|private)key)|(?:[\w-]*[_-])?(?:key|pass|pat|auth))"
)
_VALUE = r"""(?P<value>(?<=')[^']+(?=')|(?<=")[^"]+(?=")|[^\s'"&]+)"""
_NAMED = (
    r"://(?!git@)(?P<value>[^/\s'\"]+)@",
    r"(?<![\w-])(?:-u|--user|--login)[\s=]['\"]?(?P<value>[^\s'\":]+:[^\s'\"]+)",
    rf"\b(?:Bearer|Authorization:\s*(?:Basic|token))\s+{_VALUE}",
    rf"(?<![\w:-])(?P<name>{_NAME})(?:=|\\?\"?:\s*\\?)['\"]?{_VALUE}",
    rf"(?<![\w-])--?(?!-|no-|skip-|without-)(?P<name>{_NAME})\s+(?!-)['\"]?{_VALUE}",
)
_RANDOM = re.compile(
    r"[A-Za-z\d]{24}"
    r"|(?=[A-Za-z]*\d)(?=\d*[A-Za-z])[A-Za-z\d]{16}"
    r"|(?=[A-Z\d]*[a-z])(?=[a-z\d]*[A-Z])(?=[A-Za-z\d]*\d[A-Za-z])[A-Za-z\d]{8}"
    r"|(?=[A-Z-]*\d)(?:[A-Z\d]{4,}-){2}[A-Z\d]{4}|[\da-f]{8}(?:-[\da-f]{4}){3}"
    r"|\b(?:sk|pk|rk|gh[oprsu]|glpat|github_pat|xox[a-z])[_-][\w-]{8}"
)
"""A long run of letters and digits, a short one in mixed case, a licence key, a UUID, a token."""
_WORD = r"(?<![\w+/.~!*%-])(?P<value>[\w+.~!*%-][\w+/.~!*%-]*(?:=+(?![^\s'\"]))?)"
_PATH_OR_URL = r"(?<![\w+/.~!*%-])/[\w+/.~%-]+"
_COMMIT = r"[@#][\da-f]{7,40}"
_SHORTEST_VARIABLE = 8
"""A shorter value, such as `true`, is in a command by chance."""


def without_secrets(typed: str) -> tuple[str, dict[str, str]]:
    """The command with `{env:NAME}` in the place of each secret, and the secrets by those names."""
    secrets: dict[str, str] = {}

    def withheld(value: str, name: str) -> str:
        own = (n for n, held in sorted(os.environ.items()) if held == value and _is_secret_name(n))
        name = next(own, "MOSAIC_" + re.sub(r"\W", "_", name.strip("-")).upper())
        while secrets.setdefault(name, value) != value:
            name += "_"
        return f"{{env:{name}}}"

    def named(found: re.Match[str]) -> str:
        if PLACEHOLDER.search(found["value"]):
            return found[0]
        start, end = (each - found.start() for each in found.span("value"))
        placeholder = withheld(found["value"], found.groupdict().get("name") or "login")
        return found[0][:start] + placeholder + found[0][end:]

    def if_random(word: str) -> str:
        return withheld(word, "secret") if _RANDOM.search(word) else word

    def unnamed(found: re.Match[str]) -> str:
        word = found[0]
        if found["held"]:
            return withheld(word, "secret")
        if found["path"] and not os.path.exists(os.path.dirname(word).rstrip("/")):
            return "/".join(map(if_random, word.split("/")))
        return if_random(word) if found["value"] else word

    text = typed
    for pattern in _NAMED:
        text = re.sub(pattern, named, text, flags=re.IGNORECASE)
    held = [v for n, v in os.environ.items() if _is_secret_name(n) and len(v) >= _SHORTEST_VARIABLE]
    values = "|".join(map(re.escape, sorted(held, key=len, reverse=True))) or "(?!)"
    kinds = (
        PLACEHOLDER.pattern,
        f"(?P<held>{values})",
        rf"{_COMMIT}\b",
        f"(?P<path>{_PATH_OR_URL})",
        _WORD,
    )
    return re.sub("|".join(kinds), unnamed, text), secrets


def _is_secret_name(name: str) -> bool:
    return bool(re.fullmatch(_NAME, name, re.IGNORECASE)) and name.isidentifier() and name.isascii()
