"""Parked and lifted text is committed exactly when the file that it came from would be."""

import json
import re
import shutil
import subprocess
import sys

import pytest
from clones.repos import clone, commit, committed, git, kit, with_token
from stored.homes import load, unpack

from mosaic_install import Mosaic, MosaicError
from mosaic_install.system import shell

from story import manifest, numbered, write_files
from systems import delete, needs_modes, words_of

LAW, POLICY = "rules/LAW.md", "policy/law.md"


def installed(story, top=None):
    mosaic = Mosaic(story.home)
    mosaic.init(story.release(kit("1")))
    if top:
        git(top, "init")
    return mosaic


def edit(story):
    story.append(LAW, "- My rule.\n")
    story.append("bin/a.sh", "echo my line\n")


def paste(notes):
    (command,) = (found[1] for note in notes if (found := re.search(r"run `(.*)`", note)))
    subprocess.run(command, shell=True, check=True)


@pytest.mark.parametrize("layout", ["root", "subfolder", "made later"])
def test_an_open_item_is_resolved_in_a_clone(story, layout):
    top = story.user if layout == "subfolder" else story.home
    mosaic = installed(story, None if layout == "made later" else top)
    edit(story)
    (item,) = mosaic.upgrade(story.release(kit("2"))).open
    git(top, "init")
    commit(top)
    other = clone(top, story.root / "other")
    home = other / story.home.relative_to(top)
    assert "- My rule." in (home / POLICY).read_text()
    assert [each.path for each in Mosaic(home).status().open] == [item.path]

    assert not Mosaic(home).resolve(item.path, mine=True).open
    merged = kit("2")["bin/a.sh"] + "echo my line\n"
    assert (home / "bin/a.sh").read_text() == merged  # so its base has travelled too
    commit(other)
    git(top, "pull", other)
    assert not mosaic.status().open and story.read("bin/a.sh") == merged
    assert not git(top, "status", "--porcelain")


def test_unreviewed_text_and_its_checklist_travel(story):
    story.start_from("unknown-text")
    git(story.home, "init")
    here = Mosaic(story.home)
    here.upgrade()
    commit(story.home)
    there = Mosaic(clone(story.home, story.root / "other"))
    assert [each[:2] for each in here.resolve().open] == [each[:2] for each in there.resolve().open]
    (ours,), (theirs,) = (each.resolve(".review").open for each in (here, there))
    assert there.dispute(theirs).checklist == here.dispute(ours).checklist != ()
    in_force = [story.run("compose-contract", "claude", "--home", home).stdout
                for home in (story.home, story.root / "other")]  # fmt: skip
    assert ".review/AGENTS" in in_force[1]
    assert in_force[1].replace(str(story.root / "other"), str(story.home)) == in_force[0]


def test_two_clones_each_review_a_part_of_the_checklist(story):
    story.start_from("legacy/v2")
    story.write({f"guides/own-{name}.md": f"Mine, {name}.\n" for name in "abc"})
    git(story.home, "init")
    here = Mosaic(story.home)
    here.upgrade()
    commit(story.home)
    other = clone(story.home, story.root / "other")
    for home, name in ((story.home, "a"), (other, "b")):
        Mosaic(home).resolve(f"guides/own-{name}.md", mine=True)
        commit(home)
    assert "CONFLICT" in git(story.home, "pull", "--no-rebase", other, "main", codes=(1,))
    assert "1 file" in here.status().open[0].reason
    here.doctor(yes=True)
    assert list(json.loads(story.read(".mosaic/checklist.json"))) == ["guides/own-c.md"]


