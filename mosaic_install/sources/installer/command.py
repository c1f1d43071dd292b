"""The command that `--run` gives: its words, its placeholders and its secrets."""

import os
import re
from collections.abc import Mapping
from typing import NamedTuple

from mosaic_install.errors import MosaicError
from mosaic_install.sources.installer.secrecy import LOCAL_WORD, PLACEHOLDER, without_secrets
from mosaic_install.sources.programs import command_words
from mosaic_install.system import shell


class Command(NamedTuple):
    text: str
    """As this machine stores and shows it, with `{env:NAME}` in the place of each secret."""
    typed_secrets: Mapping[str, str]
    """By that name. They serve for this run alone."""

    def __repr__(self) -> str:
        return f"Command({self.text!r})"

    def uses(self, placeholder: str) -> bool:
        return placeholder in PLACEHOLDER.findall(self.text)

    def secrets(self) -> dict[str, str]:
        """The value of each `{env:NAME}`."""
        known = {**os.environ, **self.typed_secrets}
        names = [p for p in PLACEHOLDER.findall(self.text) if p.startswith("env:")]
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

        def value(found: re.Match[str]) -> str:
            kind, _, text = found[1].partition(":")
            return text if kind == "public" else values[found[1]]

        return [PLACEHOLDER.sub(value, word) for word in shell.split(self.text)]


def parse_command(typed: str, is_new: bool) -> Command:
    """One that is not new comes from the record.

    One that cannot be split is not repeated, since its secrets may not have been found.
    """
    if not command_words(typed, _bad):
        raise _bad("is empty. Give the installer's command, or --run none")
    command = Command(*without_secrets(typed)) if is_new else Command(typed, {})
    if LOCAL_WORD in typed:
        raise MosaicError(
            "installer",
            f"The command `{command.text}` has words that stayed on the machine where it was "
            f"typed. If you trust it, give it with --run, and each word in place of {LOCAL_WORD}.",
        )
    return command


def _bad(cause: str) -> MosaicError:
    return MosaicError("installer", f"The command for --run {cause}.")
