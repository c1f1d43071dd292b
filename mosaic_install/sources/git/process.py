"""Running git, so that the caller's environment cannot redirect it."""

import os
import re
import signal
import sys
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from subprocess import DEVNULL, PIPE, Popen, TimeoutExpired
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
_PROGRESS = r"(\w+ (?:objects|deltas)): +\d+% \((\d+)/(\d+)\)"
_CHATTER = (
    r"(?i)warning:|hint:|From | [ *+=t-] |(remote: )?(\w+ (objects|deltas|connectivity):|Total )"
)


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
        lines = filter(str.strip, self.errors.splitlines())
        complaints = (line.strip() for line in lines if not re.match(_CHATTER, line))
        first = next(complaints, "git gave no reason")
        return first.removeprefix("fatal: ").removeprefix("error: ").rstrip(".:")[:300]


def run(repository: str, *arguments: str) -> Outcome:
    with _local(repository) as git:
        command = ["git", *arguments]
        return Outcome(*git.execute(command, with_extended_output=True, with_exceptions=False))


def reader(repository: str) -> "Git":
    """Git with its process for reading objects already running."""
    with _local(repository) as git, suppress(ValueError, BrokenPipeError):
        git.stream_object_data("0" * 40)
    return git


def call_remote(
    repository: str,
    arguments: Sequence[str],
    variables: Mapping[str, str],
    may_ask: bool,
    progress: Callable[[str, int, int], None],
) -> Outcome:
    """Run a command with the user's proxies, keys and credential helpers.

    With nobody to answer, it gets a time limit, and a session of its own in which ssh finds no
    terminal to ask on. GitPython, which is slow to import, is loaded while it runs.
    """
    limit = None if may_ask else _time_limit()
    with _cleaned_environment():
        try:
            process = Popen(
                ["git", f"--git-dir={repository}", *arguments],
                stdin=DEVNULL,
                stdout=DEVNULL,
                stderr=PIPE,
                env={**os.environ, **variables, **({} if may_ask else _NO_PROMPTS), "LC_ALL": "C"},
                start_new_session=not may_ask,
            )
        except FileNotFoundError:
            raise _no_git() from None
        try:
            _git_class()
            return _wait(process, limit, progress)
        finally:
            if process.returncode is None and not may_ask and sys.platform != "win32":
                with suppress(ProcessLookupError):  # its ssh or curl must end too
                    os.killpg(process.pid, signal.SIGTERM)
            process.terminate()


def _wait(
    process: "Popen[bytes]", limit: int | None, progress: Callable[[str, int, int], None]
) -> Outcome:
    """Progress is shown only as git reports more of it, so it never hides a prompt."""
    began, heard = time.monotonic(), ""
    while limit is None or time.monotonic() - began < limit:
        try:
            errors = process.communicate(timeout=0.1)[1].decode(errors="replace")
            return Outcome(process.returncode, "", errors)
        except TimeoutExpired as waiting:
            latest = (waiting.stderr or b"")[-200:].decode(errors="replace")
        if latest != heard and (steps := re.findall(_PROGRESS, latest)):
            doing, done, total = steps[-1]
            progress(f"Fetching the source: {doing.lower()}", int(done), int(total))
        heard = latest
    return Outcome(1, "", f"not done in {limit} seconds; MOSAIC_GIT_TIMEOUT sets the limit")


@contextmanager
def _local(repository: str) -> "Iterator[Git]":
    """Git for a repository on this machine, which none of the user's git settings can reach."""
    with _cleaned_environment():
        git = _git_class()()
        git.update_environment(GIT_DIR=repository, GIT_NO_REPLACE_OBJECTS="1", **_NO_SETTINGS)
        yield git


@contextmanager
def _cleaned_environment() -> Iterator[None]:
    """GitPython passes all of ours on to git. An editor or a harness gets it whole again."""
    names = [name for name in os.environ if re.match(f"GIT_(?!{_KEPT})", name)]
    hidden = {name: os.environ.pop(name) for name in names}
    if sys.platform == "win32":  # or it would run a git.exe in the current folder
        os.environ["NODEFAULTCURRENTDIRECTORYINEXEPATH"] = "1"
    try:
        yield
    finally:
        os.environ.update(hidden)


def _git_class() -> "type[Git]":
    try:
        from git import Git  # which looks for the program
    except ImportError:
        raise _no_git() from None
    return Git


def _no_git() -> MosaicError:
    return MosaicError(
        "no-git",
        "Reading a git repository needs the git program, which is not on PATH. "
        "Install git, or name a plain folder.",
    )


def _time_limit() -> int:
    seconds = os.environ.get("MOSAIC_GIT_TIMEOUT") or str(TIME_LIMIT)
    if not (seconds.isdecimal() and len(seconds) < 7 and int(seconds)):
        raise MosaicError("usage", f"MOSAIC_GIT_TIMEOUT is {seconds!r}. Set it to whole seconds.")
    return int(seconds)
