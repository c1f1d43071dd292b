"""The committed record holds nothing of one machine, and a clone still has all that it needs."""

import sys

from stored.clones import clone, commit, committed, pull
from stored.homes import load, unpack

from story import Story, actions, items, manifest, numbered

QUESTIONS = """
[[questions]]
key = "name"
default = "nobody"
[[questions]]
key = "motto"
default = "none"
[[questions]]
key = "token"
default = "unset"
[[questions]]
key = "git"
detect = "git"
default = "not found"
"""
ANSWERS = ("--set", "name=Sam", "--set", 'motto=Say "no". Often', "--set", "token=S3CRET")


def kit(version, questions=QUESTIONS, **more):
    rules = (
        {"path": "./", "template": True},
        {"path": "law.md", "owner": "framework", "template": True},
        {"path": "auth.env", "owner": "framework", "template": True},
    )
    return {
        "mosaic.toml": manifest(*rules, version=version) + questions,
        "notes.md": numbered("notes", l1=f"release {version}", l6="For {{ name }}"),
        "tool.json": '{\n "motto": "{{ motto }}",\n "git": "{{ git }}"\n}\n',
        "law.md": f"Law {version}.\n\nRead {{{{ home }}}}/notes.md first.\n",
        "auth.env": f"RELEASE={version}\nTOKEN={{{{ token }}}}\n",
    } | more


def installed(story):
    story.install(kit("1"), *ANSWERS)
    story.write({".gitignore": "auth.env\n"})  # only after the run
    return story


def test_it_is_the_same_whatever_the_answers_the_place_and_the_way_there(story):
    installed(story).upgrade(kit("2"))
    story.upgrade(kit("3"))
    other = Story(story.root / "other")
    other.write({".gitignore": "auth.env\n"})
    other.install(kit("3"), "--set", "name=Kim", "--set", "motto=Yes. No", "--set", "token=x",
                  "--set", "git=/opt/git")  # fmt: skip
    assert committed(story) == committed(other)
    before = committed(story)
    story.upgrade(kit("3"), "--set", "token=OTHER")
    assert "OTHER" in story.read("auth.env") and committed(story) == before


def test_a_clone_keeps_the_answers_and_merges_edits(story):
    installed(story).replace("notes.md", "For Sam", "For Sam who wrote this")
    other = clone(story)
    assert items(other.json("status", code=None)) == {}
    report = other.upgrade(kit("2", **{"new.md": "{{ name }}: {{ motto }}\n"}))
    assert other.read("notes.md") == numbered("notes", l1="release 2", l6="For Sam who wrote this")
    assert other.read("new.md") == 'Sam: Say "no". Often\n'
    assert other.read("law.md") == f"Law 2.\n\nRead {other.home}/notes.md first.\n"
    assert other.read("tool.json") == story.read("tool.json")

    # The secret is in no file here. It is never written as a default.
    assert not other.has("auth.env") and "--set token=VALUE" in " ".join(report["notes"])
    assert "--set token=VALUE" in other.refused("restore", "auth.env")
    needy = other.release(kit("3", **{"more.env": "{{ token }}\n"}))
    assert "--set token=VALUE" in other.refused("upgrade", "--source", needy)
    before = committed(other)
    other.upgrade(kit("2", **{"new.md": "{{ name }}: {{ motto }}\n"}), "--set", "token=MINE")
    assert other.read("auth.env") == "RELEASE=2\nTOKEN=MINE\n" and committed(other) == before


def test_an_answer_of_several_lines_reaches_a_clone(story):
    files = {"law.md": "Law.\n\nMotto: {{ motto }}\n\nThe end.\n", "tool.json": "{}\n"}
    story.install(kit("1", **files), "--set", "motto=One.\n\nTwo.")
    other = clone(story)
    assert "law.md" not in actions(other.upgrade(kit("2", **files, **{"new.md": "{{ motto }}\n"})))
    assert other.read("new.md") == "One.\n\nTwo.\n"


def test_a_pull_brings_a_changed_answer_and_leaves_this_machine_its_own(story):
    other = clone(installed(story))
    other.upgrade(kit("2"), "--set", "name=Kim", "--set", "token=THEIRS")
    pull(story, other)
    assert story.read("auth.env") == "RELEASE=1\nTOKEN=S3CRET\n"
    report = story.upgrade(kit("2", **{"new.md": "{{ name }}\n"}))
    assert actions(report) == {"auth.env": "update", "law.md": "update", "new.md": "add"}
    assert (story.read("auth.env"), story.read("new.md")) == ("RELEASE=2\nTOKEN=S3CRET\n", "Kim\n")


def test_not_even_shipped_text_is_committed_once_git_can_say_that_it_is_ignored(story):
    def release(version):
        return {"mosaic.toml": manifest({"path": "./"}, version=version), "a.md": "a\n",
                "key.txt": numbered("licence", l1=version)}  # fmt: skip

    story.install(release("1"))
    story.write({".gitignore": "key.txt\n"})
    commit(story)
    story.append("key.txt", "mine\n")
    other = clone(story)
    third = clone(story, "third")
    third.run("doctor", "--yes")
    assert "licence" not in str(committed(third))
    other.upgrade(release("2"))
    assert "licence" not in str(committed(other))
    assert other.read("key.txt") == numbered("licence", l1="2")
    pull(story, other)
    story.upgrade(release("2"))
    assert story.read("key.txt") == numbered("licence", l1="2") + "mine\n"


def test_a_clone_that_lacks_the_personal_files_is_sound(story):
    story.write({".gitignore": "USER.md\nTOOLS.md\n"})
    story.run("init")
    other = clone(story)
    assert "has changed" not in other.run("status").stdout
    other.run("doctor")
    other.run("upgrade")
    assert committed(other) == committed(story)


