"""The steps of a history. Each takes its own source of chance, so that any can be left out."""

import shutil

from mosaic_install import Mosaic

from story import Story
from upgrade.histories.diary import Diary
from upgrade.histories.documents import Writer, identity_of, joined, kind_of, words_in
from upgrade.histories.driver import call, scan
from upgrade.histories.promise import Promise, check_no_file_opened_up, texts_of
from upgrade.histories.upstream import Upstream, random_path

USER_EDITS = [
    *("insert", "insert", "append", "replace", "reword", "reword", "delete"),
    *("move", "swap", "new lead-in", "rename group"),
]
CHOICES = ["--mine", "--mine", "--new", "--new", "--edit", "--both", "--into"]
WEIGHTS = {
    "both_edit": 10,
    "user_edits": 6,
    "user_adds_or_deletes": 2,
    "user_mentions_a_path": 1,
    "user_changes_a_mode": 1,
    "user_deletes_a_snapshot": 0.5,
    "upstream_edits": 3,
    "upstream_adds_or_drops": 2,
    "upstream_renames": 3,
    "upstream_moves_a_section": 1,
    "upstream_changes_a_mode": 1,
    "upgrade": 8,
    "adopt": 0.4,
    "upgrade_until_pruned": 0.1,
    "resolve": 7,
    "restore": 1,
    "doctor": 1,
    "rollback": 2,
    "rollback_to_a_snapshot": 2,
}
_REHEARSED = 0.25
"""The share of runs that are previewed first, and of upgrades that are repeated."""
_KEPT_SNAPSHOTS = 10

# Keeps the user's side of each conflict, and types a word into the first entry that is theirs.
_EDITOR = r"""
text = re.sub(r"(?ms)^(<{7}|(\|{7}|={7}).*?^>{7}).*?(\n|\Z)", "", text)
entry = r"(?m)^(?!#|.*[]:{]$).*?me[0-9]+x"
save(re.sub(entry, r"\g<0>-" + os.environ["WORD"], text, count=1))
open(os.environ["SAVED"], "wb").write(open(path, "rb").read())
"""


