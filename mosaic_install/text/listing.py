"""Naming the first few of many in a message."""

from collections.abc import Sequence


def a_few(names: Sequence[str], most: int = 5) -> str:
    named, others = ", ".join(names[:most]), len(names) - most
    return f"{named} and {others} more" if others > 0 else named
