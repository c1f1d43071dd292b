"""Taking only some parts of a source, and putting them under a folder."""

import shutil
import subprocess

import pytest

from mosaic_install import Mosaic

from frameworks.steps import add, live_files, publish
from story import MOSAIC, actions, manifest, numbered
from systems import open_terminal, words_of

KIT = {"a/1.md": "a1\n", "a/2.md": "a2\n", "b/1.md": "b1\n", "top.md": "top\n"}
SKILLS = {
    **{f"skills/{name}/SKILL.md": f"{name}\n" for name in ("plan", "review", "test")},
    "skills/plan/README.md": "its own\n",
    "docs/design.md": "design\n",
    "README.md": "Read me.\n",
    "LICENSE": "MIT\n",
    ".github/workflows/ci.yml": "on: push\n",
}


def test_parts_are_remembered_and_their_new_files_arrive(story):
    add(story, "kit", KIT, "--only", "a/", "--skip", "./a/2.md")
    assert live_files(story) == {"a/1.md"}
    story.run("status", "--check")
    publish(story, "kit", {"a/3.md": "a3\n", "b/2.md": "b2\n"})
    assert actions(story.json("upgrade")) == {"a/3.md": "add"}


def test_a_later_choice_adds_to_the_earlier_ones(story):
    add(story, "kit", KIT, "--only", "a")
    assert actions(add(story, "kit", {}, "--only", "top.md")) == {"top.md": "add"}
    story.append("a/1.md", "mine\n")
    report = add(story, "kit", {}, "--skip", "a", code=3)
    assert actions(report) == {"a/1.md": "keep", "a/2.md": "remove"}
    story.run("resolve", "a/1.md", "--new")
    add(story, "kit", {}, "--only", ".")
    assert live_files(story) == set(KIT)


@pytest.mark.parametrize("part", ["b", "b/1.md"])
def test_taking_back_a_skip_keeps_all_the_rest(story, part):
    add(story, "kit", KIT, "--skip", "b")
    assert actions(add(story, "kit", {}, "--only", part)) == {"b/1.md": "add"}
    assert not add(story, "kit", {}, "--only", part)["changed"]


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["--only", "1.md"], "Did you mean a/1.md?"),
        (["--only", "a", "--skip", "a"], "both"),
        (["--skip", "."], "nothing to install"),
        (["--into", "../out"], "no folder for files"),
        (["--into", ".mosaic/x"], "no folder for files"),
    ],
)
def test_a_part_that_cannot_be_meant_is_refused(story, words, cause):
    publish(story, "kit", KIT)
    assert cause in story.refused("add", "kit", *words)


def test_all_of_a_manifest_goes_under_the_folder(story):
    def release(version, law, steps):
        layer = f'migrations = "steps"\n[[layers]]\nname = "core"\nversion = {version}'
        rules = [
            {"path": law, "owner": "framework", "overrides": "mine.md"},
            {"path": "where.txt", "owner": "generated"},
            {"path": "keys/", "owner": "private"},
        ]
        text = manifest(*rules, version=str(version), extra=layer)
        return {"mosaic.toml": text, law: "- Be kind.\n", "where.txt": "{{ home }}\n", **steps}

    add(story, "kit", release(1, "old.md", {"steps/.gitkeep": ""}), "--into", "vendor/kit")
    assert story.read("vendor/kit/where.txt") == f"{story.home / 'vendor/kit'}\n"
    story.append("vendor/kit/old.md", "- Be brief.\n")
    step = 'release = "2"\nsteps = [{do = "move", from = "old.md", to = "law.md", say = "Moved."}]'
    publish(story, "kit", release(2, "law.md", {"steps/core/2.toml": step}))
    story.run("upgrade")
    names = ("core.version", "law.md", "mine.md", "where.txt")
    assert live_files(story) == {f"vendor/kit/{name}" for name in names}
    assert "Be brief." in story.read("vendor/kit/mine.md")
    story.run("status", "--check")


def test_edits_move_along_to_another_folder(story):
    add(story, "kit", {"a.md": numbered("a"), "b.md": "b\n"}, "--into", "here")
    story.append("here/a.md", "mine\n")
    add(story, "kit", {}, "--into", "there")
    assert live_files(story) == {"there/a.md", "there/b.md"}
    assert story.read("there/a.md").endswith("mine\n")


def test_a_deleted_folder_stays_deleted_with_its_new_files(story):
    add(story, "kit", KIT)
    shutil.rmtree(story.home / "a")
    story.write({"b/1.md": None})
    publish(story, "kit", {"a/3.md": "a3\n", "a/deep/4.md": "a4\n", "b/2.md": "b2\n"})
    report = story.json("upgrade")
    assert actions(report) == {"b/2.md": "add"} and "restore a" in report["notes"][0]
    assert not story.json("upgrade")["changed"]
    story.run("restore", "a")
    assert story.has("a/deep/4.md")


def test_a_folder_that_an_upgrade_emptied_was_not_deleted_by_the_user(story):
    add(story, "kit", KIT)
    story.write({"a/1.md": None})
    add(story, "kit", {"a/2.md": None})
    assert actions(add(story, "kit", {"a/3.md": "a3\n"})) == {"a/3.md": "add"}


def test_a_repository_of_skills_leaves_its_own_files_behind(story):
    add(story, "toolbox", SKILLS)
    assert live_files(story) == {p for p in SKILLS if p.startswith(("skills/", "docs/"))}
    assert not add(story, "toolbox", {"CHANGELOG.md": "news\n"})["files"]
    assert actions(add(story, "toolbox", {}, "--only", "LICENSE")) == {"LICENSE": "add"}


def test_its_own_instructions_do_not_become_the_users_unless_asked_for(story):
    [note] = add(story, "toolbox", SKILLS | {"CLAUDE.md": "Run our tests.\n"})["notes"]
    assert not story.has("CLAUDE.md")
    assert not add(story, "toolbox", {"AGENTS.md": "Run our tests.\n"})["files"]
    _, *words = words_of(note.split("`")[1])
    assert actions(story.json(*words)) == {"CLAUDE.md": "add"}


def test_whoever_picks_every_skill_gets_later_ones_too(story):
    def skills(offered):
        assert [part.kind for part in offered] == ["skill", "skill", "skill", "other"]
        return [part.path for part in offered if part.kind == "skill"]

    publish(story, "toolbox", SKILLS)
    Mosaic(story.home).add(story.root / "toolbox", pick=skills)
    assert not story.has("docs")
    publish(story, "toolbox", {"skills/ship/SKILL.md": "ship\n"})
    assert actions(story.json("upgrade")) == {"skills/ship/SKILL.md": "add"}


def test_the_picker_takes_numbers_and_names_and_asks_again_after_a_slip(story):
    publish(story, "toolbox", SKILLS)
    ours, theirs = open_terminal()
    with open(ours, "wb", buffering=0) as keyboard, open(theirs, "rb") as terminal:
        keyboard.write(b"9\n2, test\n")
        streams = {"stdin": terminal, "stdout": terminal, "stderr": terminal}
        command = [MOSAIC, "add", "toolbox", "--quiet"]
        subprocess.run(command, cwd=story.root, env=story.env, check=True, timeout=60, **streams)
    assert live_files(story) == {"skills/review/SKILL.md", "skills/test/SKILL.md"}
