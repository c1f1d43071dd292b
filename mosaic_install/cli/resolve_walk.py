"""The walk through open items. It gathers decisions, which are then applied as one transaction."""

from collections.abc import Iterator, Mapping, Sequence

import click

from mosaic_install.api.mosaic import Mosaic
from mosaic_install.cli import resolve_screens as screens
from mosaic_install.cli.resolve_editing import SideCopies
from mosaic_install.cli.terminal import paint, wrap
from mosaic_install.errors import MosaicError
from mosaic_install.results.report import OpenItem
from mosaic_install.results.resolving import Decision, Dispute, Into, Pick

_DISUSED = ("retired", "leftover", "parked")
"""The kinds of item whose file the framework no longer reads."""


class _Quit(Exception):
    """The user wants no more questions."""


class Walk:
    def __init__(self, mosaic: Mosaic, copies: SideCopies) -> None:
        self.decisions: list[Decision] = []
        self._mosaic = mosaic
        self._copies = copies

    def ask_about_each(self, items: Sequence[OpenItem]) -> None:
        for number, item in enumerate(items, 1):
            _show(*screens.heading(item, number, len(items)))
            try:
                self._ask_until_settled(item)
            except MosaicError as error:  # the item cannot be shown, so it stays open
                _complain(error)
            except _Quit:
                break
        if items:
            _show("")

    def edit_each(self, items: Sequence[OpenItem], named: bool) -> None:
        """Open the named item in the editor or, of all items, each that has text to work on."""
        for item in items:
            if named or item.kind != "blocked":
                dispute = self._mosaic.dispute(item, self.decisions)
                if dispute and (named or self._copies.suit(dispute)):
                    self._edit(dispute)

    def _ask_until_settled(self, item: OpenItem) -> None:
        while dispute := self._mosaic.dispute(item, self.decisions):
            try:
                self._ask(dispute)
                return
            except MosaicError as error:
                _complain(error)

    def _accept(self, decision: Decision) -> None:
        """Try a decision first, so that one that cannot be carried out is asked for again."""
        self._mosaic.resolve(decisions=[*self.decisions, decision], dry_run=True)
        self.decisions.append(decision)

    def _edit(self, dispute: Dispute) -> None:
        while True:
            try:
                self._accept(Decision(dispute, self._copies.edit(dispute)))
                return
            except MosaicError as error:
                if error.kind not in ("markers", "syntax") or not self._copies.may_ask:
                    raise
                _complain(error)
                if not click.confirm("Edit it again?", default=True, err=True):
                    raise

    def _ask(self, dispute: Dispute) -> None:
        """Ask about each part, or about the whole file, unless the user edits or skips it."""
        parts = screens.parts(dispute)
        choices = screens.part_choices(dispute) if parts else screens.whole_file_choices(dispute)
        always = {"i": "into another file"} if dispute.item.kind in _DISUSED else {}
        if dispute.editable is not None:
            always["e"] = "edit"
        always |= {"s": "skip file", "q": "quit"}
        picks: list[Pick] = []
        while len(picks) < max(len(parts), 1):
            left = len(parts) - len(picks)
            menu = dict(choices)
            if parts:
                _show("", *parts[len(picks)])
            if parts and dispute.can_keep_both(len(picks)):
                menu["t"] = "both"
            if left > 1:
                menu |= {key.upper(): f"{word} for the rest" for key, word in choices.items()}
            if picks:
                menu["b"] = "back"
            key = _prompt(menu, always)
            if key == "q":
                raise _Quit
            if key == "s":
                return
            if key == "e":
                self._edit(dispute)
                return
            if key == "i":
                target = click.prompt("Into [a path in the home]", err=True)
                self._accept(Decision(dispute, Into(target)))
                return
            if key == "b":
                picks.pop()
            elif key == "t":
                picks.append("both")
            else:
                pick: Pick = "mine" if key.lower() == next(iter(choices)) else "new"
                picks += [pick] * left if key.isupper() else [pick]
        self._accept(Decision(dispute, tuple(picks) if parts else picks[0]))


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
