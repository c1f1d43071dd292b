"""Time each command on small and large homes, as a multiple of `python -c "import click"`.

    python benchmarks/commands.py [WORD]     only the homes whose name holds WORD

RELEASES may name a folder of real releases, a subfolder a version. Each command alternates
with the baseline, so that both meet the same load.
"""

import os
import shlex
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import workload
from packaging.version import Version

FIXTURES = Path(__file__).resolve().parent.parent / "fixtures"
BASELINE = [sys.executable, "-c", "import click"]
LOOKS = ["upgrade --dry-run", "status", "doctor", "diff", "list --outdated", "Mosaic().status()"]
KEY_STEP = """release = "2"
[[steps]]
do = "move-key"
path = "app.conf"
from = "option_7"
to = "renamed_7"
say = "An option has a new name."
"""


class Bench:
    def __init__(self, root):
        self.root, self.home = root, root / "home"
        self.env = {"PATH": os.environ["PATH"], "HOME": str(root), "MOSAIC_HOME": str(self.home)}

    def spawn(self, argv):
        """Wall seconds and peak megabytes of one run."""
        start = time.perf_counter()
        streams = {"stdin": subprocess.DEVNULL, "stdout": subprocess.DEVNULL}
        process = subprocess.Popen(argv, env=self.env, cwd=self.root, **streams)
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
        if process.returncode not in (0, 3):
            raise SystemExit(f"{argv} exited {process.returncode}")
        return time.perf_counter() - start, usage.ru_maxrss / 1024

    def mosaic(self, command):
        """A command line, or a call of the Python API in a process of its own."""
        if command.startswith("Mosaic("):
            script = f"from mosaic_install import Mosaic\n{command}"
            return self.spawn([sys.executable, "-P", "-c", script])
        return self.spawn(["mosaic", *shlex.split(command)])


def legacy(bench):
    for folder in ("legacy/v1", "customised/home"):
        shutil.copytree(FIXTURES / folder, bench.home, dirs_exist_ok=True)
    return ["upgrade --dry-run", "upgrade; rollback"]


def installed(bench):
    bench.mosaic("init")
    contract = ["compose-contract claude", "link claude; unlink claude", "reasoning list"]
    return [*LOOKS, *contract, "rules check", "uninstall; rollback", "--help"]


def with_200_policy_files(bench):
    bench.mosaic("init")
    documents = workload.generate(200, seed=7).v1.values()
    workload.write_tree(bench.home, {f"policy/{n}.md": text for n, text in enumerate(documents)})
    return ["upgrade --dry-run", "doctor", "compose-contract claude"]


def with_100000_foreign_files(bench):
    legacy(bench)
    folders = ("memory", "projects")
    names = (f"{folders[n % 2]}/{n % 300}/{n}.md" for n in range(100_000))
    workload.write_tree(bench.home, dict.fromkeys(names, b""))
    return ["upgrade --dry-run", "upgrade; rollback"]


def with_1000_history_entries(bench):
    bench.mosaic("init")
    for number in range(1000):
        bench.mosaic(f"upgrade --set user_name=n{number}")
    return ["status", "history", "history --verify", "upgrade --set user_name=x; rollback"]


def real_releases(bench):
    """From the oldest release in $RELEASES to the newest, with a line added to a tenth of it."""
    shelf = Path(os.environ["RELEASES"]).resolve()
    folders = (path for path in shelf.iterdir() if path.is_dir())
    oldest, *_, newest = sorted(folders, key=lambda path: Version(path.name))
    for name, folder in {"history": shelf, "new": newest}.items():
        (bench.root / name).symlink_to(folder)
    bench.spawn(["mosaic", "init", "--source", oldest])
    for path in sorted(bench.home.rglob("*.md"))[::10]:
        path.write_bytes(path.read_bytes() + b"\n- A rule of my own.\n")
    shutil.copytree(bench.home, bench.root / "bare", ignore=shutil.ignore_patterns(".mosaic"))
    adoption = "upgrade --home bare --source new --history history --dry-run"
    return ["upgrade --source new --dry-run", "upgrade --source new; rollback", adoption]


