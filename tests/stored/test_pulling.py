"""Two clones' records merge in stock git. Where they cannot, `doctor` makes one of them."""

import shutil

import pytest

from stored.clones import clone, committed, git, pull

from story import items, manifest, numbered


def kit(name, version):
    changed = {f"l{n}": f"since {n}" for n in range(1, 3 * version, 3)}
    rules = {"path": "./"}, {"path": f"{name}-law.md", "owner": "framework"}
    return {
        "mosaic.toml": manifest(*rules, name=name, version=str(version)),
        f"{name}.md": numbered(name, **changed),
        f"{name}-law.md": f"Law {version}.\n",
    }


def add(story, name, version):
    return story.json("add", story.release(kit(name, version)))


def versions(story):
    return [(each["name"], each["version"]) for each in story.json("list")["frameworks"]]


def test_different_work_and_the_same_work_both_merge(story):
    for name in ("a", "b", "c"):
        add(story, name, 1)
    other = clone(story)
    add(story, "a", 2)
    add(other, "b", 2)
    add(story, "c", 2)  # and by way of another release
    last = add(story, "c", 3)
    add(other, "c", 3)
    add(story, "y", 1)
    add(other, "x", 1)
    assert pull(story, other) == pull(other, story) == []
    assert versions(story) == [("a", "2"), ("b", "2"), ("c", "3"), ("x", "1"), ("y", "1")]
    assert "git pull" in story.refused("rollback", last["snapshot"])

    before, record = story.tree(), committed(story)
    add(story, "b", 3)
    changed = {name for name, text in committed(story).items() if text != record[name]}
    assert changed == {"b.install.json", "b.texts"}
    story.run("rollback")
    assert committed(story) == record
    assert all(story.tree()[path] == before[path] for path in before if ".git" not in path)


@pytest.mark.parametrize("kept", ["--ours", "--theirs"])
@pytest.mark.parametrize("style", ["merge", "diff3"])
def test_doctor_repairs_a_conflict(story, kept, style):
    add(story, "a", 1)
    story.append("a.md", "mine\n")
    other = clone(story)
    add(story, "a", 2)
    add(other, "a", 3)
    git(story, "config", "merge.conflictStyle", style)
    assert ".mosaic/a.install.json" in pull(story, other, check=False)
    for command in ("status", "upgrade"):
        assert "doctor --yes" in story.refused(command)
    assert "a-law.md holds a conflict" in story.refused("doctor", "--yes")

    git(story, "checkout", kept, "a.md", "a-law.md")
    story.run("doctor", "--yes", code=None)
    add(story, "a", 3)
    assert story.read("a.md") == kit("a", 3)["a.md"] + "mine\n"
    assert story.read("a-law.md") == "Law 3.\n"
    assert items(story.json("status")) == {} and committed(story) == committed(other)


def test_doctor_repairs_a_mix_of_two_records(story):
    add(story, "a", 1)
    story.append("a.md", "mine\n")
    old_texts = story.read(".mosaic/a.texts")
    add(story, "a", 2)
    whole = committed(story)
    for damage in (old_texts, whole["a.texts"].replace("line 5", "lyne 5")):
        story.write({".mosaic/a.texts": damage})
        assert "doctor" in story.refused("upgrade", "--source", story.release(kit("a", 3)))
        story.run("doctor", "--yes")
        assert committed(story) == whole

    shutil.copy(story.home / ".mosaic/a.install.json", story.home / ".mosaic/a (2).install.json")
    assert "doctor --yes" in story.refused("status")
    story.run("doctor", "--yes")
    assert committed(story) == whole and story.read("a.md").endswith("mine\n")


def test_doctor_settles_the_name_that_each_clone_gave_a_nameless_framework(story):
    story.install({"notes.md": numbered("notes")})
    story.append("notes.md", "mine\n")
    other = clone(story)
    add(story, "x", 1)
    add(other, "y", 1)
    assert pull(story, other, check=False)
    assert "doctor --yes" in story.refused("list")
    story.run("doctor", "--yes")
    first, *others = (name for name, _ in versions(story))
    assert others == ["x", "y"]
    story.upgrade({"notes.md": numbered("notes", l1="new")}, first)
    assert story.read("notes.md") == numbered("notes", l1="new") + "mine\n"