class Machine:
    weights = WEIGHTS

    def __init__(self, root, random):
        self.story = Story(root)
        self.writer = Writer()
        self.upstream = self.make_upstream(root, random)
        self.promise = Promise()
        self.diary = Diary()
        self.version = None
        self.open = {}
        self.before_runs = {}
        """The home as it was before each run since the user's last edit, by its snapshot."""
        self.story.write({"secrets/key": "hunter2\n"})
        self.tree = scan(self.story.home)

    def make_upstream(self, root, random):
        return Upstream(root / "source", self.writer, random)

    def start(self):
        self._install("init")

    # The framework's steps

    def upstream_edits(self, random):
        self.upstream.edit(random)

    def upstream_adds_or_drops(self, random):
        self.upstream.add_or_drop(random)

    def upstream_renames(self, random):
        self.upstream.rename(random)

    def upstream_moves_a_section(self, random):
        self.upstream.move_section(random)

    def upstream_changes_a_mode(self, random):
        self.upstream.change_mode(random)

    # The user's steps

    def both_edit(self, random):
        if path := self.user_edits(random):
            for _ in range(random.randint(1, 3)):
                self.upstream.edit(random, path)

    def user_edits(self, random):
        if path := self._pick_file(random):
            self._edit_file(path, random)
        return path

    def _edit_file(self, path, random):
        lines, how = self.tree[path].text.splitlines(), random.choice(USER_EDITS)
        self.writer.edit(lines, kind_of(path), "me", how, random)
        self._write(path, joined(lines), reorders=how == "swap" and kind_of(path) == "md")

    def user_mentions_a_path(self, random):
        path = self._pick_file(random)
        if path and kind_of(path) == "md":
            line = f"- See {random.choice(sorted(self.upstream.files))} {self.writer.word('me')}.\n"
            self._write(path, self.tree[path].text + line)

    def user_adds_or_deletes(self, random):
        path = random_path(random)
        if path in self.tree:
            self.promise.deleted |= {path, identity_of(self.tree[path].text)}
            self._write(path, None)
        else:
            self._write(path, joined(self.writer.document(kind_of(path), "me")))

    def user_changes_a_mode(self, random):
        if path := self._pick_file(random):
            mode = self.tree[path].mode & random.choice([0o700, 0o750])
            self.diary.note(f"$ chmod {mode:o} {path}")
            (self.story.home / path).chmod(mode)
            self.tree = scan(self.story.home)
            self.before_runs.clear()

    def user_deletes_a_snapshot(self, random):
        if snapshots := sorted(self.story.home.glob(".backup-*")):
            snapshot = random.choice(snapshots)
            self.diary.note(f"$ rm -r {snapshot.name}")
            shutil.rmtree(snapshot)
            while snapshot.name in self.before_runs:  # what that run did now counts as an edit
                del self.before_runs[next(iter(self.before_runs))]

    def _pick_file(self, random):
        files = sorted(path for path, text in texts_of(self.tree) if words_in(text))
        return random.choice(files) if files else None

    def _write(self, path, text, reorders=False):
        old = self.tree.get(path)
        place = self.story.home / path
        if text is None:
            place.unlink()
        else:
            place.parent.mkdir(parents=True, exist_ok=True)
            place.write_text(text, newline="")
        before, self.tree = self.tree, scan(self.story.home)
        self.diary.note("the user edits", before, self.tree)
        old_text = old.text if old else ""
        self.promise.user_wrote(old_text, text or "", self.tree, self.upstream.facts, reorders)
        if self.version:
            self.promise.follow_release(self.upstream.words(self.version))
        self.before_runs.clear()

    # The commands

    def upgrade(self, random):
        report = self._install("upgrade", "--force", rehearse=random.random() < _REHEARSED)
        if random.random() < _REHEARSED:
            again = call(self.story, "upgrade")
            assert (again["changed"], again["open"]) == (False, report["open"]), "not idempotent"

    def adopt(self, random):
        self.diary.note("$ rm -r .mosaic")
        shutil.rmtree(self.story.home / ".mosaic", ignore_errors=True)
        self.before_runs.clear()
        self.promise.record_was_lost(self.upstream.files, self.tree)
        self.upgrade(random)

    def upgrade_until_pruned(self, random):
        for _ in range(_KEPT_SNAPSHOTS + 1):
            self.upstream.edit(random)
            self._install("upgrade", "--force")
        self.rollback_to_a_snapshot(random)

    def _install(self, *args, rehearse=False):
        self.version = self._publish(self.upstream)
        report = self._run(*args, "--source", self.upstream.folder, rehearse=rehearse)
        assert "error" not in report, f"the upgrade failed: {report}"
        self.promise.follow_release(self.upstream.words(self.version))
        self._check(arrived=True)
        return report

    def _publish(self, upstream):
        changes = upstream.publish()
        earlier = upstream.releases.get(str(len(upstream.releases) - 1), {})
        version = str(len(upstream.releases))
        self.diary.release(version, earlier, upstream.releases[version], changes)
        return version

    def _shipped(self):
        return self.upstream.releases[self.version or "1"]

    def _version_in(self, status):
        return status.get("version")

    def resolve(self, random):
        if not self.open:
            return
        mosaic = Mosaic(self.story.home)
        items = mosaic.resolve().open
        if not items:
            return
        item = random.choice(items)
        # A path also names the items that are about it.
        disputes = [mosaic.dispute(each) for each in mosaic.resolve(item.path).open]
        mine, new = (set().union(*sides) for sides in zip(*map(_sides, disputes), strict=True))
        if parked := [each for each in disputes if each.item.kind == "parked"]:
            mine.update(*(words_in(each.mine.decode()) for each in parked))  # `--new` discards it
        choice = random.choice(CHOICES)
        if choice == "--into" and item.kind not in ("retired", "leftover", "parked"):
            choice = "--mine"
        if choice == "--edit":
            report = self._edit(item.path)
        else:
            options = self._into(item.path, random) if choice == "--into" else [choice]
            rehearse = random.random() < _REHEARSED
            report = self._run("resolve", item.path, *options, rehearse=rehearse)
        if "error" in report:
            assert choice not in ("--mine", "--new"), f"the choice was refused: {report}"
        elif choice == "--new":
            self.promise.user_discarded(mine, self.tree)
        elif choice in ("--mine", "--edit"):
            self.promise.declined |= new | self.promise.unexplained
            if choice == "--edit":  # against a parked file, that side is the live one
                self.promise.user_discarded(new, self.tree)
        self._check()
        if random.random() < 0.25:
            random.choice([self.rollback, self.rollback_to_a_snapshot])(random)

    def _into(self, path, random):
        files = self._shipped()
        alike = sorted(other for other in files if kind_of(other) == kind_of(path))
        return ["--into", random.choice(alike or sorted(files))]

    def _edit(self, path):
        word, saved = self.writer.word("me"), self.story.root / "saved"
        env = self.story.editor(_EDITOR) | {"WORD": word, "SAVED": str(saved)}
        report = self._run("resolve", path, "--edit", env=env)
        if "error" not in report and word in (text := saved.read_text()):
            self.promise.user_typed(word, text)
            self.before_runs.clear()
        return report

    def restore(self, random):
        path = random.choice(sorted(self._shipped()))
        old = self.tree.get(path)
        report = self._run("restore", path, rehearse=random.random() < _REHEARSED)
        if old and "error" not in report:
            self.promise.user_discarded(words_in(old.text), self.tree)
        self._check()

    def doctor(self, random):
        self._run("doctor", "--yes")
        self._find_version()
        self._check()

    def rollback(self, random):
        self._run("rollback", rehearse=random.random() < _REHEARSED)
        self._find_version()
        self._check()

    def rollback_to_a_snapshot(self, random):
        """With no edit since, it is exact or refused. That of the last run is never refused."""
        snapshots = [name for name in self.before_runs if self.story.has(name)]
        if not snapshots:
            return
        name = random.choice([snapshots[0], snapshots[-1], random.choice(snapshots)])
        expected, facts = self.before_runs[name]
        is_last_run = name == list(self.before_runs)[-1]
        report = self._run("rollback", name)
        if "error" in report:
            assert not is_last_run, f"the rollback was refused: {report}"
            return
        differing = {path for path, _ in expected.items() ^ self.tree.items()}
        assert not differing, f"the rollback is not exact: {sorted(differing)}"
        self.promise.facts = set(facts)
        self._find_version()
        self._check()

    def _find_version(self):
        status = call(self.story, "status", read_only=True)
        self.version = self._version_in(status)
        self.open = {item["path"] for item in status["open"]} if self.version else None
        words = self.upstream.words(self.version) if self.version else ()
        self.promise.follow_release(words)

    def _run(self, *args, rehearse=False, env=None):
        """Run a command that writes. A rehearsal must write nothing, and say the same."""
        self.diary.note(f"$ mosaic {' '.join(map(str, args))}")
        preview = call(self.story, *args, "--dry-run", read_only=True) if rehearse else None
        report = call(self.story, *args, env=env)
        before, self.tree = self.tree, scan(self.story.home)
        self.diary.report(report, before, self.tree)
        if preview:
            aside = {"dry_run": None, "snapshot": None}
            assert preview | aside == report | aside, f"the dry run differs: {preview} {report}"
        if "error" in report:
            assert self.tree == before, "a command that failed changed the home"
            return report
        self.open = {item["path"] for item in report["open"]}
        if snapshot := report["snapshot"]:
            self.before_runs.pop(snapshot, None)  # the name of a pruned one may come back
            self.before_runs[snapshot] = (before, frozenset(self.promise.facts))
        if args[0] != "rollback":
            check_no_file_opened_up(before, self.tree)
        return report

    def _check(self, arrived=False):
        self.promise.check_nothing_is_lost(self.tree, self.open)
        if arrived:
            release = self.upstream.releases[self.version]
            record = self.story.home / ".mosaic/local/record.json"
            self.promise.check_all_arrived(release, self.tree, self.open, record)


def _sides(dispute):
    """The words that a dispute shows on the user's side, and on the release's."""
    if dispute.parts:
        mine = (f"{part.heading or ''} {part.mine}" for part in dispute.parts)
        return words_in("\n".join(mine)), words_in("\n".join(p.new or "" for p in dispute.parts))
    if dispute.merges_cleanly:
        return [(), ()]
    return [words_in((side or b"").decode()) for side in (dispute.mine, dispute.new)]
