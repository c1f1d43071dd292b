"""The files that a repository has for its own sake, which say nothing of what it offers."""

import re

_FURNITURE = (
    r"(readme|licen[cs]e|copying)([-._][^/]*)?"
    r"|(notice|changelog|release[-_]notes|contributing|code_of_conduct|security|authors)(\.\w+)?"
    r"|\.(gitignore|gitattributes|gitmodules|editorconfig|gitlab-ci\.yml|travis\.yml)"
    r"|\.pre-commit-config\.yaml"
    r"|\.(github|circleci)/.*"
)


def is_furniture(path: str) -> bool:
    """Whether a path, from the top of a source, is its README, licence, CI or the like."""
    return bool(re.fullmatch(_FURNITURE, path, re.IGNORECASE | re.DOTALL))
