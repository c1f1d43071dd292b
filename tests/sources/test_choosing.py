"""Which release of a repository is installed, and what is remembered of it."""

import shutil

from story import actions, write_files
from systems import shown_mode

LINES = "".join(f"line {n}\n" for n in range(12))


def recorded(story):
    return story.record()["source"]


def test_the_newest_stable_tag_is_installed_and_edits_are_kept(story, repo):
    repo.commit({"a.md": LINES, "run.sh": "#!/bin/sh\n"}, "v1")
    story.run("init", "--source", repo.url)
    story.append("a.md", "mine\n")
    repo.commit({"a.md": "1.9\n" + LINES}, "1.9.0")
    commit = repo.commit({"a.md": "1.10\n" + LINES}, "v1.10.0")
    repo.commit({"a.md": "rc\n" + LINES}, "v2.0.0-rc.1")
    repo.commit({"a.md": "nightly\n" + LINES}, "nightly")
    assert actions(story.json("upgrade")) == {"a.md": "merge"}
    assert story.read("a.md") == f"1.10\n{LINES}mine\n"
    assert story.tree()["run.sh"][0][:4] == shown_mode("-rwx")[:4]
    assert recorded(story) == {"kind": "git", "url": repo.url, "tag": "v1.10.0", "commit": commit}
    before = story.tree(everything=True)
    story.run("upgrade")
    assert story.tree(everything=True) == before


def test_a_pin_holds_until_latest(story, repo):
    repo.commit({"a.md": "one\n"}, "v1.0")
    repo.commit({"a.md": "two\n"}, "v2.0")
    story.run("init", "--source", repo.url, "--ref", "1.0")
    story.run("upgrade", "--source", repo.url + "/")
    assert story.json("status")["available"] == "2.0"
    story.run("doctor", "--yes")
    assert story.read("a.md") == "one\n"
    story.run("upgrade", "--ref", "latest")
    assert story.read("a.md") == "two\n"
    assert "ref" not in recorded(story)


def test_the_next_step_for_a_pinned_framework_moves_it(story, repo):
    repo.commit({"a.md": "one\n"}, "v1.0")
    repo.commit({"a.md": "two\n"}, "v2.0")
    story.run("init", "--source", repo.url, "--ref", "1.0")
    assert story.run("status").stdout.endswith("Next: mosaic upgrade --ref latest --dry-run\n")
    story.run("add", story.release({"b.md": "b\n"}))
    for command in (["status"], ["list", "--outdated"]):
        (step,) = story.run(*command).stdout.split("Next: mosaic ")[1:]
        assert [file["path"] for file in story.json(*step.split())["files"]] == ["a.md"]


def test_a_pre_release_must_be_asked_for(story, repo):
    repo.commit({"a.md": "rc\n"}, "v1.0rc1")
    assert "--ref v1.0rc1" in story.run("init", "--source", repo.url, code=1).stderr
    story.run("init", "--source", repo.url, "--ref", "v1.0rc1")
    assert story.read("a.md") == "rc\n"


def test_with_no_tags_the_default_branch_is_followed(story, repo):
    assert "empty repository" in story.run("init", "--source", repo.url, code=1).stderr
    first = repo.commit({"a.md": "one\n"})
    story.run("init", "--source", repo.url)
    repo.git("switch", "-c", "trunk")
    repo.commit({"a.md": "two\n"})
    story.run("upgrade")
    assert story.read("a.md") == "two\n"
    for ref in ("main", first[:10]):
        story.run("upgrade", "--ref", ref)
        assert (story.read("a.md"), recorded(story)["ref"]) == ("one\n", ref)


def test_a_remote_whose_head_names_no_branch_still_serves_its_tags(story, repo):
    repo.commit({"a.md": "one\n"}, "v1")
    repo.git("symbolic-ref", "HEAD", "refs/heads/gone")
    story.run("init", "--source", repo.url)
    assert story.read("a.md") == "one\n"


def test_an_unknown_ref_and_vanished_tags_are_refused(story, repo):
    repo.commit({"a.md": "one\n"}, "v1")
    story.run("init", "--source", repo.url)
    for ref in ("v9", "abcdef123", "main~0", "--upload-pack=touch ran", "v1\nv1"):
        assert story.json("upgrade", f"--ref={ref}", code=1)["error"]["kind"] == "unknown-ref"
    repo.git("tag", "-d", "v1")
    assert "no longer has v1" in story.run("upgrade", code=1).stderr


