"""Adopting a copy of a repository that has no tags.

untagged.py                   the time to adopt 300 files from 2,000 commits
untagged.py --repository DIR  how often a copy of a real one ends as it would with a record
"""

import argparse
import os
import random
import resource
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

from adoption_homes import Tree, edited, write
from workload import GIT_ENV

from mosaic_install import Mosaic, MosaicError

MOSAIC = str(Path(sys.executable).with_name("mosaic"))
BUDGET = 3.0


def git(folder: Path, *arguments: str, feed: bytes = b"") -> str:
    command, env = ["git", "-C", folder, *arguments], os.environ | GIT_ENV
    return subprocess.run(
        command, input=feed, env=env, check=True, capture_output=True
    ).stdout.decode()


def generate(folder: Path, files: int, commits: int) -> Tree:
    """Each commit changes a few lines in one to three files. Gives the files a third of the way."""
    rng = random.Random(0)

    def line() -> bytes:
        return b" ".join(b"w%d" % rng.randrange(5000) for _ in range(8)) + b"\n"

    texts = {f"skills/{n // 6}/{n}.md": [line() for _ in range(40)] for n in range(files)}
    paths, stream, copied = list(texts), [], {}
    for number in range(commits):
        stream.append(b"commit refs/heads/main\ncommitter B <b@b.invalid> %d +0000\n" % number)
        stream.append(b"data 0\n")
        for path in rng.sample(paths, rng.randint(1, 3)) if number else paths:
            at = rng.randrange(len(texts[path]))
            texts[path][at : at + rng.randint(0, 2)] = [line() for _ in range(rng.randint(1, 2))]
            data = b"".join(texts[path])
            stream.append(b"M 644 inline %s\ndata %d\n%s\n" % (path.encode(), len(data), data))
        if number == commits // 3:
            copied = {path: b"".join(lines) for path, lines in texts.items()}
    folder.mkdir()
    git(folder, "init", "--bare", "-b", "main")
    git(folder, "fast-import", feed=b"".join(stream))
    return copied


def seconds(scratch: Path, files: int, commits: int) -> float:
    """The median wall time of three real runs from an empty cache, a tenth of the files edited."""
    copied, rng = generate(scratch / "kit.git", files, commits), random.Random(0)
    changed = rng.sample(sorted(copied), files // 10)
    copied |= {path: edited(rng, copied[path], []) for path in changed}
    walls, cpus = [], []
    for run in range(3):
        user = scratch / f"user-{run}"
        write(user / "home", copied)
        command = [MOSAIC, "add", (scratch / "kit.git").as_uri(), "--home", user / "home", "--json"]
        env = {"HOME": str(user), "PATH": os.environ["PATH"]}
        wall, cpu = time.monotonic(), sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
        done = subprocess.run(command, env=env, capture_output=True)
        walls.append(time.monotonic() - wall)
        cpus.append(sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - cpu)
        if done.returncode not in (0, 3) or b'"certainty": "sure"' not in done.stdout:
            sys.exit(f"The copy was not recognised: {(done.stderr or done.stdout)[:300]!r}")
    wall, cpu = statistics.median(walls), statistics.median(cpus)
    print(f"adopt {files} files from {commits} commits: {wall:.2f} s, {cpu:.2f} s of CPU")
    return wall


def live_files(home: Path) -> Tree:
    paths = (path.relative_to(home) for path in home.rglob("*") if path.is_file())
    live = (path for path in paths if not path.parts[0].startswith((".mosaic", ".backup-")))
    return {path.as_posix(): (home / path).read_bytes() for path in live}


def compare(
    scratch: Path, url: str, commit: str, rng: random.Random, skip: list[str]
) -> Counter[str]:
    """Upgrade one edited copy twice, with its record and without, and count how the files end."""
    recorded, adopted = scratch / "recorded", scratch / "adopted"
    Mosaic(recorded).add(url, ref=commit, skip=skip)
    files = live_files(recorded)
    texts = sorted(path for path, data in files.items() if data.strip() and b"\0" not in data)
    # People edit the long files.
    weights = [len(files[path]) for path in texts]
    changed = set(rng.choices(texts, weights, k=1 + len(texts) // 10)) if texts else set()
    write(recorded, {path: edited(rng, files[path], []) for path in sorted(changed)})
    shutil.copytree(recorded, adopted, ignore=shutil.ignore_patterns(".mosaic"))
    Mosaic(recorded).upgrade(ref="HEAD", force=True)
    report = Mosaic(adopted).add(url, ref="HEAD", skip=skip)
    waiting = {item.path for item in report.open if item.kind == "unknown-base"}
    expected, got = live_files(recorded), live_files(adopted)
    ends: Counter[str] = Counter()
    for path in expected.keys() | got.keys():
        end = "alike" if expected.get(path) == got.get(path) else "differ"
        ends[
            f"{'edited' if path in changed else 'other'} {'wait' if path in waiting else end}"
        ] += 1
    return ends


def quality(scratch: Path, repository: Path, copies: int, skip: list[str]) -> bool:
    """Whether any copy could be compared, and every file of those ended as with a record."""
    os.environ["XDG_CACHE_HOME"] = str(scratch / "cache")
    rng, ends = random.Random(0), Counter[str]()
    commits = git(repository, "rev-list", "HEAD").split()
    for commit in rng.sample(commits, min(copies, len(commits))):
        with tempfile.TemporaryDirectory(dir=scratch) as folder:
            try:
                ends += compare(Path(folder), repository.resolve().as_uri(), commit, rng, skip)
                ends["copies"] += 1
            except MosaicError as error:
                print(f"{commit[:12]}: {error}")
    print(f"{len(commits)} commits:", ", ".join(f"{n} {end}" for end, n in sorted(ends.items())))
    return bool(ends["copies"]) and not (ends["edited differ"] or ends["other differ"])


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repository", type=Path)
    parser.add_argument("--copies", type=int, default=30)
    parser.add_argument("--skip", action="append", default=[], help="a path to leave out")
    parser.add_argument("--scale", type=int, default=1, help="times the files and the commits")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        if options.repository:
            return not quality(Path(folder), options.repository, options.copies, options.skip)
        scale = options.scale
        return seconds(Path(folder), 300 * scale, 2000 * scale) >= BUDGET * scale


if __name__ == "__main__":
    sys.exit(main())
