"""The answer to each of a release's questions."""

import os
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import NamedTuple

from mosaic_install.errors import MosaicError
from mosaic_install.masking import remember
from mosaic_install.plan.draft import Draft
from mosaic_install.plan.per_file.route import Route
from mosaic_install.plan.standing import Standing
from mosaic_install.release.manifest import Manifest, Question


class Answering(NamedTuple):
    given: Mapping[str, str] = {}
    detect: bool = False
    """Look for the system's programs again."""
    ask: Callable[[Question], str] | None = None
    """Asks a person, if one is there."""


class Answers(NamedTuple):
    values: Mapping[str, str]
    """For each of the release's questions, and each that the user answered in an earlier one."""
    defaulted: frozenset[str]
    """The keys of those that nobody gave."""
    current: dict[str, str]
    """Just those for the release's questions."""
    doubted: Mapping[str, str]
    """Those of `Standing.doubted` that the user has not confirmed by giving them."""

    @property
    def chosen(self) -> dict[str, str]:
        return {key: value for key, value in self.values.items() if key not in self.defaulted}

    def pinned(self, manifest: Manifest) -> tuple[str, ...]:
        chosen = self.chosen
        questions = (each for each in manifest.questions if each.key in chosen)
        return tuple(sorted(each.key for each in questions if chosen[each.key] == each.default))


def answer(manifest: Manifest, standing: Standing, how: Answering, fresh: bool) -> Answers:
    """What was given wins over what is known, and that over the default."""
    keys = [question.key for question in manifest.questions]
    if unknown := sorted(how.given.keys() - keys):
        raise MosaicError(
            "answer",
            f"The release asks no question {', '.join(unknown)}. "
            + (f"Its questions are {', '.join(keys)}." if keys else "Leave the answers out."),
        )
    values = {
        key: known for key, known in standing.answers.items() if key not in standing.defaulted
    }
    defaulted = set()
    for question in manifest.questions:
        key, variable = question.key, _variable(manifest, question)
        value = how.given.get(key, (variable and os.environ.get(variable)) or None)
        if value is None:
            value = _not_given(question, standing, how, fresh)
        if value is None:
            defaulted.add(key)
        values[key] = _checked(question, question.default if value is None else value, variable)
        if question.secret:
            remember(key, values[key])
            remember(key, standing.answers.get(key, ""))
    doubted = {text: key for text, key in standing.doubted.items() if how.given.get(key) != text}
    return Answers(values, frozenset(defaulted), {key: values[key] for key in keys}, doubted)


def tell_of_changes(
    draft: Draft, standing: Standing, answers: Answers, routes: Sequence[Route]
) -> None:
    """Say which answers have changed by themselves, and which files a change does not reach."""
    draft.notes += _new_defaults(draft, standing, answers)
    has_changed = any(standing.answers.get(key, new) != new for key, new in answers.current.items())
    if has_changed and draft.home.install:
        draft.notes += _unreached(draft, routes)


def _unreached(draft: Draft, routes: Sequence[Route]) -> Iterator[str]:
    """A user's file is rendered once, so a changed answer does not reach it."""
    for route in routes:
        path, entry, old = route.path, route.entry, route.old
        if entry.owner == "user" and old and old.shipped != entry.shipped and draft.has(path):
            yield (
                f"{path} is yours, so changed answers are not written into it. Edit it, or "
                f"render it again with `{draft.command_on('restore', path)}`."
            )


def _new_defaults(draft: Draft, standing: Standing, answers: Answers) -> Iterator[str]:
    """A note for each answer that has followed its default to another value."""
    names = [draft.focus] if len(draft.record.installs) > 1 else []
    for question in draft.manifest.questions:
        key, new = question.key, answers.values[question.key]
        if key in answers.defaulted & standing.defaulted and (old := standing.answers[key]) != new:
            command = draft.command("upgrade", *names, "--set", f"{key}={old}")
            remedy = "" if question.secret else f" To keep {old!r}, run: {command}"
            yield f"The answer to {key} was the default, and follows it to {new!r}.{remedy}"


def _not_given(question: Question, standing: Standing, how: Answering, fresh: bool) -> str | None:
    """None stands for the default. Only a first install asks what has one."""
    if question.key in standing.answers and not (how.detect and question.detect):
        follows = question.key in standing.defaulted and question.default is not None
        return None if follows else standing.answers[question.key]
    if question.detect:
        from mosaic_install.system.programs import find_program

        return find_program(question.detect)
    if how.ask and (fresh or question.default is None):
        typed = how.ask(question)
        return None if typed == question.default else typed
    return None


def _variable(manifest: Manifest, question: Question) -> str | None:
    """Where CI can put a secret. It has the framework's name, so that no other is handed it."""
    words = filter(None, ("MOSAIC_SECRET", manifest.name, question.key))
    return re.sub(r"[^A-Z0-9]", "_", "_".join(words).upper()) if question.secret else None


def _checked(question: Question, value: str | None, variable: str | None) -> str:
    way = f"with --set {question.key}=VALUE, to init or upgrade"
    if variable:
        way = f"in the variable {variable}, or with --answers FILE"
    if value is None:
        raise MosaicError(
            "answer", f"The release needs an answer to {question.key}. Give it {way}."
        )
    if any((c < " " and c not in "\t\n") or "\ud800" <= c <= "\udfff" for c in value):
        raise MosaicError(
            "answer",
            f"The answer to {question.key} holds a control character or is not UTF-8. "
            f"Give plain text {way}.",
        )
    return value