def test_a_path_is_a_repository_when_bare_tagged_or_given_a_ref(story, repo):
    def installs(source, *args):
        shutil.rmtree(story.home, ignore_errors=True)
        story.run("init", "--source", source, *args)
        return story.read("a.md")

    repo.commit({"a.md": "committed\n"}, "not-a-version")
    write_files(repo.path, {"a.md": "working\n"})
    assert installs(repo.path) == "working\n"
    assert installs(repo.path, "--ref", "main") == "committed\n"
    repo.git("clone", "--bare", "--depth=1", repo.url, story.root / "shallow.git")
    assert installs("shallow.git") == "committed\n"
    repo.git("tag", "v1")
    assert installs(repo.path) == "committed\n"
    assert str(story.root) not in story.read(story.install_file())


def test_a_ref_on_a_plain_folder_is_refused(story):
    folder = story.release({"a.md": "one\n"})
    assert "plain folder" in story.refused("init", "--source", folder, "--ref", "v1")
    assert "plain folder" in story.refused("init", "--ref", "v1")


def test_nothing_remembered_reaches_another_repository(story, repo, new_repo):
    repo.commit({"fw/docs/a.md": "one\n"}, "v1")
    write_files(story.root, {"m.toml": '[[files]]\npath = "./"\nsource = "docs/"\n'})
    story.run("init", "--source", repo.url, "--ref", "v1", "--subdir", "fw", "--manifest", "m.toml")
    story.run("upgrade")
    assert story.read("a.md") == "one\n"
    fork = new_repo("fork")
    fork.commit({"a.md": "fork\n", "fw/docs/a.md": "wrong\n"}, "v1")
    fork.commit({"a.md": "two\n"}, "v2")
    story.run("upgrade", "--source", fork.url)
    assert story.read("a.md") == "two\n"
    assert recorded(story).keys() == {"kind", "url", "tag", "commit"}


def test_a_new_folder_keeps_the_subdir_and_manifest_only_where_they_fit(story):
    write_files(story.root, {"m.toml": '[[files]]\npath = "./"\nsource = "docs/"\n'})
    story.install({"fw/docs/a.md": "one\n"}, "--subdir", "fw", "--manifest", "m.toml")
    story.upgrade({"fw/docs/a.md": "two\n"})
    assert story.read("a.md") == "two\n"
    story.upgrade({"a.md": "three\n"})
    assert (story.read("a.md"), recorded(story)) == ("three\n", {"kind": "folder"})


def test_a_clone_of_the_home_upgrades_on_another_machine(story, repo):
    repo.commit({"a.md": "one\n"}, "v1")
    story.run("init", "--source", repo.url)
    shutil.rmtree(story.home / ".mosaic/local")
    repo.commit({"a.md": "two\n"}, "v2")
    story.run("upgrade", env={"XDG_CACHE_HOME": str(story.root / "other-cache")})
    assert story.read("a.md") == "two\n"


def test_adoption_uses_tags_and_history_and_passes_over_broken_tags(story, repo):
    others = {f"{name}.md": f"{name}\n" for name in "bcde"}
    repo.commit({"README": "no subdir yet\n"}, "v0.1")
    repo.commit({"fw/mosaic.toml": "not toml ["}, "v0.2")
    unasked = '[[files]]\npath = "./"\ntemplate = true\n'
    repo.commit({"fw/mosaic.toml": unasked, "fw/a.md": "{{ unasked }}\n"}, "v0.3")
    repo.git("tag", "v0.4", "HEAD^{tree}")
    first = {f"fw/{name}": text for name, text in others.items()}
    repo.commit(first | {"fw/mosaic.toml": None, "fw/a.md": LINES}, "v1")
    repo.commit({"fw/a.md": "new\n" + LINES, "fw/b.md": "b2\n"}, "v2")
    story.write(others | {"a.md": LINES + "mine\n"})
    story.run("upgrade", "--source", repo.url, "--subdir", "fw")
    assert (story.read("a.md"), story.read("b.md")) == (f"new\n{LINES}mine\n", "b2\n")

    shutil.rmtree(story.home)
    story.write(others | {"a.md": "untagged\n"})
    history = story.release({f"0.9/{name}": story.read(name) for name in ("a.md", *others)})
    story.run("upgrade", "--source", repo.url, "--subdir", "fw", "--history", history)
    assert story.read("a.md") == f"new\n{LINES}"
