"""Tell whether some lines of Markdown hold just one end of a code fence."""

import re

FENCE_LINE = re.compile(r"^[ \t>]*(?:```|~~~)", re.MULTILINE)


def has_half_a_fence(text: str) -> bool:
    return len(FENCE_LINE.findall(text)) % 2 == 1
