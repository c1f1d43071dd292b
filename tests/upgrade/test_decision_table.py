"""The decision for one file, cell by cell: first the table, then what it does to a home."""

import pytest

from mosaic_install.home.files import Blob
from mosaic_install.plan.decide import decide

from story import actions, items, manifest, numbered

OLD, NEW = numbered("shipped"), numbered("shipped", l11="improved")
MINE, BOTH = numbered("shipped", l2="mine"), numbered("shipped", l2="mine", l11="improved")

TABLE = [
    # base, live, new: framework and generated, seeded, user
    (None, None, None, "leave", "leave", "leave"),
    (None, None, NEW, "add", "add", "add"),
    (None, NEW, NEW, "leave", "leave", "leave"),
    (None, MINE, None, "keep", "keep", "leave"),
    (None, MINE, NEW, "rescue", "hold", "leave"),
    (OLD, None, None, "leave", "leave", "leave"),
    (OLD, None, OLD, "bring back", "stay deleted", "stay deleted"),
    (OLD, None, NEW, "bring back", "stay deleted", "stay deleted"),
    (OLD, OLD, None, "remove", "remove", "leave"),
    (OLD, OLD, OLD, "leave", "leave", "leave"),
    (OLD, OLD, NEW, "update", "update", "leave"),
    (OLD, NEW, NEW, "leave", "leave", "leave"),
    (OLD, MINE, None, "keep", "keep", "leave"),
    (OLD, MINE, OLD, "rescue", "merge", "leave"),
    (OLD, MINE, NEW, "rescue", "merge", "leave"),
]


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
@pytest.mark.parametrize("row", TABLE, ids=range(len(TABLE)))
def test_each_cell(row, line_end):
    base, live, new, replaced, seeded, user = row
    base, new = (text and Blob.of(text.encode()) for text in (base, new))
    live = live and Blob.of(live.replace("\n", line_end).encode())
    found = [
        decide(owner, base, live, new) for owner in ("framework", "generated", "seeded", "user")
    ]
    assert found == [replaced, replaced, seeded, user]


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
    for path in items(report) if owner == "framework" else ():
        assert story.read(path) == side(1)[path.removeprefix("review/")]
