"""The walk through open items. It gathers decisions, which are then applied as one transaction."""

from collections.abc import Iterator, Mapping, Sequence

import click

from mosaic_install.api.mosaic import Mosaic
from mosaic_install.cli import resolve_checklist as checklist
from mosaic_install.cli import resolve_screens as screens
from mosaic_install.cli.resolve_editing import SideCopies
from mosaic_install.cli.terminal import paint, wrap
from mosaic_install.errors import MosaicError
from mosaic_install.results.report import DISUSED, OpenItem
from mosaic_install.results.resolving import ChecklistLine, Decision, Dispute, Into, Marks, Pick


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
                if dispute.checklist:
                    self._review(dispute)
                else:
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

    def _review(self, dispute: Dispute) -> None:
        """Ask once about each group. Quitting saves the groups that have been answered."""
        groups = checklist.by_group(dispute.checklist)
        answers: list[Marks] = []
        try:
            while len(answers) < len(groups):
                group = groups[len(answers)]
                _show("", *checklist.screen(group, len(answers) + 1, len(groups)))
                # The editor starts from a blank checklist, so it is offered before any answer.
                answer = _ask_about_group(group, {"b": "back"} if answers else {"e": "edit"})
                if answer == "e":
                    self._edit(dispute)
                    return
                if isinstance(answer, Marks):
                    answers.append(answer)
                else:
                    answers.pop()
        except _Quit:
            self._accept_marks(dispute, answers)
            raise
        self._accept_marks(dispute, answers)

    def _accept_marks(self, dispute: Dispute, answers: Sequence[Marks]) -> None:
        keep = tuple(number for marks in answers for number in marks.keep)
        drop = tuple(number for marks in answers for number in marks.drop)
        if keep or drop:
            self._accept(Decision(dispute, Marks(keep, drop)))

    def _ask(self, dispute: Dispute) -> None:
        """Ask about each part, or about the whole file, unless the user edits or skips it."""
        parts = screens.parts(dispute)
        choices = screens.part_choices(dispute) if parts else screens.whole_file_choices(dispute)
        always = {"i": "into another file"} if dispute.item.kind in DISUSED else {}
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


def _ask_about_group(group: Sequence[ChecklistLine], other: Mapping[str, str]) -> Marks | str:
    """The user's marks, or one of the `other` keys."""
    whole = (group[0].number,)
    menus = (
        {"1 2.3 4-6": "keep these, and drop the rest", "k": "keep all", "d": "drop all"},
        {"v 2": "view all of these", **other, "s": "skip group", "q": "quit"},
    )
    keys = ",".join(("numbers", "k", "d", "v", *other, "s", "q"))
    _show("", *(line for menu in menus for line in _menu_lines(menu)))
    while True:
        typed: str = click.prompt(f"Your choice [{keys}]", err=True).strip().lower()
        if typed == "q":
            raise _Quit
        if typed in other:
            return typed
        if typed in ("d", "s"):
            return Marks(drop=whole if typed == "d" else ())
        if typed == "k":
            unseen = checklist.unseen(group)
            question = f"That makes {unseen} your own, unread, repealed text and all. Go on?"
            if not unseen or click.confirm(wrap(question), default=False, err=True):
                return Marks(keep=whole)
        elif typed == "v":
            _show(*checklist.viewed(group[1:], whole))
        elif not (numbers := checklist.numbers_in(typed.removeprefix("v"), group)):
            _show("Type one of those letters, or numbers from this group, then Enter.")
        elif typed.startswith("v"):
            _show(*checklist.viewed(group, numbers))
        else:
            return Marks(tuple(numbers), whole)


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
