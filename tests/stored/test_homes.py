"""Homes in each format, each with one feature, as the release of that format left them.

Never regenerate one. Each file in `format-N/` holds the `files` under a made-up root, the name of
a `snapshot`, and the user's files `before` the run that made it.
"""

import json
import re
import shutil

import pytest

from mosaic_install.home.codec.effects import dump_index, parse_index
from mosaic_install.home.codec.history import dump_head, dump_run, parse_head, parse_run
from mosaic_install.home.codec.journal import dump_journal, load_journal
from mosaic_install.home.site import Site
from stored.homes import load, tag_release, unpack

from story import items, tree
from systems import WINDOWS, delete

OPEN_ITEMS = {
    "claimed": {},
    "answers": {},
    "filled": {},
    "git": {},
    "keys": {"b.toml": "conflict"},
    "links": {},
    "parked": {"review/bin/run.sh": "parked", "review/law.md": "parked"},
    "pruned": {},
    "several": {"old.md": "retired", "review.md": "clash"},
    "symlinks": {},
    "unfinished": {},
    "waiting": {
        "blocked.md": "blocked",
        "conflict.md": "conflict",
        "old.sh": "leftover",
        "run.sh": "script",
        "taken.md": "taken",
        "unknown.md": "unknown-base",
    },
    "waiting-move": {"new.md": "taken"},
}


def open_home(story, name):
    stored = load(name)
    unpack(story, stored["files"])
    if name == "git":
        for number in (1, 2):
            tag_release(story.root / "repository", number)
    return stored


def users_files(story):
    """Without mosaic's own files, or the hash of a linked block, which names the home."""
    return {
        path: (mode, re.sub(rb"begin \w{8}", b"", text) if isinstance(text, bytes) else text)
        for path, (mode, text) in tree(story.user).items()
        if "/.mosaic" not in path and "/.backup-v" not in path and not path.startswith(".cache")
    }


def change_source(story, name, old, new):
    path = story.root / "source" / name
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))


@pytest.mark.parametrize("name", OPEN_ITEMS)
def test_it_opens_verifies_and_rolls_back(story, name):
    stored = open_home(story, name)
    assert items(story.json("status", code=None)) == OPEN_ITEMS[name]
    story.run("history", "--verify")
    done = story.run("rollback", stored["snapshot"], code=None)
    assert done.returncode in (0, 3), done.stderr
    story.run("history", "--verify")
    rolled_back = users_files(story)
    delete(story.user)
    story.user.mkdir()
    unpack(story, stored["before"])
    assert rolled_back == users_files(story)


def without(later_key, data):
    fields = json.loads(data)
    del fields[later_key]
    return json.dumps(fields).encode() + b"\n"


@pytest.mark.parametrize("name", OPEN_ITEMS)
def test_the_codecs_write_the_bytes_that_they_read(story, name):
    unpack(story, load(name)["files"])
    local = story.home / ".mosaic/local"
    for path in local.glob("history/*"):
        assert without("role", dump_run(parse_run(path.read_bytes()))) == path.read_bytes()
    for path in story.home.glob(".backup-v*/.mosaic/snapshot.json"):
        assert dump_index(parse_index(path.read_bytes())) == path.read_bytes()
    head = (local / "head.json").read_bytes()
    assert without("roles", dump_head(parse_head(json.loads(head)))) == head
    if name == "unfinished":
        assert dump_journal(load_journal(Site(str(story.home)))) == (local / "journal").read_bytes()


def test_a_git_source_is_remembered(story):
    open_home(story, "git")
    tag_release(story.root / "repository", 3)
    story.run("upgrade")
    assert story.read("notes.md") == "release 3\n\nb\n\nc\nmine\n"


@pytest.mark.skipif(WINDOWS, reason="the stored links are paths of Linux")
def test_linked_blocks_are_refreshed_and_removed(story):
    open_home(story, "links")
    change_source(story, "law.md", "Rule 2", "Rule 3")
    story.run("upgrade")
    assert "Rule 3" in (story.user / ".codex/AGENTS.md").read_text()
    story.run("uninstall")
    assert (story.user / ".claude/CLAUDE.md").read_text() == "My own words.\n"
    assert not (story.user / ".codex").exists()


def test_symlinked_files_are_upgraded_through_their_links(story):
    open_home(story, "symlinks")
    change_source(story, "a.md", "better", "best")
    story.run("upgrade")
    text = (story.user / "dotfiles/a.md").read_text()
    assert text.startswith("best\n") and text.endswith("mine\n")


