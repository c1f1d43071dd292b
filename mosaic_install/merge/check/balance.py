"""Count the blocks that a text leaves open, since a diff cannot tell one `fi` from another."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from mosaic_install.merge.check.fault import Fault

IN_A_BLOCK = ("{",)  # an address that names no line, so that the search for the cause finds both
_BRACKETS = ("{}", "[]", "()")
_CLOSER = r"(?:fi|done|esac|end(?:if|ef|for|while|function)?)\b"
_OPENER = r"(?:if(?:n?def|n?eq)?|for|while|until|case|define|(?:local )?function(?!.*\{))\b"
_BLOCK_WORD = re.compile(
    rf"\n[ \t]*+(?:#(?=if|endif))?(?:({_CLOSER})|{_OPENER}(?!.*[ ;]{_CLOSER}))"
)
_TAG = re.compile(r"<(/?)([\w:.-]++)[^<>]*+(?<!/)>")
_CLOSING_LINE = re.compile(rf"\s*+(?:[)\]}}]|</|{_CLOSER})")


class Tag(NamedTuple):
    name: str
    step: int
    """1 if it opens, and -1 if it closes."""


def unbalanced(texts: Sequence[str]) -> set[Fault]:
    """Blocks that the result leaves open or closes twice, though neither side does."""
    found = unbalanced_tags(texts)
    for pair in (*_BRACKETS, "words"):
        found |= _if_only_the_result_differs([_left_open(text, pair) for text in texts], pair)
    return found


def unbalanced_tags(texts: Sequence[str]) -> set[Fault]:
    """A fault if the result has more or fewer unmatched tags than the others, which agree."""
    return _if_only_the_result_differs(list(map(_unmatched, tags_in(texts))), "tags")


def tags_in(texts: Iterable[str]) -> list[list[Tag]]:
    """A name that none of the texts closes is a `<placeholder>`, and no tag."""
    found = [_TAG.findall(text) for text in texts]
    closed = {name for each in found for slash, name in each if slash}
    return [
        [Tag(name, -1 if slash else 1) for slash, name in each if name in closed] for each in found
    ]


def _unmatched(tags: list[Tag]) -> int:
    depths: Counter[str] = Counter()
    never_opened = 0
    for name, step in tags:
        if depths[name] + step < 0:
            never_opened += 1
        else:
            depths[name] += step
    return never_opened + depths.total()


def is_closing(line: str) -> bool:
    return bool(_CLOSING_LINE.match(line))


def _if_only_the_result_differs(left_open: list[int], what: str) -> set[Fault]:
    base, mine, new, result = left_open
    return {Fault("missing", IN_A_BLOCK, what)} if base == mine == new != result else set()


def _left_open(text: str, pair: str) -> int:
    if pair in _BRACKETS:
        return text.count(pair[0]) - text.count(pair[1])
    return sum(-1 if closer else 1 for closer in _BLOCK_WORD.findall("\n" + text))
