"""How often adoption gives the result that a recorded base gives.

    adoption.py [--history DIR] [--seeds N]

DIR holds real releases, a subfolder a version. Without it, the frameworks are generated.
"""

import argparse
import random
import shutil
import sys
import tempfile
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from adoption_homes import Tree, edited, framework, write

from mosaic_install.apply.transaction import transact
from mosaic_install.errors import MosaicError
from mosaic_install.home.files import Blob
from mosaic_install.home.site import Site
from mosaic_install.opening.reading import open_home
from mosaic_install.plan.finishing.finish import finish
from mosaic_install.plan.lineage.pairing import find_renames
from mosaic_install.plan.lineage.renames import texts_of
from mosaic_install.plan.model import Intent
from mosaic_install.plan.upgrade import Request, plan
from mosaic_install.release.release import Release, load
from mosaic_install.release.tree import FolderTree
from mosaic_install.release.versions import version_key
from mosaic_install.sources.origin import SourceOptions
from mosaic_install.sources.source import open_source

SHAPES = {
    "close neighbours": ((60, 0.03), (60, 0.1)),
    "2 to 10 files": ((2, 0.5), (3, 0.3), (5, 0.4), (10, 0.2), (10, 0.6)),
}
COLUMNS = (
    "edited",
    "same",
    "open",
    "kept",
    "as unedited",
    "wrong",
    "lost",
    "stale",
    "unedited wrong",
)
Table = dict[tuple[str, float, str], Counter[str]]


class Outcome(NamedTuple):
    path: str
    data: bytes | None
    is_open: bool
    is_retired: bool = False


def upgraded(root: Path, files: Tree, newest: Release, past: list[Release]) -> dict[str, Outcome]:
    """What an upgrade would make of each file of a home."""
    home = open_home(Site(str(root)))
    source = open_source(home, SourceOptions(newest.tree.name))._replace(past=lambda: past)
    try:
        planned = finish(plan(home, source, Request()))
    except MosaicError as error:
        if error.kind != "unrecognised":
            raise
        return {path: Outcome(path, data, True) for path, data in files.items()}
    after = files | {c.path: c.after and c.after.data for c in planned.changes}
    moves = {file.origin: file.path for file in planned.files if file.origin}
    waiting = {item.path for item in planned.open}
    places = {path: moves.get(path, path) for path in files}
    retired = {item.path for item in planned.open if item.kind == "retired"}
    return {
        old: Outcome(new, after.get(new), new in waiting, new in retired)
        for old, new in places.items()
    }


def verdict(path: str, live: bytes, got: Outcome, recorded: Outcome) -> str:
    if got == recorded or (got.data is None and recorded.data is None):
        return "same"
    if got.data == live and got.is_open:
        return "open"
    stays = got.data == live and got.path == path
    is_dropped = recorded.path != path or not recorded.data or recorded.is_retired
    return "kept" if stays and is_dropped else "wrong"


def later_texts(releases: list[Release]) -> list[dict[str, list[bytes]]]:
    """For each release's files, the texts that they go on to have."""
    result: list[dict[str, list[bytes]]] = [defaultdict(list) for _ in releases]
    for n in reversed(range(len(releases) - 1)):
        before, after = texts_of(releases[n].files), texts_of(releases[n + 1].files)
        renames = find_renames(before, after)
        for path in before:
            if (heir := renames.get(path, path)) in after:
                result[n][path] = [after[heir].read(), *result[n + 1][heir]]
    return result


def install(root: Path, release: Release) -> None:
    options = SourceOptions(release.tree.name)
    transact(
        Site(str(root)),
        lambda home: finish(
            plan(
                home,
                open_source(home, options),
                Request(Intent("init", "milestone", may_start=True)),
            )
        ),
        False,
    )


