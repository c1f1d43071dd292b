"""The user links one shipped file to another, as `CLAUDE.md` often is to `AGENTS.md`."""

import shutil

import pytest

from story import items, numbered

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
    assert items(report) == {"CLAUDE.md": "blocked"}
    assert (linked.read("AGENTS.md"), linked.read("other.md")) == (rules, "new\n")
    linked.run("resolve", "CLAUDE.md", "--new", code=None)
    assert linked.read("AGENTS.md") == rules
    assert items(linked.json("status", code=None)) == {"CLAUDE.md": "blocked"}
    linked.run("rollback")
    assert linked.tree() == before


def test_a_copy_in_place_of_the_link_gets_its_own_text(linked):
    linked.upgrade(APART, code=3)
    linked.write({"CLAUDE.md": None})
    linked.write({"CLAUDE.md": RULES})
    linked.run("resolve", "CLAUDE.md", "--new")
    assert (linked.read("AGENTS.md"), linked.read("CLAUDE.md")) == (RULES, "@AGENTS.md\n")


def test_restore_replaces_the_link_and_leaves_its_target(linked):
    linked.upgrade(APART, code=3)
    linked.append("AGENTS.md", "mine\n")
    linked.run("restore", "CLAUDE.md")
    assert linked.read("AGENTS.md") == RULES + "mine\n"
    assert linked.read("CLAUDE.md") == "@AGENTS.md\n"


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
    assert items(story.upgrade(parted, code=3)) == {"two/a.md": "blocked"}
    assert "linked folder" in story.refused("restore", "two/a.md")
    assert story.read("one/a.md") == better["one/a.md"]
