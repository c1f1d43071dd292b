"""Other programs scan a home, hidden folders too, and must find only its live files."""

import pytest

from story import items, manifest
from systems import needs_unix_names

SKILLS = ("plan/SKILL.md", "review/SKILL.md", "site.conf")


def skills(version, names=SKILLS):
    rule = {"path": "./", "source": "files/", "owner": "framework"}
    files = {f"files/{name}": f"{name[:20]} of release {version}\n" for name in names}
    return {"mosaic.toml": manifest(rule, version=str(version)), **files}


def scan(story):
    found = (path for pattern in ("*.md", "*.conf") for path in story.home.rglob(pattern))
    return sorted(path.relative_to(story.home).as_posix() for path in found)


def test_no_copy_has_a_live_name_and_a_skill_called_review_is_left_alone(story):
    story.install(skills(1))
    skill_folder = story.tree()["review"]
    for name in SKILLS:
        story.append(name, "Mine.\n")
    before = story.tree()
    report = story.upgrade(skills(2), code=3)
    assert items(report) == {f".review/{name}.parked": "parked" for name in SKILLS}
    assert scan(story) == list(SKILLS)
    assert [path.name for path in (story.home / "review").iterdir()] == ["SKILL.md"]
    assert story.tree()["review"] == skill_folder
    assert story.read(f"{report['snapshot']}/plan/SKILL.md.backup").endswith("Mine.\n")

    story.run("resolve", report["open"][0]["path"], "--mine", code=3)
    assert "Mine." in story.read("plan/SKILL.md") and scan(story) == list(SKILLS)
    story.run("rollback", report["snapshot"])
    assert story.tree() == before and scan(story) == list(SKILLS)


@pytest.mark.parametrize(
    "names",
    [
        ["a", "a.backup/b", "a.parked/b"],
        pytest.param(["a" + "é" * 125 + ".md", "b" + "é" * 125 + ".md"], marks=needs_unix_names),
        [".gitignore", ".parked.json"],
    ],
    ids=["a folder has the copy's name", "no room for the suffix", "mosaic's own names"],
)
def test_any_name_can_be_kept(story, names):
    story.install(skills(1, names))
    for name in names:
        story.append(name, f"Mine in {name}.\n")
    before = story.tree()
    report = story.upgrade(skills(2, names), code=3)
    kept = sorted(story.read(path).splitlines()[-1] for path in items(report))
    assert kept == sorted(f"Mine in {name}." for name in names)
    story.run("rollback")
    assert story.tree() == before


def test_only_a_legacy_migration_keeps_plain_names(story):
    story.start_from("legacy/v2")
    law = story.read("AGENTS.md")
    assert story.json("upgrade", code=None)["snapshot"] == ".backup-v2"
    assert story.read(".backup-v2/AGENTS.md") == law


def test_a_later_migration_does_not(story):
    story.start_from("layer-behind")
    snapshot = story.home / story.json("upgrade", code=None)["snapshot"]
    assert list(snapshot.rglob("*.md.backup")) and not list(snapshot.rglob("*.md"))
