"""--mine, --new and --done, for each kind of open item."""

import shutil

import pytest

from mosaic_install import Mosaic
from mosaic_install.plan.migration import callers

from story import actions, items
from systems import needs_modes, shown_mode


def test_mine_keeps_my_side_and_merges_the_rest(conflicted, notes):
    for source in conflicted.root.glob("release-*"):
        shutil.rmtree(source)
    report = conflicted.json("resolve", "NOTES.md", "--mine")
    assert (actions(report), report["open"]) == ({"NOTES.md": "merge"}, [])
    assert conflicted.read("NOTES.md") == notes("emacs", "most", "bash")
    conflicted.upgrade({"NOTES.md": notes("nano", "more", "zsh")})
    assert conflicted.read("NOTES.md") == notes("emacs", "most", "zsh")


def test_new_takes_their_side_and_keeps_my_other_edits(conflicted, notes):
    conflicted.replace("NOTES.md", "# Notes", "# My notes")
    conflicted.run("resolve", "--all", "--new")
    assert conflicted.read("NOTES.md") == notes("nano", "more", "bash").replace("Notes", "My notes")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_the_file_keeps_its_form_and_its_link(conflicted, notes, encoding):
    target = conflicted.user / "notes.md"
    target.write_bytes(notes("emacs", "most").replace("\n", "\r\n").encode(encoding))
    target.chmod(0o640)
    conflicted.write({"NOTES.md": None})
    (conflicted.home / "NOTES.md").symlink_to(target)
    conflicted.run("resolve", "NOTES.md", "--mine")
    assert (conflicted.home / "NOTES.md").is_symlink()
    assert target.stat().st_mode & 0o777 == 0o640
    assert target.read_bytes().decode(encoding) == notes("emacs", "most", "bash").replace(
        "\n", "\r\n"
    )


def test_a_conflict_is_worked_out_from_the_current_texts(conflicted, notes):
    conflicted.upgrade({"NOTES.md": notes("ed", "pg", "dash")}, code=3)
    conflicted.upgrade({"docs/NOTES.md": notes("ed", "pg", "zsh")}, code=3)
    conflicted.replace("docs/NOTES.md", "emacs", "kate")
    conflicted.run("resolve", "docs/NOTES.md", "--mine")
    assert conflicted.read("docs/NOTES.md") == notes("kate", "most", "zsh")


def test_done_accepts_the_file_as_it_is_and_says_what_it_lacks(conflicted, notes):
    conflicted.write({"NOTES.md": notes("both", "most")})
    report = conflicted.json("resolve", "NOTES.md", "--done")
    assert conflicted.read("NOTES.md") == notes("both", "most")
    assert "lacks some changes" in report["notes"][0]
    conflicted.run("status", "--check")


def test_done_refuses_markers(conflicted):
    conflicted.append("NOTES.md", "<<<<<<< mine\na\n=======\nb\n>>>>>>> new\n")
    assert "conflict markers" in conflicted.refused("resolve", "NOTES.md", "--done")


@pytest.mark.parametrize(("flag", "kept"), [("--mine", "\0mine"), ("--new", "\0new")])
def test_a_binary_conflict_takes_one_whole_side(story, flag, kept):
    story.install({"logo.png": b"\0base", "a.md": "a\n"})
    story.write({"logo.png": b"\0mine"})
    story.upgrade({"logo.png": b"\0new", "a.md": "a\n"}, code=3)
    assert "no text" in story.refused("resolve", "logo.png", "--edit", env={"EDITOR": "true"})
    story.run("resolve", "logo.png", flag)
    assert story.read("logo.png") == kept


def test_a_dry_run_reports_the_same_and_writes_nothing(conflicted):
    before = conflicted.tree(everything=True)
    dry = conflicted.json("resolve", "--all", "--new", "--dry-run")
    assert conflicted.tree(everything=True) == before
    real = conflicted.json("resolve", "--all", "--new")
    assert dry | {"dry_run": False, "snapshot": real["snapshot"]} == real


def test_a_resolution_can_be_rolled_back(conflicted):
    before = conflicted.tree()
    snapshot = conflicted.json("resolve", "--all", "--new")["snapshot"]
    assert items(conflicted.json("rollback", snapshot, code=3)) == {"NOTES.md": "conflict"}
    assert conflicted.tree() == before


def test_without_a_terminal_it_only_lists(conflicted):
    before = conflicted.tree(everything=True)
    assert "mosaic resolve NOTES.md" in conflicted.run("resolve", input="n\nn\n", code=3).stdout
    assert items(conflicted.json("resolve", "NOTES.md", code=3)) == {"NOTES.md": "conflict"}
    assert conflicted.tree(everything=True) == before


