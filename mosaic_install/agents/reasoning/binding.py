"""Which reasoning framework the persona binds. A home that binds none loads nothing more."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from mosaic_install.agents.inline import bare
from mosaic_install.agents.law.documents import ContractText
from mosaic_install.text.markdown import front_matter


class Binding(NamedTuple):
    id: str
    path: str


def binding(documents: Iterable[ContractText]) -> Binding | None:
    for document in documents:
        front = front_matter(document.text) if document.authority == "persona" else None
        if front and (name := named_framework(front)):
            return Binding(name, document.path)
    return None


def named_framework(text: str) -> str | None:
    """The id on a line `framework: ID`, however it is quoted or emphasised."""
    found = re.search(r"""(?im)^[*_"']*framework[*_"' ]*:[*_]*(?:[ \t]*\n[ \t])?(.*)""", text)
    if not found:
        return None
    value = bare(found[1].partition(" #")[0]).strip("\"'")
    name = "-".join(value.lower().split())
    return None if name in ("", "none", "null", "~") else name.removesuffix(".md")
