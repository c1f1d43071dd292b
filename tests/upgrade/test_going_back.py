"""A downgrade takes back the steps of the migrations that it passes."""

import json
import shutil

import pytest
from clones.repos import clone, commit, git

from mosaic_install import Mosaic

from story import items, manifest, numbered, write_files
from upgrade.keyed import release, step


def there_and_back(story, path, old, mine, new, *migrations, owner="seeded"):
    mosaic, first = Mosaic(story.home), story.release(release({path: old}, owner=owner))
    mosaic.init(first)
    story.write({path: mine})
    second = story.release(release({path: new}, *migrations, owner=owner))
    assert "safety check" not in str(mosaic.upgrade(second).files)
    shutil.rmtree(second)  # as when a package is downgraded
    report = mosaic.upgrade(first, force=True)
    assert "safety check" not in str(report.files)
    return report.to_json()


# The file, the steps of each release, and then the old text, the user's and the new.
RETURNED = {
    "a key that no release shows": (
        "a.conf", [[("wait", "timeout")]], "port = 1\n", "port = 1\nwait = 5\n", "port = 1\n",
    ),
    "a shipped key, over two releases": (
        "a.yaml", [[("port", "listen")], [("listen", "net.port")]],
        "name: x\nport: 1\n", "name: x\n# why\nport: 5\n", "name: x\nnet:\n  port: 1\n",
    ),
    "a key whose name another takes": (
        "a.toml", [[("b", "c"), ("a", "b")]], "a = 1\nb = 2\n", "a = 5\nb = 6\n", "b = 1\nc = 2\n",
    ),
    "a value that became a map": (
        "a.yaml", [[("log", "log.level")]], "log: a\n", "log: b\n", "log:\n  level: a\n",
    ),
    "a removed setting": (
        "a.conf", [[("wait",)]],
        "# Seconds.\nwait = 1\n# The port.\nport = 1\n",
        "# Seconds.\nwait = 5 # slow\n# The port.\nport = 1\n",
        "# The port.\nport = 1\n",
    ),
    "a removed setting that was shipped as a comment": (
        "a.conf", [[("wait",)]], "#wait = 1\nport = 1\n", "wait = 5\nport = 1\n", "port = 1\n",
    ),
    "two removed keys of one name": (
        "a.yaml", [[("a.wait",), ("b.wait",)]],
        "a:\n  x: 1\nb:\n  y: 1\n", "a:\n  wait: 5\n  x: 1\nb:\n  wait: 6\n  y: 1\n",
        "a:\n  x: 1\nb:\n  y: 1\n",
    ),
    "a removed map": (
        "a.yaml", [[("old",)]], "old:\n  a: 1\n  b: 2\nx: 1\n", "old:\n  a: 5\n  b: 2\nx: 1\n",
        "x: 1\n",
    ),
    "the only key of a table": (
        "a.toml", [[("old.a",)]], "x = 1\n\n[old]\na = 1\n", "x = 1\n\n[old]\na = 5\n", "x = 1\n",
    ),
    "a table's last key, where a new table comes next": (
        "a.toml", [[("a.wait", "b.wait"), ("a.old",)]],
        "[a]\nx = 1\nold = 1\nwait = 1\n\n[c]\ny = 1\n",
        "[a]\nx = 1\nold = 7\nwait = 5\n\n[c]\ny = 1\n",
        "[a]\nx = 1\n\n[b]\nwait = 1\n\n[c]\ny = 1\n",
    ),
    "a map's last key, where a new map comes next": (
        "a.yaml", [[("a.wait", "b.wait"), ("a.old",)]],
        "a:\n  x: 1\n  old: 1\n  wait: 1\n\nc:\n  y: 1\n",
        "a:\n  x: 1\n  old: 7\n  wait: 5\n\nc:\n  y: 1\n",
        "a:\n  x: 1\n\nb:\n  wait: 1\n\nc:\n  y: 1\n",
    ),
    "a removed directive, saved with CRLF": (
        "nginx.conf", [[("http.gzip",)]],
        "http {\n    gzip off;\n    sendfile on;\n}\n",
        "http {\r\n    gzip on;\r\n    # mine\r\n    sendfile on;\r\n}\r\n",
        "http {\n    sendfile on;\n}\n",
    ),
    "a removed block, whose own comments stay comments": (
        "nginx.conf", [[("events",)]], "user www;\n",
        "user www;\nevents {\n\tworkers 7;\n\t# multi on;\n# poll on;\n}\n", "user www;\n",
    ),
    "a key that moved and then went": (
        "a.jsonc", [[("a", "b")], [("b",)]],
        '{\n  // c\n  "x": 1,\n  "a": 1,\n  "z": 1\n}\n',
        '{\n  // c\n  "x": 1,\n  "a": 5,\n  "z": 1\n}\n',
        '{\n  // c\n  "x": 1,\n  "z": 1\n}\n',
    ),
}  # fmt: skip


