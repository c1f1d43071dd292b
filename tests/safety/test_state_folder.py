"""A home whose state lies elsewhere, as a service's does."""

import os
import re
import shutil
import subprocess
import tarfile
import tempfile
from pathlib import Path

import pytest

from mosaic_install import Mosaic
from mosaic_install.system.shell import quote
from safety.scenes import ONE, TWO

from story import MOSAIC, PROJECT, items, manifest, numbered, tree, write_files
from systems import WINDOWS, needs_sh


@pytest.fixture
def state(story):
    story.env["MOSAIC_STATE_DIR"] = str(story.user / "state")
    return story.user / "state"


def files(folder):
    return {name for name, (mode, *_) in tree(folder, everything=True).items() if mode[0] != "d"}


def shell(story, script, **env):
    """As dpkg runs a script: with no HOME, and stopping at the first failure."""
    if WINDOWS:
        pytest.skip("it runs a script for sh")
    env["PATH"] = os.path.dirname(MOSAIC) + os.pathsep + os.defpath
    how = {"stdin": subprocess.DEVNULL, "capture_output": True, "text": True, "cwd": "/"}
    done = subprocess.run(["sh", "-ec", script], env=env, **how)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.mark.parametrize("parent", [None, "/var/tmp"], ids=["beside", "another file system"])
def test_the_home_has_only_live_files(story, parent):
    if parent and not os.path.isdir(parent):
        pytest.skip(f"there is no {parent}")
    with tempfile.TemporaryDirectory(dir=os.path.abspath(parent or story.root)) as state:
        where = ("--state-dir", state)
        story.install(ONE, *where)
        assert files(story.home) == ONE.keys() - {"mosaic.toml"}
        before = story.tree()
        story.upgrade(TWO, *where)
        assert files(story.home) == TWO.keys() - {"mosaic.toml"}
        assert story.json("status", *where)["layers"][0]["stamp"] == 1

        story.append("shape/run.sh", "echo mine\n")
        report = story.json("rollback", *where, code=3)
        assert story.tree() == before and files(story.home) == ONE.keys() - {"mosaic.toml"}
        [item] = report["open"]
        parked = Path(Mosaic(story.home, state_dir=state).place(item["path"]))
        assert parked.is_relative_to(state) and "echo mine" in parked.read_text()
        assert item["next"].endswith(f"--state-dir {quote(str(state))}")
        assert story.json("resolve", parked, *where, code=3)["open"] == [item]
        assert files(story.user) == {f".config/mosaic/{name}" for name in files(story.home)}


def test_a_state_folder_serves_one_home(story, state):
    source = story.release(ONE)
    assert "inside the home" in story.refused("add", source, "--state-dir", story.home / "own")
    story.run("add", source)
    other = story.user / "other"
    assert f"is the state folder of {story.home}" in story.refused("add", source, "--home", other)

    # The two can move together. A home that moves alone is told how to go on.
    story.user = story.user.rename(story.root / "image")
    home, state = story.user / ".config/mosaic", story.user / "state"
    story.run("status", "--home", home, "--state-dir", state)
    where = ("--home", home.rename(story.user / "moved"), "--state-dir", state)
    shell(story, story.refused("status", *where).partition("run: ")[2])
    story.run("upgrade", *where, "--source", story.release(TWO))


def test_a_forgotten_state_folder_is_named(story, state):
    source = story.release(ONE)
    story.run("add", source)
    try:
        os.setxattr(story.root, "user.test", b"")
    except (AttributeError, OSError):
        pytest.skip("this file system has no attributes")
    forgotten = {"MOSAIC_STATE_DIR": ""}
    for command in (["status"], ["add", source], ["add", source, "--state-dir", f"{state}-2"]):
        assert f"--state-dir {quote(str(state))}," in story.refused(*command, env=forgotten)

    # A copy that drops attributes is adopted, and then has two records.
    os.removexattr(story.home, "user.mosaic.state")
    story.run("add", source, env=forgotten)
    assert "move .backup-v1, .mosaic out of the home" in story.refused("status")


def test_an_existing_home_moves_its_state_out(story):
    story.install(ONE)
    story.append("merged.md", "\nMine.\n")
    before = story.tree()
    story.upgrade(TWO)
    where = ("--state-dir", story.user / "state")
    shell(story, story.refused("upgrade", *where).partition("run: ")[2])
    story.run("upgrade", *where)
    assert files(story.home) == TWO.keys() - {"mosaic.toml"}
    story.run("rollback", ".backup-v1", *where)
    assert story.tree() == before


