"""The command that `--run` gives: its words, its placeholders and its secrets."""

import os
import re
import shlex
from collections.abc import Mapping
from typing import NamedTuple

from mosaic_install.errors import MosaicError

_PLACEHOLDER = re.compile(r"\{(version|source|home|env:[A-Za-z_]\w*)\}")
_OPERATORS = {"&&", "||", "|", ";", "&", "<", ">", ">>", "2>", "2>&1"}
_SECRET_NAME = r"[\w-]*(?:token|secret|password|passwd|passphrase|(?:api|access|license)[_-]?key)"
_VALUE = r"""(?P<value>(?<=')[^']+(?=')|(?<=")[^"]+(?=")|[^\s'"&]+)"""
_SECRETS = (
    r"://(?P<value>[^/\s'\"]+)@",
    rf"(?<![\w-])(?P<name>{_SECRET_NAME})=['\"]?{_VALUE}",
    rf"(?<![\w-])--?(?!no-|skip-|without-)(?P<name>{_SECRET_NAME})\s+(?!-)['\"]?{_VALUE}",
    rf"\bBearer\s+{_VALUE}",
)


class Command(NamedTuple):
    text: str
    """As it is stored and shown, with `{env:NAME}` in the place of each secret."""
    typed_secrets: Mapping[str, str]
    """By that name. They serve for this run alone."""

    def __repr__(self) -> str:
        return f"Command({self.text!r})"

    def uses(self, placeholder: str) -> bool:
        return placeholder in _PLACEHOLDER.findall(self.text)

    def secrets(self) -> dict[str, str]:
        """The value of each `{env:NAME}`."""
        known = {**os.environ, **self.typed_secrets}
        names = [p for p in _PLACEHOLDER.findall(self.text) if p.startswith("env:")]
        for name in (each.removeprefix("env:") for each in names):
            if name not in known:
                raise MosaicError(
                    "installer",
                    f"The command `{self.text}` needs a secret, which mosaic does not store. "
                    f"Set {name} in the environment, then run this again.",
                )
        return {name: known[name.removeprefix("env:")] for name in names}

    def words(self, values: Mapping[str, str]) -> list[str]:
        """It is split first, so a value never becomes another word, or another placeholder."""
        words = shlex.split(self.text)
        return [_PLACEHOLDER.sub(lambda found: values[found[1]], word) for word in words]


def parse_command(typed: str) -> Command:
    """No message repeats what was typed, since its secrets may not have been found."""
    if not typed.replace("\n", "").replace("\t", "").isprintable():
        raise _bad("holds a character that cannot be shown. Take it out")
    try:
        words = shlex.split(typed)
    except ValueError:
        raise _bad("has a quote that is not closed. Close it") from None
    if not words:
        raise _bad("is empty. Give the installer's command, or --run none")
    if _OPERATORS.intersection(words) or re.match(r"\w+=", words[0]):
        raise _bad("needs a shell, and none is used. Write it as: sh -c '...'")
    secrets: dict[str, str] = {}

    def withheld(found: re.Match[str]) -> str:
        value = found["value"]
        if _PLACEHOLDER.search(value) or found[0] == "://git@":
            return found[0]
        name = re.sub(r"\W", "_", (found.groupdict().get("name") or "login").strip("-")).upper()
        name = f"MOSAIC_{name}"
        while secrets.setdefault(name, value) != value:
            name += "_"
        start, end = (each - found.start() for each in found.span("value"))
        return f"{found[0][:start]}{{env:{name}}}{found[0][end:]}"

    text = typed
    for pattern in _SECRETS:
        text = re.sub(pattern, withheld, text, flags=re.IGNORECASE)
    return Command(text, secrets)


def _bad(cause: str) -> MosaicError:
    return MosaicError("installer", f"The command for --run {cause}.")
