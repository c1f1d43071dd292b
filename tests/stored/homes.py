"""Unpacking a stored home, which was written under a made-up root, in a story's own folder."""

import json
import os
import re
import subprocess
from functools import cache
from hashlib import sha1, sha256
from pathlib import Path

from story import write_files

ROOT = "/tmp/example"


def load(name):
    [stored] = Path(__file__).parent.glob(f"format-*/{name}.json")
    return json.loads(stored.read_text())


def unpack(story, files):
    """Write a stored tree, in which each path has its mode and its text, link or None."""
    relocate = _relocator(files, story.root.as_posix())
    for name, (mode, text) in files.items():
        path = story.root / name
        if mode == "link":
            path.symlink_to(relocate(text))
            continue
        if text is None:
            path.mkdir(exist_ok=True)
        elif _is_pack(name):
            texts = map(relocate, _texts_in(text))
            path.write_text(
                "".join(f"{_blob_id(t)} {len(t.encode())}\n{t}\n" for t in texts), newline=""
            )
        else:
            path.write_text(relocate(text), newline="")
        path.chmod(int(mode, 8))


def _is_pack(name):
    return re.search(r"(texts|kept|bases(-\d+)?)$", name)


def _relocator(files, root):
    """Gives a text under the new root. The digests in it follow the texts that they stand for."""
    texts = []
    for name, (_, text) in files.items():
        if text and _is_pack(name):
            texts += _texts_in(text)
        elif text:
            texts.append(text.partition("\n")[2] if name.endswith("/journal") else text)
    known = {hashed(text): (hashed, text) for text in texts for hashed in (_blob_id, _sha256)}

    def renewed(match):
        if match[0] not in known:
            return match[0]
        hashed, text = known[match[0]]
        return hashed(relocate(text))

    @cache
    def relocate(text):
        text = re.sub(r"\b[0-9a-f]{40,64}\b", renewed, text)
        # A path in quotes is spelled as this system would have stored it.
        slash = json.dumps(os.sep)[1:-1] if text.startswith(("{", "mosaic journal")) else os.sep
        quoted = rf'(?<=["`]){ROOT}([^"`]*)'
        text = re.sub(quoted, lambda path: (root + path[1]).replace("/", slash), text)
        return text.replace(ROOT, root)

    return relocate


def _texts_in(pack):
    rest = pack.encode()
    while rest:
        header, _, rest = rest.partition(b"\n")
        size = int(header.split()[1])
        yield rest[:size].decode()
        rest = rest[size + 1 :]


def _blob_id(text):
    return sha1(b"blob %d\0%s" % (len(text.encode()), text.encode())).hexdigest()


def _sha256(text):
    return sha256(text.encode()).hexdigest()


def tag_release(repository, number):
    """Commit and tag a release. Nothing varies, so its commit is the one that the home stored."""
    person = {"NAME": "Sam", "EMAIL": "sam@example.invalid", "DATE": "2020-01-01T00:00:00Z"}
    env = {f"GIT_{who}_{key}": person[key] for who in ("AUTHOR", "COMMITTER") for key in person}
    env |= {"PATH": os.environ["PATH"], "GIT_CONFIG_NOSYSTEM": "1"}
    write_files(repository, {"notes.md": f"release {number}\n\nb\n\nc\n"})
    for words in ("init -q", "add -A", "commit -qm release", f"tag v{number}.0.0"):
        subprocess.run(["git", *words.split()], cwd=repository, env=env, check=True)
