"""Modes and owners, and root at work in a folder that a service's user owns."""

import os
import shutil

import pytest

from mosaic_install import Mosaic, MosaicError
from mosaic_install.apply import commit, writer
from mosaic_install.home import reach

from story import items, manifest, numbered, tree, write_files
from systems import needs_modes, needs_root

pytestmark = needs_modes

SERVICE, OTHER = 54321, 54322
as_root = pytest.mark.skipif(not reach.is_root(), reason="needs root")
NEW = numbered("a", l1="new")


@pytest.fixture
def mosaic(story, monkeypatch):
    monkeypatch.setenv("HOME", str(story.user))
    mask = os.umask(0o022)
    yield Mosaic(story.home, state_dir=story.user / "state")
    os.umask(mask)


def release(story, files, version="1", **access):
    return story.release(
        {"mosaic.toml": manifest({"path": "./", **access}, version=version)} | files
    )


def access(story, name):
    info = (story.home / name).lstat()
    return info.st_mode & 0o7777, info.st_uid, info.st_gid


def test_a_mode_merges_like_text(story, mosaic):
    files = {"plain": "a\n", "chmodded": "a\n", "edited": "a\n", "run": "#!/bin/sh\n"}

    def modes():
        return [access(story, name)[0] for name in files]

    first = release(story, files, mode="0600")
    assert "mode 0600" in mosaic.add(first, dry_run=True).notes[0]
    mosaic.add(first)
    assert modes() == [0o600, 0o600, 0o600, 0o700]
    (story.home / "chmodded").chmod(0o400)
    story.append("edited", "password\n")

    second = release(story, files, "2", mode=0o640)
    preview = mosaic.add(second, dry_run=True)
    assert "edited, plain: mode 0600 -> 0640." in preview.notes and modes()[0] == 0o600
    assert mosaic.add(second).files == preview.files
    assert modes() == [0o640, 0o400, 0o640, 0o750]
    assert not mosaic.add(second).changed

    mosaic.add(release(story, files, "3", mode="0644"))
    assert modes() == [0o644, 0o400, 0o640, 0o755]  # the user's text is not opened to everyone
    mosaic.rollback(".backup-v1")
    assert modes() == [0o600, 0o400, 0o600, 0o700]
    story.write({"plain": None})
    mosaic.restore(["plain"])
    assert modes()[0] == 0o600


@pytest.mark.parametrize(
    ("declared", "cause"),
    [
        *(({"mode": mode}, "setuid") for mode in ("4755", "2755", "1644", "0666")),
        *(({"mode": mode}, "octal") for mode in (644, 440, "rw", "0980", True, -1)),
        ({"mode": "0040"}, "owner read"),
        ({"user": "a:b"}, "not the name"),
        ({"user": "no-such-user-here"}, "Create that user"),
        ({"group": "no-such-group-here"}, "Create that group"),
    ],
)
def test_what_a_release_cannot_ask_for(story, mosaic, declared, cause):
    with pytest.raises(MosaicError, match=cause):
        mosaic.add(release(story, {"a": "a\n"}, **declared))
    assert not os.listdir(story.user)


def test_another_users_file_takes_root(story, mosaic, monkeypatch):
    monkeypatch.setattr(os, "geteuid", lambda: OTHER)
    with pytest.raises(MosaicError, match="Run this as root"):
        mosaic.add(release(story, {"a": "a\n"}, user=str(SERVICE)), dry_run=True)


@needs_root
@pytest.mark.parametrize("has_state_folder", [True, False])
def test_owners_merge_like_text(story, mosaic, has_state_folder):
    mosaic = mosaic if has_state_folder else Mosaic(story.home)
    files = {"plain": "a\n", "chowned": "a\n", "setuid": "#!/bin/sh\n"}
    mosaic.add(release(story, files, user=str(SERVICE), group=str(SERVICE)))
    assert access(story, "plain") == (0o644, SERVICE, SERVICE)
    os.chown(story.home / "chowned", OTHER, -1)
    (story.home / "setuid").chmod(0o4755)

    mosaic.add(release(story, files, "2", user="root", group=str(OTHER)))
    expected = [(0o644, 0, OTHER), (0o644, OTHER, OTHER), (0o755, 0, OTHER)]
    assert [access(story, name) for name in files] == expected
    mosaic.rollback()
    owners = [(SERVICE, SERVICE), (OTHER, SERVICE), (SERVICE, SERVICE)]
    assert [access(story, name)[1:] for name in files] == owners


@pytest.fixture
def outside(story, mosaic):
    """A home of the service's, and beside it a folder of root's whose files would merge."""
    story.home.mkdir(parents=True)
    os.chown(story.home, SERVICE, SERVICE)
    mosaic.add(release(story, {"a.txt": numbered("a"), "d/a.txt": numbered("a")}))
    write_files(story.root / "outside", {"a.txt": numbered("a", l9="SECRET")})
    before = tree(story.root / "outside")
    yield story.root / "outside"
    assert tree(story.root / "outside") == before
    for path, (_, content, _) in tree(story.user / "state", everything=True).items():
        assert b"SECRET" not in (content if isinstance(content, bytes) else b""), path


