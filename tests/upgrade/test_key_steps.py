"""`move-key` and `remove-key`: the user's value and comment follow their key."""

import json
import tomllib

import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from mosaic_install import Mosaic, MosaicError
from mosaic_install.merge.rekeying import steps as rekeying
from mosaic_install.merge.three_way import merge
from mosaic_install.text.formats import format_of
from mosaic_install.text.keys import KeyStep

from story import actions, items, write_files
from upgrade.keyed import release, step


def upgraded(story, path, base, mine, new, *migrations, owner="seeded"):
    mosaic = Mosaic(story.home)
    mosaic.init(story.release(release({path: base}, owner=owner)))
    story.write({path: mine})
    report = mosaic.upgrade(story.release(release({path: new}, *migrations, owner=owner)))
    assert "safety check" not in str(report.files)
    return report.to_json()


# The file, the steps, and then its base, the user's text, the release's and the result.
FOLLOWED = {
    "JSON, into a new map": (
        "a.json", [("port", "net.port")],
        '{\n  "name": "x",\n  "port": 1\n}\n',
        '{\n    "name": "x",\n    "port": 5\n}\n',
        '{\n  "net": {\n    "host": "h",\n    "port": 1\n  },\n  "name": "y"\n}\n',
        '{\n    "net": {\n        "host": "h",\n        "port": 5\n    },\n    "name": "y"\n}\n',
    ),
    "JSON with comments and a key that holds a dot": (
        "a.jsonc", [("editor.size", "font.size")],
        '{\n  "editor.size": 1,\n  "b": 2\n}\n',
        '{\n  // my eyes\n  "editor.size": 5, // big\n  "b": 2\n}\n',
        '{\n  "font.size": 1,\n  "b": 3\n}\n',
        '{\n  // my eyes\n  "font.size": 5, // big\n  "b": 3\n}\n',
    ),
    "JSON, a quoted part is one key": (
        "a.json", [('"a.b"', "c")],
        '{"a.b": 1, "a": {"b": 2}}\n', '{"a.b": 5, "a": {"b": 6}}\n',
        '{"c": 1, "a": {"b": 2}}\n', '{"c": 5, "a": {"b": 6}}\n',
    ),
    "JSON, in each item of a list": (
        "a.json", [("s.port", "s.net.port")],
        '{"s": [{"name": "a", "port": 1}]}\n',
        '{"s": [{"name": "a", "port": 5}, {"port": 6, "name": "b"}]}\n',
        '{"s": [{"name": "a", "net": {"port": 1}}]}\n',
        '{"s": [{"name": "a", "net": {"port": 5}}, {"name": "b", "net": {"port": 6}}]}\n',
    ),
    "TOML, between tables, with both sides' comments": (
        "a.toml", [("server.timeout", "limits.idle")],
        '[server]\nhost = "h"\n# Seconds.\ntimeout = 1\n',
        '[server]\nhost = "h"\n# Seconds.\n# slow link\ntimeout = 5  # sic\n',
        '[server]\nhost = "h"\n\n[limits]\n# In seconds.\nidle = 1\nrate = 2\n',
        '[server]\nhost = "h"\n\n[limits]\n# In seconds.\n# slow link\nidle = 5  # sic\nrate = 2\n',
    ),
    "TOML, a table and its own": (
        "a.toml", [("db", "store")],
        "[db]\na = 1\n\n[db.pool]\nb = 1\n", "[db]\na = 5\n\n[db.pool]\nb = 1\nc = 6\n",
        "[store]\na = 1\n\n[store.pool]\nb = 2\n", "[store]\na = 5\n\n[store.pool]\nb = 2\nc = 6\n",
    ),
    "TOML, a value becomes a table": (
        "a.toml", [("log", "log.file")],
        'a = 1\nlog = "x"\n', 'a = 1\nlog = "mine"\n',
        'a = 1\n\n[log]\nfile = "x"\nkeep = 3\n', 'a = 1\n\n[log]\nfile = "mine"\nkeep = 3\n',
    ),
    "YAML, a long value goes deeper": (
        "a.yaml", [("motd", "ui.text.motd")],
        "motd: |\n  hi\nui: {}\n", "# ours\nmotd: |\n  hello\n\n    there\nui: {}\n",
        "ui:\n  text:\n    motd: |\n      hi\n",
        "ui:\n  text:\n    # ours\n    motd: |\n      hello\n\n        there\n",
    ),
    "YAML, a map becomes its value": (
        "a.yaml", [("image.tag", "image")],
        "image:\n  tag: a\nb: 1\n", "image:\n  tag: z # pinned\nb: 1\n",
        "image: a\nb: 2\n", "image: z # pinned\nb: 2\n",
    ),
    "YAML, commented out": (
        "a.yaml", [("port", "net.port")],
        "port: 1\nb: 1\n", "# port: 1\nb: 1\n",
        "b: 1\nnet:\n  port: 1\n  host: h\n", "# port: 1\nb: 1\nnet:\n  host: h\n",
    ),
    "YAML, a map joins one that is there": (
        "a.yaml", [("master", "controller")],
        "master:\n  a: 1\n  b: 1\n", "master:\n  a: 5\n  b: 1\ncontroller:\n  c: 6\n",
        "controller:\n  a: 1\n  b: 2\n", "controller:\n  c: 6\n  a: 5\n  b: 2\n",
    ),
    "front matter": (
        "a.md", [("tools", "allowed-tools")],
        "---\nname: a\ntools: Read\n---\n\nOld.\n", "---\nname: a\ntools: Grep\n---\n\nOld.\n",
        "---\nname: a\nallowed-tools: Read\n---\n\nNew.\n",
        "---\nname: a\nallowed-tools: Grep\n---\n\nNew.\n",
    ),
    "INI, in another spelling": (
        "a.ini", [("main.max_size", "cache.size")],
        "[main]\nmax_size = 1\nb = 1\n", "[main]\n; why\nMax-Size = 5\nb = 1\n",
        "[main]\nb = 2\n\n[cache]\non = 1\nsize = 1\n",
        "[main]\nb = 2\n\n[cache]\non = 1\n; why\nsize = 5\n",
    ),
    "systemd, repeated": (
        "a.service", [("Service.ReadWriteDirectories", "Service.ReadWritePaths")],
        "[Service]\nReadWriteDirectories=/a\n",
        "[Service]\nReadWriteDirectories=/a\nReadWriteDirectories=/b\n",
        "[Service]\nType=exec\nReadWritePaths=/a\n",
        "[Service]\nType=exec\nReadWritePaths=/a\nReadWritePaths=/b\n",
    ),
    "env, over skipped releases": (
        ".env", [("A", "B"), ("B", "C")],
        "A=1\nZ=1\n", "export A='5 6' # mine\nZ=1\n", "C=1\nZ=2\n", "export C='5 6' # mine\nZ=2\n",
    ),
    "env, already moved": (
        ".env", [("A", "B")], "A=1\nZ=1\n", "B=5\nZ=1\n", "B=1\nZ=2\n", "B=5\nZ=2\n",
    ),
    "env, set early beside the old default": (
        ".env", [("A", "B")], "A=1\nZ=1\n", "A=1\nZ=1\nB=5\n", "B=1\nZ=2\n", "Z=2\nB=5\n",
    ),
    "env, onto a key that was shipped too": (
        ".env", [("A", "B")], "Z=1\nA=1\nB=2\n", "Z=1\nA=5\nB=2\n", "Z=2\nB=2\n", "Z=2\nB=5\n",
    ),
    "env, two keys change places": (
        ".env", [("A", "T"), ("B", "A"), ("T", "B")],
        "A=1\nB=2\n", "A=5\nB=6\n", "B=1\nA=2\n", "B=5\nA=6\n",
    ),
    "properties, all under a prefix": (
        "a.properties", [("db", "store.sql")],
        "db.host=h\ndb.port=1\ndbx=1\n", "db.host=mine\ndb.port=1\ndb.user=me\ndbx=1\n",
        "store.sql.host=h\nstore.sql.port=2\ndbx=1\n",
        "store.sql.host=mine\nstore.sql.port=2\nstore.sql.user=me\ndbx=1\n",
    ),
    "properties, a deleted key is no prefix": (
        "a.properties", [("db", "store"), ("log", None)],
        "db=1\ndb.host=h\nlog=1\nlog.level=1\n", "db.host=mine\nlog=1\nlog.level=5\n",
        "store=1\ndb.host=h\nlog.level=1\n", "db.host=mine\nlog.level=5\n",
    ),
    "ssh, in each Match": (
        "sshd_config", [("Match.Old", "Match.New")],
        "Port 1\n", "Port 1\nMatch User a\n\tOld no\nMatch User b\n\tOld yes\n",
        "Port 2\n", "Port 2\nMatch User a\n\tNew no\nMatch User b\n\tNew yes\n",
    ),
    "nginx, a whole block": (
        "nginx.conf", [("http.upstream", "stream.upstream")],
        "http {\n\ta 1;\n\tupstream db {\n\t\tzone 1;\n\t}\n}\n",
        "http {\n\ta 1;\n\tupstream db {\n\t\tzone 5;\n\t}\n}\n",
        "http {\n\ta 2;\n}\nstream {\n\tupstream db {\n\t\tzone 1;\n\t}\n}\n",
        "http {\n\ta 2;\n}\nstream {\n\tupstream db {\n\t\tzone 5;\n\t}\n}\n",
    ),
    "nginx, one of several blocks": (
        "nginx.conf", [("upstream", "stream.upstream")],
        "a 1;\n", "a 1;\nupstream x {\n\tzone 5;\n}\nupstream y {\n\tzone 6;\n}\n", "a 2;\n",
        "a 2;\nstream {\n\tupstream x {\n\t\tzone 5;\n\t}\n\tupstream y {\n\t\tzone 6;\n\t}\n}\n",
    ),
    "git, a subsection": (
        ".gitconfig", [("remote.old", "remote.new")],
        '[remote "old"]\n\turl = a\n', '[remote "old"]\n\turl = mine\n',
        '[remote "new"]\n\turl = a\n\tprune = true\n',
        '[remote "new"]\n\turl = mine\n\tprune = true\n',
    ),
    "key = value, switched on and appended": (
        "a.conf", [("force_mode", "debug.mode")],
        "#force_mode = off\nb = 1\n", "force_mode = on\t# test\nb = 1\nforce_mode = all\n",
        "#debug.mode = off\nb = 2\n", "debug.mode = on\t# test\nb = 2\ndebug.mode = all\n",
    ),
    "key = value, to a key that the release does not show": (
        "a.conf", [("force", "debug")],
        "a = 1\n#force = off\nb = 1\n", "a = 1\nforce = on\nb = 1\n",
        "a = 1\nb = 2\n", "a = 1\ndebug = on\nb = 2\n",
    ),
    "key value, commented out": (
        "a.conf", [("slave-read-only", "replica-read-only")],
        "slave-read-only yes\nb 1\n", "#slave-read-only yes\nb 1\n",
        "replica-read-only yes\nb 2\n", "#replica-read-only yes\nb 2\n",
    ),
    "a key that was never shipped": (
        "sshd_config", [("ChallengeResponseAuthentication", "KbdInteractiveAuthentication")],
        "Port 22\n", "Port 22\nchallengeresponseauthentication no\n",
        "Port 22\n", "Port 22\nKbdInteractiveAuthentication no\n",
    ),
    "nginx, in each server and out of a block": (
        "nginx.conf", [("http.server.old", "http.server.new"), ("http.log", "log")],
        "http {\n\tlog a;\n\tserver {\n\t\tlisten 1;\n\t\told 1;\n\t}\n}\n",
        "http {\n\t# loud\n\tlog b;\n\tserver {\n\t\tlisten 1;\n\t\told 5;\n\t}\n"
        "\tserver {\n\t\tlisten 2;\n\t\told 6;\n\t}\n}\n",
        "log a;\nhttp {\n\tserver {\n\t\tlisten 1;\n\t\tnew 1;\n\t}\n}\n",
        "# loud\nlog b;\nhttp {\n\tserver {\n\t\tlisten 1;\n\t\tnew 5;\n\t}\n"
        "\tserver {\n\t\tlisten 2;\n\t\tnew 6;\n\t}\n}\n",
    ),
    "removed, with the user's value": (
        "a.conf", [("age", None)],
        "# How old.\n#age = 0\nb = 1\n", "# How old.\nage = 9 # mine\nb = 1\n",
        "b = 2\n", "# No longer used:\n# age = 9 # mine\nb = 2\n",
    ),
    "removed, with all that held it": (
        "a.yaml", [("old.age", None)],
        "a: 1\nold:\n  age: 0\n", "a: 1\nold:\n  # why\n  age: 9\n",
        "a: 2\n", "a: 2\n# No longer used:\n# old:\n#   # why\n#   age: 9\n",
    ),
    "removed, with spaces in its name": (
        "smb.conf", [("global.max log size", None)],
        "[global]\n  a = 1\n  max log size = 1\n", "[global]\n  a = 1\n  max log size = 9\n",
        "[global]\n  a = 2\n", "[global]\n  a = 2\n  # No longer used:\n  # max log size = 9\n",
    ),
    "removed, switched on at its default": (
        "a.conf", [("age", None)],
        "#age = 0\nb = 1\n", "age = 0\nb = 1\n",
        "b = 2\n", "# No longer used:\n# age = 0\nb = 2\n",
    ),
    "removed, all under a prefix": (
        "a.json", [("x", None)],
        '{\n "a": 1,\n "x.a": 0,\n "x.b": 0\n}\n', '{\n "a": 5,\n "x.a": 0,\n "x.b": 0\n}\n',
        '{\n "a": 1\n}\n', '{\n "a": 5\n}\n',
    ),
    "removed, as it was shipped": (
        "a.json", [("age", None)],
        '{"a": 1, "age": 0}\n', '{"a": 5, "age": 0}\n', '{"a": 1}\n', '{"a": 5}\n',
    ),
}  # fmt: skip


