"""The answer to each of a release's questions."""

from collections.abc import Callable, Mapping
from typing import NamedTuple

from mosaic_install.errors import MosaicError
from mosaic_install.release.manifest import Manifest, Question


class Answering(NamedTuple):
    given: Mapping[str, str] = {}
    detect: bool = False
    """Look for the system's programs again."""
    ask: Callable[[Question], str] | None = None
    """Asks a person, if one is there."""


def answer(
    manifest: Manifest, known: Mapping[str, str], how: Answering, fresh: bool
) -> dict[str, str]:
    """What was given wins over what is known. Only a first install asks what has a default."""
    keys = [question.key for question in manifest.questions]
    if unknown := sorted(how.given.keys() - keys):
        raise MosaicError(
            "answer",
            f"The release asks no question {', '.join(unknown)}. "
            + (f"Its questions are {', '.join(keys)}." if keys else "Leave the answers out."),
        )
    answers = {}
    for question in manifest.questions:
        value = how.given.get(question.key)
        if value is None and not (how.detect and question.detect):
            value = known.get(question.key)
        if value is None and question.detect:
            from shutil import which

            value = which(question.detect)
        elif value is None and how.ask and (fresh or question.default is None):
            value = how.ask(question)
        answers[question.key] = _checked(question, question.default if value is None else value)
    return answers


def _checked(question: Question, value: str | None) -> str:
    flag = f"--set {question.key}=VALUE, to init or upgrade"
    if value is None:
        raise MosaicError(
            "answer", f"The release needs an answer to {question.key}. Give it with {flag}."
        )
    if any((c < " " and c not in "\t\n") or "\ud800" <= c <= "\udfff" for c in value):
        raise MosaicError(
            "answer",
            f"The answer to {question.key} holds a control character or is not UTF-8. "
            f"Give plain text with {flag}.",
        )
    return value
