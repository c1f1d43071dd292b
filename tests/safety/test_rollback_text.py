"""What a rollback does with text that was moved, lifted, parked or typed on the way."""

import contextlib
import json
import os
import random

import pytest

from mosaic_install.errors import MosaicError
from safety.scenes import in_process, kill_at, lines

from story import Story, items, manifest, numbered, write_files
from systems import needs_strace

RULES = (
    {"path": "./", "exclude": ["mosaic.toml"]},
    {"path": "law.md", "owner": "framework", "overrides": "mine.md"},
    {"path": "run.sh", "owner": "framework"},
)


def release(number, files=None):
    return {
        "mosaic.toml": manifest(*RULES, version=str(number)),
        "law.md": f"# Law\n\n- Keep logs for a week.\n- Be kind.\n- Be brief.\n- Rule {number}.\n",
        "run.sh": "#!/bin/sh\n" + lines("echo", f"echo {number}\n"),
    } | (files or {})


def all_text(story):
    return b"".join(content or b"" for _, content in story.tree().values()).decode()


def resolve_by_editing(story, path, script):
    story.run("resolve", path, "--edit", env=story.editor(script), code=None)


@pytest.mark.parametrize("side", ["--mine", "--new"])
def test_choices_without_typing_are_undone_exactly(story, side):
    story.install(release(1, {"notes.md": lines("notes")}))
    story.replace("law.md", "week", "month")
    story.append("run.sh", "echo mine\n")
    story.replace("notes.md", "notes line 0", "mine")
    before = story.tree()
    theirs = lines("notes", "theirs\n") + "more\n"
    assert len(items(story.upgrade(release(2, {"notes.md": theirs}), code=3))) == 3
    story.run("resolve", "--all", side)
    story.run("rollback")
    assert story.tree() == before


def test_a_parked_copy_that_was_lifted_by_choice_is_undone_exactly(story):
    story.install(release(1))
    story.write({"law.md": "Nothing like it.\n\n## Mine\n\n- At all.\n"})
    before = story.tree()
    assert items(story.upgrade(release(2), code=3)) == {".review/law.md.parked": "parked"}
    story.run("resolve", "--all", "--mine")
    assert "Nothing like it." in story.read("mine.md")
    story.run("rollback")
    assert story.tree() == before


@pytest.mark.parametrize("path", ["mine.md", ".review/run.sh.parked"])
def test_typed_words_stay_wherever_they_went(story, path):
    story.install(release(1))
    story.replace("law.md", "week", "month")
    story.append("run.sh", "echo mine\n")
    story.upgrade(release(2), code=3)
    resolve_by_editing(
        story, path, r"save(re.sub(r'(?m)^[<|=>]{7}.*\n', '', text) + 'Typed by me.\n')"
    )
    assert "Typed by me." in all_text(story)
    story.run("rollback", code=None)
    assert "Typed by me." in all_text(story)
    assert "month" in story.read("law.md")


@pytest.mark.parametrize("second", ["mine", "new", "both"])
def test_typed_words_do_not_keep_the_release_in_their_file(story, second):
    story.install({"a.txt": numbered("a", 20)})
    story.write({"a.txt": numbered("a", 20, l2="mine", l10="also mine")})
    story.upgrade({"a.txt": numbered("a", 20, l2="theirs", l10="also theirs", l18="new")}, code=3)
    chosen = {"mine": "also mine", "new": "also theirs", "both": "also mine\nalso theirs"}[second]
    edited = numbered("a", 20, l2="mine, typed", l10=chosen, l18="new")
    resolve_by_editing(story, "a.txt", f"save({edited!r})")
    story.run("rollback")
    assert story.read("a.txt") == numbered("a", 20, l2="mine, typed", l10="also mine")


@pytest.mark.parametrize(
    ("new", "mine", "edited"),
    [
        ("a c x=3", "a x=2 c x=3", "a x=4 c x=3"),
        ("a x=3 c x=3", "a x=2 c x=3", "a x=4 c x=3"),
        ("a new c x=3", "a one two c x=3", "a one! two! c x=3"),
    ],
    ids=["against a removal", "against a repeated line", "against a shorter side"],
)
def test_a_rewording_of_the_users_own_side_stays(story, new, mine, edited):
    base, new, mine, edited = (
        text.replace(" ", "\n") + "\n" for text in ("a x=1 c x=3", new, mine, edited)
    )
    story.install({"a.txt": base})
    story.write({"a.txt": mine})
    story.upgrade({"a.txt": new}, code=3)
    resolve_by_editing(story, "a.txt", f"save({edited!r})")
    story.run("rollback")
    assert story.read("a.txt") == edited


def test_a_removal_that_was_accepted_in_the_editor_is_undone(story):
    story.install({"a.txt": numbered("a")})
    story.write({"a.txt": numbered("a", l2="mine")})
    story.upgrade({"a.txt": numbered("a").replace("a line 2\n", "")}, code=3)
    edited = numbered("a", l10="typed").replace("a line 2\n", "")
    resolve_by_editing(story, "a.txt", f"save({edited!r})")
    story.run("rollback")
    assert story.read("a.txt") == numbered("a", l2="mine", l10="typed")


