"""Running `resolve` in a real pseudo-terminal."""

import contextlib
import os
import select
import subprocess

from story import MOSAIC
from systems import open_terminal

END = "\x04"


def walk(story, *replies, args=(), code=0, env=None):
    """Answer each question in turn. A function among the replies is called, and gives the reply."""
    ours, theirs = open_terminal()
    how = {"stdin": theirs, "stdout": theirs, "stderr": theirs, "cwd": story.root}
    env = story.env | {"NO_COLOR": "1", "TMPDIR": str(story.root)} | (env or {})
    process = subprocess.Popen([MOSAIC, "resolve", *args], env=env, **how)
    os.close(theirs)
    screen, waiting = b"", list(replies)
    try:
        with contextlib.suppress(OSError):  # Linux ends a pty with EIO
            while select.select([ours], [], [], 60)[0] and (chunk := os.read(ours, 65536)):
                screen += chunk
                if screen.endswith(b"]: "):
                    assert waiting, screen.decode()
                    reply = waiting.pop(0)
                    reply = reply() if callable(reply) else reply
                    os.write(ours, (reply if reply == END else f"{reply}\n").encode())
        assert (process.wait(60), waiting) == (code, []), screen.decode()
    finally:
        process.kill()
        os.close(ours)
    return screen.decode().replace("\r\n", "\n")