@pytest.mark.parametrize("case", FOLLOWED)
def test_a_value_follows_its_key(story, case):
    path, steps, base, mine, new, expected = FOLLOWED[case]
    report = upgraded(story, path, base, mine, new, *(step(path, *each) for each in steps))
    assert (story.read(path), items(report)) == (expected, {})

    def notepad(text):
        return b"\xef\xbb\xbf" + text.replace("\n", "\r\n").removesuffix("\r\n").encode()

    steps = [KeyStep(old, new or "") for old, new in steps]
    texts = rekeying.rekeyed(base.encode(), notepad(mine), new.encode(), steps, format_of(path))
    assert merge(*texts[:3], path).data == notepad(expected)


def test_it_is_previewed_reported_and_undone(story):
    story.install(release({"a.toml": "port = 1\nold = 1\n"}))
    story.write({"a.toml": "port = 5 # mine\nold = 7\n"})
    before = story.tree()
    moved = '[[steps]]\ndo = "move"\nfrom = "a.toml"\nto = "b.toml"\nsay = "New name."\n'
    steps = step("a.toml", "port", "net.port") + moved + step("b.toml", "old")
    second = story.release(release({"b.toml": "[net]\nport = 1\n"}, steps))
    preview = story.json("upgrade", "--source", second, "--dry-run", "--diff")
    assert "+port = 5 # mine" in preview["diff"] and story.tree() == before
    report = story.json("upgrade", "--source", second)
    assert report["files"] == preview["files"] and actions(report) == {"b.toml": "merge"}
    assert "Your port is now net.port. old is no longer used" in report["files"][0]["reason"]
    assert tomllib.loads(story.read("b.toml")) == {"net": {"port": 5}}
    story.run("rollback")
    assert story.tree() == before


