"""Any order of releases, edits, upgrades, resolves and rollbacks keeps the promise.

The command runs inside the test process here, which lets an audit hook see each path it opens.
`make histories` tries many more.
"""

import itertools
import json
import os
import re
import shutil
import sys
import tempfile

from click.testing import CliRunner
from hypothesis import Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, rule

from mosaic_install.cli.main import mosaic
from mosaic_install.errors import MosaicError

from story import Story, manifest, tree

RULES = [
    {"path": "law/", "owner": "framework", "overrides": "mine/"},
    {"path": "tools/", "owner": "framework"},
    {"path": "seeds/", "owner": "seeded"},
    {"path": "own/", "owner": "user"},
    {"path": "secrets/", "owner": "private"},
]
FOLDERS = ["law", "tools", "seeds", "own"]
paths = st.sampled_from(
    [f"{folder}/{name}.md" for folder in FOLDERS for name in ("a", "b", "sub/c")]
)
picks = st.integers(0, 99)
UPSTREAM_EDITS = st.sampled_from(["insert", "replace", "delete"])
USER_EDITS = st.sampled_from(["insert", "replace", "reword"])

opened = None


def audit(event, args):
    if opened is not None and event in ("open", "os.listdir", "os.scandir"):
        opened.append(str(args[0]))


sys.addaudithook(audit)


def pick(choices, number):
    return sorted(choices)[number % len(choices)]


class AnyHistory(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.story = Story(tempfile.mkdtemp())
        self.serial = itertools.count()
        self.shipped = {f"{folder}/a.md": self.document() for folder in FOLDERS}
        self.written = set()
        self.story.write({"secrets/key": "hunter2\n"})
        self.command("init", "--source", self.publish())

    def teardown(self):
        shutil.rmtree(self.story.root)

    def line(self, author):
        number = next(self.serial)
        return f"- {author}{number}x says word{number} and term{number}.\n"

    def document(self):
        return [f"# Title {next(self.serial)}\n", "\n", *(self.line("upstream") for _ in range(6))]

    def publish(self):
        files = {path: "".join(lines) for path, lines in self.shipped.items()}
        rules = manifest(*RULES, version=str(next(self.serial)))
        source = self.story.release(files | {"mosaic.toml": rules, "seeds/fixed.txt": "x\n"})
        for folder in FOLDERS:
            (source / folder).mkdir(exist_ok=True)
        return source

    def call(self, *args):
        global opened
        opened = []
        result = CliRunner().invoke(
            mosaic,
            [*map(str, args), "--json"],
            env=self.story.env | {"MOSAIC_HOME": str(self.story.home)},
            standalone_mode=False,
        )
        seen, opened = opened, None
        assert not [path for path in seen if "/secrets" in path]
        if isinstance(result.exception, MosaicError):
            return {"error": result.exception.kind}
        if result.exception:
            raise result.exception
        return json.loads(result.stdout) | {"exit": result.return_value}

    def command(self, *args):
        """Run a command that writes, after a dry run that must write nothing and say the same."""
        before = tree(self.story.user, everything=True)
        preview = self.call(*args, "--dry-run")
        assert tree(self.story.user, everything=True) == before
        report = self.call(*args)
        aside = {"dry_run": None, "snapshot": None}
        assert preview | aside == report | aside
        return report

    def live(self):
        found = self.story.tree().items()
        return {
            p: node[1].decode() for p, node in found if p.endswith(".md") and node[1] is not None
        }

    def forget(self, text):
        self.written -= set(re.findall(r"user\d+x", text))

    @rule(which=picks, where=picks, how=UPSTREAM_EDITS)
    def upstream_edits(self, which, where, how):
        if self.shipped:
            lines = self.shipped[pick(self.shipped, which)]
            at = 2 + where % (len(lines) - 1)
            lines[at : at + (how != "insert")] = [self.line("upstream")] * (how != "delete")

    @rule(path=paths)
    def upstream_adds_or_drops(self, path):
        if not self.shipped.pop(path, None):
            self.shipped[path] = self.document()

    @rule(which=picks, path=paths)
    def upstream_renames(self, which, path):
        if self.shipped and path not in self.shipped:
            self.shipped[path] = self.shipped.pop(pick(self.shipped, which))

    @rule(which=picks, where=picks, how=USER_EDITS)
    def user_edits(self, which, where, how):
        if live := self.live():
            path = pick(live, which)
            lines = live[path].splitlines(keepends=True) or ["\n"]
            at, line = where % len(lines), self.line("user")
            self.written.add(line.split()[1])
            if how == "reword":
                lines[at] = f"{lines[at].rstrip()} {line.split()[1]}\n"
            elif how == "replace":
                self.forget(lines[at])
                lines[at] = line
            else:
                lines.insert(at + 1, line)
            self.story.write({path: "".join(lines)})

    @rule(path=paths)
    def user_adds_or_deletes(self, path):
        if self.story.has(path):
            self.forget(self.story.read(path))
            self.story.write({path: None})
        else:
            self.story.write({path: (line := self.line("user"))})
            self.written.add(line.split()[1])

    @rule(adopt=st.sampled_from([False] * 5 + [True]))
    def upgrade(self, adopt):
        if adopt:
            shutil.rmtree(self.story.home / ".mosaic", ignore_errors=True)
        report = self.command("upgrade", "--source", self.publish(), "--force")
        before = tree(self.story.home, everything=True)
        again = self.call("upgrade")
        assert (again["changed"], again["open"]) == (False, report["open"])
        assert tree(self.story.home, everything=True) == before
        waiting = {item["path"] for item in report["open"]}
        for path, lines in self.shipped.items():
            if path.startswith(("law/", "tools/")) and path not in waiting:
                arrived = self.story.has(path) and self.story.read(path) == "".join(lines)
                assert (
                    arrived
                    or json.loads(self.story.read(".mosaic/state.json"))["files"][path]["claimed"]
                )

    @rule(
        mine=st.lists(st.tuples(picks, picks, USER_EDITS), min_size=2, max_size=6),
        theirs=st.lists(st.tuples(picks, picks, UPSTREAM_EDITS), min_size=2, max_size=6),
        renames=st.lists(st.tuples(picks, paths), max_size=2),
    )
    def both_sides_are_busy(self, mine, theirs, renames):
        for edit in mine:
            self.user_edits(*edit)
        for edit in theirs:
            self.upstream_edits(*edit)
        for rename in renames:
            self.upstream_renames(*rename)
        self.upgrade(adopt=False)

    @rule(which=picks, side=st.sampled_from(["--mine", "--new"]))
    def resolve(self, which, side):
        if waiting := [item["path"] for item in self.call("status").get("open", ())]:
            path = pick(waiting, which)
            if side == "--new" and self.story.has(path):
                self.forget(self.story.read(path))
            self.command("resolve", path, side)

    @rule()
    def rollback(self):
        self.command("rollback")

    @invariant()
    def no_line_of_the_users_is_lost(self):
        live = self.live()
        parked = {path for path in live if path.startswith("review/")}
        if parked and "open" in (status := self.call("status")):
            assert parked <= {item["path"] for item in status["open"]}
        everything = "".join(live.values())
        assert not [word for word in self.written if word not in everything]
        assert "<<<<<<<" not in everything


TestAnyHistory = AnyHistory.TestCase
TestAnyHistory.settings = settings(
    max_examples=int(os.environ.get("HISTORIES", 25)),
    stateful_step_count=30,
    phases=[Phase.generate],
)
