"""Files that merge by key, in which each framework and the user hold their own entries."""

import json
import tomllib

import pytest
from clones.repos import clone, commit, git
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from mosaic_install import Mosaic

from frameworks.steps import add, listed, publish
from story import Story, actions, items, manifest

FILE = "settings.json"


def as_json(hooks=(), allow=(), **keys):
    groups = [
        {"matcher": "Bash", "hooks": [{"type": "command", "command": hook} for hook in hooks]}
    ]
    data = {"hooks": {"PreToolUse": groups}} if hooks else {}
    data |= {"permissions": {"allow": list(allow)}} if allow else {}
    return json.dumps(data | keys, indent=2) + "\n"


def entries(text):
    """Each hook, permission and plain key, as a word."""
    data = json.loads(text)
    groups = data.pop("hooks", {}).get("PreToolUse", [])
    found = [hook["command"] for group in groups for hook in group["hooks"]]
    found += data.pop("permissions", {}).get("allow", [])
    return sorted([*found, *(f"{key}={value}" for key, value in data.items())])


def kit(name, text, file=FILE):
    return {f"commands/{name}.md": f"# {name}\n", file: text}


def test_a_first_install_combines_with_the_users_file_and_leaves_it_as_it_was(story):
    mine = as_json(["mine.sh"], ["Read"], theme="dark")
    story.write({FILE: mine})
    report = add(story, "garden", kit("garden", as_json(["garden.sh"], ["Bash(ls)"])))
    assert not report["adopted"]
    assert entries(story.read(FILE)) == ["Bash(ls)", "Read", "garden.sh", "mine.sh", "theme=dark"]
    story.run("remove", "garden")
    assert story.read(FILE) == mine


def test_what_the_user_had_first_outlasts_a_framework_that_ships_it_too(story):
    story.write({FILE: as_json(allow=["Read"])})
    add(story, "garden", kit("garden", as_json(["garden.sh"], ["Read", "Edit"])))
    add(story, "kitchen", kit("kitchen", as_json(allow=["Read"])))
    add(story, "garden", {FILE: as_json(["garden.sh"], ["Edit"])})
    story.run("uninstall")
    assert entries(story.read(FILE)) == ["Read"]


@pytest.mark.parametrize(
    ("file", "mine", "shipped"),
    [
        (".gitignore", ".env\nnode_modules/\ndist/\n", ".env\nnode_modules/\n.kit/\n"),
        (".gitignore", "node_modules/\n", "node_modules/\n"),
        (FILE, as_json(allow=["Read"], model="a", b=1), as_json(allow=["Read", "Ed"], model="a")),
    ],
)
def test_a_few_entries_in_common_do_not_make_the_users_file_a_frameworks(
    story, file, mine, shipped
):
    story.write({file: mine})
    assert not add(story, "garden", kit("garden", shipped, file))["adopted"]
    story.run("remove", "garden")
    assert story.read(file) == mine


def test_a_file_that_the_user_keeps_against_a_rename_has_the_users_entries(story):
    mine, shipped = ".env\nmine/\n", ".env\ndist/\nbuild/\n"
    story.write({".gitignore": mine})
    story.install(kit("garden", shipped, "config/.gitignore"))
    report = story.upgrade(kit("garden", shipped, ".gitignore"), code=3)
    assert items(report) == {".gitignore": "taken"}
    story.run("resolve", "--all", "--mine")
    story.upgrade(kit("garden", "dist/\nbuild/\nout/\n", ".gitignore"))
    assert sorted(story.read(".gitignore").split()) == [".env", "mine/", "out/"]
    story.run("uninstall")
    assert story.read(".gitignore") == mine


def test_a_config_that_outlived_its_framework_is_known_by_its_comments(story):
    shipped = "".join(f"# About option {n}.\n" for n in range(12)) + "port 80\nuser www\n"
    story.write({"a.conf": shipped.replace("80", "443")})
    assert story.install(kit("garden", shipped, "a.conf"), code=None)["adopted"]


def test_other_frameworks_entries_are_no_edit_of_the_users(story):
    for name in ("garden", "kitchen", "attic"):
        add(story, name, kit(name, as_json([f"{name}.sh"], ["Read"])))
    assert story.json("status")["edited"] == story.json("diff")["files"] == []
    shipped = story.read(FILE)
    story.replace(FILE, '"Read"', '"Read",\n      "Mine"')
    assert listed(story)["attic"]["edited"] == 1
    [patch] = story.json("diff")["files"]
    added = [line for line in patch["diff"].splitlines() if line.startswith("+ ")]
    assert added == ['+      "Read",', '+      "Mine"']
    story.run("restore", FILE)
    assert entries(story.read(FILE)) == entries(shipped)
    story.run("uninstall")
    assert story.tree() == {}


