"""Follow a side that indents its nested lists by another width, by doing so in the other two."""

import re

from mosaic_install.merge.respaced import margin_of, new_margins
from mosaic_install.text import markdown

_MARKER = re.compile(markdown.MARKER)
_NESTED_ITEM = re.compile(rf"\n[ \t]{markdown.MARKER}")


def follow_indents(base: str, mine: str, new: str) -> tuple[str, str, str]:
    """The three texts with one width for each depth, or as they were if that is in doubt."""
    has_fences = any(map(markdown.has_fence_marks, (base, mine, new)))
    if has_fences or not _NESTED_ITEM.search(base):
        return base, mine, new
    old = _items(base)
    ours, theirs = _margins(old, _items(mine)), _margins(old, _items(new))
    if bool(ours) == bool(theirs):
        return base, mine, new
    moved_base, moved_other = (_indented(t, ours or theirs) for t in (base, new if ours else mine))
    if moved_base is None or moved_other is None:
        return base, mine, new
    return (moved_base, mine, moved_other) if ours else (moved_base, moved_other, new)


def _items(text: str) -> dict[str, str]:
    """The first line of each item, by its words."""
    lines = (line for line in text.split("\n") if _MARKER.match(line))
    return {
        " ".join(re.findall(r"[^\W_]+", _MARKER.sub("", line, count=1))): line for line in lines
    }


def _margins(old: dict[str, str], side: dict[str, str]) -> dict[str, str]:
    """What each indentation of an item became, if any changed and no item changed its depth."""
    shared = [words for words in old if words in side]
    margins = new_margins([old[words] for words in shared], [side[words] for words in shared]) or {}
    is_restyled = margins.get("") == "" and any(was != now for was, now in margins.items())
    return margins if is_restyled else {}


def _indented(text: str, margins: dict[str, str]) -> str | None:
    """None if an item is at a depth that `margins` lacks. Other lines shift with their item."""
    lines = []
    was = now = ""
    for line in text.split("\n"):
        if _MARKER.match(line):
            if (was := margin_of(line)) not in margins:
                return None
            now = margins[was]
        is_within = line.strip() and line.startswith(was)
        lines.append(now + line[len(was) :] if is_within else line)
    return "\n".join(lines)
