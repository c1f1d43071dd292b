"""Faults that people have met when other tools upgraded their files."""

import os
import shutil
import sys

import pytest

from story import actions, items, manifest, numbered, tree
from systems import needs_modes

DOC = numbered("doc")
OTHER = {"other.md": numbered("other")}


def test_init_again_asks_nothing_and_resets_nothing(story):
    story.run("init", "--set", "agent_name=Robin", "--set", "user_name=Sam")
    story.append("SOUL.md", "\nBe brief.\n")
    story.append("TOOLS.md", "\nMy notes.\n")
    before, record = story.tree(), story.record()

    assert story.json("init")["files"] == []
    shutil.rmtree(story.home / ".mosaic")
    assert story.json("init", env={"PATH": "/nowhere"})["files"] == []

    assert story.tree() == before
    assert story.record()["answers"] == record["answers"]


def test_the_users_own_files_in_owned_and_retired_folders_always_stay(story):
    story.start_from("legacy/v1")
    own = {"rails/git/mine.sh": "#!/bin/sh\n", "guides/MINE.md": "a\n", "templates/mine.md": "b\n"}
    story.write(own)
    for command in ("upgrade", "doctor --yes", "rollback", "upgrade", "uninstall"):
        waits_for_review = command not in ("rollback", "uninstall")
        story.run(*command.split(), code=3 if waits_for_review else 0)
        assert {name: story.read(name) for name in own} == own
    assert not list(story.home.glob(".backup-*/**/mine.*"))


def test_a_removal_alone_is_listed_and_done(story):
    story.install({"old/a.md": DOC} | OTHER)
    source = story.release(OTHER)
    preview = story.json("upgrade", "--source", source, "--dry-run")
    assert "old/a.md" in story.run("upgrade", "--source", source, "--dry-run").stdout
    report = story.json("upgrade", "--source", source)
    assert actions(report) == {"old/a.md": "remove"}
    assert preview | {"dry_run": False, "snapshot": report["snapshot"]} == report
    assert list(story.tree()) == ["other.md"]


@pytest.mark.parametrize("mine", [{}, {"l2": "mine"}])
def test_a_rename_takes_the_edits_along(story, mine):
    story.install({"a.md": DOC})
    story.write({"a.md": numbered("doc", **mine)})
    (file,) = story.upgrade({"sub/b.md": numbered("doc", l11="new")})["files"]
    assert (file["from"], file["path"]) == ("a.md", "sub/b.md")
    assert not story.has("a.md")
    assert story.read("sub/b.md") == numbered("doc", l11="new", **mine)


def test_a_rename_onto_the_users_name_keeps_both_until_the_name_is_free(story):
    story.install({"a.md": DOC})
    story.write({"a.md": numbered("doc", l2="mine"), "b.md": "my own\n"})
    assert items(story.upgrade({"b.md": numbered("doc", l11="new")}, code=3)) == {"b.md": "taken"}
    assert (story.read("a.md"), story.read("b.md")) == (numbered("doc", l2="mine"), "my own\n")
    assert not story.json("upgrade", code=3)["changed"]

    story.write({"b.md": None})
    story.run("upgrade")
    assert story.read("b.md") == numbered("doc", l2="mine", l11="new")


def test_a_file_may_become_a_folder_and_back(story):
    story.install({"a": DOC} | OTHER)
    story.upgrade({"a/b.md": "inside\n"} | OTHER)
    assert story.read("a/b.md") == "inside\n"
    story.upgrade({"a": DOC} | OTHER)
    assert story.read("a") == DOC


def test_deleted_files_stay_deleted_unless_the_framework_needs_them(story):
    story.run("init")
    fresh = story.tree()
    story.write({"TOOLS.md": None, "SOUL.md": None, "AGENTS.md": None})
    assert actions(story.json("upgrade")) == {"AGENTS.md": "add"}
    story.run("restore", "TOOLS.md", story.home / "SOUL.md")
    assert story.tree() == fresh


def test_each_of_three_edits_is_merged_or_in_a_conflict(story):
    story.install({"a.md": DOC})
    mine = numbered("doc", l1="first", l6="beside", l12="last")
    story.write({"a.md": mine})
    report = story.upgrade({"a.md": numbered("doc", l7="upstream")}, code=None)
    merged = numbered("doc", l1="first", l6="beside", l7="upstream", l12="last")
    assert story.read("a.md") == (mine if items(report) else merged)


