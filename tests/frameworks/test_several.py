"""Several frameworks in one home."""

import pytest

from mosaic_install.system.shell import quote

from frameworks.steps import add, listed, publish
from story import actions, items, manifest, numbered, write_files
from systems import words_of


def three(story):
    for name in ("garden", "kitchen", "attic"):
        add(story, name, {f"commands/{name}.md": numbered(name), f"{name}/notes.md": "notes\n"})


def test_all_are_upgraded_in_one_run_that_one_rollback_undoes(story):
    three(story)
    story.append("commands/kitchen.md", "mine\n")
    before = story.tree()
    for name in ("garden", "kitchen"):
        publish(story, name, {f"commands/{name}.md": numbered(name, l1="better")})
    report = story.json("upgrade")
    assert [(f["path"], f["action"], f["framework"]) for f in report["files"]] == [
        ("commands/garden.md", "update", "garden"),
        ("commands/kitchen.md", "merge", "kitchen"),
    ]
    assert not story.json("upgrade")["changed"]
    story.run("rollback")
    assert story.tree() == before


def test_only_the_named_ones_are_upgraded(story):
    three(story)
    for name in ("garden", "kitchen", "attic"):
        publish(story, name, {f"{name}/notes.md": "more\n"})
    assert set(actions(story.json("upgrade", "attic", "garden"))) == {
        "attic/notes.md",
        "garden/notes.md",
    }
    assert [n for n, row in listed(story, "--outdated").items() if row["behind"]] == ["kitchen"]
    assert "garden, kitchen, attic" in story.refused("upgrade", "cellar")


def test_removing_one_leaves_the_others_and_the_users_edits(story):
    three(story)
    story.append("commands/garden.md", "mine\n")
    assert listed(story)["garden"]["edited"] == 1
    report = story.json("remove", "garden")
    assert actions(report) == {"commands/garden.md": "keep", "garden/notes.md": "remove"}
    assert list(listed(story)) == ["kitchen", "attic"]
    story.run("remove", "kitchen")
    publish(story, "attic", {"attic/notes.md": "more\n"})
    assert actions(story.json("upgrade")) == {"attic/notes.md": "update"}


def test_a_home_with_one_nameless_framework_takes_a_second(story):
    publish(story, "garden-1.0", {"a.md": "a\n"})
    story.run("init", "--source", "garden-1.0")
    before = story.read(story.install_file())
    report = add(story, "kitchen", {"b.md": "b\n"})
    assert [each["name"] for each in report["frameworks"]] == ["kitchen"]
    assert list(listed(story)) == ["garden", "kitchen"]
    publish(story, "garden-1.0", {"a.md": "better\n"})
    assert actions(story.json("upgrade", "--dry-run")) == {"a.md": "update"}
    story.run("rollback")
    assert story.read(story.install_file()) == before
    assert actions(story.json("upgrade")) == {"a.md": "update"}


def test_init_of_a_second_framework_removes_nothing_however_it_is_forced(story):
    same = {"README.md": "Read me.\n", "settings.json": '{"a": 1}\n'}
    story.install({"a.md": numbered("a"), **same})
    other = story.release({"b.md": numbered("b"), **same})
    named = story.release({"mosaic.toml": manifest({"path": "b.md"}), "b.md": "b\n"})
    for source in (other, named):
        for words in (["init"], ["init", "--force"]):
            message = story.refused(*words, "--source", source)
            assert f"mosaic add {quote(str(source))}" in message and "--force" not in message


def test_a_path_has_one_owner_until_that_one_gives_it_up(story):
    add(story, "garden", {"review.md": "garden's\n", "same.md": "same\n"})
    report = add(story, "kitchen", {"review.md": "kitchen's\n", "same.md": "same\n"}, code=3)
    assert items(report) == {"review.md": "clash"}
    assert story.read("review.md") == "garden's\n"
    assert not story.json("upgrade", code=3)["changed"]
    story.run("remove", "garden")
    assert (story.read("review.md"), story.read("same.md")) == ("kitchen's\n", "same\n")


