"""Count each statement in the four versions, and find those that the result has wrong."""

from collections import Counter

from mosaic_install.merge.check.containers import base_addresses, containers
from mosaic_install.merge.check.doubles import added_twice, defined_twice, moved_apart
from mosaic_install.merge.check.fault import Fault
from mosaic_install.merge.check.rewordings import drop_included, expect_where_moved, revived
from mosaic_install.text.statements import Statement

_FEW_WORDS = 3  # a new line of more words than this is not written twice by chance


def miscounted(*versions: list[Statement], by_key: bool = False) -> set[Fault]:
    """The faults of the last of four versions: the base, mine, new and the result."""
    placed = []
    title = next((s.opens for s in versions[0] if s.kind == "title"), "")
    outlines = list(map(containers, versions))
    for version, outline in zip(versions, outlines, strict=True):
        known_as = base_addresses(outlines[0], outline, by_key, title)
        placed.append([(known_as[statement.address], statement.text) for statement in version])
    base, mine, new, result = map(Counter, placed)
    code = {s.text for version in versions[:3] for s in version if s.kind == "code"}
    # Under a new heading, lead-in or key, a reworded statement says something that nobody wrote.
    places = {address for address, _ in base}
    # Many maps say `type: string`, so one more of it is no sign of a move.
    commonplace = {text for _, text in base} if by_key else code
    for mover, other in ((mine, new), (new, mine)):
        expect_where_moved(base, mover, other, result, commonplace, places)
    found = moved_apart(base, mine, new, result) | defined_twice(versions, placed, result)
    found |= revived(base, mine, new, result) | revived(base, new, mine, result)
    drop_included(base, mine, new, result)
    doubled = added_twice(placed[1], base, new) | added_twice(placed[2], base, mine)
    for key in {key for side in (base, mine, new) for key, _ in side.items() ^ result.items()}:
        is_short = len(key[1].split(maxsplit=_FEW_WORDS)) <= _FEW_WORDS
        may_repeat = key[1] in code and key not in doubled and (is_short or key in base)
        least, most = _expected(base[key], mine[key], new[key], may_repeat)
        if not least <= result[key] <= most:
            found.add(Fault("missing" if result[key] < least else "surplus", *key))
    return found


def both_removed_something(
    base: list[Statement], mine: list[Statement], new: list[Statement]
) -> bool:
    old, ours, theirs = (Counter(s[:2] for s in version) for version in (base, mine, new))
    return any(ours[key] < count > theirs[key] for key, count in old.items())


def _expected(base: int, mine: int, new: int, may_repeat: bool) -> tuple[int, int]:
    """The fewest and the most copies that a result may have, given those of each version."""
    with_both_changes = max(0, mine + new - base)
    fewer, more = sorted((mine, new))
    if fewer >= base:
        return more, with_both_changes if may_repeat else more
    if may_repeat and fewer and base > 1:
        return with_both_changes, more  # both may have removed one copy, and one added another
    return with_both_changes, max(with_both_changes, fewer)
