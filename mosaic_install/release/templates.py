"""Filling answers into templates."""

import os
import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from mosaic_install.errors import MosaicError
from mosaic_install.home.files import Blob, LocalText, digest
from mosaic_install.home.locate import abbreviate
from mosaic_install.release.manifest import Question
from mosaic_install.release.release import Release, Shipped
from mosaic_install.text.encoding import encode_verbatim, verbatim

PLACEHOLDER = re.compile(r"\{\{ *([A-Za-z_]\w*) *(?:\| *(tilde|code) *)?\}\}", re.ASCII)
_RAW_TAG = re.compile(r"(?m)^\{% *(raw|endraw) *%\}\r?\n|\{% *(raw|endraw) *%\}")
_PLAIN_PATH = re.compile(r"(?:/[\w.-]+)+", re.ASCII)


class Slot(NamedTuple):
    """A placeholder."""

    key: str
    filter: str | None = None


Piece = str | Slot


def render(
    release: Release, answers: Mapping[str, str], refuse: bool = True
) -> Mapping[str, Shipped]:
    """The release's files with the answers filled in. One that holds a secret is closed.

    A text that is only to be compared need not `refuse` an answer that cannot stay text in it.
    """
    files, manifest = dict(release.files), release.manifest
    if manifest.into and "home" in answers:  # the release knows only of its own folder
        answers = {**answers, "home": os.path.join(answers["home"], *manifest.into[:-1].split("/"))}
    secrets, holders = manifest.secrets, []
    for path in templates(release):
        file, data = files[path], files[path].blob.read()
        parts = pieces(release, path, data)
        text = filled(release, path, parts, answers, refuse)
        if parts and (new := encode_verbatim(text, data)) != data:
            has_secret = not secrets.isdisjoint(_keys(parts))
            closed = file.closed or has_secret
            files[path] = file._replace(blob=LocalText.made(new, file.blob), closed=closed)
            if has_secret:
                holders.append(path)
    for path in holders:
        _list_as_ignored(files, path)
    return files


def _list_as_ignored(files: dict[str, Shipped], path: str) -> None:
    """A shipped `.gitignore` names a secret's file beside it, so that the line is nobody's edit."""
    folder, slash, name = path.rpartition("/")
    beside = f"{folder}{slash}.gitignore"
    if ignores := files.get(beside):
        from mosaic_install.text.ignores import with_secret

        def listing(text: Blob) -> Blob:
            data = with_secret(text.read(), name)
            if isinstance(text, LocalText):
                return LocalText.made(data, text.shareable and listing(text.shareable))
            return Blob(digest(data), lambda _: data)

        files[beside] = ignores._replace(blob=listing(ignores.blob))


def as_installed(release: Release, answers: Mapping[str, str], root: str) -> Mapping[str, Shipped]:
    """A release's files as they were filled in for a home. Defaults stand in for the rest."""
    defaults = {question.key: question.default or "" for question in release.manifest.questions}
    return render(release, {**defaults, "home": root, **answers}, refuse=False)


def templates(release: Release) -> list[str]:
    """The paths of the files that may hold placeholders."""
    if release.manifest.replace:
        return list(release.files)
    return [path for path, file in release.files.items() if file.rule.template]


def keys_in(release: Release, path: str) -> set[str]:
    """The keys of a file's placeholders, `home` among them."""
    return _keys(pieces(release, path, release.files[path].blob.read()))


def _keys(parts: Sequence[Piece]) -> set[str]:
    return {part.key for part in parts if isinstance(part, Slot)}


def pieces(release: Release, path: str, data: bytes) -> list[Piece]:
    """A file's literal texts, with a placeholder between each two. Empty if it is binary."""
    text = verbatim(data)
    if text is None:
        return []
    is_template = release.files[path].rule.template
    parts: list[Piece] = _in_template(release, text) if is_template else [text]
    swaps = release.manifest.replace
    patterns = [re.escape(old) for old in sorted(swaps, key=len, reverse=True) if old in text]
    if patterns:
        parts = _swapped(parts, re.compile(f"({'|'.join(patterns)})"), swaps)
    return _alternating(parts)


