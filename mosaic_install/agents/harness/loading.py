"""Which of the user's global files a harness loads."""

import os
import re

from mosaic_install.agents.harness import block
from mosaic_install.agents.harness.block import HarnessFile
from mosaic_install.agents.harness.escaping import CODE
from mosaic_install.agents.harness.runtimes import Runtime
from mosaic_install.errors import MosaicError
from mosaic_install.home import probes
from mosaic_install.home.files import File
from mosaic_install.home.view import Home

IMPORT = r"(?<!\S)@((?:\\ |[^\s\\])+)"
_MAX_HOPS = 4


def page(home: Home, path: str) -> HarnessFile:
    """A harness's file, which is empty when it is absent."""
    return block.parse(home.data(path) or b"", path)


def loaded(home: Home, runtime: Runtime, path: str) -> list[str]:
    """The files that the harness reads, when `path` is where its global file belongs."""
    if hiding := shadow(home, runtime, path):
        return [hiding]
    if not home.has(path):
        return [file for file in fallbacks(runtime, path) if home.has(file)][:1]
    return [] if is_utf16(home, path) else [path, *imported(home, runtime, path)]


def shadow(home: Home, runtime: Runtime, path: str) -> str | None:
    """The file that the harness reads in place of its global one."""
    for name in runtime.shadowed_by:
        other = beside(path, name)
        node = home.read(other)
        if isinstance(node, File) and (node.data.strip() or not runtime.skips_empty):
            return None if os.path.realpath(other) == os.path.realpath(path) else other
    return None


def why_unread(home: Home, runtime: Runtime, path: str) -> str | None:
    if hiding := shadow(home, runtime, path):
        return (
            f"{path} is shadowed: {runtime.name} reads {hiding} in its place. Move that file's "
            f"text into {os.path.basename(path)} and delete it, or use "
            f"`{home.command('launch', runtime.name)}`."
        )
    if is_utf16(home, path):
        return f"{path} is UTF-16, which {runtime.name} cannot read. Save it as UTF-8."
    return None


def why_garbled(home: Home, runtime: Runtime, path: str) -> str | None:
    node = home.read(path)
    try:
        if isinstance(node, File) and not is_utf16(home, path):
            node.data.decode()
    except UnicodeDecodeError:
        return f"{path} is not UTF-8, so {runtime.name} misreads some of it. Save it as UTF-8."
    return None


def is_utf16(home: Home, path: str) -> bool:
    node = home.read(path)
    return isinstance(node, File) and node.data[:2] in (b"\xff\xfe", b"\xfe\xff")


def fallbacks(runtime: Runtime, path: str) -> list[str]:
    """The files of which the harness reads the first, for as long as it has no global file."""
    if any(os.environ.get(name, "").lower() in ("1", "true") for name in runtime.fallback_off):
        return []
    return [beside(path, name) for name in runtime.falls_back_to]


def imported(home: Home, runtime: Runtime, path: str) -> list[str]:
    """The Markdown files that a global file pulls in, nearest first."""
    if not runtime.imports:
        return []
    found, frontier = [path], [path]
    for _ in range(_MAX_HOPS):
        named = (file for each in frontier for file in _imports(home, each))
        frontier = [file for file in dict.fromkeys(named) if file not in found]
        found += frontier
    return found[1:]


def _imports(home: Home, path: str) -> list[str]:
    prose = re.sub(rf"{CODE}|<!--.*-->", "", _own_text(home, path), flags=re.MULTILINE)
    names = (name.replace("\\ ", " ") for name in re.findall(IMPORT, prose))
    files = (beside(path, name) for name in names if name.lower().endswith(".md"))
    return [file for file in files if probes.is_file(file) and os.access(file, os.R_OK)]


def _own_text(home: Home, path: str) -> str:
    try:
        return page(home, path).own_text
    except MosaicError:  # reported by whatever goes on to use the file
        return ""


def beside(path: str, name: str) -> str:
    return os.path.normpath(os.path.join(os.path.dirname(path), os.path.expanduser(name)))
