"""A history of three frameworks, which share their folders, a layer's name and a settings file."""

from upgrade.histories.documents import identity_of, words_in
from upgrade.histories.machine import WEIGHTS, Machine
from upgrade.histories.upstream import Upstream

NAMES = ("garden", "kitchen", "attic")
SHARED = "seeds/settings.json"


class Upstreams:
    """The three as one. A version of theirs is each installed one's name and version."""

    def __init__(self, root, writer, random):
        self.each = {n: Upstream(root / n, writer, random, n, f"-{n}") for n in NAMES}
        for upstream in self.each.values():
            lines = writer.document("json")
            upstream.files[SHARED] = [line for line in lines if not identity_of(line)]

    @property
    def files(self):
        return {path: lines for each in self.each.values() for path, lines in each.files.items()}

    @property
    def facts(self):
        return set().union(*(each.facts for each in self.each.values()))

    def words(self, version):
        return frozenset().union(*(self.each[name].words(own) for name, own in version.items()))

    def any(self, random, path=None):
        shipping = [each for each in self.each.values() if path in each.files]
        return random.choice(shipping or list(self.each.values()))

    def edit(self, random, path=None):
        self.any(random, path).edit(random, path)

    def add_or_drop(self, random):
        self.any(random).add_or_drop(random)

    def rename(self, random):
        self.any(random).rename(random)

    def move_section(self, random):
        self.any(random).move_section(random)

    def change_mode(self, random):
        self.any(random).change_mode(random)


class Crowd(Machine):
    weights = WEIGHTS | {"adopt": 0, "upgrade_some": 4, "all_edit_the_settings": 5, "remove": 1}

    def make_upstream(self, root, random):
        return Upstreams(root, self.writer, random)

    def start(self):
        for name in NAMES:
            self._bring([name], "add", self.upstream.each[name].folder)

    def all_edit_the_settings(self, random):
        if SHARED in self.tree and random.random() < 0.5:
            self._edit_file(SHARED, random)
        for _ in NAMES:
            self.upstream.edit(random, SHARED)

    def upgrade_some(self, random):
        names = random.sample(sorted(self.version), random.randint(1, len(self.version)))
        self._bring(names, "upgrade", *names, "--force", rehearse=random.random() < 0.25)

    def remove(self, random):
        if len(self.version) > 1:
            name = random.choice(sorted(self.version))
            others = self.upstream.words({n: v for n, v in self.version.items() if n != name})
            before = others & self._live_words()
            report = self._run("remove", name, rehearse=random.random() < 0.25)
            assert "error" not in report, f"the removal failed: {report}"
            assert before <= self._live_words(), "another framework's text was removed"
            self._find_version()
            self._check()

    def _live_words(self):
        return words_in("\n".join(node.text or "" for node in self.tree.values()))

    def _install(self, *args, rehearse=False):
        return self._bring(list(self.version), *args, rehearse=rehearse)

    def _bring(self, names, *args, rehearse=False):
        upstreams = [self.upstream.each[name] for name in names]
        for upstream in upstreams:
            self._publish(upstream)
        report = self._run(*args, rehearse=rehearse)
        assert "error" not in report, f"the upgrade failed: {report}"
        self._find_version()
        self._check()
        for upstream in upstreams:
            release = upstream.releases[str(len(upstream.releases))]
            record = self.story.home / ".mosaic/local/record.json"
            self.promise.check_all_arrived(release, self.tree, self.open, record)
        return report

    def _shipped(self):
        each = self.upstream.each
        return {p: f for n, own in self.version.items() for p, f in each[n].releases[own].items()}

    def _version_in(self, status):
        return {each["name"]: each["version"] for each in status.get("frameworks", ())}
