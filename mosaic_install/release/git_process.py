"""Running git through GitPython, so that the caller's environment cannot redirect it."""

import os
import re
import signal
import sys
from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import cache
from subprocess import TimeoutExpired
from typing import TYPE_CHECKING, NamedTuple

from mosaic_install.errors import MosaicError

if TYPE_CHECKING:
    from git import Git

TIME_LIMIT = 60

# The other GIT_ variables name a repository, as a hook's do, or turn on traces that hold secrets.
_KEPT = r"SSH|SSL_|HTTP_|PROXY_|CONFIG_|ASKPASS|ALLOW_PROTOCOL|TERMINAL_PROMPT|EXEC_PATH"
_NO_SETTINGS = {
    "GIT_CONFIG_GLOBAL": os.devnull,
    "GIT_CONFIG_NOSYSTEM": "1",
    "GIT_CONFIG_COUNT": "0",
    "GIT_CONFIG_PARAMETERS": "",
}
_NO_PROMPTS = {
    "GIT_TERMINAL_PROMPT": "0",
    "GIT_ASKPASS": "",
    "SSH_ASKPASS_REQUIRE": "never",
    "GCM_INTERACTIVE": "never",
}


class Outcome(NamedTuple):
    status: int
    output: str
    errors: str

    @property
    def ok(self) -> bool:
        return self.status == 0

    @property
    def cause(self) -> str:
        """The first thing that git complained of."""
        lines = (line.strip() for line in self.errors.splitlines())
        complaints = (s for s in lines if s and not s.lower().startswith(("warning:", "hint:")))
        first = next(complaints, "git gave no reason")
        return first.removeprefix("fatal: ").removeprefix("error: ").rstrip(".:")[:300]


def local(repository: str) -> "Git":
    """Git for a repository on this machine, which none of the user's git settings can reach."""
    git = _git_class()()
    git.update_environment(GIT_DIR=repository, GIT_NO_REPLACE_OBJECTS="1", **_NO_SETTINGS)
    return git


def run(repository: str, *arguments: str) -> Outcome:
    git = local(repository)
    return Outcome(
        *git.execute(["git", *arguments], with_extended_output=True, with_exceptions=False)
    )


def call_remote(
    repository: str, arguments: Sequence[str], variables: Mapping[str, str], may_ask: bool
) -> Outcome:
    """Run a command with the user's proxies, keys and credential helpers.

    With nobody to answer, it gets a time limit, and a session of its own in which ssh finds no
    terminal to ask on. GitPython's own time limit does not work on Windows.
    """
    limit = None if may_ask else _time_limit()
    process = _git_class()().execute(
        ["git", f"--git-dir={repository}", *arguments],
        as_process=True,
        env={**variables, **({} if may_ask else _NO_PROMPTS)},
        start_new_session=not may_ask,
    )
    try:
        errors = process.communicate(timeout=limit)[1].decode(errors="replace")
        return Outcome(process.returncode, "", errors)
    except TimeoutExpired:
        return Outcome(1, "", f"not done in {limit} seconds; MOSAIC_GIT_TIMEOUT sets the limit")
    finally:
        if process.returncode is None and not may_ask and sys.platform != "win32":
            with suppress(ProcessLookupError):  # GitPython ends git, but not its ssh or curl
                os.killpg(process.pid, signal.SIGTERM)


@cache
def _git_class() -> "type[Git]":
    """GitPython passes all of our environment on to git, and looks for git as it is imported."""
    for name in list(os.environ):
        if re.match(f"GIT_(?!{_KEPT})", name):
            del os.environ[name]
    try:
        from git import Git
    except ImportError:
        raise MosaicError(
            "no-git",
            "A git source needs the git program, which is not on PATH. "
            "Install git, or give --source a plain folder.",
        ) from None
    return Git


def _time_limit() -> int:
    seconds = os.environ.get("MOSAIC_GIT_TIMEOUT") or str(TIME_LIMIT)
    if not (seconds.isdecimal() and len(seconds) < 7 and int(seconds)):
        raise MosaicError("usage", f"MOSAIC_GIT_TIMEOUT is {seconds!r}. Set it to whole seconds.")
    return int(seconds)
