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
_WORD_END = re.compile(r"[\s;,)]|$")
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
    """The same for a quoted word. A quote that nothing closes at a word's end is plain text."""
    ends = {}
    start, quote = 0, ""
    string = re.compile(_STRING)
    for index, line in enumerate(lines):
        if '"' not in line and "'" not in line:
            continue
        rest = string.match(quote + line) if quote else None
        if rest and not rest[2]:
            continue
        if rest and _WORD_END.match(line, rest.end() - 1):
            ends[start] = index
            line = line[rest.end() - 1 :]
        else:
            start = index
        quote = "".join(sign for sign, end in string.findall(line) if not end)
    return ends


def statement_ends(lines: Sequence[str], strings: dict[int, int]) -> dict[int, int]:
    """The same for a setting that lasts until a `;`. Empty unless the file's settings do.

    A value may end in `;` by chance. So a line that is not indented carries a setting on only
    where more settings have their `;` on their one line.
    """
    if not any(";" in line for line in lines):
        return {}
    ends = {}
    start, index, unindented = None, 0, 0
    while index < len(lines):
        last = strings.get(index, index)
        code = re.sub(QUOTED, '""', "\n".join(lines[index : last + 1])).strip()
        if code.endswith(("{", "}", "*/")) or code.startswith("}"):
            start = None
        elif code:
            if start is None:
                start = index
            elif indent_width(lines[index]) <= indent_width(lines[start]):
                unindented += 1
            if re.search(r";\s*(?:$|#|/[/*])", code):
                ends[start], start = last, None
        index = last + 1
    long = {first: end for first, end in ends.items() if first < end}
    return long if not unindented or unindented < len(ends) - len(long) else {}


def indent_width(line: str) -> int:
    return len(line) - len(line.lstrip())
