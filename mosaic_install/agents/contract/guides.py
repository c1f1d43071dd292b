"""The on-demand guides: in full, as a map, or by name."""

from collections.abc import Sequence
from typing import NamedTuple

from mosaic_install.agents.contract.own_files import own_guides
from mosaic_install.agents.inline import bare, code
from mosaic_install.agents.law.conflicts import settled, unmarked
from mosaic_install.agents.law.documents import (
    ContractText,
    by_name,
    legible,
    overrides_of,
    parked_texts,
    read_document,
)
from mosaic_install.agents.law.layout import ORGANISATION, ContractLayout, matches_star_md
from mosaic_install.agents.law.organisation import organisations
from mosaic_install.home.checklist import UNREVIEWED
from mosaic_install.home.view import Home
from mosaic_install.text.encoding import readable
from mosaic_install.text.markdown import sections, split

_TRIGGER = "read when:"


class Guide(NamedTuple):
    path: str
    text: str | None
    """As it is on disk, or None if it is missing."""
    documents: list[ContractText]
    """The guide, what the user has added to it, and its unreviewed older text."""
    author: str = "framework"
    """Or "organisation", or "operator", or "unreviewed" where that is not yet known."""

    @property
    def has_unreviewed_text(self) -> bool:
        return self.author == UNREVIEWED or any(each.replaced_by for each in self.documents)

    @property
    def name(self) -> str:
        return self.path.rpartition("/")[2].rpartition(".")[0]


def read_guides(home: Home, layout: ContractLayout) -> list[Guide]:
    files = home.installed().files
    shipped = {path for path in files if layout.guides and path.startswith(f"{layout.guides}/")}
    older = list(parked_texts(home, lambda about: "operator" if about in shipped else None))
    guides = [
        _shipped_guide(home, path, older) for path in by_name(filter(matches_star_md, shipped))
    ]
    for organisation in organisations(home):
        with home.focused(organisation.name):
            guides += (_organisations_guide(home, path) for path in organisation.guides)
    for path in filter(home.has, own_guides(home, layout)):
        if _may_be_old(home, path):
            author, text = UNREVIEWED, unmarked(legible(home, path))
        else:
            author, text = "operator", settled(legible(home, path), path)
        guides.append(Guide(path, text, [ContractText(path, author, text)], author))
    return guides


def _may_be_old(home: Home, path: str) -> bool:
    """Whether a guide that is not shipped today may have been, by a known release or another."""
    install = home.installed()
    in_old_folder = path.startswith(tuple(old for old in install.moved if old.endswith("/")))
    return path in install.retired or (in_old_folder and "legacy" in install.manifest)


def _organisations_guide(home: Home, path: str) -> Guide:
    author = "operator" if home.installed().files[path].owner == "user" else ORGANISATION
    return _shipped_guide(home, path, (), author)._replace(author=author)


def _shipped_guide(
    home: Home, path: str, older: Sequence[ContractText], authority: str = "guide"
) -> Guide:
    documents = read_document(home, path, authority, "operator")
    if overrides := overrides_of(home, path):
        documents += read_document(home, overrides, "operator", "operator")
    documents += (each for each in older if each.replaced_by == path)
    data = home.data(path)
    return Guide(path, None if data is None else readable(data, path), documents)


def named(guide: Guide) -> str:
    """A guide's line in a list."""
    line = f"- {code(guide.name)}: {code(guide.path)}"
    if guide.text is None:
        line += " (missing: tell the operator)"
    elif guide.author == "operator":
        line += " (the operator's own; the law holds where they differ)"
    elif guide.author in (ORGANISATION, UNREVIEWED):
        line += f" ({guide.author})"
    for document in guide.documents:
        if document.edits:
            line += " (edited by the operator; the law holds where they differ)"
        elif document.replaced_by:
            line += f", with unreviewed older text in {code(document.path)}"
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
