"""The user links one shipped file to another, as `CLAUDE.md` often is to `AGENTS.md`."""

import shutil

import pytest

from story import items, manifest, numbered

RULES = numbered("rule")
ALIKE = {"AGENTS.md": RULES, "CLAUDE.md": RULES, "other.md": "old\n"}
APART = ALIKE | {"CLAUDE.md": "@AGENTS.md\n", "other.md": "new\n"}


@pytest.fixture
def linked(story):
    story.install(ALIKE)
    story.write({"CLAUDE.md": None})
    (story.home / "CLAUDE.md").symlink_to("AGENTS.md")
    return story


@pytest.mark.parametrize("rules", [RULES, numbered("rule", l2="better")])
def test_the_link_waits_when_the_texts_part_and_the_rest_is_upgraded(linked, rules):
    before = linked.tree()
    report = linked.upgrade(APART | {"AGENTS.md": rules}, code=3)
    assert items(report) == {"CLAUDE.md": "taken"}
    assert (linked.read("AGENTS.md"), linked.read("other.md")) == (rules, "new\n")
    linked.run("resolve", "CLAUDE.md", "--mine")
    assert (linked.home / "CLAUDE.md").is_symlink() and linked.read("AGENTS.md") == rules
    assert not linked.json("upgrade")["changed"]
    linked.run("rollback")
    assert linked.tree() == before


@pytest.mark.parametrize("command", [("restore", "CLAUDE.md"), ("resolve", "CLAUDE.md", "--new")])
def test_the_shipped_text_replaces_the_link_and_leaves_its_target(linked, command):
    linked.upgrade(APART, code=3)
    linked.append("AGENTS.md", "mine\n")
    assert "no text of its own" in linked.refused("resolve", "CLAUDE.md", "--both")
    linked.run(*command)
    assert linked.read("AGENTS.md") == RULES + "mine\n"
    assert linked.read("CLAUDE.md") == "@AGENTS.md\n"


@pytest.mark.parametrize(("name", "link"), [("rules.md", "AGENTS.md"), ("AGENTS.md", None)])
def test_the_target_may_be_a_link_into_dotfiles(linked, name, link):
    kept = (linked.home / "AGENTS.md").rename(linked.user / name)
    (linked.home / "AGENTS.md").symlink_to(kept)
    (linked.home / "CLAUDE.md").unlink()
    (linked.home / "CLAUDE.md").symlink_to(link or kept)
    better = numbered("rule", l2="better")
    assert items(linked.upgrade(APART | {"AGENTS.md": better}, code=3)) == {"CLAUDE.md": "taken"}
    assert kept.read_text() == better


def test_the_target_may_be_another_frameworks(story):
    story.install({"AGENTS.md": RULES, "mosaic.toml": manifest(name="a")})
    story.run("add", story.release({"CLAUDE.md": RULES, "mosaic.toml": manifest(name="b")}))
    story.write({"CLAUDE.md": None})
    (story.home / "CLAUDE.md").symlink_to("AGENTS.md")
    parted = {"CLAUDE.md": "@AGENTS.md\n", "mosaic.toml": manifest(name="b", version="2")}
    assert items(story.upgrade(parted, code=3)) == {"CLAUDE.md": "taken"}
    assert story.read("AGENTS.md") == RULES


def test_a_link_that_the_release_moves_waits_at_its_new_path(linked):
    moved = {"AGENTS.md": RULES, "sub/CLAUDE.md": RULES + "more\n", "other.md": "old\n"}
    assert items(linked.upgrade(moved, code=3)) == {"sub/CLAUDE.md": "taken"}
    linked.run("resolve", "sub/CLAUDE.md", "--new")
    assert (linked.read("AGENTS.md"), linked.read("sub/CLAUDE.md")) == (RULES, RULES + "more\n")


def test_a_dropped_file_stays_while_a_shipped_one_leads_to_it(linked):
    better = numbered("rule", l2="better")
    linked.upgrade({"CLAUDE.md": better, "other.md": "old\n"})
    assert linked.read("CLAUDE.md") == better and (linked.home / "CLAUDE.md").is_symlink()


def test_a_linked_folder_takes_the_changes_that_both_copies_get(story):
    def release(**changed):
        return {f"{tool}/a.md": numbered("a", l1=tool, **changed) for tool in ("one", "two")}

    story.install(release())
    shutil.rmtree(story.home / "two")
    (story.home / "two").symlink_to("one", target_is_directory=True)
    better = release(l9="better")
    story.upgrade(better)
    assert story.read("one/a.md") == better["one/a.md"]

    parted = better | {"two/a.md": better["two/a.md"] + "only for two\n"}
    assert items(story.upgrade(parted, code=3)) == {"two/a.md": "taken"}
    assert "linked folder" in story.refused("restore", "two/a.md")
    assert story.read("one/a.md") == better["one/a.md"]
