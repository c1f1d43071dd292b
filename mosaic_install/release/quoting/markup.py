"""Answers in Markdown and XML."""

import re

from mosaic_install.release.quoting.holes import Hole, Holes, Unwritable
from mosaic_install.text.formats import FORMATS

_FRONT_MATTER = r"(?s)(---[ \t]*\r?\n)(.*?\n)(?=---[ \t]*\r?$)"
_FENCE = (
    r"^(?P<opening>[ \t]*(?P<fence>`{3,}+|~{3,}+)[ \t]*(?P<language>\w*)[^`\n]*\n)"
    r"(?P<code>[\s\S]*?)(?P<closing>^[ \t]*(?P=fence)[`~]*[ \t]*\r?$|\Z)"
)
_ENCLOSED = rf"(?m){_FENCE}|!?`[^`\n]+`|<!--[\s\S]*?(?:-->|\Z)"
_SHELLS = ("sh", "bash", "zsh", "shell")
_XML_TOKEN = r"""<!--[\s\S]*?-->|<!\[CDATA\[[\s\S]*?\]\]>|<(?>"[^"<]*"|'[^'<]*'|[^<>"'])*+>|[^<]+"""
_ENTITIES = {"&": "&amp;", "<": "&lt;", ">": "&gt;"}
_IN_ATTRIBUTE = {**_ENTITIES, '"': "&quot;", "'": "&#39;", "\n": "&#10;", "\t": "&#9;"}


def in_markdown(text: str, holes: Holes) -> str:
    """Prose takes an answer as it is, unless that would open or close a fence or a comment."""
    top = ""
    if front := re.match(_FRONT_MATTER, text, re.MULTILINE):
        top, text = front[0], text[front.end() :]
        if holes.pattern.search(top):
            from mosaic_install.release.quoting.yaml_scalars import in_front_matter

            top = front[1] + in_front_matter(front[2], holes)
    text = holes.rewrite(text, _ENCLOSED, lambda found: _enclosed(found, holes))
    for hole in holes.within(text):
        if _last_part(hole.value) != "." and not hole.is_code:
            raise Unwritable(hole, "in Markdown, where it would open a code block or a comment")
    return top + holes.fill(text)


def _last_part(text: str) -> str:
    """What would enclose a full stop on the line after a text, or just that."""
    parts = [found[0] for found in re.finditer(_ENCLOSED, f"{text}\n.")]
    return parts[-1] if parts and parts[-1].endswith("\n.") else "."


def _enclosed(found: re.Match[str], holes: Holes) -> str:
    from mosaic_install.release.quoting.shell import for_shell

    text = found[0]
    if text.startswith("<!--"):
        holes.require(text, r"(?s)(?!.*-->).*", "in a comment")
        return holes.fill(text)
    if not found["fence"]:
        holes.require(text, r"[^`\n]*", "between backticks")
        is_run = text.startswith("!")  # as in a harness's commands and skills
        return (for_shell(text[2:-1], holes) if is_run else holes).fill(text)
    code, language = found["code"], found["language"].lower()
    holes.require(text, rf"(?sm)(?!.*^[ \t]*{found['fence']}).*", "in a code block")
    if not holes.pattern.search(code):
        return holes.fill(text)
    if language in _SHELLS:
        code = for_shell(code, holes).fill(code)
    elif language in ("json", "toml", "yaml"):
        from mosaic_install.release.quoting.data import in_data

        code = in_data(code, holes, FORMATS[language])
    return holes.fill(found["opening"] + code + found["closing"])


def in_xml(text: str, holes: Holes) -> str:
    def attribute(hole: Hole) -> str:
        return hole.value.translate(str.maketrans(_IN_ATTRIBUTE))

    def content(hole: Hole) -> str:
        return hole.value if hole.is_code else hole.value.translate(str.maketrans(_ENTITIES))

    def token(found: re.Match[str]) -> str:
        part = found[0]
        if part.startswith("<!--"):
            holes.require(part, r"(?s)(?!.*--|.*-\Z).*", "in a comment")
            return holes.fill(part)
        if part.startswith("<![CDATA["):
            return part[:9] + holes.fill(part[9:-3]).replace("]]>", "]]]]><![CDATA[>") + part[-3:]
        if not part.startswith("<"):
            return holes.fill(part, content)
        part = holes.rewrite(part, "\"[^\"]*\"|'[^']*'", lambda at: holes.fill(at[0], attribute))
        holes.require(part, r"[\w.:-]+", "in a tag")
        return holes.fill(part)

    return holes.fill(holes.rewrite(text, _XML_TOKEN, token), content)
