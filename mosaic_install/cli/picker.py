"""Asking which skills and plugins of a repository to install."""

import re
from collections.abc import Sequence

import click

from mosaic_install.cli.terminal import plain
from mosaic_install.results.question import Offered

_PROMPT = "Install which? Give numbers, ranges such as 2-5, or names"


def pick(offered: Sequence[Offered]) -> list[str]:
    width = len(str(len(offered)))
    for number, part in enumerate(offered, 1):
        click.echo(f"  {number:>{width}}  {part.kind:<6}  {plain(part.path)}", err=True)
    usual = sum(part.kind != "other" for part in offered)
    picked: list[str] = click.prompt(
        _PROMPT,
        default=f"1-{usual}" if usual > 1 else "1",
        value_proc=lambda typed: _paths(typed, offered),
        err=True,
    )
    return picked


def _paths(typed: str, offered: Sequence[Offered]) -> list[str]:
    words = typed.replace(",", " ").split()
    if not words:
        raise click.BadParameter("Pick at least one.")
    return [part.path for word in words for part in _meant(word, offered)]


def _meant(word: str, offered: Sequence[Offered]) -> Sequence[Offered]:
    if numbers := re.fullmatch(r"(\d{1,9})(?:-(\d{1,9}))?", word):
        first, last = int(numbers[1]), int(numbers[2] or numbers[1])
        if 1 <= first <= last <= len(offered):
            return offered[first - 1 : last]
    name = word.rstrip("/")
    if named := [part for part in offered if name in (part.path, part.path.rpartition("/")[2])]:
        return named
    if word == "all":
        return offered
    raise click.BadParameter(f"{plain(word)} is not in the list.")