@pytest.mark.parametrize("owner", ["seeded", "user"])
@pytest.mark.parametrize("case", RETURNED)
def test_the_users_value_is_in_force_again(story, case, owner):
    path, releases, old, mine, new = RETURNED[case]
    migrations = ["".join(step(path, *keys) for keys in steps) for steps in releases]
    report = there_and_back(story, path, old, mine, new, *migrations, owner=owner)
    assert (story.read(path), items(report)) == (mine, {})


def test_a_package_goes_back_and_forth_with_a_value_set_in_between(story):
    old = story.release(release({"a.conf": "port = 1\n"}))
    new = story.release(release({"a.conf": "port = 1\n"}, step("a.conf", "wait", "timeout")))
    story.run("add", new, "--unattended")
    story.append("a.conf", "timeout = 5\n")
    report = story.json("add", old, "--unattended")
    assert story.read("a.conf") == "port = 1\nwait = 5\n"
    assert "Your timeout is now wait." in str(report["files"])
    story.run("add", new, "--unattended")
    assert story.read("a.conf") == "port = 1\ntimeout = 5\n"
    story.run("rollback")
    assert story.read("a.conf") == "port = 1\nwait = 5\n"


@pytest.mark.parametrize(
    ("old", "mine", "new", "steps"),
    [
        ("a = 1\nc = 1\n", "a = 5\nc = 1\n", "c = 1\n", [("a", "c")]),
        ("x = 1\n", "x = 1\na = 5\n", "x = 1\n", [("a", "c"), ("b", "c")]),
    ],
)
def test_a_value_that_may_have_had_either_of_two_keys_waits(story, old, mine, new, steps):
    migration = "".join(step("a.toml", *keys) for keys in steps)
    report = there_and_back(story, "a.toml", old, mine, new, migration)
    assert items(report) == {"a.toml": "conflict"} and "c = 5" in story.read("a.toml")
    assert "c may have to be" in report["open"][0]["reason"]
    story.run("resolve", "a.toml", "--mine")
    assert "c = 5" in story.read("a.toml")


def test_a_comment_that_can_be_read_in_two_ways_waits(story):
    old, mine = "x = 1\n\n[old]\na = 1\n", "x = 1\n\n[old]\na = 5\nc = 7\n"
    report = there_and_back(story, "a.toml", old, mine, "x = 1\n", step("a.toml", "old"))
    assert items(report) == {"a.toml": "conflict"} and "# a = 5" in story.read("a.toml")
    assert "old is used again" in report["open"][0]["reason"]


def test_a_file_that_waited_for_a_step_need_not_take_it_back(story):
    mine = "a = 5\nb = 6\n"
    report = there_and_back(story, "a.toml", "a = 1\n", mine, "b = 1\n", step("a.toml", "a", "b"))
    assert (story.read("a.toml"), items(report)) == (mine, {})


def test_files_mentions_and_answers_go_back_too(story):
    def kit(version, path, key, text, steps=""):
        extra = f'migrations = "m"\n[[layers]]\nname = "core"\nversion = {version}\n'
        extra += f'[[questions]]\nkey = "{key}"\n'
        rules = ({"path": path, "owner": "user"}, {"path": "notes.md", "owner": "user"})
        rules += ({"path": "name.txt", "owner": "generated"},)
        files = {"mosaic.toml": manifest(*rules, version=str(version), extra=extra), "m/.keep": ""}
        files |= {path: text, "notes.md": "", "name.txt": f"{{{{ {key} }}}}\n"}
        return files | ({"m/core/2.toml": f'release = "2"\n{steps}'} if steps else {})

    moves = [("move", "me.md", "you/me.md"), ("rewrite-path", "me.md", "you/me.md")]
    steps = "".join(
        f'[[steps]]\ndo = "{do}"\nfrom = "{old}"\nto = "{new}"\nsay = "It moves."\n'
        for do, old, new in (*moves, ("rename-answer", "who", "name"))
    )
    old = kit(1, "me.md", "who", numbered("old"))
    story.install(old, "--set", "who=Ann")
    story.write({"me.md": "Mine.\n", "notes.md": f"Read {story.home}/me.md\n"})
    before = story.tree()
    story.upgrade(kit(2, "you/me.md", "name", numbered("new"), steps), "--set", "name=Bo")
    assert story.read("notes.md") != before["notes.md"][1].decode()
    story.upgrade(old, "--force")
    assert story.tree() == before | {"name.txt": (before["name.txt"][0], b"Bo\n")}


