"""The README's and the quick start's commands work as written, and links lead somewhere."""

import os
import re
import subprocess

import pytest

from story import MOSAIC, PROJECT
from systems import WINDOWS


def run_shell(story, script):
    if WINDOWS:
        pytest.skip("it runs a script for sh")
    env = story.env | {"PATH": os.path.dirname(MOSAIC) + os.pathsep + story.env["PATH"]}
    how = {"stdin": subprocess.DEVNULL, "capture_output": True, "encoding": "utf-8"}
    done = subprocess.run(["sh", "-ec", script], cwd=story.root, env=env, **how)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def shell_blocks(page):
    return re.findall(r"```sh\n(.*?)```", (PROJECT / page).read_text(), re.DOTALL)


def test_the_demo(story):
    printed = run_shell(story, f"sh '{PROJECT}/docs/demo.sh'")
    unreviewed, reviewed = printed.split("# Do it.")[1].split("# Review the old text")
    assert "integer cents" in unreviewed and "without review" in unreviewed
    assert "integer cents" in reviewed and "without review" not in reviewed
    assert printed.endswith("\nEvery byte is back.\n")


def test_the_readme(story):
    make_targets, *commands = shell_blocks("README.md")
    for line in make_targets.splitlines():
        assert f"\n{line.split()[1]}:" in (PROJECT / "Makefile").read_text()
    story.start_from("customised")
    before = story.tree()
    assert "Never deploy on a Friday afternoon." in run_shell(story, "".join(commands))
    assert story.tree() == before


def test_the_quick_start(story):
    printed = run_shell(story, "".join(shell_blocks("docs/quick-start.md")))
    assert "policy/standards-overrides.md" in printed
    assert story.read("constitution/STANDARDS.md").endswith("- Every HTTP client sets a timeout.\n")


def test_the_company_guide(story):
    (story.user / ".gitconfig").write_text("[user]\nname = Sam\nemail = sam@example.invalid\n")
    printed = run_shell(story, "".join(shell_blocks("docs/guides/company.md")))
    assert "review-approvals 1 -> 2" in printed
    assert "- review-approvals: 2 (`organisation/" in (story.user / ".claude/CLAUDE.md").read_text()


def test_the_sharing_guide(story):
    (story.user / ".gitconfig").write_text("[user]\nname = Sam\nemail = sam@example.invalid\n")
    printed = run_shell(story, "".join(shell_blocks("docs/guides/sharing.md")))
    assert ".agents/SOUL.md" in printed and "USER.md" not in printed and "/local/" not in printed


def test_links_lead_somewhere():
    for page in [PROJECT / "README.md", PROJECT / "CHANGELOG.md", *PROJECT.glob("docs/**/*.md")]:
        prose = re.sub(r"(?s)```.*?```|`[^`\n]*`", "", page.read_text())
        for target in re.findall(r"\]\((?!https?:)([^)#]+)", prose):
            assert (page.parent / target).exists(), f"{page.name} links to {target}"
