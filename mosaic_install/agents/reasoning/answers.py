"""Checking that an answer has the form that a reasoning framework asks for."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from mosaic_install.agents.inline import DASH, bare, slug
from mosaic_install.agents.reasoning.frameworks import CITES, ReasoningFramework, ReasoningStep
from mosaic_install.text.markdown import unbulleted
from mosaic_install.text.visible import Heading, headings, prose_lines, visible_lines

_CITED = r"(?i)\b(?:sources?|cites?|citations?|prior[ -]steps?|builds on) ?:"
_CITED_ALONE = rf"(?i)^(?:#+ )?(?:sources?|citations?)(?:$| {DASH} )"
_LOCATION = r"https?://\S|\.[A-Za-z]\w{0,7}(?::|#L)\d|\w/[\w.-]+\.[A-Za-z]|\]\([^\s()#]"
_NOTHING = ("", "none", "n-a", "tbd", "todo", "unknown", "file-url-or-command", *CITES)


class Output(NamedTuple):
    label: str
    line: int
    lines: list[str]


class AnswerVerdict(NamedTuple):
    identified: ReasoningFramework | None
    """The framework that the labels point to."""
    expected: ReasoningFramework | None
    problems: list[str]


def check(
    text: str, known: Sequence[ReasoningFramework], expected: ReasoningFramework | None
) -> AnswerVerdict:
    """Check against `expected`, or without one against the framework that the labels identify."""
    found = _outputs(text, {step.emits for framework in known for step in framework.steps})
    identified = _identify([output.label for output in found], known, expected)
    framework = expected or identified
    if framework is None:
        return AnswerVerdict(None, None, ["Its labels identify no one framework."])
    if identified and identified != framework:
        problem = f"Its labels are those of {identified.id}, and {framework.id} is expected."
        return AnswerVerdict(identified, expected, [problem])
    own = _outputs(text, {step.emits for step in framework.steps})
    return AnswerVerdict(identified, expected, list(_problems(own, framework.steps)))


def _outputs(text: str, labels: set[str]) -> list[Output]:
    """Where some labels are headings, a line that opens with one only refers to it."""
    titles = {
        number: heading.title
        for number, heading in headings(text).items()
        if not heading.underline or _is_underlined_title(number, heading)
    }
    opened = {}
    for number, line in prose_lines(text):
        label, rest = _label(titles.get(number, line))
        if label not in labels and number in titles:  # a heading may put its label last
            label, rest = slug(rest).removeprefix("emits-"), ""
        if label in labels:
            opened[number] = Output(label, number, [rest])
    titled = {output.label for output in opened.values() if output.line in titles}
    outputs: list[Output] = []
    for number, line, _ in visible_lines(text):
        output = opened.get(number)
        if output and (number in titles or output.label not in titled):
            outputs.append(output)
        elif outputs:
            outputs[-1].lines.append(bare(line))
    return outputs


def _is_underlined_title(number: int, heading: Heading) -> bool:
    """Prose or a citation over a `---` is the end of an output, with a separator after it."""
    return heading.underline == number + 1 and not re.search(_CITED, bare(heading.title))


def _label(line: str) -> tuple[str, str]:
    """The name that a line opens with, and the rest."""
    content = re.sub(r"^(\*\*[^*]{1,80})(?<![:*])\*\*(?= [^:])", r"\1:", unbulleted(line))
    words = re.sub(rf"(?i)^(?:step )?\d+ ?(?:[.):]|{DASH}) ", "", bare(content))
    name, *rest = re.split(rf":|\]| {DASH}+ |[—–]| (?=\()", words, maxsplit=1)
    return slug(name), "".join(rest).strip(" :")


def _identify(
    labels: list[str], known: Sequence[ReasoningFramework], expected: ReasoningFramework | None
) -> ReasoningFramework | None:
    def likeness(framework: ReasoningFramework) -> tuple[float, bool]:
        own = [step.emits for step in framework.steps]
        return len({*own} & {*labels}) / len({*own, *labels}), own == labels

    best = max(map(likeness, known), default=(0, False))
    closest = [framework for framework in known if best[0] and likeness(framework) == best]
    if expected in closest:
        return expected
    return closest[0] if len(closest) == 1 else None


def _problems(outputs: list[Output], steps: Sequence[ReasoningStep]) -> Iterator[str]:
    previous: Output | None = None
    for index, step in enumerate(steps):
        own = [output for output in outputs if output.label == step.emits]
        if not own:
            yield f"{step.emits} is missing."
            continue
        where = f"{step.emits} (line {own[0].line})"
        if len(own) > 1:
            yield f"{where} is given again on line {own[1].line}."
        if previous and own[0].line < previous.line:
            yield f"{where} must come after {previous.label}."
        previous = own[0]
        if fault := _fault(own[0], step, steps[:index], steps):
            yield f"{where} {fault}."


def _fault(
    output: Output,
    step: ReasoningStep,
    earlier: Sequence[ReasoningStep],
    steps: Sequence[ReasoningStep],
) -> str | None:
    said, cited = _parted(output.lines)
    if not slug(" ".join(said)):
        return "is empty"
    if step.cites == "source":
        not_sources = {*_NOTHING, *(other.emits for other in steps)}
        if {*map(slug, cited)} - not_sources or re.search(_LOCATION, " ".join(output.lines)):
            return None
        return "cites no source: add a line `Source: ...`"
    whole, citing = (f"-{slug(' '.join(lines))}-" for lines in (output.lines, cited))
    for number, other in enumerate(earlier, 1):
        # A label of one word, or a step's id, may be an ordinary word of the prose.
        if f"-{other.emits}-" in (whole if "-" in other.emits else citing):
            return None
        if f"-step-{number}-" in citing or other.id in map(slug, ",".join(cited).split(",")):
            return None
    return f"cites no earlier step: add a line such as `Cites: {earlier[-1].emits}`"


def _parted(lines: list[str]) -> tuple[list[str], list[str]]:
    """What an output says, and what it cites. A bare `Sources:` heads a list of them."""
    said, cited = [], []
    listing = False
    for line in filter(None, lines):
        if listing and unbulleted(line) != line:
            cited.append(unbulleted(line))
            continue
        before, *after = re.split(_CITED, re.sub(_CITED_ALONE, "Sources: ", line))
        said.append(before)
        for citation in after:
            inside, *rest = re.split(r"[)\]]", citation, maxsplit=1)
            cited.append(inside)
            said += rest
        listing = bool(after) and not after[-1].strip()
    return said, cited
