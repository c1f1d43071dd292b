"""The statements of a settings file."""

from mosaic_install.text.formats import Format
from mosaic_install.text.settings.entries import Entry
from mosaic_install.text.settings.reading import read_settings
from mosaic_install.text.statements.lines import code_text
from mosaic_install.text.statements.statement import Statement
from mosaic_install.text.statements.values import Address, comment_statements, value_statements


def settings_statements(text: str, form: Format) -> list[Statement] | None:
    root = read_settings(text, form)
    if root is None:
        return None
    found: list[Statement] = []
    _add_children(found, root, (), 0)
    return found


def _add_children(found: list[Statement], parent: Entry, address: Address, line: int) -> int:
    """Add those of the entries that start at `line`, and return the line after them."""
    for entry in parent.children:
        found += _said(entry, address, line)
        line += entry.lines.count("\n")
        if entry.encloses:
            line = _add_children(found, entry, (*address, entry.name), line)
    return line + parent.closing.count("\n")


def _said(entry: Entry, address: Address, line: int) -> list[Statement]:
    if entry.kind == "comment":
        return comment_statements(entry.lines, line)
    if entry.kind == "default":  # all that it says is that the key is not set
        return [Statement(address, f"#{entry.key}", "code", "", line)]
    if entry.encloses:
        found = [Statement(address, entry.name, "entry", entry.name, line)]
    else:
        rows = entry.value.split("\n")
        if len(rows) > 1:
            rows = [row.rstrip("\\, ") for row in rows]
        value = "\n".join(map(code_text, rows))
        found = value_statements(f"{entry.key} = ", value, address, "entry", line)
    for note in comment_statements(entry.note, line) if entry.note else ():
        found.append(note._replace(address=address, text=f"{entry.key} {note.text}"))
    return found
