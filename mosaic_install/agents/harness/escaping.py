"""Some harnesses act on their instruction files: `@word` imports a file, and comments vanish.

A backslash, which is Markdown's own escape, keeps both as text. Code needs none.
"""

import re
from collections.abc import Collection

# Only code that every harness takes for code: they disagree on tildes and on nested backticks.
CODE = r"^ {0,3}```[^`\n]*\n(?>[^`]++|`(?!``))*+(?<=\n)```$|(?<![`\\])`[^`\n]+`(?!`)"
_ACTIVE = {"@": r"(?<![^\s*_~`>\[)])@(?=[\w./~])", "<!--": r"(?<!\\)<!--"}


def escape(text: str, rewrites: Collection[str], after: str = "") -> str:
    """`after` is what precedes the text in its file."""
    if not rewrites:
        return text
    active = "|".join(_ACTIVE[each] for each in sorted(rewrites))
    # After a backtick with no partner, a harness may take code for prose. So escape code too.
    stray = "`" in re.sub(CODE, "", f"{after}\n{text}", flags=re.MULTILINE)
    pattern = f"({active})" if stray else f"{CODE}|({active})"
    return re.sub(pattern, lambda m: f"\\{m[1]}" if m[1] else m[0], text, flags=re.MULTILINE)
