"""Running a client, an installer or a validator: with nobody to ask, and not for ever."""

import os
import re
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from subprocess import DEVNULL, Popen, TimeoutExpired
from tempfile import TemporaryFile
from typing import IO, NamedTuple

from mosaic_install.errors import MosaicError
from mosaic_install.sources.time_limits import time_limit
from mosaic_install.system import shell
from mosaic_install.system.programs import family, startable

TIME_LIMIT = 120
_MOST_OUTPUT = 64 * 2**20
_ESCAPES = r"\x1b\[[0-9;?]*[A-Za-z]"
_OPERATORS = {"&&", "||", "|", ";", "&", "<", ">", ">>", "2>", "2>&1"}


class Ended(NamedTuple):
    failure: str | None
    """How it failed, as words that follow the program's name."""
    output: str
    errors: str


def command_words(typed: str, bad: Callable[[str], MosaicError]) -> list[str]:
    """Split a command as a shell would, expanding nothing. `bad` makes an error of a cause."""
    if not typed.replace("\n", "").replace("\t", "").isprintable():
        raise bad("holds a character that cannot be shown. Take it out")
    try:
        words = shell.split(typed)
    except ValueError:
        raise bad("has a quote that is not closed. Close it") from None
    if _OPERATORS.intersection(words) or (words and re.match(r"\w+=", words[0])):
        raise bad(f"needs a shell, and none is used. Write it as: {shell.through_a_shell()}")
    return words


def run_program(
    words: Sequence[str],
    tick: Callable[[], None],
    folder: str | None = None,
    environment: Mapping[str, str] | None = None,
    umask: int = -1,
) -> Ended:
    """`tick` is called while it runs.

    In a session of its own it finds no terminal to ask on, and all that it starts can be ended.
    Its output goes to files, since a pipe stays open for as long as any child holds it.
    """
    limit = time_limit("MOSAIC_RUN_TIMEOUT", TIME_LIMIT)
    with TemporaryFile() as output, TemporaryFile() as errors:
        process = Popen(
            startable(words),
            stdin=DEVNULL,
            stdout=output,
            stderr=errors,
            cwd=folder,
            env=environment,
            umask=umask,
            start_new_session=True,
        )
        with family(process) as end_all:
            try:
                failure = _wait(process, limit, tick, (output, errors))
            finally:
                end_all()
                process.kill()
                process.wait()
        return Ended(failure, _text(output), _text(errors))


def last_words(text: str, count: int) -> str:
    """The end of a program's output on one line, without the logins and queries of its URLs."""
    lines = re.sub(_ESCAPES, "", text[-20_000:]).splitlines()
    said = list(dict.fromkeys(line.strip() for line in lines if re.search(r"\w", line)))
    return " | ".join(without_credentials(line)[:300] for line in said[-count:]) or "nothing"


def without_credentials(text: str) -> str:
    return re.sub(r"(/[^\s?]*)\?\S+", r"\1", re.sub(r"://[^/\s]*@", "://", text))


def _wait(
    process: "Popen[bytes]", limit: int, tick: Callable[[], None], streams: Sequence[IO[bytes]]
) -> str | None:
    began = time.monotonic()
    while time.monotonic() - began < limit:
        with suppress(TimeoutExpired):
            status = process.wait(0.1)
            return f"failed with exit code {status}" if status else None
        if any(os.fstat(stream.fileno()).st_size > _MOST_OUTPUT for stream in streams):
            return "was stopped, since it printed without end"
        tick()
    return f"was not done in {limit} seconds (MOSAIC_RUN_TIMEOUT sets the limit)"


def _text(stream: IO[bytes]) -> str:
    stream.seek(0)
    return stream.read(_MOST_OUTPUT).decode(errors="replace")