def trials(
    history: Path, scratch: Path, seeds: range, mixed: bool = False
) -> Iterator[tuple[float, str, str]]:
    """A (share edited, true release, finding) for each file of each home."""
    names = sorted((each.name for each in history.iterdir() if each.is_dir()), key=version_key)
    releases = [load(FolderTree(str(history / name)), name) for name in names]
    newest, later, root = releases[-1], later_texts(releases), scratch / "home"
    for n in range(mixed, len(releases) - 1):
        pristine = {path: file.blob.read() for path, file in releases[n].files.items()}
        if mixed:  # three files in ten were left as some earlier release had them
            rng = random.Random(f"{seeds} {n}")
            for path in pristine:
                if rng.random() < 0.3 and (file := rng.choice(releases[:n]).files.get(path)):
                    pristine[path] = file.blob.read()
        write(scratch / "installed", pristine)
        install(root, load(FolderTree(str(scratch / "installed"))))
        for seed, share in ((seed, share) for seed in seeds for share in (0.1, 0.5)):
            rng = random.Random(f"{seed} {n} {share}")
            chosen = rng.sample(sorted(pristine), max(1, round(share * len(pristine))))
            edits = {path: edited(rng, pristine[path], later[n][path]) for path in chosen}
            files = pristine | edits
            write(root, files)
            for truth in ("present", "missing"):
                past = [r for r in releases[:-1] if truth == "present" or r is not releases[n]]
                shipped = {(p, f.blob) for r in (*past, newest) for p, f in r.files.items()}
                recorded = upgraded(root, files, newest, past)
                (root / ".mosaic").rename(scratch / "record")
                adopted = upgraded(root, files, newest, past)
                (scratch / "record").rename(root / ".mosaic")
                for path, got in adopted.items():
                    live, found = files[path], verdict(path, files[path], got, recorded[path])
                    is_known = (path, Blob.of(live)) in shipped
                    if live != pristine[path]:
                        found = "as unedited" if is_known and found == "wrong" else found
                        findings = ["edited", found, *["lost"] * is_lost(live, got)]
                    elif is_known:
                        findings = ["stale"] * (found != "same" and got.data == live)
                    else:
                        findings = ["unedited wrong"] * (found == "wrong")
                    yield from ((share, truth, finding) for finding in findings)
        shutil.rmtree(root)
        shutil.rmtree(scratch / "installed")


def is_lost(live: bytes, got: Outcome) -> bool:
    """Whether a word that the user made up is gone. A merge may join it with upstream's words."""
    words = (word for word in live.split() if word.startswith(b"mine-"))
    return any(word not in (got.data or b"") for word in words)


def measure(history: Path | None, seeds: int, scratch: Path) -> Table:
    table: Table = defaultdict(Counter)

    def add(name: str, folder: Path, seeds: range, mixed: bool = False) -> None:
        for share, truth, finding in trials(folder, scratch, seeds, mixed):
            table[name, share, truth][finding] += 1

    if history:
        add(history.name, history, range(seeds))
        return table
    for name, shapes in SHAPES.items():
        for (files, churn), seed in ((shape, seed) for shape in shapes for seed in range(seeds)):
            folder = scratch / f"{files}-{churn}-{seed}"
            for version, tree in framework(random.Random(folder.name), files, churn).items():
                write(folder / version, tree)
            add(name, folder, range(seed, seed + 1))
            if files >= 10:
                add("mixed releases", folder, range(seed, seed + 1), mixed=True)
    return table


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--history", type=Path)
    parser.add_argument("--seeds", type=int, default=5)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        table = measure(options.history and options.history.resolve(), options.seeds, Path(scratch))
    print("| framework | edits | true release |", " | ".join(COLUMNS), "|")
    print("|---" * (3 + len(COLUMNS)) + "|")
    for (name, share, truth), counts in sorted(table.items()):
        figures = " | ".join(str(counts[column]) for column in COLUMNS)
        print(f"| {name} | {share:.0%} | {truth} | {figures} |")
    return any(counts["lost"] or counts["stale"] for counts in table.values())


if __name__ == "__main__":
    sys.exit(main())
