"""Filling answers into templates."""

import os
import re
from collections.abc import Mapping

from mosaic_install.errors import MosaicError
from mosaic_install.home.files import Blob
from mosaic_install.release.quoting import escaped, quoting
from mosaic_install.release.release import Release, Shipped
from mosaic_install.text.encoding import encode_verbatim, verbatim

PLACEHOLDER = re.compile(r"\{\{ *([A-Za-z_]\w*) *\}\}", re.ASCII)


def render(release: Release, answers: Mapping[str, str]) -> Mapping[str, Shipped]:
    """The release's files with the answers filled in."""
    files = dict(release.files)
    if release.manifest.into and "home" in answers:  # the release knows only of its own folder
        answers = {**answers, "home": os.path.join(answers["home"], release.manifest.into[:-1])}
    for path in templates(release):
        files[path] = files[path]._replace(blob=_filled(release, path, answers))
    return files


def as_installed(release: Release, answers: Mapping[str, str], root: str) -> Mapping[str, Shipped]:
    """A past release's files as they were filled in for a home. Defaults stand in for the rest."""
    defaults = {question.key: question.default or "" for question in release.manifest.questions}
    return render(release, {**defaults, "home": root, **answers})


def templates(release: Release) -> list[str]:
    """The paths of the files that may hold placeholders."""
    if release.manifest.replace:
        return list(release.files)
    return [path for path, file in release.files.items() if file.rule.template]


def pieces(release: Release, path: str, data: bytes) -> list[str]:
    """A file's literal texts, with a placeholder's key between each two. Empty if it is binary."""
    text = verbatim(data)
    if text is None:
        return []
    file = release.files[path]
    result = PLACEHOLDER.split(text) if file.rule.template else [text]
    swaps = release.manifest.replace
    patterns = [re.escape(old) for old in sorted(swaps, key=len, reverse=True) if old in text]
    return _swapped(result, re.compile(f"({'|'.join(patterns)})"), swaps) if patterns else result


def _swapped(pieces: list[str], pattern: re.Pattern[str], swaps: Mapping[str, str]) -> list[str]:
    result = [""]
    for index, piece in enumerate(pieces):
        if index % 2:
            result += (piece, "")
            continue
        for place, part in enumerate(pattern.split(piece)):
            first, *rest = PLACEHOLDER.split(swaps[part]) if place % 2 else [part]
            result[-1] += first
            result += rest
    return result


def _filled(release: Release, path: str, answers: Mapping[str, str]) -> Blob:
    blob = release.files[path].blob
    data = blob.read()
    parts = pieces(release, path, data)
    line = ""
    for index in range(1, len(parts), 2):
        if (key := parts[index]) not in answers:
            raise MosaicError(
                "answer",
                f"{path} in {release.tree.name} uses {{{{ {key} }}}}, which no question asks. "
                "Add the question to the manifest.",
            )
        line = (line + parts[index - 1]).rpartition("\n")[2]
        parts[index] = escaped(answers[key], quoting(path, parts[0], line))
    filled = encode_verbatim("".join(parts), data) if parts else data
    return blob if filled == data else Blob.of(filled)