def test_slips(conflicted):
    for args in (["--new"], ["--all", "--mine", "--new"], ["NOTES.md", "--all"], ["", "--new"]):
        conflicted.run("resolve", *args, code=2)
    assert "Did you mean NOTES.md?" in conflicted.refused("resolve", "notes.md", "--new")


def test_a_file_with_no_item_is_left_alone(conflicted):
    conflicted.run("resolve", conflicted.home / "NOTES.md", "--mine")
    assert not conflicted.json("resolve", "NOTES.md", "--new")["changed"]
    assert conflicted.run("resolve").stdout == "Nothing to resolve.\n"


@pytest.mark.parametrize(
    ("flag", "text"),
    [("--mine", "one\nmine\nthree\nfour\n"), ("--new", "one\ntwo\nthree\nfour\nfive\n")],
)
def test_with_no_base_one_whole_side_is_taken(taken, flag, text):
    taken.run("resolve", "EXTRA.md", flag)
    assert taken.read("EXTRA.md") == text
    assert not taken.json("upgrade")["changed"]


@pytest.fixture
def renamed(story, notes):
    """A migration renames an edited file onto a name that the user has taken."""

    def release(version, more):
        manifest = (
            f'[framework]\nname = "acme"\nversion = "{version}"\nmigrations = "steps"\n'
            f'[[layers]]\nname = "all"\nversion = {version}\n'
            '[[files]]\npath = "./"\nsource = "files/"\n'
        )
        step = 'do = "move"\nfrom = "OLD.md"\nto = "NEW.md"\nsay = "Renamed."\n'
        steps = {"steps/all/2.toml": f'release = "2"\n[[steps]]\n{step}'}
        return {"mosaic.toml": manifest, **more, **(steps if version > 1 else {"steps/.keep": ""})}

    story.install(release(1, {"files/OLD.md": notes()}))
    story.write({"OLD.md": notes("emacs"), "NEW.md": "my own\n"})
    report = story.upgrade(release(2, {"files/NEW.md": notes(shell="bash")}), code=3)
    assert items(report) == {"NEW.md": "taken"}
    return story


def test_a_rename_onto_my_name_mine_keeps_both(renamed):
    before = renamed.tree()
    renamed.run("resolve", "OLD.md", "--mine")
    renamed.run("upgrade")
    assert renamed.tree() == before


def test_a_rename_onto_my_name_new_parks_mine(renamed, notes):
    assert items(renamed.json("resolve", "--all", "--new", code=3)) == {
        ".review/NEW.md.parked": "parked"
    }
    assert renamed.read("NEW.md") == notes("emacs", shell="bash")
    assert renamed.read(".review/NEW.md.parked") == "my own\n"
    assert not renamed.has("OLD.md")

    renamed.run("resolve", ".review/NEW.md.parked", "--mine", code=3)
    assert renamed.read("NEW.md") == "my own\n"
    assert renamed.read(".review/NEW.md.parked") == notes("emacs", shell="bash")


def test_a_rename_goes_ahead_once_i_free_the_name(renamed, notes):
    renamed.write({"NEW.md": None})
    renamed.run("resolve", "NEW.md", "--done")
    assert renamed.read("NEW.md") == notes("emacs", shell="bash")


@pytest.fixture
def script(story, framework):
    story.install(framework(1))
    story.write({"lib/new.sh": "#!/bin/sh\necho mine\n\n\n# end\n"})
    report = story.upgrade(framework(2, {"lib/new.sh": "#!/bin/sh\necho new\n\n\n# end\n"}), code=3)
    assert items(report) == {"lib/new.sh": "script"}
    return story


def test_a_script_that_i_keep_is_merged_from_then_on(script, framework):
    script.run("resolve", "lib/new.sh", "--mine")
    script.upgrade(framework(3, {"lib/new.sh": "#!/bin/sh\necho new\n\n\n# end\nexit 0\n"}))
    assert script.read("lib/new.sh") == "#!/bin/sh\necho mine\n\n\n# end\nexit 0\n"


def test_the_shipped_script_comes_with_its_own_line_ends_and_mode(script):
    script.write({"lib/new.sh": "#!/bin/sh\r\necho mine\r\n"})
    (script.home / "lib/new.sh").chmod(0o644)
    script.run("resolve", "lib/new.sh", "--new")
    assert script.tree()["lib/new.sh"] == (
        shown_mode("-rwxr-xr-x"),
        b"#!/bin/sh\necho new\n\n\n# end\n",
    )


@pytest.mark.parametrize(("flag", "stays"), [("--mine", True), ("--new", False)])
def test_a_leftover_script(story, flag, stays):
    story.start_from("legacy/v1")
    story.write({"rails/git/detect-platform.sh": "#!/bin/sh\necho something else entirely\n"})
    assert items(story.json("upgrade", code=3)) == {"rails/git/detect-platform.sh": "leftover"}
    story.run("resolve", "tools/git/detect-platform.sh", flag)
    assert story.has("rails/git/detect-platform.sh") == stays
    story.run("upgrade")


