"""Homes as they really lie: in dotfiles repos, across file systems, with owners and modes."""

import os
import re
import shutil
import struct
import subprocess
import tempfile
from pathlib import Path

import pytest

from safety.scenes import ONE, TWO, lines, lived_in, strace, upgrade

from story import Story, actions, items, tree, write_files
from systems import WINDOWS, needs_modes, needs_root, needs_strace

NOBODY = 65534


def refused_either_way(story, *args):
    message = story.refused(*args)
    assert story.refused(*args, "--dry-run") == message
    return message


@pytest.fixture
def elsewhere(tmp_path):
    if not os.access("/dev/shm", os.W_OK) or os.stat("/dev/shm").st_dev == tmp_path.stat().st_dev:
        pytest.skip("no second file system")
    with tempfile.TemporaryDirectory(dir="/dev/shm") as folder:
        yield Path(folder)


@pytest.mark.parametrize("linked", ["merged.md", "old", ".mosaic", "."])
def test_a_link_to_another_file_system_survives(story, elsewhere, linked):
    story.install(ONE)
    link, target = story.home / linked, elsewhere / "target"
    shutil.move(link, target)
    link.symlink_to(os.path.relpath(target, link.parent))
    files = story.tree()
    story.upgrade(TWO | {"old/stays.md": "Still here.\n"})
    assert link.is_symlink()
    assert story.read("merged.md") == TWO["merged.md"]
    assert story.read("old/stays.md") == "Still here.\n"
    story.run("rollback")
    assert link.is_symlink()
    assert story.tree() == files
    assert story.read("old/renamed.md") == ONE["old/renamed.md"]
    assert not [path for path in tree(elsewhere, everything=True) if "stage-" in path]


def test_a_link_into_a_read_only_store_is_named_first(story):
    args = upgrade(story)
    store = story.user / "dotfiles"
    store.chmod(0o555)
    message = refused_either_way(story, *args)
    assert "dotfiles is not writable" in message and "linked.md" in message
    store.chmod(0o755)


def test_a_read_only_file_behind_a_link_is_named_first(story):
    args = upgrade(story)
    (story.user / "dotfiles/linked.md").chmod(0o444)
    assert "chmod u+w" in refused_either_way(story, *args)


@needs_modes
def test_a_home_of_read_only_files_is_migrated_and_keeps_its_modes(story):
    story.start_from("customised")
    for path in filter(Path.is_file, story.home.rglob("*")):
        path.chmod(path.stat().st_mode & 0o555)
    before = story.tree()
    story.run("upgrade", code=None)
    for name in ("AGENTS.md", "TOOLS.md", "constitution/STANDARDS.md"):
        assert story.tree()[name][0] == "-r--r--r--"
    assert story.tree()["AGENTS.md"] != before["AGENTS.md"]
    story.run("rollback")
    assert story.tree() == before


@needs_modes
def test_a_read_only_harness_file_takes_the_block_unless_a_link_leads_to_it(story):
    story.run("init")
    write_files(story.user, {".claude/CLAUDE.md": "Mine.\n", "store/AGENTS.md": "Mine.\n"})
    own, stored = story.user / ".claude/CLAUDE.md", story.user / "store/AGENTS.md"
    for path in (own, stored):
        path.chmod(0o444)
    story.run("link", "claude")
    assert "mosaic:begin" in own.read_text() and own.stat().st_mode & 0o777 == 0o444
    (story.user / ".codex").mkdir()
    (story.user / ".codex/AGENTS.md").symlink_to(stored)
    assert "chmod u+w" in refused_either_way(story, "link", "codex")


