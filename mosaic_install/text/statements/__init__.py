"""A file as statements, each at an address. The merge check and the plan check read files so."""

from mosaic_install.remembering import remembered
from mosaic_install.text.formats import FRONT_MATTER, XML, Format
from mosaic_install.text.limits import is_too_large
from mosaic_install.text.statements.lines import line_statements, outlined_statements
from mosaic_install.text.statements.statement import HEADING, Statement

__all__ = ["HEADING", "Statement", "statements"]


def statements(text: str, form: Format) -> list[Statement] | None:
    """The statements of a decoded text, in order. None if it does not parse as `form`.

    A text that is too large to read says just one thing, so that any change to it counts.
    """
    if is_too_large(text, form):
        return [Statement((), text)]
    if form.kind == "markdown":
        from mosaic_install.text.statements.prose import prose_statements

        return prose_statements(text, _front_statements)
    if form.is_keyed:
        found = _keyed_statements(text, form)
        return None if found is None else found.copy()
    if form == XML:
        from mosaic_install.text.statements.xml import xml_statements

        return xml_statements(text)
    return line_statements(text)


@remembered(8)  # a merge with conflicts is checked once for each side
def _keyed_statements(text: str, form: Format) -> list[Statement] | None:
    if form.kind == "data":
        from mosaic_install.text.statements.data import data_statements

        return data_statements(text, form)
    from mosaic_install.text.statements.settings import settings_statements

    return settings_statements(text, form)


def _front_statements(front: str) -> list[Statement]:
    """The statements between the two rules of a Markdown file's front matter."""
    found = statements(front, FRONT_MATTER)
    return outlined_statements(front) if found is None else found
