"""The README's and the quick start's commands work as written, and links lead somewhere."""

import os
import re
import subprocess

import pytest

from story import MOSAIC, PROJECT, write_files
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
    make_targets, legacy, others, service = shell_blocks("README.md")
    for line in make_targets.splitlines():
        assert f"\n{line.split()[1]}:" in (PROJECT / "Makefile").read_text()
    story.start_from("customised")
    before = story.tree()
    assert "Never deploy on a Friday afternoon." in run_shell(story, legacy)
    assert story.tree() == before

    source = story.release({"skills/plan/SKILL.md": "Plan.\n"})
    run_shell(story, others.replace("gh:obra/superpowers", f"'{source}'"))
    assert (story.user / ".claude/skills/plan/SKILL.md").exists()
    write_files(story.root, {"usr/share/acme/config/acme.conf": "port 80\n"})
    run_shell(story, service.replace(" /", " ./"))
    assert os.listdir(story.root / "etc/acme") == ["acme.conf"]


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


def anchors(page):
    headings = re.findall(r"(?m)^#+ (.*)", page.read_text(encoding="utf-8"))
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_links_lead_somewhere():
    broken, reached = [], set()
    pages = list(PROJECT.glob("docs/**/*.md"))
    for page in [PROJECT / "README.md", PROJECT / "CHANGELOG.md", *pages]:
        prose = re.sub(r"(?s)```.*?```|`[^`\n]*`", "", page.read_text(encoding="utf-8"))
        for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
            target = (page.parent / path).resolve() if path else page
            if not target.exists() or (anchor and anchor not in anchors(target)):
                broken.append(f"{page.name} links to {path}#{anchor}")
            if page.name == "README.md":
                reached.add(target)
    assert broken == []
    assert [page for page in pages if page.resolve() not in reached] == []