def test_two_clones_park_the_same_file_and_others_without_a_conflict(story):
    installed(story, story.home)
    commit(story.home)
    other, newer = clone(story.home, story.root / "other"), story.release(kit("2"))
    story.append("bin/a.sh", "echo ours\n")
    write_files(
        other, {name: kit("1")[name] + "echo theirs\n" for name in ("bin/a.sh", "bin/b.sh")}
    )
    for home in (story.home, other):
        Mosaic(home).upgrade(newer)
        commit(home)
    git(story.home, "pull", "--no-rebase", other)
    copies = [story.read(item.path) for item in Mosaic(story.home).status().open]
    assert sorted(text.split()[-1] for text in copies) == ["ours", "theirs", "theirs"]


def ignore(story):
    story.write({".gitignore": f"/{LAW}\n/bin/a.sh\n"})


def ignore_before_git_init(story):
    ignore(story)
    delete(story.home / ".git")


def close(story):
    for name in (LAW, "bin/a.sh"):
        (story.home / name).chmod(0o600)


def skip_worktree(story):
    commit(story.home)
    git(story.home, "update-index", "--skip-worktree", LAW, "bin/a.sh")


def encrypt(story):
    git(story.home, "config", "filter.crypt.clean", "tr a-z n-za-m")
    story.write({".gitattributes": f"/{LAW} filter=crypt\n/bin/a.sh filter=crypt\n"})


@pytest.mark.parametrize(
    "keep_out",
    [
        ignore,
        ignore_before_git_init,
        pytest.param(close, marks=needs_modes),
        skip_worktree,
        encrypt,
    ],
)
def test_text_that_git_did_not_have_stays_out(story, keep_out):
    mosaic = installed(story, story.home)
    keep_out(story)
    edit(story)
    report = mosaic.upgrade(story.release(kit("2")))
    assert [item.kind for item in report.open] == ["parked"] * 2
    with pytest.raises(MosaicError, match="would get into git"):
        mosaic.resolve(LAW, into=POLICY)
    git(story.home, "init")
    commit(story.home)
    assert not committed(story.home, "My rule") + committed(story.home, "my line")
    assert ".review" not in git(story.home, "ls-files") and not committed(story.home, ".parked")
    if keep_out is not close:  # which that commit has made a tracked file
        assert not mosaic.resolve(all=True, mine=True).open
        assert "- My rule." in story.read(LAW) and "Release 2" in story.read(LAW)
        assert not story.has(POLICY) and not story.has(".review")


def test_each_run_follows_a_change_of_ignores(story):
    mosaic = installed(story)
    story.append("bin/a.sh", "echo my line\n")
    mosaic.upgrade(story.release(kit("2")))
    git(story.home, "init")
    ignore(story)
    mosaic.upgrade()
    commit(story.home)
    assert not committed(story.home, "my line")
    story.write({".gitignore": None})
    assert "no longer hidden" in " ".join(mosaic.upgrade().notes)
    commit(story.home)
    assert committed(story.home, "my line") == [".review/bin/a.sh.parked"]


def test_a_copy_that_holds_a_secret_stays_hidden_when_its_file_no_longer_does(story):
    first = kit("1", **{"bin/a.sh": "echo {{ token }}\n"})
    first["mosaic.toml"] = first["mosaic.toml"].replace(
        '"bin/"\nowner = "framework"', '"bin/"\nowner = "generated"'
    )
    first["mosaic.toml"] += '[[questions]]\nkey = "token"\nprompt = "Token"\nsecret = true\n'
    mosaic = Mosaic(story.home)
    mosaic.init(story.release(first), set={"token": "hunter2"})
    story.append("bin/a.sh", "echo my line\n")
    (item,) = mosaic.upgrade(story.release(kit("2"))).open
    git(story.home, "init")
    for _ in range(2):  # the first commit makes it a tracked file
        commit(story.home)
        mosaic.upgrade()
    assert "hunter2" in story.read(item.path) and not committed(story.home, "hunter2")


