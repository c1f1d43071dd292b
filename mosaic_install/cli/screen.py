"""Fitting a report on one screen."""

import math
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import NamedTuple

import click

from mosaic_install.cli.terminal import COLUMNS, paint

ROWS = 23
"""A screen of 24, less the prompt that follows."""


class Part(NamedTuple):
    """What a report says under one title."""

    title: str
    forms: Sequence[Iterable[str]]
    """Its lines in full, then ever shorter. The last is printed even where it does not fit."""
    colour: str | None = None
    vital: bool = True
    """Whether it bears on safety, and so gets room before the others."""


def in_full(parts: Iterable[Part]) -> Iterator[str]:
    for part in parts:
        yield from _titled(part, part.forms[0])


def fit(parts: Sequence[Part], rows: int, if_shortened: Sequence[str]) -> tuple[list[str], bool]:
    """The most that `rows` hold, and whether that is less than all.

    Each part starts at its shortest, and they take turns to grow. Room is left for the lines
    `if_shortened`, unless everything fits.
    """
    ladders = [_ladder(part, rows) for part in parts]
    steps = [len(ladder) - 1 for ladder in ladders]

    def lines(steps: Sequence[int]) -> list[str]:
        return [line for ladder, step in zip(ladders, steps, strict=True) for line in ladder[step]]

    if height(lines([0] * len(parts))) <= rows:
        return lines([0] * len(parts)), False
    spare = rows - height([*lines(steps), *if_shortened])
    for vital in (True, False):
        turns = [index for index, part in enumerate(parts) if part.vital == vital]
        while turns:
            index = turns.pop(0)
            ladder, now = ladders[index], steps[index]
            for step in reversed(range(now)):
                if (more := height(ladder[step]) - height(ladder[now])) <= max(spare, 0):
                    steps[index], spare = step, spare - more
                    turns.append(index)
                    break
    return lines(steps), any(steps)


def _ladder(part: Part, rows: int) -> list[list[str]]:
    """A form that is too long for the screen is read only far enough to know it."""
    *longer, shortest = part.forms
    floor = list(_titled(part, shortest))
    enough = max(rows, height(floor)) + 1
    return [*(list(islice(_titled(part, form), enough)) for form in longer), floor]


def _titled(part: Part, form: Iterable[str]) -> Iterator[str]:
    for index, line in enumerate(form):
        if index == 0:
            yield from ("", paint(part.title, part.colour, bold=True))
        yield line


def height(lines: Iterable[str]) -> int:
    """The rows that lines take, where a terminal folds those that are too long."""
    rows = (row for line in lines for row in click.unstyle(line).split("\n"))
    return sum(max(1, math.ceil(len(row) / COLUMNS)) for row in rows)
