import re
import subprocess
import tomllib

import pytest

from authors.acme import FIRST, REPEALED, RULES, change

from story import MOSAIC, PROJECT, tree, write_files
from systems import WINDOWS, needs_modes, needs_sh, needs_unix_names


def refused(story, folder, *args):
    before = tree(folder, everything=True)
    message = story.refused("framework", *args, folder)
    assert tree(folder, everything=True) == before
    return message


@needs_sh
def test_the_guide_works_as_written(story):
    """A block under a path is a file, `sh` is run, and `text` is what that printed."""
    page = (PROJECT / "docs/guides/authoring.md").read_text()
    folder, printed = story.release({}), ""
    env = story.env | {"PATH": f"{MOSAIC.removesuffix('/mosaic')}:{story.env['PATH']}"}
    for path, kind, body in re.findall(r"(?ms)^(?:`(\S+)`:\n\n)?```(\w+)\n(.*?)^```$", page):
        if path:
            write_files(folder, {path: body})
        elif kind == "sh":
            done = subprocess.run(["sh", "-ec", body], cwd=folder, env=env, capture_output=True)
            assert done.returncode == 0, (body, done.stdout, done.stderr)
            printed = done.stdout.decode()
        else:
            assert printed == body
    assert "Never deploy on a Friday" in (folder / "fixtures/own-rule/expected.txt").read_text()
    assert (folder / "history/2.0.0/law/RULES.md").exists()
    assert not list(folder.rglob(".mosaic*")) + list(folder.rglob(".backup*"))
    assert tree(story.user, everything=True) == {}


@needs_unix_names
def test_new_lists_the_frameworks_files_and_not_the_repositorys(story):
    shipped = {'rules "é".md': "x\n", "skills/a.md": "a\n", ".claude/b.md": "b\n"}
    others = {"README.md": "", ".env": "KEY=1", ".git/HEAD": "", ".github/ci.yml": "", "a.md~": ""}
    folder = story.release(shipped | others)
    before = tree(folder, everything=True)
    preview = story.json("framework", "new", "--dry-run", cwd=folder)
    assert tree(folder, everything=True) == before
    assert story.json("framework", "new", cwd=folder) == preview | {"dry_run": False}
    assert preview["left_out"] == [".env", ".github/", "README.md"]
    assert (folder / "mosaic.toml").read_text() == preview["text"]

    report = story.json("init", "--source", folder)
    assert {file["path"] for file in report["files"]} == set(shipped)


def test_new_keeps_clear_of_the_authors_own_folders(story):
    folder = story.release({"history/rome.md": "x\n", "migrations/1.sql": "y\n"})
    report = story.json("framework", "new", folder)
    assert report["installs"] == ["history/", "migrations/"]
    about = tomllib.loads(report["text"])["framework"]
    assert (about["history"], about["migrations"]) == ("mosaic-history", "mosaic-migrations")


def test_new_refuses_a_manifest_an_empty_folder_and_a_missing_one(story, acme):
    assert "exists already" in refused(story, acme, "new")
    assert "no files" in refused(story, story.release({"README.md": "x"}), "new")
    assert "own top folder" in story.refused("framework", "new", cwd=story.user)
    assert "not a folder" in story.refused("framework", "new", "nowhere")


def test_a_recorded_release_is_a_source_with_no_history_of_its_own(story, acme):
    past = acme / "history/1.0"
    files = {name: mode for name, (mode, data) in tree(past).items() if data is not None}
    assert set(files) == {name for name in FIRST if ".gitkeep" not in name}
    assert WINDOWS or "x" in files["tools/check.sh"]
    manifest = tomllib.loads((past / "mosaic.toml").read_text())
    assert manifest["framework"] == {"name": "acme", "version": "1.0"}
    story.run("init", "--source", past, "--set", "name=Sam")
    assert story.read("RULES.md") == RULES + REPEALED


@needs_modes
def test_a_private_file_is_recorded_as_private(story, acme):
    (acme / "tools/check.sh").chmod(0o700)
    version = story.json("framework", "release", acme)["version"]
    assert (acme / "history" / version / "tools/check.sh").stat().st_mode & 0o777 == 0o700


def test_release_previews_records_and_then_has_nothing_to_do(story, acme):
    before = tree(acme, everything=True)
    preview = story.json("framework", "release", acme, "--dry-run")
    assert tree(acme, everything=True) == before
    assert story.json("framework", "release", acme) == preview | {"dry_run": False}
    assert (preview["previous"], preview["changed"]) == ("1.0", True)
    recorded = tree(acme, everything=True)
    assert not story.json("framework", "release", acme)["changed"]
    assert tree(acme, everything=True) == recorded


@pytest.mark.parametrize(
    "files",
    [
        {"tools/check.sh": "#!/bin/sh\n"},
        {"tools/new.md": "x\n"},
        {"tools/check.sh": None},
        pytest.param(None, marks=needs_modes),
    ],
    ids=["edited", "added", "removed", "mode"],
)
def test_release_fails_when_a_layer_changed_and_its_version_did_not(story, acme, files):
    write_files(acme, files) if files else (acme / "tools/check.sh").chmod(0o644)
    message = refused(story, acme, "release")
    assert "layer setup changed since 1.0 (tools/" in message
    assert "layer law" not in message
    change(acme / "mosaic.toml", '"setup"\nversion = 1', '"setup"\nversion = 2')
    story.run("framework", "release", acme)


@pytest.mark.parametrize(
    ("path", "old", "new", "cause"),
    [
        ("mosaic.toml", '"2.0"', '"1.0.0"', "recorded already with other content"),
        ("mosaic.toml", '"setup"\nversion = 1', '"setup"\nversion = 0', "went down"),
        ("mosaic.toml", '"2.0"', '"../x"', "has no order"),
        ("mosaic.toml", 'version = "2.0"', "", "lacks `version`"),
        ("mosaic.toml", 'history = "history"', "", "lacks `history`"),
        ("mosaic.toml", 'path = "tools/"', 'path = "tools/"\nexclude = ["*"]', "installs no file"),
        ("migrations/law/2.toml", '"2.0"', '"3.0"', "which is later"),
        ("history/1.0/mosaic.toml", '"law"\nversion = 1', '"law"\nversion = 2', "never run"),
    ],
)
def test_release_refuses(story, acme, path, old, new, cause):
    change(acme / path, old, new)
    assert cause in refused(story, acme, "release")


def test_release_notices_a_change_to_the_manifest_alone(story, acme):
    story.run("framework", "release", acme)
    change(acme / "mosaic.toml", 'owner = "seeded"', 'owner = "framework"')
    assert "other content (mosaic.toml)" in refused(story, acme, "release")


def test_release_reads_a_manifest_that_notepad_saved(story, acme):
    manifest = acme / "mosaic.toml"
    manifest.write_bytes(b"\xef\xbb\xbf" + manifest.read_bytes().replace(b"\n", b"\r\n"))
    story.run("framework", "release", acme)
    assert not story.json("framework", "release", acme)["changed"]


def test_a_release_of_the_whole_folder_does_not_nest_its_history(story):
    about = '[framework]\nversion = "{}"\nhistory = "old"\n'
    folder = story.release({"a.md": "a\n"})
    for version in ("1", "2"):
        write_files(folder, {"mosaic.toml": about.format(version)})
        assert story.json("framework", "release", folder)["files"] == ["a.md", "mosaic.toml"]


@pytest.mark.parametrize("command", ["release", "matrix", "lint"])
def test_a_folder_without_a_manifest_points_to_new(story, command):
    assert "mosaic framework new" in refused(story, story.release({"a.md": "a"}), command)
