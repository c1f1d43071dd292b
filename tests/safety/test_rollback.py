"""Rollback, snapshots and the history."""

import json
import os
import shutil

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mosaic_install import Mosaic
from mosaic_install.api import installing
from mosaic_install.errors import MosaicError
from safety.scenes import ONE, TWO, in_process, lines, lived_in

from story import PROJECT, Story, actions, items, manifest, tree, write_files
from systems import needs_modes


def snapshots(story):
    return sorted(path.name for path in story.home.glob(".backup-v*"))


def whole(story):
    """The user's files, in the home and out of it, and the record."""
    found = tree(story.user, everything=True)
    return {
        path: (mode, content)
        for path, (mode, content, _) in found.items()
        if not ("/.backup-v" in path or "/.mosaic/local" in path or path.endswith("/.mosaic"))
    }


def quick_upgrade(story, files):
    assert in_process(story, ["upgrade", "--source", str(story.release(files))]) in (0, 3)


def test_every_byte_mode_link_and_folder_comes_back(story):
    lived_in(story)
    (story.home / "old").chmod(0o770)
    (story.home / "dropped.md").chmod(0o640)
    (story.home / "new").mkdir()
    before = whole(story)
    assert story.upgrade(TWO)["snapshot"] == ".backup-v1"
    assert story.read(".backup-v1/old/renamed.md.backup").endswith(
        "My own words in old/renamed.md.\n"
    )
    upgraded, untouched = whole(story), tree(story.user, everything=True)

    preview = story.json("rollback", "--dry-run")
    assert tree(story.user, everything=True) == untouched
    report = story.json("rollback")
    assert whole(story) == before
    assert preview | {"dry_run": False, "snapshot": ".backup-v2"} == report
    assert actions(report)["old/renamed.md"] == "move"

    story.run("rollback", ".backup-v2/")
    assert whole(story) == upgraded


@pytest.mark.parametrize("fixture", ["legacy/v2", "customised", "unknown-text"])
def test_a_legacy_home_comes_back_without_a_record(story, fixture):
    story.start_from(fixture)
    before = whole(story)
    story.run("upgrade", code=None)
    report = story.json("rollback")
    assert whole(story) == before
    assert report["open"] == []


def test_two_rollbacks_go_two_back(story):
    story.install({"a.md": "1\n"})
    for number in (2, 3):
        quick_upgrade(story, {"a.md": f"{number}\n"})
    for number in (2, 1):
        story.run("rollback")
        assert story.read("a.md") == f"{number}\n"
    assert "no upgrade left" in story.refused("rollback")
    assert not story.json("rollback", ".backup-v0")["changed"]
    assert "no snapshot named" in story.refused("rollback", ".backup-v9")


def test_later_edits_are_merged_backwards_or_parked(story):
    lived_in(story)
    story.upgrade(TWO)
    story.append("new/renamed.md", "Later.\n")
    story.replace("merged.md", "better", "mine, later")
    story.append("shape/run.sh", "echo later\n")
    story.append("my-law.md", "\nA later rule.\n")
    story.write({"dropped.md": "A new file of mine.\n", "new/mine.md": "Mine.\n"})

    report = story.json("rollback", code=3)
    assert story.read("old/renamed.md").startswith("renamed line 0\n")
    assert story.read("old/renamed.md").endswith("Later.\n")
    assert story.read("merged.md").startswith("merged line 0\n")
    assert "mine, later" in story.read(".review/merged.md.parked")
    assert "echo later" in story.read(".review/shape/run.sh.parked")
    assert "A later rule." in story.read("my-law.md")
    assert story.read("dropped.md") == "A new file of mine.\n"
    assert story.read("new/mine.md") == "Mine.\n"
    assert set(items(report).values()) == {"parked"}


def test_an_edit_between_two_upgrades_survives_undoing_both(story):
    story.install({"a.md": lines("a")})
    quick_upgrade(story, {"b.md": lines("a", "two\n")})
    story.append("b.md", "\nMine.\n")
    quick_upgrade(story, {"c.md": lines("a", "three\n")})
    story.run("rollback", ".backup-v0")
    assert story.tree().keys() == {"a.md"}
    assert story.read("a.md") == lines("a") + "\nMine.\n"


