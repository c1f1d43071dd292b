"""The runs that the sweeps interrupt, and what must hold afterwards."""

import contextlib
import io
import os
import re
import shutil
import signal
import subprocess
from pathlib import Path
from unittest import mock

import pytest

from mosaic_install.apply.transaction import transact
from mosaic_install.cli.main import mosaic
from mosaic_install.home import history
from mosaic_install.home.files import File
from mosaic_install.home.site import Site
from mosaic_install.opening.reading import reading
from mosaic_install.plan.draft import Draft
from mosaic_install.plan.finishing.finish import finish

from story import MOSAIC, tree, write_files
from story import manifest as rules_manifest


def lines(name, changed=None):
    rows = [f"{name} line {number}\n" for number in range(12)]
    return "".join([changed or rows[0], *rows[1:]])


def manifest(version):
    return f"""
[framework]
name = "acme"
version = "{version}"
[[layers]]
name = "all"
version = 1
[[files]]
path = "./"
exclude = ["mosaic.toml"]
[[files]]
path = "LAW.md"
owner = "framework"
overrides = "my-law.md"
[[files]]
path = "ME.md"
owner = "user"
"""


ONE = {
    "mosaic.toml": manifest("1"),
    "LAW.md": "# Law\n\nBe kind.\n\nBe brief.\n\nBe true.\n\nBe calm.\n",
    "ME.md": "# Me\n",
    "merged.md": lines("merged"),
    "linked.md": lines("linked"),
    "old/renamed.md": lines("renamed"),
    "dropped.md": lines("dropped"),
    "shape": "a file, then a folder\n",
}
TWO = {
    "mosaic.toml": manifest("2"),
    "LAW.md": "# Law\n\nBe very kind.\n\nBe brief.\n\nBe true.\n\nBe calm.\n",
    "ME.md": "# Me\n",
    "merged.md": lines("merged", "better\n"),
    "linked.md": lines("linked", "better\n"),
    "new/renamed.md": lines("renamed", "better\n"),
    "shape/run.sh": "#!/bin/sh\n",
}


def lived_in(story):
    """Release one, with an edit to merge, one to lift, one to move, and a link to dotfiles."""
    story.install(ONE)
    for name in ("merged.md", "LAW.md", "old/renamed.md"):
        story.append(name, f"\nMy own words in {name}.\n")
    write_files(story.user, {"dotfiles/linked.md": story.read("linked.md")})
    story.write({"linked.md": None})
    (story.home / "linked.md").symlink_to("../../dotfiles/linked.md")


def upgrade(story):
    lived_in(story)
    return ["upgrade", "--source", str(story.release(TWO))]


def migration(story):
    story.start_from("customised")
    return ["upgrade"]


def rollback(story):
    story.run(*upgrade(story))
    story.append("new/renamed.md", "Added after the upgrade.\n")
    return ["rollback", ".backup-v1"]


def recovery(story):
    """An upgrade that died among its renames, and edits to files that it had yet to reach."""
    args = upgrade(story)
    kill_at(story, args, "rename", 3)
    for name in ("merged.md", "old/renamed.md"):
        story.append(name, "Added after the crash.\n")
    return args


def init(story):
    return ["init", "--source", str(story.release(ONE))]


def uninstall(story):
    lived_in(story)
    return ["uninstall"]


def link(story):
    """A file outside the home, in a folder that is yet to be made."""
    story.run("init")
    return ["link", "codex"]


def layered_release(story, version, files, rules=()):
    """The folder of a release of a framework whose second release has a migration."""
    layer = f'migrations = "steps"\n[[layers]]\nname = "all"\nversion = {min(version, 2)}'
    text = rules_manifest({"path": "./"}, *rules, version=str(version), extra=layer)
    step = 'release = "2"\nsteps = [{do = "remove", path = "none", say = "Gone."}]'
    steps = {"steps/all/2.toml": step} if version > 1 else {"steps/README": ""}
    return str(story.release({"mosaic.toml": text} | steps | files))


def pruning(story):
    """An upgrade that prunes a snapshot, and keeps its undo data for an earlier migration."""
    sources = [layered_release(story, number, {"a.md": f"{number}\n"}) for number in range(1, 14)]
    in_process(story, ["init", "--source", sources[0]])
    for source in sources[1:-1]:
        in_process(story, ["upgrade", "--source", source])
    return ["upgrade", "--source", sources[-1]]