def test_two_paths_that_are_one_file_cannot_take_different_changes(story):
    story.install({"a.md": "same\n", "b.md": "same\n"})
    story.write({"a.md": None, "b.md": None})
    write_files(story.user, {"dotfiles/rules.md": "same\n"})
    for name in ("a.md", "b.md"):
        (story.home / name).symlink_to(story.user / "dotfiles/rules.md")
    source = story.release({"a.md": "one\n", "b.md": "other\n"})
    assert "are one file" in refused_either_way(story, "upgrade", "--source", source)
    story.upgrade({"a.md": "both\n", "b.md": "both\n"})
    assert (story.home / "b.md").is_symlink() and story.read("a.md") == "both\n"
    story.run("rollback")
    assert (story.home / "b.md").is_symlink() and story.read("a.md") == "same\n"


@needs_root
def test_sudo_on_a_users_home_stops_before_any_write(story):
    args = upgrade(story)
    subprocess.run(["chown", "-R", str(NOBODY), story.user], check=True)
    assert "without sudo" in refused_either_way(story, *args)
    assert "without sudo" in story.refused("init", "--home", story.user / "another")


@needs_root
@pytest.mark.parametrize(("mode", "advice"), [(0o644, "sudo chown"), (0o600, "cannot be read")])
def test_a_root_owned_file_stops_a_user_before_any_write(mode, advice):
    from mosaic_install.errors import MosaicError
    from safety.scenes import in_process

    with tempfile.TemporaryDirectory() as folder:  # pytest's own is closed to other users
        story = Story(folder)
        args = upgrade(story)
        in_process(story, [*args, "--dry-run"])  # loads the code, which the user may not reach
        subprocess.run(["chown", "-R", str(NOBODY), folder], check=True)
        os.chown(story.home / "merged.md", 0, 0)
        (story.home / "merged.md").chmod(mode)
        before = tree(story.user, everything=True)
        os.seteuid(NOBODY)
        try:
            with pytest.raises(MosaicError, match=f"merged.md.*{advice}"):
                in_process(story, args)
        finally:
            os.seteuid(0)
        assert tree(story.user, everything=True) == before


@pytest.fixture
def folding(tmp_path):
    """A volume that really folds letter case."""
    image, folder = tmp_path / "image", tmp_path / "volume"
    folder.mkdir()
    make = (
        'truncate -s 8M "$0" && mkntfs -FQq "$0" && lowntfs-3g -o ignore_case,permissions "$0" "$1"'
    )
    if WINDOWS or subprocess.run(["sh", "-c", make, image, folder], capture_output=True).returncode:
        pytest.skip("no NTFS volume can be mounted")
    yield folder
    subprocess.run(["umount", folder], check=True)


def test_two_shipped_names_that_a_volume_folds_are_refused(story, folding):
    files = {"x.md": "small\n", "X.md": "capital\n"}
    init = ("init", "--source", story.release(files), "--home", folding / "home")
    assert "would be one file" in story.refused(*init)
    assert os.listdir(folding) == []
    story.run("init", "--source", story.release({"x.md": "a\n"}), "--home", folding / "home")
    assert "would be one file" in refused_either_way(story, "upgrade", "--force", *init[1:])
    assert story.install(files)["open"] == []


def test_a_rename_of_case_alone_is_followed_and_undone_on_such_a_volume(story, folding):
    story.home = folding / "home"
    story.env["MOSAIC_HOME"] = str(story.home)
    story.install({"notes.md": lines("a")})
    story.append("notes.md", "Mine.\n")
    story.upgrade({"Notes.md": lines("a", "better\n")}, code=None)
    assert story.read("notes.md").endswith("Mine.\n")
    story.run("rollback")
    assert story.read("notes.md") == lines("a") + "Mine.\n"


def test_a_name_that_differs_from_the_users_only_in_unicode_form_loses_nothing(story):
    """A hard link gives what a volume that folds forms gives: two spellings of one file."""
    mine, shipped = "cafe\u0301.md", "caf\u00e9.md"
    story.install({"a.md": "a\n"})
    story.write({mine: "mine\n"})
    os.link(story.home / mine, story.home / shipped)
    assert items(story.upgrade({"a.md": "a\n", shipped: "new\n"}, code=3)) == {shipped: "taken"}
    story.run("rollback")
    assert story.read(mine) == story.read(shipped) == "mine\n"


