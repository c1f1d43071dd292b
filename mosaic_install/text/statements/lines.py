"""The statements of a text that is read line by line."""

from mosaic_install.text.statements.statement import Statement


def line_statements(text: str) -> list[Statement]:
    return [
        Statement((), code_text(line), "code", "", number)
        for number, line in enumerate(text.split("\n"))
        if line.strip()
    ]


def code_text(line: str) -> str:
    """A line however it is indented and spaced. Spaces between quotes are part of what it says."""
    return line.strip() if '"' in line or "'" in line else " ".join(line.split())
