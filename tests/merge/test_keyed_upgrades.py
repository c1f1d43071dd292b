"""Keyed merges through a whole upgrade, where the plan is checked too."""

import pytest

from story import actions

DECLARED = '[[files]]\npath = "app"\nformat = "ini"\n'


def test_the_manifest_gives_a_file_its_format(story):
    story.install({"mosaic.toml": DECLARED, "app": "a = 1\nb = 1\n"})
    story.write({"app": "a = 2\nb = 1\n"})
    story.upgrade({"mosaic.toml": DECLARED, "app": "a = 1\nb = 2\n"})
    assert story.read("app") == "a = 2\nb = 2\n"


@pytest.mark.parametrize(
    "name, base, mine, new, merged",
    [
        ("a.yaml", "a:\n  x: 1\n", "a:\n  x: 2\n", "b:\n  x: 1\n", "b:\n  x: 2\n"),
        ("a.ini", "[a]\nx = 1\n", "[a]\nx = 2\n", "[b]\nx = 1\n", "[b]\nx = 2\n"),
        ("a.yaml", "id: a\n", "id: a\nm: 1\n", "id: n\n---\nid: a\n", "id: n\n---\nid: a\nm: 1\n"),
    ],
)
def test_an_edit_follows_its_container(story, name, base, mine, new, merged):
    story.install({name: base})
    story.write({name: mine})
    assert actions(story.upgrade({name: new})) == {name: "merge"}
    assert story.read(name) == merged
