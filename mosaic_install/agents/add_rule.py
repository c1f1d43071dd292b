"""`rules add`: one more standing rule, with every other byte of the file kept."""

from collections.abc import Sequence

from mosaic_install.agents.contract.survey import survey
from mosaic_install.agents.law.clauses import clause_id
from mosaic_install.agents.law.documents import spelled
from mosaic_install.agents.rules.model import RulesFile, StandingRule
from mosaic_install.agents.rules.parsing import parse
from mosaic_install.agents.rules.problems import problems
from mosaic_install.errors import MosaicError
from mosaic_install.home.view import Home
from mosaic_install.plan.draft import Draft
from mosaic_install.plan.model import Action, FileReport, Intent
from mosaic_install.text.encoding import (
    encode,
    encode_verbatim,
    foreign_line,
    readable,
    split_lines,
    verbatim,
)


def plan(home: Home, title: str, decision: str, governs: Sequence[str], applies_to: str) -> Draft:
    found = survey(home)
    if found.layout.rules is None:
        raise MosaicError(
            "rules", "This framework has no file for standing rules. Its author can declare one."
        )
    path, rules = spelled(home, found.layout.rules), found.rules()
    rule = StandingRule(
        number=max((rule.number for rule in rules.rules), default=0) + 1,
        title=" ".join(title.split()),
        decision=" ".join(decision.split()),
        governs=tuple(map(clause_id, governs)),
        applies_to=" ".join(applies_to.split()),
        retired=False,
        line=0,
    )
    if not (rule.title and rule.decision) or foreign_line(title + decision + applies_to):
        raise MosaicError("rules", "A rule needs a title and a decision, in UTF-8. Give both.")
    for problem in problems(rules._replace(rules=[rule]), found.law, found.precedence.values):
        raise MosaicError("rules", f"{problem.cause}. Nothing was added.")

    old = home.data(path)
    data = _with_rule(old or b"", rules, rule)
    if rule not in (each._replace(line=0) for each in parse(readable(data, path), path).rules):
        raise MosaicError(
            "rules",
            f"The rule would not read back from {path} as it was given. Take comment marks and "
            "`(retired)` out of it, and close any code fence in that file.",
        )
    draft = Draft(home, Intent("rules add", "own words", is_errand=True))
    draft.write(path, data)
    action: Action = "add" if old is None else "update"
    draft.report(FileReport(path, "user", action, f"Adds {rule.name}.", yours=True))
    return draft


def _with_rule(data: bytes, rules: RulesFile, rule: StandingRule) -> bytes:
    """The rule goes at the end of the `Rules` section, in the file's own form."""
    lines = split_lines(readable(data, rules.path))
    above, below = "".join(lines[: rules.end]), lines[rules.end :] if rules.end else []
    text = _gap_after(above) if above else "# Owner rules\n\n"
    if rules.end is None:
        text += "## Rules\n\n"
    text += f"### {rule.name}\n\n"
    text += "".join(f"- **{label}:** {value}\n" for label, value in rule.fields)
    if below:
        text += "\n"
    old = verbatim(data) or ""
    cut = len(old) - len("".join(_last_lines(old, len(below))))
    addition = verbatim(encode(text, data)) or ""
    return encode_verbatim(old[:cut] + addition + old[cut:], data)


def _gap_after(text: str) -> str:
    """What a text lacks to end in a blank line."""
    if text.endswith("\n\n"):
        return ""
    return "\n" if text.endswith("\n") else "\n\n"


def _last_lines(text: str, count: int) -> list[str]:
    lines = split_lines(text if "\n" in text else text.replace("\r", "\n"))
    return lines[len(lines) - count :]
