"""A home whose own release is supplied only after it was adopted."""

import pytest
from adoption.shelves import shelve, text

from story import Story, actions, items, manifest
from systems import needs_modes

MINE = "My own rule.\n"
OLD = {f"{name}.md": text(name) for name in ("a", "b", "c")} | {
    "old/plan/SKILL.md": text("plan"),
    "old/plan/steps.md": text("steps"),
    "old/gone/SKILL.md": text("gone"),
    "old/gone/notes.md": text("notes"),
}
NEW = {f"{name}.md": text(name, (0, "Better.")) for name in ("a", "b", "c")} | {
    "new/plan/SKILL.md": text("plan"),
    "new/plan/steps.md": text("steps", (0, "Better.")),
    "new/fresh/SKILL.md": text("fresh"),
}
EDITS = {path: OLD[path] + MINE for path in ("a.md", "old/plan/steps.md", "old/gone/notes.md")}


def add(story, *args, new=NEW, code=None):
    return story.json("add", story.release(new), "--name", "acme", *args, code=code)


def origin(story, old=OLD, told=True):
    return ("--history", shelve(story, {"1.0": old}), *(("--from", "1.0") if told else ()))


@pytest.mark.parametrize("left_out", [(), ("b.md", "c.md"), ("a.md", "b.md", "c.md")])
def test_it_ends_as_if_the_first_run_had_known(story, tmp_path, left_out):
    """With few shared names the first run adopts nothing, and `a.md` is `taken`."""
    old, home = (
        {path: data for path, data in files.items() if path not in left_out}
        for files in (OLD, OLD | EDITS)
    )
    new = NEW | {"a.md": text("a", *((n, f"Better {n}.") for n in range(8)))}
    informed = Story(tmp_path / "informed")
    informed.write(home)
    expected = items(add(informed, *origin(informed, old), new=new))

    story.write(home)
    add(story, new=new)
    before = story.tree()
    preview = story.json("upgrade", *origin(story, old), "--dry-run", code=3)
    assert story.tree() == before
    report = story.json("upgrade", *origin(story, old), code=3)
    assert (report["files"], items(report)) == (preview["files"], expected)
    assert story.tree() == informed.tree()
    assert story.read("new/plan/steps.md") == NEW["new/plan/steps.md"] + MINE
    assert expected["old/gone/notes.md"] == "retired" and not story.has("old/plan")
    assert not story.json("upgrade", *origin(story, old), code=3)["changed"]

    story.run("rollback", code=None)
    assert story.tree() == before
    story.run("upgrade", *origin(story, old), code=3)
    assert story.tree() == informed.tree()


def test_an_edit_made_since_goes_back_with_its_file(story):
    story.write(OLD | EDITS)
    add(story)
    story.run("upgrade", *origin(story), code=3)
    story.append("new/plan/steps.md", "Later.\n")
    story.run("rollback", code=3)
    assert story.read("old/plan/steps.md") == EDITS["old/plan/steps.md"] + "Later.\n"
    assert story.read("new/plan/steps.md") == NEW["new/plan/steps.md"]


@pytest.mark.parametrize("since", [NEW["new/plan/steps.md"] + "Also mine.\n", None])
def test_a_new_copy_that_the_user_has_touched_is_not_replaced(story, since):
    story.write(OLD | EDITS)
    add(story)
    story.write({"new/plan/steps.md": since})
    fresh = story.tree().get("new/plan/steps.md")
    assert items(story.json("upgrade", *origin(story), code=3))["old/plan/steps.md"] == "retired"
    assert story.tree().get("new/plan/steps.md") == fresh


def test_a_stated_move_is_followed_however_much_the_text_changed(story):
    layer = 'migrations = "steps"\n[[layers]]\nname = "law"\nversion = 2\n'
    step = '{do = "move", from = "old/gone/notes.md", to = "tips.md", say = "Moved."}'
    new = NEW | {
        "mosaic.toml": manifest({"path": "./"}, version="2", extra=layer),
        "steps/law/2.toml": f'release = "2"\nsteps = [{step}]\n',
        "tips.md": text("tips"),
    }
    story.write(OLD | EDITS)
    add(story, new=new)
    story.run("upgrade", *origin(story), code=None)
    assert MINE in story.read("tips.md") and not story.has("old")


