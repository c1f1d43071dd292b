"""The one helper that builds homes and runs the real command on them."""

import json
import os
import shutil
import stat
import subprocess
import sysconfig
import tomllib
from pathlib import Path

from systems import WINDOWS, environment, program, typed

PROJECT = Path(__file__).resolve().parent.parent
MOSAIC = str(Path(sysconfig.get_path("scripts"), "mosaic.exe" if WINDOWS else "mosaic"))

_EDITOR = """import os, re, sys
path = sys.argv[-1]
with open(path, encoding="utf-8", newline="") as file:
    text = file.read()
def save(text):
    with open(path, "w", encoding="utf-8", newline="") as file:
        file.write(text)
"""


def write_files(root, files):
    """Write text or bytes by path. None deletes, and a script is made executable."""
    for name, content in files.items():
        path = root / name
        if content is None:
            path.unlink()
            continue
        data = content.encode() if isinstance(content, str) else content
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(data)
        if data.startswith(b"#!"):
            path.chmod(0o755)


def tree(root, everything=False):
    """Each path's kind, mode and content. `everything` adds mtimes and mosaic's own folders."""
    found = {}
    for path in sorted(root.rglob("*"), key=lambda path: path.parts):  # Windows would ignore case
        name = path.relative_to(root).as_posix()
        if not everything and name.startswith((".mosaic", ".backup-v")):
            continue
        info = path.lstat()
        content = None
        if path.is_symlink():
            content = os.readlink(path)
        elif path.is_file():
            content = path.read_bytes()
        found[name] = (stat.filemode(info.st_mode), content, *[info.st_mtime_ns] * everything)
    return found


def actions(report):
    return {file["path"]: file["action"] for file in report["files"]}


def items(report):
    return {item["path"]: item["kind"] for item in report["open"]}


class Story:
    """A scratch user, with a home at the usual place."""

    def __init__(self, root):
        self.root = Path(root)
        self.user = self.root / "user"
        self.user.mkdir(parents=True)
        self.home = self.user / ".config" / "mosaic"
        self.env = environment(self.user)
        self._releases = 0

    def run(self, *args, code=0, env=None, **how):
        """Run mosaic, and check its exit code (None accepts any)."""
        if "input" not in how:
            how.setdefault("stdin", subprocess.DEVNULL)
        how = {"cwd": self.root, "capture_output": True, "encoding": "utf-8", "timeout": 120} | how
        done = subprocess.run([MOSAIC, *map(str, args)], env=self.env | (env or {}), **how)
        assert "Traceback" not in done.stderr, done.stderr
        assert "safety check" not in (done.stdout or ""), done.stdout  # the net is never needed
        assert code is None or done.returncode == code, (done.returncode, done.stdout, done.stderr)
        return done

    def json(self, *args, **how):
        return json.loads(self.run(*args, "--json", **how).stdout)

    def refused(self, *args, **how):
        """Run a command that must fail and change nothing. Returns its one-line message."""
        before = tree(self.user, everything=True)
        done = self.run(*args, code=1, **how)
        assert tree(self.user, everything=True) == before
        assert done.stderr.count("\n") == 1, done.stderr
        return done.stderr

    def release(self, files):
        """Make a source folder."""
        self._releases += 1
        folder = self.root / f"release-{self._releases}"
        folder.mkdir()
        write_files(folder, files)
        return folder

    def install(self, files, *args, **how):
        return self.json("init", "--source", self.release(files), *args, **how)

    def upgrade(self, files, *args, **how):
        return self.json("upgrade", "--source", self.release(files), *args, **how)

    def become(self, monkeypatch):
        """Give this process the story's user, for calls of the API."""
        for name, value in environment(self.user).items():
            monkeypatch.setenv(name, value)

    def editor(self, script):
        """The variables for an editor that runs this Python, with its file's `path` and `text`."""
        return {"EDITOR": typed(program(self.root / "editor", _EDITOR + script, batch=True))}

    def start_from(self, fixture):
        """Make the home one of those in fixtures/."""
        folder = PROJECT / "fixtures" / fixture
        if fixture == "current":
            self.run("init")
        elif (folder / "fixture.toml").exists():
            case = tomllib.loads((folder / "fixture.toml").read_text())
            self.start_from(case["start"])
            for name in case.get("remove", []):
                (shutil.rmtree if (self.home / name).is_dir() else os.remove)(self.home / name)
            if (folder / "home").exists():
                shutil.copytree(folder / "home", self.home, dirs_exist_ok=True)
        elif fixture != "empty":
            shutil.copytree(folder, self.home)

    def write(self, files):
        write_files(self.home, files)

    def append(self, name, text):
        self.write({name: self.read(name) + text})

    def replace(self, name, old, new):
        assert old in self.read(name)
        self.write({name: self.read(name).replace(old, new)})

    def read(self, name):
        return (self.home / name).read_bytes().decode()

    def record(self):
        """The only framework, as this machine's copy of the record has it."""
        [install] = json.loads(self.read(".mosaic/local/record.json"))["frameworks"]
        return install

    def install_file(self):
        """The path of the only framework's committed record."""
        [path] = self.home.glob(".mosaic/*.install.json")
        return f".mosaic/{path.name}"

    def has(self, name):
        return os.path.lexists(self.home / name)

    def tree(self, everything=False):
        return tree(self.home, everything)


def manifest(*rules, version="1", name="acme", extra=""):
    """A manifest's text. Each rule is a dict of its keys."""
    tables = (
        "[[files]]\n" + "".join(f"{key} = {json.dumps(value)}\n" for key, value in rule.items())
        for rule in rules
    )
    return f'[framework]\nname = "{name}"\nversion = "{version}"\n{extra}\n' + "".join(tables)


def numbered(label, count=12, **changed):
    """Lines that differ from each other. `l3="x"` replaces the third."""
    return "".join(f"{changed.get(f'l{n}', f'{label} line {n}')}\n" for n in range(1, count + 1))
