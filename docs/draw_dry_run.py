"""Draw the demo's dry run, as a terminal shows it, into dry-run.svg. Run by `make picture`."""

import os
import pty
import shutil
import subprocess
import tempfile
from contextlib import suppress
from pathlib import Path

from rich.console import Console
from rich.text import Text

DOCS = Path(__file__).resolve().parent
# rich's own frame loads a font from the web.
FRAME = """<svg viewBox="0 0 {width} {height}" width="780" xmlns="http://www.w3.org/2000/svg">
<style>.{unique_id}-matrix {{ font: {char_height}px monospace }}
.{unique_id}-title {{ font: bold 18px sans-serif }}
{styles}</style>
<defs>{lines}</defs>{chrome}
<g transform="translate({terminal_x}, {terminal_y})" class="{unique_id}-matrix"
xml:space="preserve">{matrix}</g></svg>
"""


def dry_run():
    with tempfile.TemporaryDirectory() as user:
        for folder in ("legacy/v2", "own-defaults/home"):
            fixture = DOCS.parent / "fixtures" / folder
            shutil.copytree(fixture, f"{user}/.config/mosaic", dirs_exist_ok=True)
        screen, terminal = pty.openpty()
        env = {"HOME": user, "PATH": os.environ["PATH"], "LANG": "C.UTF-8"}
        with subprocess.Popen(["mosaic", "upgrade", "--dry-run"], env=env, stdout=terminal):
            os.close(terminal)
            shown = b""
            with suppress(OSError):  # Linux ends a terminal with EIO
                while chunk := os.read(screen, 65536):
                    shown += chunk
    return shown.decode().replace("\r\n", "\n")


console = Console(record=True, width=80)
console.print(Text.from_ansi(dry_run().strip()))
console.save_svg(str(DOCS / "dry-run.svg"), title="mosaic upgrade --dry-run", code_format=FRAME)