def test_a_link_that_comes_back_leaves_its_target_as_it_is_now(story):
    story.install({"a.md": "a\n", "b.md": "b\n"})
    write_files(story.user, {"dotfiles/b.md": "b\n"})
    story.write({"b.md": None})
    (story.home / "b.md").symlink_to("../../dotfiles/b.md")
    story.upgrade({"a.md": "a\n"})
    assert not story.has("b.md")
    write_files(story.user, {"dotfiles/b.md": "Edited in my dotfiles.\n"})
    story.run("rollback")
    assert (story.home / "b.md").is_symlink()
    assert story.read("b.md") == "Edited in my dotfiles.\n"


def test_a_parked_file_that_was_edited_stays_an_open_item(story):
    story.install(ONE)
    story.write({"LAW.md": "Nothing like it.\n"})
    story.upgrade(TWO, code=3)
    story.append(".review/LAW.md.parked", "A second thought.\n")
    assert items(story.json("rollback", code=3)) == {".review/LAW.md.parked": "parked"}
    assert story.read(".review/LAW.md.parked").endswith("A second thought.\n")


def test_uninstall_is_undone(story):
    lived_in(story)
    before = whole(story)
    story.run("uninstall")
    story.run("rollback")
    assert whole(story) == before


def test_a_moved_home_rolls_back(story):
    story.install(ONE)
    before = story.tree()
    story.upgrade(TWO)
    story.home = story.home.rename(story.root / "moved")
    story.run("rollback", "--home", story.home)
    assert story.tree() == before


def test_an_altered_snapshot_never_misleads(story):
    story.install({"a.md": "one\n", ".gitignore": "one\n"})
    story.upgrade({"a.md": "two\n", ".gitignore": "two\n"})
    assert story.read(".backup-v0/.gitignore") == "*\n"
    for name in ("texts", "snapshot.json", "state.json", "bases"):
        path = story.home / ".backup-v0/.mosaic" / name
        intact = path.read_bytes()
        path.write_bytes(intact.replace(b"one", b"ONE").replace(b"a.md", b"b.md"))
        for preview in ((), ("--dry-run",)):
            assert f"{name} has been altered" in story.refused("rollback", *preview)
        path.write_bytes(intact)
    story.write({".backup-v0/a.md.backup": "scribbled\n"})
    story.run("rollback")
    assert story.read("a.md") == story.read(".gitignore") == "one\n"


def test_an_upgrade_that_came_by_git_is_not_taken_for_edits(story):
    story.install({"a.md": "1\n"})
    story.upgrade({"a.md": "2\n"})
    other = Story(story.root / "other")
    other.install({"a.md": "3\n"})
    for name in ("a.md", ".mosaic/unnamed.install.json", ".mosaic/unnamed.texts"):
        shutil.copy(other.home / name, story.home / name)
    assert "git pull" in story.refused("rollback")


def test_thirty_upgrades_leave_ten_snapshots_of_one_size(story):
    story.install({"a.md": "10\n"})
    for number in range(11, 41):
        quick_upgrade(story, {"a.md": f"{number}\n"})
    listings = {frozenset(tree(story.home / name, everything=True)) for name in snapshots(story)}
    assert len(snapshots(story)) == 10
    assert len(listings) == 1
    oldest = story.json("history")["entries"][9]["snapshot"]
    story.run("rollback", oldest)
    assert story.read("a.md") == "30\n"


def test_a_migration_is_kept_and_undone_across_pruned_runs(story):
    story.start_from("legacy/v2")
    before = whole(story)
    story.run("upgrade")
    for _ in range(12):
        story.write({"constitution/STANDARDS.md": None})
        in_process(story, ["restore", "constitution/STANDARDS.md"])
    assert len(snapshots(story)) == 11
    story.run("rollback", ".backup-v2", code=None)
    assert whole(story)[".config/mosaic/STANDARDS.md"] == before[".config/mosaic/STANDARDS.md"]
    assert not story.has(".mosaic/state.json")


def twelve_upgrades(story, midway=lambda: None):
    """Each changes the law and a seeded file. One adds a guide, renames one and drops a tool."""
    source = story.root / "source"
    for name in ("framework", "migrations"):
        shutil.copytree(PROJECT / name, source / name)
    framework = source / "framework"
    guides = framework / "constitution/guides"
    for number in range(12):
        for name in ("constitution/STANDARDS.md", "templates/TOOLS.md.template"):
            title, _, rest = (framework / name).read_text().partition("\n")
            (framework / name).write_text(f"{title} {number}\n{rest}", newline="")
        if number == 1:
            min(guides.iterdir()).rename(guides / "RENAMED.md")
            max(path for path in framework.glob("tools/**/*") if path.is_file()).unlink()
            write_files(guides, {"more/ADDED.md": lines("added")})
            midway()
        assert in_process(story, ["upgrade", "--source", str(framework)]) in (0, 3)
    assert len(snapshots(story)) == 11