def test_words_typed_into_the_releases_text_are_parked(story):
    story.install({"a.txt": numbered("a")})
    story.write({"a.txt": numbered("a", l2="mine")})
    story.upgrade({"a.txt": numbered("a", l2="theirs", l10="new")}, code=3)
    edited = numbered("a", l2="mine", l10="new, typed")
    resolve_by_editing(story, "a.txt", f"save({edited!r})")
    story.run("rollback", code=3)
    assert story.read("a.txt") == numbered("a", l2="mine")
    assert story.read(".review/a.txt.parked") == edited


def test_an_edit_is_parked_under_the_name_that_its_file_goes_back_to(story):
    story.install({"a.txt": numbered("a")})
    story.write({"a.txt": numbered("a", l2="mine")})
    story.upgrade({"b.txt": numbered("a", l2="theirs", l10="new")}, code=3)
    story.run("resolve", "--all", "--mine")
    story.replace("b.txt", "new", "later")
    assert items(story.json("rollback", code=3)) == {".review/a.txt.parked": "parked"}
    story.run("resolve", "--all", "--mine", code=None)
    assert story.read("a.txt") == numbered("a", l2="mine", l10="later")
    assert not story.has("b.txt")


def test_an_adoption_that_only_adds_files_is_undone(story):
    story.write({"a.md": lines("a")})
    before = story.tree()
    assert story.install({"a.md": lines("a"), "b.md": lines("b"), "c.md": lines("c")})["snapshot"]
    story.run("rollback")
    assert story.tree() == before


def test_an_install_into_an_emptied_home_does_not_bar_the_way_back(story):
    story.run("add", story.release({"a.md": "one\n"}), "--name", "a")
    before = story.tree()
    snapshot = story.json("remove", "a")["snapshot"]
    story.run("add", story.release({"b.md": "two\n"}), "--name", "b")
    story.run("rollback", snapshot)
    assert story.tree() == before


def test_a_rule_that_was_only_moved_in_the_editor_counts_as_typed(story):
    text = "## Always\n\n- Push.\n- {}\n\n## Never\n\n- Lie.\n"
    story.install({"a.md": text.format("Base.")})
    story.write({"a.md": text.format("Mine.")})
    story.upgrade({"a.md": text.format("Theirs.")}, code=3)
    moved = "## Always\n\n- Mine.\n\n## Never\n\n- Lie.\n- Push.\n"
    write_files(story.root, {"moved.md": moved})
    resolve_by_editing(story, "a.md", f"save(open(r'{story.root}/moved.md').read())")
    story.run("rollback")
    assert story.read("a.md") == moved


def test_text_that_gave_way_to_a_parked_copy_comes_back(story):
    story.install(release(1))
    story.append("run.sh", "echo first\n")
    story.upgrade(release(2), code=3)
    story.append("run.sh", "echo second\n")
    story.run("resolve", ".review/run.sh.parked", "--mine", code=3)
    story.run("rollback", code=None)
    assert "echo first" in story.read("run.sh")
    assert "echo second" in all_text(story)


def test_parked_text_stays_when_its_file_stays_deleted(story):
    story.install({"a.md": lines("a")})
    story.upgrade({"a.md": lines("a", "theirs\n")})
    story.replace("a.md", "theirs", "Only here.")
    snapshot = story.json("rollback", code=3)["snapshot"]
    story.write({"a.md": None})
    assert items(story.json("rollback", snapshot, code=3)) == {".review/a.md.parked": "parked"}
    assert "Only here." in story.read(".review/a.md.parked")
    assert not story.has("a.md")


def chain_of_moves(story):
    """Install a release, and return one that moves b to c, and a to b."""

    def chained(version, files):
        layer = f'migrations = "steps"\n[[layers]]\nname = "all"\nversion = {version}'
        return {"mosaic.toml": manifest({"path": "d/"}, version=str(version), extra=layer)} | files

    steps = "".join(
        f'[[steps]]\ndo = "move"\nfrom = "d/{old}.md"\nto = "d/{new}.md"\nsay = "Moved."\n'
        for old, new in ("bc", "ab")
    )
    story.install(chained(1, {"d/a.md": lines("a"), "d/b.md": lines("b"), "steps/README": ""}))
    moved = {"d/b.md": lines("a"), "d/c.md": lines("b")}
    return chained(2, moved | {"steps/all/2.toml": f'release = "2"\n{steps}'})


@needs_strace
def test_edits_made_after_a_crash_follow_a_chain_of_moves(story):
    source = story.release(chain_of_moves(story))
    kill_at(story, ["upgrade", "--source", str(source)], "rename", 2)
    story.append("d/a.md", "Mine, in a.\n")
    story.append("d/b.md", "Mine, in b.\n")
    story.run("doctor", "--yes")
    assert story.read("d/b.md") == lines("a") + "Mine, in a.\n"
    assert story.read("d/c.md") == lines("b") + "Mine, in b.\n"
    assert not story.has("d/a.md")


