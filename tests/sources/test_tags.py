"""Tags as projects write them, ranges, and installing a commit that is no release."""

import shutil

import pytest

from mosaic_install.system.shell import quote


def tag_each(repo, tags, path="a.md"):
    """One commit for each tag. A dash is a commit without one."""
    for tag in tags.split():
        repo.commit({path: tag}, None if tag == "-" else tag)


@pytest.mark.parametrize(
    ("tags", "newest"),
    {
        "kit-v1.9.0 kit-v1.10.0 -": "kit-v1.10.0",
        "@org/kit@1.2.3 @org/kit@2.0.0-next.1": "@org/kit@1.2.3",
        "kit/v1.2.3 -": "kit/v1.2.3",
        "v1.0 release-1.1 acme-v1.2 docs-v9.0": "acme-v1.2",
        "2023-12-31 2024-06-01 -": "2024-06-01",
        "v2.0.0-0 v2.0.0": "v2.0.0",
        "v1.0.0 20240115 v1.1.0 417": "v1.1.0",
        "v1.0.0 2024.01.15 2024-02-01 v1.1.0": "v1.1.0",
        "v0.9 2024.1.0 2024.2.0": "2024.2.0",
        "1 1.1 2 3": "3",
        "backup-2024-06-01 2024-spring step-2 -": "-",
    }.items(),
)
def test_the_newest_release_is_found(story, repo, tags, newest):
    tag_each(repo, tags)
    story.run("init", "--source", repo.url)
    assert story.read("a.md") == newest


def test_a_subfolder_follows_the_tags_that_have_its_name(story, repo):
    tag_each(repo, "kit@1.0.0 kit@1.1.0 cli@3.0.0", "packages/kit/a.md")
    story.run("init", "--source", repo.path, "--subdir", "packages/kit")
    assert story.read("a.md") == "kit@1.1.0"
    story.run("upgrade", "--ref", "1.0.0", "--force")
    assert story.json("status")["available"] == "1.1.0"
    assert "1.0.0 -> 1.1.0" in story.run("upgrade", "--ref", "latest").stdout


def test_among_several_packages_one_can_be_named(story, repo):
    tag_each(repo, "cli-v1.0 kit-v2.0 kit-v2.1 -")
    (note,) = story.json("init", "--source", repo.url)["notes"]
    assert "unreleased commit" in note and f"--ref {quote('cli@*')}" in note
    story.run("upgrade", "--ref", "kit@*")
    assert story.read("a.md") == "kit-v2.1"


def test_a_home_keeps_its_package_when_a_second_appears(story, repo):
    tag_each(repo, "kit-v1.0")
    story.run("init", "--source", repo.url)
    tag_each(repo, "kit-v1.1 docs-v5.0")
    story.run("upgrade")
    assert story.read("a.md") == "kit-v1.1"


def test_tags_that_gained_a_name_must_be_chosen_and_are_then_followed(story, repo):
    tag_each(repo, "docs-v0.1 sdk-v3.0 v2.0 cli-v2.1 kit-v2.1 docs-v3.0 app-v9.0")
    refusal = story.run("add", repo.url, code=1).stderr
    assert f"with --ref {quote('cli@*')} or --ref {quote('kit@*')}, or" in refusal
    assert "acme 2.0" in story.run("add", repo.url, "--ref", "*", "--dry-run").stdout
    assert story.json("add", repo.url, "--ref", "kit-v2.1")["notes"] == []
    tag_each(repo, "kit-v2.2")
    story.run("upgrade", "--ref", "latest")
    assert story.read("a.md") == "kit-v2.2"


def test_a_first_install_follows_tags_that_gained_the_repositorys_name(story, repo):
    tag_each(repo, "v2.0 cli-v2.1 kit-v2.1 kit-v3.0")
    source = story.root / "kit-plugin"
    shutil.copytree(repo.path, source)
    story.install({"other.md": "another framework's"})
    assert story.json("add", source.as_uri())["notes"] == []
    assert story.read("a.md") == "kit-v3.0"


def test_a_home_on_tags_that_were_given_up_upgrades_and_is_told(story, repo):
    tag_each(repo, "v1.0")
    story.run("add", repo.url)
    tag_each(repo, "v2.0 cli-v2.1 kit-v2.1")
    for again in (["upgrade"], ["upgrade"], ["add", repo.url], ["upgrade", "--source", repo.path]):
        (note,) = story.json(*again)["notes"]
        assert note.endswith(f"give --ref {quote('cli@*')} or --ref {quote('kit@*')}")
        assert story.read("a.md") == "v2.0"


def test_a_framework_that_moves_in_its_repository_keeps_its_tags(story, repo):
    tag_each(repo, "v1.0 kit-v1.1", "packages/kit/a.md")
    story.run("add", repo.url, "--subdir", "packages/kit")
    tag_each(repo, "kit-v1.2", "files/a.md")
    story.run("upgrade", "--subdir", "files")
    assert story.read("a.md") == "kit-v1.2"


def test_after_a_rollback_the_pinned_release_leaves_nothing_to_do(story, repo):
    tag_each(repo, "v1.0 v2.0")
    story.run("add", repo.url, "--ref", "v1.0")
    story.run("upgrade", "--ref", "latest")
    story.run("rollback")
    assert not story.json("upgrade")["changed"]


def test_a_range_is_followed(story, repo):
    tag_each(repo, "v1.0.0 v2.0.0")
    story.run("init", "--source", repo.url, "--ref", ">=1,<2")
    tag_each(repo, "v1.1.0 v1.2.0-rc.1")
    story.run("upgrade")
    assert story.read("a.md") == "v1.1.0"
    assert story.json("status")["available"] == "2.0.0"
    assert "newest releases: v1.0.0" in story.run("upgrade", "--ref", "^3", code=1).stderr
    assert "not a range" in story.run("upgrade", "--ref", ">=one", code=1).stderr


def test_an_unreleased_commit_is_called_so_once(story, repo):
    tag_each(repo, "v1.0 -")
    assert story.json("init", "--source", repo.url)["notes"] == []
    (note,) = story.json("upgrade", "--ref", "main")["notes"]
    assert f"unreleased commit, {repo.git('rev-parse', 'HEAD')[:12]}, from main" in note
    assert story.json("upgrade")["notes"] == []


def test_a_home_on_the_branch_is_not_taken_back_to_an_older_tag(story, repo):
    first = repo.commit({"a.md": "one"})
    repo.commit({"a.md": "two"})
    story.run("init", "--source", repo.url)
    repo.git("tag", "kit-v1.0", first)
    repo.commit({"a.md": "three"})
    story.run("upgrade")
    assert story.read("a.md") == "three"
    tag_each(repo, "kit-v2.0 -")
    story.run("upgrade")
    assert story.read("a.md") == "kit-v2.0"