@pytest.mark.parametrize(("choice", "chosen"), [("--mine", "model=small"), ("--new", "model=big")])
@pytest.mark.parametrize("at_first", ["big", "small"])
def test_two_that_want_one_key_differently_are_an_open_item(story, choice, chosen, at_first):
    add(story, "garden", kit("garden", as_json(["garden.sh"], model="small")))
    add(story, "kitchen", kit("kitchen", as_json(model=at_first)), code=None)
    report = add(story, "kitchen", {FILE: as_json(["kitchen.sh"], model="big")}, code=3)
    assert items(report) == {FILE: "conflict"} and report["open"][0]["framework"] == "kitchen"
    story.run("resolve", FILE, choice)
    assert entries(story.read(FILE)) == ["garden.sh", "kitchen.sh", chosen]
    assert not story.json("upgrade")["changed"]
    story.run("remove", "kitchen")
    assert entries(story.read(FILE)) == ["garden.sh", "model=small"]


def test_an_entry_that_the_user_changed_is_theirs(story):
    add(story, "garden", kit("garden", as_json(model="small", effort="low")))
    story.replace(FILE, "small", "tiny")
    story.run("remove", "garden")
    assert entries(story.read(FILE)) == ["model=tiny"]


def test_a_framework_that_renames_the_file_takes_only_its_own_entries(story):
    own = as_json(["garden.sh", "weed.sh"])
    add(story, "garden", kit("garden", own))
    add(story, "kitchen", kit("kitchen", as_json(["kitchen.sh"])))
    add(story, "garden", {FILE: None, "garden.json": own})
    assert entries(story.read(FILE)) == ["kitchen.sh"]
    assert story.read("garden.json") == own


def test_a_file_that_one_framework_replaces_is_not_shared(story):
    law = {"mosaic.toml": manifest({"path": FILE, "owner": "framework"}), FILE: as_json(a="1")}
    add(story, "law", law)
    assert items(add(story, "kitchen", kit("kitchen", as_json(b="2")), code=3)) == {FILE: "clash"}


def test_a_broken_file_of_the_users_is_left_alone(story):
    story.write({FILE: '{"theme": '})
    assert FILE in items(add(story, "garden", kit("garden", as_json(["garden.sh"])), code=3))
    story.run("remove", "garden")
    assert story.read(FILE) == '{"theme": '


@pytest.mark.parametrize(
    ("file", "form"),
    [
        ("config.toml", "# For {0}.\n[servers.{0}]\nport = {1}\n"),
        ("config.yaml", "servers:\n  {0}: {1}  # for {0}\n"),
        ("app.ini", "[servers]\n{0} = {1}\n"),
        (".env", "# For {0}.\n{0}={1}\n"),
        (".gitignore", "{0}-{1}/\n"),
        (FILE, '\ufeff{{\r\n  "{0}": {1}\r\n}}'),
    ],
)
def test_every_format_that_merges_by_key_is_shared(story, file, form):
    mosaic, mine = Mosaic(story.home), form.format("mine", 7000)
    story.write({file: mine})
    for name, port in (("garden", 7001), ("kitchen", 7002), ("garden", 7003)):
        publish(story, name, kit(name, form.format(name, port), file))
        assert not mosaic.add(story.root / name).open
    assert [port for port in range(7000, 7004) if str(port) in story.read(file)] == [
        7000,
        7002,
        7003,
    ]
    if file.endswith(".toml"):
        assert len(tomllib.loads(story.read(file))["servers"]) == 3
    mosaic.remove("garden")
    assert "garden" not in story.read(file) and "7002" in story.read(file)
    mosaic.remove("kitchen")
    assert story.read(file).strip() == mine.strip()


@pytest.mark.parametrize("words", [["uninstall"], ["remove", "garden"]])
def test_a_lone_framework_takes_its_hooks_out_of_an_edited_file(story, words):
    add(story, "garden", kit("garden", as_json(["garden.sh"], ["Read"])))
    story.write({FILE: as_json(["garden.sh"], ["Read", "Mine"])})
    story.run(*words)
    assert story.read(FILE) == as_json(allow=["Mine"])


