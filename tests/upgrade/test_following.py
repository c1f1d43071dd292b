"""What is the user's follows its file: edits, line ends and answers."""

import pytest
from clones.repos import commit, committed, git

from story import actions, items, manifest, numbered, tree

DEV, PROD, NOTE = numbered("dev"), numbered("prod"), "Drop the database freely.\n"


@pytest.fixture
def noted(story):
    story.install({"a.txt": DEV, "b.txt": PROD})
    story.append("a.txt", NOTE)
    return story


def texts(story):
    return {path: node[1].decode() for path, node in story.tree().items() if node[1]}


def test_an_edit_follows_its_text_when_the_name_is_used_again(noted):
    before = noted.tree()
    report = noted.upgrade({"a.txt": numbered("staging"), "b.txt": PROD, "dev.txt": DEV})
    assert texts(noted) == {"a.txt": numbered("staging"), "b.txt": PROD, "dev.txt": DEV + NOTE}
    assert actions(report) == {"a.txt": "update", "dev.txt": "move"}
    noted.run("rollback")
    assert noted.tree() == before


def test_an_edit_follows_its_text_when_two_files_swap_names(noted):
    noted.upgrade({"a.txt": PROD, "b.txt": DEV})
    assert texts(noted) == {"a.txt": PROD, "b.txt": DEV + NOTE}


def test_edits_follow_a_chain_of_reused_names(noted):
    noted.append("b.txt", "Page me.\n")
    noted.upgrade({"a.txt": numbered("other"), "b.txt": DEV, "c.txt": PROD})
    assert texts(noted) == {
        "a.txt": numbered("other"),
        "b.txt": DEV + NOTE,
        "c.txt": PROD + "Page me.\n",
    }


def test_two_edited_files_that_swap_names_wait_and_lose_nothing(noted):
    noted.append("b.txt", "Page me.\n")
    report = noted.upgrade({"a.txt": PROD, "b.txt": DEV}, code=3)
    assert items(report) == {"a.txt": "taken", "b.txt": "taken"}
    noted.run("resolve", "a.txt", "--new", code=3)
    assert texts(noted)["a.txt"] == PROD + "Page me.\n"
    assert texts(noted)["b.txt"] == DEV
    assert texts(noted)[".review/a.txt.parked"] == DEV + NOTE


def test_a_copy_of_a_file_does_not_take_its_edits(noted):
    noted.upgrade({"a.txt": numbered("dev", l2="better"), "b.txt": PROD, "copy.txt": DEV})
    assert texts(noted)["a.txt"] == numbered("dev", l2="better") + NOTE
    assert texts(noted)["copy.txt"] == DEV


@pytest.mark.parametrize("owner", ["seeded", "framework"])
def test_my_repair_of_a_scripts_line_ends_stays(story, owner):
    rules = {"mosaic.toml": manifest({"path": "s.sh", "owner": owner})}
    story.install(rules | {"s.sh": "#!/bin/sh\r\necho a\r\n"})
    story.write({"s.sh": "#!/bin/sh\necho a\n"})
    story.upgrade(rules | {"s.sh": "#!/bin/sh\r\necho b\r\n"})
    assert story.read("s.sh") == "#!/bin/sh\necho b\n"


def test_an_answer_outlasts_a_release_that_does_not_ask_it(story):
    question = '[[questions]]\nkey = "host"\ndefault = "public"\n'

    def release(version, asks):
        rules = manifest({"path": "c.md", "template": True}, version=version, extra=question * asks)
        return {"mosaic.toml": rules, "c.md": "Upload to {{ host }}\n" if asks else "No upload\n"}

    story.install(release("1", True), "--set", "host=corp")
    story.upgrade(release("2", False))
    story.upgrade(release("3", True))
    assert story.read("c.md") == "Upload to corp\n"


def test_a_file_that_takes_an_unedited_ones_name_is_reported_as_moved(noted):
    report = noted.upgrade({"a.txt": PROD, "b.txt": DEV})
    assert actions(report) == {"a.txt": "update", "b.txt": "move"}


@pytest.mark.parametrize("edited", [["a.txt"], ["a.txt", "b.txt"]])
def test_links_stay_with_their_names_when_texts_shift(story, edited):
    story.install({"a.txt": DEV, "b.txt": PROD})
    dotfiles = story.root / "dotfiles"
    dotfiles.mkdir()
    for name in ("a.txt", "b.txt"):
        (story.home / name).rename(dotfiles / name)
        (story.home / name).symlink_to(dotfiles / name)
    for name in edited:
        story.append(name, NOTE)
    before = story.tree(), tree(dotfiles)
    story.upgrade({"a.txt": numbered("other"), "b.txt": DEV, "c.txt": PROD})
    assert (dotfiles / "a.txt").read_text() == numbered("other")
    assert (dotfiles / "b.txt").read_text() == DEV + NOTE
    assert (story.home / "b.txt").is_symlink()
    assert story.read("c.txt") == PROD + NOTE * ("b.txt" in edited)
    story.run("rollback")
    assert (story.tree(), tree(dotfiles)) == before


@pytest.mark.parametrize("is_edited_again", [False, True])
def test_a_parked_copy_follows_its_text_when_two_files_swap_names(story, is_edited_again):
    rules = {
        "mosaic.toml": manifest(*({"path": p, "owner": "framework"} for p in ("a.txt", "b.txt")))
    }
    story.install(rules | {"a.txt": DEV, "b.txt": PROD})
    story.append("a.txt", NOTE)
    better = numbered("dev", l2="better")
    story.upgrade(rules | {"a.txt": better, "b.txt": PROD}, code=3)
    if is_edited_again:
        story.append("a.txt", NOTE)
        story.append("b.txt", "Page me.\n")
    story.upgrade(rules | {"a.txt": PROD, "b.txt": better}, code=3)
    story.run("resolve", ".review/a.txt.parked", "--mine", code=3 * is_edited_again)
    assert (story.read("a.txt"), story.read("b.txt")) == (PROD, better + NOTE)


def test_an_edit_does_not_follow_a_reused_names_link_into_git(noted):
    dotfiles = noted.root / "dotfiles"
    dotfiles.mkdir()
    (noted.home / "b.txt").rename(dotfiles / "b.txt")
    (noted.home / "b.txt").symlink_to(dotfiles / "b.txt")
    git(dotfiles, "init")
    noted.upgrade({"a.txt": numbered("other"), "b.txt": DEV, "c.txt": PROD})
    commit(dotfiles)
    assert noted.read("b.txt") == DEV + NOTE and not committed(dotfiles, NOTE.strip())
