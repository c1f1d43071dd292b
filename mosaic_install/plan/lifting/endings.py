"""Adding text to the end of a Markdown file, so that nothing there captures it."""

import re
from typing import NamedTuple
from weakref import WeakKeyDictionary

from mosaic_install.home.items import UNTITLED
from mosaic_install.plan.draft import Draft
from mosaic_install.plan.lifting.addresses import place, title_of
from mosaic_install.plan.lifting.rendering import fence_left_open
from mosaic_install.text.encoding import decode, encode, readable
from mosaic_install.text.markdown import Block, front_end, split


class Ending(NamedTuple):
    """How a file ends."""

    data: bytes
    """The whole file."""
    form: bytes
    """A line end in the file's encoding, as a sample of how it is saved."""
    text: str
    """The file's text, or just its last sections if this run added those."""
    blocks: list[Block]
    """The blocks of `text`."""
    is_extended: bool = False

    @property
    def is_in_comment(self) -> bool:
        is_open = False
        for block in self.blocks:
            if "-->" in block.text.rpartition("<!--")[2]:
                is_open = False
            elif block.kind == "paragraph" and block.text.lstrip().startswith("<!--"):
                is_open = "-->" not in block.text
        return is_open

    def would_make_front_matter(self, text: str) -> bool:
        """Whether adding a text would close a `---` that opens the file, and so hide its rules."""
        if "---" not in text and "..." not in text:
            return False
        lines = (decode(self.data) or "").split("\n")
        return front_end(lines) != front_end([*lines, *text.split("\n")])


# Many files may be lifted into one. Reading it anew for each would take quadratic time.
_endings: WeakKeyDictionary[Draft, dict[str, Ending]] = WeakKeyDictionary()


def ending_of(draft: Draft, path: str) -> Ending:
    data = draft.data(path) or b""
    known = _endings.setdefault(draft, {})
    if path not in known or known[path].data is not data:
        text = readable(data, path)
        known[path] = Ending(data, encode("\n", data), text, split(text))
    return known[path]


def extend(draft: Draft, path: str, title: str, text: str) -> None:
    """Add text to a file, in the encoding and line ends that it has. `title` heads a new one."""
    ending = ending_of(draft, path)
    if ending.blocks:
        gap = _gap(ending) + _divider(ending, text)
    else:
        gap = f"# {title}\n\n" if title else ""
    addition = f"{gap}{text}\n"
    data = ending.data + encode(addition, ending.form).removeprefix(encode("", ending.form))
    draft.write(path, data)
    # A section at the second level closes all before it but the title, so it can be read alone.
    if re.match("## ", text) and (not ending.blocks or title_of(ending.blocks)):
        last = f"# Title\n\n{text}\n"
    else:
        last = ending.text + addition
    _endings[draft][path] = Ending(data, ending.form, last, split(last), is_extended=True)


def _gap(ending: Ending) -> str:
    """What puts a blank line after the file's text, and closes a code fence left open."""
    line_ends = len(ending.text) - len(ending.text.rstrip("\n"))
    if closing := fence_left_open(ending.blocks[-1].text):
        return f"{closing}\n\n" if line_ends else f"\n{closing}\n\n"
    return "\n" * max(0, 2 - line_ends)


def _divider(ending: Ending, text: str) -> str:
    """A heading that keeps the text out of the file's last section or lead-in, if it needs one."""
    first = split(text)[:1]
    if not first:
        return ""
    *_, last, arrived = place([*ending.blocks, *first])
    title = title_of(ending.blocks)
    sections = [heading for heading in arrived.headings if heading != title]
    if arrived.block.level:
        is_captured = any(heading.title != UNTITLED for heading in sections)
    else:
        is_nested = last.block.kind == "item" and text.startswith((" ", "\t"))
        is_captured = bool(arrived.lead_ins) or is_nested
    if not is_captured:
        return ""
    return f"{'#' * (sections[0].level if sections else 2)} {UNTITLED}\n\n"