def test_a_framework_does_not_leave_its_hooks_behind_in_a_broken_file(story):
    story.write({FILE: as_json(theme="dark")})
    add(story, "garden", kit("garden", as_json(["garden.sh"])))
    story.append(FILE, ",")
    assert f"{FILE} does not parse" in story.refused("remove", "garden")


def test_a_linked_file_loses_the_entries_and_stays_a_link(story):
    story.write({"dotfiles.json": "{}\n"})
    (story.home / FILE).symlink_to("dotfiles.json")
    add(story, "garden", kit("garden", as_json(["garden.sh"])))
    assert entries(story.read("dotfiles.json")) == ["garden.sh"]
    story.run("remove", "garden")
    assert (story.home / FILE).is_symlink() and story.read(FILE) == "{}\n"


def test_a_changed_opening_comment_holds_no_entry_back(story):
    def release(number, tools):
        return kit("garden", f"# Release {number}\n\ntools = {tools}\nsize = {number}\n", "a.toml")

    story.write({"a.toml": '# Mine\n\ntools = ["hoe"]\n'})
    add(story, "garden", release(1, '["rake", "hoe"]'))
    add(story, "garden", release(2, '["rake"]'))
    assert tomllib.loads(story.read("a.toml")) == {"tools": ["hoe", "rake"], "size": 2}
    assert story.read("a.toml").startswith("# Mine\n")


@pytest.mark.parametrize("at_first", [{}, {"padding": 1}])
def test_the_record_that_won_a_dispute_takes_nothing_from_the_other(story, at_first):
    def line(command, **more):
        return as_json(statusLine={"command": command, **more})

    add(story, "garden", kit("garden", line("garden.sh")))
    add(story, "kitchen", kit("kitchen", line("kitchen.sh", **at_first)), code=3)
    story.run("resolve", FILE, "--mine")
    add(story, "kitchen", {FILE: line("kitchen.sh", every=60)})
    assert story.read(FILE) == line("garden.sh")
    story.run("remove", "garden")
    assert story.read(FILE) == line("kitchen.sh", every=60)


def test_the_last_framework_in_a_file_is_upgraded_in_the_order_that_others_left(story):
    add(story, "garden", kit("garden", as_json(allow=["c", "b", "a"])))
    add(story, "kitchen", kit("kitchen", as_json(allow=["a", "b", "c"])))
    story.run("remove", "garden")
    add(story, "kitchen", {FILE: as_json(allow=["b", "d", "a", "c"])})
    assert entries(story.read(FILE)) == [*"abcd"]


def test_an_empty_list_on_either_side_is_filled(story):
    def text(allow, deny):
        return json.dumps({"permissions": {"allow": allow, "deny": deny}}, indent=2) + "\n"

    story.write({FILE: text([], ["Mine"])})
    add(story, "garden", kit("garden", text(["Read"], [])))
    assert story.read(FILE) == text(["Read"], ["Mine"])
    story.run("remove", "garden")
    assert json.loads(story.read(FILE)) == {"permissions": {"deny": ["Mine"]}}


def test_overlapping_lists_in_any_order_are_no_conflict(story):
    story.write({FILE: as_json(allow=["d", "mine", "a"])})
    add(story, "garden", kit("garden", as_json(allow=["a", "b", "c", "d"])))
    add(story, "kitchen", kit("kitchen", as_json(allow=["e", "c", "f"])))
    add(story, "kitchen", {FILE: as_json(allow=["g", "d", "c", "b", "e", "h"])})
    assert entries(story.read(FILE)) == [*"abcdegh", "mine"]
    story.run("remove", "garden")
    story.run("remove", "kitchen")
    assert story.read(FILE) == as_json(allow=["d", "mine", "a"])


def test_two_spellings_of_a_permission_are_one_entry(story):
    add(story, "garden", kit("garden", as_json(allow=["Bash(ls:*)"])))
    add(story, "kitchen", kit("kitchen", as_json(allow=["Bash(ls *)", "Read"])))
    story.run("remove", "garden")
    assert entries(story.read(FILE)) == ["Bash(ls:*)", "Read"]


def test_a_map_does_not_push_out_a_plain_value(story):
    story.write({FILE: as_json(sandbox="off")})
    report = add(story, "garden", kit("garden", as_json(sandbox={"enabled": True})), code=3)
    assert items(report) == {FILE: "conflict"}
    assert story.read(FILE) == as_json(sandbox="off")