def test_edits_follow_a_chain_of_moves_back(story):
    story.upgrade(chain_of_moves(story))
    story.append("d/b.md", "Mine, once in a.\n")
    story.append("d/c.md", "Mine, once in b.\n")
    edited = story.tree()
    snapshot = story.json("rollback")["snapshot"]
    assert story.read("d/a.md") == lines("a") + "Mine, once in a.\n"
    assert story.read("d/b.md") == lines("b") + "Mine, once in b.\n"
    assert not story.has("d/c.md")
    story.run("rollback", snapshot)
    assert story.tree() == edited


@pytest.mark.parametrize("seed", range(int(os.environ.get("HISTORIES", 15))))
def test_no_rollback_drops_a_line_that_the_user_kept(tmp_path, seed):
    story, chance = Story(tmp_path), random.Random(seed)
    typed, dropped = set(), set()

    def files():
        tree = story.tree()
        return [p for p in tree if tree[p][0][0] == "-" and "/." not in p]

    def missing():
        text = all_text(story)
        return {words for words in typed if words not in text}

    def source(number):
        name = chance.choice(["a.md", "b.md", "c/d.md"])
        return str(story.release(release(number, {name: lines("notes", f"notes {number}\n")})))

    in_process(story, ["init", "--source", source(1)])
    for number in range(2, 22):
        action = chance.choice(["edit"] * 4 + ["upgrade", "rollback", "resolve"] * 2 + ["delete"])
        with contextlib.suppress(MosaicError):
            if action == "edit":
                path, words = chance.choice([*files(), "b.md"]), f"My words {number}."
                rows = story.read(path).splitlines() if story.has(path) else []
                at = chance.choice([0, 1, len(rows)])
                replaced = slice(at, at + chance.randrange(2))
                dropped |= set(rows[replaced])
                rows[replaced] = [words]
                story.write({path: "\n".join(rows) + "\n"})
                typed.add(words)
            elif action == "delete" and files():
                path = chance.choice(files())
                dropped |= set(story.read(path).splitlines())
                story.write({path: None})
            elif action == "upgrade":
                in_process(story, ["upgrade", "--source", source(number)])
            elif action == "resolve":
                in_process(story, ["resolve", "--all", chance.choice(["--mine", "--new"])])
            elif action == "rollback":
                names = sorted(path.name for path in story.home.glob(".backup-v*"))
                named = [chance.choice(names)] if names and chance.random() < 0.5 else []
                in_process(story, ["rollback", *named])
                assert missing() <= dropped
        dropped |= missing()


def test_a_later_edit_is_carried_back_in_the_format_that_the_manifest_declares(story):
    def release(version, settings):
        rule = {"path": "settings", "owner": "seeded", "format": "json"}
        return {"mosaic.toml": manifest(rule, version=version), "settings": settings}

    story.install(release("1", '{"a": 1, "b": 1}\n'))
    story.upgrade(release("2", '{"a": 2, "b": 1}\n'))
    story.write({"settings": '{\n  "b": 1,\n  "c": 3,\n  "a": 2\n}\n'})
    story.run("rollback")
    assert json.loads(story.read("settings")) == {"a": 1, "b": 1, "c": 3}


@pytest.mark.parametrize("end", ["\n", "\r\n"])
@pytest.mark.parametrize(
    ("old", "new", "rest"),
    [
        ("- Be bold.\n", "- Be bold.\n- Be late.\n", "\n## Law\n\n- Be late.\n"),
        ("- Be bold.\n", "- Be bold.\n\n## Mine\n\nBe late.\n", "\n## Mine\n\nBe late.\n"),
        ("- Be calm.", "- Be **calm**.", "\n## Law\n\n- Be **calm**.\n"),
    ],
)
def test_lifted_text_leaves_an_overrides_file_that_was_edited_since(story, old, new, rest, end):
    story.install(release(1))
    story.append("law.md", "- Be calm.\n- Be bold.\n")
    law = story.read("law.md")
    story.upgrade(release(2))
    story.write({"mine.md": story.read("mine.md").replace(old, new).replace("\n", end)})
    assert items(story.json("rollback")) == {}
    assert story.read("law.md") == law
    assert story.read("mine.md") == f"# Your rules for law.md\n{rest}".replace("\n", end)
    story.upgrade(release(2))
    assert story.read("mine.md").count("Be bold.") == 1


@pytest.mark.parametrize(
    ("lifted", "added"),
    [
        ("\nNever do the following.\n", "\n- Drop the database.\n"),
        ("- Drop the database.\n", "\nThat is for tests only.\n"),
    ],
)
def test_lifted_text_stays_where_the_users_own_may_depend_on_it(story, lifted, added):
    story.install(release(1))
    story.append("law.md", lifted)
    story.upgrade(release(2))
    story.append("mine.md", added)
    overrides = story.read("mine.md")
    story.run("rollback")
    assert story.read("mine.md") == overrides