@pytest.mark.parametrize("fixture", ["legacy/v2", "customised"])
def test_a_migration_is_undone_across_pruned_upgrades(story, fixture):
    story.start_from(fixture)
    before = whole(story)
    name = story.json("upgrade", code=None)["snapshot"]
    twelve_upgrades(story)
    upgraded = whole(story)
    preview = story.json("rollback", name, "--dry-run")
    report = story.json("rollback", name)
    assert whole(story) == before
    assert preview["files"] == report["files"]
    story.run("rollback", report["snapshot"], code=None)
    assert whole(story) == upgraded


def test_edits_among_pruned_upgrades_are_merged_backwards_or_parked(story):
    def edit():
        for name in ("TOOLS.md", "USER.md", "constitution/STANDARDS.md"):
            story.append(name, f"\nMidway in {name}.\n")

    story.start_from("legacy/v2")
    before = story.tree()
    story.run("upgrade")
    twelve_upgrades(story, edit)
    story.append("constitution/guides/more/ADDED.md", "Late.\n")
    story.run("rollback", ".backup-v2", code=3)
    for name in ("TOOLS.md", "USER.md"):
        assert story.read(name) == before[name][1].decode() + f"\nMidway in {name}.\n"
    midway = "\nMidway in constitution/STANDARDS.md.\n"
    assert story.read("STANDARDS.md") == before["STANDARDS.md"][1].decode() + midway
    assert not story.has("policy/standards-overrides.md")
    assert "Late." in story.read(".review/constitution/guides/more/ADDED.md.parked")
    assert not story.has("constitution")


def test_the_last_upgrade_outlasts_any_number_of_small_runs(story):
    story.install({"a.md": "1\n", "b.md": "b\n"})
    quick_upgrade(story, {"a.md": "2\n", "b.md": "b\n"})
    for _ in range(12):
        story.write({"b.md": None})
        in_process(story, ["restore", "b.md"])
    story.run("rollback")
    assert story.read("a.md") == "1\n"


def test_going_back_across_a_lost_upgrade_is_refused(story):
    story.install({"a.md": "1\n"})
    for number in (2, 3):
        quick_upgrade(story, {"a.md": f"{number}\n"})
    shutil.rmtree(story.home / ".backup-v0-2")
    assert "its snapshot is gone" in story.refused("rollback", ".backup-v0")


def test_a_folder_of_the_users_with_a_snapshots_name_is_left_alone(story):
    story.install({"a.md": "0\n"})
    quick_upgrade(story, {"a.md": "1\n"})
    shutil.rmtree(story.home / ".backup-v0")
    story.write({".backup-v0/mine": "mine\n"})
    for number in range(2, 14):
        quick_upgrade(story, {"a.md": f"{number}\n"})
    assert story.read(".backup-v0/mine") == "mine\n"


@needs_modes
def test_a_write_protected_snapshot_stays_and_holds_up_no_upgrade(story):
    story.install({"d/a.md": "0\n"})
    for number in (1, 2):
        quick_upgrade(story, {"d/a.md": f"{number}\n"})
    (story.home / ".backup-v0").chmod(0o500)
    (story.home / ".backup-v0-2/d").chmod(0o500)
    for number in range(3, 15):
        quick_upgrade(story, {"d/a.md": f"{number}\n"})
    assert story.read(".backup-v0/d/a.md.backup") == "0\n"
    assert len(snapshots(story)) == 11
    assert not list(story.home.glob(".mosaic/local/stage-*"))


def test_a_snapshot_that_the_history_has_lost_is_named(story):
    story.install({"a.md": "1\n"})
    quick_upgrade(story, {"a.md": "2\n"})
    shutil.rmtree(story.home / ".mosaic/local")
    assert "from it by hand" in story.refused("rollback", ".backup-v0")


