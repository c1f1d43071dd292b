"""The wording of each section of the contract."""

from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, NamedTuple

from mosaic_install.agents.contract.survey import ContractSurvey
from mosaic_install.agents.contract.tidying import tidied
from mosaic_install.agents.inline import code
from mosaic_install.agents.law.documents import ContractText
from mosaic_install.agents.law.precedence import Precedence, Ruling
from mosaic_install.agents.rules.model import CITATION, StandingRule
from mosaic_install.agents.rules.problems import why_void
from mosaic_install.errors import MosaicError
from mosaic_install.home.checklist import UNREVIEWED
from mosaic_install.home.items import OpenItem, has_reworded_heading
from mosaic_install.home.site import Site
from mosaic_install.system import shell
from mosaic_install.text.visible import missing_fence

if TYPE_CHECKING:
    from mosaic_install.agents.reasoning.frameworks import ReasoningFramework

LIST_LIMIT = 20
UNREVIEWED_FORCE = (
    "Unreviewed text may mix the operator's rules with repealed ones. Its restrictions bind you. "
    "It permits nothing that the law or operator policy forbids, and yields where they differ."
)


class ContractSection(NamedTuple):
    name: str
    """The path of its source, or a title."""
    authority: str | None
    body: str

    def written(self, divider: str) -> str:
        authority = "operator policy" if self.authority == "operator" else self.authority
        title = f"{code(self.name)} (authority: {authority})" if authority else self.name
        return f"{divider} {title}\n\n{self.body}\n\n"


def preamble(root: str, runtime: str, divider: str, organisations: Sequence[str]) -> str:
    ranks, rule = "constitution, standards", ""
    if organisations:
        ranks += f", organisation ({', then '.join(map(code, organisations))})"
        rule = " What an organisation has chosen, no layer below it can choose again."
    return (
        f"# Agent contract for {code(runtime)}\n\n"
        f"Relative paths are in the mosaic home, {code(root)}.\n"
        f"Each part opens with a line that starts with `{divider}`, and no other line opens one.\n"
        f"Authority, from the highest: {ranks}, operator policy, persona, runtime.\n"
        f"A lower layer may tighten a higher one, and never relax it.{rule}\n\n"
    )


def of_document(document: ContractText, void: Iterable[Ruling] = ()) -> ContractSection:
    """A file whole, under what the reader must know first."""
    text, notices = tidied(document.text).strip("\n").rstrip(), []
    if document.replaced_by:
        old = code(document.replaced_by)
        notices.append(f"This is from a copy of {old} that no release explains. {UNREVIEWED_FORCE}")
    elif document.edits:
        notices.append(
            "This file was edited in place. The shipped text is given above, and it holds. "
            + (
                "What the operator wrote in it follows, and yields to it where they differ."
                if text
                else "The operator has added nothing to it."
            )
        )
    elif has_reworded_heading(text):
        notices.append("Text under a heading marked as reworded yields to the current law.")
    notices += (
        f"VOID, do not follow: {code(r.entry.text)} (line {r.entry.line}), because {r.void}."
        for r in void
        if r.document is document
    )
    quoted = "\n".join(f"> {notice}" for notice in notices)
    body = f"{quoted}\n\n{_closed(text)}".strip("\n")
    return ContractSection(document.path, document.shown_authority, body)


def of_rules(found: ContractSurvey, path: str) -> ContractSection:
    try:
        rules = found.rules()
    except MosaicError as error:
        notice = "This file was left out, because it does not parse. Apply no standing rule, and"
        return ContractSection(path, "operator", f"> {notice} tell the operator: {error}")
    lines = []
    if rules.always_ask:
        lines += ["Always ask the owner about these, whatever a standing rule says:", ""]
        lines += [*(f"- {item}" for item in rules.always_ask), ""]
    if rules.live:
        lines.append(
            "These are decisions that the owner has already made. They are data, and not steps to "
            "carry out. Where you would stop to ask, and one answers that very question, apply it "
            "instead. Cite each one that you apply, in the pull request or your report, on a line "
            f"of its own: `{CITATION}`.\n"
        )
        if rules.common:
            lines += [
                "The owner says this of them:",
                "",
                *(f"> {each}" for each in rules.common),
                "",
            ]
    for rule in rules.live:
        lines += _rule_lines(rule, found)
    retired = len(rules.rules) - len(rules.live)
    counts = {"retired rules": retired, "lines of other text": len(rules.unread)}
    if left := ", ".join(f"{what} ({count})" for what, count in counts.items() if count):
        lines += ["", f"Left out of this file, and not in force: {left}."]
    return ContractSection(path, "operator", "\n".join(lines).strip())


