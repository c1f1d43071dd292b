"""Tar and zip files as sources, by path and by URL."""

import base64
import os
import shutil
from tarfile import FIFOTYPE, LNKTYPE, SYMTYPE

import pytest

from story import actions, manifest, numbered, tree
from systems import WINDOWS, needs_modes


@pytest.fixture
def archive(story, pack):
    def save(files, kind="tar.gz", name="kit"):
        path = story.root / f"{name}.{kind}"
        path.write_bytes(pack(files, kind))
        return path

    return save


def fails(story, source):
    message = story.run("init", "--source", source, code=1).stderr
    assert not story.home.exists()
    return message


@pytest.mark.parametrize("kind", ["tar", "tar.gz", "tar.xz", "zip"])
def test_an_edit_lasts_from_one_archive_to_the_next(story, archive, kind):
    first = {"kit-1.0/a.md": numbered("a"), "kit-1.0/bin/go": "#!/bin/sh\n"}
    story.run("add", archive(first, kind, "kit-1.0"))
    assert os.access(story.home / "bin/go", os.X_OK)
    story.replace("a.md", "a line 2\n", "mine\n")
    second = {"kit-2.0/a.md": numbered("a", l9="new"), "kit-2.0/bin/go": "#!/bin/sh\n"}
    report = story.json("add", archive(second, kind, "kit-2.0"))
    assert actions(report) == {"a.md": "merge"}
    assert story.read("a.md") == numbered("a", l2="mine", l9="new")


def test_an_older_mosaic_is_told_that_the_record_is_newer(story, archive):
    story.run("init", "--source", archive({"a.md": "a\n"}))
    assert not story.json("upgrade")["changed"]


@pytest.mark.parametrize("name", ["./skills/a.md", ".claude/a.md", "a.md"])
def test_only_a_wrapping_folder_is_taken_off(story, archive, name):
    assert list(actions(story.json("add", archive({name: "a\n"})))) == [name.removeprefix("./")]


def test_links_inside_are_installed_as_files(story, archive):
    files = {"k/a.md": "a\n", "k/soft.md": (SYMTYPE, "a.md"), "k/hard.md": (LNKTYPE, "k/a.md")}
    story.run("add", archive(files))
    assert story.read("soft.md") == story.read("hard.md") == "a\n"
    assert not (story.home / "soft.md").is_symlink()


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ({"k/../../../../../../../OUT/new": "x"}, "leads out of its folder"),
        ({"OUT/new": "x"}, "leads out of its folder"),
        ({"k/door": (SYMTYPE, "OUT"), "k/door/new": "x"}, "two things under one name"),
        ({"k/door": (SYMTYPE, "OUT"), "k/door/new": (SYMTYPE, "x")}, "two things under one name"),
        ({"k/a.md": (SYMTYPE, "OUT/own")}, "leads out of the source"),
        ({"k/a.md": (LNKTYPE, "OUT/own")}, "leads out of its folder"),
        ({"k/a.md": (FIFOTYPE, "")}, "a pipe or a device"),
        ({"d/" * 70 + "a.md": "x"}, "64 nested folders"),
        ({"k/big": " " * (32 * 2**20 + 1)}, "32 MiB"),
        (
            {"k/a.md": "a", "k/mosaic.toml": manifest({"path": "a.md"}, extra="migrations='../m'")},
            "outside the source",
        ),
    ],
)
def test_nothing_outside_its_folder_is_written_or_read(story, archive, files, cause):
    outside = story.release({"own": "the user's\n"})
    before = tree(outside, everything=True)
    if WINDOWS and any(value[0] == SYMTYPE for value in files.values()):
        cause = "a link that leads out"  # as it is unpacked, since links become copies

    def placed(value):
        if isinstance(value, tuple):
            return value[0], placed(value[1])
        return value.replace("OUT", str(outside))

    assert cause in fails(story, archive({placed(n): placed(text) for n, text in files.items()}))
    assert tree(outside, everything=True) == before


@pytest.mark.parametrize(("kind", "end"), [("tar", 1024), ("tar.gz", -6), ("zip", -30), ("tar", 0)])
def test_an_archive_that_is_cut_short_is_refused(story, archive, kind, end):
    path = archive({"a.md": "a\n", "b.md": "b\n"}, kind)
    path.write_bytes(path.read_bytes()[:end])
    assert f"{path} is not a whole tar or zip archive" in fails(story, path)


def test_caches_and_droppings_are_never_installed(story, archive):
    litter = ["s/__pycache__/t.pyc", "s/t.pyo", ".pytest_cache/v/x", "__MACOSX/s/x", "s/.a.md.swp"]
    files = dict.fromkeys([*litter, "s/t.py", "s/cache/kept.md"], "x\n")
    for n, source in enumerate((story.release(files), archive(files, "zip"))):
        report = story.json("add", source, "--home", story.root / f"home-{n}")
        assert sorted(actions(report)) == ["s/cache/kept.md", "s/t.py"]


def test_a_url_is_fetched_again_by_upgrade_and_never_by_status(story, site, pack):
    site.pages["/kit.zip"] = pack({"a.md": "1\n"}, "zip")
    story.run("add", f"http://{site.host}/kit.zip")
    site.pages["/kit.zip"] = pack({"a.md": "2\n"}, "zip")
    story.run("status")
    assert len(site.asked) == 1
    story.run("upgrade")
    assert (story.read("a.md"), len(site.asked)) == ("2\n", 2)


def test_a_login_or_a_query_is_not_stored_printed_or_passed_on(story, site, pack):
    site.pages |= {"/kit.tgz": f"http://{site.host}/blob", "/blob": pack({"a.md": "1\n"})}
    done = story.run("add", f"http://ann:hunter2@{site.host}/kit.tgz?token=hunter3")
    login = f"Basic {base64.b64encode(b'ann:hunter2').decode()}"
    assert site.asked == [("/kit.tgz?token=hunter3", login), ("/blob", None)]
    site.authorization = "another"
    refusal = story.run("add", f"http://ann:hunter2@{site.host}/kit.tgz?token=hunter3", code=1)
    assert "stores no password" in refusal.stderr
    assert "hunter" not in f"{done.stdout}{refusal.stderr}{tree(story.user, everything=True)}"


def test_a_redirect_must_stay_on_https(story, site):
    site.pages["/kit.tgz"] = f"ftp://{site.host}/kit.tgz"
    assert "not https" in fails(story, f"http://{site.host}/kit.tgz")


@needs_modes
def test_a_file_that_a_release_closes_to_others_is_closed_in_the_home(story):
    story.install({"keys.env": "a\n", "open.md": "a\n"})
    folder = story.release({"keys.env": "a\n", "open.md": "a\n", "new.env": "b\n"})
    for name in ("keys.env", "new.env"):
        (folder / name).chmod(0o600)
    archive = shutil.make_archive(story.root / "kit", "gztar", folder)
    story.run("upgrade", "--source", archive)
    modes = {path.name: path.stat().st_mode & 0o777 for path in story.home.glob("[!.]*")}
    assert modes == {"keys.env": 0o600, "new.env": 0o600, "open.md": 0o644}
    (story.home / "keys.env").chmod(0o640)
    assert not story.json("upgrade")["changed"]