def test_a_short_report_names_a_setting_that_is_no_longer_in_force(story):
    others = [f"{number}.conf" for number in range(40)]
    story.install(release(dict.fromkeys([*others, "z.conf"], "old = 1\nb = 1\nc = 1\n")))
    story.write(dict.fromkeys([*others, "z.conf"], "old = 7\nb = 1\nc = 1\n"))
    files = dict.fromkeys(others, "old = 1\nb = 2\nc = 1\n") | {"z.conf": "b = 2\nc = 1\n"}
    second = story.release(release(files, step("z.conf", "old")))
    said = story.run("upgrade", "--source", second).stdout
    assert "old is no longer used" in " ".join(said.split())


def test_a_waiting_file_keeps_its_steps_over_later_releases(story):
    mine, first = "A=5 # mine\nZ=7\n", step(".env", "A", "B")
    report = upgraded(story, ".env", "A=1\nZ=1\n", mine, "B=1\nZ=2\n", first)
    assert items(report) == {".env": "conflict"} and story.read(".env") == mine
    story.upgrade(release({".env": "C=1\nZ=2\nN=1\n"}, first, step(".env", "B", "C")), code=3)
    assert story.read(".env") == mine
    story.run("resolve", ".env", "--new")
    assert story.read(".env") == "C=5 # mine\nZ=2\nN=1\n"


