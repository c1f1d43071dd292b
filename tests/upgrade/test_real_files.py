"""Files as they really are: other encodings, links, droppings, and things in the way."""

import os

import pytest

from story import actions, items, manifest, numbered, write_files
from systems import needs_unix_names

DOC, NEW = numbered("doc"), numbered("doc", l11="“new”")

FORMS = {
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "bom": lambda text: text.encode("utf-8-sig"),
    "utf-16": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "no final newline": lambda text: text.rstrip("\n").encode(),
}


@pytest.mark.parametrize("form", FORMS)
def test_a_file_keeps_its_form_whether_edited_or_not(story, form):
    saved = FORMS[form]
    story.install({"edited.md": DOC, "resaved.md": DOC})
    story.write({"edited.md": saved(numbered("doc", l2="café")), "resaved.md": saved(DOC)})

    report = story.upgrade({"edited.md": NEW, "resaved.md": NEW}, env={"LC_ALL": "C"})

    assert actions(report) == {"edited.md": "merge", "resaved.md": "update"}
    assert story.tree()["edited.md"][1] == saved(numbered("doc", l2="café", l11="“new”"))
    assert story.tree()["resaved.md"][1] == saved(NEW)


@pytest.mark.parametrize("form", FORMS)
def test_a_whole_legacy_home_saved_in_another_form_migrates_alike(story, form):
    story.start_from("customised")
    clean = story.json("upgrade", "--dry-run")
    for path in story.home.rglob("*.md"):
        path.write_bytes(FORMS[form](path.read_text()))
    assert actions(story.json("upgrade")) == actions(clean)


@pytest.mark.parametrize("form", FORMS)
def test_stamps_answers_and_the_manifest_are_read_in_any_form(story, form):
    saved = FORMS[form]
    extra = '[[layers]]\nname = "law"\nversion = 2\n[[questions]]\nkey = "name"\n'
    rules = manifest({"path": "a.md", "owner": "generated"}, extra=extra)
    source = story.release({"mosaic.toml": saved(rules), "a.md": "Hi {{ name }}\n"})
    write_files(
        story.root, {"a.toml": saved('name = "Zoë"\n'), "a.json": saved('{"name": "Zoë"}\n')}
    )

    story.run("init", "--source", source, "--answers", "a.toml")
    story.write({"law.version": saved("\n 2 \n")})

    assert story.read("a.md") == "Hi Zoë\n"
    assert not story.json("upgrade", "--answers", "a.json")["changed"]


def test_a_cp1252_file_is_never_garbled(story):
    story.install({"ascii.md": DOC, "quotes.md": DOC})
    mine = numbered("doc", l2="café").encode("cp1252")
    story.write({"ascii.md": mine, "quotes.md": mine})
    report = story.upgrade({"ascii.md": numbered("doc", l11="new"), "quotes.md": NEW}, code=3)
    assert story.tree()["ascii.md"][1] == numbered("doc", l2="café", l11="new").encode("cp1252")
    assert story.tree()["quotes.md"][1] == mine
    assert items(report) == {"quotes.md": "conflict"}


def test_json_keeps_its_comments_and_unreadable_never_means_empty(story):
    base, new = '{\n  "a": 1\n}\n', '{\n  "a": 1,\n  "new": 2\n}\n'
    story.install({"commented.json": base, "cut.json": base})
    story.write(
        {
            "commented.json": '{\n  // why\n  "a": 1,\n  "mine": 3,\n}\n',
            "cut.json": '{\n  "a": 1, "mi',
        }
    )
    story.upgrade({"commented.json": new, "cut.json": new}, code=None)
    assert all(part in story.read("commented.json") for part in ("// why", '"mine": 3', '"new": 2'))
    assert '"a": 1, "mi' in story.read("cut.json")


def into_dotfiles(story, name):
    """Move a path into a dotfiles folder, and leave a relative link."""
    path, target = story.home / name, story.user / "dotfiles" / (name or "mosaic")
    target.parent.mkdir(parents=True, exist_ok=True)
    path.rename(target)
    path.symlink_to(os.path.relpath(target, path.parent))
    return path, target


@pytest.mark.parametrize("name", ["sub/a.md", "sub", ""])
def test_a_link_into_dotfiles_survives_and_its_target_gets_the_change(story, name):
    story.install({"sub/a.md": DOC})
    story.write({"sub/a.md": numbered("doc", l2="mine")})
    link, target = into_dotfiles(story, name)
    story.upgrade({"sub/a.md": NEW})
    assert link.is_symlink() and link.resolve() == target
    assert story.read("sub/a.md") == numbered("doc", l2="mine", l11="“new”")


