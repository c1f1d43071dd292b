"""Reasoning frameworks, and the check of an answer against one."""

from typing import Any, NamedTuple


class ReasoningStep(NamedTuple):
    id: str
    move: str
    question: str
    emits: str
    cites: str

    def to_json(self) -> dict[str, Any]:
        return {
            "id": self.id,
            "move": self.move,
            "question": self.question,
            "emits": self.emits,
            "cites": self.cites,
        }


class Reasoning(NamedTuple):
    id: str
    version: str
    role: str
    summary: str
    steps: tuple[ReasoningStep, ...]
    path: str

    def to_json(self) -> dict[str, Any]:
        return {
            "id": self.id,
            "version": self.version,
            "role": self.role,
            "summary": self.summary,
            "steps": [step.to_json() for step in self.steps],
            "path": self.path,
        }


class ReasoningFile(NamedTuple):
    """The file that counts for an id. It has a `framework`, or else an `error`."""

    id: str
    tier: str
    path: str
    hides: tuple[str, ...]
    bound: bool
    framework: Reasoning | None = None
    error: str | None = None

    def to_json(self) -> dict[str, Any]:
        return {
            "id": self.id,
            "tier": self.tier,
            "path": self.path,
            "hides": list(self.hides),
            "bound": self.bound,
            **(self.framework.to_json() if self.framework else {"error": self.error}),
        }


class ReasoningList(NamedTuple):
    frameworks: tuple[ReasoningFile, ...]

    @property
    def ok(self) -> bool:
        return all(file.framework for file in self.frameworks)

    def to_json(self) -> dict[str, Any]:
        return {"ok": self.ok, "frameworks": [file.to_json() for file in self.frameworks]}


class ReasoningCheck(NamedTuple):
    framework: str | None
    """The one that the answer's labels point to."""
    expected: str | None
    problems: tuple[str, ...]

    @property
    def ok(self) -> bool:
        return not self.problems

    def to_json(self) -> dict[str, Any]:
        return {
            "ok": self.ok,
            "framework": self.framework,
            "expected": self.expected,
            "problems": list(self.problems),
        }