def link_file(home, outside):
    (home / "a.txt").unlink()
    (home / "a.txt").symlink_to(outside / "a.txt")


def link_folder(home, outside):
    shutil.rmtree(home / "d")
    (home / "d").symlink_to(outside)


def hard_link(home, outside):
    (home / "a.txt").unlink()
    os.link(outside / "a.txt", home / "a.txt")


LINKS = {link_file: {"a.txt"}, link_folder: {"d/a.txt", "d/b.txt"}, hard_link: {"a.txt"}}
NEXT = {"a.txt": NEW, "d/a.txt": NEW, "d/b.txt": "b\n"}


@needs_root
def test_root_keeps_the_services_folder_the_services(story, mosaic, outside):
    os.chown(story.home / "a.txt", 0, SERVICE)
    story.replace("a.txt", "a line 9", "mine")
    mosaic.add(release(story, {"a.txt": NEW, "e/f/new.txt": "new\n"}, "2"))
    assert story.read("a.txt") == numbered("a", l1="new", l9="mine")
    owners = {name: access(story, name)[1:] for name in story.tree()}
    assert owners.pop("a.txt") == (0, SERVICE)
    assert owners == dict.fromkeys(("d", "e", "e/f", "e/f/new.txt"), (SERVICE, SERVICE))
    mosaic.rollback()
    assert [access(story, name)[1] for name in story.tree()] == [0, SERVICE, SERVICE]

    with pytest.raises(MosaicError, match="--state-dir"):
        Mosaic(story.home).uninstall()
    os.chown(story.user, SERVICE, SERVICE)
    with pytest.raises(MosaicError, match=f"Another user can change {story.user}"):
        mosaic.status()


@needs_root
@pytest.mark.parametrize("plant", LINKS)
def test_a_link_that_is_there_is_an_open_item(story, mosaic, outside, plant):
    plant(story.home, outside)
    report = mosaic.add(release(story, NEXT, "2"), diff=True).to_json()
    assert items(report) == dict.fromkeys(LINKS[plant], "blocked")
    assert "another user can change" in report["open"][0]["reason"]
    assert "SECRET" not in f"{report}{mosaic.diff().to_json()}"
    mosaic.uninstall()


@needs_root
@pytest.mark.parametrize("plant", LINKS)
@pytest.mark.parametrize(
    ("module", "step"),
    [(writer, "make_journal"), (writer, "stage"), (writer, "commit"), (commit, "_expect")],
)
def test_a_link_that_comes_during_the_run(story, mosaic, outside, monkeypatch, plant, module, step):
    """The last moment is after a file's comparison, just before its rename."""
    original = getattr(module, step)

    def then_plant(*args):
        result = original(*args)
        if step != "_expect" or args[0].path in LINKS[plant]:
            monkeypatch.setattr(module, step, original)
            plant(story.home, outside)
        return result

    monkeypatch.setattr(module, step, then_plant)
    source = release(story, NEXT, "2")
    try:
        mosaic.add(source)
    except MosaicError as error:
        assert error.kind == "io"
    assert getattr(module, step) is original
    mosaic.add(source)
    assert story.read("a.txt" if plant is link_folder else "d/a.txt") == NEW
    assert not [name for name in os.listdir(story.home) if name.startswith(".")]


@needs_root
def test_the_home_itself_cannot_be_swapped(story, mosaic, outside):
    os.chown(story.home.parent, SERVICE, SERVICE)
    shutil.rmtree(story.home)
    story.home.symlink_to(outside)
    with pytest.raises(MosaicError, match="another user can change"):
        mosaic.add(release(story, NEXT, "2"))


@needs_root
def test_roots_own_links_are_followed(story, mosaic):
    mosaic.add(release(story, {"a.txt": numbered("a"), "d/a.txt": numbered("a")}))
    for plant in (link_file, link_folder):
        write_files(story.root / plant.__name__, {"a.txt": numbered("a")})
        plant(story.home, story.root / plant.__name__)
    assert not mosaic.add(release(story, NEXT, "2")).open
    assert (story.root / "link_file/a.txt").read_text() == NEW
    assert (story.root / "link_folder/a.txt").read_text() == NEW


@as_root
def test_without_a_state_folder_root_writes_through_no_users_link(story, mosaic):
    Mosaic(story.home).add(release(story, {"d/a.txt": numbered("a")}))
    write_files(story.root / "outside", {"a.txt": numbered("a")})
    os.chown(story.home / "d", SERVICE, SERVICE)
    link_file(story.home / "d", story.root / "outside")
    with pytest.raises(MosaicError, match="give --state-dir"):
        Mosaic(story.home).add(release(story, {"d/a.txt": NEW}, "2"))


def test_the_matrix_needs_none_of_a_services_users(story):
    def describe(version, mode):
        rule = {"path": "./", "mode": mode, "user": "no-such-user-here"}
        return {"mosaic.toml": manifest(rule, version=version, extra='history = "past"')}

    folder = story.release(describe("1", "0640") | {"a.txt": numbered("a")})
    story.run("framework", "release", folder)
    write_files(folder, describe("2", "0600") | {"a.txt": NEW})
    story.run("framework", "matrix", folder)
