"""What is fetched, from where, and whose fault a failure is."""

import json
import random

import pytest

from story import write_files
from systems import delete, python_command, words_of

VIDEO = random.Random(1).randbytes(400_000)


def cache_size(story):
    files = (story.user / ".cache").rglob("*")
    return sum(file.stat().st_size for file in files if file.is_file())


@pytest.fixture
def large(repo):
    repo.git("config", "uploadpack.allowFilter", "true")
    repo.commit({"video.bin": VIDEO, "kit/a.md": "one\n", "kit/b.md": "b\n"}, "v1")
    return repo


def test_gh_names_a_repository_on_github(story, repo):
    repo.commit({"a.md": "one\n"}, "v1")
    config = f'[url "{story.root.as_uri()}/"]\ninsteadOf = https://github.com/org/\n'
    write_files(story.user, {".gitconfig": config})
    story.env["GIT_ALLOW_PROTOCOL"] = "file"
    story.run("add", "gh:org/acme")
    repo.commit({"a.md": "two\n"}, "v2")
    story.run("upgrade")
    assert story.read("a.md") == "two\n"
    assert "https://github.com/org/acme" in json.dumps(story.json("list"))
    for typed in ("gh:acme", "gh:org/acme/skills", "gh:org/acme@v1", "gh:org/.."):
        assert "gh:OWNER/REPO" in story.refused("add", typed)


def test_a_subfolder_is_fetched_alone_with_its_past(story, large):
    large.commit({"kit/a.md": "zero\n\none\n", "CHANGELOG.md": "## 2\n\nZero.\n"}, "v2")
    story.write({"a.md": "one\n\nmine\n", "b.md": "b\n"})
    report = story.json("upgrade", "--source", large.url, "--subdir", "kit")
    assert story.read("a.md") == "zero\n\none\n\nmine\n"
    assert [entry["text"] for entry in report["preview"]["changelog"]] == ["Zero."]
    large.commit({"kit/b.md": "b3\n"}, "v3")
    story.run("upgrade")
    assert story.read("b.md") == "b3\n"
    assert cache_size(story) < len(VIDEO) / 4
    (clone,) = (story.user / ".cache/mosaic/git").iterdir()
    assert "acme" not in (clone / "config").read_text()
    delete(large.path)
    assert story.json("status")["notes"] == []


def test_a_subfolder_that_is_a_link_is_fetched_on_demand(story, large):
    (large.path / "link").symlink_to("kit")
    large.commit({}, "v2")
    story.run("init", "--source", large.url, "--subdir", "link")
    assert (story.read("a.md"), story.read("b.md")) == ("one\n", "b\n")
    assert cache_size(story) < len(VIDEO) / 4


def test_a_server_that_gives_no_single_files_gives_everything(story, large):
    write_files(story.user, {".gitconfig": "[protocol]\nversion = 0\n"})
    story.run("init", "--source", large.url, "--subdir", "kit")
    assert story.read("a.md") == "one\n"


def test_a_password_serves_for_the_files_of_a_subfolder_too(story, large, serve):
    large.git("config", "uploadpack.allowAnySHA1InWant", "true")
    story.run("init", "--source", f"http://me:pw@{serve('me:pw').host}/acme", "--subdir", "kit")
    assert story.read("a.md") == "one\n"
    assert cache_size(story) < len(VIDEO) / 4


@pytest.mark.parametrize("folder", ["1.0/kit", "1.0"])
def test_subdir_applies_to_history(story, folder):
    files = {f"{name}.md": f"{name}\n" for name in "abc"}
    story.write(files)
    history = story.release({f"{folder}/{name}": text for name, text in files.items()})
    source = story.release({"kit/a.md": "a2\n", "kit/b.md": "b\n"})
    story.run("upgrade", "--source", source, "--subdir", "kit", "--history", history)
    assert story.read("a.md") == "a2\n"
    assert not (story.home / "c.md").exists()


def test_a_credential_helper_gets_its_variables(story, repo, serve):
    repo.commit({"a.md": "one\n"}, "v1")
    helper = "!f() { echo username=$GIT_USER; echo password=$GIT_TOKEN; }; f"
    write_files(story.user, {".gitconfig": f'[credential]\nhelper = "{helper}"\n'})
    url = f"http://{serve('me:pw').host}/acme"
    story.run("init", "--source", url, env={"GIT_USER": "me", "GIT_TOKEN": "pw"})
    assert story.read("a.md") == "one\n"


def test_a_source_that_lacks_a_file_is_blamed_itself(story, repo):
    repo.commit({"a.md": "one\n"}, "v1")
    lost = repo.git("rev-parse", "HEAD:a.md")
    delete(repo.path / ".git/objects" / lost[:2] / lost[2:])
    said = story.run("init", "--source", repo.url, code=1).stderr
    assert "lacks some of its own files" in said and "cached clone" not in said


@pytest.mark.parametrize("kind", ["url", "path"])
def test_the_error_for_bad_links_gives_a_command_that_leaves_them_out(story, repo, kind):
    def follow_advice(*words):
        message = story.json(*words, code=1)["error"]["message"]
        assert "leads out of the source" in message
        story.run(*words_of(message.split("`")[-2])[1:])

    (repo.path / "my editor").symlink_to(story.user)
    (repo.path / "stale").symlink_to("gone")
    repo.commit({"a.md": "one\n", "b.md": "unwanted\n"})
    follow_advice("add", getattr(repo, kind), "--skip", "b.md", "--into", "kit")
    (repo.path / "later").symlink_to(story.user)
    repo.commit({"a.md": "two\n"})
    follow_advice("upgrade")
    assert (list(story.tree()), story.read("kit/a.md")) == (["kit", "kit/a.md"], "two\n")


def test_a_bad_link_does_not_keep_an_installer_from_running(story, repo):
    (repo.path / "editor").symlink_to(story.user)
    repo.commit({"a.md": "one\n"})
    copying = python_command(
        "import shutil, sys; shutil.copytree(sys.argv[1], '.', dirs_exist_ok=True)"
    )
    story.run("add", repo.url, "--run", copying + " {source}")
    assert list(story.tree()) == ["a.md"]
