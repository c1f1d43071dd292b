"""Two clones of a home and their remote, as a state machine.

Each line that a user writes has a word of its own, so it can be looked for anywhere.
"""

import re
import shutil
import sys
from collections import Counter

from clones.repos import clone, commit, git
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, precondition, rule

from mosaic_install import Mosaic

from story import manifest, numbered, write_files
from systems import delete

NAMES = ("acme", "beta")
LINES = 8
FILES = {
    "LAW.md": {"owner": "framework", "overrides": "{name}/policy.md"},
    "run.txt": {"owner": "framework"},
    "notes.txt": {"owner": "seeded"},
    "local/LAW.md": {"owner": "framework", "overrides": "{name}/policy.md"},
    "local/notes.txt": {"owner": "seeded"},
    "local/token.txt": {"owner": "generated"},
}
"""Each framework ships these in a folder of its name. Git ignores `local/`."""
QUESTION = '[[questions]]\nkey = "token"\nprompt = "Token"\nsecret = true\n'
HIDDEN = "hush"
"""Starts each secret answer, and each word that is written into an ignored file."""
_WORD = re.compile(rf"(?:mine|{HIDDEN})\d+x")

clones, frameworks, lines = st.integers(0, 1), st.sampled_from(NAMES), st.integers(1, LINES)
files = st.sampled_from(list(FILES))


def publish(folder, name, version, changes):
    rules = [
        {"path": f"{name}/{file}"} | {key: value.format(name=name) for key, value in how.items()}
        for file, how in FILES.items()
    ]
    texts = {"mosaic.toml": manifest(*rules, version=str(version), name=name) + QUESTION}
    for file in FILES:
        text = numbered(f"- {name} {file}", LINES, **changes.get(file, {}))
        opening = "token = {{ token }}\n" if "token" in file else f"# {name} {file}\n\n"
        texts[f"{name}/{file}"] = opening + text
    write_files(folder, texts)


def set_up(root):
    """Make the world that every history starts from."""
    first, second, remote = (root / name for name in ("first", "second", "remote"))
    write_files(first, {".gitignore": "/*/local/\n"})
    git(first, "init", "--template=")
    for name in NAMES:
        publish(root / name, name, 1, {})
        Mosaic(first).add(root / name, set={"token": f"{HIDDEN}-first"})
    commit(first)
    git(root, "clone", "--bare", "--template=", first, remote)
    git(first, "remote", "add", "origin", remote)
    git(root, "clone", "--template=", remote, second)
    for name in NAMES:
        Mosaic(second).upgrade(root / name, names=name, set={"token": f"{HIDDEN}-second"})


def words_in(home):
    """The files that hold each word. A snapshot or a note is no place for the only copy."""
    found = {}
    for top in (each for each in home.iterdir() if each.name in (*NAMES, ".review")):
        for file in filter(
            lambda each: each.is_file() and ".mosaic" not in each.parts, top.rglob("*")
        ):
            for word in _WORD.findall(file.read_text()):
                found.setdefault(word, set()).add(file.relative_to(home).as_posix())
    return found