def test_the_history_names_the_framework_and_counts_files_as_the_report_did(story):
    story.run("add", story.release({"a.md": "one\n", "b.md": "two\n"}), "--name", "kit")
    assert "  add kit  " in story.run("history").stdout
    moved = story.upgrade({"docs/a.md": "one\n", "b.md": "two\n"})
    assert [file["action"] for file in moved["files"]] == ["move"]
    entry = story.json("history")["entries"][0]
    assert (entry["framework"], entry["files"]) == ("kit", 1)


def test_verify_finds_any_altered_or_missing_entry(story):
    story.install({"a.md": "1\n"})
    for number in (2, 3):
        quick_upgrade(story, {"a.md": f"{number}\n"})
    found = story.json("history", "--verify")
    assert [entry["command"] for entry in found["entries"]] == ["upgrade", "upgrade", "init"]
    local = story.home / ".mosaic/local"
    for path in [*local.glob("history/*"), local / "head.json"]:
        intact = path.read_bytes()
        path.write_text(json.dumps(json.loads(intact) | {"number": 1, "files": 9}))
        story.refused("history", "--verify")
        path.unlink()
        assert path.name in story.refused("history", "--verify")
        path.write_bytes(intact)
    assert "intact: 3 runs" in story.run("history", "--verify").stdout


def test_runs_after_a_damaged_entry_are_listed_and_undone(story):
    story.install({"a.md": "1\n"})
    quick_upgrade(story, {"a.md": "2\n"})
    story.write({".mosaic/local/history/000002.json": None})
    quick_upgrade(story, {"a.md": "3\n"})
    found = story.json("history")
    assert [entry["number"] for entry in found["entries"]] == [3]
    assert "000002.json is missing" in found["damage"]
    story.run("rollback")
    assert story.read("a.md") == "2\n"
    assert "000002.json is missing" in story.refused("rollback")


RELEASES = st.dictionaries(
    st.sampled_from(["a", "b", "a/b", "a/c/d", "b/e", "f.md"]),
    st.sampled_from(["x\n", "y\n", "#!/bin/sh\n", lines("z"), lines("z", "changed\n")]),
    min_size=1,
).map(lambda files: {p: t for p, t in files.items() if p.split("/")[0] not in files.keys() - {p}})


@settings(max_examples=12)
@given(releases=st.lists(RELEASES, min_size=2, max_size=4), edits=st.randoms())
def test_rollbacks_retrace_any_series_of_upgrades(tmp_path_factory, releases, edits):
    story = Story(tmp_path_factory.mktemp("retrace"))
    named = {"mosaic.toml": manifest({"path": "./"})}
    in_process(story, ["init", "--source", str(story.release(named | releases[0]))])
    for name in releases[0]:
        if edits.random() < 0.4:
            story.append(name, "mine\n")
            os.chmod(story.home / name, 0o700)
    trail = []
    for files in releases[1:]:
        trail.append(whole(story))
        in_process(story, ["upgrade", "--force", "--source", str(story.release(named | files))])
    for expected in reversed(trail):
        in_process(story, ["rollback"])
        assert whole(story) == expected


def layered(story, files):
    """Install a framework whose second release has a migration. Returns how to make releases."""

    def release(version, files):
        layer = f'migrations = "steps"\n[[layers]]\nname = "all"\nversion = {version}'
        rules = manifest({"path": "./"}, version=str(version), extra=layer)
        step = 'release = "2"\nsteps = [{do = "remove", path = "none", say = "Gone."}]'
        steps = {"steps/all/2.toml": step} if version > 1 else {"steps/README": ""}
        return ["--source", str(story.release({"mosaic.toml": rules} | steps | files))]

    in_process(story, ["init", *release(1, files)])
    return release


@settings(max_examples=int(os.environ.get("HISTORIES", 12)))
@given(releases=st.lists(RELEASES, min_size=3, max_size=5), edits=st.randoms(), late=st.booleans())
def test_a_migration_is_undone_without_the_snapshots_after_it(
    tmp_path_factory, releases, edits, late
):
    def edit(words):
        for name, (mode, *_) in story.tree().items():
            if mode[0] == "-" and not name.endswith(".version") and edits.random() < 0.3:
                story.append(name, f"{words} in {name}\n")
                typed.append(f"{words} in {name}\n".encode())

    story, typed = Story(tmp_path_factory.mktemp("leap")), []
    release = layered(story, releases[0])
    edit("Early")
    before = whole(story)
    for version, files in enumerate(releases[1:], 2):
        in_process(story, ["upgrade", "--force", *release(version, files)])
        if late:
            edit(f"After {version}")
    for name in snapshots(story)[1:]:
        shutil.rmtree(story.home / name)
    try:
        in_process(story, ["rollback", ".backup-v1"])
    except MosaicError as error:  # an edit leaves a doubt, or keeps a folder in the way
        assert typed and error.kind in ("no-snapshot", "blocked")
    kept = b"".join(content or b"" for _, content in story.tree().values())
    assert [words for words in typed if words not in kept] == []
    assert typed or whole(story) == before