def filled(
    release: Release, path: str, parts: Sequence[Piece], answers: Mapping[str, str], refuse: bool
) -> str:
    """A file's pieces as one text, with each answer spelled for its place."""
    literals = [part for part in parts if isinstance(part, str)]
    slots = [part for part in parts if isinstance(part, Slot)]
    if unasked := next((slot.key for slot in slots if slot.key not in answers), None):
        raise MosaicError(
            "answer",
            f"{path} in {release.tree.name} uses {{{{ {unasked} }}}}, which no question asks. Add "
            "the question to the manifest, or put another tool's braces between {% raw %} and "
            "{% endraw %}.",
        )
    if all(not slot.filter and _PLAIN_PATH.fullmatch(answers[slot.key]) for slot in slots):
        return "".join(answers[part.key] if isinstance(part, Slot) else part for part in parts)

    from mosaic_install.release.quoting import written
    from mosaic_install.release.quoting.holes import Hole, Unwritable, marked

    questions = {question.key: question for question in release.manifest.questions}

    def hole(slot: Slot) -> Hole:
        question, answer = questions.get(slot.key, Question(slot.key)), answers[slot.key]
        value = abbreviate(answer) if slot.filter == "tilde" else answer
        if value != answer:  # no shell takes `~\` for the user's folder
            value = value.replace(os.sep, "/")
        is_path = slot.key == "home" or bool(question.detect)
        has_tilde = slot.filter == "tilde" and value.startswith("~/")
        return Hole(slot.key, value, question.default, is_path, slot.filter == "code", has_tilde)

    text, holes = marked(literals, [hole(slot) for slot in slots])
    try:
        return written(text, holes, path, release.manifest.format_of(path))
    except Unwritable as error:
        if refuse:
            raise _refusal(error.key, error.place, path) from None
        return holes.fill(text)


def _refusal(key: str, place: str, path: str) -> MosaicError:
    subject, remedy = f"The answer to {key}", f"Give another with --set {key}=VALUE"
    if key == "home":
        subject, remedy = "The home's path", "Choose a plainer one with --home"
    return MosaicError("answer", f"{subject} cannot stay text in {path}, {place}. {remedy}.")


def _in_template(release: Release, text: str) -> list[Piece]:
    keys = {"home", *(question.key for question in release.manifest.questions)}
    parts: list[Piece] = []
    at, opening = 0, None
    for tag in _RAW_TAG.finditer(text):
        if (tag[1] or tag[2]) == "raw":
            opening = opening or tag
        elif opening:
            parts += _split(text[at : opening.start()], keys)
            parts.append(text[opening.end() : tag.start()])
            at, opening = tag.end(), None
    return parts + _split(text[at:], keys)


def _split(text: str, keys: set[str] | None = None) -> list[Piece]:
    """`${{ name }}` is GitHub's, unless a question has that key."""
    parts: list[Piece] = []
    at = 0
    for found in PLACEHOLDER.finditer(text):
        if keys is None or found[1] in keys or not text.endswith("$", 0, found.start()):
            parts += (text[at : found.start()], Slot(found[1], found[2]))
            at = found.end()
    return [*parts, text[at:]]


def _swapped(parts: list[Piece], pattern: re.Pattern[str], swaps: Mapping[str, str]) -> list[Piece]:
    result: list[Piece] = []
    for part in parts:
        if isinstance(part, Slot):
            result.append(part)
            continue
        for index, text in enumerate(pattern.split(part)):  # every second one is a match
            result += _split(swaps[text]) if index % 2 else [text]
    return result


def _alternating(parts: list[Piece]) -> list[Piece]:
    result: list[Piece] = []
    run: list[str] = []
    for part in parts:
        if isinstance(part, Slot):
            result += ("".join(run), part)
            run = []
        else:
            run.append(part)
    return [*result, "".join(run)]