@pytest.mark.parametrize(
    ("choice", "winner", "loser"), [("--mine", "garden", "kitchen"), ("--new", "kitchen", "garden")]
)
def test_the_loser_of_a_clash_is_offered_the_path_once_it_is_free(story, choice, winner, loser):
    add(story, "garden", {"review.md": "garden's\n", "g.md": "g\n"})
    add(story, "kitchen", {"review.md": "kitchen's\n", "k.md": "k\n"}, code=3)
    assert story.json("resolve", "review.md", choice)["notes"] == []
    (note,) = story.json("remove", winner)["notes"]
    story.run(*words_of(note.split("`")[1])[1:])
    assert story.read("review.md") == f"{loser}'s\n"
    assert story.read(f"{loser[0]}.md") == f"{loser[0]}\n"


def test_a_folder_of_other_files_is_pointed_to_add(story):
    story.write({"skills/mine/SKILL.md": "mine\n"})
    for command in ("status", "upgrade"):
        assert "mosaic add SOURCE --dry-run" in story.refused(command)


def test_a_source_that_is_down_holds_nobody_back(story):
    three(story)
    (story.root / "kitchen").rename(story.root / "elsewhere")
    publish(story, "attic", {"attic/notes.md": "more\n"})
    assert "does not exist" in listed(story, "--outdated", code=3)["kitchen"]["error"]
    report = story.json("upgrade", code=3)
    assert items(report) == {"kitchen": "source"}
    assert story.read("attic/notes.md") == "more\n"


def test_each_command_knows_whose_a_file_is(story):
    three(story)
    story.replace("commands/attic.md", "attic line 1\n", "mine\n")
    story.write({"kitchen/notes.md": "edited\n"})
    publish(story, "attic", {"commands/attic.md": numbered("attic", l1="theirs")})
    assert story.json("upgrade", code=3)["open"][0]["framework"] == "attic"
    edited = {row["path"]: row["framework"] for row in story.json("status", code=3)["edited"]}
    assert edited == {"commands/attic.md": "attic", "kitchen/notes.md": "kitchen"}
    assert {file["path"] for file in story.json("diff")["files"]} == edited.keys()
    story.run("resolve", "commands/attic.md", "--new")
    story.run("restore", "kitchen")
    assert not story.json("status", "--check")["edited"]
    assert not story.json("doctor")["findings"]
    story.run("uninstall")
    assert story.tree() == {}


def test_the_one_that_loses_a_clash_skips_the_path_from_then_on(story):
    add(story, "garden", {"a.md": "garden's a\n", "b.md": "garden's b\n", "g.md": "g\n"})
    story.append("b.md", "mine\n")
    add(story, "kitchen", {"a.md": "kitchen's a\n", "b.md": "kitchen's b\n"}, code=3)
    story.run("resolve", "a.md", "--mine", code=3)
    assert items(story.json("resolve", "b.md", "--new", code=3)) == {
        ".review/b.md.parked": "parked"
    }
    assert story.read(".review/b.md.parked") == "garden's b\nmine\n"
    story.run("resolve", ".review/b.md.parked", "--new")
    for name in ("garden", "kitchen"):
        publish(story, name, {"a.md": f"{name}'s new a\n", "b.md": f"{name}'s new b\n"})
    story.run("upgrade")
    assert (story.read("a.md"), story.read("b.md")) == ("garden's new a\n", "kitchen's new b\n")


def layered(name, version, steps=None):
    layer = f'migrations = "steps"\n[[layers]]\nname = "core"\nversion = {version}'
    text = manifest({"path": "./"}, name=name, version=str(version), extra=layer)
    migration = {f"steps/core/{version}.toml": f'release = "{version}"\nsteps = [{steps}]'}
    return {"mosaic.toml": text, "steps/.gitkeep": "", **(migration if steps else {})}


