"""Time this mosaic beside another one, in turns, so that both meet the same load.

    python benchmarks/against.py OTHER_MOSAIC [RUNS]

It times a large upgrade, and then the parking of ever more files, which must grow linearly.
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

FILES = 3000
PARKED = (500, 1000, 2000)
FRAMEWORK_OWNED = b'[[files]]\npath = "./"\nowner = "framework"\n'


def run(mosaic, root, *args):
    """Wall seconds of one command on the home under `root`."""
    env = {"PATH": os.environ["PATH"], "HOME": str(root), "MOSAIC_HOME": str(root / "home")}
    start = time.perf_counter()
    done = subprocess.run([mosaic, *map(str, args)], env=env, capture_output=True)
    if done.returncode not in (0, 3):
        raise SystemExit(f"{mosaic} {args} exited {done.returncode}: {done.stderr.decode()}")
    return time.perf_counter() - start


def prepare(mosaic, root, v1, v2, edits):
    workload.write_folders(root, v1, v2)
    run(mosaic, root, "init", "--source", root / "v1")
    workload.apply_edits(root / "home", edits)
    (root / "home").rename(root / "saved")


def one_round(mosaic, root):
    """The seconds of a dry run, the upgrade and a no-op, on a fresh copy of the home."""
    shutil.rmtree(root / "home", ignore_errors=True)
    shutil.copytree(root / "saved", root / "home")
    os.sync()  # so that no run pays for flushing the copy
    upgrade = ("upgrade", "--source", root / "v2")
    return [run(mosaic, root, *upgrade, *more) for more in (["--dry-run"], [], [])]


def compare(mosaics, runs, v1, v2, edits):
    """Each mosaic's median seconds."""
    with tempfile.TemporaryDirectory() as scratch:
        roots = [Path(scratch, str(number)) for number in range(len(mosaics))]
        pairs = list(zip(mosaics, roots, strict=True))
        for mosaic, root in pairs:
            prepare(mosaic, root, v1, v2, edits)
        rounds = [[one_round(*pair) for pair in pairs] for _ in range(runs)]
    by_mosaic = zip(*rounds, strict=True)
    return [[*map(statistics.median, zip(*each, strict=True))] for each in by_mosaic]


def main():
    mosaics, runs = [shutil.which("mosaic"), sys.argv[1]], int([*sys.argv[2:], 9][0])
    print(f"{'':28}{'this':>8}{'other':>8}{'ratio':>8}")

    def show(name, this, other):
        print(f"{name:28}{this:8.3f}{other:8.3f}{this / other:8.2f}", flush=True)

    work = workload.generate(FILES)
    this, other = compare(mosaics, runs, work.v1, work.v2, work.edits)
    for column, name in enumerate(("dry run", "upgrade", "no-op")):
        show(f"{FILES:,} files, {name}", this[column], other[column])
    for count in PARKED:
        files = workload.generate(count).v1
        edits = [workload.Edit(path, workload.USER_LINE, "Mine.") for path in files]
        release = files | {"mosaic.toml": FRAMEWORK_OWNED}
        this, other = compare(mosaics, 1, release, release, edits)
        show(f"parking {count:,} files", this[1], other[1])


if __name__ == "__main__":
    main()
