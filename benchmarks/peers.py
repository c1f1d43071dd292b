"""Time mosaic and its peers on the upgrade that workload.py describes.

    python benchmarks/peers.py N [--tools git,cruft] [--runs 3] [--cap 120] [--json FILE]

Each tool is installed at v1 and given the user's edits. Each run restores that
state, then times a dry run, the upgrade, and a no-op re-run. Restoring, and the
git commits that copier, cruft and git demand first, are not timed. The tools are
looked up on PATH, and one that is missing is named and left out. The exit code is 1
if mosaic fails or leaves a wrong file.
"""

import argparse
import json
import os
import shutil
import statistics
import tempfile
from collections.abc import Callable
from dataclasses import asdict, dataclass
from pathlib import Path

import workload
from sandbox import Sample, Sandbox
from workload import Tree

PHASES = ("dry-run", "upgrade", "no-op")
COMMIT = "git add -A && git commit -qm user --allow-empty"


def plain_source(root: Path, v1: Tree, v2: Tree) -> None:
    workload.write_folders(root, v1, v2)


def git_source(root: Path, v1: Tree, v2: Tree) -> None:
    workload.write_repo(root / "repo", v1, v2)


def chezmoi_source(root: Path, v1: Tree, v2: Tree) -> None:
    """Mark folders `exact_`, which is how chezmoi removes files a release drops."""

    def exact(tree: Tree) -> Tree:
        result = {}
        for name, content in tree.items():
            *folders, leaf = name.split("/")
            result["/".join([*(f"exact_{f}" for f in folders), leaf])] = content
        return result

    workload.write_folders(root, exact(v1), exact(v2))


def copier_source(root: Path, v1: Tree, v2: Tree) -> None:
    extra = {
        "copier.yml": b"{}\n",
        "{{_copier_conf.answers_file}}.jinja": b"{{ _copier_answers|to_nice_yaml }}",
    }
    workload.write_repo(root / "repo", extra | v1, extra | v2)


def cruft_source(root: Path, v1: Tree, v2: Tree) -> None:
    """Turn Jinja rendering off, so that cruft copies files as copier does."""
    config = {"cookiecutter.json": b'{"name": "live", "_copy_without_render": ["*"]}\n'}

    def template(tree: Tree) -> Tree:
        return config | {"{{cookiecutter.name}}/" + name: data for name, data in tree.items()}

    workload.write_repo(root / "repo", template(v1), template(v2))


@dataclass(frozen=True)
class Tool:
    """Shell commands, run in the live folder. $SRC holds the releases."""

    source: Callable[[Path, Tree, Tree], None]
    install: str
    dry_run: str
    upgrade: str
    needs_commit: bool = False


TOOLS = {
    "mosaic": Tool(
        plain_source,
        install='mosaic init --home . --source "$SRC/v1"',
        dry_run='mosaic upgrade --home . --source "$SRC/v2" --dry-run',
        upgrade='mosaic upgrade --home . --source "$SRC/v2"',
    ),
    "mosaic-git": Tool(
        git_source,
        install='mosaic init --home . --source "file://$SRC/repo" --ref v1',
        dry_run="mosaic upgrade --home . --ref v2 --dry-run",
        upgrade="mosaic upgrade --home . --ref v2",
    ),
    "git": Tool(
        git_source,
        install='git clone -q "$SRC/repo" . && git checkout -qb mine v1',
        dry_run="git merge-tree --write-tree HEAD v2",
        upgrade="git merge --no-edit v2",
        needs_commit=True,
    ),
    "chezmoi": Tool(
        chezmoi_source,
        install='chezmoi apply -S "$SRC/v1" -D "$PWD"',
        dry_run='chezmoi status -S "$SRC/v2" -D "$PWD"',
        upgrade='chezmoi apply --force -S "$SRC/v2" -D "$PWD"',
    ),
    "copier": Tool(
        copier_source,
        install='copier copy -q --defaults -r v1 "$SRC/repo" . && git init -q',
        dry_run="copier update --defaults -r v2 --pretend",
        upgrade="copier update --defaults -r v2",
        needs_commit=True,
    ),
    "cruft": Tool(
        cruft_source,
        install='cruft create -y -f -c v1 --output-dir .. "$SRC/repo" && git init -q',
        dry_run="cruft diff -c v2",  # the nearest thing: `update` has no dry-run flag
        upgrade="cruft update -y -c v2",
        needs_commit=True,
    ),
}


