"""The walk, through a real pseudo-terminal."""

import pytest
from walking import END, walk

from story import write_files


def test_each_conflict_is_shown_and_picked(conflicted, notes):
    screen = walk(conflicted, "m", "n")
    assert "base | editor: vi\n   yours | editor: emacs\n     new | editor: nano\n" in screen
    assert "Conflict 2 of 2, at line 9" in screen
    assert conflicted.read("NOTES.md") == notes("emacs", "more", "bash")


@pytest.mark.parametrize("title", ["Never", "Allowed"])
def test_a_heading_that_the_release_puts_over_a_conflict_is_named(story, title):
    base = "# Rules\n\n## Allowed\n\n- Push to feature branches.\n- Read the logs.\n"
    story.install({"a.md": base})
    story.replace("a.md", "feature", "my own")
    more = "".join(f"- Do thing {number}.\n" for number in range(30))
    story.upgrade({"a.md": base.replace("Allowed", title).replace("feature", "any") + more}, code=3)
    screen = walk(story, "m")
    assert ("another heading" in screen) == ('heading: "Never".' in screen) == (title == "Never")
    assert f"## {title}\n\n- Push to my own branches.\n" in story.read("a.md")


def test_a_capital_answers_for_the_rest_of_the_file(conflicted, notes):
    walk(conflicted, "M")
    assert conflicted.read("NOTES.md") == notes("emacs", "most", "bash")


def test_slips_are_asked_again_and_an_answer_can_be_taken_back(conflicted, notes):
    walk(conflicted, "", "yes", "m", "b", "n", "m")
    assert conflicted.read("NOTES.md") == notes("nano", "most", "bash")


@pytest.mark.parametrize(("last", "code"), [(END, 1), ("s", 3), ("q", 3)])
def test_leaving_midway_changes_nothing(conflicted, last, code):
    before = conflicted.tree(everything=True)
    assert "Nothing else to do" not in walk(conflicted, "n", last, code=code)
    assert conflicted.tree(everything=True) == before


def test_one_walk_is_one_snapshot_and_quit_keeps_finished_files(story):
    names = ["a.md", "b.md", "c.md"]
    story.install({name: f"{name} base\n" for name in names})
    story.write({name: f"{name} mine\n" for name in names})
    story.upgrade({name: f"{name} new\n" for name in names}, code=3)
    snapshots = len(list(story.home.glob(".backup-*")))
    walk(story, "n", "n", "q", code=3)
    assert [story.read(name) for name in names] == ["a.md new\n", "b.md new\n", "c.md mine\n"]
    assert len(list(story.home.glob(".backup-*"))) == snapshots + 1


def test_a_file_saved_during_a_question_is_asked_about_again(conflicted, notes):
    def save():
        conflicted.replace("NOTES.md", "emacs", "kate")
        return "N"

    assert "yours | editor: kate" in walk(conflicted, save, "M")
    assert conflicted.read("NOTES.md") == notes("kate", "most", "bash")


def test_differences_with_no_base_come_one_by_one(taken):
    assert "Difference 2 of 2" in walk(taken, "m", "n")
    assert taken.read("EXTRA.md") == "one\nmine\nthree\nfour\nfive\n"


def test_parked_blocks_are_kept_or_dropped(parked):
    assert 'Block 1 of 4, under "House"' in walk(parked, "k", "d", "d", "k")
    assert parked.read("my-rules.md").endswith(
        "## House\n\n- No deploys on Friday.\n\n| host | use |\n|---|---|\n| red | builds |\n"
    )


def test_rewordings_are_kept_or_dropped(reworded):
    walk(reworded, "d", "k")
    assert "before you commit" not in reworded.read("my-rules.md")
    assert "## Review\n\n- Ask a second person to read every large" in reworded.read("my-rules.md")


def test_an_edit_with_markers_left_goes_on_from_there(conflicted):
    script = """#!/bin/sh
if grep -q typed "$1"; then sed -i.orig '/^<<<<<<</,/^>>>>>>>/d' "$1"; else echo typed >> "$1"; fi
"""
    write_files(conflicted.root, {"editor": script})
    screen = walk(conflicted, "e", "y", env={"EDITOR": str(conflicted.root / "editor")})
    assert "still has conflict markers" in screen
    assert conflicted.read("NOTES.md").endswith("shell: bash\ntyped\n")


def test_any_text_fits_80_columns_and_cannot_steer_the_terminal(conflicted):
    conflicted.replace("NOTES.md", "emacs", "\x1b[2J " + "long words " * 30 + "x" * 200)
    screen = walk(conflicted, "M")
    assert "\x1b" not in screen
    assert max(map(len, screen.split("\n"))) < 80


def test_a_code_page_is_never_mixed_with_unicode(taken):
    taken.write({"EXTRA.md": "one\ncafé\nthree\nfour\n".encode("cp1252")})
    assert "keep your file" in walk(taken, "m")
    assert (taken.home / "EXTRA.md").read_bytes() == b"one\ncaf\xe9\nthree\nfour\n"


def test_both_sides_of_one_conflict_can_be_kept(story):
    text = "# Steps\n\n- Wait {}.\n\n## Then\n\nRun it on {}.\n"
    story.install({"A.md": text.format("a day", "Monday")})
    story.write({"A.md": text.format("an hour", "Tuesday")})
    story.upgrade({"A.md": text.format("a week", "Friday")}, code=3)
    assert "t both" in walk(story, "t", "n")
    assert story.read("A.md") == text.format("an hour.\n- Wait a week", "Friday")


def test_an_option_that_the_release_removed_is_explained(story):
    story.install({"a.conf": "#cache = on\n#port = 1\n"})
    story.write({"a.conf": "#cache = on\n#port = 1\ncache = off\n"})
    story.upgrade({"a.conf": "#port = 1\n"}, code=3)
    assert "may have removed or moved this option" in " ".join(walk(story, "n").split())
    assert story.read("a.conf") == "#port = 1\n"


def test_both_is_not_offered_where_a_key_would_be_doubled(story):
    story.install({"a.json": '{\n "port": 1\n}\n'})
    story.write({"a.json": '{\n "port": 2\n}\n'})
    story.upgrade({"a.json": '{\n "port": 3\n}\n'}, code=3)
    screen = walk(story, "t", "m")
    assert "both" not in screen
    assert story.read("a.json") == '{\n "port": 2\n}\n'


def test_a_retired_files_edits_go_into_the_file_that_is_typed(retired):
    screen = walk(retired, "i", "../outside.md", "i", "NOTES.md")
    assert "cannot go into ../outside.md" in screen
    assert "- No deploys on Friday." in retired.read("NOTES.md")
    assert not retired.has("OLD.md")
