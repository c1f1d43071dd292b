"""Find the values that last until something closes them, such as `]`, `;` or `EndSection`.

Their later lines are no settings. Taken for such, a line that ends both sides' new lists would be
kept only once.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence

from mosaic_install.text.settings.dialects import QUOTED

_MARK = (
    r"""\\.|("{3}|'{3}|[][(){}]|^\s*+/\*|\*/"""
    r"|^\s*+(?i:if|section)(?=\s++[^\s=:])|^\s*+(?i:endif|endsection)$)"
    f"|{QUOTED}"
)
_STRING = r"""(?<![^\s=(])(["'])(?>(?!\1)[^\\]|\\.?)*+(\1?)"""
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


def string_ends(lines: Sequence[str]) -> dict[int, int]:
    """The same for a quoted word. A quote that nothing closes is plain text."""
    ends = {}
    start, quote = 0, ""
    string = re.compile(_STRING)
    for index, line in enumerate(lines):
        if '"' not in line and "'" not in line:
            continue
        left_open = "".join(sign for sign, end in string.findall(quote + line) if not end)
        if quote and not left_open:
            ends[start] = index
        elif not quote:
            start = index
        quote = left_open
    return ends


def statement_ends(lines: Sequence[str], strings: dict[int, int]) -> dict[int, int]:
    """The same for a setting that lasts until a `;`. Empty unless all of the file's settings do."""
    if not any(";" in line for line in lines):
        return {}
    ends = {}
    start, index = None, 0
    while index < len(lines):
        last = strings.get(index, index)
        code = re.sub(QUOTED, '""', "\n".join(lines[index : last + 1])).strip()
        starts_anew = not (lines[index - 1].strip() or lines[index][:1].isspace())
        if start is not None and code and (starts_anew or code.startswith("}")):
            return {}
        if code.endswith(("{", "}", "*/")):
            start = None
        elif re.search(r";\s*(?:$|#|/[/*])", code):
            ends[index if start is None else start] = last
            start = None
        elif code and start is None:
            start = index
        index = last + 1
    return {first: end for first, end in ends.items() if first < end} if start is None else {}
