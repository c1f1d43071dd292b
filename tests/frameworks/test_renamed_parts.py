"""A release renames a skill that the user has chosen, declined or added to."""

import pytest

from frameworks.steps import live_files
from story import actions, manifest, numbered, write_files


def skills(**texts):
    """Each name holds the files of the skill that its value names."""
    return {
        f"skills/{name}/{file}": numbered(f"{text} {file}")
        for name, text in texts.items()
        for file in ("SKILL.md", "notes/how.md")
    }


OLD = skills(plan="plan", review="review", test="test")
NEW = skills(planning="plan", review="review", testing="test", deploy="deploy")


def upgrade(story, files, *args, **how):
    return story.json("upgrade", "--source", story.release(files), *args, **how)


def installed(story):
    return {path.split("/")[-2] for path in live_files(story) if path.endswith("SKILL.md")}


def versioned(version, files):
    return files | {"mosaic.toml": manifest({"path": "skills/"}, version=version)}


def with_move(version):
    """The manifest of a framework whose release 2 moved `plan` to `design`."""
    return {
        "mosaic.toml": f'[framework]\nname = "acme"\nversion = "{version}"\n'
        'migrations = "steps"\n[[layers]]\nname = "core"\nversion = 2\n'
        '[[files]]\npath = "skills/"\n',
        "steps/core/2.toml": 'release = "2"\n[[steps]]\ndo = "move"\nsay = "It moves."\n'
        'from = "skills/plan/"\nto = "skills/design/"\n',
    }


@pytest.mark.parametrize("into", [".", "pack"])
def test_a_chosen_skill_follows_its_rename_with_its_edits(story, into):
    story.run("add", story.release(OLD), "--only", "skills/plan", "--into", into)
    story.append(f"{into}/skills/plan/SKILL.md", "mine\n")
    before = story.tree()
    assert "skills/plan to skills/planning" in upgrade(story, NEW)["notes"][0]
    assert installed(story) == {"planning"}
    assert story.read(f"{into}/skills/planning/SKILL.md").endswith("mine\n")
    assert not story.json("upgrade")["changed"]
    story.run("rollback")
    assert story.tree() == before


def test_a_skipped_skill_stays_out_under_its_new_name(story):
    old = versioned("1", OLD)
    story.run("add", story.release(old), "--skip", "skills/test")
    write_files(story.root / "past/1", old)
    upgrade(story, versioned("2", NEW), "--history", story.root / "past")
    assert installed(story) == {"planning", "review", "deploy"}


@pytest.mark.parametrize("into", [".", "pack"])
def test_a_skip_that_cannot_be_followed_names_what_may_be_its_heir(story, into):
    story.run("add", story.release(OLD), "--skip", "skills/test", "--into", into)
    [note] = [note for note in upgrade(story, NEW)["notes"] if "You skip skills/test," in note]
    assert note.endswith("these new ones: skills/deploy, skills/testing.")
    story.run("add", story.root / "release-2", "--skip", "skills/testing")
    assert installed(story) == {"planning", "review", "deploy"}


def test_a_choice_follows_a_move_that_a_migration_states(story):
    story.run("add", story.release(versioned("1", OLD)), "--only", "skills/plan")
    upgrade(story, skills(design="rewritten", review="review") | with_move("2"))
    assert installed(story) == {"design"}


def test_a_dropped_skill_does_not_bring_in_its_copy_for_another_tool(story):
    copy = {f"other/{path}": text for path, text in skills(plan="plan").items()}
    story.run("add", story.release(OLD | copy), "--only=skills/plan", "--only=skills/review")
    upgrade(story, skills(review="review") | copy)
    assert installed(story) == {"review"}


def test_the_users_file_in_a_renamed_folder_stays_and_is_named(story):
    story.run("add", story.release(OLD))
    story.write({"skills/plan/notes/ours.md": "ours\n", "skills/review/ours.md": "ours\n"})
    story.write({"skills/plan/__pycache__/a.pyc": "cache"})
    report = upgrade(story, NEW)
    (note,) = report["notes"]
    assert ": skills/plan/notes/ours.md." in note and note.endswith("skills/planning/.")
    assert "skills/plan/notes/ours.md" not in actions(report)
    assert story.read("skills/plan/notes/ours.md") == "ours\n"


