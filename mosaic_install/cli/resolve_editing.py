"""Editors and merge tools, which work on private side copies and never on a live file."""

import os
import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple, Self

import click

from mosaic_install.cli.terminal import plain
from mosaic_install.errors import MosaicError
from mosaic_install.results.resolving import Dispute
from mosaic_install.system import shell
from mosaic_install.system.programs import ONLY_ON_PATH
from mosaic_install.text.encoding import decode, same

_NAMES = ("LOCAL", "BASE", "REMOTE", "MERGED")  # as git mergetool has them


class SideCopy(NamedTuple):
    path: Path
    start: bytes
    """What it held when it was made."""


class SideCopies:
    """The copies of one run. Any that holds typing which did not reach the home outlives it."""

    def __init__(self, tool: str | None, may_ask: bool) -> None:
        self.tool, self.may_ask = tool, may_ask
        self._made: dict[Dispute, dict[str, SideCopy]] = {}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, _kind: object, error: BaseException | None, _trace: object) -> None:
        typed = {dispute: _typed(copies.values()) for dispute, copies in self._made.items()}
        self.discard([dispute for dispute, paths in typed.items() if not paths])
        if kept := [str(path) for paths in typed.values() for path in paths]:
            sentence = f"What you typed is kept in {', '.join(kept)}"
            if isinstance(error, MosaicError):
                raise MosaicError(error.kind, f"{error} {sentence}") from error
            click.echo(plain(sentence), err=True)

    def discard(self, disputes: Iterable[Dispute]) -> None:
        for dispute in disputes:
            if copies := self._made.pop(dispute, None):
                shutil.rmtree(copies["MERGED"].path.parent, ignore_errors=True)

    def suit(self, dispute: Dispute) -> bool:
        """An editor needs a text to work on, and a merge tool needs two."""
        return dispute.editable is not None and (dispute.two_sided or not self.tool)

    def edit(self, dispute: Dispute) -> bytes:
        """The text as the user left it. Editing a dispute again goes on from there."""
        path, start = dispute.item.path, dispute.editable
        if start is None:
            raise MosaicError(
                "not-editable", f"{path} has no text to edit. Choose with --mine or --new."
            )
        command = self._command()
        if dispute not in self._made:
            self._made[dispute] = _make_copies(dispute, start)
        places = {name: str(copy) for name, (copy, _) in self._made[dispute].items()}
        output = None if self.may_ask else sys.stderr  # stdout may be a script's JSON
        env = os.environ | places | ONLY_ON_PATH
        done = subprocess.run(command, shell=True, env=env, stdout=output)
        program, again = "merge tool" if self.tool else "editor", f"{path} stays as it is."
        if done.returncode:
            raise MosaicError("editor", f"The {program} failed (exit {done.returncode}). {again}")
        result = Path(places["MERGED"])
        data = result.read_bytes() if result.is_file() else b""
        if same(data, start):
            hint = "It must write $MERGED." if self.tool else "Does it wait until you close it?"
            raise MosaicError("editor", f"The {program} saved no change. {hint} {again}")
        if not decode(data):
            raise MosaicError("editor", f"The {program} left no text. {again}")
        return data

    def _command(self) -> str:
        """A line for the shell. Paths reach it as variables, so no name is ever run."""
        if self.tool and re.search(rf"[$%]\{{?({'|'.join(_NAMES)})\b", self.tool):
            return shell.with_variables(self.tool, _NAMES)
        program = self.tool or os.environ.get("VISUAL") or os.environ.get("EDITOR")
        if not program and not self.may_ask:
            raise MosaicError("editor", "No editor is named. Set $VISUAL or $EDITOR.")
        usual = "notepad" if sys.platform == "win32" else "vi"
        names = _NAMES if self.tool else ("MERGED",)
        return shell.with_variables(
            " ".join((program or usual, *(f'"${n}"' for n in names))), names
        )


def _make_copies(dispute: Dispute, start: bytes) -> dict[str, SideCopy]:
    """The suffix stays, for syntax colours. Odd characters go, for a tool's unquoted $MERGED."""
    folder = Path(tempfile.mkdtemp(prefix="mosaic-resolve-"))
    name = Path(re.sub(r"[^\w.-]", "_", Path(dispute.item.path).name).removesuffix(".parked"))
    copies = {"MERGED": SideCopy(folder / name, start)}
    for variable, data in (
        ("LOCAL", dispute.mine),
        ("BASE", dispute.base),
        ("REMOTE", dispute.new),
    ):
        copies[variable] = SideCopy(folder / name.with_stem(f"{name.stem}.{variable}"), data or b"")
    for path, data in copies.values():
        path.touch(0o600)
        path.write_bytes(data)
    return copies


def _typed(copies: Iterable[SideCopy]) -> list[Path]:
    return [
        path for path, data in copies if path.is_file() and path.read_bytes() not in (data, b"")
    ]
