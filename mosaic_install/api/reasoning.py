"""`reasoning list`, `reasoning show` and `reasoning check`."""

import os
from collections.abc import Iterator

from mosaic_install.agents.contract.survey import survey
from mosaic_install.agents.reasoning import answers
from mosaic_install.agents.reasoning.binding import Binding, binding
from mosaic_install.agents.reasoning.frameworks import (
    FrameworkFile,
    ReasoningFramework,
    catalogue,
    load,
    resolve,
)
from mosaic_install.api.boundary import Readable
from mosaic_install.api.context import Context
from mosaic_install.api.given import read_text
from mosaic_install.errors import MosaicError
from mosaic_install.home.view import Home
from mosaic_install.opening.reading import reading
from mosaic_install.results.reasoning import (
    Reasoning,
    ReasoningCheck,
    ReasoningFile,
    ReasoningList,
    ReasoningStep,
)


def list_frameworks(context: Context) -> ReasoningList:
    return ReasoningList(reading(context.site, lambda home: tuple(_files(home))))


def show_framework(context: Context, name: str | None) -> Reasoning:
    def chosen(home: Home) -> ReasoningFramework:
        known, bound = _available(home)
        wanted = name or bound
        if not wanted:
            raise MosaicError("reasoning", f"No framework is bound. Name one: {', '.join(known)}.")
        return resolve(home, known, wanted)

    return _public(reading(context.site, chosen))


def check_answer(context: Context, file: Readable, name: str | None) -> ReasoningCheck:
    text = read_text(file)

    def judge(home: Home) -> answers.AnswerVerdict:
        known, bound = _available(home)
        wanted = name or bound
        expected = resolve(home, known, wanted) if wanted else None
        return answers.check(text, [load(home, places[0]) for places in known.values()], expected)

    verdict = reading(context.site, judge)
    return ReasoningCheck(
        framework=verdict.identified.id if verdict.identified else None,
        expected=verdict.expected.id if verdict.expected else None,
        problems=tuple(verdict.problems),
    )


def _available(home: Home) -> tuple[dict[str, list[FrameworkFile]], Binding | None]:
    found = survey(home)
    return catalogue(home, found.layout, os.curdir), binding(found.documents)


def _files(home: Home) -> Iterator[ReasoningFile]:
    known, bound = _available(home)
    for name, (place, *hidden) in known.items():
        hides, is_bound = tuple(each.path for each in hidden), bool(bound and bound.id == name)
        file = ReasoningFile(name, place.tier, place.path, hides, is_bound)
        try:
            yield file._replace(framework=_public(load(home, place)))
        except MosaicError as error:
            yield file._replace(error=str(error))


def _public(found: ReasoningFramework) -> Reasoning:
    steps = tuple(ReasoningStep(s.id, s.move, s.question, s.emits, s.cites) for s in found.steps)
    return Reasoning(found.id, found.version, found.role, found.summary, steps, found.path)
