"""The files that a repository has for its own sake, which say nothing of what it offers."""

import re

_FURNITURE = re.compile(
    r"(readme|licen[cs]e|copying|notice|changelog|release[-_]notes|contributing|code_of_conduct"
    r"|security|authors)([-._][^/]*)?"
    r"|\.(gitignore|gitattributes|gitmodules|editorconfig|gitlab-ci\.yml|travis\.yml)"
    r"|\.(github|circleci)/.*",
    re.IGNORECASE | re.DOTALL,
)


def is_furniture(path: str) -> bool:
    """Whether a path, from the top of a source, is its README, licence, CI or the like."""
    return bool(_FURNITURE.fullmatch(path))