def renaming(story, owner):
    """Two releases. Neither shows the key that the second renames."""
    files = {"a.conf": "port = 1\n", "b.conf": "port = 1\n"}
    steps = step("a.conf", "wait", "timeout")
    return [story.release(release(files, *each, owner=owner)) for each in ([], [steps])]


def lose_record(story):
    shutil.rmtree(story.home / ".mosaic")


def drop_migrations(story):
    shutil.rmtree(story.home / ".mosaic/local")
    fields = json.loads(story.read(story.install_file()))
    del fields["migrations"]
    story.write({story.install_file(): json.dumps(fields)})


@pytest.mark.parametrize(
    ("forget", "owner"),
    [(lose_record, "user"), (drop_migrations, "user"), (drop_migrations, "seeded")],
)
def test_settings_are_an_open_item_if_the_steps_are_unknown(story, forget, owner):
    mosaic, (old, new) = Mosaic(story.home), renaming(story, owner)
    mosaic.init(new)
    story.append("a.conf", "timeout = 5\n")
    forget(story)
    report = mosaic.upgrade(old, force=True).to_json()
    assert items(report) == {".review/a.conf.parked": "parked"}
    assert "not all were taken back" in str(report["notes"])
    story.replace("a.conf", "timeout", "wait")
    story.run("resolve", "--all", "--new")
    assert story.read("a.conf") == "port = 1\nwait = 5\n"
    assert not mosaic.upgrade(old).changed


@pytest.mark.parametrize("others", [1, 9])  # among many, the missing file passes for deleted
@pytest.mark.parametrize("owner", ["seeded", "user"])
def test_a_missing_file_is_an_open_item_if_its_move_is_unknown(story, owner, others):
    move = '[[steps]]\ndo = "move"\nfrom = "a.md"\nto = "b.md"\nsay = "It moves."\n'
    files = {f"{n}.txt": numbered(f"file {n}") for n in range(others)}
    old = story.release(release(files | {"a.md": numbered("a")}, owner=owner))
    mosaic = Mosaic(story.home)
    mosaic.init(story.release(release(files | {"b.md": numbered("a")}, move, owner=owner)))
    story.append("b.md", "Mine.\n")
    lose_record(story)
    assert items(mosaic.upgrade(old, force=True).to_json()) == {".review/a.md.parked": "parked"}
    (story.home / "b.md").replace(story.home / "a.md")
    assert not mosaic.resolve("a.md", new=True).open and not mosaic.upgrade(old).changed
    assert story.read("a.md") == numbered("a") + "Mine.\n"


def test_a_record_without_migrations_still_takes_moves_back(story):
    moves = [
        f'[[steps]]\ndo = "move"\nfrom = "{old}"\nto = "{new}"\nsay = "It moves."\n'
        for old, new in (("z.md", "b.md"), ("b.md", "you/me.md"))
    ]
    mosaic = Mosaic(story.home)
    mosaic.init(story.release(release({"you/me.md": numbered("new")}, *moves, owner="user")))
    story.write({"you/me.md": "Mine.\n"})
    drop_migrations(story)
    mosaic.upgrade(story.release(release({"z.md": numbered("old")}, owner="user")), force=True)
    assert story.read("z.md") == "Mine.\n" and not story.has("you")


def test_a_layer_that_rose_with_no_steps_goes_back_without_a_word(story):
    mosaic, files = Mosaic(story.home), {"a.conf": "port = 1\n"}
    new = release(files, "")
    del new["migrations/config/2.toml"]
    mosaic.init(story.release(new))
    story.append("a.conf", "wait = 5\n")
    report = mosaic.upgrade(story.release(release(files)), force=True)
    assert not report.open and not report.notes


@pytest.mark.parametrize("owner", ["seeded", "user"])
def test_another_clones_ignored_file_takes_each_step_there_and_back(story, owner):
    first, (old, new) = Mosaic(story.home), renaming(story, owner)
    git(story.root, "init", story.home)
    story.write({".gitignore": "a.conf\n"})
    first.init(old)
    commit(story.home)
    there = clone(story.home, story.root / "there")
    second = Mosaic(there)
    write_files(there, {"a.conf": "port = 1\n"})
    second.upgrade(old)
    write_files(there, {"a.conf": "port = 1\nwait = 5\n"})
    for source, key in ((new, "timeout"), (old, "wait")):
        first.upgrade(source, force=True)
        commit(story.home)
        git(there, "pull")
        write_files(there, {"b.conf": "port = 2\n"})
        second.restore("b.conf")  # which writes this machine's record anew
        before = (there / "a.conf").read_text()
        second.upgrade(source)
        second.rollback()
        assert (there / "a.conf").read_text() == before
        assert not second.upgrade(source).open
        assert (there / "a.conf").read_text() == f"port = 1\n{key} = 5\n"
        assert not second.upgrade(source).changed and not git(there, "status", "--porcelain")


