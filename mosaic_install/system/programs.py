"""Finding another program, giving it its arguments as text, and ending all that it starts."""

import os
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING

from mosaic_install.errors import MosaicError

if TYPE_CHECKING:
    from subprocess import Popen

ONLY_ON_PATH = {"NoDefaultCurrentDirectoryInExePath": "1"} if sys.platform == "win32" else {}
"""For an environment. Without it, cmd runs a `code.cmd` or a `node.exe` in the current folder."""

_BATCH = (".cmd", ".bat")
_STARTABLE = (".com", ".exe", *_BATCH)


def find_program(name: str) -> str | None:
    """A program, given its path or a name on PATH. A name is not sought in the current folder."""
    folders = [""] if os.path.dirname(name) else filter(os.path.isabs, os.get_exec_path())
    # Beside `npm.cmd` lies an `npm`, which is a script for Git Bash.
    needs_suffix = sys.platform == "win32" and not name.lower().endswith(_STARTABLE)
    for folder in folders:
        for suffix in _STARTABLE if needs_suffix else ("",):
            place = os.path.join(folder, name + suffix)
            if os.path.isfile(place) and os.access(place, os.X_OK):
                return place
    return None


def startable(words: Sequence[str]) -> Sequence[str]:
    """What to give `subprocess`, for a program to receive these very words.

    Windows hands a batch file, such as each command that npm installs, to cmd. That reads `&`,
    `|` and `%NAME%` in the arguments, and `subprocess` does not quote for it.
    """
    if sys.platform != "win32" or not words[0].rstrip(". ").lower().endswith(_BATCH):
        return words
    line = " ".join(map(_for_batch, words))
    if any(each in line for each in "%\r\n"):
        raise MosaicError(
            "batch-file",
            f"{words[0]} is a batch file, and cmd would change an argument with a line break or "
            "a % in it. Put that text in a file and name it, or use the program's own .exe.",
        )
    shell = os.path.join(os.environ.get("SYSTEMROOT", r"C:\Windows"), "System32", "cmd.exe")
    return f'"{shell}" /d /v:off /s /c "{line}"'


def _for_batch(word: str) -> str:
    """Quoted for cmd and then for the C runtime. A doubled quote leaves both inside the quotes."""
    if word and all(each.isalnum() or each in "-_./\\:@+" for each in word):
        return word
    pieces = word.split('"')
    doubled = (piece + "\\" * (len(piece) - len(piece.rstrip("\\"))) for piece in pieces)
    return '"' + '""'.join(doubled) + '"'


@contextmanager
def family(process: "Popen[bytes]", gently: bool = False) -> Iterator[Callable[[], object]]:
    """Gives a way to end a process that has a session of its own, with all that it has started.

    `gently` lets them tidy up, where the system has a way to ask for that.
    """
    if sys.platform == "win32":
        from mosaic_install.system.win32 import job

        with job(process.pid) as end_all:
            yield end_all
    else:
        import signal

        def end_all() -> None:
            with suppress(ProcessLookupError, PermissionError):  # macOS's answer for the dead
                os.killpg(process.pid, signal.SIGTERM if gently else signal.SIGKILL)

        yield end_all
