"""The on-demand guides: in full, as a map, or by name."""

from typing import NamedTuple

from mosaic_install.agents.inline import bare, code
from mosaic_install.agents.law.documents import (
    ContractText,
    by_name,
    matches_star_md,
    overrides_of,
    read,
)
from mosaic_install.agents.law.layout import ContractLayout
from mosaic_install.home.view import Home
from mosaic_install.text.encoding import readable
from mosaic_install.text.markdown import sections, split

_TRIGGER = "read when:"


class Guide(NamedTuple):
    path: str
    text: str | None
    """As it is on disk, or None if it is missing."""
    documents: list[ContractText]
    """The guide, and what the user has added to it."""

    @property
    def name(self) -> str:
        return self.path.rpartition("/")[2].rpartition(".")[0]


def read_guides(home: Home, layout: ContractLayout) -> list[Guide]:
    if layout.guides is None:
        return []
    shipped = (path for path in home.installed().files if path.startswith(f"{layout.guides}/"))
    paths = by_name(filter(matches_star_md, {*home.walk(layout.guides), *shipped}))
    return [_guide(home, path) for path in paths]


def _guide(home: Home, path: str) -> Guide:
    documents = read(home, path, "guide", "operator")
    if overrides := overrides_of(home, path):
        documents += read(home, overrides, "operator", "operator")
    data = home.data(path)
    return Guide(path, None if data is None else readable(data, path), documents)


def named(guide: Guide) -> str:
    """A guide's line in a list."""
    line = f"- {code(guide.name)}: {code(guide.path)}"
    if guide.text is None:
        line += " (missing: tell the operator)"
    for document in guide.documents:
        if document.edits:
            line += " (edited by the operator; the law holds where they differ)"
        elif document.path != guide.path:
            line += f", with the operator's additions in {code(document.path)}"
    return line


def mapped(guide: Guide) -> str:
    """A guide's line, its trigger, and its headings with their lines."""
    text = (guide.text or "").rstrip()
    blocks = split(text)
    lines = [named(guide)]
    paragraphs = (" ".join(block.text.split()) for block in blocks if block.kind == "paragraph")
    triggers = [words for words in paragraphs if bare(words).lower().startswith(_TRIGGER)]
    lines += (f"  {trigger}" for trigger in triggers[:1])
    last_line = text.count("\n") + 1
    for heading, _, end in sections(blocks):
        span = f"{heading.start + 1}-{end or last_line}"
        lines.append(f"{'  ' * heading.level}- {heading.title} (lines {span})")
    return "\n".join(lines)
