"""Answers in files with a setting to a line. The file is read back, and must have the same."""

import re

from mosaic_install.release.quoting.holes import Hole, Holes, backslashed, on_one_line
from mosaic_install.release.quoting.other import QUOTED, in_lines
from mosaic_install.release.quoting.shell import for_shell
from mosaic_install.text.formats import Format
from mosaic_install.text.settings.dialects import DIALECTS
from mosaic_install.text.settings.entries import walk
from mosaic_install.text.settings.reading import read_settings

_ENV_TOKEN = r"""(?m)(?<!\S)#.*|(?<==)(?:"(?>[^"\\]|\\[\s\S])*+"|'[^']*'|.+?(?=\s+#|\s*$))"""
_SYSTEMD_WORDS = r"\s*(?:Exec\w+|Environment|\w+Paths)\s*="


def in_settings(text: str, holes: Holes, path: str, form: Format) -> str:
    dialect = "git" if re.search(r"git/?config$|\.gitmodules$", path) else form.name
    signs = DIALECTS[form.name].comment_signs

    def filled(holes: Holes) -> str:
        if dialect == "env":
            rest = holes.rewrite(text, _ENV_TOKEN, lambda found: _env_token(found[0], holes))
            holes.require(rest, r"\w+", "as a variable's name")
            return holes.fill(rest)
        return holes.rewrite(text, r"[^\r\n]+", lambda found: line(found[0], holes))

    def line(written: str, holes: Holes) -> str:
        if written.lstrip().startswith(signs):
            return holes.fill(written, on_one_line)
        return _WRITERS.get(dialect, _plain)(written, holes)

    # Our reader does not follow every way in which a shell joins quotes.
    meant = dialect != "env" and _outline(text, form)
    if meant and not any(hole.is_code for hole in holes.within(text)):
        holes.read_back(text, lambda holes: _outline(filled(holes), form) == meant, "in a setting")
    return filled(holes)


def _outline(text: str, form: Format) -> list[tuple[int, str, bool]] | None:
    """Each entry's depth and kind, and whether a comment follows it."""
    top = read_settings(text.replace("\r\n", "\n"), form)
    if top is None:
        return None
    entries = [(len(address), entry) for address, entry in walk(top)]
    return [
        (depth, entry.kind, bool(entry.note))
        for depth, entry in entries
        if entry.kind not in ("comment", "default")
    ]


def _env_token(token: str, holes: Holes) -> str:
    """Readers of `.env` differ on escapes, so a shell's are the last resort."""
    if token.startswith("#"):
        return holes.fill(token, on_one_line)
    quote = token[0] if token[0] in "\"'" else ""
    inside = token[1:-1] if quote else token
    answers = "".join(hole.value for hole in holes.within(token) if not hole.is_code)
    specials = {"": r"[^\w@%+=:,./-]", "'": "'", '"': r'[\\$`"]'}
    literals = holes.pattern.sub("", inside)
    if any(hole.has_tilde for hole in holes.within(token)):
        answers = answers.removeprefix("~")
    if not re.search(specials[quote], answers):
        return holes.fill(token)
    for other in "'\"":
        means_the_same = not re.search(r"""[\\$`"']|^~""", literals)
        if means_the_same and not re.search(specials[other], answers):
            return other + holes.fill(inside) + other
    if not quote and not re.search(r"""[\\"']|^~""", literals):
        token = f'"{token}"'
    return for_shell(token, holes).fill(token)


def _plain(line: str, holes: Holes) -> str:
    """INI and `.conf` files. Their readers trim a value, and have no one way to carry it on."""
    rest = holes.rewrite(line, QUOTED, lambda found: _string(found[0], holes))
    holes.require(rest, r"(?!\s).*(?<!\s)", "in a setting, which is one trimmed line")
    return holes.fill(rest)


def _string(string: str, holes: Holes) -> str:
    holes.require(string, r".*", "on one line")
    return in_lines(string, holes, lambda hole: backslashed(hole.value, '\\"'))


def _git(line: str, holes: Holes) -> str:
    """git has the same escapes inside quotes and outside, and quotes may open anywhere."""

    def token(found: re.Match[str]) -> str:
        text = holes.fill(found[0], lambda hole: _c_escaped(hole.value, '"'))
        needs_quotes = found[0][0] != '"' and re.search(r"[#;]|^\s|\s$|\s\s|\t", text)
        return f'"{text}"' if needs_quotes else text

    return holes.rewrite(line, rf'"(?>[^"\\]|\\.)*+"|{holes.pattern.pattern}', token)


def _properties(line: str, holes: Holes) -> str:
    return holes.fill(line, lambda hole: re.sub(r"^[ \t=:]", r"\\\g<0>", _c_escaped(hole.value)))


def _systemd(line: str, holes: Holes) -> str:
    """`%` starts a specifier. Some settings are lists of words, and commands expand `$` too."""
    has_words = re.match(_SYSTEMD_WORDS, line)
    if not has_words:
        holes.require(line, r"(?!\s).*(?<![\s\\])", "in a setting, which is one trimmed line")

    def spelled(hole: Hole) -> str:
        value = hole.value.replace("%", "%%")
        value = "%h" + value[1:] if hole.has_tilde else value
        if has_words:
            value = _c_escaped(value, "\"'").replace(" ", r"\x20").replace("\t", r"\t")
        if line.lstrip().startswith("Exec"):
            value = r"\;" if value == ";" else value.replace("$", "$$")
        return hole.value if hole.is_code else value

    return holes.fill(line, spelled)


def _words(line: str, holes: Holes) -> str:
    """nginx and ssh. Quotes go around a whole word, and nothing keeps `$` from expanding."""
    holes.require(line, r"[^$`\n]*", "in a directive, which has no escape for $ or a new line")

    def word(found: re.Match[str]) -> str:
        text = found[0]
        quote = text[0] if text[0] in "\"'" else ""
        answers = [hole.value for hole in holes.within(text) if not hole.is_code]
        if text[0] == "#" or not any(re.search(r"""[\s;{}#"'\\]""", each) for each in answers):
            return holes.fill(text)
        escaped = holes.fill(text, lambda hole: backslashed(hole.value, "\\" + (quote or '"')))
        return escaped if quote else f'"{escaped}"'

    return holes.rewrite(line, rf"#.*|{QUOTED}|^\s*\w+=|[^\s;]+", word)


def _c_escaped(value: str, quotes: str = "") -> str:
    return backslashed(value, f"\\{quotes}").replace("\n", r"\n")


_WRITERS = {
    "git": _git,
    "properties": _properties,
    "systemd": _systemd,
    "nginx": _words,
    "ssh": _words,
}
