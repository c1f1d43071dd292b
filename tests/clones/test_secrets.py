"""Neither git nor chezmoi gets a secret, whether it came before the secret or after."""

import os
import shutil
import subprocess

import pytest
from clones.repos import clone, commit, committed, git, kit, with_token

from mosaic_install import Mosaic

from story import numbered, tree, write_files
from systems import WINDOWS

TOKEN = {"token": "S3CRET"}


def test_a_file_that_a_secret_arrives_in_stays_out_of_git(story):
    story.write({".gitignore": "*.log"})
    git(story.user, "init")
    mosaic, source = Mosaic(story.home), story.release(with_token("1", "true"))
    report = mosaic.init(source, set={"token": "S3CRET"})
    assert report.notes == ("auth.env holds a secret, so .gitignore now keeps it out of git.",)
    assert story.read(".gitignore") == "*.log\n# Holds a secret:\n/auth.env\n"
    commit(story.user)
    assert not committed(story.user, "S3CRET")
    assert not mosaic.upgrade().changed
    mosaic.rollback(report.snapshot)
    assert story.read(".gitignore") == "*.log" and not story.has("auth.env")


def test_a_secret_is_not_put_into_a_file_that_git_tracks(story):
    git(story.user, "init")
    story.install(with_token("1", "true") | {"auth.env": "# 1\n"}, "--set=token=unused")
    commit(story.user)
    upgrade = ("upgrade", "--source", story.release(with_token("2", "true")), "--set=token=S3CRET")
    assert "auth.env would hold a secret" in story.refused(*upgrade)
    git(story.home, "rm", "--cached", "auth.env")
    story.run(*upgrade)
    commit(story.user)
    assert "S3CRET" in story.read("auth.env") and not committed(story.user, "S3CRET")


def test_a_secret_that_the_user_commits_is_named_and_closed_in_a_clone(story):
    mosaic, source = Mosaic(story.home), story.release(with_token("1", "true"))
    mosaic.init(source, set=TOKEN)
    git(story.user, "init")
    git(story.home, "add", "--force", "auth.env")
    commit(story.user)
    (note,) = mosaic.doctor().notes
    assert "keeps it unencrypted" in note
    other = clone(story.user, story.root / "other") / story.home.relative_to(story.user)
    Mosaic(other).upgrade(source)
    assert WINDOWS or (other / "auth.env").stat().st_mode & 0o777 == 0o600
    assert not Mosaic(other).upgrade().changed


def with_law(version, name="auth.env"):
    """The law holds the secret too, and so may a rule that is lifted out of it."""
    files = with_token(version, "true")
    files["rules/LAW.md"] += "\n## Login\n\n- Use {{ token }}.\n"
    files["mosaic.toml"] = files["mosaic.toml"].replace('"framework"', '"generated"', 1)
    files["mosaic.toml"] = files["mosaic.toml"].replace("auth.env", name)
    files[name] = files.pop("auth.env").replace(version, "Keys")
    return files


def test_a_repository_that_comes_later_gets_no_secret(story):
    mosaic = Mosaic(story.home)
    mosaic.init(story.release(with_law("1")), set=TOKEN)
    story.append("rules/LAW.md", "- Never print S3CRET.\n")
    assert not mosaic.upgrade(story.release(with_law("2", "a [new] name.env"))).open
    assert "S3CRET" in story.read("policy/law.md") and "auth.env" not in story.read(".gitignore")
    assert not mosaic.upgrade().changed
    git(story.user, "init")
    commit(story.user)
    assert committed(story.user, "todo line") and not committed(story.user, "S3CRET")


def test_a_missing_line_comes_back_and_goes_with_its_file(story):
    mosaic = Mosaic(story.home)
    mosaic.init(story.release(with_token("1", "true")), set=TOKEN)
    story.write({".gitignore": None})
    assert mosaic.upgrade().changed and "/auth.env" in story.read(".gitignore")
    mosaic.uninstall()
    assert not story.tree()


@pytest.mark.parametrize("owner", ["seeded", "framework", "generated"])
def test_a_shipped_gitignore_names_the_secrets_file_and_counts_as_unedited(story, owner):
    def release(version):
        files = with_token(version, "true") | {".gitignore": f"*.log{version}\n{{{{ home }}}}\n"}
        files["mosaic.toml"] += f'[[files]]\npath = ".gitignore"\nowner = "{owner}"\n'
        return story.release(files)

    mosaic = Mosaic(story.home)
    mosaic.init(release("1"), set=TOKEN)
    assert not mosaic.upgrade(release("2")).open and not mosaic.upgrade().changed
    assert story.read(".gitignore").startswith("*.log2\n")
    story.append("auth.env", "MINE=1\n")
    mosaic.uninstall()  # which leaves the edited file, and takes the release's .gitignore
    git(story.home, "init")
    commit(story.home)
    assert "S3CRET" in story.read("auth.env") and not committed(story.home, "S3CRET")