def neighbour(name, version):
    hook = f'{{\n  "hooks": {{\n    "Stop": ["{name}-{version}.sh"]\n  }}\n}}\n'
    return {f"commands/{name}.md": lines(name, f"release {version}\n"), "settings.json": hook}


def frameworks(story):
    """Three frameworks that share a file with the user, all upgraded in one run."""
    story.write({"settings.json": '{\n  "theme": "dark"\n}\n'})
    lived_in(story)
    for name in ("garden", "kitchen"):
        write_files(story.root / name, neighbour(name, 1))
        story.run("add", name)
        story.append(f"commands/{name}.md", "Mine.\n")
        write_files(story.root / name, neighbour(name, 2))
    [acme] = story.root.glob("release-*")
    shutil.rmtree(acme)
    write_files(acme, TWO)
    return ["upgrade"]


def service(story):
    """A state folder on another mount, and a home that others can change, so root is wary."""
    state = story.user / "var"
    story.env["MOSAIC_STATE_DIR"] = str(state)
    story.install(ONE)
    for name in ("merged.md", "LAW.md", "old/renamed.md"):
        story.append(name, f"\nMy own words in {name}.\n")
    story.home.chmod(0o775)
    mount = 'mount --bind "$0" "$0" && exec "$@"'
    as_oneself = ("--map-current-user", "--keep-caps") if os.geteuid() else ()
    story.launcher = ("unshare", "-m", *as_oneself, "sh", "-c", mount, state)
    return ["upgrade", "--source", str(story.release(TWO))]


SCENES = {
    scene.__name__: scene
    for scene in (
        migration,
        upgrade,
        rollback,
        recovery,
        init,
        uninstall,
        link,
        pruning,
        frameworks,
        service,
    )
}