@pytest.mark.parametrize(
    ("path", "base", "mine", "new", "cause"),
    [
        (".env", "a=1\n", "a=5\nb=6\n", "b=1\n", "a is now b, and you have set both"),
        ("x.json", '{"z": 1}', '{"z": 1, "a": 5, "b": 6}', '{"z": 2}', "you have set both"),
        ("x.json", '{"a": 1}', '{"a": 5,,}', '{"b": 1}', "cannot be read by key"),
        (".env", "a=1\n", "a=5\n", "b=2\n", "changed the same text"),
    ],
)
def test_what_has_no_right_result_is_an_open_item(story, path, base, mine, new, cause):
    report = upgraded(story, path, base, mine, new, step(path, "a", "b"))
    assert cause in report["open"][0]["reason"] and story.read(path) == mine
    mosaic = Mosaic(story.home)
    assert cause in mosaic.status().open[0].reason
    assert not mosaic.resolve(path, mine=True).open and "5" in story.read(path)


def test_a_removed_value_that_cannot_be_a_comment_is_parked(story):
    mine = '{\n  "a": 1,\n  "age": 9\n}\n'
    base, new = mine.replace("9", "0"), '{\n  "a": 2\n}\n'
    report = upgraded(story, "a.json", base, mine, new, step("a.json", "age"))
    assert items(report) == {".review/a.json.parked": "parked"}
    assert (story.read("a.json"), story.read(".review/a.json.parked")) == (new, mine)


