"""Find the values that last until something closes them, such as `]` or `EndSection`.

Their later lines are no settings. Taken for such, a line that ends both sides' new lists would be
kept only once.
"""

import re
from collections import defaultdict
from collections.abc import Iterable

from mosaic_install.text.settings.dialects import QUOTED

_MARK = (
    r"""\\.|("{3}|'{3}|[][(){}]|^\s*+/\*|\*/"""
    r"|^\s*+(?i:if|section)(?=\s++[^\s=:])|^\s*+(?i:endif|endsection)$)"
    f"|{QUOTED}"
)
_OPENERS = {
    "]": "[",
    ")": "(",
    "}": "{",
    '"""': '"""',
    "'''": "'''",
    "*/": "/*",
    "endif": "if",
    "endsection": "section",
}


def closing_lines(lines: Iterable[str]) -> dict[int, int]:
    """For the index of each line that opens such a value, that of its last line.

    The lines come without their comments.
    """
    ends = {}
    still_open: dict[str, list[int]] = defaultdict(list)
    marks = re.compile(_MARK)
    for index, line in enumerate(lines):
        for written in filter(None, marks.findall(line)):
            mark = written.strip().lower()
            if starts := still_open[_OPENERS.get(mark, "")]:
                start = starts.pop()
                if start < index and line.rstrip(",;").endswith(written):
                    ends[start] = index
            else:
                still_open[mark].append(index)
    return ends