def strace(story, args, *options):
    """Run the real command under strace. Returns how it ended, and the trace's lines."""
    if not shutil.which("strace"):
        pytest.skip("it needs strace")
    log = story.root / "trace"
    done = subprocess.run(
        [*getattr(story, "launcher", ()), "strace", "-qq", "-o", log, *options, MOSAIC, *args],
        # Writing bytecode, or another order of a set, would shift the count of calls.
        env=story.env | {"PYTHONDONTWRITEBYTECODE": "1", "PYTHONHASHSEED": "0"},
        cwd=story.root,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        timeout=120,
        # A shell's background job ignores Ctrl-C, and would pass that on.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    assert "Traceback" not in done.stderr, done.stderr
    return done, log.read_text().splitlines()


def family(call):
    """A call under each name that a processor's kernel may give it."""
    return f"/^{call}(at|at2)?$"


def kill_at(story, args, call, number):
    calls = family(call)
    done, _ = strace(story, args, f"--trace={calls}", f"--inject={calls}:signal=KILL:when={number}")
    assert done.returncode == -9


def nothing(home):
    return finish(Draft(home))


def in_process(story, args):
    """Run a command without the cost of starting Python."""
    quietly = contextlib.redirect_stdout(io.StringIO())
    with mock.patch.dict(os.environ, story.env, clear=True), quietly:
        return mosaic.main([*args, "--json"], standalone_mode=False)


class Scene:
    """A home about to be changed, which can be put back for each new attempt."""

    def __init__(self, story, name):
        self.story, self.name, self.home = story, name, str(story.home)
        self.args = SCENES[name](story)
        self.site = Site(self.home, story.env.get("MOSAIC_STATE_DIR"))
        self.saved = story.root / "saved"
        copy(story.user, self.saved)
        self.untouched = self.picture(strict=True)
        self.recover()
        self.old = self.picture()
        self.reset()
        self.code = story.run(*self.args, code=None).returncode
        assert self.code in (0, 3)
        self.new = self.picture()
        self.paths = self._paths(self.old) | self._paths(self.new)
        self.paths |= {
            ".mosaic/state.json",
            ".mosaic/local/record.json",
            str(story.user / ".codex/AGENTS.md"),
        }
        self.new_view = self.view()
        self.reset()
        self.old_view = self.view()
        assert name == "recovery" or self.old_view != self.new_view

    def reset(self):
        shutil.rmtree(self.story.user)
        copy(self.saved, self.story.user)

    @contextlib.contextmanager
    def aside(self):
        """Work on a copy of the user's folder, then bring back the folder itself."""
        user, kept = self.story.user, self.story.root / "aside"
        user.rename(kept)
        try:
            copy(kept, user)
            yield
        finally:
            shutil.rmtree(user)
            kept.rename(user)

    def picture(self, strict=False):
        """All that the user has. Unless `strict`, without what only a lock leaves behind."""
        found = {}
        for path, (mode, content, _) in tree(self.story.user, everything=True).items():
            timed = "/history/" in path or path.endswith(("/head.json", "/.mosaic/texts"))
            for_lock = ".config/mosaic/.mosaic/local/.gitignore".startswith(path)
            if strict or not (for_lock or path.endswith("/local/lock")):
                found[path] = (mode, None if timed else content)
        return found

    def _paths(self, picture):
        names = (p.removeprefix(".config/mosaic/") for p in picture if "/mosaic/" in p)
        return {name for name in names if not name.startswith((".mosaic", ".backup-v"))}

    def view(self):
        """What a command that only reads would see."""

        def look(home):
            files = {p: node for p in self.paths if isinstance(node := home.read(p), File)}
            texts = [blob.read() for blob in home.record.blobs().values()]
            return files, texts, [path for path in home.walk("") if "stage-" not in path]

        return reading(self.site, look)

    def recover(self):
        transact(self.site, nothing, dry_run=False)

    def check_whole(self):
        """After any fault, readers and the next writer agree on old or new. Returns which."""
        crashed = self.picture()
        for folder in Path(self.site.state or self.home).glob(".backup-v*"):
            inside = f"{folder.relative_to(self.story.user)}/"
            either = self.old | self.new  # a snapshot that is pruned is only in the old home
            whole = {p: found for p, found in either.items() if p.startswith(inside)}
            assert {p: f for p, f in crashed.items() if p.startswith(inside)} == whole
        if self.site.state:  # what a crash leaves is beside the home, and has no config's name
            strays = crashed.keys() - self.old.keys() - self.new.keys()
            strays = [path for path in strays if path.startswith(".config/")]
            assert all(re.fullmatch(r".config/\.mosaic-[^/]*~", p) for p in strays), strays
        seen = self.view()
        self.recover()
        now = self.picture()
        outcome = "new" if now == self.new else "old"
        assert now == (self.new if outcome == "new" else self.old), difference(
            now, self.old, self.new
        )
        if self.name == "recovery":  # where readers are not shown the merge that is still to come
            assert seen in (self.old_view, self.new_view)
        else:
            assert seen == (self.new_view if outcome == "new" else self.old_view)
        reading(self.site, history.verify)
        return outcome

    def check_rerun(self):
        assert in_process(self.story, self.args) == self.code
        assert self.picture() == self.new

    def check_edits_survive(self, chance):
        """Edit files after the crash. Each edit, and each from before, must outlive the rerun."""
        files = self._texts()
        words = {b"My own words in merged.md", b"My own words in LAW.md", b"words in old/renamed"}
        expected = {
            word for word in words if any(word in text for text in self._texts(self.saved).values())
        }
        for number, (path, text) in enumerate(sorted(files.items())):
            if path.endswith(".md") and ".codex" not in path and chance.random() < 0.5:
                note = b"Note %d, written after the crash." % number
                first, _, rest = text.partition(b"\n")
                edited = chance.choice([text + b"\n" + note + b"\n", first + note + b"\n" + rest])
                (self.story.user / path).write_bytes(edited)
                expected.add(note)
        self.recover()
        if self.name != "uninstall" or self.story.has(".mosaic/state.json"):
            assert in_process(self.story, self.args) in (0, 3)
        kept = b"\n".join(self._texts().values())
        assert [word for word in expected if word not in kept] == []

    def _texts(self, root=None):
        """The user's files, leaving out snapshots, which may never hold the only copy."""
        return {
            path: content
            for path, (mode, content, _) in tree(root or self.story.user, everything=True).items()
            if mode[0] == "-" and "/.mosaic" not in path and "/.backup-v" not in path
        }


def copy(source, target):
    subprocess.run(["cp", "-a", source, target], check=True)


def difference(now, old, new):
    def differing(other):
        return sorted(p for p in now.keys() | other.keys() if now.get(p) != other.get(p))[:8]

    return {"from old": differing(old), "from new": differing(new)}
