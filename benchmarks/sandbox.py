"""A scratch user in which one tool is timed."""

import os
import resource
import shutil
import signal
import subprocess
import threading
import time
from dataclasses import dataclass
from pathlib import Path

import workload
from workload import Tree

STATE_PREFIXES = (".git", ".copier-answers.yml", ".cruft.json", ".mosaic", ".backup-")


@dataclass(frozen=True)
class Sample:
    wall: float
    cpu: float
    status: int
    capped: bool
    output: str


class Sandbox:
    """One tool's releases, live folder and HOME, all under `root`."""

    def __init__(self, root: Path) -> None:
        self.source, self.state = root / "src", root / "state"
        self.saved, self.live = root / "saved", self.state / "live"
        home = self.state / "home"
        for folder in (self.live, home, root / "tmp"):
            folder.mkdir(parents=True)
        self.env = workload.GIT_ENV | {
            "PATH": os.environ["PATH"],
            "LANG": "C.UTF-8",
            "HOME": str(home),  # no XDG variable is passed on, so those follow HOME
            "TMPDIR": str(root / "tmp"),
            "SRC": str(self.source),
            "DO_NOT_TRACK": "1",
        }

    def run(self, command: str, cap: float = 600) -> Sample:
        """Run `command`, killing its process group after `cap` seconds."""
        before = resource.getrusage(resource.RUSAGE_CHILDREN)
        start = time.perf_counter()
        process = subprocess.Popen(
            ["sh", "-c", command],
            cwd=self.live,
            env=self.env,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            start_new_session=True,
        )
        timer = threading.Timer(cap, os.killpg, (process.pid, signal.SIGKILL))
        timer.start()
        try:
            output, _ = process.communicate()
        finally:
            timer.cancel()
        wall = time.perf_counter() - start
        after = resource.getrusage(resource.RUSAGE_CHILDREN)
        cpu = after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime
        return Sample(wall, cpu, process.returncode, wall >= cap, output.decode(errors="replace"))

    def must(self, command: str) -> Sample:
        sample = self.run(command)
        if sample.status:
            raise RuntimeError(f"`{command}` exited {sample.status}:\n{sample.output[-2000:]}")
        return sample

    def save(self) -> None:
        shutil.copytree(self.state, self.saved, symlinks=True)

    def restore(self) -> None:
        shutil.rmtree(self.state)
        shutil.copytree(self.saved, self.state, symlinks=True)
        if (self.live / ".git").exists():
            self.must("git update-index -q --refresh")  # copying changed every inode
        self.must("sync -f .")  # so that no tool pays for flushing the copy

    def tree(self) -> Tree:
        files = (path.relative_to(self.live) for path in self.live.rglob("*") if path.is_file())
        return {
            path.as_posix(): (self.live / path).read_bytes()
            for path in files
            if not path.parts[0].startswith(STATE_PREFIXES) and path.suffix != ".version"
        }