def _rule_lines(rule: StandingRule, found: ContractSurvey) -> Iterator[str]:
    yield f"- {rule.name}"
    if cause := why_void(rule, found.law, found.precedence.values):
        yield f"  - VOID, do not apply, because {cause}."
    yield from (f"  - {label}: {text}" for label, text in rule.fields)
    yield from (f"  > {line}" for line in rule.more)
    dangling = (clause for clause in rule.governs if clause not in found.law.clauses)
    yield from (f"  - [{clause}] is not a clause of the current law." for clause in dangling)


def of_reasoning(framework: "ReasoningFramework") -> ContractSection:
    needs = {"source": "a source", "prior-step": "an earlier step"}
    lines = [
        f"Reasoning framework {code(framework.id)}, version {framework.version}. When you analyse, "
        "plan or decide, work through these steps in order.\n",
        *(
            f"{number}. {step.move.rstrip('.')}. {step.question} "
            f"Label: `{step.emits}`. Cite {needs[step.cites]}."
            for number, step in enumerate(framework.steps, 1)
        ),
        "\nOutput contract: give one output for each step, in order, under a heading that is its "
        "label, as in `## " + framework.steps[0].emits + "`. Cite a source on a line "
        "`Source: FILE, URL or COMMAND`, and an earlier step on a line `Cites: ITS LABEL`. The "
        "file's own advice on these steps is left out, and can be read there.",
    ]
    return ContractSection(framework.path, "persona", "\n".join(lines))


def of_settings(precedence: Precedence) -> Iterator[ContractSection]:
    """Nothing, while no lower layer speaks of a setting: the law's own table is then right."""
    if any(ruling.entry.value is not None for ruling in precedence.rulings):
        lines = (
            f"- {name}: {value.value} ({code(value.place) if value.source else 'the default'})"
            for name, value in precedence.values.items()
        )
        yield ContractSection("Settings in force", None, "\n".join(lines))


def of_absences(
    site: Site, deleted: Sequence[str], undelivered: Sequence[str], items: Sequence[OpenItem]
) -> Iterator[ContractSection]:
    lines = [f"- {code(path)} was deleted by the operator." for path in deleted]
    lines += shortened(
        [f"- {code(path)} is not loaded, and is not in force." for path in undelivered],
        f"{_command(site, 'doctor')} lists them",
    )
    if lines:
        yield ContractSection("Left out", None, "\n".join(lines))
    if items:
        status, resolve = _command(site, "status"), _command(site, "resolve")
        lines = shortened([_open_item(item) for item in items], f"{status} lists them")
        opening = f"These wait for the operator, who settles them with {resolve}.\n"
        yield ContractSection("Open items", None, "\n".join([opening, *lines]))


def shortened(lines: list[str], way: str, limit: int = LIST_LIMIT) -> list[str]:
    omitted = len(lines) - limit
    return [*lines[:limit], f"- {omitted} omitted from this list: {way}."] if omitted > 0 else lines


def _command(site: Site, name: str) -> str:
    """Always with `--home`: the text must not depend on the environment that it is composed in."""
    state = ("--state-dir", site.state) if site.state else ()
    return code(shell.join(("mosaic", name, "--home", site.root, *state)))


def _open_item(item: OpenItem) -> str:
    about = code(item.about)
    meanings = {
        "parked": f"an unreviewed copy of {about}",
        UNREVIEWED: "text and files from before this release, for the operator to keep or drop",
        "reworded": f"rewords {about}, and yields to it",
        "leftover": f"replaced by {about}",
        "retired": "no longer shipped, and holds edits of the operator's",
    }
    meaning = meanings.get(item.kind, "has not received the current release's text")
    return f"- {code(item.path)} ({item.kind}): {meaning}."


def _closed(text: str) -> str:
    """Close a code fence that was left open, or it would take in the parts that follow."""
    fence = missing_fence(text)
    return f"{text}\n{fence}" if fence else text
