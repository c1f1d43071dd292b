"""Editors and merge tools, which work on private side copies and never on a live file."""

import os
import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterable
from pathlib import Path
from typing import Self

import click

from mosaic_install.cli.terminal import plain
from mosaic_install.errors import MosaicError
from mosaic_install.merge.formats import finished
from mosaic_install.plan.resolving.cases import Case, differences
from mosaic_install.plan.resolving.choices import refuse_markers
from mosaic_install.text.encoding import decode, same
from mosaic_install.text.formats import format_of

_NAMES = ("LOCAL", "BASE", "REMOTE", "MERGED")  # as git mergetool has them


def starting_text(case: Case) -> bytes | None:
    """What an editor opens, or None where there is no text to work on."""
    if case.mine is None or None in (decode(case.mine), decode(case.new or b"")):
        return None
    if merged := differences(case):
        return merged.marked()
    return case.mine if case.form in ("reworded", "lift", "swap") else None


class SideCopies:
    """The copies of one run. Any that holds typing which did not reach the home outlives it."""

    def __init__(self, tool: str | None, may_ask: bool) -> None:
        self.tool, self.may_ask = tool, may_ask
        self._made: dict[Case, dict[str, tuple[Path, bytes]]] = {}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, _kind: object, error: BaseException | None, _trace: object) -> None:
        typed = {case: _typed(copies.values()) for case, copies in self._made.items()}
        self.discard([case for case, paths in typed.items() if not paths])
        if kept := [str(path) for paths in typed.values() for path in paths]:
            sentence = f"What you typed is kept in {', '.join(kept)}"
            if isinstance(error, MosaicError):
                raise MosaicError(error.kind, f"{error} {sentence}") from error
            click.echo(plain(sentence), err=True)

    def discard(self, cases: Iterable[Case]) -> None:
        for case in cases:
            if copies := self._made.pop(case, None):
                shutil.rmtree(copies["MERGED"][0].parent, ignore_errors=True)

    def suit(self, case: Case) -> bool:
        """An editor needs a text to work on, and a merge tool needs two."""
        return starting_text(case) is not None and not (self.tool and differences(case) is None)

    def edit(self, case: Case) -> bytes:
        """The text as the user left it. Editing a case again goes on from there."""
        path, start = case.item.path, starting_text(case)
        if start is None:
            raise MosaicError(
                "not-editable", f"{path} has no text to edit. Choose with --mine or --new."
            )
        command = self._command()
        if case not in self._made:
            self._made[case] = _make_copies(case, start)
        places = {name: str(copy) for name, (copy, _) in self._made[case].items()}
        output = None if self.may_ask else sys.stderr  # stdout may be a script's JSON
        done = subprocess.run(command, shell=True, env=os.environ | places, stdout=output)
        program, again = "merge tool" if self.tool else "editor", f"{path} stays as it is."
        if done.returncode:
            raise MosaicError("editor", f"The {program} failed (exit {done.returncode}). {again}")
        result = Path(places["MERGED"])
        data = result.read_bytes() if result.is_file() else b""
        if same(data, start):
            hint = "It must write $MERGED." if self.tool else "Does it wait until you close it?"
            raise MosaicError("editor", f"The {program} saved no change. {hint} {again}")
        if not (text := decode(data)):
            raise MosaicError("editor", f"The {program} left no text. {again}")
        refuse_markers(case, data, case.mine)
        mine, new = (decode(side or b"") or "" for side in (case.mine, case.new))
        if finished(text, mine, new, format_of(path)) is None:
            raise MosaicError("syntax", f"The text for {path} does not parse. Correct it.")
        return data

    def _command(self) -> str:
        """A line for the shell. Paths reach it as variables, so no name is ever run."""
        if self.tool and re.search(rf"[$%]\{{?({'|'.join(_NAMES)})\b", self.tool):
            return self.tool
        program = self.tool or os.environ.get("VISUAL") or os.environ.get("EDITOR")
        if not program and not self.may_ask:
            raise MosaicError("editor", "No editor is named. Set $VISUAL or $EDITOR.")
        usual, variable = ("notepad", '"%{}%"') if os.name == "nt" else ("vi", '"${}"')
        names = _NAMES if self.tool else ("MERGED",)
        return " ".join((program or usual, *map(variable.format, names)))


def _make_copies(case: Case, start: bytes) -> dict[str, tuple[Path, bytes]]:
    """The suffix stays, for syntax colours. Odd characters go, for a tool's unquoted $MERGED."""
    folder = Path(tempfile.mkdtemp(prefix="mosaic-resolve-"))
    name = Path(re.sub(r"[^\w.-]", "_", Path(case.item.path).name))
    copies = {"MERGED": (folder / name, start)}
    for variable, data in (("LOCAL", case.mine), ("BASE", case.base), ("REMOTE", case.new)):
        copies[variable] = (folder / name.with_stem(f"{name.stem}.{variable}"), data or b"")
    for path, data in copies.values():
        path.touch(0o600)
        path.write_bytes(data)
    return copies


def _typed(copies: Iterable[tuple[Path, bytes]]) -> list[Path]:
    return [
        path for path, data in copies if path.is_file() and path.read_bytes() not in (data, b"")
    ]
