"""What lets one test run on Linux, macOS and Windows."""

import io
import os
import subprocess
import sys
import zipfile
from importlib.resources import files
from pathlib import Path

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
        place.write_text(f"#!{sys.executable}\n{source}", encoding="utf-8")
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


def typed(*words):
    """A command as a user of this system's shell types it."""
    import shlex

    return (subprocess.list2cmdline if WINDOWS else shlex.join)(list(map(str, words)))
