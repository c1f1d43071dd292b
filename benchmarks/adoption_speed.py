"""The CPU time of an adoption, and how following renames grows with the number of files.

adoption_speed.py [--history DIR]
"""

import argparse
import os
import random
import resource
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from adoption_homes import edited, framework, write

from mosaic_install.home.files import Blob
from mosaic_install.plan.lineage.pairing import find_renames
from mosaic_install.release.versions import version_key

MOSAIC = str(Path(sys.executable).with_name("mosaic"))
BUDGET = 1.0
SKELETON = b"".join(b"Line %d of the skeleton.\n" % n for n in range(20))


def adoption_seconds(history: Path, version: str, scratch: Path) -> float:
    """The least CPU time of three real runs, each on a home with a tenth of its files edited."""
    newest = max(os.listdir(history), key=version_key)
    paths = sorted(path for path in (history / version).rglob("*") if path.is_file())
    files = {str(path.relative_to(history / version)): path.read_bytes() for path in paths}
    rng = random.Random(0)
    for path in rng.sample(sorted(files), len(files) // 10):
        files[path] = edited(rng, files[path], [])
    home, times = scratch / "home", []
    command = [MOSAIC, "upgrade", "--home", home, "--source", history / newest]
    for _ in range(3):
        write(home, files)
        start = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
        done = subprocess.run(
            [*command, "--history", history], env={"HOME": str(scratch)}, capture_output=True
        )
        times.append(sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - start)
        if done.returncode not in (0, 3):
            sys.exit(done.stderr.decode())
        shutil.rmtree(home)
    print(f"adopt {len(files)} files of {history.name} {version}: {min(times):.2f} s")
    return min(times)


def time_renames() -> None:
    shapes = {
        "identical, folder moved": ("old/{}.md", "new/{}.md", b"", b""),
        "near-identical, changed and renamed": ("a{}.md", "b{}.md", b"No. %d\n", b"No. %d\nMore\n"),
    }
    for name, (old_path, new_path, *tails) in shapes.items():
        for count in (3_000, 30_000):
            old, new = (
                {path.format(n): Blob.of(SKELETON + (tail and tail % n)) for n in range(count)}
                for path, tail in zip((old_path, new_path), tails, strict=True)
            )
            start = time.process_time()
            found = len(find_renames(old, new))
            print(f"follow {found} of {count} renames, {name}: {time.process_time() - start:.2f} s")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--history", type=Path)
    real = parser.parse_args().history
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        for version, tree in framework(random.Random(0), 300, 0.3, releases=10).items():
            write(scratch / "generated" / version, tree)
        times = [adoption_seconds(scratch / "generated", "3.0", scratch)]
        for version in sorted(os.listdir(real), key=version_key)[:-1] if real else ():
            times.append(adoption_seconds(real.resolve(), version, scratch))
    time_renames()
    return max(times) >= BUDGET


if __name__ == "__main__":
    sys.exit(main())
