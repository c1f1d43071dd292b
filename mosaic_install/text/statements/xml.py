"""The statements of an XML file: its lines, once it is known to parse."""

import re
from xml.parsers import expat

from mosaic_install.text.statements.lines import line_statements
from mosaic_install.text.statements.statement import Statement

_COMMENT = re.compile(r"<!\[CDATA\[.*?\]\]>|(<!--.*?-->)", re.DOTALL)


def xml_statements(text: str) -> list[Statement] | None:
    """Lines inside a comment have an address of their own."""
    try:
        expat.ParserCreate("utf-8").Parse(text.encode("utf-8", "replace"), True)
    except expat.ExpatError:
        return None
    commented: set[int] = set()
    line = at = 0
    for comment in _COMMENT.finditer(text):
        line, at = line + text.count("\n", at, comment.start()), comment.start()
        if comment[1]:
            commented.update(range(line + 1, line + comment[1].count("\n")))
    return [
        statement._replace(address=("<!--",)) if statement.line in commented else statement
        for statement in line_statements(text)
    ]
