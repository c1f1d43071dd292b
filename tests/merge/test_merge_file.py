import os
import subprocess

import pytest

from story import MOSAIC, tree, write_files
from systems import shown_mode

FILES = ("mine.md", "base.md", "new.md")


def lay_out(story, *contents):
    write_files(story.root, dict(zip(FILES, contents, strict=True)))
    return story.root / "mine.md"


def test_it_merges_into_mine_through_a_symlink_and_keeps_the_mode(story):
    mine = lay_out(story, "- a\r\n- m\r\n", "- a\n", "- a\n- n\n")
    target = mine.rename(story.user / "real.md")
    target.chmod(0o640)
    mine.symlink_to("user/real.md")
    story.run("merge-file", *FILES)
    assert mine.is_symlink()
    assert tree(story.user) == {"real.md": (shown_mode("-rw-r-----"), b"- a\r\n- m\r\n- n\r\n")}


def test_the_exit_code_counts_the_conflicts(story):
    mine = lay_out(story, "1\n\nx\n\n1\n", "0\n\nx\n\n0\n", "2\n\nx\n\n2\n")
    assert "2 conflicts" in story.run("merge-file", *FILES, code=2).stderr
    hunk = "<<<<<<< mine\n1\n||||||| base\n0\n=======\n2\n>>>>>>> new\n"
    assert mine.read_text() == f"{hunk}\nx\n\n{hunk}"


def test_the_count_stops_at_127(story):
    lay_out(story, *("".join(f"# {i}\nv{i} {side}\n" for i in range(256)) for side in "mbn"))
    story.run("merge-file", *FILES, code=127)


def test_printing_and_a_dry_run_write_nothing(story):
    lay_out(story, "- a\n- m\n", "- a\n", "- a\n- n\n")
    before = tree(story.root, everything=True)
    assert story.run("merge-file", "-p", *FILES).stdout == "- a\n- m\n- n\n"
    report = story.json("merge-file", "--dry-run", *FILES)
    assert report == {"dry_run": True, "path": "mine.md", "closer": True, "conflicts": []}
    assert tree(story.root, everything=True) == before


def test_an_error_is_not_mistaken_for_a_conflict(story):
    mine = lay_out(story, "m\n", "b\n", "n\n")
    failed = story.run("merge-file", "mine.md", "base.md", "gone.md", code=255)
    assert "gone.md cannot be read" in failed.stderr
    assert "--sideways" in story.run("merge-file", "--sideways", *FILES, code=129).stderr
    story.run("merge-file", "mine.md", code=129)
    assert mine.read_text() == "m\n"


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs a device that is always full")
def test_a_result_that_cannot_be_printed_is_an_error(story):
    lay_out(story, "m\n", "b\n", "b\n")
    with open("/dev/full", "wb") as full:
        argv = [MOSAIC, "merge-file", "-p", *FILES]
        assert subprocess.run(argv, cwd=story.root, env=story.env, stdout=full).returncode == 255


@pytest.mark.parametrize(
    "versions",
    [
        (b"\0m", b"\0b", b"\0n"),
        (b"caf\xe9\n\na\n\nb\n", b"x\n\na\n\nb\n", "x\n\na\n\n—\n".encode()),
        tuple(b"-\n" * 100_000 + end for end in (b"m\n", b"b\n", b"n\n")),
    ],
    ids=["binary", "two encodings", "too many lines"],
)
def test_versions_that_cannot_be_mixed_are_one_conflict(story, versions):
    mine = lay_out(story, *versions)
    assert "your version stays" in story.run("merge-file", *FILES, code=1).stderr
    assert mine.read_bytes() == versions[0]


def test_as_a_git_merge_driver(story):
    repo = story.user

    def git(*args, code=0):
        identity = ["-c", "user.name=Test", "-c", "user.email=test@example.com"]
        env = story.env | {"GIT_CONFIG_NOSYSTEM": "1"}
        done = subprocess.run(["git", *identity, *args], cwd=repo, env=env, capture_output=True)
        assert done.returncode == code, done.stderr

    def commit(settings, notes):
        write_files(repo, {"my settings.json": settings, "notes.md": notes})
        git("add", ".")
        git("commit", "-m", "Edit")

    git("init", "-b", "main")
    git(
        "config",
        "merge.mosaic.driver",
        f"'{MOSAIC}' merge-file --marker-size %L --name %P %A %O %B",
    )
    write_files(repo, {".gitattributes": "* merge=mosaic conflict-marker-size=9\n"})
    commit('{"a": 1}\n', "Use tabs.\n")
    git("checkout", "-b", "other")
    commit('{"a": 1, "n": 3}\n', "Use both.\n")
    git("checkout", "main")
    commit('{"a": 1, "m": 2}\n', "Use spaces.\n")
    git("merge", "other", code=1)
    assert (repo / "my settings.json").read_text() == '{"a": 1, "m": 2, "n": 3}\n'
    assert (repo / "notes.md").read_text().startswith("<<<<<<<<< mine\nUse spaces.\n")
