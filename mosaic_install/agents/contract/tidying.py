"""Taking out of a file what mosaic wrote there for its own use."""

import re

from mosaic_install.home.items import OVERRIDES_TITLE, REWORDED, UNTITLED
from mosaic_install.text.markdown import Block, sections, split

_TAGS = rf"(?<={re.escape(REWORDED)}) \[[0-9a-f ]+\]"
_OWN_TITLE = UNTITLED + "|" + OVERRIDES_TITLE.format(r"\S+")
"""What lifting calls text that had no heading, and a new overrides file."""
_OWN_WORDS = (REWORDED, UNTITLED, OVERRIDES_TITLE.format(""))


def tidied(text: str) -> str:
    """Without the hashes in reworded headings, and mosaic's headings that have nothing under them.

    A heading of the user's stays, since it may be a rule by itself.
    """
    if not any(words in text for words in _OWN_WORDS):
        return text
    lines = text.split("\n")
    empty: set[int] = set()
    for heading, body, end in sections(split(text)):
        lines[heading.start] = re.sub(_TAGS, "", lines[heading.start])
        if all(map(is_mosaics_heading, (heading, *body))):
            empty.update(range(heading.start, end or len(lines)))
    return "\n".join(line for index, line in enumerate(lines) if index not in empty)


def is_mosaics_heading(block: Block) -> bool:
    return bool(block.level and re.fullmatch(_OWN_TITLE, block.title))