def test_layers_of_one_name_have_a_stamp_each(story):
    add(story, "garden", layered("garden", 5) | {"g.md": "g\n"})
    add(story, "kitchen", layered("kitchen", 1) | {"old.md": numbered("k")})
    story.append("old.md", "mine\n")
    move = '{do = "move", from = "old.md", to = "new.md", say = "Moved."}'
    publish(
        story, "kitchen", layered("kitchen", 2, move) | {"old.md": None, "new.md": numbered("k")}
    )
    story.run("upgrade")
    assert (story.read("core.version"), story.read("kitchen.core.version")) == ("5\n", "2\n")
    assert story.read("new.md").endswith("mine\n")
    story.run("remove", "garden")
    story.run("status", "--check")


def test_a_migration_cannot_touch_another_frameworks_file(story):
    add(story, "garden", {"tools/run.md": "garden's\n"})
    add(story, "kitchen", layered("kitchen", 1) | {"tools/cook.md": "cook\n"})
    gone = '{do = "remove", path = "tools/", say = "Gone."}'
    publish(story, "kitchen", layered("kitchen", 2, gone) | {"tools/cook.md": None, "k.md": "k\n"})
    assert actions(story.json("upgrade")) == {"k.md": "add", "tools/cook.md": "remove"}
    assert story.read("tools/run.md") == "garden's\n"


def test_add_adopts_what_is_there_and_then_upgrades(story):
    add(story, "garden", {"g.md": "g\n"})
    files = {f"kitchen/{name}.md": numbered(name) for name in "abc"}
    story.write(files)
    assert add(story, "kitchen", files)["adopted"]
    story.append("kitchen/a.md", "mine\n")
    report = add(story, "kitchen", {"kitchen/a.md": numbered("a", l1="better")})
    assert actions(report) == {"kitchen/a.md": "merge"}


def test_two_sources_of_one_name_are_told_apart(story):
    add(story, "one/skills", {"a.md": numbered("a")})
    publish(story, "two/skills", {"b.md": numbered("b")})
    assert "--name" in story.refused("add", "two/skills")
    story.run("add", "two/skills", "--name", "more")
    story.run("add", "two/skills")
    assert list(listed(story)) == ["skills", "more"]


def test_a_second_folder_of_one_source_is_a_second_framework(story):
    files = {"lint/lint.md": numbered("lint"), "ship/ship.md": numbered("ship")}
    add(story, "toolbox", files, "--subdir", "lint")
    assert "mosaic add" in story.refused("init", "--source", "toolbox", "--subdir", "ship")
    assert actions(add(story, "toolbox", {}, "--subdir", "ship")) == {"ship.md": "add"}
    assert not add(story, "toolbox", {}, "--subdir", "ship/")["changed"]
    assert list(listed(story)) == ["toolbox", "ship"]


def test_a_release_that_is_refused_holds_nobody_back(story):
    add(story, "garden", layered("garden", 2) | {"g.md": "g\n"})
    add(story, "kitchen", {"k.md": "k\n"})
    publish(story, "garden", layered("garden", 1))
    publish(story, "kitchen", {"k.md": "better\n"})
    report = story.json("upgrade", code=3)
    assert (actions(report), items(report)) == ({"k.md": "update"}, {"garden": "source"})
    assert "older" in report["open"][0]["reason"] and story.read("core.version") == "2\n"
    assert "older" in story.refused("upgrade", "garden")


def test_options_for_one_framework_are_not_answered_with_a_command_that_lacks_them(story):
    add(story, "garden", {"g.md": "g\n"})
    add(story, "kitchen", {"k.md": "k\n"})
    refusal = story.refused("upgrade", "--ref", "v1", "--set", "token=hush", "--dry-run")
    assert "the same command with one name after `upgrade`: garden or kitchen." in refusal
    assert "mosaic upgrade" not in refusal and "hush" not in refusal


