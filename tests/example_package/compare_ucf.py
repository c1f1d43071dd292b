"""Change each setting of the example package's files alone, and upgrade with mosaic and with ucf.

Run by `make compare-ucf`. It fails if mosaic gets a file wrong.
"""

import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
import tomllib
from collections import Counter
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from example_package.releases import RELEASES

MOSAIC = Path(sys.executable).with_name("mosaic")
SETTINGS = {
    "nginx.conf": (r"(?m)^(\t?)(?:# )?(?P<key>[a-z_]+) [^;{\n]*;.*$", r"\1\g<key> 4242;"),
    "postgresql.conf": (r"(?m)^#?(?P<key>[A-Za-z_]+) = .*$", r"\g<key> = 4242"),
}
VERDICTS = ("right", "asks", "wrong")


class Upgrade(NamedTuple):
    name: str
    base: str
    new: str
    steps: list

    def edits(self):
        """Each edited file, with the settings that must be in force after the upgrade."""
        pattern, form = SETTINGS[self.name]
        for found in re.finditer(pattern, self.base):
            mine = self.base[: found.start()] + found.expand(form) + self.base[found.end() :]
            ((depth, key, value),) = in_force(mine) - in_force(self.base)
            for step in self.steps:
                if (step.get("from") or step["key"]).split(".")[-1] == key:
                    *blocks, key = step.get("to", "").split(".")
                    depth = len(blocks)
            # The edit takes the place of the line that it changed, or else of the release's value.
            was = [each[1:] for each in in_force(self.base) - in_force(mine)]
            theirs = in_force(self.new)
            rivals = [each for each in theirs if each[:2] == (depth, key)]
            replaced = [each for each in rivals if each[1:] in was] or rivals
            yield mine, theirs - Counter(replaced) + Counter([(depth, key, value)] if key else [])


def in_force(text):
    """The depth, key and value of each line that is no comment."""
    found, depth = Counter(), 0
    for line in text.splitlines():
        if words := line.partition("#")[0].replace("=", " ").split():
            found[depth, words[0], " ".join(words[1:])] += 1
            depth += line.rstrip().endswith("{") - (words == ["}"])
    return found


def with_mosaic(upgrade, edited, scratch):
    """Each result, or None where it asks. All the edits are files of one home."""
    paths = [f"{number}/{upgrade.name}" for number in range(len(edited))]
    tables = (step | {"path": path} for path in paths for step in upgrade.steps)
    steps = ",".join(
        "{" + ",".join(f"{key}={json.dumps(value)}" for key, value in table.items()) + "}"
        for table in tables
    )
    home = scratch / "home"

    def add(version, text, migrations):
        manifest = (
            f'[framework]\nname = "x"\nversion = "{version}"\nmigrations = "m"\n[[layers]]\n'
            f'name = "x"\nversion = {version}\n[[files]]\npath = "./"\nsource = "files/"\n'
        )
        files = {f"files/{path}": text for path in paths}
        write(scratch / "source", files | {"mosaic.toml": manifest, "m/.keep": "", **migrations})
        command = [MOSAIC, "add", scratch / "source", "--home", home, "--json"]
        done = subprocess.run(command, capture_output=True, env={"HOME": str(scratch)})
        assert done.returncode in (0, 3), done
        return {item["path"] for item in json.loads(done.stdout)["open"]}

    add(1, upgrade.base, {})
    write(home, dict(zip(paths, edited, strict=True)))
    waiting = add(2, upgrade.new, {"m/x/2.toml": f'release = "2"\nsteps = [{steps}]\n'})
    assert waiting <= set(paths), waiting
    return [None if path in waiting else (home / path).read_text() for path in paths]


def with_mosaic_alone(upgrade, edited, scratch):
    return with_mosaic(upgrade._replace(steps=[]), edited, scratch)


def with_ucf(upgrade, edited, scratch):
    shipped, live, state = scratch / "shipped", scratch / "live", scratch / "state"
    state.mkdir()
    shipped.write_text(upgrade.base)
    ucf(shipped, live, state)
    shutil.copytree(state, scratch / "first")
    shipped.write_text(upgrade.new)
    for mine in edited:
        shutil.copytree(scratch / "first", state, dirs_exist_ok=True)
        live.write_text(mine)
        yield live.read_text() if ucf(shipped, live, state) else None


def ucf(shipped, live, state):
    """Stand in for debconf, and an admin who picks the three-way merge. False if that fails."""
    answers = ["keep_current", "merge_threeway"]
    with subprocess.Popen(
        ["ucf", "--three-way", "--debconf-ok", "--state-dir", state, shipped, live],
        env={"PATH": os.environ["PATH"], "DEBIAN_HAS_FRONTEND": "1"},
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        text=True,
    ) as process:
        for command in process.stdout:
            reply = answers.pop() if command.startswith("GET ") else "ok"
            print(0, reply, file=process.stdin, flush=True)
    assert process.returncode == 0
    return bool(answers)


def write(folder, files):
    for path, text in files.items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_text(text)


TOOLS = {"mosaic": with_mosaic, "mosaic, no steps": with_mosaic_alone, "ucf": with_ucf}


def compare(project, old, new):
    name = f"{project}.conf"
    steps = tomllib.loads(new.migrations(project).get(new.number, "steps = []"))["steps"]
    upgrade = Upgrade(name, old.files(project)[name], new.files(project)[name], steps)
    edited, wanted = zip(*upgrade.edits(), strict=True)
    counts = {}
    for tool, run in TOOLS.items():
        with tempfile.TemporaryDirectory() as scratch:
            counts[tool] = Counter(
                "asks" if result is None else "right" if in_force(result) == right else "wrong"
                for result, right in zip(run(upgrade, edited, Path(scratch)), wanted, strict=True)
            )
    label = f"{project} {getattr(old, project)} to {getattr(new, project)}"
    cells = (" / ".join(str(each[verdict]) for verdict in VERDICTS) for each in counts.values())
    print("", label, len(edited), *cells, "", sep=" | ", flush=True)
    return counts["mosaic"]["wrong"]


if __name__ == "__main__":
    if os.geteuid() != 0:
        sys.exit("ucf changes files only for root: use sudo.")
    print(f"Each cell is {' / '.join(VERDICTS)}.")
    print("", "upgrade", "edits", *TOOLS, "", sep=" | ")
    pairs = [(project, *pair) for project in ("nginx", "postgresql") for pair in pairwise(RELEASES)]
    sys.exit("mosaic got a file wrong." if sum(compare(*each) for each in pairs) else 0)