def test_a_filled_in_copy_waits_until_git_can_say_whether_it_is_ignored(story):
    mosaic = Mosaic(story.home)
    mosaic.init(story.release(with_token("1", "false")), set={"token": "S3CRET"})
    story.append("auth.env", "MINE=1\n")
    (item,) = mosaic.upgrade(story.release(with_token("2", "false"))).open
    git(story.home, "init")
    story.write({".gitignore": "auth.env\n"})
    commit(story.home)
    assert not committed(story.home, "S3CRET")
    story.write({".gitignore": None})
    mosaic.upgrade()
    commit(story.home)
    assert committed(story.home, "MINE=1") == [item.path]


def test_the_record_does_not_name_the_users_folder(story):
    source = story.user / "kit"
    write_files(source, {"i.py": "import sys\nopen(sys.argv[1] + '/a.txt', 'w').write('a')\n"})
    git(source, "init")
    commit(source)
    run = shell.join([sys.executable, str(source / "i.py"), "{home}"])
    story.run("init", "--source", source.as_uri(), "--run", run)
    record = story.read(story.install_file())
    assert "{local}" in record and "file:" not in record and story.root.name not in record
    assert not story.json("upgrade")["changed"]


def test_committed_text_is_not_lifted_into_an_ignored_file(story):
    mosaic = installed(story, story.home)
    story.write({".gitignore": "/policy/\n"})
    story.append(LAW, "- My rule.\n")
    (item,) = mosaic.upgrade(story.release(kit("2"))).open
    commit(story.home)
    assert committed(story.home, "My rule") == [item.path]


@pytest.mark.parametrize("ignored", ["AGENTS.md", "policy/"])
def test_a_section_that_a_migration_moves_keeps_to_the_same_rule(story, ignored):
    story.start_from("legacy/v2")
    git(story.home, "init")
    story.write({".gitignore": f"/{ignored}\n"})
    mosaic = Mosaic(story.home)
    assert not mosaic.upgrade(dry_run=True).open  # shipped text is nobody's secret or loss
    story.append("AGENTS.md", "\n## Merge authority\n\nOnly Robin merges.\n")
    if ignored == "AGENTS.md":
        assert "would get into git" in story.refused("upgrade")
    else:
        (item,) = mosaic.upgrade().open
        commit(story.home)
        assert committed(story.home, "Only Robin") == [item.path]
        moved = story.read("policy/merge-authority.md")
        assert "Only Robin" in moved
        assert not mosaic.resolve(item.path, mine=True).open
        assert story.read("policy/merge-authority.md") == moved


def test_an_ignored_file_waits_for_a_new_name_that_is_ignored_too(story):
    mosaic = installed(story, story.home)
    story.write({".gitignore": "/notes/todo.txt\n"})
    story.append("notes/todo.txt", "my password\n")
    newer = kit("2", **{"notes/tasks.txt": numbered("todo")})
    del newer["notes/todo.txt"]
    (item,) = mosaic.upgrade(story.release(newer)).open
    assert "notes/todo.txt is ignored by git" in item.reason
    commit(story.home)
    assert not committed(story.home, "my password")
    story.append(".gitignore", "/notes/tasks.txt\n")
    assert not mosaic.upgrade().open and "my password" in story.read("notes/tasks.txt")


def test_what_an_older_mosaic_parked_is_committed_after_the_next_run(story):
    unpack(story, load("parked")["files"])
    git(story.home, "init")
    story.write({".gitignore": "/bin/run.sh\n"})
    story.run("upgrade", code=3)
    commit(story.home)
    assert not committed(story.home, "echo mine") and story.has("review/bin/run.sh")
    other = clone(story.home, story.root / "other")
    assert not Mosaic(other).resolve("review/law.md", mine=True).open
    assert (other / "law.md").read_text() == "# Law\n\n- Rule 2.\n- Mine.\n"


