"""The walk through open items. It gathers answers, which are then applied as one transaction."""

from collections.abc import Iterator, Mapping, Sequence
from functools import partial

import click

from mosaic_install.cli import resolve_screens as screens
from mosaic_install.cli.resolve_editing import SideCopies, starting_text
from mosaic_install.cli.terminal import paint, wrap
from mosaic_install.errors import MosaicError
from mosaic_install.home.items import OpenItem
from mosaic_install.home.reading import reading
from mosaic_install.home.view import Home
from mosaic_install.merge.three_way import Side
from mosaic_install.plan.resolving.answers import Answer, answered, is_open, select
from mosaic_install.plan.resolving.cases import Case, case_of
from mosaic_install.plan.resolving.choices import Choice


def walk(root: str, path: str | None, copies: SideCopies) -> list[Answer]:
    items = reading(root, lambda home: select(home, path))
    answers: list[Answer] = []
    for number, item in enumerate(items, 1):
        _show(*screens.heading(item, number, len(items)))
        while True:
            try:
                case = reading(root, partial(_case_after, answers=answers, item=item))
                parts = screens.parts(case) if case else []
            except MosaicError as error:
                _complain(error)
                break
            try:
                choice = _ask(case, parts, copies) if case else None
                if case and choice is not None:
                    answer = Answer(case, choice)
                    reading(root, partial(answered, answers=[*answers, answer]))
                    answers.append(answer)
                break
            except MosaicError as error:
                _complain(error)
            except _Quit:
                _show("")
                return answers
    if items:
        _show("")
    return answers


def edit_each(root: str, path: str | None, copies: SideCopies) -> list[Answer]:
    """Open the named item in the editor or, of all items, each that has text to work on."""
    answers: list[Answer] = []
    for item in reading(root, lambda home: select(home, path)):
        if path is None and item.kind == "blocked":
            continue
        case = reading(root, partial(_case_after, answers=answers, item=item))
        if case and (path is not None or copies.suit(case)):
            answers.append(Answer(case, _edited(case, copies)))
    return answers


class _Quit(Exception):
    """The user wants no more questions."""


def _case_after(home: Home, answers: Sequence[Answer], item: OpenItem) -> Case | None:
    """An item as the earlier answers leave it, since two items may concern one file."""
    draft = answered(home, answers)
    return case_of(draft, item) if is_open(draft, item) else None


def _edited(case: Case, copies: SideCopies) -> bytes:
    while True:
        try:
            return copies.edit(case)
        except MosaicError as error:
            if error.kind not in ("markers", "syntax") or not copies.may_ask:
                raise
            _complain(error)
            if not click.confirm("Edit it again?", default=True, err=True):
                raise


def _ask(case: Case, parts: Sequence[Sequence[str]], copies: SideCopies) -> Choice | None:
    """The user's choice for an item, or None to leave it open."""
    whole = screens.whole_file_choices(case)
    rest = {"e": "edit"} if starting_text(case) is not None else {}
    rest |= {"s": "skip file", "q": "quit"}
    sides: list[Side] = []
    while True:
        if parts:
            _show("", *parts[len(sides)])
            each = screens.part_choices(case)
            bulk = {key.upper(): f"{word} for the rest" for key, word in each.items()}
            menu = each | (bulk if len(parts) - len(sides) > 1 else {})
            menu |= {"b": "back"} if sides else {}
        else:
            each = menu = whole
        match key := _prompt(menu, rest):
            case "q":
                raise _Quit
            case "s":
                return None
            case "e":
                return _edited(case, copies)
            case "b":
                sides.pop()
                continue
        side: Side = "mine" if key.lower() == next(iter(each)) else "new"
        if not parts:
            return side
        sides += [side] * (len(parts) - len(sides) if key.isupper() else 1)
        if len(sides) == len(parts):
            return tuple(sides)


def _prompt(*menus: Mapping[str, str]) -> str:
    """There is no default, so that a stray Enter discards nothing."""
    keys = [key for menu in menus for key in menu]
    _show("", *(line for menu in menus for line in _menu_lines(menu)))
    while True:
        typed: str = click.prompt(f"Your choice [{','.join(keys)}]", err=True).strip()
        for key in (typed, typed.lower()):
            if key in keys:
                return key
        _show("Type one of those letters, then Enter.")


def _menu_lines(menu: Mapping[str, str]) -> Iterator[str]:
    entries = [f"{paint(key, 'cyan', bold=True)} {words}" for key, words in menu.items()]
    line = "  " + "   ".join(entries)
    yield from [line] if len(click.unstyle(line)) < 80 else (f"  {entry}" for entry in entries)


def _complain(error: MosaicError) -> None:
    _show("", paint(wrap(str(error)), "red"))


def _show(*lines: str) -> None:
    """Questions go to stderr, so that they are seen when the report is redirected."""
    click.echo("\n".join(lines), err=True)
