"""`--atomic` and `--validate`: a run that may not go through changes nothing, and says why."""

import json
import os
import shutil
import subprocess

import pytest

from mosaic_install import Mosaic, MosaicError

from story import MOSAIC, items, manifest, tree
from systems import needs_root, open_terminal, python_command


def release(version, name="acme", **files):
    named = {f"{stem}.conf": text for stem, text in files.items()}
    rules = ({"path": path, "owner": "seeded"} for path in named)
    return {"mosaic.toml": manifest(*rules, version=version, name=name)} | named


def stopped(story, *args, **how):
    before = tree(story.user, everything=True)
    done = story.run(*args, code=1, **how)
    assert tree(story.user, everything=True) == before
    return done.stderr + done.stdout


def python(code):
    return python_command(code) + " {staged}"


def test_atomic_takes_both_of_a_pair_or_neither(story):
    story.install(release("1", a="port = 1\n", b="peer = 1\n"))
    story.write({"a.conf": "port = 7\n"})
    second = story.release(release("2", a="port = 2\n", b="peer = 2\n"))
    for command in (["upgrade", "--dry-run", "--source"], ["add"]):
        assert "\n  a.conf (conflict near line 1): " in stopped(story, *command, second, "--atomic")

    story.run("upgrade", "--source", second, code=3)
    # An item that was open already stops nothing, until it would keep out more.
    report = story.upgrade(release("3", a="port = 2\n", b="peer = 3\n"), "--atomic", code=3)
    assert items(report) == {"a.conf": "conflict"} and story.read("b.conf") == "peer = 3\n"
    fourth = story.release(release("4", a="port = 4\n", b="peer = 4\n"))
    said = stopped(story, "upgrade", "--source", fourth, "--atomic", "--json")
    assert json.loads(said)["error"]["kind"] == "atomic"


def test_a_hold_fails_no_package_but_an_error_does(story):
    first = story.release(release("1", a="port = 1\n"))
    rejecting = ("--unattended", "--validate", python("raise SystemExit('bad port')"))
    assert "bad port" in stopped(story, "add", first, *rejecting)  # it would leave no config
    story.run("add", first)
    story.write({"a.conf": "port = 7\n"})
    second = story.release(release("2", a="port = 2\n", b="peer = 2\n"))
    before = tree(story.user, everything=True)
    assert "bad port\n  The old config stays" in story.run("add", second, *rejecting).stderr
    assert story.json("add", second, "--unattended", "--atomic")["error"]["kind"] == "atomic"
    assert tree(story.user, everything=True) == before
    assert "cannot be run" in stopped(story, "add", second, "--unattended", "--validate", "./none")

    story.run("uninstall", "--purge")  # which leaves a.conf, half of the next install
    assert "a.conf" in stopped(story, "add", second, "--unattended", "--atomic")
    story.write({"b.conf": "peer = 2\n"})
    assert "old config stays" in story.run("add", second, "--unattended", "--atomic").stderr


def test_atomic_counts_a_source_that_is_down(story):
    one, other = story.release(release("1", a="x\n")), story.release(release("1", "zed", z="y\n"))
    story.run("add", one)
    story.run("add", other)
    (one / "a.conf").write_text("newer\n")
    shutil.rmtree(other)
    assert "zed (source): " in stopped(story, "upgrade", "--atomic")


def test_a_validator_that_fails_hangs_or_is_missing_changes_nothing(story):
    first = story.release(release("1", a="port = 1\n"))
    assert "exit code 1" in stopped(
        story, "add", first, "--validate", python("raise SystemExit(1)")
    )
    holds = "import sys; assert open(sys.argv[1] + '/a.conf').read() == 'port = 1\\n'"
    story.run("add", first, "--validate", python(holds))
    upgrade = ("upgrade", "--source", story.release(release("2", a="port = x\n")), "--validate")
    complaining = python(
        "import sys; path = sys.argv[1] + '/a.conf'; print(f'{path}:{open(path).read()}');"
        "print('\\033[2Jbad', file=sys.stderr); sys.exit(4)"
    )
    for extra in ([], ["--dry-run"]):
        said = stopped(story, *upgrade, complaining, *extra)
        assert "exit code 4" in said
        assert said.endswith(f"\n  {story.home}/a.conf:port = x\n  \\x1b[2Jbad\n")
    hanging = python("import time; print('up', flush=True); time.sleep(60)")
    said = stopped(story, *upgrade, hanging, env={"MOSAIC_RUN_TIMEOUT": "2"})
    assert "not done in 2 seconds" in said and said.endswith("\n  up\n")

    mosaic, before = Mosaic(story.home), story.tree(everything=True)
    for command, cause in (
        ("./no-such-validator {staged}", "cannot be run"),
        (python("import sys; open(sys.argv[1])") + "/*.conf", "exit code 1"),  # no shell expands it
        ("true && true", "needs a shell"),
        ("true 'x", "quote"),
        (" ", "empty"),
    ):
        with pytest.raises(MosaicError, match=cause):
            mosaic.upgrade(upgrade[2], validate=command)
    assert story.tree(everything=True) == before