def test_the_users_own_files_take_the_steps_and_nothing_else(story):
    story.write({"local.ini": "[s]\na = 6\n", "both.ini": "[s]\na = 6\nb = 7\n"})
    steps = "".join(step(path, "s.a", "s.b") for path in ("u.ini", "local.ini", "both.ini"))
    texts = ("[s]\na = 1\n", "[s]\na = 1\nc = 5\n", "[s]\nb = 2\n")
    report = upgraded(story, "u.ini", *texts, steps, owner="user")
    assert story.read("u.ini") + story.read("local.ini") == "[s]\nb = 1\nc = 5\n[s]\nb = 6\n"
    assert items(report) == {".review/both.ini.parked": "parked"}


def test_an_adopted_file(story):
    base = "a = 1\nb = 1\nc = 1\nd = 1\n"
    story.write({"a.conf": base.replace("a = 1", "a = 5"), ".acme-version": "1\n"})
    files = release({"a.conf": base.replace("a =", "z =")}, step("a.conf", "a", "z"))
    history = story.release({f"1/{path}": text for path, text in release({"a.conf": base}).items()})
    story.upgrade(files, "--history", history, "--from", "1")
    assert story.read("a.conf") == base.replace("a = 1", "z = 5")


def test_a_shared_file(story):
    mosaic, path = Mosaic(story.home), "settings.json"
    one = story.release(release({path: '{\n  "a": 1,\n  "common": 1\n}\n'}))
    other = story.release(release({path: '{\n  "x": 1,\n  "common": 1\n}\n'}, name="zed"))
    mosaic.add(one)
    mosaic.add(other)
    story.write({path: '{\n  "a": 5,\n  "x": 6,\n  "common": 1,\n  "own": 7\n}\n'})
    steps = step(path, "a", "b") + step(path, "common", "c")
    write_files(one, release({path: '{\n  "b": 1,\n  "c": 1\n}\n'}, steps))
    news = {path: '{\n  "y": 1,\n  "common": 1\n}\n'}
    write_files(other, release(news, step(path, "x", "y"), name="zed"))
    story.run("upgrade")
    assert json.loads(story.read(path)) == {"b": 5, "c": 1, "y": 6, "common": 1, "own": 7}
    mosaic.remove("zed")
    assert json.loads(story.read(path)) == {"b": 5, "c": 1, "y": 6, "own": 7}


@pytest.mark.parametrize("fault", ["b = 1\n", "c = 5 # mine\n", "b = 5\n", "# b = 5 # mine\n"])
def test_the_plan_check_catches_a_step_that_loses_something(story, monkeypatch, fault):
    real = rekeying.moved

    def faulty(outline, *rest):
        return outline.edited(fault) if "5" in outline.text else real(outline, *rest)

    monkeypatch.setattr(rekeying, "moved", faulty)
    mosaic = Mosaic(story.home)
    mosaic.init(story.release(release({"a.toml": "a = 1\n"})))
    story.write({"a.toml": "a = 5 # mine\n"})
    report = mosaic.upgrade(story.release(release({"a.toml": "b = 1\n"}, step("a.toml", "a", "b"))))
    assert "safety check" in report.open[0].reason
    assert story.read(".review/a.toml.parked") == "a = 5 # mine\n"


