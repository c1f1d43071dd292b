"""Going back across snapshots that were pruned or deleted."""

import os
import shutil

from mosaic_install.apply import pruning
from safety.scenes import in_process, layered_release, lines

from systems import needs_modes


def upgrade_to(story, version, files, rules=()):
    source = layered_release(story, version, {"count": f"{version}\n"} | files, rules)
    in_process(story, ["upgrade" if version > 1 else "init", "--source", source])


def undo_data(story):
    return list(story.home.glob(".mosaic/local/undo-*"))


def delete_later_snapshots(story):
    for folder in story.home.glob(".backup-v*"):
        if folder.name != ".backup-v1":
            shutil.rmtree(folder)


def test_modes_and_files_that_no_record_names_go_back_exactly(story):
    upgrade_to(story, 1, {"d": "a file\n", "t.sh": "echo\n"})
    before = story.tree()
    upgrade_to(story, 2, {"d": "a file\n", "t.sh": "echo\n"})
    upgrade_to(story, 3, {"d/mine.md": "notes\n"}, [{"path": "d/mine.md", "owner": "user"}])
    for version in range(4, 16):
        upgrade_to(story, version, {"t.sh": "#!/bin/sh\n"})
    assert len(list(story.home.glob(".backup-v*"))) == 11
    story.run("rollback", ".backup-v1")
    assert story.tree() == before


def test_undo_data_is_bounded_and_goes_with_the_snapshot_that_needs_it(story, monkeypatch):
    monkeypatch.setattr(pruning, "MAX_UNDO_RUNS", 2)
    for version in range(1, 17):
        upgrade_to(story, version, {})
    assert len(undo_data(story)) == 2
    size = sum(path.stat().st_size for path in undo_data(story)[0].glob(".mosaic/*"))
    monkeypatch.setattr(pruning, "MAX_UNDO_BYTES", size * 3 // 2)
    upgrade_to(story, 17, {})
    assert len(undo_data(story)) == 1
    shutil.rmtree(story.home / ".backup-v1")
    upgrade_to(story, 18, {})
    assert undo_data(story) == []


def test_a_choice_is_undone_after_its_snapshot_is_pruned(story):
    story.install({"a.md": lines("a"), "b.md": "b\n"})
    story.replace("a.md", "a line 0", "mine")
    story.upgrade({"a.md": lines("a", "theirs\n"), "b.md": "b\n"}, code=3)
    story.run("resolve", "a.md", "--new")
    for _ in range(11):
        story.write({"b.md": None})
        in_process(story, ["restore", "b.md"])
    story.run("rollback")
    assert story.read("a.md") == lines("a", "mine\n")


def test_a_doubt_across_deleted_snapshots_is_refused_until_the_file_is_moved_out(story):
    for version in (1, 2):
        upgrade_to(story, version, {"a.md": lines("a"), "same.md": "same\n"})
    upgrade_to(story, 3, {"left.md": "left\n"} | {"a.md": lines("a"), "same.md": "same\n"})
    story.append("left.md", "Mine.\n")
    story.append("a.md", "\nMine.\n")
    upgrade_to(story, 4, {"a.md": lines("a", "better\n"), "same.md": "same\n"})
    story.append("same.md", "Mine.\n")
    story.write({"older.md": "Mine, from long ago.\n"})
    os.utime(story.home / "older.md", (0, 0))
    delete_later_snapshots(story)
    assert "your edits in a.md, left.md. " in story.refused("rollback", ".backup-v1")
    for name in ("a.md", "left.md"):
        (story.home / name).rename(story.root / name)
    story.run("rollback", ".backup-v1")
    assert story.read("count") == "1\n"
    assert story.read("same.md") == "same\nMine.\n"
    assert story.has("older.md")


@needs_modes
def test_a_mode_that_the_releases_do_not_explain_is_a_doubt(story):
    for version in (1, 2, 3):
        upgrade_to(story, version, {})
    (story.home / "count").chmod(0o600)
    delete_later_snapshots(story)
    assert "your edits in count. " in story.refused("rollback", ".backup-v1")