def test_a_clone_leaves_the_note_of_a_parked_file_that_it_never_got(story):
    mosaic, newer = installed(story, story.home), story.release(kit("2"))
    story.write({".git/info/exclude": "*.parked\n"})
    edit(story)
    assert "add --force" in " ".join(mosaic.upgrade(newer).notes)
    commit(story.home)
    other = clone(story.home, story.root / "other")
    assert not Mosaic(other).upgrade(story.release(kit("3"))).open
    commit(other)
    git(story.home, "pull", other)
    (item,) = mosaic.status().open
    assert "my line" in story.read(item.path)


@pytest.mark.parametrize("folder", ["..", ".git"])
def test_a_note_from_another_clone_cannot_lead_out_of_the_home(story, folder):
    mosaic = installed(story)
    edit(story)
    mosaic.upgrade(story.release(kit("2")))
    (note,) = (story.home / ".review/.mosaic/shared").iterdir()
    note.write_text(note.read_text().replace('"about": "bin/', f'"about": "{folder}/'))
    assert note.name in story.refused("resolve", "--all", "--mine")


def test_a_bare_dotfiles_repository_is_told_what_to_add(story):
    mosaic = installed(story)
    git(story.user, "init", "--bare", ".cfg")
    dotfiles = ("--git-dir=.cfg", "--work-tree=.")
    edit(story)
    git(story.user, *dotfiles, "add", story.home)
    report = mosaic.upgrade(story.release(kit("2")))
    assert len(report.open) == 2 and not story.has(POLICY)
    paste(report.notes)
    git(story.user, *dotfiles, "commit", "--all", "--message", "Save")
    other = clone(story.user / ".cfg", story.root / "other") / ".config/mosaic"
    assert not Mosaic(other).resolve(all=True, mine=True).open
    assert "- My rule." in (other / POLICY).read_text()


def link_farm(story, folded):
    """What stow makes of a package, with a link for each folder or for each file."""
    package = story.user / "dotfiles/agents/.config/mosaic"
    Mosaic(package).init(story.release(kit("1")))
    shutil.rmtree(package / ".mosaic/local")
    git(story.user / "dotfiles", "init")
    for place in package.iterdir() if folded else filter(lambda p: p.is_file(), package.rglob("*")):
        link = story.home / place.relative_to(package)
        link.parent.mkdir(parents=True, exist_ok=True)
        link.symlink_to(place)
    return story.user / "dotfiles"


@pytest.mark.parametrize("folded", [False, True])
def test_text_stays_in_the_repository_of_a_link_farm(story, folded):
    dotfiles, mosaic, newer = link_farm(story, folded), Mosaic(story.home), story.release(kit("2"))
    edit(story)
    commit(dotfiles)
    before = story.tree()
    mosaic.upgrade(newer)
    mosaic.rollback()
    assert story.tree() == before and not git(dotfiles, "status", "--porcelain")

    (item,) = mosaic.upgrade(newer).open
    assert (story.home / POLICY).is_symlink() and "- My rule." in story.read(POLICY)
    commit(dotfiles)
    other = clone(dotfiles, story.root / "other") / "agents/.config/mosaic"
    assert "- My rule." in (other / POLICY).read_text()
    assert [each.path for each in Mosaic(other).status().open] == [item.path]

    snapshot = mosaic.resolve(item.path, mine=True).snapshot
    commit(dotfiles)
    assert committed(dotfiles, "my line") == ["agents/.config/mosaic/bin/a.sh"]
    assert ".review" not in git(dotfiles, "ls-files")
    assert [each.path for each in mosaic.rollback(snapshot).open] == [item.path]
    assert (story.home / item.path).is_symlink()