@needs_strace
def test_nothing_in_a_private_folder_is_touched_so_its_size_is_free(story):
    story.start_from("legacy/v2")
    story.write({"memory/notes/a.md": "a\n"})
    for command in ("upgrade", "status", "doctor --yes", "uninstall", "rollback .backup-v2"):
        done, calls = strace(story, command.split(), "-y", "--trace=%file,getdents64")
        assert done.returncode == 0
        assert [call for call in calls if re.search("mosaic/memory[/>]", call)] == []


def test_a_dropped_file_goes_unless_it_was_edited(story):
    story.install({"a.md": "a\n", "plain.md": "b\n", "edited.md": "c\n"})
    story.append("edited.md", "mine\n")
    report = story.upgrade({"a.md": "a\n"}, code=3)
    assert actions(report) == {"plain.md": "remove", "edited.md": "keep"}
    assert story.read("edited.md") == "c\nmine\n" and not story.has("plain.md")


def exposed(story, secret):
    """The files holding a secret that the group or anyone else could reach and read."""

    def is_open(path, bits):
        folders = (story.user / folder for folder in path.relative_to(story.user).parents)
        return path.stat().st_mode & bits & 0o044 and all(
            folder.stat().st_mode & bits & 0o011 for folder in folders
        )

    files = (path for path in story.user.rglob("*") if path.is_file() and not path.is_symlink())
    holders = [path for path in files if secret in path.read_bytes()]
    assert holders
    return [path for path in holders if is_open(path, 0o070) or is_open(path, 0o007)]


@needs_modes
@pytest.mark.parametrize("closed", ["files", "folders", "link targets"])
def test_no_copy_is_more_open_than_its_original(story, closed):
    story.install(ONE)
    story.write({"my-law.md": "# Anyone may read this\n"})
    names = ["old/renamed.md"] if closed == "folders" else ["LAW.md", "old/renamed.md", "merged.md"]
    for name in names:
        story.append(name, "\nThe password is swordfish.\n")
        if closed == "files":
            (story.home / name).chmod(0o600)
        elif closed == "folders":
            (story.home / name).parent.chmod(0o700)
        else:
            (story.user / "vault").mkdir(0o700, exist_ok=True)
            target = (story.home / name).rename(story.user / "vault" / os.path.basename(name))
            (story.home / name).symlink_to(target)
    assert not exposed(story, b"swordfish")
    story.upgrade(TWO)
    assert not exposed(story, b"swordfish")
    story.replace("merged.md", "better", "a conflict")
    story.run("rollback", code=3)
    assert not exposed(story, b"swordfish")


@needs_modes
@pytest.mark.parametrize("closed", ["USER.md", "policy", "."])
def test_a_linked_block_is_no_more_open_than_its_parts(story, closed):
    story.run("init")
    write_files(story.user, {".claude/CLAUDE.md": "Mine.\n"})
    story.write({"policy/a.md" if closed == "policy" else "USER.md": "It is swordfish.\n"})
    (story.home / closed).chmod(0o700)
    assert "closed to those" in story.json("link", "claude")["files"][0]["reason"]
    assert not exposed(story, b"swordfish")
    assert not story.json("link", "claude")["changed"]


@needs_modes
def test_a_block_is_closed_by_the_run_that_brings_closed_text_into_it(story):
    story.run("init")
    write_files(story.user, {".claude/CLAUDE.md": "Mine.\n"})
    story.run("link", "claude")
    assert (story.user / ".claude/CLAUDE.md").stat().st_mode & 0o044
    story.append("constitution/STANDARDS.md", "\nThe password is swordfish.\n")
    (story.home / "constitution/STANDARDS.md").chmod(0o600)
    story.run("upgrade")
    assert "swordfish" in (story.user / ".claude/CLAUDE.md").read_text()
    assert not exposed(story, b"swordfish")


