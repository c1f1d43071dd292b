"""Tell whether some lines of Markdown hold just one end of a code fence."""

import re
from collections.abc import Iterable, Iterator, Sequence

FENCE_LINE = re.compile(r"^[ \t>]*(?:```|~~~)", re.MULTILINE)


def has_half_a_fence(text: str) -> bool:
    return len(FENCE_LINE.findall(text)) % 2 == 1


def out_of_step(stretches: Iterable[Sequence[str]]) -> Iterator[range]:
    """Each run of stretches within which some of the three versions are in a fence, and some not.

    Taking a side for only a part of such a run would leave a fence open.
    """
    inside = [False] * 3
    start = 0
    for index, texts in enumerate(stretches):
        inside = [was != has_half_a_fence(text) for was, text in zip(inside, texts, strict=True)]
        if len(set(inside)) == 1:
            if start < index:
                yield range(start, index + 1)
            start = index + 1
