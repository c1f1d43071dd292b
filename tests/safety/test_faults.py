"""A sample of what `make torture` tries in full, and the stories around a crash."""

import os
import subprocess

import pytest

from safety import faults, power
from safety.scenes import ONE, TWO, Scene, family, kill_at, lines, service, strace, upgrade

from story import MOSAIC, Story, items, tree
from systems import needs_strace

pytestmark = needs_strace


@pytest.fixture(scope="module")
def scene(tmp_path_factory):
    return Scene(Story(tmp_path_factory.mktemp("scene")), "upgrade")


@pytest.mark.parametrize("fault", [fault for fault in faults.FAULTS if fault != "EIO on a look"])
def test_a_fault_leaves_the_home_old_or_new(scene, fault):
    points = faults.points(scene, fault)
    renames = [point for point in points if point[0].startswith("rename")]
    chosen = (points[len(points) // 5], renames[len(renames) // 2], points[-1])
    assert {faults.attempt(scene, fault, *point) for point in chosen} == {"old", "new"}


def test_an_error_in_looking_at_a_path_never_passes_for_its_absence(scene):
    points = faults.points(scene, "EIO on a look")[::45]
    assert "old" in {faults.attempt(scene, "EIO on a look", *point) for point in points}


@pytest.mark.parametrize("name", ["migration", "rollback", "recovery", "frameworks"])
def test_other_runs_survive_a_kill_and_a_power_cut(story, name):
    scene = Scene(story, name)
    renames = [point for point in faults.points(scene, "kill") if point[0].startswith("rename")]
    assert faults.attempt(scene, "kill", *renames[3]) == "new"
    for point in faults.points(scene, "EIO"):
        if point[0] == "syncfs":  # used on a real disk, which the full sweep is not on
            assert faults.attempt(scene, "EIO", *point) == "old"
    disk = power.record(scene)
    assert power.sweep(scene, disk, [*range(0, len(disk.events), 60), len(disk.events)]) > 1


def test_a_closed_homes_files_are_not_staged_where_others_can_read(story):
    if subprocess.run(["sh", "-c", "unshare -rm true"]).returncode:
        pytest.skip("cannot mount a file system here")
    args = service(story)
    story.home.chmod(0o700)
    story.home.parent.chmod(0o755)
    _, trace = strace(story, args, "-y", f"--trace={family('open')}")
    staged = [line for line in trace if ".mosaic-stage-" in line and "O_CREAT" in line]
    assert staged and all(f"{story.home}/.mosaic-stage-" in line for line in staged)


def test_what_is_staged_in_a_home_that_is_a_mount_matches_no_glob(story):
    if subprocess.run(["sh", "-c", "unshare -rm true"]).returncode:
        pytest.skip("cannot mount a file system here")
    args = service(story)
    story.launcher = (*story.launcher[:-1], story.home)
    before = story.tree()
    _, trace = strace(story, args, f"--trace={family('rename')}")
    assert any(".mosaic-stage-" in line for line in trace)
    story.run("rollback")
    first = next(n for n, line in enumerate(trace, 1) if "journal" in line)
    strace(story, args, f"--inject={family('rename')}:signal=KILL:when={first}")
    staged = set(os.listdir(story.home)) - before.keys()
    assert staged and all(name.startswith(".") and name.endswith("~") for name in staged)
    assert story.tree() == before  # so no folder below has any


def test_a_state_folder_on_another_mount_survives_them_too(story):
    if subprocess.run(["sh", "-c", "unshare -rm true"]).returncode:
        pytest.skip("cannot mount a file system here")
    scene = Scene(story, "service")
    renames = [point for point in faults.points(scene, "kill") if point[0].startswith("rename")]
    assert any(".mosaic-stage-" in line for line in scene.traces[faults.CALLS])
    assert faults.attempt(scene, "kill", *renames[-8]) == "new"
    disk = power.record(scene)
    assert power.sweep(scene, disk, [*range(0, len(disk.events), 60), len(disk.events)]) > 1


def test_a_failed_look_through_a_descriptor_is_a_plain_error(story):
    if subprocess.run(["sh", "-c", "unshare -rm true"]).returncode:
        pytest.skip("cannot mount a file system here")
    scene = Scene(story, "service")  # where root reads through descriptors
    points = faults.points(scene, "EIO on a look")
    looks = [line for line in scene.traces[faults.LOOKS] if str(story.user) in line]
    # The look at a live file, just before that at the staged one which replaces it.
    point = next(
        point
        for point, line, following in zip(points, looks, looks[1:], strict=False)
        if f"{story.home}/" in line and ".new~>" not in line and ".new~>" in following
    )
    assert faults.attempt(scene, "EIO on a look", *point) == "old"


def test_the_power_cut_notices_a_missing_flush(scene):
    disk = power.record(scene)
    staged, committed, renamed = disk.barriers()[1:4]  # the first is for the list of staged files
    for barrier in (staged, committed, renamed):
        assert power.needs(scene, disk, barrier)


def crash(story, rename):
    args = upgrade(story)
    kill_at(story, args, "rename", rename)
    return args


def test_reading_sees_through_a_crash_and_doctor_finishes_it(story):
    args = crash(story, 4)
    before = tree(story.user, everything=True)
    assert not story.json(*args, "--dry-run")["changed"]
    assert story.json("history")["entries"][0]["to"] == "2"
    assert "interrupted" in story.run("doctor", code=3).stdout
    assert tree(story.user, everything=True) == before
    story.run("doctor", "--yes", code=None)
    assert story.read("merged.md").startswith("better\n")


def test_edits_after_a_crash_meet_the_upgrade(story):
    args = crash(story, 2)
    story.append("old/renamed.md", "Moved along.\n")
    story.append("dropped.md", "Still wanted.\n")
    story.append("LAW.md", "\nA newer rule.\n")
    story.replace("merged.md", "merged line 0", "my own first line")
    preview = story.json(*args, "--dry-run", code=3)
    report = story.json(*args, code=3)
    assert preview["files"] == report["files"]
    assert items(preview) == items(report) == {"merged.md": "conflict"}
    assert story.read("new/renamed.md").startswith("better\n")
    assert story.read("new/renamed.md").endswith("Moved along.\n")
    assert story.read("dropped.md").endswith("Still wanted.\n")
    assert story.read("LAW.md") == TWO["LAW.md"]
    assert story.read("my-law.md").count("My own words") == 1
    assert "A newer rule." in story.read("my-law.md")
    assert story.read(".backup-v1/dropped.md.backup") == lines("dropped")


def test_lifted_text_survives_a_file_made_in_its_way(story):
    args = crash(story, 2)
    story.write({"my-law.md": "Mine.\n", "shape": "Mine too.\n"})
    assert items(story.json(*args, code=3))[".review/my-law.md.parked"] == "parked"
    assert "My own words in LAW.md" in story.read(".review/my-law.md.parked")
    assert (story.read("my-law.md"), story.read("shape")) == ("Mine.\n", "Mine too.\n")


def test_a_crashed_home_can_be_moved_and_then_rolled_back(story):
    story.install(ONE)
    before = story.tree()
    kill_at(story, ["upgrade", "--source", story.release(TWO)], "rename", 5)
    story.home = story.home.rename(story.root / "moved")
    preview = story.json("rollback", "--home", story.home, "--dry-run")
    assert story.json("rollback", "--home", story.home)["files"] == preview["files"]
    assert story.tree() == before


def test_a_file_system_without_hard_links_works_too(scene):
    links = family("link")
    scene.reset()
    strace(scene.story, scene.args, f"--trace={links}", f"--inject={links}:error=EPERM")
    assert scene.check_whole() == "new"


def test_a_damaged_journal_is_named_and_nothing_is_touched(story):
    args = crash(story, 4)
    story.append(".mosaic/local/journal", " ")
    assert "journal is damaged" in story.refused(*args)


def test_a_file_system_that_is_really_full(story):
    """Each amount of free space runs out at a later part of the run, until one is enough."""
    if subprocess.run(["sh", "-c", "unshare -rm true"], capture_output=True).returncode:
        pytest.skip("cannot mount a file system here")
    story.install(ONE)
    source, small = story.release(TWO), story.root / "small"
    small.mkdir()
    script = """
        mount -t tmpfs -o size=1m none "$1" && cp -a "$2" "$1/home" || exit 77
        for spare in 0 4 16 32 48 200; do
            cat /dev/zero > "$1/ballast"; truncate -s -${spare}K "$1/ballast"
            "$3" upgrade -q --home "$1/home" --source "$4" 2>&1 && exit
            diff -r "$2" "$1/home" || exit 9
        done; exit 9"""
    command = ["unshare", "-rm", "sh", "-c", script, "-", small, story.home, MOSAIC, source]
    done = subprocess.run(command, env=story.env, capture_output=True, text=True)
    if done.returncode == 77:
        pytest.skip("cannot mount a file system here")
    assert done.returncode == 0, done
    assert done.stdout.count("No space left on device. Nothing was changed.") >= 4
    assert os.fspath(small) in done.stdout and "stage-" not in done.stdout
