"""Running git, so that the caller's environment cannot redirect it."""

import os
import signal
import subprocess
import sys
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import NamedTuple

from mosaic_install.errors import MosaicError

TIME_LIMIT = 60

# The other GIT_ variables name a repository, as a hook's do, or turn on traces that hold secrets.
_FOR_REMOTES = (
    "GIT_SSH",
    "GIT_SSL_",
    "GIT_HTTP_",
    "GIT_PROXY_",
    "GIT_CONFIG_",
    "GIT_ASKPASS",
    "GIT_ALLOW_PROTOCOL",
    "GIT_TERMINAL_PROMPT",
    "GIT_EXEC_PATH",
)
_NO_PROMPTS = {
    "GIT_TERMINAL_PROMPT": "0",
    "GIT_ASKPASS": "",
    "SSH_ASKPASS_REQUIRE": "never",
    "GCM_INTERACTIVE": "never",
}


class Outcome(NamedTuple):
    ok: bool
    output: str
    errors: str

    @property
    def cause(self) -> str:
        """The first thing that git complained of."""
        lines = (line.strip() for line in self.errors.splitlines())
        complaints = (s for s in lines if s and not s.lower().startswith(("warning:", "hint:")))
        first = next(complaints, "git gave no reason")
        return first.removeprefix("fatal: ").removeprefix("error: ").rstrip(".:")[:300]


def start(repository: str, *arguments: str) -> "subprocess.Popen[bytes]":
    """Start a local command, which none of the user's git settings can reach."""
    environment = _environment(()) | {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"}
    return _spawn(repository, arguments, environment, subprocess.PIPE, detached=False)


def run(repository: str, *arguments: str) -> Outcome:
    with start(repository, *arguments) as process:
        return _outcome(process, None)


def call_remote(
    repository: str, arguments: Sequence[str], variables: Mapping[str, str], may_ask: bool
) -> Outcome:
    """Run a command with the user's proxies, keys and credential helpers.

    With nobody to answer, it gets a time limit, and a session of its own in which ssh finds no
    terminal to ask on.
    """
    environment = {**_environment(_FOR_REMOTES), **variables, **({} if may_ask else _NO_PROMPTS)}
    limit = None if may_ask else _time_limit()
    process = _spawn(repository, arguments, environment, subprocess.DEVNULL, detached=not may_ask)
    try:
        return _outcome(process, limit)
    except subprocess.TimeoutExpired:
        return Outcome(False, "", f"not done in {limit} seconds; MOSAIC_GIT_TIMEOUT sets the limit")
    finally:
        if process.returncode is None:
            if may_ask or sys.platform == "win32":
                process.terminate()
            else:
                with suppress(ProcessLookupError):
                    os.killpg(process.pid, signal.SIGTERM)


def _spawn(
    repository: str,
    arguments: Sequence[str],
    environment: Mapping[str, str],
    stdin: int,
    detached: bool,
) -> "subprocess.Popen[bytes]":
    try:
        return subprocess.Popen(
            ["git", f"--git-dir={repository}", "--no-replace-objects", *arguments],
            env=environment,
            stdin=stdin,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            start_new_session=detached,
        )
    except FileNotFoundError:
        raise MosaicError(
            "no-git",
            "A git source needs the git program, which is not on PATH. "
            "Install git, or give --source a plain folder.",
        ) from None


def _outcome(process: "subprocess.Popen[bytes]", limit: int | None) -> Outcome:
    output, errors = process.communicate(timeout=limit)
    return Outcome(process.returncode == 0, os.fsdecode(output), errors.decode(errors="replace"))


def _environment(kept: tuple[str, ...]) -> dict[str, str]:
    inherited = {k: v for k, v in os.environ.items() if k[:4] != "GIT_" or k.startswith(kept)}
    return inherited | {"LANGUAGE": "en"}  # some of git's messages are told apart by their words


def _time_limit() -> int:
    seconds = os.environ.get("MOSAIC_GIT_TIMEOUT") or str(TIME_LIMIT)
    if not (seconds.isdecimal() and len(seconds) < 7 and int(seconds)):
        raise MosaicError("usage", f"MOSAIC_GIT_TIMEOUT is {seconds!r}. Set it to whole seconds.")
    return int(seconds)
