"""Running git on a source: in its clone on this machine, and against its remote."""

import os
import re
import subprocess
import time
from collections.abc import Callable, Mapping, Sequence
from importlib import import_module
from subprocess import DEVNULL, PIPE, Popen, TimeoutExpired
from typing import IO, TYPE_CHECKING, NamedTuple

from mosaic_install.closing import close_later
from mosaic_install.sources.time_limits import time_limit
from mosaic_install.system.git import git_environment, git_program, is_unwanted
from mosaic_install.system.names import decoded
from mosaic_install.system.programs import family

if TYPE_CHECKING:
    from git import Git

TIME_LIMIT = 60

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
    env = {**git_environment(), **_NO_SETTINGS, "GIT_DIR": repository}
    done = subprocess.run(
        [git_program(), *arguments], input=feed.encode(), capture_output=True, env=env
    )
    return Finished(done.returncode, decoded(done.stdout), done.stderr.decode(errors="replace"))


def object_reader(repository: str) -> "Git":
    """GitPython, to read the objects of a bare repository or of a `.git` folder.

    It hands git all of our environment, and can change a variable but not leave one out. So those
    that name a repository are made to name this one, and the others are made empty.
    """
    from git import Git  # which is slow to import, and most runs have no git source

    git = Git()
    git.update_environment(**{name: "" for name in os.environ if is_unwanted(name)})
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
        [git_program(), f"--git-dir={repository}", *arguments],
        stdin=feed or DEVNULL,
        stdout=DEVNULL,
        stderr=PIPE,
        env={**git_environment(), **variables, **({} if may_ask else _NO_PROMPTS)},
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
