"""Know a section, list or map again after a side has moved it whole."""

from collections import defaultdict
from collections.abc import Iterable

from mosaic_install.text.statements import HEADING, Statement

Address = tuple[str, ...]


def base_addresses(base: list[Statement], side: list[Statement]) -> dict[Address, Address]:
    """For each address in `side`, the one that its container had in the base.

    A container that has another name is another container, since its name says what its
    contents mean. Only the title of a whole document may change.
    """
    old, now = _containers(base), _containers(side)
    if old.keys() <= now.keys():
        return {address: address for address in now}
    moved = _moved([a for a in old if a not in now], [a for a in now if a not in old])
    moved |= _retitled(old, now)
    found: dict[Address, Address] = {(): ()}
    for address in list(now)[1:]:
        within_parent = (*found[address[:-1]], address[-1])
        found[address] = (
            within_parent if within_parent in old else moved.get(address, within_parent)
        )
    return found


def _containers(statements: list[Statement]) -> dict[Address, None]:
    """Every address in use, in order, each after those that enclose it."""
    found: dict[Address, None] = {(): None}
    for statement in statements:
        address = statement.address
        if statement.opens.startswith(HEADING):
            address = (*address, statement.opens)
        if address not in found:
            found |= dict.fromkeys(address[: size + 1] for size in range(len(address)))
    return found


def _moved(gone: list[Address], come: list[Address]) -> dict[Address, Address]:
    """Where each came from. Those of one name pair off in order, if as many came as went."""
    origins = _by_name(gone)
    return {
        address: origin
        for name, addresses in _by_name(come).items()
        if len(addresses) == len(origins[name])
        for address, origin in zip(addresses, origins[name], strict=True)
    }


def _by_name(addresses: Iterable[Address]) -> dict[str, list[Address]]:
    found = defaultdict(list)
    for address in addresses:
        found[address[-1]].append(address)
    return found


def _retitled(old: dict[Address, None], now: dict[Address, None]) -> dict[Address, Address]:
    """A title is a heading that encloses all the others, of which there is at least one."""
    before, after = ([a for a in side if a and a[-1].startswith(HEADING)] for side in (old, now))
    has_title = len(before) > 1 and all(address[:1] == before[0] for address in before)
    if not has_title or not after or before[0] in now:
        return {}
    return {} if any(after[0][-1] in address for address in before) else {after[0]: before[0]}