def test_staged_looks_as_the_home_will(story, tmp_path):
    everything, private = {"path": "./", "owner": "seeded"}, {"path": "keys/", "owner": "private"}
    files = {"a.conf": "one = 1\n", "linked.conf": "two = 1\n", "old/gone": "x\n", "same": "s\n"}
    story.install(files | {"mosaic.toml": manifest(everything, private)})
    include = f"include {story.home}/a.conf {story.home}-other;\n"
    story.write({"mine/own": include, "keys/id": "secret\n", "big": "x" * 2**21, "closed": "c\n"})
    story.write({f"cache/{number}": "" for number in range(2001)})
    (story.home / "closed").chmod(0o600)
    (story.home / "absolute").symlink_to(story.home / "a.conf")
    (story.home / "mine/relative").symlink_to("../a.conf")
    (story.home / "linked.conf").rename(story.user / "dotfile")
    (story.home / "linked.conf").symlink_to("../../dotfile")
    (story.home.parent / "beside").write_text("near\n")
    os.mkfifo(story.home / "pipe")
    seen = tmp_path / "seen"
    look = f"""
import os, shutil, sys
os.chdir(sys.argv[1])
assert open("absolute").read() == open("mine/relative").read() == "one = 2\\n"
assert open("linked.conf").read() == "two = 2\\n" and open("../beside").read() == "near\\n"
included, other = open("mine/own").read().split()[1:]
assert open(included).read() == "one = 2\\n" and other == "{story.home}-other;"
shutil.copytree(".", "{seen}", symlinks=True)
open("same", "w").write("scribbled")
"""
    files = {"a.conf": "one = 2\n", "linked.conf": "two = 2\n", "new/run": "#!\n", "same": "s\n"}
    scratch = story.user / "tmp"
    scratch.mkdir()
    files["mosaic.toml"] = manifest(everything, private, version="2")
    story.upgrade(files, "--validate", python(look), env={"TMPDIR": str(scratch)})

    staged, live = tree(seen), story.tree()
    for name in ("keys", "big", "cache", "pipe"):
        assert staged.pop(name)[1] == str(story.home / name)
    live = {p: live[p] for p in live if not p.startswith(("keys", "big", "cache", "pipe"))}
    assert staged.keys() == live.keys()
    assert {p for p in live if staged[p] != live[p]} == {"absolute", "linked.conf", "mine/own"}
    assert story.read("same") == "s\n" and not os.listdir(scratch)


@needs_root
def test_a_copy_is_as_closed_to_other_users_as_its_file(story):
    story.install(release("1", a="one = 1\n"))
    story.user.chmod(0o700)
    as_nobody = "import os, sys; os.setuid(65534); open(sys.argv[1] + '/a.conf')"
    with pytest.raises(MosaicError, match="Permission denied"):
        Mosaic(story.home).upgrade(
            story.release(release("2", a="one = 2\n")), validate=python(as_nobody)
        )


def test_a_refusal_is_wrapped_at_a_terminal(story):
    story.install(release("1", a="port = 1\n"))
    story.write({"a.conf": "port = 7\n"})
    second = story.release(release("2", a="port = 2\n"))
    ours, theirs = open_terminal()
    subprocess.run(
        [MOSAIC, "upgrade", "--atomic", "--source", second], env=story.env, stderr=theirs
    )
    screen = os.read(ours, 65536).decode()
    os.close(theirs)
    os.close(ours)
    assert "a.conf (conflict" in screen and max(map(len, screen.splitlines())) < 80
