"""The part of the record that is committed: for each framework, a JSON file and its texts.

One rule keeps it free of secrets: a text goes in only as a release shipped it, before anything was
filled in. No answer does, and no digest of a text that holds one.
"""

import json
import re
from collections.abc import Mapping
from typing import Any, NamedTuple

from mosaic_install.home.codec.record import (
    Fetch,
    Row,
    dump_install,
    install_from_json,
    parsing,
    row_of,
)
from mosaic_install.home.files import Blob, LocalText, digest
from mosaic_install.home.paths import INSTALL_SUFFIX, OWN_FOLDER, TEXTS_SUFFIX
from mosaic_install.home.record import LOCAL_MARK, Entry, Install
from mosaic_install.home.unknown import SHAPES, Shape, shape_of

MARKER = b'{"format": 2}\n'
"""All of `state.json`. It never changes, so it never conflicts."""


class Shared(NamedTuple):
    """One framework, as a commit has it."""

    install: Install
    """It has no answers. Of a LocalText it knows only the template, if that."""
    answered: Mapping[str, Shape]
    """The questions whose answer is neither their default nor detected."""


def install_path(name: str) -> str:
    """A manifest's name may be any text, and file names must differ on every system."""
    stem = re.sub(r"[^a-z0-9]+", "-", name.lower())[:48].strip("-") or "unnamed"
    if name and (stem != name or re.fullmatch(r"unnamed|con|prn|aux|nul|com\d|lpt\d", stem)):
        stem += "_" + digest(name.encode(errors="replace"))[:8]
    return f"{OWN_FOLDER}/{stem}{INSTALL_SUFFIX}"


def texts_path(path: str) -> str:
    """The file of texts that goes with a framework's JSON file."""
    return path.removesuffix(INSTALL_SUFFIX) + TEXTS_SUFFIX


def dump_shared(install: Install) -> bytes:
    more = {"answered": answered(install), "manifest": shared_manifest(install.manifest)}
    return f"{dump_install(install, more, shared_row)}\n".encode()


def parse_shared(data: bytes, fetch: Fetch, location: str) -> Shared:
    with parsing(location):
        fields = json.loads(data)
        if any(shape not in SHAPES for shape in fields["answered"].values()):
            raise ValueError("`answered` is not valid")
        return Shared(install_from_json({**fields, "answers": {}}, fetch), fields["answered"])


def answered(install: Install) -> dict[str, Shape]:
    questions = {each["key"]: each for each in install.manifest.get("questions", ())}

    def is_users(question: Mapping[str, Any], answer: str) -> bool:
        is_default = answer == question.get("default") and not question.get("secret")
        return not (is_default or question.get("detect"))

    answers = install.answers.items()
    return {key: shape_of(each) for key, each in answers if is_users(questions.get(key, {}), each)}


def shared_manifest(manifest: Mapping[str, Any]) -> Mapping[str, Any]:
    """The default of a secret is one too."""
    if "questions" not in manifest:
        return manifest
    questions = [
        {key: value for key, value in each.items() if key != "default" or not each.get("secret")}
        for each in manifest["questions"]
    ]
    return {**manifest, "questions": questions}


def shared_row(entry: Entry) -> Row:
    return row_of(_shared_entry(entry), _named)


def shared_texts(install: Install) -> list[Blob]:
    """The texts that the committed rows name, in the order of their paths."""
    found: dict[str, Blob] = {}
    for entry in install.entries():
        if entry.base is entry.shipped and not entry.has_local_text:  # most files
            found.setdefault(entry.shipped.digest, entry.shipped)
            continue
        shared = _shared_entry(entry)
        for text in (shared.shipped.shareable, shared.base and shared.base.shareable):
            if text:
                found.setdefault(text.digest, text)
    return list(found.values())


def _shared_entry(entry: Entry) -> Entry:
    """Without what depends on the answers, on the machine, or on the way that it came here."""
    shipped, base = entry.shipped, entry.base
    if entry.ignored or not shipped.shareable:  # each machine has its own copy, in its own state
        hidden = LocalText(shipped.digest, shipped.fetch)
        return entry.uninstalled()._replace(shipped=hidden, base=hidden, ignored=entry.ignored)
    if base and base != shipped and not base.shareable and entry.owner != "user":
        entry = entry._replace(base=None, guessed=True)
    elif base and base is not shipped and base.shareable in (None, shipped.shareable):
        entry = entry._replace(base=shipped)
    yours = tuple(mark for mark in entry.yours if not mark.startswith(LOCAL_MARK))
    return entry._replace(past=(), yours=yours)


def _named(text: Blob) -> object:
    if not isinstance(text, LocalText):
        return text.digest
    return {"template": text.shareable and text.shareable.digest}
