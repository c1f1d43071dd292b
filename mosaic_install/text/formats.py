"""The one table of file formats."""

from typing import Literal, NamedTuple


class Format(NamedTuple):
    name: str
    kind: Literal["markdown", "data", "lines"]


MARKDOWN = Format("markdown", "markdown")
LINES = Format("lines", "lines")
_JSON, _TOML, _YAML = (Format(name, "data") for name in ("json", "toml", "yaml"))

_BY_SUFFIX = {
    **dict.fromkeys(("md", "markdown", "mdc", "mdx"), MARKDOWN),
    **dict.fromkeys(("json", "jsonc"), _JSON),
    **dict.fromkeys(("yaml", "yml"), _YAML),
    "toml": _TOML,
}


def format_of(path: str) -> Format:
    _, dot, suffix = path.rpartition(".")
    return _BY_SUFFIX.get(suffix.lower(), LINES) if dot else LINES


def is_prose(path: str) -> bool:
    """Whether a file's text can be read as blocks of Markdown, as plain text can."""
    return format_of(path) == MARKDOWN or path.lower().endswith(".txt")
