"""A commit's files are those that a folder would give."""

import shutil

import pytest

from story import PROJECT, manifest, tree
from systems import needs_unix_names


def test_the_bundled_framework_migrates_a_legacy_home_from_a_subdir(story, repo):
    for folder in ("framework", "migrations"):
        shutil.copytree(PROJECT / folder, repo.path / folder)
    repo.commit({}, "v3")
    homes = []
    for source in ([], ["--source", repo.url, "--subdir", "framework"]):
        shutil.rmtree(story.home, ignore_errors=True)
        story.start_from("legacy/v2")
        report = story.json("upgrade", *source)
        homes.append((report["layers"], report["files"], story.tree()))
    assert homes[0] == homes[1]
    assert any(layer["migrations"] for layer in homes[1][0])


@needs_unix_names
def test_links_and_odd_names_install_as_from_a_folder(story, repo):
    repo.commit({"fw/docs/a b.md": "a\n", "fw/é\t.md": "crlf\r\n", "fw/run": "#!/bin/sh\n"})
    links = {"file": "docs/a b.md", "folder": "./docs/", "docs/up": "../../fw/run", "chain": "file"}
    for name, target in (links | {".#lock": "nowhere"}).items():
        (repo.path / "fw" / name).symlink_to(target)
    repo.commit({}, "v1")
    story.run("init", "--source", repo.url, "--subdir", "fw")
    story.run("init", "--source", repo.path / "fw", "--home", "plain")
    assert story.tree() == tree(story.root / "plain")
    assert story.read("folder/up") == "#!/bin/sh\n"


@pytest.mark.parametrize(
    ("target", "cause"),
    [
        ("../outside.md", "leads out"),
        ("../../outside.md", "leads out"),
        ("/outside.md", "leads out"),
        ("nowhere", "broken link"),
        ("link", "broken link"),
        (".", "link"),
    ],
)
def test_a_bad_link_is_refused(story, repo, target, cause):
    repo.commit({"fw/a.md": "a\n", "outside.md": "outside\n"})
    (repo.path / "fw/link").symlink_to(target)
    repo.commit({}, "v1")
    error = story.json("init", "--source", repo.url, "--subdir", "fw", code=1)["error"]
    assert cause in error["message"]
    assert not story.home.exists()


def test_a_submodule_is_refused_unless_it_is_excluded(story, repo):
    commit = repo.commit({"a.md": "a\n"})
    (repo.path / "vendor").mkdir()
    repo.git("update-index", "--add", "--cacheinfo", f"160000,{commit},vendor")
    repo.commit({}, "v1")
    assert "vendor is in a submodule" in story.run("init", "--source", repo.url, code=1).stderr
    repo.commit({"mosaic.toml": '[[files]]\npath = "./"\nexclude = ["vendor/*"]\n'}, "v2")
    story.run("init", "--source", repo.url)
    assert list(story.tree()) == ["a.md"]


LFS = f"version https://git-lfs.github.com/spec/v1\noid sha256:{'0' * 64}\nsize 5\n"
BESIDE = '[framework]\nmigrations = "../migrations"\n'


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        (lambda: {"big": bytes(32 * 2**20 + 1)}, "big is over the limit of 32 MiB"),
        (lambda: {"d/" * 70 + "a.md": "a\n"}, "64 nested folders"),
        (lambda: {"logo.png": LFS}, "logo.png is kept in Git LFS"),
        (lambda: {"a.md": "a\n", "mosaic.toml": BESIDE}, "outside the repository"),
    ],
)
def test_what_cannot_be_installed_is_named_by_a_dry_run(story, repo, files, cause):
    repo.commit(files(), "v1")
    assert cause in story.run("init", "--source", repo.url, "--dry-run", code=1).stderr


def test_a_missing_subdir_and_a_sha256_repository_are_named(story, repo, new_repo):
    repo.commit({"a.md": "a\n"}, "v1")
    failed = story.run("init", "--source", repo.url, "--subdir", "fw", code=1)
    assert "has no folder fw" in failed.stderr
    other = new_repo("other", "--object-format=sha256")
    other.commit({"a.md": "a\n"}, "v1")
    assert "SHA-256" in story.run("init", "--source", other.path, code=1).stderr


def test_only_the_changed_blobs_are_read(story, repo, spy):
    repo.commit({f"docs/{n}.md": f"text {n}\n" for n in range(30)}, "v1")
    story.run("init", "--source", repo.url)
    repo.commit({"docs/3.md": "changed\n", "docs/new.md": "new\n"}, "v2")
    story.append("docs/7.md", "mine\n")
    names = dict(line.split()[2:] for line in repo.git("ls-tree", "-r", "v2").splitlines())
    for expected in (["docs/3.md", "docs/new.md"], []):
        for log in ("asked", "calls"):
            (spy / log).write_text("")
        story.run("upgrade")
        asked = (spy / "asked").read_text().split()
        assert sorted(names[blob] for blob in asked if blob in names) == expected
        calls = (spy / "calls").read_text().splitlines()
        assert len([call for call in calls if call != "version"]) == 3


@pytest.mark.parametrize("edited", [1, 6])
def test_an_edited_framework_file_is_looked_up_in_earlier_tags(story, repo, spy, edited):
    rules = manifest({"path": "law/", "owner": "framework", "overrides": "mine/"})
    paths = [f"law/{n}/rules.md" for n in range(edited)]
    for version, law in {"1": "- Stay calm.\n- Ask first.\n", "2": "- Stay calm.\n"}.items():
        files = dict.fromkeys((*paths, "law/far/a.md"), law)
        repo.commit(files | {"mosaic.toml": rules, "law/far/b.md": version}, f"v{version}")
    story.run("init", "--source", repo.url)
    story.write(dict.fromkeys(paths, "- Stay calm.\n- Ask first.\n- Mine.\n"))
    # What only an earlier tag shipped is not taken for the user's until they confirm it.
    assert story.run("upgrade", "-v", code=3).stdout.count("1 added and 1 reworded") == edited
    elsewhere = repo.git("rev-parse", "v1:law/far")
    assert elsewhere not in (spy / "asked").read_text()


def test_a_folder_starts_no_git_and_loads_no_git_code(story, spy):
    folder = story.release({"a.md": "a\n"})
    imports = story.run("init", "--source", folder, env={"PYTHONPROFILEIMPORTTIME": "1"}).stderr
    assert "sources.source" in imports
    assert "sources.git" not in imports
    assert (spy / "calls").read_text() == ""


def test_an_untagged_working_folder_starts_no_git(story, repo, spy):
    repo.commit({"a.md": "a\n"})
    story.run("init", "--source", repo.path)
    assert (story.read("a.md"), (spy / "calls").read_text()) == ("a\n", "")