def synthetic(count):
    def home(bench):
        # In a process of its own, since a child's peak memory starts from its parent's.
        script = (
            "import sys, pathlib, workload as w; load = w.generate(int(sys.argv[1]), seed=7);"
            "root = pathlib.Path(sys.argv[2]); w.write_folders(root, load.v1, load.v2);"
            "w.write_tree(root / 'mine', {e.path: e.apply(load.v1[e.path]) for e in load.edits})"
        )
        argv = [sys.executable, "-c", script, str(count), bench.root]
        subprocess.run(argv, cwd=Path(__file__).parent, check=True)
        report(
            f"{count} files", "init", [bench.mosaic("init --source v1")], bench.spawn(BASELINE)[0]
        )
        shutil.copytree(bench.root / "mine", bench.home, dirs_exist_ok=True)
        workload.write_tree(bench.root / "kit", workload.skill_pack().v1)
        return [
            "upgrade --source v2 --dry-run",
            "Mosaic().upgrade(source='v2', dry_run=True).to_json()",
            "upgrade --source v2 --dry-run --atomic --validate 'test -d {staged}'",
            *LOOKS,
            "upgrade --source v2; rollback",
            "add kit; remove kit",
        ]

    home.__name__ = f"{count}_files"
    return home


def in_conflict(count):
    """Every file conflicts, in a home that git tracks."""

    def home(bench):
        for folder, word in (("v1", "old"), ("v2", "new"), ("mine", "own")):
            texts = {f"{n % 50}/{n}.md": f"- Rule {n} is {word}.\n".encode() for n in range(count)}
            workload.write_tree(bench.root / folder, texts)
        bench.mosaic("init --source v1")
        shutil.copytree(bench.root / "mine", bench.home, dirs_exist_ok=True)
        for words in (["init"], ["add", "--all"]):
            bench.spawn(["git", "-C", bench.home, "-c", "init.defaultBranch=main", *words])
        return ["upgrade --source v2; status; resolve --all --mine; rollback"]

    home.__name__ = f"{count}_conflicts_in_git"
    return home


def service(count):
    """One file of settings, of which a release renames one and changes every tenth."""

    def settings(value_of):
        return "".join(f"# About {n}.\noption_{n} = {value_of(n)}\n\n" for n in range(count))

    def home(bench):
        bench.env["MOSAIC_STATE_DIR"] = str(bench.root / "state")
        top = '[framework]\nname = "app"\nmigrations = "steps"\nversion = "{0}"\n'
        top += '[[layers]]\nname = "main"\nversion = {0}\n'
        files = {
            "v1/mosaic.toml": top.format(1).replace('migrations = "steps"\n', ""),
            "v1/app.conf": settings(lambda n: "off"),
            "v2/mosaic.toml": top.format(2),
            "v2/steps/main/2.toml": KEY_STEP,
            "v2/app.conf": settings(lambda n: "off" if n % 10 else "on").replace(
                "option_7 ", "renamed_7 "
            ),
        }
        workload.write_tree(bench.root, {path: text.encode() for path, text in files.items()})
        bench.mosaic("add v1 --unattended")
        (bench.home / "app.conf").write_text(settings(lambda n: "own" if n % 10 == 7 else "off"))
        return ["add v2 --unattended; rollback", "uninstall --purge --dry-run"]

    home.__name__ = f"service_with_{count}_settings"
    return home


def report(home, command, samples, baseline):
    wall, memory = statistics.median(s[0] for s in samples), max(s[1] for s in samples)
    print(
        f"| {home} | `{command}` | {wall:.3f} | {wall / baseline:.1f} | {memory:.0f} |", flush=True
    )


def measure(make_home):
    with tempfile.TemporaryDirectory() as scratch:
        bench = Bench(Path(scratch))
        for story in make_home(bench):
            samples = {command: [] for command in story.split("; ")}
            baselines, end = [], time.monotonic() + 3
            while len(baselines) < 3 or (len(baselines) < 21 and time.monotonic() < end):
                baselines.append(bench.spawn(BASELINE)[0])
                for command, taken in samples.items():
                    taken.append(bench.mosaic(command))
            for command, taken in samples.items():
                report(
                    make_home.__name__.replace("_", " "),
                    command,
                    taken,
                    statistics.median(baselines),
                )


if __name__ == "__main__":
    print("| home | command | seconds | x import click | peak MB |\n|---|---|---|---|---|")
    small = [legacy, installed, with_200_policy_files, with_1000_history_entries]
    small += [real_releases] * bool(os.environ.get("RELEASES"))
    small += [service(300), service(3000), in_conflict(200), in_conflict(2000)]
    for make_home in [*small, synthetic(3000), synthetic(30_000), with_100000_foreign_files]:
        if "".join(sys.argv[1:]) in make_home.__name__:
            measure(make_home)
