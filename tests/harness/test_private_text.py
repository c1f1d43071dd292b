"""A link gives git no text of the user's without their word."""

import os
import subprocess

import pytest

from story import items, write_files

PRIVATE = "I live at number 9."


@pytest.fixture
def dotfiles(installed):
    """A repository that holds Claude's global file. Only `link` is run, so PATH can have git."""
    installed.env["PATH"] = os.environ["PATH"]
    installed.append("USER.md", f"\n{PRIVATE}\n")
    folder = installed.user / "dots"
    write_files(folder, {"CLAUDE.md": "Mine.\n"})
    (installed.user / ".claude").mkdir()
    (installed.user / ".claude/CLAUDE.md").symlink_to(folder / "CLAUDE.md")
    return folder


def git(story, folder, *args):
    subprocess.run(["git", "-C", folder, *args], env=story.env, check=True, capture_output=True)


def test_a_tracked_file_takes_the_users_word_once(installed, dotfiles):
    git(installed, dotfiles, "init")
    git(installed, dotfiles, "add", "-A")
    write_files(dotfiles, {".gitignore": "CLAUDE.md\n"})  # too late: it is tracked
    message = installed.refused("link", "claude")
    assert "USER.md" in message and "mosaic link claude --allow-tracked" in message
    installed.run("link", "claude", "--allow-tracked")
    installed.run("rules", "add", "Later", "--decision", "Yes.")
    assert all(text in (dotfiles / "CLAUDE.md").read_text() for text in (PRIVATE, "Later"))


def test_a_file_that_comes_into_git_gets_no_more_until_it_is_ignored(installed, dotfiles):
    installed.run("link", "claude")
    git(installed, dotfiles, "init")
    report = installed.json("rules", "add", "Later", "--decision", "Yes.", code=3)
    assert list(items(report).values()) == ["link"]
    assert "Later" not in (dotfiles / "CLAUDE.md").read_text()
    write_files(dotfiles, {".gitignore": "CLAUDE.md\n"})
    installed.run("link", "claude")
    assert "Later" in (dotfiles / "CLAUDE.md").read_text()


def test_text_that_the_repository_has_anyway_needs_no_word(installed, dotfiles):
    git(installed, installed.user, "init")
    write_files(installed.user, {".gitignore": "USER.md\n"})
    assert "the text of USER.md." in installed.refused("link", "claude")
    write_files(installed.user, {".gitignore": None})
    installed.run("link", "claude")


def test_a_global_file_that_is_not_utf8_is_named(installed):
    write_files(installed.user, {".codex/AGENTS.md": "Café\n".encode("cp1252")})
    assert "is not UTF-8" in installed.json("link", "codex")["notes"][0]
    assert [each["kind"] for each in installed.json("doctor")["findings"]] == ["garbled-link"]
