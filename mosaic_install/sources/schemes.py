"""Which kind of source an address names."""

import re

from mosaic_install.errors import MosaicError
from mosaic_install.sources.origin import Kind

_GIT_SCHEMES = ("https", "http", "ssh", "git", "file")


def parse_address(typed: str) -> tuple[Kind, str]:
    """The kind of a source that is no path, and an address that is safe to store and to print."""
    scheme, is_hierarchical, _ = typed.partition("://")
    is_ssh_shorthand = not is_hierarchical and re.match(r"[^/]+:(?!:)", typed)
    if scheme in _GIT_SCHEMES or is_ssh_shorthand:
        from mosaic_install.sources.git.address import parse_url

        return "git", parse_url(typed).location
    # What was typed is not repeated: there is no telling which part of it is a secret.
    raise MosaicError(
        "source",
        "The source is neither a folder nor a git URL. Give --source a path, USER@HOST:PATH, or an "
        "https, http, ssh, git or file:/// URL.",
    )
