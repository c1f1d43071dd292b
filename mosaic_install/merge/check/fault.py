"""What the merge check finds."""

from typing import Literal, NamedTuple

Address = tuple[str, ...]
Placed = tuple[Address, str]
"""A statement's text, with the address that its container had in the base."""


class Fault(NamedTuple):
    kind: Literal["missing", "surplus", "unreadable", "ineffective"]
    address: Address
    text: str
    """A statement that is displaced is missing at one address, and surplus at another."""
