"""Time a no-op upgrade of 20 git frameworks in one home, against that of one.

    python benchmarks/frameworks.py [--files 50] [--runs 11] [--delay SECONDS]

Each framework is a repository on this machine, so the time is all work and no waiting. With
--delay, git waits that long before it answers, as it would over a network. The two homes take
turns, so that both meet the same load. It exits 1 if 20 take more than 4 times as long as one.
"""

import argparse
import os
import resource
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import workload

MANY, LIMIT = 20, 4


def mosaic(root, *words):
    """Wall seconds and processor seconds of one run, git's included."""
    env = {"PATH": os.environ["PATH"], "HOME": str(root)}
    spent, start = _processor_seconds(), time.perf_counter()
    subprocess.run(
        ["mosaic", *words, "-q"], env=env, cwd=root, stdin=subprocess.DEVNULL, check=True
    )
    return time.perf_counter() - start, _processor_seconds() - spent


def _processor_seconds():
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def build(root, files, delay):
    for number in range(MANY):
        load, name = workload.generate(files, seed=number), f"kit{number}"
        trees = ({f"{name}/{p}": text for p, text in tree.items()} for tree in (load.v1, load.v2))
        workload.write_repo(root / name, *trees)
        for home in ("many", "one") if number == 0 else ("many",):
            mosaic(root, "add", (root / name).as_uri(), "--home", home)
    if delay:  # git reaches the same repositories through a stand-in for ssh
        ssh = f"sh -c 'sleep {delay}; eval $2' ssh"
        settings = f'[url "ssh://slow/"]\ninsteadOf = file:///\n[core]\nsshCommand = "{ssh}"\n'
        (root / ".gitconfig").write_text(f"{settings}[ssh]\nvariant = simple\n")


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("--files", type=int, default=50)
    parser.add_argument("--runs", type=int, default=11)
    parser.add_argument("--delay", type=float, default=0)
    options = parser.parse_args()
    samples = {"one": [], "many": []}
    with tempfile.TemporaryDirectory() as scratch:
        build(Path(scratch), options.files, options.delay)
        for _ in range(options.runs):
            for home, taken in samples.items():
                taken.append(mosaic(Path(scratch), "upgrade", "--home", home))
    one, many = ([*map(statistics.median, zip(*taken, strict=True))] for taken in samples.values())
    print("| frameworks | seconds | processor seconds |\n|---|---|---|")
    for count, (wall, processor) in ((1, one), (MANY, many)):
        print(f"| {count} | {wall:.3f} | {processor:.3f} |")
    print(f"\n{MANY} take {many[0] / one[0]:.1f} times as long as one. The limit is {LIMIT}.")
    return many[0] > LIMIT * one[0]


if __name__ == "__main__":
    sys.exit(main())
