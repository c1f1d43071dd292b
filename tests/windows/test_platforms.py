"""What Windows does differently. Each test runs wherever it has a meaning."""

import json
import os
import subprocess
import sys
import time
from threading import Timer

import pytest
from clones.repos import commit, committed, git
from hypothesis import given
from hypothesis import strategies as st

from mosaic_install.sources.programs import run_program
from mosaic_install.system import names, shell
from mosaic_install.system.programs import find_program, startable

from story import MOSAIC, actions, manifest, numbered, tree, write_files
from systems import WINDOWS, needs_root, needs_unix_names, on_path, program

on_windows = pytest.mark.skipif(not WINDOWS, reason="only Windows does this")
IMPOSSIBLE = ["aux.md", "a/NUL", "Com1.tar.gz", "con .md", "a./b", "a ", "ab:c", "a*", "GIT~1/x"]
POSSIBLE = ["auxiliary.md", "a.aux", "com10", ".a", "a b", "../a", "./a", "é~1.md"]
ECHO = "import json, sys; print(json.dumps(sys.argv[1:]))"


def tar(place, files):
    """An archive of texts by name. A tuple holds a link's target."""
    import io
    import tarfile

    with tarfile.open(place, "w") as packed:
        for name, text in files.items():
            info = tarfile.TarInfo(f"./{name}")
            if isinstance(text, tuple):
                info.type, info.linkname, text = tarfile.SYMTYPE, text[0], ""
            info.size = len(text)
            packed.addfile(info, io.BytesIO(text.encode()))
    return place


def test_a_fresh_home_keeps_arguments_as_text_and_prints_utf_8(story):
    story.run("init")
    rule = "Never print $API_KEY or %API_KEY% → ~ *"
    story.run("rules", "add", "Keys", "--decision", rule, env={"API_KEY": "made-up"})
    assert rule in story.run("compose-contract", "claude").stdout
    listed = subprocess.run([MOSAIC, "rules", "list", "--json"], env=story.env, capture_output=True)
    assert rule in json.dumps(json.loads(listed.stdout), ensure_ascii=False)
    assert b"\r" not in listed.stdout
    story.run("link", "claude")
    assert rule in (story.user / ".claude/CLAUDE.md").read_text("utf-8")
    story.run("doctor")
    assert "→.md" in story.run("status", "--home", story.root / "→.md", code=None).stderr


@needs_root
def test_a_user_with_no_folder_is_told_so_only_when_one_is_needed(story):
    nobody = "import os, pwd; del os.environ['HOME']; pwd.getpwuid = {}.__getitem__"
    write_files(story.root, {"site/sitecustomize.py": nobody})
    env, home = {"PYTHONPATH": str(story.root / "site")}, story.root / "mosaic"
    assert "Set HOME" in story.refused("status", env=env)
    story.run("init", "--home", home, env=env)
    assert "Set HOME" in story.refused("link", "claude", "--home", home, env=env)
    assert "Set HOME" in story.refused(
        "add", tar(story.root / "kit.tar", {"a": "a"}), "--home", home, env=env
    )
    assert not (story.root / "~").exists()


def test_the_names_that_windows_cannot_hold():
    assert [path for path in IMPOSSIBLE + POSSIBLE if names.fault_on_windows(path)] == IMPOSSIBLE


@on_windows
@given(st.lists(st.sampled_from([*IMPOSSIBLE, "a", ".", " ", "?", "¹", "lpt"]), min_size=1))
def test_the_cache_can_hold_any_name(pieces):
    path = "".join(pieces)
    assert names.meant(names.stored(path)) == path
    assert not names.fault_on_windows(names.stored(path))


@needs_unix_names
def test_lint_names_what_windows_cannot_hold(story):
    source = story.release({"mosaic.toml": manifest({"path": "./"}), "docs/aux.md": "a\n"})
    (found,) = story.json("framework", "lint", source, code=None)["findings"]
    assert (found["check"], found["path"]) == ("windows-name", "docs/aux.md")


