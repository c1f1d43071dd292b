"""A value of several lines is one setting, so no line of it is left behind alone."""

import pytest

from mosaic_install.merge.three_way import merge

VALUES = {
    "to a semicolon": ("gzip.conf", "on 1;", "types¶  a¶NEW  b¶  c;", "types a b c;"),
    "to a semicolon, not indented": ("gzip.conf", "on 1;¶x;¶y;", "types¶a¶NEWb;", "types a b;"),
    "in a block": ("site.conf", "on 1;", "server {¶  t¶    a¶NEW    b;¶}", "server {¶  t a b;¶}"),
    "indented": ("a.conf", "on = 1", "list = a,¶  b,¶NEW  c", "list = a, b, c"),
    "quoted": ("a.conf", "on = 1", 'say = "a¶b¶NEWc"', 'say = "a b c"'),
    "quoted in INI": ("php.ini", "on = 1", "say = 'a¶b¶NEWc'", "say = 'a b c'"),
    "quoted in nginx": ("nginx.conf", "on 1;", 'csp "¶  a;¶NEW  b;¶" always;', 'csp "a; b;";'),
    "quoted further down": ("a.conf", "on 1;", 'csp¶  "a;¶  b;¶NEW  c";', 'csp "a; b; c";'),
}


def merged(name, *versions):
    return merge(*(text.replace("¶", "\n").encode() + b"\n" for text in versions), name)


@pytest.mark.parametrize("case", VALUES)
@pytest.mark.parametrize("change", ["deletes", "joins"])
def test_a_line_added_to_a_value_that_the_other_side_replaces_is_a_conflict(case, change):
    name, first, value, joined = VALUES[case]
    base, longer = (f"{first}¶{value.replace('NEW', line)}" for line in ("", "    new¶"))
    replaced = first if change == "deletes" else f"{first}¶{joined}"
    for mine, new in ((replaced, longer), (longer, replaced)):
        result = merged(name, base, mine, new)
        assert result.data is None
        ours = result.pick(["mine"] * len(result.conflicts))
        assert ours.decode() == mine.replace("¶", "\n") + "\n"


@pytest.mark.parametrize("case", VALUES)
def test_the_setting_beside_it_merges_by_itself(case):
    name, first, value, _ = VALUES[case]
    short, long = value.replace("NEW", ""), value.replace("NEW", "    new¶")
    changed = first.replace("1", "2")
    result = merged(name, f"{first}¶{short}", f"{changed}¶{short}", f"{first}¶{long}")
    assert result.data.decode() == f"{changed}¶{long}¶".replace("¶", "\n")


@pytest.mark.parametrize("stray", ["c 1;", "c a;b;", 'c "1', "c it's"])
def test_a_stray_mark_joins_no_settings(stray):
    result = merged("a.conf", "a 1¶b 1", f"a 1¶b 1¶{stray}", "n 1¶a 2¶b 2")
    assert result.data.decode() == f"n 1\na 2\nb 2\n{stray}\n"


@pytest.mark.parametrize(
    ("top", "indent", "bottom"),
    [("host a", "", "path a;b;"), ("backend name=web", "  ", "  x 1"), ("bind ' a", "", "say 'x'")],
)
def test_settings_that_look_like_one_value_cannot_be_doubled(top, indent, bottom):
    base = f"{top}¶{indent}port 1¶{indent}user u¶{bottom}"
    mine = base.replace("port", f"timeout 5¶{indent}port")
    new = base.replace("user u", f"user u¶{indent}timeout 9")
    assert merged("a.conf", base, mine, new).data is None


def test_a_continued_command_cannot_keep_two_ends():
    base = "run \\¶  --all"
    result = merged("a.sh", base, f"{base} \\¶  --mine", f"{base} \\¶  --new")
    assert not result.can_keep_both(0)
    inside = [f"run \\¶{word}  --all" for word in ("", "  --mine \\¶", "  --new \\¶")]
    assert merged("a.sh", *inside).pick(["both"]) == b"run \\\n  --mine \\\n  --new \\\n  --all\n"


@pytest.mark.parametrize("name", ["a.ini", "a.conf", ".env"])
def test_your_side_of_a_rewrapped_comment_is_whole(name):
    base = "a=1¶¶# Keep this off unless¶# the proxy is trusted and¶# runs here.¶b=2"
    mine = base.replace("proxy", "gateway")
    new = "a=2¶¶# Keep this off unless the proxy¶# is trusted and runs here.¶b=2"
    ours = merged(name, base, mine, new).pick(["mine"])
    assert ours.decode() == mine.replace("a=1", "a=2").replace("¶", "\n") + "\n"


def test_a_line_that_both_add_inside_a_continued_command_is_kept_once():
    base, mine, new = (f"run \\¶{words}  z" for words in ("", "  c \\¶  m \\¶", "  c \\¶  n \\¶"))
    assert merged("a.sh", base, mine, new).pick(["both"]).split()[::2] == b"run c m n z".split()
