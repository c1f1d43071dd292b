"""Choose how closely to look at a file. Each look is imported only when it is needed."""

from mosaic_install.merge.lines import merge_lines
from mosaic_install.merge.pieces import Piece
from mosaic_install.text.formats import Format


def merge_text(base: str, mine: str, new: str, form: Format) -> tuple[list[Piece], bool]:
    """The merge of three texts, and whether it took more than their lines."""
    if new == base or mine in (base, new):
        return [new if mine == base else mine], False
    plain = pieces = merge_lines(base, mine, new)
    if form.kind == "data":
        from mosaic_install.merge.keyed.document import merge_document

        pieces = merge_document(base, mine, new, form.name, plain)
    elif form.kind == "markdown":
        from mosaic_install.merge.prose.document import merge_markdown

        pieces = merge_markdown(base, mine, new, plain)
    return pieces, pieces is not plain


def finished(picked: str, mine: str, new: str, form: Format) -> str | None:
    """A text whose conflicts were picked, made ready to save. None if it cannot parse."""
    if form.kind != "data":
        return picked
    from mosaic_install.merge.keyed.document import finish

    return finish(picked, mine, new, form.name)
