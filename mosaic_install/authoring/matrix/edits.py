"""Generated edits: the things that users do to a home, the same each time for one seed."""

import posixpath
import random
import re

from mosaic_install.authoring.matrix.scratch import Files
from mosaic_install.home.files import File
from mosaic_install.release.manifest import is_reserved, is_under
from mosaic_install.sources.source import Source
from mosaic_install.text.encoding import decode, encode
from mosaic_install.text.formats import is_prose
from mosaic_install.text.markdown import MARKER, split

_SHARE = 0.4


def with_edits(files: Files, source: Source, seed: str) -> Files:
    """Edit a share of the text files, and add files of the user's own and private ones."""
    chance = random.Random(seed)
    manifest = source.release.manifest
    unedited = [
        layer.stamp for r in (*source.past(), source.release) for layer in r.manifest.layers
    ]
    unedited += manifest.private
    if manifest.legacy:
        unedited += filter(None, (manifest.legacy.stamp, manifest.legacy.defaults))
    texts = {
        path: text
        for path, file in sorted(files.items())
        if not (is_reserved(path) or is_under(path, tuple(unedited)))
        and (text := decode(file.data))
    }
    edited = dict(files)
    chosen = chance.sample(list(texts), min(len(texts), 1 + int(len(texts) * _SHARE)))
    for path in chosen:
        edit = _edit_prose if is_prose(path) else _edit_code
        like = files[path].data
        if edit is _edit_prose and chance.random() < 0.2:
            like = b"\xef\xbb\xbf\r\n"  # as Notepad saves it
        mode = files[path].mode & (0o700 if chance.random() < 0.2 else 0o777)
        edited[path] = File(encode(edit(texts[path], chance), like), mode)
    own = [posixpath.join(posixpath.dirname(path), "my-own-notes.txt") for path in chosen[:3]]
    own += (f"{path}my-secret.txt" if path.endswith("/") else path for path in manifest.private)
    for path in own:
        edited.setdefault(path, File(f"{_sentence(chance)}\n".encode(), 0o600))
    return edited


def _edit_prose(text: str, chance: random.Random) -> str:
    for _ in range(chance.randint(1, 2)):
        lines = text.rstrip("\n").split("\n")
        items = [block for block in split(text) if block.kind == "item"]
        kind = chance.choice(("add", "add", "reword", "delete", "section")) if items else "section"
        if kind == "section":
            lines += ("", f"## My section {chance.getrandbits(24):06x}", "", _sentence(chance))
        else:
            item = chance.choice(items)
            marker = re.match(MARKER, item.text)
            assert marker
            if kind == "add":
                lines.insert(item.end, f"{marker[0].rstrip()} {_sentence(chance)}")
            elif kind == "reword":
                lines[item.end - 1] += f" {_sentence(chance)}"
            else:
                del lines[item.start : item.end]
        text = "\n".join(lines) + "\n"
    return text


def _edit_code(text: str, chance: random.Random) -> str:
    if opening := re.match(r'\s*\{\n(?=([ \t]+)")', text):
        key = f'{opening[1]}"mine-{chance.getrandbits(24):06x}": true,\n'
        return opening[0] + key + text[opening.end() :]
    return text.rstrip("\n") + f"\n# {_sentence(chance)}\n"


def _sentence(chance: random.Random) -> str:
    return f"Remember my note {chance.getrandbits(32):08x}."