@dataclass
class Result:
    samples: dict[str, list[Sample]]
    edits_kept: int = 0
    wrong_files: int = 0

    def wall(self, phase: str) -> float:
        return statistics.median([s.wall for s in self.samples[phase]] or [float("nan")])

    def is_right(self) -> bool:
        failed = any(s.status for samples in self.samples.values() for s in samples)
        return not (failed or self.wrong_files)

    def cell(self, phase: str) -> str:
        samples = self.samples[phase]
        if not samples:
            return "not run"
        if samples[-1].capped:
            return f"> {samples[-1].wall:.0f}"
        cpu = statistics.median(s.cpu for s in samples)
        failed = next((f" EXIT {s.status}" for s in samples if s.status), "")
        return f"{self.wall(phase):.3f} / {cpu:.3f}{failed}"


def measure(tool: Tool, load: workload.Workload, root: Path, runs: int, cap: float) -> Result:
    box = Sandbox(root)
    tool.source(box.source, load.v1, load.v2)
    box.must(tool.install)
    workload.apply_edits(box.live, load.edits)
    if tool.needs_commit:
        box.must(COMMIT)
    box.save()

    result = Result({phase: [] for phase in PHASES})

    def timed(phase: str, command: str) -> bool:
        """Add a sample. A phase that once hit the cap is not tried again."""
        samples = result.samples[phase]
        if not (samples and samples[-1].capped):
            samples.append(box.run(command, cap))
        return not samples[-1].capped

    expected = load.expected()
    for _ in range(runs):
        box.restore()
        before = box.tree()
        if not timed("dry-run", tool.dry_run):
            box.restore()
        if box.tree() != before:
            raise RuntimeError(f"`{tool.dry_run}` changed the live folder")
        if not timed("upgrade", tool.upgrade):
            continue
        tree = box.tree()
        result.edits_kept = sum(e.text.encode() in tree.get(e.path, b"") for e in load.edits)
        result.wrong_files = sum(tree.get(name) != expected.get(name) for name in tree | expected)
        if tool.needs_commit:
            box.must(COMMIT)
        timed("no-op", tool.upgrade)
    return result


def main() -> None:
    parser = argparse.ArgumentParser(description="Time mosaic and its peers on one upgrade.")
    parser.add_argument("count", metavar="N", type=int, help="number of files")
    parser.add_argument("--tools", default=",".join(TOOLS), help="default: %(default)s")
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--cap", type=float, default=120, help="seconds allowed for one run")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--json", type=Path, help="also write every sample to this file")
    args = parser.parse_args()
    names = args.tools.split(",")
    if unknown := set(names) - set(TOOLS):
        parser.error(f"unknown tools: {', '.join(sorted(unknown))}")

    load = workload.generate(args.count, args.seed)
    print(f"N={args.count}, seed {args.seed}; wall / CPU seconds, median of {args.runs}\n")
    print("| tool | dry-run | upgrade | no-op | user edits kept | wrong files | load avg |")
    print("|---|---|---|---|---|---|---|", flush=True)
    results = {}
    for name in names:
        if not shutil.which(name.removesuffix("-git")):
            print(f"| {name} | not on PATH | | | | | |")
            continue
        with tempfile.TemporaryDirectory(prefix=f"time-{name}-") as scratch:
            result = measure(TOOLS[name], load, Path(scratch), args.runs, args.cap)
        cells = [name, *(result.cell(phase) for phase in PHASES)]
        cells += [f"{result.edits_kept}/{len(load.edits)}", str(result.wrong_files)]
        print("|", " | ".join(cells), f"| {os.getloadavg()[0]:.1f} |", flush=True)
        results[name] = result
    if args.json:
        samples = {name: asdict(result) for name, result in results.items()}
        args.json.write_text(json.dumps(samples, indent=1), encoding="utf-8")
    if "mosaic" in results:
        print_ratios(results)
    if wrong := [n for n, result in results.items() if "mosaic" in n and not result.is_right()]:
        raise SystemExit(f"Wrong result: {', '.join(wrong)}")


def print_ratios(results: dict[str, Result]) -> None:
    print("\n| time / mosaic's | dry-run | upgrade | no-op |\n|---|---|---|---|")
    for name, result in results.items():
        if name != "mosaic":
            ratios = (result.wall(phase) / results["mosaic"].wall(phase) for phase in PHASES)
            print(f"| {name} |", " | ".join(f"{ratio:.2f}" for ratio in ratios), "|")
    print()


if __name__ == "__main__":
    main()