def test_a_conflict_stays_current_through_two_releases_and_a_rename(story):
    story.install({"a.md": DOC})
    story.write({"a.md": numbered("doc", l2="mine")})
    story.upgrade({"a.md": numbered("doc", l2="theirs")}, code=3)
    story.upgrade({"a.md": numbered("doc", l2="theirs", l8="second")}, code=3)
    report = story.upgrade({"b.md": numbered("doc", l2="theirs", l8="second", l11="third")}, code=3)
    assert items(report) == {"b.md": "conflict"}
    assert story.read("b.md") == numbered("doc", l2="mine")

    story.replace("b.md", "doc line 5", "later")
    story.run("resolve", "b.md", "--mine")
    assert story.read("b.md") == numbered("doc", l2="mine", l5="later", l8="second", l11="third")


def test_underlined_headings_and_quoted_markers_are_ordinary_text(story):
    opening = "Title\n=======\n\n```\n<<<<<<< ours\n=======\n>>>>>>> theirs\n```\n\n"
    story.install({"a.md": opening + DOC})
    story.write({"a.md": opening + numbered("doc", l2="mine")})
    assert actions(story.upgrade({"a.md": opening + numbered("doc", l11="new")})) == {
        "a.md": "merge"
    }


@pytest.mark.parametrize(
    "command",
    [
        "init",
        "upgrade",
        "doctor",
        "resolve --all --new",
        "restore TOOLS.md",
        "rollback",
        "uninstall",
        "link claude",
        "unlink claude",
    ],
)
@pytest.mark.parametrize("start", ["empty", "tools-conflicts", "upgraded"])
def test_a_dry_run_touches_nothing(story, start, command):
    story.start_from("tools-conflicts" if start == "upgraded" else start)
    if start == "upgraded":
        story.run("upgrade", code=3)
    before = tree(story.root, everything=True)
    done = story.run(*command.split(), "--dry-run", code=None)
    assert tree(story.root, everything=True) == before
    assert (
        done.returncode
        == story.run(*command.split(), *["--yes"] * (command == "doctor"), code=None).returncode
    )


def questions(*tables):
    rules = {"path": "a.md", "owner": "generated"}, {"path": "me.md", "owner": "user"}
    asked = "".join(f"[[questions]]\n{table}\n" for table in tables)
    return {
        "mosaic.toml": manifest(*rules, extra=asked),
        "a.md": "Hi {{ name }}\n",
        "me.md": "I am {{name}}\n",
    }


NAME = 'key = "name"\ndefault = "you"'


def test_a_new_question_never_waits_on_a_pipe(story):
    story.install(questions(NAME))
    reader, writer = os.pipe()
    story.upgrade(questions(NAME, 'key = "city"\ndefault = "Oslo"'), stdin=reader)
    source = story.release(questions(NAME, 'key = "team"'))
    assert "--set team=VALUE" in story.refused("upgrade", "--source", source, stdin=reader)
    os.close(reader), os.close(writer)


def test_a_changed_answer_is_rendered_again_but_not_into_the_users_file(story):
    story.install(questions(NAME))
    report = story.json("upgrade", "--set", "name={{ home }} $(x) \\1")
    assert (story.read("a.md"), story.read("me.md")) == ("Hi {{ home }} $(x) \\1\n", "I am you\n")
    assert "mosaic restore me.md" in report["notes"][0]


def test_a_missing_or_unknown_answer_stops_before_any_write(story):
    assert "{{ name }}" in story.refused("init", "--source", story.release(questions()))
    assert "nmae" in story.refused(
        "init", "--source", story.release(questions(NAME)), "--set", "nmae=x"
    )


def test_tools_are_detected_once_and_again_on_request(story):
    story.run("init")
    assert shutil.which("git") in story.read("TOOLS.md")
    short_path = {"PATH": os.path.dirname(sys.executable)}
    assert not story.json("upgrade", env=short_path)["changed"]
    assert actions(story.json("upgrade", "--detect", env=short_path)) == {"TOOLS.md": "update"}