def test_a_file_and_a_folder_of_one_name_are_both_parked(story):
    story.install({"z.md": "z\n"})
    for files in ({"a": "a file\n"}, {"a/b": "#!/bin/sh\n"}):
        quick_upgrade(story, files | {"z.md": "z\n"})
        story.append(*files, "Mine.\n")
        story.run("rollback", code=3)
    assert story.read(".review/a.parked") == "a file\nMine.\n"
    assert story.read(".review/a/b.parked") == "#!/bin/sh\nMine.\n"


def test_a_moved_file_that_was_deleted_stays_deleted(story):
    story.install(ONE)
    story.upgrade(TWO)
    story.write({"new/renamed.md": None})
    assert actions(story.json("rollback"))["old/renamed.md"] == "keep"
    assert not story.has("old/renamed.md")


def test_words_typed_while_resolving_are_an_edit(story):
    story.install({"a.md": lines("a")})
    story.replace("a.md", "a line 0", "mine")
    story.upgrade({"a.md": lines("a", "theirs\n")}, code=3)
    story.run("resolve", "a.md", "--edit", env=story.editor("save('both at once\\n')"))
    story.run("rollback", code=None)
    assert any(b"both at once" in (content or b"") for _, content in story.tree().values())


def test_the_report_tells_runs_apart_and_says_that_a_framework_goes(story):
    story.write({"a.md": "one\n"})
    story.upgrade({"mosaic.toml": manifest({"path": "./"}), "a.md": "one\n", "b.md": "two\n"})
    said = " ".join(story.run("rollback").stdout.split())
    assert "-> not installed in" in said
    assert "(run 1)" in said


def test_what_a_run_is_called_decides_nothing(story, monkeypatch):
    story.become(monkeypatch)
    story.install({"a.md": "one\n"})
    first = story.record()["files"]["a.md"]
    monkeypatch.setattr(installing, "UPGRADE", installing.UPGRADE._replace(label="refresh"))
    Mosaic(story.home).upgrade(story.release({"a.md": "two\n"}))
    for _ in range(11):  # enough to prune any snapshot but the last upgrade's
        story.write({"a.md": None})
        Mosaic(story.home).restore(["a.md"])
    assert "refresh" in story.run("history").stdout
    assert "Undoes the refresh" in " ".join(story.json("rollback")["notes"])
    assert story.record()["files"]["a.md"] == first


@pytest.mark.parametrize("is_inside", [False, True])
def test_a_folder_made_through_a_link_goes_again(story, is_inside):
    story.install({"skill/a.md": "one\n"})
    target = (story.home if is_inside else story.root) / "elsewhere"
    (story.home / "skill").rename(target)
    (story.home / "skill").symlink_to(target)
    (target / "empty").mkdir()
    story.upgrade({"skill/a.md": "two\n", "skill/new/deep/b.md": "b\n", "skill/empty/c.md": "c\n"})
    undone = story.json("rollback")
    assert sorted(each.name for each in target.rglob("*")) == ["a.md", "empty"]
    story.run("rollback", undone["snapshot"])
    assert story.read("skill/new/deep/b.md") == "b\n"


def test_a_clones_first_run_is_passed_over_but_not_a_change_of_source(story):
    story.install({"a.md": "one\n"})
    (story.home / ".mosaic/local/source.json").unlink()  # as a clone lacks it
    assert story.upgrade({"a.md": "one\n"})["files"] == []
    assert "no upgrade left" in story.refused("rollback")
    story.upgrade({"a.md": "two\n"})
    assert story.upgrade({"a.md": "two\n"})["snapshot"]  # the source is in a new place
    story.run("rollback")
    assert story.read("a.md") == "two\n"
    story.run("rollback")
    assert story.read("a.md") == "one\n"
