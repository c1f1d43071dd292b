"""Time mosaic and the package managers for agents' files on one local pack of skills.

    python benchmarks/skills.py [RUNS]

Each tool installs the pack into a project. The user edits one skill, the pack changes in place, and
the tool's upgrade is timed. The tools take turns, so that all meet the same load. One that is not
on PATH is named and left out. The exit code is 1 if mosaic leaves a wrong file.
"""

import shutil
import statistics
import sys
import tempfile
from pathlib import Path

import workload
from sandbox import Sandbox

APM_MANIFEST = {"apm.yml": b"name: pack\nversion: 1.0.0\n"}
SKILLS_ADD = 'skills add "$SRC" --agent claude-code --skill "*" --copy --yes'
TOOLS = {  # how each installs, and how it upgrades
    "mosaic": ('mosaic add "$SRC" --home .claude', "mosaic upgrade --home .claude"),
    "napoln": (
        'for skill in "$SRC"/skills/*; do napoln add "$skill" --project --agents claude-code; done',
        "napoln upgrade --project",
    ),
    "skills": (SKILLS_ADD, SKILLS_ADD),
    "apm": ('apm install "$SRC" --target claude', "apm install --target claude"),
}


def time_upgrade(name, pack):
    """Wall seconds, and the verdict. It installs afresh, since apm refuses a copied project."""
    install, upgrade = TOOLS[name]
    with tempfile.TemporaryDirectory() as scratch:
        box = Sandbox(Path(scratch))
        workload.write_tree(box.source, pack.v1 | APM_MANIFEST)
        box.must(install)
        workload.apply_edits(box.live / ".claude", pack.edits)
        workload.write_tree(box.source, dict(pack.v2.items() - pack.v1.items()))
        box.must("sync -f .")  # so that no tool pays for flushing the install
        return box.must(upgrade).wall, judge(box, pack)


def judge(box, pack):
    """What became of the edited skill, and how many other files are wrong."""
    live, expected, edited = box.tree(), pack.expected(), pack.edits[0]
    text = live.get(f".claude/{edited.path}", b"")
    if text == expected.pop(edited.path):
        fate = "merged"
    else:
        fate = "not improved" if edited.text.encode() in text else "edit lost"
    return fate, sum(live.get(f".claude/{path}") != data for path, data in expected.items())


def main():
    runs, pack = int([*sys.argv[1:], 5][0]), workload.skill_pack()
    names = [name for name in TOOLS if shutil.which(name)]
    rounds = [{name: time_upgrade(name, pack) for name in names} for _ in range(runs)]
    walls = {name: statistics.median(each[name][0] for each in rounds) for name in names}
    verdicts = {name: verdict for name, (_, verdict) in rounds[-1].items()}
    print(f"50 skills; wall seconds, median of {runs}\n")
    print("| tool | upgrade | time / mosaic's | the edited skill | other wrong files |")
    print("|---|---|---|---|---|")
    for name in TOOLS:
        if name in names:
            ratio, (fate, wrong) = walls[name] / walls["mosaic"], verdicts[name]
            print(f"| {name} | {walls[name]:.3f} | {ratio:.2f} | {fate} | {wrong} |")
        else:
            print(f"| {name} | not on PATH | | | |")
    if verdicts["mosaic"] != ("merged", 0):
        raise SystemExit("Wrong result: mosaic")


if __name__ == "__main__":
    main()