@on_windows
def test_a_release_with_impossible_names_is_refused_and_the_advice_installs_the_rest(story):
    files = {"a": "a\n", "a.": "dot\n", "aux.md": "x\n", "ab:c": "x\n", "why?/b": "x\n"}
    advice = story.refused("add", tar(story.root / "kit.tar", files), env=_cache_aside(story))
    assert "a., which has a name that ends in '.'" in advice
    story.run(*shell.split(advice.split("`")[1])[1:])
    assert {name: content for name, (_, content) in story.tree().items()} == {"a": b"a\n"}


def _cache_aside(story):
    return {"XDG_CACHE_HOME": str(story.root / "cache")}


def test_an_archives_links_arrive_as_files_and_its_cache_is_outside_the_home(story):
    files = {"d/a": "a\n", "d/same": ("a",), "folder": ("d",), "far": ("folder/same",)}
    story.run("add", tar(story.root / "kit.tar", files))
    held = {name: content for name, (_, content) in story.tree().items() if content}
    assert held == dict.fromkeys(["d/a", "d/same", "far", "folder/a", "folder/same"], b"a\n")
    story.refused("add", tar(story.root / "out.tar", {"a": ("../x",)}), env=_cache_aside(story))


@on_windows
def test_a_record_keeps_the_modes_that_another_machine_gave_it(story):
    files = {"run": "#!/bin/sh\n", "tool": "binary\n", "quiet": "#!/bin/sh\n# sourced\n"}
    story.install(files)
    record = story.home / story.install_file()

    def executable():
        entries = json.loads(record.read_text())["files"]
        return {path for path, entry in entries.items() if entry.get("executable")}

    assert executable() == {"run", "quiet"}
    fields = json.loads(record.read_text())
    fields["files"]["tool"]["executable"] = fields["files"]["quiet"].pop("executable")
    record.write_text(json.dumps(fields))
    assert not story.json("upgrade")["changed"]
    assert actions(story.upgrade(files | {"tool": "newer\n"})) == {"tool": "update"}
    assert executable() == {"run", "tool"}


@on_windows
def test_a_read_only_file_is_refused_with_a_command_that_mends_it_or_is_removed_whole(story):
    story.install({"a": "1\n", "b": "b\n", "c": "c\n"})
    for name in "ab":
        (story.home / name).chmod(0o444)
    before, new = story.tree()["b"], story.release({"a": "2\n", "c": "c\n"})
    advice = story.refused("upgrade", "--source", new)
    subprocess.run(advice.partition("Run: ")[2].partition(" (or")[0], shell=True, check=True)
    story.run("upgrade", "--source", new)
    assert story.tree().keys() == {"a", "c"}
    story.run("rollback")
    assert story.tree()["b"] == before
    assert not list(story.home.rglob("*stage-*"))


def open_to_everyone(home):
    """The files whose access lists name Everyone."""
    import ctypes

    everyone = b"\1\1\0\0\0\0\0\1\0\0\0\0"  # S-1-1-0
    found = set()
    for path in filter(os.path.isfile, home.rglob("*")):
        held, size = ctypes.create_string_buffer(2**16), ctypes.c_ulong()
        assert ctypes.windll.advapi32.GetFileSecurityW(
            str(path), 4, held, len(held), ctypes.byref(size)
        )
        if everyone in held.raw:
            found.add(path.relative_to(home).as_posix())
    return found


@on_windows
def test_secrets_and_parked_copies_take_no_readers_from_their_folder(story):
    def kit(version):
        rules = {"path": "./", "template": True}, {"path": "run", "owner": "generated"}
        asked = '[[questions]]\nkey = "token"\nsecret = true\n'
        return {
            "mosaic.toml": manifest(*rules, version=version, extra=asked),
            "key": f"{version} {{{{ token }}}}\n",
            "later": "none\n" if version == "1" else "{{ token }}\n",
            "plain": f"{version}\n",
            "run": f"#!/bin/sh\necho {version}\n",
        }

    story.home.mkdir(parents=True)
    subprocess.run(["icacls", story.home, "/grant", "*S-1-1-0:(OI)(CI)R"], check=True)
    story.install(kit("1"), "--set", "token=made-up-token")
    assert open_to_everyone(story.home) & {"key", "later", "plain"} == {"later", "plain"}
    story.append("run", "echo mine\n")
    story.upgrade(kit("2"), code=3)
    assert any(b"mine" in (data or b"") for _, data in story.tree().values())  # which is parked
    assert open_to_everyone(story.home) & story.tree().keys() == {"plain", "run", ".gitignore"}
    story.run("rollback")
    for path in open_to_everyone(story.home):
        assert b"made-up-token" not in (story.home / path).read_bytes(), path