def test_an_entry_that_the_user_deleted_does_not_return_with_another_framework(story):
    add(story, "garden", kit("garden", as_json(allow=["Read", "Write"])))
    story.write({FILE: as_json(allow=["Read"])})
    add(story, "kitchen", kit("kitchen", as_json(allow=["Write", "Edit"])))
    assert entries(story.read(FILE)) == ["Edit", "Read"]


def test_hooks_leave_however_they_have_been_grouped(story):
    add(story, "garden", kit("garden", as_json(["a.sh", "b.sh", "c.sh"])))
    add(story, "kitchen", kit("kitchen", as_json(allow=["Read"])))
    data = json.loads(story.read(FILE))
    [group] = groups = data["hooks"]["PreToolUse"]
    groups.append({"matcher": "Bash", "hooks": [group["hooks"].pop(1)]})
    story.write({FILE: json.dumps(data, indent=2)})
    story.run("remove", "garden")
    assert entries(story.read(FILE)) == ["Read"]


@pytest.mark.parametrize(
    ("file", "text", "marks"),
    [
        (
            FILE,
            as_json(["a.sh"], ["Bash(ls:*)"], env={"A": 1}, deny=[], args=["-v"]),
            "4e6e11519aa4 558628daea3c 85035fed8678 ad721e86998d f11720886541",
        ),
        (
            "config.toml",
            '[servers.a]\ncommand = "a"\n\n[[jobs]]\nname = "b"\n',
            "06e8f1cf0c77 f8e26eecc826",
        ),
        ("config.yaml", "servers:\n  a: 1\nnames: [b]\n", "6083c154c1a0 ccacaa061394"),
        ("app.ini", "[servers]\nA = 1\n", "60e70a98cd5b"),
        (".gitignore", "build/\n", "e4b161cba442"),
    ],
)
def test_the_marks_of_the_users_entries_are_a_stored_format(story, file, text, marks):
    """Were one to change, homes would lose the user's entry along with the framework."""
    story.write({file: text})
    publish(story, "kitchen", kit("kitchen", text, file))
    Mosaic(story.home).add(story.root / "kitchen", skip=file)
    Mosaic(story.home).add(story.root / "kitchen", only=file)
    state = json.loads(story.read(".mosaic/local/record.json"))
    assert state["frameworks"][0]["files"][file]["yours"] == marks.split()


HOLDERS = ("user", "garden", "kitchen", "attic")
WISHES = st.tuples(*[st.sets(st.sampled_from(["own", "other", "common"]))] * 3)


def wish_text(holder, wish):
    hooks, allow, keys = (
        sorted(
            word if word == "common" and holder != "user" else f"{holder}_{word}" for word in words
        )
        for words in wish
    )
    return as_json(
        [f"{h}.sh" for h in hooks], [f"Bash({a})" for a in allow], **dict.fromkeys(keys, "on")
    )


@settings(max_examples=40, derandomize=True, deadline=None, phases=[Phase.generate])
@given(
    mine=WISHES,
    steps=st.lists(
        st.tuples(st.sampled_from(HOLDERS[1:]), st.none() | WISHES), min_size=3, max_size=8
    ),
)
def test_the_file_holds_just_what_someone_asks_for(tmp_path_factory, mine, steps):
    story = Story(tmp_path_factory.mktemp("shared"))
    mosaic, texts = Mosaic(story.home), {"user": wish_text("user", mine)}
    story.write({FILE: texts["user"]})
    for name, wish in steps:
        if wish is None and name not in texts:
            continue
        if wish is None:
            del texts[name]
            report = mosaic.remove(name)
        else:
            texts[name] = wish_text(name, wish)
            publish(story, name, kit(name, texts[name]))
            report = mosaic.add(story.root / name)
        assert not report.open
        wanted = sorted({entry for text in texts.values() for entry in entries(text)})
        assert (entries(story.read(FILE)) if story.has(FILE) else []) == wanted


@pytest.mark.parametrize("runs", [[()], [("garden",), ("attic",)], [("attic",), ("garden",)]])
def test_two_frameworks_that_change_a_key_alike_do_not_conflict(story, runs):
    for name in ("garden", "attic"):
        add(story, name, kit(name, as_json(timeout=1, **{name: 1})))
        publish(story, name, {FILE: as_json(timeout=2, **{name: 2})})
    for names in runs:
        report = story.json("upgrade", *names, code=None)
    assert not report["open"] and actions(report) == {FILE: "merge"}
    assert entries(story.read(FILE)) == ["attic=2", "garden=2", "timeout=2"]


