"""A release's question, as the `ask` callback gets it."""

from typing import NamedTuple


class Question(NamedTuple):
    key: str
    prompt: str
    default: str | None
