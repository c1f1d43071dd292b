"""Running git, so that the caller's environment cannot redirect it."""

import os
import re
import subprocess
import sys
import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from importlib import import_module
from subprocess import DEVNULL, PIPE, Popen, TimeoutExpired
from typing import IO, TYPE_CHECKING, NamedTuple

from mosaic_install.closing import close_later
from mosaic_install.errors import MosaicError
from mosaic_install.sources.time_limits import time_limit
from mosaic_install.system.names import decoded
from mosaic_install.system.programs import family, find_program

if TYPE_CHECKING:
    from git import Git

TIME_LIMIT = 60

# Credential helpers and ssh wrappers read GIT_ variables of their own, so only these are hidden:
# those that name or shape a repository, as a hook's do, and those that print traces with secrets.
_UNWANTED = re.compile(
    r"GIT_(DIR|COMMON_DIR|(IMPLICIT_)?WORK_TREE|(ALTERNATE_)?OBJECT_DIRECTOR(Y|IES)|CONFIG"
    r"|(INDEX|GRAFT|SHALLOW)_FILE|NAMESPACE|(INTERNAL_SUPER_)?PREFIX|QUARANTINE_PATH|PROTOCOL"
    r"|NO_REPLACE_OBJECTS|REPLACE_REF_BASE|DEFAULT_(HASH|REF_FORMAT)|\w+_PATHSPECS|FLUSH"
    r"|TEST_\w+|REDIRECT_STD\w+|TRACE\w*|CURL_VERBOSE)"
)
_NO_SETTINGS = {
    "GIT_CONFIG_GLOBAL": os.devnull,
    "GIT_CONFIG_NOSYSTEM": "1",
    "GIT_CONFIG_COUNT": "0",
    "GIT_CONFIG_PARAMETERS": "",
    "GIT_NO_REPLACE_OBJECTS": "1",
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


class Finished(NamedTuple):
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


def run(repository: str, *arguments: str, feed: str = "") -> Finished:
    """Run a command on this machine, where none of the user's git settings can reach it."""
    env = {**_environment(), **_NO_SETTINGS, "GIT_DIR": repository}
    done = subprocess.run(
        [_program(), *arguments], input=feed.encode(), capture_output=True, env=env
    )
    return Finished(done.returncode, decoded(done.stdout), done.stderr.decode(errors="replace"))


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
            [_program(), "-c", "core.fsmonitor=", *arguments],
            input=b"".join(os.fsencode(path) + b"\0" for path in paths),
            capture_output=True,
            env=_environment(),
        )
    except MosaicError:
        return None
    return decoded(done.stdout) if done.returncode in (0, 1) else None


def object_reader(repository: str) -> "Git":
    """GitPython, to read the objects of a bare repository or of a `.git` folder.

    It hands git all of our environment, and can change a variable but not leave one out. So those
    that name a repository are made to name this one, and the others are made empty.
    """
    from git import Git  # which is slow to import, and most runs have no git source

    git = Git()
    git.update_environment(**{name: "" for name in os.environ if _is_unwanted(name)})
    git.update_environment(
        GIT_DIR=repository,
        GIT_COMMON_DIR=repository,
        GIT_WORK_TREE=repository,
        GIT_OBJECT_DIRECTORY=os.path.join(repository, "objects"),
        **_NO_SETTINGS,
    )
    close_later(git.clear_cache)
    return git


def call_remote(
    repository: str,
    arguments: Sequence[str],
    variables: Mapping[str, str],
    may_ask: bool,
    progress: Callable[[str, int, int], None],
    feed: IO[bytes] | None = None,
) -> Finished:
    """Run a command with the user's proxies, keys and credential helpers.

    With nobody to answer, it gets a time limit, and a session of its own in which ssh finds no
    terminal to ask on.
    """
    limit = None if may_ask else time_limit("MOSAIC_GIT_TIMEOUT", TIME_LIMIT)
    process = Popen(
        [_program(), f"--git-dir={repository}", *arguments],
        stdin=feed or DEVNULL,
        stdout=DEVNULL,
        stderr=PIPE,
        env={**_environment(), **variables, **({} if may_ask else _NO_PROMPTS)},
        start_new_session=not may_ask,
    )
    with process, family(process, gently=True) as end_all:
        try:
            import_module("git")  # which reads what is fetched, and loads in the time of the wait
            return _wait(process, limit, progress)
        finally:
            if process.returncode is None and not may_ask:
                end_all()  # its ssh or curl must end too
            process.terminate()


def _wait(
    process: "Popen[bytes]", limit: int | None, progress: Callable[[str, int, int], None]
) -> Finished:
    """Progress is shown only as git reports more of it, so it never hides a prompt."""
    began, heard = time.monotonic(), ""
    while limit is None or time.monotonic() - began < limit:
        try:
            errors = process.communicate(timeout=0.1)[1].decode(errors="replace")
            return Finished(process.returncode, "", errors)
        except TimeoutExpired as waiting:
            latest = (waiting.stderr or b"")[-200:].decode(errors="replace")
        if latest != heard and (steps := re.findall(_PROGRESS, latest)):
            doing, done, total = steps[-1]
            progress(f"Fetching the source: {doing.lower()}", int(done), int(total))
        heard = latest
    return Finished(1, "", f"not done in {limit} seconds; MOSAIC_GIT_TIMEOUT sets the limit")


def _is_unwanted(variable: str) -> bool:
    return bool(_UNWANTED.fullmatch(variable))


def _environment() -> dict[str, str]:
    """Git's messages are matched, so they must be in English."""
    kept = {name: value for name, value in os.environ.items() if not _is_unwanted(name)}
    return {**kept, "LC_ALL": "C"}


def _program() -> str:
    if program := find_program("git.exe" if sys.platform == "win32" else "git"):
        return program
    raise MosaicError(
        "no-git",
        "Reading a git repository needs the git program, which is not on PATH. "
        "Install git, or name a plain folder.",
    )