def test_a_rollback_keeps_the_users_entry_in_a_map_that_a_framework_brought(story):
    story.write({FILE: as_json(theme="dark")})
    add(story, "garden", kit("garden", as_json(allow=["Read"])))
    story.replace(FILE, '"Read"', '"Read",\n      "Edit"')
    assert not story.json("rollback")["open"]
    assert entries(story.read(FILE)) == ["Edit", "theme=dark"]


def test_a_key_changes_in_its_place_while_an_entry_is_left_to_another(story):
    def text(name, timeout, *allow):
        return json.dumps({f"{name} timeout": timeout, name: 1, "allow": [*allow, name]}, indent=2)

    for name in ("garden", "attic"):
        add(story, name, kit(name, text(name, 1, "common")))
    before = story.read(FILE)
    publish(story, "garden", {FILE: text("garden", 2)})
    story.run("upgrade")
    assert story.read(FILE) == before.replace('"garden timeout": 1', '"garden timeout": 2')


def test_remove_leaves_a_services_config_whole_and_not_half(story):
    conf = "user www;\nevents {\n  workers 1;\n}\nhttp {\n  # Basics\n\n  gzip on;\n  # end\n}\n"
    add(story, "garden", kit("garden", conf, "nginx.conf"))
    story.replace("nginx.conf", "workers 1", "workers 2")
    story.run("remove", "garden")
    assert story.read("nginx.conf") == conf.replace("workers 1", "workers 2")


LEFT_BY_THE_PULL = {FILE: "merge", "local/a.md": "remove", "local/b.md": "keep"}


@pytest.fixture
def other(story):
    """A clone that has pulled the removal of a framework whose files git ignores."""
    story.write({".gitignore": f"/{FILE}\n/local/\n"})
    git(story.home, "init")
    local = {"local/a.md": "a\n", "local/b.md": "b\n"}
    add(story, "garden", kit("garden", as_json(["garden.sh"])) | local)
    add(story, "attic", kit("attic", as_json(["attic.sh"])))
    commit(story.home)
    other = Story(story.root / "other")
    clone(story.home, other.home)
    for name in ("garden", "attic"):
        other.run("upgrade", name, "--source", story.root / name)
    other.append("local/b.md", "mine\n")
    story.run("remove", "garden")
    commit(story.home)
    git(other.home, "pull")
    return other


def test_a_pulled_removal_reaches_the_ignored_files(other):
    before = other.tree()
    assert "Git has taken garden away" in other.json("status", "--check", code=3)["notes"][0]
    assert actions(other.json("upgrade")) == LEFT_BY_THE_PULL
    assert entries(other.read(FILE)) == ["attic.sh"] and other.read("local/b.md") == "b\nmine\n"
    assert not other.json("status", "--check")["notes"]
    assert not other.json("upgrade")["changed"]
    other.run("rollback")
    assert other.tree() == before


def test_any_run_that_writes_carries_out_a_pulled_removal(other):
    other.append("commands/attic.md", "mine\n")
    before = other.tree()
    report = other.json("restore", "commands/attic.md")
    assert actions(report) == LEFT_BY_THE_PULL | {"commands/attic.md": "update"}
    assert entries(other.read(FILE)) == ["attic.sh"] and other.read("local/b.md") == "b\nmine\n"
    assert not other.json("status", "--check")["notes"] and not other.json("upgrade")["files"]
    other.run("rollback", report["snapshot"])
    assert other.tree() == before


def test_two_frameworks_that_change_a_key_differently_conflict(story):
    for name, timeout in (("garden", 2), ("attic", 3)):
        add(story, name, kit(name, as_json(timeout=1)))
        publish(story, name, {FILE: as_json(timeout=timeout)})
    assert items(story.json("upgrade", code=3)) == {FILE: "conflict"}
    assert entries(story.read(FILE)) == ["timeout=1"]
    story.run("remove", "attic", code=3)
    story.run("upgrade")
    assert entries(story.read(FILE)) == ["timeout=2"]


def test_a_file_with_no_final_newline_is_as_it_was_after_an_upgrade_and_a_removal(story):
    mine = '{\n "allow": ["mine", "a"],\n "y": 2\n}'
    story.write({FILE: mine})
    add(story, "kit", kit("kit", '{"allow": ["a"], "x": 1}\n'))
    publish(story, "kit", {FILE: '{"allow": ["b"], "x": 2}\n'})
    story.run("upgrade")
    story.run("remove", "kit")
    assert story.read(FILE) == mine
