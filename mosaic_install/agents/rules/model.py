"""A rule, and a file of them."""

from typing import NamedTuple

from mosaic_install.agents.inline import DASH
from mosaic_install.errors import MosaicError

CITATION = "Owner rule applied: Rule N — title"
NUMBERED = rf"rule #?(\d{{1,9}})\b ?(?:{DASH}+|[:.])? ?(.*)"
"""A rule's number and title, as a heading or a citation gives them."""


class StandingRule(NamedTuple):
    number: int
    title: str
    decision: str
    governs: tuple[str, ...]
    applies_to: str
    retired: bool
    line: int
    more: tuple[str, ...] = ()
    """All other lines under its heading, as they were typed. An exception may be among them."""

    @property
    def name(self) -> str:
        return f"Rule {self.number} — {self.title}"

    @property
    def fields(self) -> list[tuple[str, str]]:
        """The label and text of each field that it has."""
        governs = ", ".join(f"[{clause}]" for clause in self.governs)
        fields = {"Decision": self.decision, "Governs": governs, "Applies to": self.applies_to}
        return [(label, text) for label, text in fields.items() if text]

    @property
    def terms(self) -> str:
        """All that it says, but for its title and its pointers."""
        return "\n\n".join([self.decision, self.applies_to, "\n".join(self.more)])


class RulesFile(NamedTuple):
    path: str
    rules: list[StandingRule]
    always_ask: list[str]
    unread: list[int]
    """The lines of other text, which reaches no agent."""
    common: list[str]
    """The lines that may qualify any rule: those above the first, and sections of exceptions."""
    outside: set[int]
    """The lines that are under no rule's heading."""
    end: int | None = None
    """The last line of the `Rules` section."""

    @property
    def live(self) -> list[StandingRule]:
        return [rule for rule in self.rules if not rule.retired]


def unparsed(path: str, line: int, cause: str) -> MosaicError:
    return MosaicError("rules", f"{path}, line {line}: {cause}. Correct that line.")
