"""Take real frameworks from their own installs, edited, through later releases.

Each step is one mosaic command. After it, every file must be as in a clean install of that release
but for the edits, every edit must be live or an open item, and no other file may be an open item.

The frameworks are downloaded with this user's npm and pip settings. Their installers run as a
scratch user, in a clean environment, and all of it is deleted afterwards.
"""

import json
import os
import random
import shlex
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

from mosaic_install.sources.installer.environment import environment

MOSAIC = str(Path(sys.executable).with_name("mosaic"))
MOSAICS_OWN = (".mosaic/", ".backup-v")
MOST_RUNS = 8
EDITED_FILES = 12


class Framework(NamedTuple):
    source: str
    home: str
    """From the user's own folder."""
    command: str
    releases: tuple[str, ...]


FRAMEWORKS = {
    "bmad": Framework(
        "npm:bmad-method",
        "work/shop",
        "npx --yes bmad-method@{version} install --directory {home} --modules bmm "
        "--tools claude-code,cursor --user-name Sam --yes",
        ("6.3.0", "6.8.0", "6.12.0"),
    ),
    "openspec": Framework(
        "npm:@fission-ai/openspec",
        "work/shop",
        "npx --yes @fission-ai/openspec@{version} init --tools claude,cursor,codex {home}",
        ("1.2.0", "1.8.0", "1.13.0"),
    ),
    "superclaude": Framework(
        "pypi:SuperClaude",
        ".claude",
        "pipx run --spec SuperClaude=={version} superclaude install",
        ("4.1.9", "4.3.0"),
    ),
}


class Trial:
    def __init__(self, root, framework):
        self.root, self.framework = root, framework
        self.user = root / "user"
        self.home = self.user / framework.home
        self.runs = root / "runs"
        self.runs.touch()
        self.edits = {}
        """Each added line, and the file that it was put in."""

    def call(self, words, user, folder):
        folder.mkdir(parents=True, exist_ok=True)
        env = environment(str(self.root), str(user), str(folder))
        caches = ("XDG_CACHE_HOME", "NPM_CONFIG_CACHE", "PIP_CACHE_DIR", "PIPX_HOME")
        env = {name: value for name, value in env.items() if name.upper() not in caches}
        env |= {name: str(self.root / "caches" / name) for name in caches}
        os.makedirs(env["TMPDIR"], exist_ok=True)
        how = {"stdin": subprocess.DEVNULL, "capture_output": True, "text": True}
        done = subprocess.run(words, env=env, cwd=folder, **how)
        if done.returncode not in (0, 3):
            sys.exit(f"{shlex.join(words)} failed:\n{done.stdout}{done.stderr}")
        return done.stdout

    def own_install(self, version, user):
        """What the framework's installer writes, as it would read in the trial's home."""
        home = user / self.framework.home
        words = [w.format(version=version, home=home) for w in shlex.split(self.framework.command)]
        self.call(words, user, home)
        files = read(home)
        return {p: text.replace(bytes(user), bytes(self.user)) for p, text in files.items()}

    def edit(self, version):
        """Add a line of the user's to some Markdown files: at the end, or after any line."""
        chance = random.Random(version)
        paths = sorted(path for path in read(self.home) if path.endswith(".md"))
        for n, path in enumerate(chance.sample(paths, min(EDITED_FILES, len(paths) // 3))):
            lines = (self.home / path).read_bytes().splitlines(keepends=True)
            blanks = [i + 1 for i, line in enumerate(lines) if not line.strip()]
            if lines and lines[-1].endswith(b"\n"):
                line = f"Our own rule number {n}, since {version}.\n".encode()
                lines.insert(chance.choice(blanks) if n % 2 and blanks else len(lines), line)
                (self.home / path).write_bytes(b"".join(lines))
                self.edits[line] = path

    def mosaic(self, *words):
        """Its report, how often it ran the installer, and its seconds."""
        self.runs.write_text("")
        began = time.monotonic()
        words = [MOSAIC, *words, "--home", str(self.home), "--json"]
        report = json.loads(self.call(words, self.user, self.user))
        return report, len(self.runs.read_text()), time.monotonic() - began

    def judge(self, version, report):
        """What is wrong, and the numbers of files, of edits that are live, and of open items."""
        clean, again = (self.own_install(version, self.root / f"{version}-{n}") for n in "ab")
        live, waiting = read(self.home), {item["path"] for item in report["open"]}
        edited = {p for p, text in live.items() if any(line in text for line in self.edits)}
        faults = [f"{path} is open, and nobody edited it" for path in waiting - edited]
        for line, path in self.edits.items():
            if not any(line in live[each] for each in edited):
                faults.append(f"the edit to {path} is lost")
        for path in sorted((clean.keys() | live.keys()) - waiting):
            if path not in live or path not in clean:
                faults.append(f"{path} is {'left over' if path in live else 'missing'}")
            elif not self.is_clean(live[path], clean[path], again[path]):
                faults.append(f"{path} differs from a clean install's")
        merged = sum(any(line in live[p] for p in edited - waiting) for line in self.edits)
        return faults, len(clean), merged, len(waiting)

    def is_clean(self, live, clean, again):
        """But for the edits, and for the lines in which two clean installs differ."""
        lines = [line for line in live.splitlines(keepends=True) if line not in self.edits]
        one, other = clean.splitlines(keepends=True), again.splitlines(keepends=True)
        return len(lines) == len(one) == len(other) and all(
            line == a or a != b for line, a, b in zip(lines, one, other, strict=True)
        )


def read(home):
    paths = (path for path in home.rglob("*") if path.is_file())
    files = {path.relative_to(home).as_posix(): path for path in paths}
    return {name: p.read_bytes() for name, p in files.items() if not name.startswith(MOSAICS_OWN)}


def take_through(name, framework, root):
    trial = Trial(root, framework)
    previous, *later = framework.releases
    trial.own_install(previous, trial.user)
    counting = shlex.join(["sh", "-c", 'printf . >> "$0"; exec "$@"', str(trial.runs)])
    words = ["add", framework.source, "--run", f"{counting} {framework.command}"]
    faults = []
    for version in later:
        trial.edit(previous)
        report, runs, seconds = trial.mosaic(*words, "--ref", version)
        found, files, merged, waiting = trial.judge(version, report)
        again, idle_runs, _ = trial.mosaic("upgrade")
        start = report["frameworks"][0]["from"]
        checks = {
            f"it was taken for {start}": start != previous,
            f"the installer ran {runs} times": runs > MOST_RUNS,
            "a second upgrade was no no-op": again["changed"] or idle_runs,
        }
        found += [fault for fault, is_so in checks.items() if is_so]
        cells = (name, f"{previous} to {version}", words[0], files, runs, f"{seconds:.0f}")
        print(row(*cells, len(trial.edits), merged, waiting, len(found)), flush=True)
        faults += [f"{name} {version}: {fault}" for fault in found]
        previous, words = version, ["upgrade"]
    return faults


def row(*cells):
    return f"| {' | '.join(map(str, cells))} |"


def main(names):
    columns = ("framework", "releases", "command", "files", "runs", "seconds")
    columns += ("edits", "merged", "open", "faults")
    print(row(*columns), row(*["---"] * len(columns)), sep="\n")
    faults = []
    for name in names or FRAMEWORKS:
        with tempfile.TemporaryDirectory() as root:
            faults += take_through(name, FRAMEWORKS[name], Path(root).resolve())
    sys.exit("\n".join(faults) or None)


if __name__ == "__main__":
    main(sys.argv[1:])
