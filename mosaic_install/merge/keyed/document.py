"""Merge a JSON, TOML or YAML file, or front matter."""

import re

from mosaic_install.merge.keyed.by_key import merge_by_key
from mosaic_install.merge.pieces import Clash, Piece, if_each_is_taken, joined, whole_lines
from mosaic_install.merge.rules import broken_rules
from mosaic_install.text.data.reading import read_data, syntax
from mosaic_install.text.data.spans import Data, Document
from mosaic_install.text.formats import FRONT_MATTER, Format

_FIRST_DOCUMENT_MARK = re.compile(r"(?>[ \t]*(?:[#%].*)?\n)*+---\s")


def merge_document(base: str, mine: str, new: str, form: Format, plain: list[Piece]) -> list[Piece]:
    """The merge by key; or `plain`, the merge by lines, where that gives the same data."""
    texts = [base, mine, new]
    documents = [document for text in texts if (document := read_data(text, form)) is not None]
    if len(documents) < len(texts) or not mine or not new:
        return plain
    pieces = whole_lines(_by_key(texts, documents))
    picks = [_data(text, form) for text in if_each_is_taken(pieces)]
    if None in picks:
        return plain  # the user's layout could not hold it, and the merge check judges the lines
    # Markdown's own check reads front matter only as statements.
    result = joined(pieces)
    if form == FRONT_MATTER and result is not None and broken_rules([*texts, result], form):
        return whole_lines([Clash(base, mine, new)])
    by_lines = joined(plain)
    if by_lines is None:
        return pieces
    # They are compared as text, since a map's order counts where the last match wins.
    is_same = by_lines == result or {*map(repr, picks)} == {repr(_data(by_lines, form))}
    return plain if is_same else pieces


def finish(picked: str, mine: str, new: str, form: Format) -> str | None:
    """The text after picking sides, or None if it does not parse although both sides do."""
    if syntax(mine, form) == "json":
        from mosaic_install.text.data.read_json import without_last_commas

        if without_last_commas(mine) == mine:
            picked = without_last_commas(picked)
    if read_data(picked, form) is not None:
        return picked
    return picked if None in (read_data(mine, form), read_data(new, form)) else None


def _data(picked: str, form: Format) -> Data | None:
    document = read_data(picked, form)
    return None if document is None else document.data


def _by_key(texts: list[str], documents: list[Document]) -> list[Piece]:
    if not any(document.is_stream for document in documents):
        return merge_by_key(texts, [document.root for document in documents])
    from mosaic_install.text.data.read_yaml import read_stream

    # With a `---` above each, any document can stand in any place.
    marked = [text if _FIRST_DOCUMENT_MARK.match(text) else f"---\n{text}" for text in texts]
    pieces = whole_lines(merge_by_key(marked, [read_stream(text) for text in marked]))
    first, *rest = (piece for piece in pieces if piece)
    if marked[1] != texts[1] and not isinstance(first, Clash):
        first = first.removeprefix("---\n")
    return [first, *rest]
