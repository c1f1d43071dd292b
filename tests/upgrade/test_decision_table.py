"""The decision for one file, cell by cell: first the table, then what it does to a home."""

import itertools
from typing import get_args

import pytest

from mosaic_install.plan.per_file import facts
from mosaic_install.plan.per_file.decide import decide
from mosaic_install.plan.per_file.facts import Facts

from story import actions, items, manifest, numbered

OLD, NEW = numbered("shipped"), numbered("shipped", l11="improved")
MINE, BOTH = numbered("shipped", l2="mine"), numbered("shipped", l2="mine", l11="improved")

TABLE = """
    news       base    live     | framework  | both         | user
    changed    known   absent   | bring back | stay deleted | stay deleted
    changed    known   blocked  | blocked    | blocked      | blocked
    changed    known   current  | keep       | keep         | keep
    changed    known   pristine | update     | update       | keep
    changed    known   outdated | update     | unknown-base | keep
    changed    known   edited   | rescue     | merge        | keep
    same       known   absent   | bring back | stay deleted | stay deleted
    same       known   current  | keep       | keep         | keep
    same       known   outdated | update     | keep         | keep
    same       known   edited   | rescue     | keep         | keep
    changed    guessed absent   | bring back | stay deleted | stay deleted
    changed    guessed pristine | update     | update       | keep
    changed    guessed edited   | rescue     | unknown-base | keep
    same       guessed edited   | rescue     | unknown-base | keep
    changed    lost    absent   | add        | add          | add
    changed    lost    current  | keep       | keep         | keep
    changed    lost    edited   | rescue     | unknown-base | keep
    changed    none    absent   | add        | add          | add
    changed    none    blocked  | blocked    | blocked      | blocked
    changed    none    current  | keep       | keep         | keep
    changed    none    edited   | rescue     | taken        | keep
    dropped    known   absent   | forget     | forget       | forget
    dropped    known   blocked  | forget     | forget       | forget
    dropped    known   current  | remove     | remove       | forget
    dropped    known   pristine | remove     | remove       | forget
    dropped    known   outdated | remove     | retired      | forget
    dropped    known   edited   | retired    | retired      | forget
    dropped    guessed edited   | retired    | retired      | forget
    dropped    lost    edited   | disown     | disown       | forget
    dropped    none    edited   | disown     | disown       | forget
    superseded known   absent   | forget
    superseded known   blocked  | leftover
    superseded known   pristine | remove
    superseded known   outdated | remove
    superseded known   edited   | rescue
    superseded lost    edited   | rescue
"""
ALL_FACTS = [
    Facts(*values)
    for values in itertools.product(
        *map(get_args, (facts.Keeper, facts.Base, facts.Live, facts.News, facts.Way)), (False, True)
    )
]


@pytest.mark.parametrize(
    "row", TABLE.strip().splitlines()[1:], ids=lambda row: "-".join(row.split()[:3])
)
def test_each_cell(row):
    given, *decisions = (cell.strip() for cell in row.split("|"))
    news, base, live = given.split()
    for keeper, decision in zip(get_args(facts.Keeper), decisions, strict=False):
        assert decide(Facts(keeper, base, live, news)) == decision, keeper


def test_a_script_matters_only_where_the_framework_would_replace_an_unknown_one():
    for each in ALL_FACTS:
        plain = decide(each._replace(script=False))
        unknown = each.script and plain == "rescue" and not each.has_base
        stays = "leftover" if each.news == "superseded" else "script"
        assert decide(each) == (stays if unknown else plain), each


def test_a_shipped_file_whose_way_is_not_clear_waits():
    for each in ALL_FACTS:
        if each.way != "clear" and each.news in ("same", "changed"):
            assert decide(each) == ("blocked" if each.live == "blocked" else each.way), each


def test_no_cell_overwrites_or_removes_an_edited_file():
    for each in ALL_FACTS:
        if each.live == "edited":
            assert decide(each) not in ("update", "remove", "add", "bring back"), each


EFFECTS = {
    # name: base, live, new, then (action, text afterwards) for framework, seeded and user
    "new": (None, None, NEW, ("add", NEW), ("add", NEW), ("add", NEW)),
    "taken": (None, "own\n", NEW, ("park", NEW), ("conflict", "own\n"), (None, "own\n")),
    "deleted": (OLD, None, NEW, ("add", NEW), ("keep", None), (None, None)),
    "dropped": (OLD, OLD, None, ("remove", None), ("remove", None), (None, OLD)),
    "dropped-edited": (OLD, MINE, None, ("keep", MINE), ("keep", MINE), (None, MINE)),
    "unchanged": (OLD, OLD, OLD, (None, OLD), (None, OLD), (None, OLD)),
    "improved": (OLD, OLD, NEW, ("update", NEW), ("update", NEW), (None, OLD)),
    "edited": (OLD, MINE, OLD, ("park", OLD), (None, MINE), (None, MINE)),
    "both": (OLD, MINE, NEW, ("park", NEW), ("merge", BOTH), (None, MINE)),
}


@pytest.mark.parametrize(("column", "owner"), [(3, "framework"), (4, "seeded"), (5, "user")])
def test_what_each_decision_does(story, column, owner):
    def side(index):
        texts = {name: row[index] for name, row in EFFECTS.items() if row[index]}
        return {f"{name}.md": text.replace("line", name) for name, text in texts.items()}

    rules = {"mosaic.toml": manifest({"path": "./", "owner": owner})}
    story.install(rules | side(0))
    story.write(dict.fromkeys(side(0)) | side(1))

    report = story.upgrade(rules | side(2), code=0 if owner == "user" else 3)

    for name, row in EFFECTS.items():
        action, text = row[column]
        assert actions(report).get(f"{name}.md") == action, name
        after = story.read(f"{name}.md") if story.has(f"{name}.md") else None
        assert after == (text and text.replace("line", name)), name
    for path in (path for path, kind in items(report).items() if kind == "parked"):
        assert story.read(path) == side(1)[path.removeprefix(".review/").removesuffix(".parked")]