def test_the_users_files_and_another_frameworks_stay(story):
    story.write(OLD | {"old/gone/notes.md": "All my own.\n", "old/mine.md": text("gone")})
    story.write({"old/gone/SKILL.md": None})
    story.run("add", story.release({"old/gone/SKILL.md": text("gone")}), "--name", "other")
    add(story)
    report = story.json("upgrade", "acme", *origin(story))
    assert not [path for path in actions(report) if path.startswith("old/")]
    assert story.has("old/gone/SKILL.md") and not story.has("old/plan")


@pytest.mark.parametrize("edited", [True, False])
def test_a_file_that_the_user_kept_or_put_back_is_not_adopted_again(story, edited):
    story.write(OLD)
    add(story, new=NEW | {"old/gone/SKILL.md": text("gone")})
    if edited:
        story.append("old/gone/SKILL.md", MINE)
    add(story)
    if edited:
        story.run("resolve", "old/gone/SKILL.md", "--mine", code=None)
    else:
        story.write({"old/gone/SKILL.md": text("gone")})
    assert "old/gone/SKILL.md" not in actions(story.json("upgrade", *origin(story)))
    assert story.has("old/gone/SKILL.md") and not story.has("old/gone/notes.md")


def test_old_files_copied_into_a_home_that_mosaic_made_are_the_users(story):
    add(story)
    story.write({"old/gone/SKILL.md": text("gone")})
    report = story.json("upgrade", *origin(story))
    assert not report["changed"] and "count as yours" in report["notes"][0]


def test_an_old_name_that_links_to_the_new_one_is_no_second_copy(story):
    story.write({path: data for path, data in OLD.items() if "/" not in path})
    add(story)
    (story.home / "old").symlink_to("new")
    story.append("new/plan/steps.md", MINE)
    assert actions(story.json("upgrade", *origin(story))).keys() == {"a.md", "b.md", "c.md"}


def test_skills_are_counted_as_with_a_record(story, tmp_path):
    recorded, late = Story(tmp_path / "recorded"), Story(tmp_path / "late")
    add(recorded, new=OLD)
    story.write(OLD)
    assert add(story, *origin(story))["preview"] == add(recorded)["preview"]

    late.write(OLD)
    add(late, new=NEW | {"new/plan/SKILL.md": text("rewritten")})
    assert "  1 removed: gone\n  1 changed: plan\n" in late.run("upgrade", *origin(late)).stdout


def test_the_old_version_is_not_shown_as_the_one_installed(story):
    story.write(OLD)
    said = story.run("add", story.release(NEW), "--name", "acme", *origin(story)).stdout
    assert said.startswith("add acme 1.0 -> unversioned in")
    assert "add acme 1.0 -> unversioned" in story.run("history").stdout


def test_history_alone_removes_nothing_and_does_not_end_the_doubt(story):
    story.write(OLD | EDITS)
    add(story)
    report = story.json("upgrade", *origin(story, told=False), code=None)
    assert all(story.has(path) for path in OLD)
    assert any("old/gone/SKILL.md" in note and "--from" in note for note in report["notes"])
    story.run("upgrade", *origin(story), code=3)
    assert story.read("new/plan/steps.md") == NEW["new/plan/steps.md"] + MINE


def test_a_file_from_a_release_after_the_stated_one_is_the_users(story):
    story.write(OLD)
    add(story)
    borrowed = {"extra/SKILL.md": text("extra")}
    story.write(borrowed)
    story.run("upgrade", "--history", shelve(story, {"1.0": OLD, "1.5": borrowed}), "--from", "1.0")
    assert story.has("extra/SKILL.md") and not story.has("old")


@needs_modes
def test_a_new_copy_that_the_user_has_closed_stays_closed(story):
    story.write(OLD | EDITS)
    add(story)
    (story.home / "new/plan/steps.md").chmod(0o600)
    assert items(story.json("upgrade", *origin(story), code=3))["old/plan/steps.md"] == "retired"
    assert (story.home / "new/plan/steps.md").stat().st_mode & 0o777 == 0o600
