"""Read TOML as a run of tables, each with the keys written under its header."""

import re
import tomllib

from mosaic_install.merge.keyed import brackets
from mosaic_install.merge.keyed.tree import Span

_STRING = r""""(?:[^"\\\n]++|\\.)*+"|'[^'\n]*+'"""
_LONG_STRING = r'"{3}(?:[^"\\]++|\\[\s\S]|"(?!""))*+"{3,5}' + r"|'{3}[\s\S]*?'{3,5}"
_NAME = rf"(?:{_STRING}|[\w. \t-]++)++"


def load(text: str) -> object:
    return tomllib.loads(text, parse_float=str.encode)  # as a float, nan would not equal itself


def outline(text: str) -> Span:
    grammar = brackets.Grammar(
        filler=re.compile(r"(?:[\s,]++|#.*+)*+"),
        key=re.compile(rf"({_NAME})="),
        scalar=re.compile(rf"{_LONG_STRING}|{_STRING}|[\w.:+-]+(?: \d[\w.:+-]+)?"),
    )
    header = re.compile(rf"\[\[?{_NAME}\]\]?")
    # The keys above the first header are a table too, so that no other can come between them.
    tables: list[tuple[str, int, list[Span]]] = []
    at = 0
    while (at := brackets.expect(grammar.filler, text, at).end()) < len(text):
        if match := header.match(text, at):
            tables.append(("".join(match[0].split()), at, []))
            at = match.end()
        else:
            tables = tables or [("", at, [])]
            tables[-1][2].append(brackets.entry(text, at, grammar))
            at = tables[-1][2][-1].end
    spans = _grouped([_table(text, *table) for table in tables])
    if not spans:
        return Span("", 0, 0, "map")
    return Span("", spans[0].start, spans[-1].end, "map", "", tuple(spans))


def _table(text: str, name: str, start: int, entries: list[Span]) -> Span:
    end = text.index("\n", entries[-1].end if entries else start)
    return Span(name, start, end, "map", "", tuple(entries))


def _grouped(tables: list[Span]) -> list[Span]:
    """Gather each run of `[[name]]` tables into a list, with the tables nested in them."""
    runs: list[list[Span]] = []
    for table in tables:
        name = runs[-1][0].key if runs else ""
        if not name.startswith("[["):
            runs.append([table])
        elif table.key.lstrip("[").startswith(name[2:-2] + "."):
            item = runs[-1][-1]
            runs[-1][-1] = item._replace(end=table.end, kind="scalar", children=())
        elif table.key == name:
            runs[-1].append(table)
        else:
            runs.append([table])
    return [
        Span(run[0].key, run[0].start, run[-1].end, "list", "", tuple(run))
        if run[0].key.startswith("[[")
        else run[0]
        for run in runs
    ]
