"""Read front matter as agents' programs do: as YAML, but any value may be plain text.

`globs: *.ts` and `description: Use when: asked` are common there, and neither is YAML.
"""

import re

from mosaic_install.text.data import read_yaml
from mosaic_install.text.data.spans import Document, container

_ENTRY = re.compile(r"^[\w.-]++:(?=\s)", re.MULTILINE)


def read(text: str) -> Document:
    try:
        return read_yaml.read(text)
    except ValueError:
        return _read_loosely(text)


def _read_loosely(text: str) -> Document:
    """Hide each value that is not YAML behind as many letters, and put it back afterwards."""
    keys = list(_ENTRY.finditer(text))
    if not keys:
        raise ValueError("there are no keys")
    ends = [*(key.start() for key in keys[1:]), len(text)]
    parts = [text[: keys[0].start()]]
    loose = {}
    for key, end in zip(keys, ends, strict=True):
        entry = text[key.start() : end]
        if not _is_yaml(entry):
            value = text[key.end() : end].rstrip()
            loose[key.start()] = value.lstrip()
            entry = f"{key[0]} {'x' * (len(value) - 1)}{entry[len(key[0]) + len(value) :]}"
        parts.append(entry)
    document = read_yaml.read("".join(parts))
    if document.is_stream or not isinstance(document.data, dict):
        raise ValueError("it is not a map")
    root = document.root
    children = [child._replace(data=loose.get(child.start, child.data)) for child in root.children]
    root = container(root.start, root.end, children, is_map=True, commas=False)
    return Document(root.data, root, document.comments)


def _is_yaml(text: str) -> bool:
    try:
        read_yaml.read(text)
    except ValueError:
        return False
    return True