@needs_modes
@pytest.mark.parametrize("name", ["my-law.md", "new/renamed.md"])
def test_a_later_edit_gains_no_readers_by_a_rollback(story, name):
    lived_in(story)
    story.write({"my-law.md": lines("Anyone may read this")})
    (story.home / "LAW.md").chmod(0o600)
    story.upgrade(TWO)
    (story.home / "new").chmod(0o700)
    story.replace(name, "line 5", "swordfish")
    assert not exposed(story, b"swordfish")
    assert story.json("rollback")["open"] == []
    assert not exposed(story, b"swordfish")


@needs_modes
def test_an_access_list_does_not_open_a_file_again(story):
    lived_in(story)
    story.write({"my-law.md": "# Anyone may read this\n"})
    anyone = -1 & 0xFFFFFFFF
    rows = ((1, 6, anyone), (2, 4, NOBODY), (4, 4, anyone), (16, 4, anyone), (32, 4, anyone))
    acl = struct.pack("<I", 2) + b"".join(struct.pack("<HHI", *row) for row in rows)
    try:
        os.setxattr(story.home / "my-law.md", "system.posix_acl_access", acl)
    except (AttributeError, OSError):
        pytest.skip("no access lists here")
    (story.home / "LAW.md").chmod(0o600)
    story.upgrade(TWO)
    assert not exposed(story, b"My own words in LAW.md")


@needs_modes
def test_answers_in_the_record_are_closed_to_others(story):
    story.run("init", "--set", "user_name=swordfish")
    assert not [path for path in exposed(story, b"swordfish") if ".mosaic" in path.parts]


@needs_root
def test_a_file_keeps_its_group_through_a_merge_a_move_and_a_rollback(story):
    lived_in(story)
    names = ("merged.md", "old/renamed.md", "dropped.md")
    for name in names:
        os.chown(story.home / name, -1, NOBODY)
        (story.home / name).chmod(0o640)
    story.upgrade(TWO)
    assert {(story.home / n).stat().st_gid for n in ("merged.md", "new/renamed.md")} == {NOBODY}
    story.run("rollback")
    assert {(story.home / name).stat().st_gid for name in names} == {NOBODY}


def test_a_home_in_a_dotfiles_repo_travels_between_machines(story):
    def git(person, *args):
        settings = ("user.name=A", "user.email=a@example.com", "core.autocrlf=true")
        command = ["git", *(part for s in settings for part in ("-c", s)), *map(str, args)]
        done = subprocess.run(command, cwd=person.user, env=person.env, capture_output=True)
        assert done.returncode == 0, done.stderr
        return done.stdout.decode()

    def commit():
        git(story, "add", "-A")
        git(story, "commit", "-m", "home")

    story.install(ONE)
    git(story, "init")
    commit()
    other = Story(story.root / "other")
    git(other, "clone", story.user, ".")
    source = story.release(TWO)
    story.run("upgrade", "--source", source)
    story.replace("merged.md", "better", "mine")
    story.run("rollback", code=3)
    story.run("upgrade", "--source", source, code=3)
    commit()
    tracked = git(story, "ls-files").split()
    assert not [p for p in tracked if ".backup-v" in p or "/local/" in p]

    git(other, "pull")
    other.run("upgrade", "--source", source, code=3)  # the parked file has come along
    assert git(other, "status", "--porcelain") == ""
    write_files(source, {"merged.md": lines("merged", "best\n")})
    other.run("upgrade", "--source", source, code=3)
    assert other.read("merged.md").startswith("best\r\n")


def test_a_run_with_nothing_to_do_and_a_dry_run_touch_nothing(story):
    story.run("init", "--dry-run")
    assert tree(story.user, everything=True) == {}
    story.run("init")
    assert not list(story.home.glob(".backup-v*"))
    before = tree(story.user, everything=True)
    for preview in ((), ("--dry-run",)):
        done = story.run("upgrade", *preview, env={"PYTHONPROFILEIMPORTTIME": "1"})
        assert "apply.prepare" in done.stderr and "apply.disk" not in done.stderr
    assert tree(story.user, everything=True) == before
