"""Which kind of source an address names."""

import re

from mosaic_install.errors import MosaicError
from mosaic_install.sources.origin import Kind

_GIT_SCHEMES = ("https", "http", "ssh", "git", "file")
_ARCHIVE = r"(?i).*\.(tar(\.\w+)?|tgz|tbz2?|txz|zip|whl)"
_ARCHIVE_URL = r"(https?://)(?:[^/]*@)?((?:[\w.-]+|\[[\w:]+\])(?::\d+)?/[^?#]*)([?#].*)?"
# A client would take any other name for an option, a path or a repository.
_PACKAGES: dict[Kind, str] = {
    "npm": r"(@\w[\w.~-]*/)?\w[\w.~-]*",
    "pypi": r"[A-Za-z0-9]([\w.-]*[A-Za-z0-9])?",
}


def is_archive(path: str) -> bool:
    return re.fullmatch(_ARCHIVE, path) is not None


def parse_address(typed: str) -> tuple[Kind, str]:
    """The kind of a source that is no path, and an address that is safe to store and to print."""
    for kind, pattern in _PACKAGES.items():
        if typed.startswith(f"{kind}:"):
            return kind, _package(kind, pattern, typed.removeprefix(f"{kind}:"))
    url = re.fullmatch(_ARCHIVE_URL, typed) if typed.isprintable() else None
    if url and is_archive(url[2]):
        return "archive", url[1] + url[2]
    scheme, is_hierarchical, _ = typed.partition("://")
    is_ssh_shorthand = not is_hierarchical and re.match(r"[^/]+:(?!:)", typed)
    if scheme in _GIT_SCHEMES or is_ssh_shorthand:
        from mosaic_install.sources.git.address import parse_url

        return "git", parse_url(typed).location
    # What was typed is not repeated: there is no telling which part of it is a secret.
    raise MosaicError(
        "source",
        "The source is neither a folder nor a git URL. Give --source a path, USER@HOST:PATH, an "
        "https, http, ssh, git or file:/// URL, an archive's https URL, npm:NAME or pypi:NAME.",
    )


def _package(kind: Kind, pattern: str, name: str) -> str:
    if not re.fullmatch(pattern, name, re.ASCII) or is_archive(name):
        raise MosaicError(
            "source",
            f"What follows {kind}: is not a package's name. Give the name alone, and any version "
            "with --ref.",
        )
    return f"{kind}:{name}"