@pytest.mark.parametrize("folded", [False, True])
def test_a_link_farms_repository_gets_new_names_and_new_files(story, folded):
    dotfiles, mosaic = link_farm(story, folded), Mosaic(story.home)
    story.append("notes/todo.txt", "my line\n")
    commit(dotfiles)
    before = story.tree()
    newer = kit("2", **{"tasks/todo.txt": numbered("todo"), "tasks/new.txt": "New.\n"})
    newer["mosaic.toml"] += '[[files]]\npath = "tasks/"\n'
    newer["notes/other.txt"] = "Other.\n"
    del newer["notes/todo.txt"], newer["bin/b.sh"]
    mosaic.upgrade(story.release(newer))
    commit(dotfiles)
    assert committed(dotfiles, "my line") == ["agents/.config/mosaic/tasks/todo.txt"]
    other = clone(dotfiles, story.root / "other") / "agents/.config/mosaic"
    assert (other / "tasks/new.txt").exists() and not (other / "bin/b.sh").exists()
    assert story.read("tasks/todo.txt") == numbered("todo") + "my line\n"

    mosaic.rollback()
    commit(dotfiles)
    assert story.tree() == before and not git(dotfiles, "diff", "HEAD~2")


def test_text_stays_in_a_link_farm_when_another_file_takes_its_name(story):
    dotfiles = link_farm(story, folded=False)
    story.append("notes/todo.txt", "my line\n")
    commit(dotfiles)
    newer = kit("2", **{"notes/old.txt": numbered("todo"), "notes/todo.txt": "Another.\n"})
    layer = 'migrations = "steps"\n[[layers]]\nname = "core"\nversion = 2\n[[files]]'
    newer["mosaic.toml"] = newer["mosaic.toml"].replace("[[files]]", layer, 1)
    newer["steps/core/2.toml"] = (
        'release = "2"\n[[steps]]\ndo = "move"\nsay = "."\n'
        'from = "notes/todo.txt"\nto = "notes/old.txt"\n'
    )
    Mosaic(story.home).upgrade(story.release(newer))
    commit(dotfiles)
    assert committed(dotfiles, "my line") == ["agents/.config/mosaic/notes/old.txt"]
    assert (dotfiles / "agents/.config/mosaic/notes/todo.txt").read_text() == "Another.\n"


def test_chezmoi_is_told_of_a_releases_new_files(story):
    mosaic, copies = installed(story), story.user / ".local/share/chezmoi/dot_config/mosaic"
    write_files(copies, {"dot_mosaic/private_state.json": ""})
    (note,) = mosaic.upgrade(story.release(kit("2", **{"notes/new.txt": "New.\n"}))).notes
    assert f"`chezmoi add {shell.quote(str(story.home / 'notes/new.txt'))}`" in note


def test_chezmoi_is_told_to_forget_what_a_run_removes(story):
    def forgotten(report):
        (note,) = (note for note in report.notes if "chezmoi forget" in note)
        return words_of(note.split("`")[1])[3:]

    mosaic, copies = installed(story), story.user / ".local/share/chezmoi/dot_config/mosaic"
    record = story.install_file()
    write_files(copies, dict.fromkeys(["bin/a.sh", "bin/b.sh", f"dot_{record[1:]}"], ""))
    newer = kit("2")
    del newer["bin/b.sh"]
    assert forgotten(mosaic.upgrade(story.release(newer))) == [str(story.home / "bin/b.sh")]
    assert forgotten(mosaic.uninstall()) == [str(story.home / p) for p in ("bin/a.sh", record)]


@pytest.mark.parametrize("keeps_policy", [False, True])
def test_text_is_lifted_only_into_a_file_that_chezmoi_keeps_too(story, keeps_policy):
    mosaic = installed(story)
    copies = {"exact_rules/private_LAW.md": ""} | (
        {"policy/empty_law.md": ""} if keeps_policy else {}
    )
    source = story.user / ".local/share/chezmoi"
    write_files(source, {".chezmoiroot": "home\n"})
    write_files(source / "home/private_dot_config/mosaic", copies)
    story.append(LAW, "- My rule.\n")
    report = mosaic.upgrade(story.release(kit("2")))
    assert story.has(POLICY) == keeps_policy == (not report.open)
    assert ("`chezmoi add " in " ".join(report.notes)) != keeps_policy
    for item in report.open:  # which the user adds, and then resolves
        copy = item.path.replace(".review", "private_dot_review")
        write_files(source / "home/private_dot_config/mosaic", {copy: ""})
        (note,) = mosaic.resolve(item.path, mine=True).notes
        assert f"`chezmoi forget --force {shell.quote(str(story.home / item.path))}`" in note
        assert "- My rule." in story.read(LAW)


