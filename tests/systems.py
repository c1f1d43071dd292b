"""What lets one test run on Linux, macOS and Windows."""

import io
import os
import shlex
import shutil
import subprocess
import sys
import tempfile
import zipfile
from contextlib import suppress
from importlib.resources import files
from pathlib import Path

import pytest

from mosaic_install.system import shell

WINDOWS = sys.platform == "win32"
_NEEDED_ON_WINDOWS = ("SYSTEMROOT", "COMSPEC", "PATHEXT", "TEMP", "TMP", "WINEDEBUG")


def environment(user, path=None):
    """All the variables of a user whose own folder is `user`."""
    env = {"HOME": str(user), "PATH": str(path or os.environ["PATH"]), "LANG": "C.UTF-8"}
    if WINDOWS:
        env |= {name: os.environ[name] for name in _NEEDED_ON_WINDOWS if name in os.environ}
        # platformdirs asks Windows itself, which would name the real user's folder.
        env |= {"USERPROFILE": str(user), "WIN_PD_OVERRIDE_LOCAL_APPDATA": f"{user}\\.config"}
    return env


def program(place, source, batch=False):
    """Make a program of Python source, and return its path.

    On Windows it is an .exe such as pip makes, or with `batch` a .cmd such as npm makes.
    """
    place = Path(place)
    place.parent.mkdir(parents=True, exist_ok=True)
    if not WINDOWS:
        place.write_text(f"#!{sys.executable} -IS\n{source}", encoding="utf-8")
        place.chmod(0o755)
        return place
    if batch:
        Path(f"{place}.py").write_text(source, encoding="utf-8")
        place.write_text("#!/bin/sh\n")  # npm puts one there too, for Git Bash
        place = Path(f"{place}.cmd")
        place.write_text(f'@"{sys.executable}" "%~dpn0.py" %*\n')
        return place
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        archive.writestr("__main__.py", source)
    launcher = files("pip._vendor.distlib").joinpath("t64.exe").read_bytes()
    place = Path(f"{place}.exe")
    place.write_bytes(launcher + f'#!"{sys.executable}"\n'.encode() + packed.getvalue())
    return place


def on_path(env, folder):
    """The variable that puts a folder's programs before all others."""
    return {"PATH": f"{folder}{os.pathsep}{env['PATH']}"}


def shown_mode(shown):
    """How `tree` shows a file that has, say, "-rwxr-x---" on a system with modes."""
    if not WINDOWS:
        return shown
    return "-rw-rw-rw-" if shown[2] == "w" else "-r--r--r--"


def delete(place):
    """Remove a file or a folder. Windows keeps what is read-only, as git's objects are."""
    for each in (place, *place.rglob("*")) if WINDOWS else ():
        each.chmod(0o700)
    shutil.rmtree(place) if place.is_dir() else place.unlink()


def typed(*words):
    """A command as a user of this system's shell types it."""
    return (subprocess.list2cmdline if WINDOWS else shlex.join)(list(map(str, words)))


def python_command(code):
    """For --run or --validate."""
    return f"{shlex.quote(sys.executable)} -ISc {shlex.quote(code)}"


def words_of(command):
    """A printed command, as this system's shell would hand it to mosaic."""
    return shell.split(command)


def _can_link():
    """Wine says that it has made the link, and makes none."""
    with tempfile.TemporaryDirectory() as folder, suppress(OSError):
        os.symlink("target", os.path.join(folder, "link"))
        return os.path.islink(os.path.join(folder, "link"))
    return False


class _Lacking(pytest.skip.Exception, Exception):
    """A skip that pytest can catch as an error, when it tries to link its own folders."""


def skip_what_cannot_be_made():
    """A test ends as skipped when it comes to make a thing that this system has none of."""

    def lacking(reason):
        def skip(*_, **__):
            raise _Lacking(reason)

        return skip

    if not _can_link():
        os.symlink = lacking("no symbolic link can be made here")
    if WINDOWS:
        os.mkfifo = lacking("Windows has no named pipes among its files")


def open_terminal():
    """Both ends of a pseudo-terminal."""
    return pytest.importorskip("pty", reason="Windows has no pseudo-terminals").openpty()


def _needs(is_there, reason):
    return pytest.mark.skipif(not is_there, reason=reason)


IS_ROOT = not WINDOWS and os.geteuid() == 0
needs_root = _needs(IS_ROOT, "only root can give a file away, or become another user")
needs_modes = _needs(not WINDOWS, "Windows' files have no modes or owners")
needs_sh = _needs(not WINDOWS, "it runs a script for sh")
needs_unix_names = _needs(not WINDOWS, "it makes a name that Windows cannot hold")
needs_unix_processes = _needs(not WINDOWS, "Windows has no signals, exec or resource limits")
needs_strace = _needs(shutil.which("strace"), "it needs strace")
needs_both_cases = _needs(sys.platform == "linux", "names here are the same in either letter case")