def test_parked_files_are_put_back(story):
    open_home(story, "parked")
    story.run("resolve", "--all", "--mine")
    assert story.read("law.md") == "# Law\n\n- Rule 2.\n- Mine.\n"
    assert "echo mine\n" in story.read("bin/run.sh")
    assert not story.has("review") and not story.has(".review")


def test_a_parked_file_whose_snapshot_is_gone_is_put_back_as_it_is(story):
    open_home(story, "parked")
    shutil.rmtree(story.home / ".backup-v1")
    story.run("resolve", "review/law.md", "--mine", code=3)
    assert story.read("law.md") == "# Law\n\n- Rule 1.\n- Mine.\n"


def test_a_waiting_move_happens_once_its_way_is_clear(story):
    open_home(story, "waiting-move")
    story.write({"new.md": None})
    story.run("upgrade")
    assert story.read("new.md").startswith("better\n") and story.read("new.md").endswith("mine\n")
    assert not story.has("old.md")


def test_a_claimed_file_is_merged(story):
    open_home(story, "claimed")
    change_source(story, "run.sh", "#!/bin/sh", "#!/bin/bash")
    change_source(story, "mosaic.toml", '"2"', '"3"')
    story.run("upgrade", code=None)
    assert "echo mine\n" in story.read("run.sh")
    assert not story.has("review") and not story.has(".review")


def test_each_kind_of_waiting_file_is_resolved(story):
    open_home(story, "waiting")
    (story.home / "blocked.md").rename(story.home / "my-folder")
    story.run("resolve", "--all", "--new")
    for name in ("blocked.md", "conflict.md", "run.sh", "taken.md", "unknown.md"):
        assert story.read(name) == (story.root / "source" / name).read_text()
    assert not story.has("old.sh")


def test_an_unfinished_run_is_finished_around_a_later_edit(story):
    open_home(story, "unfinished")
    assert story.read("c.md").startswith("release 1\n")
    story.append("c.md", "later\n")
    story.run("doctor", "--yes")
    assert story.read("c.md").startswith("release 2\n")
    assert story.read("c.md").endswith("mine\nlater\n")
    assert not story.has(".mosaic/local/journal")


def test_a_pruned_home_is_upgraded_and_still_goes_back(story):
    stored = open_home(story, "pruned")
    change_source(story, "count", "14", "15")
    story.run("upgrade")
    story.run("rollback", stored["snapshot"])
    assert story.read("count") == "1\n"
    assert story.read("old.md") == stored["before"]["user/.config/mosaic/old.md"][1]


def test_files_are_parked_beside_those_that_were(story):
    open_home(story, "parked")
    before = users_files(story)
    story.append("bin/run.sh", "echo later\n")
    change_source(story, "mosaic.toml", '"2"', '"3"')
    report = story.json("upgrade", code=3)
    assert items(report) == OPEN_ITEMS["parked"] | {".review/bin/run.sh.parked": "parked"}
    story.run("resolve", "review/law.md", "--new", code=3)
    assert set(items(story.json("status", code=None))) == set(items(report)) - {"review/law.md"}
    story.run("rollback", report["snapshot"], code=3)
    story.replace("bin/run.sh", "echo later\n", "")
    assert users_files(story) == before


def test_several_frameworks_keep_their_parts_stamps_and_entries(story):
    open_home(story, "several")
    assert not story.json("upgrade", code=3)["changed"]
    story.run("remove", "garden")
    assert json.loads(story.read("settings.json")) == {
        "allow": ["Read", "kitchen", "oven"],
        "theme": "dark",
    }
    assert story.read("review.md") == "kitchen's\n"
    assert story.has("kitchen.core.version") and story.has("skills/a/SKILL.md")
    story.run("status", "--check")


def test_the_committed_files_alone_give_the_answers_and_the_bases(story):
    open_home(story, "filled")
    shutil.rmtree(story.home / ".mosaic/local")
    change_source(story, "notes.md", "release 2", "release 3")
    story.run("upgrade", "--source", story.root / "source")
    assert story.read("notes.md") == "release 3\n\nFor Sam\n\nend\nmine\n"


def test_a_file_that_waited_for_a_key_step_takes_it(story):
    open_home(story, "keys")
    story.replace("b.toml", "b = 6\n", "")
    story.run("upgrade")
    assert story.read("b.toml") == "b = 5\n"


def test_a_rollback_goes_by_the_commands_of_runs_that_have_no_role(story):
    open_home(story, "keys")
    story.run("rollback")  # past a `resolve` and a `restore`, to before the upgrade
    assert story.read("a.conf") == "port = 1\nwait = 5\n"
    assert story.record()["version"] == "1"