def test_the_report_names_a_renamed_skill_and_not_a_deleted_one(story):
    story.run("add", story.release(OLD))
    story.write(dict.fromkeys(skills(test="test")))
    printed = story.run("upgrade", "--source", story.release(NEW)).stdout
    assert "Skills\n  1 new: deploy\n  1 renamed: plan -> planning\n\n" in printed


def test_a_skip_does_not_follow_into_a_skill_that_an_installed_one_joins(story):
    old = versioned("1", OLD)
    story.run("add", story.release(old), "--skip", "skills/test")
    write_files(story.root / "past/1", old)
    joined = skills(plan="plan", checks="test") | {
        "skills/checks/review.md": OLD["skills/review/SKILL.md"]
    }
    upgrade(story, versioned("2", joined), "--history", story.root / "past")
    assert "skills/checks/review.md" in live_files(story)


@pytest.mark.parametrize(
    ("choice", "expected"),
    [
        (["--skip=skills/plan"], {"design", "review"}),
        (["--only=skills/plan", "--only=skills/review"], {"review"}),
    ],
)
def test_a_choice_does_not_follow_a_migration_that_the_home_is_past(story, choice, expected):
    rest = skills(design="design", review="review")
    story.run("add", story.release(rest | skills(plan="another") | with_move("3")), *choice)
    upgrade(story, rest | with_move("4"))
    assert installed(story) == expected


def test_a_skip_inside_a_chosen_folder_moves_with_it(story):
    story.run("add", story.release(OLD), "--only=skills/plan", "--skip=skills/plan/notes")
    upgrade(story, NEW)
    assert live_files(story) == {"skills/planning/SKILL.md"}


def test_another_into_is_no_rename_of_the_releases(story):
    source = story.release(OLD)
    story.run("add", source)
    story.write({"skills/ours/SKILL.md": "ours\n"})
    assert not story.json("add", source, "--into", "pack")["notes"]


@pytest.mark.parametrize(
    ("option", "expected"), [("--only", {"ask", "ship"}), ("--skip", {"plan", "deploy"})]
)
def test_a_choice_follows_each_file_of_a_folder_that_is_broken_up(story, option, expected):
    def release(version, files):
        return files | {"mosaic.toml": manifest({"path": "kit/"}, version=version)}

    def in_kit(files):
        return {f"kit/{path}": text for path, text in files.items()}

    texts = {name: numbered(name) for name in ("ask", "ship")}
    commands = {f"commands/{name}.md": text for name, text in texts.items()}
    as_skills = {f"skills/{name}/SKILL.md": text for name, text in texts.items()}
    old = release("1", in_kit(skills(plan="plan") | commands))
    story.run("add", story.release(old), option, "kit/commands")
    write_files(story.root / "past/1", old)
    new = release("2", in_kit(skills(plan="plan", deploy="deploy") | as_skills))
    report = upgrade(story, new, "--history", story.root / "past")
    assert installed(story) == expected
    assert "renamed" not in {group["change"] for group in report["preview"]["summary"]}


def test_a_release_with_none_of_the_chosen_parts_is_refused_for_that(story):
    story.run("add", story.release(OLD), "--only", "skills/plan")
    refusal = story.refused("upgrade", "--source", story.release(skills(review="review")))
    assert "none of the parts that you chose (skills/plan)" in refusal


@pytest.mark.parametrize(
    ("choice", "moves", "expected"),
    [
        (["--only=web"], {"web": "all", "shop": "all"}, {"a", "b", "c"}),
        (["--skip=shop"], {"web": "all", "shop": "all"}, {"a", "b", "c"}),
        (
            ["--only=web", "--skip=web/a"],
            {"web/a": "x/a", "web/b": "y/b", "web/c": "z/c"},
            {"b", "c"},
        ),
    ],
)
def test_folders_that_are_joined_or_spread_bring_in_nothing_unchosen(
    story, choice, moves, expected
):
    def release(version, folders):
        files = {f"{folder}/SKILL.md": numbered(folder[-1]) for folder in folders}
        return files | {"mosaic.toml": manifest({"path": "./"}, version=version)}

    def moved(folder):
        found = (new + folder[len(old) :] for old, new in moves.items() if folder.startswith(old))
        return next(found, folder)

    folders = ["web/a", "web/b", "web/c", "shop/d", "shop/e"]
    story.run("add", story.release(release("1", folders)), *choice)
    write_files(story.root / "past/1", release("1", folders))
    upgrade(story, release("2", map(moved, folders)), "--history", story.root / "past")
    assert installed(story) == expected
