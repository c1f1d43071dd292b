"""Know a section, list or map again after a side has moved it whole."""

import re
from collections import defaultdict
from collections.abc import Iterable

from mosaic_install.merge.check.fault import Address
from mosaic_install.remembering import remembered_pieces
from mosaic_install.text.statements import HEADING, Statement

Containers = dict[Address, None]
"""Every address in use, in order, each after those that enclose it."""

_ANCHOR = re.compile(r" ?\{#[\w-]++\}|</?a(?: (?:name|id)=[^<>]*+)?>|\[([^\[\]]++)\]\(#[^()]*+\)")
_VERSION = re.compile(r"(?<=\w )v?\d+(?:\.\d+)+|\bv\d+\b")
_BETWEEN_WORDS = re.compile(r"(?:(?<=[^\W\d_])-|(?<=[^\W\d_]{2}) )(?=[^\W\d_])")


def base_addresses(
    old: Containers, now: Containers, by_key: bool, title: str
) -> dict[Address, Address]:
    """For each address in use `now`, the one that its container had in the base.

    A container with another name is another container, since its name says what its contents
    mean. So are those within it, unless `by_key`. Only the title of a document may change.
    """
    if old.keys() <= now.keys():
        return {address: address for address in now}
    gone = [address for address in old if address not in now]
    moved = _moved(gone, [address for address in now if address not in old])
    respelt = {} if by_key else {(*a[:-1], spelling(a[-1])): a for a in gone}
    retitled = _retitled(old, now, title)
    found: dict[Address, Address] = {(): ()}
    for address in list(now)[1:]:
        parent, name = found[address[:-1]], address[-1]
        found[address] = in_place = (*parent, name)
        if in_place not in old and (by_key or parent in old):
            origin = retitled.get(address) or respelt.get((*parent, spelling(name)))
            found[address] = origin or moved.get(address, in_place)
    return found


@remembered_pieces
def spelling(name: str) -> str:
    """A name in any case, with any anchors, and with its words joined or apart.

    A heading may also have any version, as in `Tools v2`.
    """
    name = _ANCHOR.sub(r"\1", name.casefold())
    if name.startswith(HEADING) and any(map(str.isalpha, name)):
        name = _VERSION.sub("", name)
    return _BETWEEN_WORDS.sub("", name).strip()


def containers(statements: list[Statement]) -> Containers:
    found: Containers = {(): None}
    for statement in statements:
        address = statement.address
        if statement.opens.startswith(HEADING):
            address = (*address, statement.opens)
        if address not in found:
            if address[:-1] not in found:
                found |= dict.fromkeys(address[:size] for size in range(len(address)))
            found[address] = None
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


def _retitled(old: Containers, now: Containers, title: str) -> dict[Address, Address]:
    """A title encloses all the other headings, of which there is at least one."""
    before, after = ([a for a in side if a and a[-1].startswith(HEADING)] for side in (old, now))
    has_title = len(before) > 1 and all(address[0] == title for address in before)
    if not has_title or not after or before[0] in now:
        return {}
    return {} if any(after[0][-1] in address for address in before) else {after[0]: before[0]}
