"""A line that one side adds must not be left where the other side has taken its context away."""

import pytest

from mosaic_install.merge.three_way import merge

IF = "%if x¶set a 1¶NEWset b 1¶%endif"
FILES = "# <Files a>¶#   Require all denied¶NEW# </Files>"

# The shipped text, a line that the release adds at NEW, and what the user made of the text.
CASES = {
    "a deleted condition": (IF, "set c 1", ""),
    "a condition that is commented out": (IF, "set c 1", "#%if x¶#set a 1¶#set b 1¶#%endif"),
    "a deleted mode": ("map = resize¶bind = l¶NEWmap = reset", "key = h", ""),
    "a new block around": ("A 1¶NEWB 1", "C 1", "<Location /a>¶A 1¶B 1¶</Location>"),
    "an uncommented block": (FILES, "#   Options None", "<Files a>¶  Require all denied¶</Files>"),
}


def lines(*parts):
    return "".join(f"{part}¶" for part in parts if part).replace("¶", "\n").encode()


@pytest.mark.parametrize("case", CASES)
def test_it_is_a_conflict_and_each_side_is_whole(case):
    shipped, added, edited = CASES[case]
    old, longer = (shipped.replace("NEW", line) for line in ("", f"{added}¶"))
    result = merge(
        lines("top 1", "mid 1", old, "low 1", "end 1"),
        lines("top 2", "mid 1", edited, "low 1", "end 1"),
        lines("top 1", "mid 1", longer, "low 1", "end 2"),
        "a.conf",
    )
    assert result.pick(["mine"]) == lines("top 2", "mid 1", edited, "low 1", "end 2")
    assert result.pick(["new"]) == lines("top 2", "mid 1", longer, "low 1", "end 2")


def test_the_users_line_is_not_moved_out_of_the_releases_new_block():
    wrapped = lines("<IfModule h>", "Header a", "Header b", "</IfModule>")
    mine = lines("Header a", "Header m", "Header b")
    assert merge(lines("Header a", "Header b"), mine, wrapped, "a.conf").data is None


@pytest.mark.parametrize(
    "versions",
    [
        ("old-a 1¶old-b 2", "old-a 1¶mine on¶old-b 2", "new-a 1¶new-b 2"),
        ("LoadModule a¶LoadModule b¶z 1", "LoadModule a¶mine on¶LoadModule b¶z 1", "z 1"),
        ("# <F a>¶# x 1¶# </F>", "<F a>¶mine on¶</F>", "# <F a>¶# x 1¶# </F>¶Trace off"),
    ],
    ids=["renamed keys", "a list", "below an uncommented block"],
)
def test_where_no_context_is_lost_it_merges(versions):
    assert b"mine on" in merge(*map(lines, versions), "a.conf").data


def test_a_line_that_the_user_has_elsewhere_stays_there():
    mine = lines("a 1¶port 1¶z 1¶include local")
    new = lines("a 1¶b 1¶n 1¶include local¶c 1¶port 1¶z 1")
    assert merge(lines("a 1¶b 1¶c 1¶port 1¶z 1"), mine, new, "a.conf").pick(["mine"]) == mine


def test_an_addition_beside_a_removal_merges():
    base, mine, new = "a 1¶b 1¶c 1¶z 1", "a 1¶z 1", "a 1¶b 1¶c 1¶z 1¶next 2"
    assert merge(*map(lines, (base, mine, new)), "a.conf").data == lines("a 1¶z 1¶next 2")


@pytest.mark.parametrize(
    ("base", "mine", "new"),
    [
        ("?A x¶?B y¶!^ - [F]", "?A x¶!^ - [F]", "?B y¶!^ - [F]"),
        ("?A x [OR]¶?B y¶!^ - [F]", "?A x¶!^ - [F]", "?A x [OR]¶?C z [OR]¶?B y¶!^ - [F]"),
        ("?A x¶!^ old", "#?A x¶#!^ old¶!^ mine", "?A x¶?B y¶!^ old"),
    ],
)
def test_a_rules_conditions_come_from_one_side(base, mine, new):
    def spelled(text):
        return lines(text.replace("?", "RewriteCond ").replace("!", "RewriteRule "))

    assert merge(*map(spelled, (base, mine, new)), "site.conf").data is None


def test_both_sides_may_add_a_plain_condition():
    a, b, c, rule = "RewriteCond A x", "RewriteCond B y", "RewriteCond C z", "RewriteRule ^ -"
    result = merge(lines(a, rule), lines(b, a, rule), lines(a, c, rule), "site.conf")
    assert result.data == lines(b, a, c, rule)


def test_a_variable_of_the_users_is_not_set_again_on_a_line_with_others():
    def unit(*values):
        return lines("[Service]", *(f"Environment={value}" for value in values))

    base, mine = unit("A=1"), unit("PORT=9000", "A=1")
    assert merge(base, mine, unit("A=1 PORT=80"), "a.service").data is None
    quoted = '"J=-x PORT=1"'
    assert merge(base, mine, unit("A=1", quoted), "a.service").data
    assert merge(base, mine, unit("A=1 B=2"), "a.service").data == unit("PORT=9000", "A=1 B=2")