def test_a_folder_named_only_by_a_version_goes_by_the_one_above(story):
    shelf = story.root / "acme"
    write_files(shelf, {f"{v}/a.md": numbered("a", l1=v) for v in ("1.0", "2.0", "3.0")})
    assert story.json("add", shelf / "1.0")["frameworks"][0]["name"] == "acme"
    assert actions(story.json("add", shelf / "2.0")) == {"a.md": "update"}

    older = ("--home", story.root / "older")
    story.run("add", shelf / "1.0", "--name", "3.0", *older)
    assert actions(story.json("add", shelf / "3.0", *older)) == {"a.md": "update"}


def two_with_one_edited_file(story, first):
    """Garden has `x.md`, and the user has added a line to it."""
    for name in sorted(("garden", "attic"), key=lambda name: name != first):
        add(
            story,
            name,
            {f"{name}.md": name} | ({"x.md": numbered("x")} if name == "garden" else {}),
        )
    story.append("x.md", "mine\n")


@pytest.mark.parametrize("first", ["garden", "attic"])
@pytest.mark.parametrize("runs", [1, 2])
def test_edits_go_on_merging_when_a_file_passes_to_another_framework(story, first, runs):
    two_with_one_edited_file(story, first)
    publish(story, "garden", {"x.md": None})
    if runs == 2:
        assert items(story.json("upgrade", code=3)) == {"x.md": "retired"}
    publish(story, "attic", {"x.md": numbered("x", l2="better")})
    before = story.tree()
    assert actions(story.json("upgrade")) == {"x.md": "merge"}
    assert story.read("x.md") == numbered("x", l2="better") + "mine\n"
    assert not story.json("upgrade")["changed"]
    story.run("rollback", code=None)
    assert story.tree() == before


@pytest.mark.parametrize("first", ["garden", "attic"])
def test_an_unlike_file_that_takes_a_retired_ones_name_is_one_item(story, first):
    two_with_one_edited_file(story, first)
    publish(story, "garden", {"x.md": None})
    publish(story, "attic", {"x.md": numbered("other")})
    for _ in range(2):
        assert [item["kind"] for item in story.json("upgrade", code=3)["open"]] == ["taken"]
    story.run("resolve", "x.md", "--new")
    assert story.read("x.md") == numbered("other")


def test_a_file_that_both_ship_keeps_its_base_when_its_owner_is_removed(story):
    two_with_one_edited_file(story, "garden")
    publish(story, "attic", {"x.md": numbered("x")})
    story.run("upgrade")
    assert story.run("remove", "garden").stdout.startswith("remove garden in ")
    publish(story, "attic", {"x.md": numbered("x", l2="better")})
    story.run("upgrade")
    assert story.read("x.md") == numbered("x", l2="better") + "mine\n"


def test_an_unedited_file_that_passes_to_another_framework_is_updated(story):
    add(story, "garden", {"garden.md": "garden\n", "x.md": numbered("x")})
    add(story, "attic", {"attic.md": "attic\n"})
    publish(story, "garden", {"x.md": None})
    publish(story, "attic", {"x.md": numbered("x", l2="better")})
    assert actions(story.json("upgrade")) == {"x.md": "update"}


def test_the_advice_for_a_withdrawn_release_is_about_its_own_framework(story):
    add(story, "garden", {"mosaic.toml": manifest({"path": "g.md"}, version="2"), "g.md": "2\n"})
    add(story, "attic", {"attic.md": "attic\n"})
    publish(story, "garden", {"mosaic.toml": manifest({"path": "g.md"}), "g.md": "1\n"})
    [item] = story.json("upgrade", code=3)["open"]
    assert "rollback" not in item["reason"]
    assert actions(story.json(*words_of(item["next"])[1:])) == {"g.md": "update"}