class TwoClones(RuleBasedStateMachine):
    def __init__(self, start, root, counts=None):
        """`start` is a copy of what `set_up` made at `root`."""
        super().__init__()
        delete(root)
        shutil.copytree(start, root)
        self.root, self.homes = root, [root / "first", root / "second"]
        self.counts = Counter() if counts is None else counts
        self.versions = dict.fromkeys(NAMES, 1)
        self.changes = {name: {} for name in NAMES}
        self.written = 0
        self.known = [set(), set()]
        """The words that each clone has to hold, unless someone has discarded them."""
        self.pushed, self.discarded = set(), set()
        self.open = [(), ()]

    @rule(who=clones, name=frameworks, file=st.sampled_from([*FILES, "policy.md"]), line=lines)
    def edit(self, who, name, file, line):
        path = self.homes[who] / name / file
        if not path.exists():
            return
        self.written += 1
        word = f"{HIDDEN if file.startswith('local/') else 'mine'}{self.written}x"
        text = path.read_text().splitlines(keepends=True)
        place = min(line + 1, len(text) - 1)
        if line % 2 and file.endswith(".txt"):  # so that a release can change the same line
            text[place] = f"{text[place].rstrip()} {word}\n"
        else:
            text.insert(place + 1, f"- Remember {word}.\n")
        path.write_text("".join(text), newline="")
        self.known[who].add(word)

    @rule(name=frameworks, file=files, line=lines)
    def release(self, name, file, line):
        self.versions[name] += 1
        better = f"- {name} {file} line {line}, as of {self.versions[name]}"
        self.changes[name].setdefault(file, {})[f"l{line}"] = better
        publish(self.root / name, name, self.versions[name], self.changes[name])

    @rule(who=clones, names=st.sampled_from([NAMES[:1], NAMES[1:], NAMES]))
    def upgrade(self, who, names):
        self._ran(who, Mosaic(self.homes[who]).upgrade(names=names))

    @rule(who=clones, name=frameworks, file=files, line=lines, both=st.booleans())
    def edit_what_an_upgrade_changes(self, who, name, file, line, both):
        for each in (0, 1) if both else (who,):
            self.edit(each, name, file, line)
        self.release(name, file, line)
        self.upgrade(who, (name,))

    @rule(who=clones, name=frameworks)
    def change_a_secret(self, who, name):
        self.written += 1
        answers = {"token": f"{HIDDEN}-{self.written}"}
        self._ran(who, Mosaic(self.homes[who]).upgrade(names=name, set=answers))

    @precondition(lambda self: any(self.open))
    @rule(who=clones, which=st.integers(0, 5), choice=st.sampled_from(["mine", "new"]))
    def resolve(self, who, which, choice):
        who = who if self.open[who] else 1 - who
        mosaic = Mosaic(self.homes[who])
        path = self.open[who][which % len(self.open[who])].path
        if choice == "new":  # a path also names the items that are about it
            for dispute in map(mosaic.dispute, mosaic.resolve(path).open):
                is_by_part = dispute.parts and dispute.item.kind != "parked"
                shown = [part.mine for part in dispute.parts] if is_by_part else [dispute.mine]
                self.discarded.update(_WORD.findall(repr(shown)))
        self.counts["resolved"] += 1
        self._ran(who, mosaic.resolve(path, **{choice: True}))

    @rule(who=clones)
    def commit(self, who):
        home = self.homes[who]
        git(home, "add", "--all")
        staged = git(home, "grep", "--cached", "-aE", f"{HIDDEN}|mine[0-9]+x", codes=(0, 1))
        assert HIDDEN not in staged, f"a secret is staged: {staged}"
        live = "\n".join(line for line in staged.split("\n") if ".mosaic/" not in line)
        lacking = self._shared(who) - set(_WORD.findall(live))
        assert not lacking, f"the commit lacks a line: {lacking}"
        git(home, "commit", "--quiet", "--message", "Save", codes=(0, 1))

    @rule(who=clones)
    def pull_and_push(self, who):
        home = self.homes[who]
        self.commit(who)
        told = git(home, "pull", "--no-rebase", "--no-edit", "origin", "main", codes=(0, 1))
        self.known[who] |= self.pushed
        self.counts["pulls that merged"] += "Merge made" in told or "CONFLICT" in told
        if "CONFLICT" in told:
            self._settle_conflicts(who)
            self.commit(who)
        git(home, "push", "--quiet", "origin", "main")
        self.pushed = self._shared(who)
        self._check(who, Mosaic(home).status().open)

    @rule(who=clones)
    def exchange(self, who):
        self.pull_and_push(who)
        self.pull_and_push(1 - who)

    def teardown(self):
        """A history that has held so far ends with all its work in one place."""
        if sys.exc_info()[0] is None:
            self.pull_and_push(0)
            self.pull_and_push(1)
            self._resolve_in_a_fresh_clone()
            self.counts["histories"] += 1

    def _resolve_in_a_fresh_clone(self):
        fresh = clone(self.root / "remote", self.root / "fresh")
        for item in Mosaic(fresh).status().open:
            if item in Mosaic(fresh).status().open:
                Mosaic(fresh).resolve(item.path, mine=True)
                self.counts["resolved in a fresh clone"] += 1
        _check_home(fresh, self.pushed - self.discarded, Mosaic(fresh).status().open)

    def _settle_conflicts(self, who):
        """In a live file the user keeps both sides. The record is left to `doctor`."""
        home = self.homes[who]
        paths = git(home, "diff", "--name-only", "--diff-filter=U").splitlines()
        parked = [path for path in paths if path.startswith(".review/")]
        assert not parked, f"parked files conflict: {parked}"
        for path in paths:
            if not path.startswith(".mosaic/") and (home / path).exists():
                both = re.sub(r"(?m)^(<{7}|={7}|>{7}).*\n", "", (home / path).read_text())
                (home / path).write_text(both, newline="")
        if any(path.startswith(".mosaic/") for path in paths):
            self.counts["records repaired"] += 1
            self._ran(who, Mosaic(home).doctor(yes=True))

    def _shared(self, who):
        return {word for word in self.known[who] - self.discarded if not word.startswith(HIDDEN)}

    def _ran(self, who, report):
        assert not any("safety check" in file.reason for file in report.files), report.files
        self.counts.update(
            f.action for f in report.files if f.action in ("lift", "park", "conflict")
        )
        self._check(who, report.open)

    def _check(self, who, open_items):
        self.open[who] = open_items
        _check_home(self.homes[who], self.known[who] - self.discarded, open_items)


def _check_home(home, words, open_items):
    found, listed = words_in(home), {item.path for item in open_items}
    assert words <= found.keys(), f"{home.name} has lost a line: {words - found.keys()}"
    unlisted = {path for word in words for path in found[word] if ".review/" in path} - listed
    assert not unlisted, f"parked in {home.name}, and no open item: {unlisted}"