@pytest.mark.parametrize("is_top", [False, True])
def test_a_services_secret_is_listed_in_the_repository_and_not_in_its_folder(story, is_top):
    top, state = story.home if is_top else story.user, ("--state-dir", story.root / "state")
    story.home.mkdir(parents=True)
    git(top, "init")
    story.install(kit("1"), *state)
    write_files(top, {".git/info/exclude": "*.log\n"})
    story.upgrade(with_token("2", "true"), "--set=token=S3CRET", *state)
    commit(top)
    assert not committed(top, "S3CRET") and not story.has(".gitignore")
    assert not story.json("upgrade", *state)["changed"]
    story.run("rollback", *state)
    assert (top / ".git/info/exclude").read_text() == "*.log\n"


def test_chezmoi_is_told_what_stays_on_this_machine(story):
    source = story.user / ".local/share/chezmoi"
    own = "{{ if true }}\n.other\n{{- end -}}\n"
    write_files(source, {".chezmoiignore": own})
    mosaic = Mosaic(story.home)
    mosaic.init(story.release(with_law("1", "a #1.env")), set=TOKEN)
    story.append("a #1.env", "MINE=1\n")
    newer = with_law("2", "a #1.env")
    newer["a #1.env"] += "MORE=1\n"
    (item,) = mosaic.upgrade(story.release(newer)).open
    assert not mosaic.upgrade().changed
    text = (source / ".chezmoiignore").read_text()
    assert text.startswith(own)
    assert {"**/.mosaic/local", "**/.backup-v*", ".config/mosaic/a??1.env"} < {*text.split("\n")}
    assert f".config/mosaic/{item.path}".replace(" #", "??") in text
    if chezmoi := shutil.which("chezmoi"):
        (story.user / ".other").touch()
        subprocess.run([chezmoi, "add", story.home, story.user / ".other"], check=True)
        taken = str(tree(source, everything=True))
        assert "todo line" in taken and "dot_other" not in taken
        assert "S3CRET" not in taken and story.root.name not in taken


def test_what_chezmoi_took_before_it_was_told_is_named(story):
    mosaic, source = Mosaic(story.home), story.user / ".local/share/chezmoi"
    mosaic.init(story.release(kit("1")))
    write_files(source / "dot_config/mosaic", {"dot_mosaic/private_local/private_record.json": ""})
    told, note = mosaic.doctor(yes=True).notes
    assert ".chezmoiignore now keeps" in told
    assert f"dot_mosaic{os.sep}private_local" in note
    assert "**/.mosaic/local" in (source / ".chezmoiignore").read_text()
    mosaic.rollback()
    assert not (source / ".chezmoiignore").exists()


def test_a_home_in_a_repository_leaves_chezmoi_alone(story):
    source = story.user / ".local/share/chezmoi"
    source.mkdir(parents=True)
    story.home.mkdir(parents=True)
    git(story.home, "init")
    Mosaic(story.home).init(story.release(with_token("1", "true")), set=TOKEN)
    assert not os.listdir(source)


def with_token_moved():
    files = with_token("2", "true")
    files["mosaic.toml"] = files["mosaic.toml"].replace("auth.env", "conf/auth.env")
    return {path.replace("auth.env", "conf/auth.env"): text for path, text in files.items()}


@pytest.mark.parametrize("owner", ["seeded", "generated"])
def test_a_secrets_file_is_ignored_under_its_new_name(story, owner):
    old, new = with_token("1", "true"), with_token_moved()
    for files, path in ((old, "auth.env"), (new, "conf/auth.env")):
        files[path] += numbered("# remark")
        files["mosaic.toml"] = files["mosaic.toml"].replace(
            '"generated"', f'"{owner}"\ntemplate = true'
        )
    git(story.user, "init")
    story.install(old, "--set=token=S3CRET")
    if owner == "seeded":
        story.append("auth.env", "MINE=PRIVATE\n")
    commit(story.user)
    story.upgrade(new)
    commit(story.user)
    assert "S3CRET" in story.read("conf/auth.env") and not story.has("auth.env")
    assert not committed(story.user, "S3CRET") and not committed(story.user, "PRIVATE")


