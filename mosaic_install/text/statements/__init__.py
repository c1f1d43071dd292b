"""A file as statements, each at an address. The merge check and the plan check read files so."""

from mosaic_install.text.formats import FRONT_MATTER, LINES, Format
from mosaic_install.text.statements.lines import line_statements, outlined_statements
from mosaic_install.text.statements.statement import HEADING, Statement

__all__ = ["HEADING", "Statement", "statements"]


def statements(text: str, form: Format) -> list[Statement] | None:
    """The statements of a decoded text, in order. None if it does not parse as `form`."""
    if form.kind == "markdown":
        from mosaic_install.text.statements.prose import prose_statements

        return prose_statements(text, _front_statements)
    if form == LINES:
        return line_statements(text)
    from mosaic_install.text.statements.keyed import keyed_statements

    return keyed_statements(text, form)


def _front_statements(front: str) -> list[Statement] | None:
    """The statements between the two rules of a Markdown file's front matter."""
    found = statements(front, FRONT_MATTER)
    return outlined_statements(front) if found is None else found
