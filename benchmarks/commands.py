"""Time each command on small and large homes, as a multiple of `python -c "import click"`.

    python benchmarks/commands.py [WORD]     only the homes whose name holds WORD

RELEASES may name a folder of real releases, a subfolder a version. Each command alternates
with the baseline, so that both meet the same load.
"""

import os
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
LOOKS = ["upgrade --dry-run", "status", "doctor", "diff"]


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
        return self.spawn(["mosaic", *command.split()])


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
        return ["upgrade --source v2 --dry-run", *LOOKS, "upgrade --source v2; rollback"]

    home.__name__ = f"{count}_files"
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
    for make_home in [*small, synthetic(3000), synthetic(30_000), with_100000_foreign_files]:
        if "".join(sys.argv[1:]) in make_home.__name__:
            measure(make_home)
