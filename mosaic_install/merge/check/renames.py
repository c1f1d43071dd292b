"""Know a map, list item or section again after one side gave it another name.

A name says what the contents apply to, so `staging` and `production` may hold the same and still be
two things. The other side's changes follow only where something else shows that they are one.
"""

import re
from collections import Counter, defaultdict

from mosaic_install.merge.check.fault import Address
from mosaic_install.text.data.identity import names
from mosaic_install.text.statements import Statement

_Held = Counter[tuple[Address, str]]
_Contents = dict[Address, _Held]

# Unlike `location /admin`, `Match User bob` or `[*.py]`, it selects nothing.
_PLAIN_NAME = re.compile(r"(?:\w+=[^\n]+|\[?[\w.-]+\]?)")
_SWITCH = re.compile(r"[:=] (?:true|false|yes|no|on|off)$", re.IGNORECASE)
_KEY = re.compile(r"#?(.*?)(?:: | = |:?$)", re.DOTALL)
_MOST_COMPARISONS = 2_500


def under_base_names(
    base: list[Statement], mine: list[Statement], new: list[Statement], result: list[Statement]
) -> list[list[Statement]]:
    """The base, mine, new and the result, with each renamed container at its old address."""
    old, in_mine, in_new = map(_contents, (base, mine, new))
    ours, theirs = _renames(old, in_mine, in_new), _renames(old, in_new, in_mine)
    return [base, _moved(mine, ours), _moved(new, theirs), _moved(result, ours | theirs)]


def _contents(statements: list[Statement]) -> _Contents:
    """All that each container holds, however deep, by the address below it."""
    found: _Contents = defaultdict(Counter)
    for statement in statements:
        address = statement.address
        for size in range(1, len(address) + 1):
            found[address[:size]][address[size:], statement.text] += 1
    return found


def _renames(old: _Contents, now: _Contents, other: _Contents) -> dict[Address, str]:
    """The old name of each container to which the `other` side's changes may follow."""
    gone, come = defaultdict(list), defaultdict(list)
    for address in old.keys() - now.keys():
        gone[address[:-1]].append(address)
    for address in now.keys() - old.keys():
        come[address[:-1]].append(address)
    found: dict[Address, Address] = {}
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
                found[address] = origin
    return {
        address: origin[-1]
        for address, origin in found.items()
        if _keeps_a_name(origin[-1], address[-1], old[origin] & now[address])
        or (
            _is_whole(origin[-1], address[-1], old[origin], now[address])
            and _keys(other.get(origin, Counter())) <= _keys(old[origin])
        )
    }


def _keeps_a_name(was: str, now: str, kept: _Held) -> bool:
    """It is only spelt anew, has the header `server` still, or is a record with a second name."""
    if was.split(" ")[0] == now.split(" ")[0] == "server":
        return True
    if not (_PLAIN_NAME.fullmatch(was) and _PLAIN_NAME.fullmatch(now)):
        return False
    if re.sub("[-_ ]", "", was.casefold()) == re.sub("[-_ ]", "", now.casefold()):
        return True
    if was.startswith(("command=", "run=")):  # the same program, with a folder or an option
        fewer, more = sorted((set(re.findall(r"\w+", name)) for name in (was, now)), key=len)
        if fewer <= more:
            return True
    fields = (text.partition(": ") for below, text in kept if not below)
    return "=" in was and bool(names({key: value for key, _, value in fields}))


def _is_whole(was: str, now: str, before: _Held, after: _Held) -> bool:
    """Whether nine entries in ten moved as they were. A lone `enabled: true` shows no move."""
    lost = [text for _, text in before - after if text != was.replace("=", ": ", 1)]
    are_plain = _PLAIN_NAME.fullmatch(was) and _PLAIN_NAME.fullmatch(now)
    kept = [text for _, text in before & after]
    is_telling = len(kept) > 1 or not _SWITCH.search(kept[0])
    return bool(are_plain) and is_telling and len(kept) >= 9 * len(lost)


def _keys(held: _Held) -> set[tuple[Address, str]]:
    """The keys and list items, whether set or commented out."""
    return {(below, key[1]) for below, text in held if (key := _KEY.match(text))}


def _moved(statements: list[Statement], old_names: dict[Address, str]) -> list[Statement]:
    if not old_names:
        return statements
    addresses = {
        address: tuple(old_names.get(address[: i + 1], name) for i, name in enumerate(address))
        for address in {statement.address for statement in statements}
    }
    return [statement._replace(address=addresses[statement.address]) for statement in statements]
