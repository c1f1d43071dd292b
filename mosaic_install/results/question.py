"""A release's question, as the `ask` callback gets it."""

from typing import NamedTuple


class Question(NamedTuple):
    key: str
    prompt: str
    default: str | None
    """Returning it leaves the question unanswered. A secret's default is given as ""."""
    secret: bool = False
    """Ask it without echo."""


class Offered(NamedTuple):
    """One part of a source, for the user to take or leave."""

    path: str
    kind: str
    """`skill`, `plugin` or `other`."""
