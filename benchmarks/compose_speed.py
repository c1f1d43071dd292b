"""Time `compose-contract` against `python -c "import click"`. The target is 2.5 times at most.

The two run in turn, and the figure is the ratio of their median CPU times, so that a busy machine
moves it little. Exits 1 if a home with a target misses it.
"""

import os
import resource
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

TARGET = 2.5
ROUNDS = 30
MOSAIC = str(Path(sys.executable).with_name("mosaic"))

PROSE = "# Topic\n\n" + "- Keep the change small, and say why in the commit's body.\n" * 15
LEGAL = "- test-coverage: 90\n- Under [gate.merge], the coordinating agent may merge.\n"
RULE = "### Rule {0} — Case {0}\n\n- **Decision:** Take main's side.\n- **Governs:** [gate.ci]\n\n"


def policy(count: int) -> dict[str, str]:
    """Files of 1 KB. One in ten sets a setting and names a clause."""
    return {f"policy/{n}.md": PROSE + LEGAL * (n % 10 == 0) for n in range(count)}


HOMES: dict[str, tuple[dict[str, str], bool]] = {
    "fresh": ({}, True),
    "5 policy files": (policy(5), True),
    "20 rules, a bound framework": (
        {
            "policy/rules.md": "## Rules\n\n" + "".join(RULE.format(n) for n in range(1, 21)),
            "SOUL.md": "---\nframework: engineer\n---\n# Persona\n",
        },
        True,
    ),
    "200 policy files": (policy(200), True),
    "2,000 policy files": (policy(2000), False),
}


def cpu_time(command: list[str], env: dict[str, str]) -> float:
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    subprocess.run(command, env=env, stdout=subprocess.DEVNULL, check=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def measure(files: dict[str, str]) -> tuple[float, float]:
    with tempfile.TemporaryDirectory() as user:
        env = {"HOME": user, "PATH": os.environ["PATH"]}
        cpu_time([MOSAIC, "init"], env)
        for name, text in files.items():
            path = Path(user, ".config/mosaic", name)
            path.parent.mkdir(exist_ok=True)
            path.write_text(text, encoding="utf-8")
        commands = [sys.executable, "-c", "import click"], [MOSAIC, "compose-contract", "claude"]
        rounds = [[cpu_time(command, env) for command in commands] for _ in range(ROUNDS)]
    click, compose = map(statistics.median, zip(*rounds, strict=True))
    return click, compose


def main() -> int:
    missed = False
    print(f"{'home':30}{'import click':>14}{'compose':>12}{'ratio':>8}")
    for name, (files, has_target) in HOMES.items():
        click, compose = measure(files)
        over = has_target and compose > TARGET * click
        missed |= over
        figures = f"{click * 1000:11.1f} ms{compose * 1000:9.1f} ms{compose / click:8.2f}"
        print(f"{name:30}{figures}{'  over the target' * over}")
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