def test_a_purge_leaves_only_what_the_user_wrote(story, state):
    with tarfile.open(story.root / "acme.tar.gz", "w:gz") as archive:
        archive.add(story.release(ONE), "acme")
    story.run("add", story.root / "acme.tar.gz")
    assert not (story.user / ".cache").exists()
    story.upgrade(TWO)
    story.append("shape/run.sh", "echo mine\n")
    [parked] = items(story.json("rollback", code=3))
    story.append("merged.md", "\nMine.\n")
    write_files(state, {".backup-v9/own.txt": "Not a snapshot.\n"})

    before = tree(story.user, everything=True)
    preview = story.json("uninstall", "--purge", "--dry-run")
    assert tree(story.user, everything=True) == before
    assert story.json("uninstall", "--purge") == preview | {"dry_run": False}
    assert files(story.home) == {"merged.md"}
    left = {name for name in files(state) if "/." not in name}  # a parked file keeps its note
    assert left == {parked, ".backup-v9/own.txt"}
    assert not story.json("uninstall", "--purge")["changed"]


def test_a_folder_that_a_service_includes_outlasts_its_last_file(story, state):
    both = {"mosaic.toml": manifest({"path": "./"}), "main.conf": "Include conf.d/\n"}
    story.install(both | {"conf.d/a.conf": "a 1\n", "x/y/z": "z\n"})
    story.upgrade(both | {"x": "A file now.\n", "new/n": "n\n"})
    assert os.listdir(story.home / "conf.d") == [] and story.read("x") == "A file now.\n"
    story.run("rollback")
    assert sorted(os.listdir(story.home)) == ["conf.d", "main.conf", "x"]


def test_a_purge_leaves_an_edited_config_whole(story, state):
    shipped = {
        "sshd_config": "Port 22\nPasswordAuthentication no\n",
        "acme.yaml": "port: 22\ncommand: serve\n",
    }
    story.run("add", story.release(shipped))
    edited = {path: text.replace("22", "2222") for path, text in shipped.items()}
    story.write(edited)
    story.run("uninstall", "--purge")
    assert {path: story.read(path) for path in shipped} == edited


def test_a_purge_without_a_state_folder(story):
    story.install(ONE)
    story.upgrade(TWO)
    story.run("uninstall", "--purge")
    assert not story.home.exists()


@needs_sh
def test_the_guides_lines_see_a_package_through_its_life(story):
    guide = (PROJECT / "docs/guides/services.md").read_text()
    postinst, postrm = re.findall(r"```sh\n(.*?)```", guide, re.DOTALL)[:2]
    root = story.root / "system"
    story.home, shipped = root / "etc/acme", root / "usr/share/acme/config"

    def run(script, action):
        script = re.sub(r" /(etc|usr|var)/", rf" {root}/\1/", script)
        return shell(story, f"set -- {action}\n{script}")

    def unpack(version, **changed):
        shutil.rmtree(shipped, ignore_errors=True)
        text = manifest({"path": "./"}, version=version)
        write_files(shipped, {"mosaic.toml": text, "a.txt": numbered("a", **changed)})
        return run(postinst, "configure")

    unpack("1")
    story.replace("a.txt", "a line 9", "mine")
    assert "Nothing to do" in unpack("1")
    unpack("2", l1="new")
    assert story.read("a.txt") == numbered("a", l1="new", l9="mine")
    assert "--state-dir" in unpack("3", l1="new", l9="theirs").partition("Needs you")[2]
    unpack("1")
    assert story.read("a.txt") == numbered("a", l9="mine")
    run(postrm, "purge")
    assert files(story.home) == {"a.txt"} and not os.listdir(root / "var/lib")

    # What a conffile, ucf or that purge left is adopted, and never overwritten.
    story.write({"a.txt.ucf-dist": "ucf's\n"})
    unpack("2", l1="new")
    assert "mine" in story.read("a.txt") and story.has("a.txt.ucf-dist")
    shutil.rmtree(story.home)
    for _ in range(2):
        run(postrm, "purge")
    assert os.listdir(root / "etc") == os.listdir(root / "var/lib") == []