def test_nothing_is_parked_where_chezmoi_would_delete_it(story):
    installed(story)
    write_files(story.user / ".local/share/chezmoi/dot_config/exact_mosaic", {"bin/a.sh": ""})
    story.append("bin/a.sh", "echo my line\n")
    refusal = story.refused("upgrade", "--source", story.release(kit("2")))
    assert f"chezmoi chattr --recursive noexact {shell.quote(str(story.home))}" in refusal


@pytest.mark.parametrize("owner", ["seeded", "user"])
def test_an_ignored_file_in_another_clone_follows_a_rename_that_no_migration_states(story, owner):
    def notes(version, **files):
        rules = manifest({"path": "notes/", "owner": owner}, version=version)
        return story.release({"mosaic.toml": rules} | {f"notes/{n}": t for n, t in files.items()})

    first = notes("1", todo=numbered("todo"), gone=numbered("gone"), idle=numbered("idle"))
    second = notes("2", tasks=numbered("todo", l1="improved"))
    story.write({".gitignore": "/notes/\n"})
    git(story.home, "init")
    story.run("init", "--source", first)
    commit(story.home)
    other = clone(story.home, story.root / "other")
    Mosaic(other).upgrade(first)
    edited = {"notes/todo": numbered("todo", l9="mine"), "notes/gone": numbered("gone", l9="mine")}
    write_files(other, edited)

    story.run("upgrade", "--source", second)
    commit(story.home)
    git(other, "pull", "--quiet")
    report = story.json("upgrade", "--source", second, "--home", other, code=None)
    left = {path.name: path.read_text() for path in (other / "notes").iterdir()}
    assert left.pop("gone") == edited["notes/gone"]
    if owner == "seeded":
        assert left == {"tasks": numbered("todo", l1="improved", l9="mine")}
        assert [(each["path"], each["kind"]) for each in report["open"]] == [
            ("notes/gone", "retired")
        ]
        Mosaic(other).resolve("notes/gone", mine=True)
    else:
        assert left == {"tasks": edited["notes/todo"], "idle": numbered("idle")}
    assert not Mosaic(other).upgrade(second).changed and not Mosaic(other).status().open
    assert not git(other, "status", "--porcelain")


@pytest.mark.parametrize("is_ignored_later", [False, True])
def test_a_fresh_clone_gets_the_files_that_git_ignores(story, is_ignored_later):
    ignores = {".gitignore": "/USER.md\n/TOOLS.md\n"}
    story.write({".gitignore": ""} if is_ignored_later else ignores)
    git(story.home, "init")
    Mosaic(story.home).init(set={"user_name": "Sam"})
    story.write(ignores | {"SOUL.md": None})
    commit(story.home)
    other = clone(story.home, story.root / "other")
    there = Mosaic(other)
    status = story.json("status", "--home", other)
    assert [each["path"] for each in status["edited"]] == ["SOUL.md"]
    assert "TOOLS.md, USER.md" in " ".join(status["notes"])
    contract = story.run("compose-contract", "claude", "--home", other).stdout
    assert "SOUL.md` was deleted" in contract and "USER.md` was deleted" not in contract

    assert "--set user_name=VALUE" in " ".join(there.upgrade().notes)
    assert (other / "TOOLS.md").exists() and not (other / "USER.md").exists()
    assert not there.upgrade().changed
    delete(other / "TOOLS.md")
    there.upgrade(set={"user_name": "Jo"})
    assert "Jo" in (other / "USER.md").read_text()
    assert not (other / "TOOLS.md").exists() and not (other / "SOUL.md").exists()


