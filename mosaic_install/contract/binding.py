"""Which reasoning framework the persona binds. A home that binds none loads nothing more."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from mosaic_install.contract.documents import Document


class Binding(NamedTuple):
    id: str
    path: str


def binding(documents: Iterable[Document]) -> Binding | None:
    for document in documents:
        if document.authority == "persona":
            for line in (front_matter(document.text) or "").split("\n"):
                key, colon, value = line.partition(":")
                if colon and key.rstrip().strip("\"'").lower() == "framework":
                    name = value.partition(" #")[0].strip().strip("\"'").lower()
                    return (
                        None if name in ("", "none", "null", "~") else Binding(name, document.path)
                    )
    return None


def front_matter(text: str) -> str | None:
    """The text between the opening `---` and the next, after as many blank lines as precede it."""
    if not text.lstrip().startswith("---"):
        return None
    found = re.match(r"(?s)(\s*)---[ \t]*(\n.*?)^(?:---|\.\.\.)[ \t]*$", text, re.MULTILINE)
    return found and found[1] + found[2]
