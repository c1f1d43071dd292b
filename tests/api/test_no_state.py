"""A program can call the API again and again, from any thread, and is left as it was."""

import gc
import os
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from functools import cache

import pytest

from mosaic_install import Mosaic

from story import numbered, write_files
from systems import WINDOWS


def tag(folder, name, files):
    write_files(folder, files)
    author = ("-c", "user.name=Author", "-c", "user.email=author@example.com")
    for words in (["init"], ["add", "-A"], ["commit", "-m", name], ["tag", name]):
        subprocess.run(["git", "-C", folder, *author, *words], check=True, capture_output=True)


def test_a_second_call_sees_a_tag_made_since_the_first(user):
    repo, mosaic = user.root / "acme", Mosaic()
    tag(repo, "v1", {"a.md": "one\n"})
    mosaic.init(repo.as_uri())
    tag(repo, "v2", {"a.md": "two\n"})
    assert mosaic.upgrade().to_version == "2"
    assert user.read("a.md") == "two\n"


def is_open(descriptor):
    try:
        return bool(os.fstat(descriptor))
    except OSError:
        return False


def test_a_call_leaves_no_open_file_and_changes_nothing_of_the_process(user, monkeypatch):
    repo, mosaic = user.root / "acme", Mosaic()
    tag(repo, "v1", {"a.md": numbered("a")})
    tag(repo, "v2", {"a.md": numbered("a", l1="new")})
    monkeypatch.setenv("GIT_EDITOR", "ed")

    def process():
        opened = [each for each in range(256) if is_open(each)]
        return opened, os.getcwd(), signal.getsignal(signal.SIGTERM)

    gc.collect()
    gc.disable()  # or it might close what the call did not
    try:
        with monkeypatch.context() as patch:
            # On Windows, GitPython sets one variable for as long as it takes to start git.
            for name in () if WINDOWS else ("putenv", "unsetenv"):
                patch.setattr(os, name, lambda *args: pytest.fail(f"{args} was changed"))
            before = process()
            mosaic.init(repo.as_uri(), ref="v1")
            user.write({"a.md": numbered("a", l9="mine")})
            assert mosaic.upgrade(ref="latest").files[0].action == "merge"
            assert mosaic.diff().files and mosaic.status().edited
            mosaic.rollback()
            assert process() == before
    finally:
        gc.enable()


def test_threads_upgrade_their_own_homes_and_share_one(user):
    old, new = (user.release({"a.md": text}) for text in ("one\n", "two\n"))
    shared = Mosaic()
    shared.init(old)

    def work(name):
        own = Mosaic(name)
        own.init(old)
        own.upgrade(new)
        return shared.upgrade(new).changed

    with ThreadPoolExecutor(4) as pool:
        assert sorted(pool.map(work, "abcd")) == [False, False, False, True]
    assert {(user.root / name / "a.md").read_text() for name in "abcd"} == {"two\n"}
    assert shared.history(verify=True).total == 2


def test_the_matrix_leaves_the_callers_environment_alone_while_it_runs(user):
    seen = []
    folder = user.release({"a.md": "one\n", "pickle.py": "raise SystemExit(9)\n"})
    os.chdir(folder)
    mosaic = Mosaic(progress=lambda *_: seen.append(os.environ["HOME"]))
    mosaic.framework_new()
    assert mosaic.framework_matrix(rounds=0).ok
    assert set(seen) == {str(user.user)}


def test_importing_loads_no_command():
    code = "import sys; from mosaic_install import Mosaic; Mosaic('x'); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    heavy = ("click", "git", "mosaic_install.plan", "mosaic_install.agents")
    assert [name for name in loaded if name.startswith(heavy)] == []


def test_no_cache_holds_anything_after_a_call(user):
    shapes = {
        "a.md": "# Rules\n\nThe first is {}. The second is {}.\n",
        "a.env": "# Why.\nA={}\nB={}\n",
        "a.toml": "a = {}\nb = {}\n",
    }
    old, mine, new = (
        {path: shape.format(*values) for path, shape in shapes.items()}
        for values in ("11", "51", "12")
    )
    mosaic = Mosaic()
    mosaic.init(user.release(old))
    user.write(mine)
    assert {file.action for file in mosaic.upgrade(user.release(new)).files} == {"merge"}
    gc.collect()
    caches = [each for each in gc.get_objects() if type(each) is type(cache(len))]
    ours = [each for each in caches if each.__module__.startswith("mosaic_install")]
    kept = {each.__name__ for each in ours if each.cache_info().currsize}
    assert kept <= {"decide", "_grammar", "_private_list"}  # which depend on nothing in a home
