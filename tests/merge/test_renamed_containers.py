"""A change follows a map, section or block to a new name only if that is surely the same one."""

import pytest

from mosaic_install.merge.three_way import merge

# A container with two entries, and then those entries, one of them changed, and a third.
SHAPES = {
    "a.yaml": ("NAME:\n  a: 1\n  b: 2\n", "  a: 1\n", "  a: 9\n", "  m: 3\n"),
    "a.json": ('{"NAME": {\n"a": 1,\n"b": 2\n}}\n', '"a": 1,\n', '"a": 9,\n', '"m": 3,\n'),
    "a.toml": ("[NAME]\na = 1\nb = 2\n", "a = 1\n", "a = 9\n", "m = 3\n"),
    "a.ini": ("[NAME]\na = 1\nb = 2\n", "a = 1\n", "a = 9\n", "m = 3\n"),
    "nginx.conf": ("NAME {\n  a 1;\n  b 2;\n}\n", "  a 1;\n", "  a 9;\n", "  m 3;\n"),
}


def both_ways(name, base, one, other):
    """The merged text, which must not depend on who made which change."""
    results = {
        merge(base.encode(), mine.encode(), new.encode(), name).data
        for mine, new in ((one, other), (other, one))
    }
    (result,) = results
    return result and result.decode()


@pytest.mark.parametrize("name", SHAPES)
def test_a_changed_value_follows_any_name_and_an_addition_only_another_spelling(name):
    shape, entry, changed, added = SHAPES[name]
    edited, extended = shape.replace(entry, changed), shape.replace(entry, entry + added)

    def renamed(side, to, holding=shape):
        versions = (text.replace("NAME", "dev_db") for text in (shape, side))
        return both_ways(name, *versions, holding.replace("NAME", to))

    assert renamed(edited, "live") == edited.replace("NAME", "live")
    assert renamed(edited, "live", holding=shape.replace("2", "7")) is None
    assert renamed(extended, "live") is None
    assert renamed(extended, "devdb") == extended.replace("NAME", "devdb")


@pytest.mark.parametrize(
    ("name", "base", "edit", "rename"),
    [
        ("sshd_config", "Match User bob\n  A no\n  B no\n", ("B no", "B yes"), ("User bob", "all")),
        ("nginx.conf", "location /a {\n  x 1;\n  y 2;\n}\n", ("y 2", "y 3"), ("/a", "/admin")),
        (".editorconfig", "[*.py]\nx = 1\ny = 2\n", ("y = 2", "y = 3"), ("*.py", "*")),
        ("a.ini", "[sshd]\nenabled = true\n", ("true", "false"), ("sshd", "nginx")),
    ],
)
def test_nothing_follows_a_selector_or_a_lone_switch(name, base, edit, rename):
    assert both_ways(name, base, base.replace(*edit), base.replace(*rename)) is None


@pytest.mark.parametrize(
    ("name", "base", "addition"),
    [
        ("a.yaml", "- name: one\n  run: make\n  x: 1\n", ("x: 1", "x: 1\n  m: 2")),
        ("a.yaml", "- type: hook\n  command: one\n  x: 1\n", ("x: 1", "x: 1\n  m: 2")),
        ("nginx.conf", "server {\n  server_name one;\n  x 1;\n}\n", ("x 1;", "x 1;\n  m 2;")),
    ],
)
def test_an_addition_follows_what_is_known_by_more_than_its_name(name, base, addition):
    extended = base.replace(*addition)
    renamed = base.replace("one", "bin/one")
    assert both_ways(name, base, extended, renamed) == extended.replace("one", "bin/one")


def test_a_setting_follows_a_long_section_that_lost_one_of_its_entries():
    base = "[old]\n" + "".join(f"#key{number} = 1\n" for number in range(12)) + "last = 1\n"
    mine, new = base.replace("#key3 = 1", "key3 = 2"), base.replace("last = 1\n", "")
    expected = new.replace("#key3 = 1", "key3 = 2").replace("old", "new")
    assert both_ways("a.cnf", base, mine, new.replace("old", "new")) == expected


@pytest.mark.parametrize("other_name", ["staging", "dev"])
@pytest.mark.parametrize("name", SHAPES)
def test_picking_a_side_takes_its_values_with_its_name(name, other_name):
    shape, entry, changed, _ = SHAPES[name]
    many = "".join(entry.replace("a", f"key{number}") for number in range(12))
    base = shape.replace(entry, entry + many).replace("NAME", "staging")
    edited = base.replace(entry, changed).replace("staging", other_name)
    renamed = base.replace("staging", "live")
    for key in ("key10", "key11"):
        renamed = renamed.replace(entry.replace("a", key), changed.replace("a", key))
    for mine, new in ((edited, renamed), (renamed, edited)):
        result = merge(base.encode(), mine.encode(), new.encode(), name)
        assert (result.pick(["mine"]), result.pick(["new"])) == (mine.encode(), new.encode())


def test_keeping_my_map_brings_no_value_of_the_one_that_replaced_it(story):
    base = "top: 1\nother: 1\nstaging:\n  a: 1\n  b: 2\n  c: 3\n  d: 4\n"
    mine = base.replace("a: 1", "a: 9")
    new = base.replace("staging", "live").replace("d: 4", "d: 7").replace("top: 1", "top: 2")
    story.install({"a.yaml": base})
    story.write({"a.yaml": mine})
    story.upgrade({"a.yaml": new}, code=3)
    story.run("resolve", "a.yaml", "--mine")
    assert story.read("a.yaml") == mine.replace("top: 1", "top: 2")