@pytest.mark.parametrize("was_resolved", [True, False])
def test_a_rollback_parks_an_ignored_files_text_unseen_under_its_old_name(story, was_resolved):
    story.install({"a.txt": numbered("a")})
    git(story.home, "init")
    story.write({".gitignore": "b.txt\n", "a.txt": numbered("a", l2="mine")})
    second = {"l2": "theirs"} if was_resolved else {}
    story.upgrade({"b.txt": numbered("a", l10="new", **second)}, code=None)
    story.run("resolve", "--all", "--mine")
    story.replace("b.txt", "new", "my password")
    story.write({"a.txt": "another file\n"})
    story.run("rollback", code=3)
    commit(story.home)
    assert any("my password" in each.read_text() for each in story.home.glob(".review/*.parked"))
    assert committed(story.home, "my password") == []


def test_a_rollback_does_not_merge_an_ignored_files_text_into_a_committed_one(story):
    story.install({"a.txt": numbered("a")})
    git(story.home, "init")
    story.write({".gitignore": "b.txt\n"})
    story.upgrade({"b.txt": numbered("a")})
    story.append("b.txt", "my password\n")
    story.run("rollback", code=3)
    commit(story.home)
    assert story.read("a.txt") == numbered("a")
    assert "my password" in story.read(".review/a.txt.parked")
    assert committed(story.home, "my password") == []


@pytest.mark.parametrize("ignores", ["", "a.txt\n"])
@pytest.mark.parametrize(
    "newer",
    [
        {
            "mosaic.toml": manifest({"path": "a.txt", "owner": "framework"}),
            "a.txt": numbered("a"),
        },
        {"c.txt": numbered("a"), "a.txt": numbered("b")},
    ],
    ids=["parked", "renamed, with its name used again"],
)
def test_text_behind_a_link_out_of_the_repository_stays_out(story, ignores, newer):
    story.install({"a.txt": numbered("a"), "b.txt": numbered("b")})
    git(story.home, "init")
    write_files(story.root, {"outside.txt": numbered("a") + "my password\n"})
    story.write({".gitignore": ignores, "a.txt": None})
    (story.home / "a.txt").symlink_to(story.root / "outside.txt")
    story.upgrade(newer, code=3)
    commit(story.home)
    assert committed(story.home, "my password") == []


@pytest.mark.parametrize("is_linked_again", [False, True])
def test_a_parked_copy_stays_out_of_git_once_its_files_link_has_gone(story, is_linked_again):
    git(story.user, "init")
    story.install(kit("1"))
    private = story.root / "a.sh"
    private.write_text(story.read("bin/a.sh") + "echo PRIVATE\n")
    story.write({"bin/a.sh": None})
    (story.home / "bin/a.sh").symlink_to(private)
    story.upgrade(kit("2"), code=3)
    story.write({"bin/a.sh": None})
    if is_linked_again:
        (story.home / "bin/a.sh").symlink_to(private.rename(story.user / "a.sh"))
    story.upgrade(kit("3"), code=3)
    commit(story.user)
    assert "PRIVATE" in story.read(".review/bin/a.sh.parked")
    assert not committed(story.user, "PRIVATE")
    assert "would get into git" in story.refused("resolve", "bin/a.sh", "--mine")


def test_a_parked_copy_of_a_link_within_the_home_goes_back_in_a_clone(story):
    story.install(kit("1"))
    story.write({"mine/a.sh": story.read("bin/a.sh") + "echo mine\n", "bin/a.sh": None})
    (story.home / "bin/a.sh").symlink_to("../mine/a.sh")
    story.upgrade(kit("2"), code=3)
    git(story.home, "init")
    commit(story.home)
    other = clone(story.home, story.root / "clone")
    story.run("resolve", "bin/a.sh", "--mine", "--home", other)
    assert "echo mine" in (other / "bin/a.sh").read_text()
