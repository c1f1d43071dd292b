"""The framework's side of a history: its files, and the releases that it makes of them."""

import json
import re

from story import manifest, write_files
from upgrade.histories.documents import facts_in, joined, kind_of, words_in

RULES = [
    {"path": "law/", "owner": "framework", "overrides": "mine/", "layer": "main"},
    {"path": "tools/", "owner": "framework"},
    {"path": "seeds/", "owner": "seeded"},
    {"path": "own/", "owner": "user"},
    {"path": "secrets/", "owner": "private"},
]
KINDS = {
    "law": ["md"],
    "tools": ["sh", "md"],
    "seeds": ["md", "md", "sh", "ini", "env", "json", "yaml"],
    "own": ["md"],
}
NAMES = ["a", "b", "c", "sub/d"]
EDITS = ["insert", "insert", "replace", "replace", "append", "delete"]


def random_path(random, folder=None, ending=""):
    """`ending` keeps one framework's names apart from another's."""
    folder = folder or random.choice(["law", "tools", "seeds", "seeds", "own"])
    return f"{folder}/{random.choice(NAMES)}{ending}.{random.choice(KINDS[folder])}"


class Upstream:
    def __init__(self, folder, writer, random, name="acme", ending=""):
        self.folder, self.writer, self.name, self.ending = folder, writer, name, ending
        paths = [random_path(random, top, ending) for top in (*KINDS, "law", "seeds")]
        self.files = {path: writer.document(kind_of(path)) for path in paths}
        self.executable = {path for path in paths if path.endswith(".sh")}
        self.releases = {}
        """Each version's files, as (text, executable) by path."""
        self.facts = set()
        """All that any release has said."""
        self._steps = []
        self._layer = 1
        for top in KINDS:
            (folder / top).mkdir(parents=True)

    def publish(self):
        """Make the source folder the next release. Returns what changed in it."""
        before = self.releases.get(str(len(self.releases)), {})
        version = str(len(self.releases) + 1)
        now = {path: (joined(lines), path in self.executable) for path, lines in self.files.items()}
        self.releases[version] = now
        changes = dict.fromkeys(before.keys() - now.keys())
        changes |= {path: file[0] for path, file in now.items() if file != before.get(path)}
        if self._steps:
            self._layer += 1
            steps, self._steps = "".join(self._steps), []
            changes[f"migrations/main/{self._layer}.toml"] = f'release = "{version}"\n{steps}'
        extra = 'migrations = "migrations"\n' if self._layer > 1 else ""
        extra += f'[[layers]]\nname = "main"\nversion = {self._layer}\n'
        write_files(self.folder, changes)
        write_files(
            self.folder,
            {"mosaic.toml": manifest(*RULES, name=self.name, version=version, extra=extra)},
        )
        for path in changes.keys() & now.keys():
            (self.folder / path).chmod(0o755 if path in self.executable else 0o644)
            self.facts |= facts_in(now[path][0])
        return changes

    def words(self, version):
        return frozenset().union(*(words_in(text) for text, _ in self.releases[version].values()))

    def edit(self, random, path=None):
        path = path if path in self.files else self._pick(random)
        self.writer.edit(self.files[path], kind_of(path), "up", random.choice(EDITS), random)

    def add_or_drop(self, random):
        path = random_path(random, ending=self.ending)
        if path not in self.files:
            self._add(path)
        elif len(self.files) > 2:
            del self.files[path]
            if random.random() < 0.5:
                self._step("remove", path=path)

    def change_mode(self, random):
        if scripts := sorted(path for path in self.files if path.endswith(".sh")):
            self.executable ^= {random.choice(scripts)}

    def rename(self, random):
        """Move a file, stated or not. Its old name may go to a new file or a moved one."""
        old, is_stated = self._pick(random), random.random() < 0.5
        folder = random.choice([old.partition("/")[0]] * 3 + list(KINDS))
        new = f"{folder}/{random.choice(NAMES)}{self.ending}.{kind_of(old)}"
        if new in self.files:
            return
        self._move(old, new, is_stated)
        alike = sorted(p for p in self.files if kind_of(p) == kind_of(old) and p != new)
        match random.choice(["free", "free", "reused", "chained"]):
            case "reused":
                self._add(old)
            case "chained" if alike:
                self._move(random.choice(alike), old, is_stated)

    def move_section(self, random):
        """Hand the first section of a Markdown file over to a file of the user's."""
        path = self._pick(random)
        lines = self.files[path]
        starts = [n for n, line in enumerate(lines) if line.startswith("## ")]
        if len(starts) > 1:
            name = re.match(r"## (Part \w+)", lines[starts[0]])[1]
            del lines[starts[0] : starts[1]]
            self._step("move-section", starts=name, to="own/moved.md", **{"from": path})

    def _pick(self, random):
        return random.choice(sorted(self.files))

    def _add(self, path):
        self.files[path] = self.writer.document(kind_of(path))
        self.executable.discard(path)
        if path.endswith(".sh"):
            self.executable.add(path)

    def _move(self, old, new, is_stated):
        self.files[new] = self.files.pop(old)
        self.executable.discard(new)
        if old in self.executable:
            self.executable ^= {old, new}
        for step in ("move", "rewrite-path") if is_stated else ():
            self._step(step, to=new, **{"from": old})

    def _step(self, do, **keys):
        keys = {"do": do, "say": "Things move.", **keys}
        lines = (f"{key} = {json.dumps(value)}\n" for key, value in keys.items())
        self._steps.append("[[steps]]\n" + "".join(lines))
