"""Know a map, list item or section again after one side gave it another name."""

from collections import Counter, defaultdict

from mosaic_install.text.statements import Statement

Address = tuple[str, ...]
_Contents = dict[Address, Counter[tuple[Address, str]]]

_MOST_COMPARISONS = 2_500


def under_base_names(*versions: list[Statement]) -> list[list[Statement]]:
    """The base, mine, new and the result, with each renamed container at its old address."""
    base, mine, new, result = versions
    old = _contents(base)
    ours, theirs = (_renames(old, _contents(side)) for side in (mine, new))
    return [base, _moved(mine, ours), _moved(new, theirs), _moved(result, ours | theirs)]


def _contents(statements: list[Statement]) -> _Contents:
    """All that each container holds, however deep, by the address below it."""
    found: _Contents = defaultdict(Counter)
    for statement in statements:
        address = statement.address
        for size in range(1, len(address) + 1):
            found[address[:size]][address[size:], statement.text] += 1
    return found


def _renames(old: _Contents, now: _Contents) -> dict[Address, str]:
    """The old name of each container that has taken over half of what a lost neighbour held."""
    gone, come = defaultdict(list), defaultdict(list)
    for address in old.keys() - now.keys():
        gone[address[:-1]].append(address)
    for address in now.keys() - old.keys():
        come[address[:-1]].append(address)
    found = {}
    for parent, addresses in come.items():
        if len(addresses) * len(gone[parent]) > _MOST_COMPARISONS:
            continue
        shares = [
            ((old[origin] & now[address]).total() / old[origin].total(), origin, address)
            for origin in gone[parent]
            for address in addresses
        ]
        used = set()
        for share, origin, address in sorted(shares, reverse=True):
            if share >= 0.5 and origin not in used and address not in found:
                used.add(origin)
                found[address] = origin[-1]
    return found


def _moved(statements: list[Statement], names: dict[Address, str]) -> list[Statement]:
    if not names:
        return statements
    addresses = {
        address: tuple(names.get(address[: i + 1], name) for i, name in enumerate(address))
        for address in {statement.address for statement in statements}
    }
    return [statement._replace(address=addresses[statement.address]) for statement in statements]
