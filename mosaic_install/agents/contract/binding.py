"""Which reasoning framework the persona binds. A home that binds none loads nothing more."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from mosaic_install.agents.contract.documents import Document
from mosaic_install.agents.contract.markdown import bare


class Binding(NamedTuple):
    id: str
    path: str


def binding(documents: Iterable[Document]) -> Binding | None:
    for document in documents:
        front = front_matter(document.text) if document.authority == "persona" else None
        if front and (name := named_framework(front)):
            return Binding(name, document.path)
    return None


def named_framework(text: str) -> str | None:
    """The id on a line `framework: ID`, however it is quoted or emphasised."""
    found = re.search(r"""(?im)^[*_"']*framework[*_"' ]*:[*_]*(?:[ \t]*\n[ \t])?(.*)""", text)
    name = "-".join(bare(found[1].partition(" #")[0]).strip("\"'").lower().split()) if found else ""
    return None if name in ("", "none", "null", "~") else name.removesuffix(".md")


def front_matter(text: str) -> str | None:
    """The text between the opening `---` and the next, after as many blank lines as precede it."""
    if not text.lstrip().startswith("---"):
        return None
    found = re.match(r"(?s)(\s*)---[ \t]*(\n.*?)^(?:---|\.\.\.)[ \t]*$", text, re.MULTILINE)
    return found and found[1] + found[2]
