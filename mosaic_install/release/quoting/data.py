"""Answers in JSON and TOML. The file is read back, and must hold just what was meant."""

import json
import re
from collections.abc import Callable
from typing import Any

from mosaic_install.release.quoting.commands import for_commands
from mosaic_install.release.quoting.holes import (
    Holes,
    backslashed,
    in_double_quotes,
    is_as_meant,
    on_one_line,
)
from mosaic_install.text.data.reading import read_data, syntax
from mosaic_install.text.formats import FORMATS, Format

_DOUBLE = r'"(?>[^"\\\n]|\\.)*+"'
_JSON_TOKEN = rf"{_DOUBLE}|'(?>[^'\\\n]|\\.)*+'|//.*|/\*[\s\S]*?\*/|[\w.+-]+"
_TOML_TOKEN = (
    rf'"""(?:[^\\]|\\[\s\S])*?"{{3,5}}|\'\'\'[\s\S]*?\'{{3,5}}|{_DOUBLE}|\'[^\'\n]*\'|#.*|[\w+:-]+'
)


def in_data(text: str, holes: Holes, form: Format) -> str:
    name = syntax(text, form)
    if name == "yaml":
        from mosaic_install.release.quoting.yaml_scalars import in_yaml

        return in_yaml(text, holes)
    read, tokens, write = _SYNTAXES[name]
    meant = read(text)
    holes = for_commands(meant, holes)

    def filled(holes: Holes, is_final: bool) -> str:
        """Until the end, an answer that is a value of its own stays a mark, as in `meant`."""

        def token(found: re.Match[str]) -> str:
            hole = holes.by_mark.get(found[0])
            if hole and (hole.is_code or _is_value(hole.value, name)):
                return hole.value if is_final else found[0]
            return f'"{in_double_quotes(hole)}"' if hole else write(found[0], holes)

        return holes.rewrite(text, tokens, token)

    if meant is not None:
        holes.read_back(
            text,
            lambda holes: is_as_meant(meant, read(filled(holes, False)), holes),
            f"at its place in the {name.upper()}",
        )
    return filled(holes, True)


def _is_value(answer: str, name: str) -> bool:
    """A number, a truth value or a list of such, where the template has no quotes."""
    read = _SYNTAXES[name][0]
    sample = f"v = {answer}" if name == "toml" else f'{{"v": {answer}}}'
    return not re.search(r"""["'#/\n]""", answer) and len(read(sample) or ()) == 1


def _json_token(token: str, holes: Holes) -> str:
    if token[0] == '"':
        return holes.fill(token, in_double_quotes)
    if token[0] == "'":
        return holes.fill(token, lambda hole: backslashed(in_double_quotes(hole), "'"))
    if token[0] == "/":
        return holes.fill(token, lambda hole: on_one_line(hole).replace("*/", "* /"))
    return _bare(token, holes)


def _toml_token(token: str, holes: Holes) -> str:
    if token[0] == "#":
        return holes.fill(token, on_one_line)
    if token[0] == "'":
        if not any(re.search("['\n]", hole.value) for hole in holes.within(token)):
            return holes.fill(token)
        # Single quotes have no escapes, so the string gets double ones.
        quotes = 3 if token.startswith("'''") else 1
        token = '"' * quotes + backslashed(token[quotes:-quotes], '\\"') + '"' * quotes
    return holes.fill(token, in_double_quotes) if token[0] == '"' else _bare(token, holes)


def _bare(token: str, holes: Holes) -> str:
    holes.require(token, r"[\w.+-]*", "outside quotes")
    return holes.fill(token)


def _read_json(text: str) -> Any:
    """Comments and last commas are allowed, as editors' settings have them."""
    document = read_data(text, FORMATS["json"])
    if document is None or document.extensions > 1:
        return None
    from mosaic_install.text.data.read_json import without_last_commas

    plain = re.sub(rf"({_DOUBLE})|//.*|/\*[\s\S]*?\*/", r"\1", text)
    return json.loads(without_last_commas(plain), parse_int=str, parse_float=str)


def _read_toml(text: str) -> Any:
    import tomli

    try:
        return tomli.loads(text, parse_float=str)
    except (ValueError, RecursionError):
        return None


_SYNTAXES: dict[str, tuple[Callable[[str], Any], str, Callable[[str, Holes], str]]] = {
    "json": (_read_json, _JSON_TOKEN, _json_token),
    "toml": (_read_toml, _TOML_TOKEN, _toml_token),
}