def test_nothing_but_git_sources_needs_another_program(story):
    story.start_from("tools-merges")
    story.env["PATH"] = "/nowhere"
    for command in (
        "upgrade",
        "status",
        "diff",
        "doctor",
        "history",
        "compose-contract pi",
        "rollback",
    ):
        story.run(*command.split())


def test_an_old_flat_file_put_back_is_named_and_migrates_nothing(story):
    story.start_from("edited-standards")
    flat = {name: story.read(name) for name in ("STANDARDS.md", ".framework-version")}
    story.run("upgrade")
    story.write(flat)
    assert not story.json("upgrade")["changed"]
    findings = story.json("doctor", code=3)["findings"]
    assert {f["path"] for f in findings if f["kind"] == "shadow"} == set(flat)


@pytest.mark.parametrize("start", ["legacy/v2", "edited-agents"])
def test_the_old_law_put_back_over_the_loader_is_replaced_and_not_lifted_again(story, start):
    story.start_from(start)
    old = story.read("AGENTS.md")
    story.run("upgrade")
    after = story.tree()
    story.write({"AGENTS.md": old})
    story.run("upgrade")
    assert story.tree() == after


@needs_modes
def test_the_executable_bit_follows_the_release_and_the_users_mode_stays(story):
    story.install({"a.sh": DOC})
    (story.home / "a.sh").chmod(0o640)
    source = story.release({"a.sh": DOC})
    (source / "a.sh").chmod(0o755)
    story.run("upgrade", "--source", source)
    assert story.tree()["a.sh"][0] == "-rwxr-x---"


def test_an_edit_that_keeps_size_and_mtime_is_seen(story):
    story.install({"a.md": DOC})
    before = (story.home / "a.md").stat()
    story.replace("a.md", "doc line 2", "own line 2")
    os.utime(story.home / "a.md", ns=(before.st_atime_ns, before.st_mtime_ns))
    story.upgrade({"a.md": numbered("doc", l11="new")})
    assert story.read("a.md") == numbered("doc", l2="own line 2", l11="new")


def test_a_home_can_be_moved(story):
    story.start_from("customised")
    before = story.tree()
    story.run("upgrade")
    moved = story.home.rename(story.root / "moved")
    assert not story.json("upgrade", "--home", moved)["changed"]
    story.run("rollback", env={"MOSAIC_HOME": str(moved)})
    assert tree(moved) == before


@pytest.mark.parametrize("old", ["b/e", "b/c/e"])
def test_a_file_takes_the_name_of_its_own_folder(story, old):
    story.install({old: numbered("e"), "b/dropped": "gone\n", "x": "x\n"})
    story.append(old, "mine\n")
    before = story.tree()
    story.upgrade({"b": numbered("e", l2="two"), "x": "x\n"})
    assert story.read("b") == numbered("e", l2="two") + "mine\n"
    story.run("rollback")
    assert story.tree() == before


def test_it_waits_while_the_user_has_a_file_in_that_folder(story):
    story.install({"b/e": numbered("e"), "x": "x\n"})
    story.write({"b/own": "mine\n"})
    assert items(story.upgrade({"b": numbered("e"), "x": "x\n"}, code=3)) == {"b": "blocked"}
    story.refused("resolve", "b", "--new")
    story.write({"b/own": None})
    story.run("resolve", "b", "--new")
    assert story.read("b") == numbered("e")


def test_a_file_waiting_to_move_is_parked_when_the_framework_takes_its_path(story):
    rules = {"path": "./"}, {"path": "a.md", "owner": "framework"}
    story.install({"mosaic.toml": manifest(rules[0]), "a.md": DOC})
    story.write({"a.md": (mine := numbered("doc", l2="mine")), "b.md": "my own\n"})
    story.upgrade({"mosaic.toml": manifest(rules[0]), "b.md": DOC}, code=3)

    report = story.upgrade({"mosaic.toml": manifest(*rules), "a.md": "law\n", "b.md": DOC}, code=3)

    assert items(report) == {"b.md": "taken", ".review/a.md.parked": "parked"}
    assert story.read(".review/a.md.parked") == mine
    story.run("resolve", "b.md", "--new", code=3)
    assert (story.read("a.md"), story.read("b.md")) == ("law\n", DOC)
