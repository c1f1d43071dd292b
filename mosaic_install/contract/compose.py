"""The one composer behind every launch path."""

from typing import NamedTuple

from mosaic_install.errors import MosaicError
from mosaic_install.home.files import is_dropping
from mosaic_install.home.view import Home
from mosaic_install.merge.text import readable


class Contract(NamedTuple):
    text: str


def runtimes(home: Home) -> list[str]:
    """The runtimes that the home has notes for."""
    for part in home.installed().manifest.get("contract", {}).get("parts", ()):
        if part["authority"] == "runtime":
            folder, _, name = part["path"].partition("/*/")
            return [n for n in home.names(folder) if home.has(f"{folder}/{n}/{name}")]
    return []


def compose(home: Home, runtime: str, mode: str = "low", budget: int | None = None) -> Contract:
    if runtime not in (known := runtimes(home)):
        raise MosaicError(
            "unknown-runtime", f"There is no runtime {runtime!r}. Use one of: {', '.join(known)}."
        )
    pieces = [f"# Agent contract\n\nThe home is `{home.root}`."]
    for part in home.installed().manifest["contract"]["parts"]:
        paths = [part["path"].replace("/*/", f"/{runtime}/")]
        if paths[0].endswith("/*.md"):
            folder = paths[0].removesuffix("/*.md")
            names = (n for n in home.names(folder) if n.endswith(".md") and not is_dropping(n))
            paths = [f"{folder}/{name}" for name in names]
        for path in paths:
            text = readable(home.data(path) or b"", path).strip()
            pieces.append(f"Source: `{path}`. Authority: {part['authority']}.\n\n{text}")
    return Contract("\n\n".join(pieces) + "\n")
