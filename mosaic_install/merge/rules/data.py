"""What a merged JSON, TOML or YAML file must keep to."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from fnmatch import fnmatchcase
from itertools import permutations

from mosaic_install.merge.rules import precedence
from mosaic_install.merge.rules.hooks import wrong_hooks
from mosaic_install.merge.rules.precedence import VERDICTS, Rule
from mosaic_install.text.data.defaults import commented_keys
from mosaic_install.text.data.identity import NAMELESS, Address, comma_items, containers, identity
from mosaic_install.text.data.reading import read_data
from mosaic_install.text.data.spans import Data, Document, fingerprint
from mosaic_install.text.formats import Format

_Lists = dict[Address, list[Data]]
_Maps = dict[Address, dict[str, Data]]


def wrong_entries(texts: list[str], form: Format) -> set[str]:
    """`texts` are the base, mine, new and the result."""
    documents = [document for text in texts if (document := read_data(text, form)) is not None]
    if len(documents) < len(texts):
        return set()
    _, mine, new, result = documents
    if result.extensions > max(mine.extensions, new.extensions):
        return {"syntax that neither side uses"}
    edited = _without_steady_parts([document.data for document in documents])
    lists, maps = zip(*map(_lists_and_maps, edited), strict=True)
    found = set(_removed_options(texts, documents, maps))
    for address in lists[3]:
        versions = [side.get(address, []) for side in lists]
        if versions[0] != versions[1] and versions[0] != versions[2]:
            found.update(_in_list(address, versions))
    for address, merged in maps[3].items():
        sides = [side.get(address, {}) for side in maps]
        if any(value in VERDICTS for value in merged.values()):
            found.update(_in_permissions(sides))
        if sides[0] != sides[1] and sides[0] != sides[2]:
            found.update(_in_two_lists(sides))
    return found


def _without_steady_parts(versions: list[Data]) -> list[Data]:
    """The versions, with nothing left in each map and list that is the same in all of them."""
    maps = [dict(version) for version in versions if isinstance(version, dict)]
    if len(maps) < len(versions):
        return versions
    for key in set(maps[0]).intersection(*maps[1:]):
        values = [side[key] for side in maps]
        if not isinstance(values[0], str):
            is_steady = values.count(values[0]) == len(values)
            rests: list[Data] = [{} for _ in maps] if is_steady else _without_steady_parts(values)
            for side, rest in zip(maps, rests, strict=True):
                side[key] = rest
    return [*maps]


def _lists_and_maps(data: Data) -> tuple[_Lists, _Maps]:
    """Lists with one address, as in two groups of hooks for one matcher, count as one."""
    lists: _Lists = defaultdict(list)
    maps: _Maps = defaultdict(dict)
    for address, value in containers(data):
        if isinstance(value, list):
            lists[address] += value
        elif isinstance(value, dict):
            maps[address] |= value
    return lists, maps


def _names(key: str, items: list[Data]) -> list[str]:
    return [identity(key, item) or fingerprint(item) for item in items]


def _claims(key: str, items: list[Data]) -> list[str]:
    """What only one item of a list can have: its identity, and each other name or port."""
    fields = ("id", "name", *(("port", "containerPort", "hostPort") if key == "ports" else ()))
    return _names(key, items) + [
        f"{field}: {item[field]}"
        for item in items
        if isinstance(item, dict) and "kind" not in item
        for field in fields
        if field in item
    ]


def _in_list(address: Address, versions: list[list[Data]]) -> Iterator[str]:
    key = address[-1] if address else ""
    names = [_names(key, items) for items in versions]
    _, mine, new, result = (Counter(_claims(key, items)) for items in versions)
    yield from wrong_hooks(versions)
    if NAMELESS not in address:
        yield from (name for name, count in result.items() if count > max(mine[name], new[name], 1))
    if precedence.ORDERED_LISTS.fullmatch(key) and precedence.misordered(*names):
        yield f"the order of {key}"
    patterns = [[_pattern(item) for item in items if isinstance(item, str)] for items in versions]
    if any(rule.verdict for rule in patterns[3]):
        yield from precedence.outranked(patterns, precedence.paths_overlap)
    # Of rules that are records, some programs take the first match and some the last.
    records = [[rule for item in items if (rule := _record_rule(item))] for items in versions]
    for own, other in precedence.new_on_each_side(records):
        fields = dict(line.partition("=")[::2] for line in other.pattern.split("\0"))
        ours = (line.partition("=")[::2] for line in own.pattern.split("\0"))
        if all(_may_overlap(value, fields.get(name, "*")) for name, value in ours):
            yield own.pattern.replace("\0", ", ")


def _may_overlap(one: str, other: str) -> bool:
    """Fields may be globs, prefixes or networks."""
    is_network = any(re.search(r"\d/\d", value) for value in (one, other))
    return is_network or precedence.globs_overlap(f"{one}*", f"{other}*")


def _pattern(item: str) -> Rule:
    pattern = item.strip('"')
    return Rule(pattern.removeprefix("!"), "!" if pattern.startswith("!") else "")


def _record_rule(item: Data) -> Rule | None:
    if not isinstance(item, dict):
        return None
    fields = {key: value for key, value in item.items() if isinstance(value, str)}
    verdict = next((value for value in fields.values() if value.lower() in VERDICTS), None)
    matched = (
        f"{key}={value}"
        for key, value in fields.items()
        if value != verdict and key not in ("id", "name", "description", "reason", "priority")
    )
    return None if verdict is None else Rule("\0".join(matched), verdict)


def _in_permissions(maps: list[dict[str, Data]]) -> Iterator[str]:
    """A map from patterns to verdicts, in which the last match wins."""
    versions = [[Rule(key, fingerprint(value)) for key, value in side.items()] for side in maps]
    yield from precedence.outranked(versions, precedence.globs_overlap)
    # Nor may a broad permission of the user's silently void a new restriction.
    for own, other in precedence.new_on_each_side(versions):
        if own.verdict == "allow" and fnmatchcase(other.pattern, own.pattern):
            yield own.pattern


def _in_two_lists(maps: list[dict[str, Data]]) -> Iterator[str]:
    """Items that the sides put in opposed lists, such as `allow` and `deny`."""
    base, mine, new, result = map(_named_items, maps)
    verdicts = {key: precedence.verdict_in(key) for key in result if result[key] != base[key]}
    if not any(verdicts.values()):
        return
    precedence.limit_comparisons(len(verdicts) ** 2)
    for (one, verdict), (other, opposed) in permutations(verdicts.items(), 2):
        if verdict == opposed:
            continue
        ours = (mine[one] & result[one]) - base[one] - new[one]
        theirs = (new[other] & result[other]) - base[other] - mine[other]
        yield from ours & theirs
        if verdict == ["allow"]:  # a restriction outranks a permission, in any order
            wide = [pattern for pattern in theirs if "*" in pattern]
            precedence.limit_comparisons(len(ours) * len(wide))
            yield from (item for item in ours if any(fnmatchcase(item, each) for each in wide))


def _named_items(entries: dict[str, Data]) -> dict[str, set[str]]:
    found = defaultdict(set)
    for key, value in entries.items():
        if isinstance(value, list):
            found[key] = set(_names(key, value))
        elif isinstance(value, str) and (items := comma_items(key, value)):
            found[key] = set(items)
    return found


def _removed_options(
    texts: list[str], documents: list[Document], maps: tuple[_Maps, ...]
) -> Iterator[str]:
    """Keys that the user set where the base showed them in a comment, and the release does not."""
    if not documents[0].comments:
        return
    base, mine, new, result = ({(*at, key) for at in side for key in side[at]} for side in maps)
    own = (mine & result) - base - new
    if not own:
        return
    shown, still_shown = (commented_keys(texts[i], documents[i]) for i in (0, 2))
    if shown <= still_shown:
        return
    names_before = {address[-1] for address in shown}
    names_after = {address[-1] for address in still_shown}
    for _, value in containers(documents[2].data):
        names_after.update(value if isinstance(value, dict) else ())
    for address in own:
        is_moved = address in shown and address not in still_shown
        if is_moved or (address[-1] in names_before and address[-1] not in names_after):
            yield ".".join(address)
