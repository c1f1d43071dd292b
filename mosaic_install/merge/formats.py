"""Choose how closely to look at a file. Each look is imported only when it is needed."""

from mosaic_install.merge.lines import merge_lines
from mosaic_install.merge.pieces import Piece

_PROSE = ("md", "markdown", "mdc", "mdx")
_KEYED = {"json": "json", "jsonc": "json", "toml": "toml", "yaml": "yaml", "yml": "yaml"}


def merge_text(base: str, mine: str, new: str, name: str) -> tuple[list[Piece], bool]:
    """The merge of three texts, and whether it took more than their lines."""
    if new == base or mine in (base, new):
        return [new if mine == base else mine], False
    suffix = _suffix(name)
    plain = pieces = merge_lines(base, mine, new)
    if suffix in _KEYED:
        from mosaic_install.merge.keyed.document import merge_document

        pieces = merge_document(base, mine, new, _KEYED[suffix], plain)
    elif suffix in _PROSE:
        from mosaic_install.merge.prose.document import merge_markdown

        pieces = merge_markdown(base, mine, new, plain)
    return pieces, pieces is not plain


def finished(picked: str, mine: str, new: str, name: str) -> str | None:
    """A text whose conflicts were picked, made ready to save. None if it cannot parse."""
    if _suffix(name) not in _KEYED:
        return picked
    from mosaic_install.merge.keyed.document import finish

    return finish(picked, mine, new, _KEYED[_suffix(name)])


def _suffix(name: str) -> str:
    return name.rpartition(".")[2].lower() if "." in name else ""
