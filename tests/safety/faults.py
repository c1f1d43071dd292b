"""Faults in the real process, put there by strace at each call that changes the disk."""

import random
import re
from collections import Counter

from safety.scenes import strace

CALLS = (
    "/^(open|mkdir|rename|link|symlink|unlink|f?chmod|fchown)(at|at2)?$"
    ",/^(write|rmdir|ftruncate|fsync|syncfs|fsetxattr)$"
)
LOOKS = "/^(newfstatat|l?stat|statx)$"
FAULTS = {
    "kill": "signal=KILL:when={}",
    "ENOSPC": "error=ENOSPC:when={}",
    "EIO": "error=EIO:when={}",
    "EIO from then on": "error=EIO:when={}+",
    "EIO on a look": "error=EIO:when={}",
    "Ctrl-C": "signal=INT:when={}",
    "SIGTERM": "signal=TERM:when={}",
}


def points(scene, fault):
    """Each call that changes the disk, as its name and its number among those of that name."""
    calls = LOOKS if fault == "EIO on a look" else CALLS
    traces = vars(scene).setdefault("traces", {})
    if calls not in traces:
        scene.reset()
        _, traces[calls] = strace(scene.story, scene.args, "-y", f"--trace={calls}")
    counts, found = Counter(), []
    for line in traces[calls]:
        call = line.partition("(")[0]
        counts[call] += 1
        only_reads = call.startswith("open") and "O_CREAT" not in line
        if str(scene.story.user) in line and not only_reads and not re.match(r"write\([12]<", line):
            found.append((call, counts[call]))
    if fault == "EIO from then on":  # the calls that undoing needs too
        return [point for point in found if point[0].startswith(("rename", "fsync", "syncfs"))]
    return found


def attempt(scene, fault, call, number):
    """Run with one fault, and check all that is promised. Returns the outcome."""
    scene.reset()
    inject = f"--inject={call}:{FAULTS[fault].format(number)}"
    faster = ("-f", "--seccomp-bpf") if "error" in inject else ()  # it would drop a signal
    done, trace = strace(scene.story, scene.args, f"--trace={call}", inject, *faster)
    assert any("INJECTED" in line or "SIG" in line for line in trace), "the fault was not met"
    if fault == "kill":
        with scene.aside():
            scene.check_edits_survive(random.Random(f"{call}{number}"))
    finished = done.returncode == scene.code
    if done.returncode == 1:
        assert done.stderr.strip().count("\n") == 0, done.stderr
    if fault != "kill":
        assert finished or done.returncode == 1
    if fault in ("ENOSPC", "EIO") and not finished and scene.name != "recovery":
        assert "Nothing was changed" in done.stderr
        assert scene.picture(strict=True) == scene.untouched
    outcome = scene.check_whole()
    if finished:
        assert outcome == "new"
    elif "Nothing was changed" in done.stderr and scene.name != "recovery":
        assert outcome == "old"
    if outcome == "old" and fault == "kill":
        scene.check_rerun()
    return outcome