def test_an_ignored_file_takes_the_steps_that_another_clone_has_taken(story):
    def release(version, name, key):
        rules = {"path": "own.toml", "owner": "user"}, {"path": "local/"}
        layer = f'migrations = "steps"\n[[layers]]\nname = "core"\nversion = {version}\n'
        steps = (
            'do = "move"\nfrom = "local/a.toml"\nto = "local/b.toml"',
            'do = "move-key"\npath = "local/b.toml"\nfrom = "old"\nto = "new"',
            'do = "move-key"\npath = "own.toml"\nfrom = "old"\nto = "new"',
        )
        text = 'release = "2"\n' + "".join(f'[[steps]]\n{each}\nsay = "."\n' for each in steps)
        return {
            "mosaic.toml": manifest(*rules, version=version, extra=layer * (version == "2")),
            f"local/{name}": f"{key} = 1\nrelease = {version}\n",
            "own.toml": f"{key} = 1\n",
        } | ({"steps/core/2.toml": text} if version == "2" else {})

    story.write({".gitignore": "local/\nown.toml\n"})
    story.install(release("1", "a.toml", "old"))
    story.write({"local/a.toml": "old = 7\nrelease = 1\n", "own.toml": "old = 8\n"})
    other = clone(story)
    other.upgrade(release("2", "b.toml", "new"))
    assert not pull(story, other)
    story.run("status")
    story.upgrade(release("2", "b.toml", "new"))
    assert story.read("local/b.toml") == "new = 7\nrelease = 2\n" and not story.has("local/a.toml")
    assert story.read("own.toml") == "new = 8\n"
    assert committed(story) == committed(other) and not story.json("upgrade")["changed"]


def test_an_installers_paths_and_ids_stay_here(story):
    script = (
        "import os, sys, uuid\n"
        "os.makedirs(sys.argv[1], exist_ok=True)\n"
        "text = f'release RELEASE\\n\\nat {sys.argv[1]}/x\\nid {uuid.uuid4().hex}\\n'\n"
        "open(sys.argv[1] + '/made.txt', 'w').write(text + '\\nend\\n')\n"
    )
    run = ("--run", f"{sys.executable} {{source}}/i.py {{home}}")
    story.install({"i.py": script.replace("RELEASE", "1")}, *run)
    made_id = story.read("made.txt").split()[5]
    for fact in (str(story.user), made_id):
        assert fact in story.read("made.txt") and fact not in str(committed(story))
    story.append("made.txt", "mine\n")
    other = clone(story)
    other.upgrade({"i.py": script.replace("RELEASE", "2")}, *run)
    expected = story.read("made.txt").replace("release 1", "release 2")
    assert other.read("made.txt") == expected.replace(str(story.home), str(other.home))


def test_a_format_1_record_is_cleaned_and_a_rollback_leaves_it_clean(story):
    stored = load("answers")
    unpack(story, stored["files"])
    story.write({".gitignore": "auth.env\n"})
    assert "FIRST-SECRET" in str(committed(story)) and "SECOND-SECRET" in str(committed(story))
    assert "git's history still has them" in " ".join(story.json("upgrade")["notes"])
    assert "SECRET" not in str(committed(story)) and "Sam" not in str(committed(story))
    assert not story.json("upgrade")["changed"]
    other = clone(story)
    assert actions(other.json("upgrade", "--source", story.root / "source")) == {}

    story.run("rollback", stored["snapshot"])
    assert "SECRET" not in str(committed(story)) and "Sam" not in str(committed(story))
    assert story.record()["answers"] == {"name": "Sam", "token": "FIRST-SECRET"}


def test_the_note_of_a_parked_file_has_no_answer_that_the_user_took_out(story):
    script = "#!/bin/sh\necho {}\n\n\nTOKEN={{{{ token }}}}\n"
    story.install(kit("1", **{"auth.env": script.format(1)}), *ANSWERS)
    story.replace("auth.env", "TOKEN=S3CRET", "TOKEN=$(pass kit)")
    commit(story)
    story.upgrade(kit("2", **{"auth.env": script.format(2)}), code=3)
    (note,) = (story.home / ".review/.mosaic/shared").iterdir()
    assert '"base"' in note.read_text() and "S3CRET" not in note.read_text() + str(committed(story))
    story.run("resolve", "--all", "--mine")
    assert story.read("auth.env") == "#!/bin/sh\necho 2\n\n\nTOKEN=$(pass kit)\n"


def test_a_record_that_links_into_dotfiles_stays_there(story):
    unpack(story, load("answers")["files"])
    own, dotfiles = story.home / ".mosaic", story.user / "dotfiles/.mosaic"
    dotfiles.mkdir(parents=True)
    for name in ("state.json", "bases", ".gitattributes"):
        (own / name).symlink_to((own / name).rename(dotfiles / name))
    story.run("upgrade")
    kept = {".gitattributes", "state.json", "acme.install.json", "acme.texts"}
    assert {path.name for path in dotfiles.iterdir()} == kept
    assert not story.has(".mosaic/bases") and not story.json("upgrade")["changed"]
    story.run("rollback")
    assert story.json("status")["version"] == "2"

    story.run("uninstall")
    assert not any(dotfiles.iterdir())
    story.run("rollback")
    assert {path.name for path in dotfiles.iterdir()} == kept
    away = dotfiles.rename(story.user / "unmounted")
    assert "state.json is a link" in story.run("upgrade", code=1).stderr
    away.rename(dotfiles)
    story.run("uninstall", "--purge")
    assert not own.exists()
