"""Every fault at every point: `make torture`. Arguments choose scenes or faults by name."""

import os
import sys
import tempfile
import traceback
from collections import Counter

from safety import faults, power
from safety.scenes import SCENES, Scene, family

from story import Story

SPARSE = {"Ctrl-C": 8, "SIGTERM": 8, "EIO on a look": 4}
"""Tried at every Nth call: a signal is put off until a safe point, and looks are many."""


def sweep_faults(scene, fault):
    outcomes = Counter()
    for call, number in faults.points(scene, fault)[:: SPARSE.get(fault, 1)]:
        try:
            outcomes[faults.attempt(scene, fault, call, number)] += 1
        except Exception:
            outcomes["FAILED"] += 1
            print(f"{scene.name}, {fault} at {call} {number}:", traceback.format_exc(-2))
    return outcomes


def sweep_power(scene):
    disk = power.record(scene)
    outcomes = Counter(whole=power.sweep(scene, disk, range(len(disk.events) + 1)))
    if scene.name == "upgrade":
        noticed = [power.needs(scene, disk, barrier) for barrier in disk.barriers()]
        print(f"Taking out a group of flushes is noticed for {sum(noticed)} of {len(noticed)}")
        outcomes["FAILED"] += noticed.count(False)
        # And while it undoes itself, after its tenth rename has failed.
        disk = power.record(scene, f"--inject={family('rename')}:error=EIO:when=10")
        outcomes["whole"] += power.sweep(scene, disk, range(len(disk.events) + 1), ends="old")
    return outcomes


def main(chosen):
    kinds = [*faults.FAULTS, "power cut"]
    total = Counter()
    for name in [name for name in SCENES if name in chosen] or SCENES:
        # In memory, since no fault here depends on the disk being real.
        with tempfile.TemporaryDirectory(dir="/dev/shm") as folder:
            scene = Scene(Story(folder), name)
            for kind in [kind for kind in kinds if kind in chosen] or kinds:
                found = sweep_power(scene) if kind == "power cut" else sweep_faults(scene, kind)
                print(f"{name:10} {kind:17} {found.total():5}  {dict(found)}", flush=True)
                total += found
    print(f"{total.total()} faults, {total['FAILED']} failed, {sum(os.times()[:4]):.0f} s of CPU")
    return bool(total["FAILED"])


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