def test_a_malformed_step_is_refused(story):
    steps = step("a.toml", "a..b", "c") + step("d/", "a") + step("a.toml", "a", '"a"')
    with pytest.raises(MosaicError, match=r"dotted key.*must name a file.*the same key"):
        Mosaic(story.home).init(story.release(release({"a.toml": ""}, steps)))


def as_toml(data, path=()):
    plain = [f"{key} = {value}\n" for key, value in data.items() if not isinstance(value, dict)]
    tables = (as_toml(v, (*path, key)) for key, v in data.items() if isinstance(v, dict))
    return "".join((f"[{'.'.join(path)}]\n" if path else "", *plain, *tables))


def leaves(data, path=()):
    if not isinstance(data, dict):
        return {} if data is None else {path: data}
    return {at: v for key, inner in data.items() for at, v in leaves(inner, (*path, key)).items()}


NAMES = st.sampled_from("abc")
WRITERS = [
    ("a.json", json.dumps, json.loads),
    ("a.json", lambda data: json.dumps(data, indent=3), json.loads),
    ("a.yaml", yaml.safe_dump, yaml.safe_load),
    ("a.yaml", lambda data: yaml.safe_dump(data, default_flow_style=True), yaml.safe_load),
    ("a.toml", as_toml, tomllib.loads),
]


@settings(max_examples=60, derandomize=True, deadline=None)
@given(
    st.dictionaries(
        NAMES,
        st.recursive(st.integers(0, 99), lambda s: st.dictionaries(NAMES, s, min_size=1)),
        min_size=1,
    ),
    st.lists(NAMES, max_size=2),
    st.data(),
)
def test_other_readers_find_each_value_where_the_step_sends_it(data, within, draw):
    before = leaves(data)
    leaf = draw.draw(st.sampled_from(sorted(before)))
    old, new = leaf[: draw.draw(st.integers(1, len(leaf)))], (*within, "z")
    after = {new + at[len(old) :] if at[: len(old)] == old else at: v for at, v in before.items()}
    is_blocked = any(new[:size] in after for size in range(len(new)))
    for path, write, read in WRITERS:
        steps = [KeyStep(".".join(old), ".".join(new))]
        result = rekeying.rekeyed(b"", write(data).encode(), b"", steps, format_of(path))
        assert bool(result.stuck) == is_blocked, write(data)
        assert leaves(read(result.mine.decode())) == (before if is_blocked else after)


def test_a_conflict_beside_a_key_step_is_settled_in_an_editor(story):
    story.install(release({".env": "A=1\nB=1\n"}))
    story.write({".env": "A=7\nB=2\n"})
    story.upgrade(release({".env": "C=1\nB=3\n"}, step(".env", "A", "C")), code=3)
    story.run("resolve", ".env", "--edit", env=story.editor(r"save('C=7\nB=4\n')"))
    assert story.read(".env") == "C=7\nB=4\n"


@pytest.mark.parametrize(
    ("path", "form"),
    [("a.toml", "{} = {}\nz = {}\n"), ("a.json", '{{\n  "{}": {},\n  "z": {}\n}}\n')],
)
def test_a_parked_copy_goes_back_with_the_keys_that_its_file_has_now(story, path, form):
    steps = step(path, "old", "newer"), step(path, "newer", "newest")
    story.install(release({path: form.format("old", 1, 1)}, owner="framework"))
    story.write({path: form.format("old", 5, 1)})
    story.upgrade(release({path: form.format("newer", 1, 2)}, steps[0], owner="framework"), code=3)
    story.upgrade(release({path: form.format("newest", 1, 3)}, *steps, owner="framework"), code=3)
    assert items(story.json("resolve", "--all", "--mine")) == {}
    assert story.read(path) == form.format("newest", 5, 3)


def test_a_parked_copy_whose_keys_have_moved_goes_into_another_file(story):
    story.install(release({"a.toml": "old = 1\n"}, owner="framework"))
    story.write({"a.toml": "old = 5\n"})
    moved = release({"a.toml": "new = 1\n"}, step("a.toml", "old", "new"), owner="framework")
    story.upgrade(moved, code=3)
    story.run("resolve", "a.toml", "--into", "mine.toml")
    assert story.read("mine.toml") == "new = 5\n"
