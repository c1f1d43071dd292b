"""Find the key that a release put in the place of another."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from typing import TypeVar

from mosaic_install.merge import order

T = TypeVar("T")

_WORD = re.compile(r"[A-Z]?[a-z]{2,}|[A-Z]{2,}(?![a-z])|\d+(?:\.\d+)*")  # in `camelCase` too
_FLAGS = {"yes", "no", "true", "false", "on", "off", "1", "0"}


def swaps(
    base: Mapping[str, T],
    mine: Mapping[str, T],
    new: Mapping[str, T],
    wording: Callable[[T], str],
) -> Iterator[tuple[str, str]]:
    """The names of each entry that the user still has, and of its successor.

    If the user changed it, the two have to conflict together. Taking the user's side would
    otherwise keep both, and the release's might win. An entry with no `wording`, such as a comment,
    has no part in a swap.
    """
    for gone, come in order.replacements(base, new):
        old = {name: said for name in gone if (said := wording(base[name]))}
        now = {name: said for name in come if (said := wording(new[name]))}
        if len(old) != len(now):
            continue  # nothing shows which replaces which
        added = _own_words({name: said for name, said in now.items() if name not in mine})
        owners = {word: name for name, words in added.items() for word in words}
        for name, words in _own_words(old).items():
            shared = Counter(owners[word] for word in words if word in owners)
            if shared and name in mine:
                yield name, max(shared, key=shared.__getitem__)


def _own_words(wordings: dict[str, str]) -> dict[str, list[str]]:
    """The words that each entry has, and none of the others. A flag tells nothing."""
    words = {name: [*map(str.lower, _WORD.findall(said))] for name, said in wordings.items()}
    users = Counter(word for each in words.values() for word in set(each) - _FLAGS)
    return {name: [word for word in each if users[word] == 1] for name, each in words.items()}