def test_another_clones_ignored_file_moves_back_with_its_keys(story):
    move = '[[steps]]\ndo = "move"\nfrom = "a.conf"\nto = "b.conf"\nsay = "It moves."\n'
    old = story.release(release({"a.conf": "x = 1\n"}, owner="user"))
    steps = move + step("b.conf", "wait", "timeout")
    new = story.release(release({"b.conf": "port = 80\n"}, steps, owner="user"))
    git(story.root, "init", story.home)
    story.write({".gitignore": "*.conf\n"})
    Mosaic(story.home).init(new)
    commit(story.home)
    there = clone(story.home, story.root / "there")
    write_files(there, {"b.conf": "port = 80\n"})
    Mosaic(there).upgrade(new)
    write_files(there, {"b.conf": "timeout = 5\n"})
    Mosaic(story.home).upgrade(old, force=True)
    commit(story.home)
    git(there, "pull")
    assert not Mosaic(there).upgrade(old).open
    assert {path.name: path.read_text() for path in there.glob("*.conf")} == {
        "a.conf": "wait = 5\n"
    }


def moving_text(story):
    """Two releases. The second has each step that changes the user's words or answers."""

    def kit(folder, key, *migrations):
        files = release({f"{folder}/g/a.md": numbered("guide")}, *migrations)
        files |= {"ME.md": "# Me\n", "hello.md": f"Hello {{{{ {key} }}}}.\n"}
        files["mosaic.toml"] += (
            '[[files]]\npath = "ME.md"\nowner = "user"\n'
            '[[files]]\npath = "policy/"\nowner = "user"\n'
            '[[files]]\npath = "hello.md"\ntemplate = true\n'
            f'[[questions]]\nkey = "{key}"\ndefault = "friend"\n'
        )
        return story.release(files)

    steps = "".join(
        f'[[steps]]\ndo = "{do}"\nfrom = "{old}"\nto = "{new}"\nsay = "It moves."\n'
        for do, old, new in (
            ("move", "old/", "new/"),
            ("rewrite-path", "old/", "new/"),
            ("rename-clause", "a.b", "a.c"),
            ("rename-answer", "who", "name"),
            ("move-section", "ME.md", "policy/hours.md"),
        )
    )
    return kit("old", "who"), kit("new", "name", steps + 'starts = "Hours"\n')


@pytest.mark.parametrize("ignores", ["ME.md\nhello.md\npolicy/\n", "policy/own.md\n"])
def test_another_clones_ignored_text_and_answers_follow_each_step(story, ignores):
    first, (old, new) = Mosaic(story.home), moving_text(story)
    has_own_answers = "hello.md" in ignores
    git(story.root, "init", story.home)
    story.write({".gitignore": ignores})
    first.init(old, set={"who": "Al Fresco"})
    commit(story.home)
    there = clone(story.home, story.root / "there")
    second = Mosaic(there)
    second.upgrade(old, set={"who": "Bo Peep"} if has_own_answers else {})
    write_files(there, {"policy/own.md": "Read old/g/a.md [a.b]\n"})
    if has_own_answers:
        write_files(there, {"ME.md": "# Me\n\n## Hours\n\nNine to five.\n"})
    for source, text in ((new, "Read new/g/a.md [a.c]\n"), (old, "Read old/g/a.md [a.b]\n")):
        first.upgrade(source, force=True)
        commit(story.home)
        git(there, "pull")
        assert not second.upgrade(source).open
        assert (there / "policy/own.md").read_text() == text
        assert not second.upgrade(source).changed and not git(there, "status", "--porcelain")
        if has_own_answers:
            assert (there / "hello.md").read_text() == "Hello Bo Peep.\n"
            assert "Nine to five" in (there / "policy/hours.md").read_text()
            assert "Nine to five" not in (there / "ME.md").read_text()


def test_mentions_go_back_through_a_folder_that_moved_into_itself(story):
    def moves(old, new):
        steps = (f'do = "{do}"\nfrom = "{old}"\nto = "{new}"' for do in ("move", "rewrite-path"))
        return "".join(f'[[steps]]\n{each}\nsay = "It moves."\n' for each in steps)

    notes, steps = numbered("- Note"), (moves("guides/", "docs/"), moves("docs/", "docs/guides/"))
    first = release({"notes.md": notes, "guides/b.md": "b\n"})
    story.install(first)
    story.append("notes.md", "- Read guides/b.md first.\n")
    story.upgrade(release({"notes.md": notes, "docs/guides/b.md": "b\n"}, *steps))
    assert "Read docs/guides/b.md" in story.read("notes.md")
    assert items(story.upgrade(first, "--force")) == {}
    assert story.read("notes.md") == f"{notes}- Read guides/b.md first.\n"
