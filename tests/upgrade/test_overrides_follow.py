"""What was lifted stays in force when a release renames the file, or its overrides file."""

import pytest

from story import actions, items, manifest

GUIDE = "# Testing\n\n- Run the tests first.\n- Name each for what it proves.\n- Keep them quick.\n"
MINE = "- Feed the cat.\n"


def release(name="a.md", **rule):
    rule = {"path": "guides/", "owner": "framework", "overrides": "mine/"} | rule
    rules = manifest({key: value for key, value in rule.items() if value})
    return {"mosaic.toml": rules, f"guides/{name}": GUIDE}


@pytest.fixture
def lifted(story):
    story.install(release())
    story.append("guides/a.md", MINE)
    story.run("upgrade")
    return story


@pytest.mark.parametrize(
    ("files", "place"), [(release("b.md"), "mine/b.md"), (release(overrides="own/"), "own/a.md")]
)
def test_the_overrides_file_follows(lifted, files, place):
    before, text = lifted.tree(), lifted.read("mine/a.md")
    assert actions(lifted.upgrade(files))[place] == "move"
    assert lifted.read(place) == text and not lifted.has("mine/a.md")
    assert lifted.json("upgrade")["files"] == []
    lifted.run("rollback")
    assert lifted.tree() == before


def test_it_joins_a_file_that_has_its_new_name(lifted):
    lifted.write({"mine/b.md": "Water the plants.\n"})
    lifted.upgrade(release("b.md"))
    assert lifted.read("mine/b.md").startswith("Water the plants.\n")
    assert MINE in lifted.read("mine/b.md") and not lifted.has("mine/a.md")


def test_a_rewording_stays_open_and_nothing_is_lifted_twice(lifted):
    lifted.replace("guides/a.md", "them quick", "them very quick")
    lifted.run("upgrade", code=3)
    lifted.append("guides/a.md", MINE)
    assert items(lifted.upgrade(release("b.md"), code=3)) == {"mine/b.md": "reworded"}
    assert lifted.read("mine/b.md").count(MINE) == 1


@pytest.mark.parametrize(
    "files",
    [release(overrides=None), release("z.md") | {"guides/z.md": "Other.\n"}],
    ids=["no overrides", "dropped"],
)
def test_one_that_loses_its_source_is_named_once(lifted, files):
    assert actions(lifted.upgrade(files))["mine/a.md"] == "keep"
    assert MINE in lifted.read("mine/a.md")
    assert lifted.json("upgrade")["files"] == []
