"""Find each entry of the base's section again in one side's, and name them alike."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Container, Hashable, Sequence
from functools import cache

from mosaic_install.merge.diff import kept
from mosaic_install.merge.pairs import Pairs, side_names, sole_matches, unpaired_runs
from mosaic_install.text.settings.entries import Entry
from mosaic_install.text.settings.repeats import subject
from mosaic_install.text.statements.lines import code_text

Named = dict[str, Entry]

_SPELLING = re.compile(r'"|/"?(?=>$)|(?<=^location )\^~ ')
"""`<Directory "/a/">` is `<Directory /a>`, and `location ^~ /a` takes `location /a`'s place."""


def named(versions: Sequence[Entry], repeats: Callable[[str], bool]) -> list[Named]:
    """The children of the base's, the user's and the release's section, by name."""
    base, *sides = (version.children for version in versions)
    base_names = [str(index) for index in range(len(base))]
    written = [spaced(entry.text) for entry in base]
    known = {entry.text: text for entry, text in zip(base, written, strict=True)}
    comments = {spaced(e.lines) if e.encloses else known[e.text] for e in base}
    found = [dict(zip(base_names, base, strict=True))]
    for side, other in (sides, sides[::-1]):
        now = [known.get(entry.text) or spaced(entry.text) for entry in side]
        pairs = {j: i for i, j in kept(written, now).items()}
        if len(pairs) < min(len(base), len(side)):
            _pair_the_rest(pairs, base, side, repeats, taken={e.key for e in other if e.encloses})
        names = side_names(_labels(side, pairs, comments, repeats), pairs, base_names)
        found.append(dict(zip(names, side, strict=True)))
    return found


def spaced(text: str) -> str:
    """A text however it is indented and spaced, but for the spaces between quotes."""
    lines = []
    for line in text.split("\n"):
        if line.strip():
            key, sign, value = line.partition("=")
            lines.append(code_text(key) + sign + code_text(value))
    return "\n".join(lines)


def _pair_the_rest(
    pairs: Pairs,
    base: Sequence[Entry],
    side: Sequence[Entry],
    repeats: Callable[[str], bool],
    taken: set[str],
) -> None:
    """Add those that changed. No section is followed to a name `taken` on the other side."""
    old_left = sorted(set(range(len(base))).difference(pairs.values()))
    now_left = [j for j in range(len(side)) if j not in pairs]

    def pair_by(sign: Callable[[Entry], Hashable | None]) -> None:
        """Pair the entries with one sign in their order, where both have equally many."""
        groups: dict[Hashable, tuple[list[int], list[int]]] = defaultdict(lambda: ([], []))
        columns = (base, old_left, {*pairs.values()}), (side, now_left, pairs)
        for column, (entries, left, done) in enumerate(columns):
            for index in left:
                if index not in done and (key := sign(entries[index])) is not None:
                    groups[key][column].append(index)
        for gone, come in groups.values():
            if len(gone) == len(come):
                pairs.update(zip(come, gone, strict=True))

    pair_by(lambda e: spaced(e.text) if e.kind != "comment" or _has_words(e) else None)
    pair_by(lambda e: (e.key, e.value) if e.has_value else None)
    pair_by(lambda e: subject(e, repeats) if e.kind == "setting" else None)
    pair_by(lambda e: subject(e, repeats) if e.has_value else None)
    # An empty value clears a repeatable key, so it takes the place of that key's old line.
    cleared = {e.key for e in (*base, *side) if e.kind == "setting" and not e.value}
    pair_by(lambda e: e.key if e.kind == "setting" and e.key in cleared else None)
    # Among blocks of one name, only the content or the place tells which is which.
    namesakes = Counter(e.name for e in base if e.encloses)
    pair_by(lambda e: e.name if e.encloses and namesakes[e.name] < 2 else None)

    @cache
    def contents(key: str) -> list[Counter[str]]:
        return [_content(e) for e in base if e.encloses and e.key == key]

    def is_same_block(i: int, j: int) -> bool:
        if not _are_alike_blocks(base[i], side[j]):
            return False
        # What another old block has as well does not tell which of the two this is.
        shared = _content(base[i]) & _content(side[j])
        return sum(shared <= content for content in contents(base[i].key)) == 1

    blocks = [i for i in set(range(len(base))).difference(pairs.values()) if base[i].encloses]
    new_blocks = [j for j, entry in enumerate(side) if j not in pairs and entry.encloses]
    pairs.update(sole_matches(blocks, new_blocks, is_same_block))

    def is_rewritten(i: int, j: int) -> bool:
        old, now = base[i], side[j]
        if old.encloses and old.key == now.key and not old.is_record:
            return old.kind == now.kind
        if old.encloses:
            return old.kind == now.kind and now.key not in taken and _shared_part(old, now) >= 0.75
        return old.kind == now.kind == "setting" and old.key == now.key

    # One blank line is like another, so it shows no place.
    landmarks = {j: i for j, i in pairs.items() if base[i].lines.strip()}
    for gone, come in unpaired_runs(landmarks, len(base), len(side)):
        gone = [i for i in gone if base[i].kind != "comment"]
        come = [j for j in come if side[j].kind != "comment"]
        in_place = dict(zip(come, gone, strict=True)) if len(gone) == len(come) else {}
        if in_place and all(_are_alike_blocks(base[i], side[j]) for j, i in in_place.items()):
            pairs |= in_place
        else:
            pairs |= sole_matches(gone, come, is_rewritten)


def _are_alike_blocks(old: Entry, now: Entry) -> bool:
    return old.encloses and now.encloses and old.key == now.key and _shared_part(old, now) >= 0.5


def _shared_part(old: Entry, now: Entry) -> float:
    """How much of the larger section the smaller has too, from 0 to 1."""
    was, has = _content(old), _content(now)
    return (was & has).total() / max(was.total(), has.total(), 1)


def _content(section: Entry) -> Counter[str]:
    return Counter(spaced(entry.text) for entry in section.children if _has_words(entry))


def _has_words(entry: Entry) -> bool:
    return any(map(str.isalnum, entry.lines))


def _labels(
    side: Sequence[Entry], pairs: Pairs, old_lines: Container[str], repeats: Callable[[str], bool]
) -> list[str]:
    """What a new entry would be called if the other side had added it too."""
    labels = []
    above = -1
    for index, entry in enumerate(side):
        above = pairs.get(index, above)
        if index in pairs:
            labels.append("")  # it has the base's name
        elif entry.encloses:
            labels.append(f"block {_SPELLING.sub('', entry.name)}")
        elif entry.kind == "setting":
            labels.append(f"setting {subject(entry, repeats)}")
        elif _has_words(entry) and spaced(entry.lines) not in old_lines:
            labels.append(f"comment {spaced(entry.lines)}")
        else:  # a blank line is the same one only in the same place, above the same line
            below = side[index + 1].lines if index + 1 < len(side) else ""
            labels.append(f"filler {above} {spaced(entry.lines)} {below}")
    return labels
