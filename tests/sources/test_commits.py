"""Adopting a copy that was made at some commit."""

import shutil

import pytest

from story import actions


def settings(**changed):
    values = {f"option{n}": "off" for n in range(12)} | changed
    return "".join(f"set {key} to {value}\n\n" for key, value in values.items())


@pytest.fixture
def commits(repo):
    """Each commit turns on one more option, and every other one changes a small file."""
    made = []
    for n in range(6):
        files = {"init.vim": settings(**{f"option{each}": "on" for each in range(n)})}
        made.append(repo.commit(files | {"plug.vim": f"plug {n // 2}\n", "demo.vim": "demo\n"}))
    return made


def copy(story, repo, commit, *names):
    story.write({name: repo.git("show", f"{commit}:{name}") + "\n" for name in names})


def edit(story, old, new):
    assert old in story.read("init.vim")
    story.write({"init.vim": story.read("init.vim").replace(old, new)})


@pytest.mark.parametrize("at", [0, 2, 3])
def test_a_copy_is_adopted_as_if_it_had_a_record(story, repo, commits, at):
    def use():
        edit(story, "option9 to off", "option9 to mine")
        (story.home / "demo.vim").unlink()

    story.run("init", "--source", repo.url, "--ref", commits[at])
    use()
    recorded = actions(story.json("upgrade", "--ref", "latest")), story.tree()
    shutil.rmtree(story.home)
    story.run("init", "--source", repo.url, "--ref", commits[at])
    shutil.rmtree(story.home / ".mosaic")
    use()
    report = story.json("add", repo.url)
    assert (actions(report), story.tree()) == recorded
    assert report["adopted"]["release"] == commits[at][:12]
    assert report["adopted"]["certainty"] == ("sure" if at else "probable")


def test_a_lone_edited_file_is_dated_by_its_lines(story, repo, commits):
    copy(story, repo, commits[3], "init.vim")
    edit(story, "option2 to on", "option2 to on # as it must be")  # which that very commit set
    assert actions(story.json("add", repo.url))["init.vim"] == "merge"
    assert "option2 to on # as" in story.read("init.vim")
    assert "option4 to on" in story.read("init.vim")


def test_a_file_that_two_commits_explain_alike_waits_for_from(story, repo, commits):
    copy(story, repo, commits[2], "init.vim", "plug.vim", "demo.vim")
    edit(story, "set option2 to off", "let nothing be")
    report = story.json("add", repo.url, code=3)
    assert [item["kind"] for item in report["open"]] == ["unknown-base"]
    story.run("upgrade", "--from", commits[3][:8])
    assert "option4 to on" in story.read("init.vim")


def test_from_takes_a_commit_or_a_ref(story, repo, commits):
    copy(story, repo, commits[1], "init.vim", "plug.vim")
    assert "is not among" in story.run("add", repo.url, "--from", "abcdef123", code=1).stderr
    repo.git("branch", "then", commits[1])
    for told in (commits[1], "then"):
        adopted = story.json("add", repo.url, "--from", told, "--dry-run")["adopted"]
        assert (adopted["release"], adopted["certainty"]) == (told, "stated")


def test_files_of_mixed_ages_and_from_a_merged_branch_are_all_known(story, repo, commits):
    repo.git("switch", "-c", "side", commits[1])
    side = repo.commit({"demo.vim": "draft\n"})
    repo.commit({"demo.vim": "final\n"})
    repo.git("switch", "main")
    repo.git("merge", "side", "-m", "Merge")
    copy(story, repo, side, "demo.vim", "plug.vim")
    copy(story, repo, commits[4], "init.vim")
    story.write({"plug.vim": "plug 0\r\n"})
    assert set(actions(story.json("add", repo.url)).values()) == {"update"}
    assert story.read("demo.vim") == "final\n"


def test_a_copy_from_between_two_tags_is_found(story, repo, commits):
    repo.git("tag", "v1", commits[0])
    repo.git("tag", "v2", commits[5])
    copy(story, repo, commits[2], "init.vim", "plug.vim", "demo.vim")
    edit(story, "option9 to off", "option9 to mine")
    assert actions(story.json("add", repo.url)) == {"init.vim": "merge", "plug.vim": "update"}


def test_a_namesake_that_is_like_no_commit_waits(story, repo, commits):
    story.write({name: f"my own {name}\n" for name in ("init.vim", "plug.vim", "demo.vim")})
    report = story.json("add", repo.url, code=3)
    assert {item["kind"] for item in report["open"]} == {"unknown-base"}
    assert story.read("demo.vim") == "my own demo.vim\n"


def test_the_oldest_release_is_never_sure(story, repo):
    files = {f"{name}.md": "one\n" for name in "abcdef"}
    repo.commit(files, "v1")
    repo.commit(dict.fromkeys(files, "two\n"), "v2")
    story.write(files)
    assert "probably release 1" in story.run("add", repo.url).stdout


def test_a_commit_with_a_submodule_and_a_broken_link_still_serves(story, repo, commits):
    (repo.path / "broken").symlink_to("nowhere")
    repo.commit({"plug.vim": "odd\n"})
    repo.git("update-index", "--add", "--cacheinfo", f"160000,{commits[0]},vendor")
    (repo.path / "vendor").mkdir()
    odd = repo.commit({"demo.vim": "odd\n"})
    repo.git("rm", "broken", "vendor")
    repo.commit({"plug.vim": "last\n", "demo.vim": "last\n"})
    copy(story, repo, odd, "init.vim", "plug.vim", "demo.vim")
    assert actions(story.json("add", repo.url)) == {"demo.vim": "update", "plug.vim": "update"}


def test_the_changelog_is_compared_with_the_installed_commits(story, repo):
    repo.commit({"a.md": "one\n", "CHANGELOG.md": "## 2024-01-01\nOne.\n"})
    story.run("add", repo.url)
    repo.commit({"a.md": "two\n", "CHANGELOG.md": "## 2024-02-01\nTwo.\n## 2024-01-01\nOne.\n"})
    assert [entry["text"] for entry in story.json("upgrade")["preview"]["changelog"]] == ["Two."]


@pytest.mark.parametrize(
    ("own", "after"),
    [
        ("old/\nolder/\n", ["new/"]),
        ("mine/\nold/\nolder/\n", ["mine/", "new/"]),
        ("first/\nmine/\nours/\n", ["first/", "mine/", "new/", "ours/"]),
    ],
)
def test_settings_from_a_commit_are_no_strangers_though_all_keys_changed(story, repo, own, after):
    for n, ignored in enumerate(("first/\n", "old/\nolder/\n", "new/\n")):
        repo.commit({".gitignore": ignored, "a.md": f"a {n}\n", "b.md": f"b {n}\n"})
    story.write({".gitignore": own, "a.md": "a 1\n", "b.md": "b 1\n"})
    story.run("add", repo.url)
    assert sorted(story.read(".gitignore").split()) == after


def test_a_copy_gets_the_changelog_since_its_commit(story, repo):
    source = {"mosaic.toml": '[[files]]\npath = "init.vim"\n'}
    first = repo.commit(source | {"init.vim": settings(), "NEWS": "# 1.0\nFirst.\n"})
    repo.commit({"init.vim": settings(option1="on"), "NEWS": "# 1.1\nNext.\n# 1.0\nFirst.\n"})
    copy(story, repo, first, "init.vim")
    entries = story.json("add", repo.url)["preview"]["changelog"]
    assert [entry["version"] for entry in entries] == ["1.1"]