@on_windows
def test_text_from_a_closed_file_gains_no_readers_and_stays_out_of_git(story):
    from mosaic_install.system.win32 import make_private

    def kit(version):
        rules = [{"path": f"{n}.md", "owner": "framework", "overrides": f"my/{n}.md"} for n in "ab"]
        laws = {f"{name}.md": f"# Law\n\n- Rule {version}.\n" for name in "ab"}
        return {"mosaic.toml": manifest(*rules, version=version), **laws}

    def edit(rule):
        for name in ("a.md", "b.md"):
            story.append(name, f"- {rule} in {name}.\n")

    story.home.mkdir(parents=True)
    subprocess.run(["icacls", story.home, "/grant", "*S-1-1-0:(OI)(CI)R"], check=True)
    story.install(kit("1"))
    edit("Mine")
    make_private(str(story.home / "a.md"))
    story.upgrade(kit("2"))
    assert "Mine" in story.read("my/a.md")
    assert open_to_everyone(story.home) & story.tree().keys() == {"b.md", "my/b.md"}
    git(story.home, "init")
    edit("Later")
    assert len(story.upgrade(kit("3"), code=3)["open"]) == 1
    commit(story.home)
    assert committed(story.home, "Later in") == ["my/b.md"]


@on_windows
def test_a_question_that_turns_secret_closes_its_file(story):
    def kit(secret):
        asked = f'[[questions]]\nkey = "token"\nsecret = {secret}\n'
        rule = {"path": "./", "template": True}
        return {"mosaic.toml": manifest(rule, extra=asked), "key": "{{ token }}\n"}

    story.home.mkdir(parents=True)
    subprocess.run(["icacls", story.home, "/grant", "*S-1-1-0:(OI)(CI)R"], check=True)
    story.install(kit("false"), "--set", "token=made-up-token")
    assert "key" in open_to_everyone(story.home)
    story.upgrade(kit("true"))
    assert "key" not in open_to_everyone(story.home)


@on_windows
def test_a_file_that_is_held_open_is_waited_for_and_then_nothing_changes(story):
    from mosaic_install import Mosaic

    story.install({"a": "1\n", "z": "1\n"})
    before, new = story.tree(), story.release({"a": "2\n", "z": "2\n"})
    with open(story.home / "z") as held:
        assert "Close any program" in story.run("upgrade", "--source", new, code=1).stderr
        assert story.tree() == before

        def let_go_soon(doing, *_):
            if doing == "Writing":
                Timer(1, held.close).start()

        Mosaic(story.home, progress=let_go_soon).upgrade(source=new)
    assert story.read("z") == "2\n"
    assert not list(story.home.rglob("*stage-*"))


@on_windows
def test_a_reader_waits_for_a_file_that_is_being_replaced(story):
    import _winapi

    from mosaic_install import Mosaic

    story.install({"a": "1\n"})
    story.write({"a": "2\n"})
    Mosaic(story.home).status()  # so that loading modules does not use up the wait
    unshared = (_winapi.GENERIC_READ, 0, _winapi.NULL, _winapi.OPEN_EXISTING, 0, _winapi.NULL)
    Timer(1, _winapi.CloseHandle, [_winapi.CreateFile(str(story.home / "a"), *unshared)]).start()
    assert [file.path for file in Mosaic(story.home).status().edited] == ["a"]


