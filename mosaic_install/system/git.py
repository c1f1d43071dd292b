"""Running git, so that the caller's environment cannot redirect it."""

import os
import re
import subprocess
import sys
from collections.abc import Iterable, Sequence

from mosaic_install.errors import MosaicError
from mosaic_install.system.names import decoded
from mosaic_install.system.programs import find_program

# Credential helpers and ssh wrappers read GIT_ variables of their own, so only these are hidden:
# those that name or shape a repository, as a hook's do, and those that print traces with secrets.
_UNWANTED = re.compile(
    r"GIT_(DIR|COMMON_DIR|(IMPLICIT_)?WORK_TREE|(ALTERNATE_)?OBJECT_DIRECTOR(Y|IES)|CONFIG"
    r"|(INDEX|GRAFT|SHALLOW)_FILE|NAMESPACE|(INTERNAL_SUPER_)?PREFIX|QUARANTINE_PATH|PROTOCOL"
    r"|NO_REPLACE_OBJECTS|REPLACE_REF_BASE|DEFAULT_(HASH|REF_FORMAT)|\w+_PATHSPECS|FLUSH"
    r"|TEST_\w+|REDIRECT_STD\w+|TRACE\w*|CURL_VERBOSE)"
)


def ask(arguments: Sequence[str], paths: Iterable[str]) -> list[str] | None:
    """Put a question to one of the user's repositories, with their settings. None if git fails.

    Paths go in and fields come out with a NUL after each.
    """
    said = answer(arguments, paths)
    return None if said is None else said.split("\0")[:-1]


def answer(arguments: Sequence[str], paths: Iterable[str] = ()) -> str | None:
    """As `ask`, for a command that has no `-z`."""
    try:
        done = subprocess.run(
            [git_program(), "-c", "core.fsmonitor=", *arguments],
            input=b"".join(os.fsencode(path) + b"\0" for path in paths),
            capture_output=True,
            env=git_environment(),
        )
    except MosaicError:
        return None
    return decoded(done.stdout) if done.returncode in (0, 1) else None


def is_unwanted(variable: str) -> bool:
    return bool(_UNWANTED.fullmatch(variable))


def git_environment() -> dict[str, str]:
    """Git's messages are matched, so they must be in English."""
    kept = {name: value for name, value in os.environ.items() if not is_unwanted(name)}
    return {**kept, "LC_ALL": "C"}


def git_program() -> str:
    if program := find_program("git.exe" if sys.platform == "win32" else "git"):
        return program
    raise MosaicError(
        "no-git",
        "Reading a git repository needs the git program, which is not on PATH. "
        "Install git, or name a plain folder.",
    )
