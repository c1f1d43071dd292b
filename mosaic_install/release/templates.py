"""Filling answers into templates, and reading them back out of a filled-in file."""

import json
import re
import shlex
from collections.abc import Mapping
from contextlib import suppress

from mosaic_install.errors import MosaicError
from mosaic_install.home.files import Blob
from mosaic_install.merge.text import decode, encode_verbatim, verbatim
from mosaic_install.release.release import Release, Shipped

PLACEHOLDER = re.compile(r"\{\{ *([A-Za-z_]\w*) *\}\}", re.ASCII)
_QUOTED = (".json", ".jsonc", ".toml", ".yaml", ".yml")
_LONGEST_LINE = 2000


def render(release: Release, answers: Mapping[str, str]) -> Mapping[str, Shipped]:
    """The release's files with the answers filled in."""
    files = dict(release.files)
    for path, shipped in release.files.items():
        if shipped.rule.template or release.manifest.replace:
            files[path] = shipped._replace(blob=_filled(release, path, answers))
    return files


def recover(release: Release, path: str, live: bytes) -> dict[str, str]:
    """The answers that a live file was filled in with, as far as its lines still show them."""
    pieces = _pieces(release, path, release.files[path].blob.read())
    template = "".join(f"\0{piece}\0" if index % 2 else piece for index, piece in enumerate(pieces))
    if "\0" not in template:
        return {}
    shapes = [line.rstrip() for line in template.splitlines()]
    lines = {line.rstrip() for line in (decode(live) or "").splitlines()} - set(shapes)
    found: dict[str, str] = {}
    for shape in dict.fromkeys(shapes):
        parts = shape.split("\0")
        keys = parts[1::2]
        if all(key in found for key in keys) or not any(map(str.isalnum, "".join(parts[::2]))):
            continue
        fits = [values for line in lines if (values := _holes(parts[::2], line))]
        if len(fits) == 1:
            for key, value in zip(keys, fits[0], strict=True):
                found.setdefault(key, _unescaped(path, pieces[0], value))
    return found


def _holes(literals: list[str], line: str) -> list[str] | None:
    """What stands between the literals in a line, or None if the line is not made of them."""
    first, *middle, last = literals
    if (
        len(line) > _LONGEST_LINE
        or not line.startswith(first)
        or not line[len(first) :].endswith(last)
    ):
        return None
    rest, values = line[len(first) : len(line) - len(last)], []
    for literal in middle:
        if not literal or literal not in rest:
            return None
        value, _, rest = rest.partition(literal)
        values.append(value)
    return [*values, rest]


def _pieces(release: Release, path: str, data: bytes) -> list[str]:
    """A file's literal texts, with a placeholder's key between each two. None if it is binary."""
    text = verbatim(data)
    if text is None:
        return []
    pieces = PLACEHOLDER.split(text) if release.files[path].rule.template else [text]
    if not (swaps := release.manifest.replace):
        return pieces
    swapped = re.compile("(" + "|".join(map(re.escape, sorted(swaps, key=len, reverse=True))) + ")")
    result = [""]
    for index, piece in enumerate(pieces):
        if index % 2:
            result += (piece, "")
            continue
        for place, part in enumerate(swapped.split(piece)):
            first, *rest = PLACEHOLDER.split(swaps[part]) if place % 2 else [part]
            result[-1] += first
            result += rest
    return result


def _filled(release: Release, path: str, answers: Mapping[str, str]) -> Blob:
    blob = release.files[path].blob
    data = blob.read()
    pieces = _pieces(release, path, data)
    for index in range(1, len(pieces), 2):
        if (key := pieces[index]) not in answers:
            raise MosaicError(
                "answer",
                f"{path} in {release.tree.name} uses {{{{ {key} }}}}, which no question asks. "
                "Add the question to the manifest.",
            )
        pieces[index] = _escaped(path, pieces[0], answers[key])
    return Blob.of(encode_verbatim("".join(pieces), data)) if pieces else blob


def _is_shell(path: str, opening: str) -> bool:
    return path.endswith((".sh", ".bash", ".zsh")) or bool(re.match(r"#!.*sh\b", opening))


def _escaped(path: str, opening: str, answer: str) -> str:
    if path.endswith(_QUOTED):
        return json.dumps(answer, ensure_ascii=False)[1:-1]
    return shlex.quote(answer) if _is_shell(path, opening) else answer


def _unescaped(path: str, opening: str, value: str) -> str:
    with suppress(ValueError):
        if path.endswith(_QUOTED):
            return str(json.loads(f'"{value}"'))
        if _is_shell(path, opening):
            return " ".join(shlex.split(value))
    return value