def test_a_long_path_works_throughout_or_is_refused_beforehand(story):
    name = "/".join(["d" * 40] * 6)
    source = tar(story.root / "kit.tar", {"f": numbered("a")})
    foreseen = story.run("add", source, "--into", name, "--dry-run", code=None)
    done = story.run("add", source, "--into", name, code=foreseen.returncode)
    if done.returncode:
        assert WINDOWS and "LongPathsEnabled" in done.stderr and not story.home.exists()
    else:
        story.run("add", tar(source, {"f": "new\n"}))
        story.run("rollback")
        assert story.read(f"{name}/f") == numbered("a")


def test_arguments_reach_a_batch_file_as_they_are(tmp_path, monkeypatch):
    program(tmp_path / "bin (x86)" / "tool", ECHO, batch=True)
    program(tmp_path / "tool", "print('planted')")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", on_path(os.environ, tmp_path / "bin (x86)")["PATH"])
    words = ["a&echo>ran", "b | c", 'say "hi" & go', "", "^", "!OS!", "C:\\d ir\\", '\\"']
    done = subprocess.run(startable([find_program("tool"), *words]), capture_output=True)
    assert json.loads(done.stdout) == words
    assert not (tmp_path / "ran").exists()


@on_windows
@pytest.mark.parametrize("word", ["%OS%", "one\ntwo"])
def test_what_a_batch_file_would_change_is_refused(story, word):
    program(story.root / "bin" / "claude", ECHO, batch=True)
    story.run("init")
    env = {"PATH": str(story.root / "bin")}
    assert "batch file" in story.refused("launch", "claude", "--", word, env=env)


def test_all_that_a_program_starts_ends_with_it(tmp_path):
    beat = tmp_path / "beat"
    child = f"import time\nwhile True: open({str(beat)!r}, 'a').write('.'); time.sleep(0.02)"
    parent = f"""import os, subprocess, sys, time
subprocess.Popen([sys.executable, "-c", {child!r}])
while not os.path.exists({str(beat)!r}): time.sleep(0.02)"""
    assert run_program([sys.executable, "-c", parent], lambda: None).failure is None
    time.sleep(0.2)
    before = tree(tmp_path)
    time.sleep(0.3)
    assert tree(tmp_path) == before


def test_a_printed_command_survives_the_shell(tmp_path):
    words = ["a b", "it's", "a&b", "(x)", "C:\\dir\\", "--set=a,b", "100%", "é", "#x", "a^b"]
    tool = program(tmp_path / "echo", ECHO)
    done = subprocess.run(shell.join([str(tool), *words]), shell=True, capture_output=True)
    assert json.loads(done.stdout) == words


def test_what_double_quotes_cannot_hold_is_spelled_for_powershell(monkeypatch):
    monkeypatch.setattr(sys, "platform", "win32")
    assert shell.join(["go", "$it's", "%A%"], {"A": "b"}) == "$env:A = 'b'; go '$it''s' '%A%'"


def test_a_validator_sees_the_home_as_it_will_be_without_what_is_private(story):
    rules = manifest({"path": "./", "owner": "seeded"}, {"path": "keys/", "owner": "private"})
    story.install({"mosaic.toml": rules, "a.conf": "1\n", "gone": "x\n"})
    story.write({"mine/own": str(story.home / "a.conf"), "keys/id": "secret\n"})
    look = """import os, sys
os.chdir(sys.argv[1])
assert open(open("mine/own").read()).read() == "2\\n" and not os.path.exists("gone")
assert os.path.islink("keys") or not os.path.exists("keys")
sys.exit(7)"""
    program(story.root / "bin" / "check", look, batch=True)
    new = story.release({"mosaic.toml": rules, "a.conf": "2\n"})
    words = ("upgrade", "--source", new, "--validate", "check {staged}")
    done = story.run(*words, code=1, env=on_path(story.env, story.root / "bin"))
    assert "exit code 7" in done.stderr


def test_an_installers_scratch_paths_are_made_real_however_they_are_spelled(story):
    script = """import json, os
here = os.getcwd()
json.dump([here, here.replace(os.sep, "/")], open("a.json", "w"))"""
    source = story.release({})
    program(source / "go", script)
    story.run("add", source, "--run", "{source}/go")
    assert json.loads(story.read("a.json")) == [str(story.home), story.home.as_posix()]