def test_a_blocked_file_arrives_once_the_way_is_clear(conflicted, notes):
    conflicted.write({"EXTRA.md/inside": "mine\n"})
    conflicted.upgrade({"NOTES.md": notes("nano", "more"), "EXTRA.md": "extra\n"}, code=3)
    assert "is a folder" in conflicted.refused("resolve", "EXTRA.md", "--new")
    assert items(conflicted.json("resolve", "--all", "--new", code=3)) == {"EXTRA.md": "blocked"}
    (conflicted.home / "EXTRA.md").rename(conflicted.home / "aside")
    conflicted.run("resolve", "EXTRA.md", "--done")
    assert conflicted.read("EXTRA.md") == "extra\n"


def test_mine_confirms_a_rewording(reworded):
    reworded.run("resolve", "RULES.md", "--mine")
    assert "## Testing\n\n- Run the tests before you commit." in reworded.read("my-rules.md")


def test_new_drops_a_rewording_and_nothing_else(reworded):
    reworded.run("resolve", "my-rules.md", "--new")
    assert "before you commit" not in reworded.read("my-rules.md")
    assert "No deploys on Friday" in reworded.read("my-rules.md")


def test_mine_keeps_what_a_parked_file_has_beyond_the_release(parked):
    parked.run("resolve", "RULES.md", "--mine")
    kept = parked.read("my-rules.md")
    assert "## House\n\n- No deploys on Friday.\n- Feed the cat.\n" in kept
    assert "| host | use |\n|---|---|\n| red | builds |" in kept
    assert "Run the tests" not in kept
    assert not parked.has(".review")


@needs_modes
@pytest.mark.parametrize("mode", [0o644, 0o640, 0o600])
def test_parked_text_has_the_readers_of_its_file(story, framework, mode):
    story.install(framework(1, {"lib/help.md": "Help.\n"}))
    story.write({"lib/help.md": "Help.\n\nMine.\n", "notes.md": "A note.\n"})
    (story.home / "lib/help.md").chmod(mode)
    story.upgrade(framework(2, {"lib/help.md": "Help.\n"}), code=3)
    story.run("resolve", "lib/help.md", "--into", "notes.md")
    assert "Mine." in story.read("notes.md")
    assert (story.home / "notes.md").stat().st_mode & 0o777 == mode


def test_new_discards_a_parked_file(parked):
    parked.run("resolve", ".review/RULES.md.parked", "--new")
    assert not parked.has(".review")
    assert not parked.has("my-rules.md")


def test_a_parked_file_in_a_code_page_is_named_and_kept(parked):
    parked.write({".review/RULES.md.parked": "- Café rule.\n".encode("cp1252")})
    assert "not UTF-8" in parked.refused("resolve", "--all", "--mine")


def test_a_copy_with_no_overrides_file_is_put_back_and_stays(story, framework):
    story.install(framework(1))
    story.write({"lib/limits.txt": "twenty\n"})
    story.upgrade(framework(2), code=3)
    story.run("resolve", "lib/limits.txt", "--mine")
    story.upgrade(framework(3))
    assert story.tree()["lib/limits.txt"] == (shown_mode("-rw-r--r--"), b"twenty\n")
    assert not story.has(".review")


def test_removing_many_files_searches_the_scripts_once(story, monkeypatch):
    old = {f"lib/{name}.sh": f"echo {name}\n" for name in ("one", "two", "three")}
    story.install({"NOTES.md": "notes\n", **old})
    story.write({**dict.fromkeys(old, "echo mine\n"), "run.sh": ". lib/one.sh\n. lib/two.sh\n"})
    story.upgrade({"NOTES.md": "notes\n"}, code=3)
    story.become(monkeypatch)
    searches, calls = [], callers.calls
    monkeypatch.setattr(callers, "calls", lambda *args: searches.append(args) or calls(*args))
    report = Mosaic(story.home).resolve(all=True, new=True)
    [reason] = (file.reason for file in report.files if file.path == "run.sh")
    assert "lib/one.sh" in reason and "lib/two.sh" in reason and len(searches) == 1


@needs_modes
def test_parked_text_gains_no_readers_from_a_file_that_was_brought_back(story, framework):
    story.install(framework(1))
    story.write({"lib/limits.txt": "twenty\n"})
    (story.home / "lib/limits.txt").chmod(0o640)
    story.upgrade(framework(2), code=3)
    story.write({"lib/limits.txt": None})
    story.upgrade(framework(2), code=3)
    story.run("resolve", "lib/limits.txt", "--mine")
    assert story.tree()["lib/limits.txt"] == ("-rw-r-----", b"twenty\n")
