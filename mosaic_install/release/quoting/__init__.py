"""Keeping an answer text, whatever kind of file it is written into.

Each placeholder is first replaced by a mark, so that the template can be read as the file that it
will be. That shows the place of each, and the place says how an answer is spelled there.
"""

import re

from mosaic_install.release.quoting.holes import Holes
from mosaic_install.text.formats import MARKDOWN, XML, Format

_SHELL_NAME = (
    r"\.(?:sh|bash|zsh|ksh|envrc|profile)$|(?:^|/)\.?(?:(?:ba|z|k)shrc|bash_\w+|zprofile|zshenv)$"
)


def written(text: str, holes: Holes, path: str, form: Format) -> str:
    """The text with each mark's answer in its place. Raises Unwritable if one cannot be."""
    if form == MARKDOWN:
        from mosaic_install.release.quoting.markup import in_markdown

        return in_markdown(text, holes)
    if form.kind == "data":
        from mosaic_install.release.quoting.data import in_data

        return in_data(text, holes, form)
    if form == XML or path.lower().endswith((".html", ".htm")):
        from mosaic_install.release.quoting.markup import in_xml

        return in_xml(text, holes)
    if re.search(_SHELL_NAME, path.lower()) or re.match(r"#!.*\b(?:ba|da|z|k|a)?sh\b", text):
        from mosaic_install.release.quoting.shell import for_shell

        return for_shell(text, holes).fill(text)
    if form.kind == "settings":
        from mosaic_install.release.quoting.settings import in_settings

        return in_settings(text, holes, path, form)
    from mosaic_install.release.quoting.other import in_other

    return in_other(text, holes, path)