@pytest.mark.parametrize("owner", ["generated", "seeded"])
def test_a_secret_stays_out_of_git_beside_a_gitignore_that_is_a_link(story, owner):
    git(story.user, "init")
    write_files(story.user, {"ignores": "*.log\n"})
    story.home.mkdir(parents=True)
    (story.home / ".gitignore").symlink_to(story.user / "ignores")
    files = with_token("1", "true")
    files["mosaic.toml"] = files["mosaic.toml"].replace(
        '"generated"', f'"{owner}"\ntemplate = true'
    )
    source = story.release(files)
    story.run("init", "--source", source, "--set=token=S3CRET")
    commit(story.user)
    assert "S3CRET" in story.read("auth.env") and not committed(story.user, "S3CRET")

    repository = clone(story.user, story.root / "clone")
    other = repository / story.home.relative_to(story.user)
    Mosaic(other).upgrade(source, set={"token": "OTHER"})
    commit(repository)
    assert "OTHER" in (other / "auth.env").read_text() and not committed(repository, "OTHER")


def test_a_committed_secrets_file_that_one_clone_has_kept_stays_settled(story):
    old = with_token("1", "true")
    old["mosaic.toml"] = old["mosaic.toml"].replace('"generated"', '"seeded"\ntemplate = true')
    first, second = story.release(old), story.release(kit("2"))
    git(story.user, "init")
    Mosaic(story.home).init(first, set=TOKEN)
    git(story.home, "add", "--force", "auth.env")
    commit(story.user)
    other = clone(story.user, story.root / "clone") / story.home.relative_to(story.user)
    Mosaic(other).upgrade(first)
    git(other, "checkout", ".")

    story.append("auth.env", "MINE=1\n")
    story.run("upgrade", "--source", second, code=3)
    story.run("resolve", "auth.env", "--mine")
    commit(story.user)
    git(other, "pull")
    assert not Mosaic(other).upgrade(second).open


def stow(package, home):
    """As `stow --no-folding --restow` does."""
    for link in [each for each in home.rglob("*") if each.is_symlink() and not each.exists()]:
        link.unlink()
    for place in (each for each in package.rglob("*") if each.is_file()):
        link = home / place.relative_to(package)
        link.parent.mkdir(parents=True, exist_ok=True)
        if not link.is_symlink():
            link.symlink_to(place)


def test_a_second_link_farm_gets_its_ignored_file_and_moves_it(story):
    source, dotfiles = story.release(with_token("1", "true")), story.user / "dotfiles"
    Mosaic(dotfiles / "agents").init(source, set=TOKEN)
    git(dotfiles, "init")
    commit(dotfiles)
    stow(dotfiles / "agents", story.home)
    other, package = story.root / "other", clone(dotfiles, story.root / "clone") / "agents"
    stow(package, other)
    Mosaic(other).upgrade(source, set={"token": "OTHER"})
    assert (other / "auth.env").read_text() == "# 1\nTOKEN=OTHER\n"

    moved = with_token_moved()
    moved["conf/auth.env"] = "# 1\nTOKEN={{ token }}\n"
    source = story.release(moved)
    Mosaic(story.home).upgrade(source)
    commit(dotfiles)
    git(package, "pull")
    stow(package, other)
    Mosaic(other).upgrade(source)
    assert (other / "conf/auth.env").read_text() == "# 1\nTOKEN=OTHER\n"
    assert not (other / "auth.env").exists() and not committed(dotfiles, "S3CRET")


def test_a_link_farm_can_be_stowed_again_after_an_upgrade(story):
    package = story.user / "dotfiles/agents"
    Mosaic(package).init(story.release(kit("1")))
    git(package.parent, "init")
    stow(package, story.home)
    Mosaic(story.home).upgrade(story.release(kit("2")))
    twins = (place.relative_to(package) for place in package.rglob("*") if place.is_file())
    assert [path for path in twins if not (story.home / path).is_symlink()] == []


def test_a_branch_without_a_framework_leaves_its_secrets_file(story):
    git(story.user, "init")
    story.run("add", story.release({"other.md": "other\n"}), "--name", "other")
    story.write({".gitignore": "/auth.env\n"})
    commit(story.user)
    git(story.user, "checkout", "-b", "work")
    story.run("add", story.release(with_token("1", "true")), "--set=token=S3CRET")
    commit(story.user)
    git(story.user, "checkout", "main")
    story.run("upgrade")
    assert "S3CRET" in story.read("auth.env")
