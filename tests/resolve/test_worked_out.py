"""An open item is worked out from the home as it is now, so it goes when its cause does."""

import pytest

from story import actions, items


def test_copying_in_the_releases_file_ends_a_conflict(conflicted, notes):
    conflicted.write({"NOTES.md": notes("nano", "more", "bash")})
    assert conflicted.json("status", "--check")["edited"] == []
    assert conflicted.json("diff") == {"files": []}
    conflicted.run("doctor", "--dry-run")


def test_a_file_settled_by_hand_descends_from_the_installed_release(conflicted, notes):
    conflicted.write({"NOTES.md": notes("nano", "more", "bash") + "\nMine.\n"})
    conflicted.run("status")
    conflicted.upgrade({"NOTES.md": notes("ed", "more", "bash")})
    assert conflicted.read("NOTES.md") == notes("ed", "more", "bash") + "\nMine.\n"


def test_deleting_the_file_ends_a_conflict(conflicted, notes):
    conflicted.write({"NOTES.md": None})
    assert conflicted.json("status")["edited"][0]["change"] == "deleted"
    conflicted.run("restore", "NOTES.md")
    assert conflicted.read("NOTES.md") == notes("nano", "more", "bash")


@pytest.mark.parametrize("command", [["upgrade"], ["resolve", "--all", "--mine"]])
def test_a_file_that_no_longer_overlaps_is_open_until_the_rest_arrives(conflicted, notes, command):
    conflicted.write({"NOTES.md": notes("nano", "more") + "\nMine.\n"})
    assert items(conflicted.json("status", code=3)) == {"NOTES.md": "ready"}
    assert actions(conflicted.json(*command)) == {"NOTES.md": "merge"}
    assert conflicted.read("NOTES.md") == notes("nano", "more", "bash") + "\nMine.\n"


def test_the_kind_follows_what_is_there_now(conflicted, notes):
    conflicted.write({"NOTES.md": None})
    (conflicted.home / "NOTES.md").mkdir()
    assert items(conflicted.json("status", code=3)) == {"NOTES.md": "blocked"}
    (conflicted.home / "NOTES.md").rmdir()
    conflicted.write({"NOTES.md": notes("emacs")})
    assert items(conflicted.json("status", code=3)) == {"NOTES.md": "conflict"}


def test_a_name_that_i_free_is_ready_for_the_releases_file(taken):
    taken.write({"EXTRA.md": None})
    assert items(taken.json("status", code=3)) == {"EXTRA.md": "ready"}
    taken.run("resolve", "EXTRA.md", "--mine")
    assert taken.read("EXTRA.md").endswith("five\n")