def test_linked_legacy_files_are_still_links_after_they_move(story):
    story.start_from("customised")
    _, standards = into_dotfiles(story, "STANDARDS.md")
    _, agents = into_dotfiles(story, "AGENTS.md")
    before, texts = story.tree(), (standards.read_bytes(), agents.read_bytes())

    story.run("upgrade")
    assert (story.home / "constitution/STANDARDS.md").resolve() == standards
    assert (story.home / "AGENTS.md").resolve() == agents
    assert not story.json("upgrade")["changed"]

    story.run("rollback")
    assert (story.tree(), (standards.read_bytes(), agents.read_bytes())) == (before, texts)


def test_an_old_folder_name_that_links_to_the_new_one_loses_nothing(story):
    story.start_from("legacy/v2")
    (story.home / "rails").symlink_to("tools")
    story.run("upgrade")
    assert story.has("tools/git/detect-platform.sh") and story.has("rails/git/detect-platform.sh")
    assert not story.json("upgrade")["changed"]


OBSTACLES = {
    "missing": lambda path: path.symlink_to("nowhere"),
    "loop": lambda path: path.symlink_to(path.name),
    "pipe": os.mkfifo,
    "folder": os.mkdir,
    "private": lambda path: path.symlink_to("secrets/key"),
}


@pytest.mark.parametrize("cause", OBSTACLES)
def test_what_is_in_the_way_holds_up_that_path_alone(story, cause):
    rules = {"mosaic.toml": manifest({"path": "./"}, {"path": "secrets/", "owner": "private"})}
    story.install(rules | {"a.md": DOC, "b.md": DOC})
    story.write({"a.md": None, "secrets/key": "hunter2\n"})
    OBSTACLES[cause](story.home / "a.md")

    report = story.upgrade(rules | {"a.md": NEW, "b.md": NEW}, "--diff", code=3)

    assert items(report) == {"a.md": "blocked"}
    assert cause in report["open"][0]["reason"]
    assert "hunter2" not in str(report) + story.run("diff").stdout
    assert story.read("b.md") == NEW
    assert not story.json("upgrade", code=3)["changed"]


def test_a_name_that_the_volume_folds_onto_the_users_is_a_collision(story):
    """A hard link gives what such a volume gives: two spellings that open one file."""
    story.install({"a.md": DOC})
    story.write({"Review.md": "mine\n"})
    if not story.has("review.md"):
        os.link(story.home / "Review.md", story.home / "review.md")
    assert items(story.upgrade({"a.md": DOC, "review.md": "shipped\n"}, code=3)) == {
        "review.md": "taken"
    }
    assert story.read("Review.md") == story.read("review.md") == "mine\n"


def test_droppings_are_neither_installed_nor_composed(story):
    story.install(
        {"a.md": DOC, ".DS_Store": "x", "a.md~": "x", ".git/config": "x"}, "--home", "plain"
    )
    assert sorted(os.listdir(story.root / "plain")) == [".mosaic", "a.md"]

    story.run("init")
    story.write(
        dict.fromkeys([".DS_Store", "SOUL.md~", ".USER.md.swp", "policy/._a.md"], "DROPPING")
    )
    (story.home / "policy/.#a.md").symlink_to("someone@host.123")
    assert not story.json("upgrade")["changed"]
    assert "DROPPING" not in story.run("compose-contract", "pi").stdout


def test_a_huge_log_is_neither_read_nor_copied(story):
    story.start_from("legacy/v1")
    for name in ("agent.log", "memory/agent.log", "rails/agent.log"):
        with open(story.home / name, "wb") as log:
            log.truncate(5 * 2**30)
    story.run("upgrade")
    assert not list(story.home.glob(".backup-*/**/agent.log*"))


@needs_unix_names
def test_odd_names_and_text_cannot_steer_the_terminal(story):
    name = "a\x1b[2J é.md"
    story.install({name: DOC})
    story.write({name: numbered("doc", l2="\x1b]0;title\x07")})
    for command in ("status", "diff"):
        printed = story.run(command, env={"LC_ALL": "C", "PYTHONIOENCODING": "ascii"}).stdout
        assert "a\\x1b[2J" in printed and "\x1b" not in printed
