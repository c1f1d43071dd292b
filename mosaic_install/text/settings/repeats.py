"""Tell a key that may repeat from one that may not."""

import re
from collections import Counter
from collections.abc import Callable
from functools import cache

from mosaic_install.text.settings.dialects import Dialect
from mosaic_install.text.settings.entries import Entry, walk


def repeatable_keys(dialect: Dialect, *shipped: Entry) -> Callable[[str], bool]:
    """A test for the keys that the format lets repeat, or that a shipped file repeats.

    The user's file is no evidence: there, a second line usually overrides the first.
    """
    shown: set[str] = set()
    for root in shipped:
        for parent in (root, *(entry for _, entry in walk(root) if entry.encloses)):
            counts = Counter(entry.key for entry in parent.children if entry.kind == "setting")
            shown.update(key for key, count in counts.items() if count > 1)
    return cache(lambda key: key in shown or bool(re.fullmatch(dialect.repeatable, key)))


def subject(entry: Entry, repeats: Callable[[str], bool]) -> str:
    """What only one line of a section can set.

    Where the key repeats, the first word of the value counts too: `add_header X-Frame-Options`.
    """
    if not repeats(entry.key):
        return entry.key
    # A command is known by all of its words, since one program may well run twice.
    if entry.key.startswith("Exec"):
        return f"{entry.key} {entry.value}"
    first_word = re.split(r"[\s=]", entry.value.lstrip("\"'"), maxsplit=1)[0]
    return f"{entry.key} {first_word}"
