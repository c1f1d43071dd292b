"""Renames that no migration states."""

import pytest
from adoption.shelves import adopt, text

from mosaic_install.home.files import Blob
from mosaic_install.plan.lineage.pairing import find_renames

from story import actions

MINE = "My own rule.\n"
SKELETON = "".join(f"Every agent is told line {n} of the skeleton.\n" for n in range(20))


def renames(old, new):
    return find_renames(*({p: Blob.of(t.encode()) for p, t in each.items()} for each in (old, new)))


@pytest.mark.parametrize(
    "content",
    [lambda _: "", lambda _: SKELETON, lambda n: f"{SKELETON}Number {n}.\n"],
    ids=["empty", "identical", "near-identical"],
)
@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("old/{}.md", "new/{}.md"),
        ("{}.md", "docs/{}.md"),
        ("a/b/{}/SKILL.md", "skills/{}/SKILL.md"),
        ("skills/{}/old/x.md", "skills/{}/new/x.md"),
    ],
)
def test_a_whole_folder_of_like_files_moves(content, old, new):
    before, after = ({form.format(n): content(n) for n in range(100)} for form in (old, new))
    assert renames(before, after) == {old.format(n): new.format(n) for n in range(100)}


def test_near_identical_files_with_new_names_are_told_apart_by_their_own_lines():
    old = {f"a{n}.md": f"{SKELETON}Number {n}.\n" for n in range(100)}
    new = {f"b{99 - n}.md": f"{SKELETON}Number {n}.\nMore.\n" for n in range(100)}
    assert renames(old, new) == {f"a{n}.md": f"b{99 - n}.md" for n in range(100)}


def test_identical_files_follow_their_renamed_folders():
    def skills(prefix):
        own = {f"{prefix}{n}/SKILL.md": text(f"skill {n}") for n in range(30)}
        return own | {f"{prefix}{n}/data/same.md": SKELETON for n in range(30)}

    assert renames(skills("x"), skills("y")) == {p: "y" + p[1:] for p in skills("x")}


def test_line_ends_do_not_hide_a_rename():
    assert renames({"a": text("a")}, {"b": text("a").replace("\n", "\r\n")}) == {"a": "b"}


def test_a_pair_in_doubt_is_not_made():
    assert renames({"a": SKELETON}, {"b": SKELETON, "c": SKELETON}) == {}
    assert renames({"a": SKELETON, "b": SKELETON}, {"c": SKELETON}) == {}
    assert renames({"a": ""}, {"b": ""}) == {}


def test_a_new_file_from_the_same_skeleton_does_not_inherit_a_retired_ones_edits(story):
    def agents(*names):
        return {f"agents/{name}/AGENT.md": f"{SKELETON}You are the {name}.\n" for name in names}

    story.install(agents("architect", "poet", "tester"))
    story.append("agents/poet/AGENT.md", MINE)
    story.write({"agents/tester/AGENT.md": None})
    new = agents("architect", "lawyer", "plumber")
    assert actions(story.upgrade(new, code=3))["agents/poet/AGENT.md"] == "keep"
    assert story.read("agents/poet/AGENT.md").endswith(MINE)
    assert {path: story.read(path) for path in new} == new


@pytest.mark.parametrize("recorded", [True, False])
def test_edits_follow_a_chain_of_renames_that_leaves_no_likeness(story, recorded):
    def drifted(step):
        changes = ((n, f"Line {n}, put in quite new words.") for n in range(3 * step))
        return {f"name-{step}.md": text("a", *changes), "v.md": text("v", (0, f"{step}"))}

    releases = {f"{step}.0": drifted(step) for step in range(4)}
    (story.install if recorded else story.write)(releases["0.0"])
    story.append("name-0.md", MINE)
    adopt(story, releases)
    assert story.read("name-3.md") == releases["3.0"]["name-3.md"] + MINE
    assert not story.has("name-0.md")


def test_a_name_used_again_is_not_traced_through_its_first_life(story):
    keep = {"keep.md": text("keep")}
    releases = {
        "1": keep | {"a.md": text("first")},
        "2": keep | {"b.md": text("first")},
        "3": keep | {"a.md": text("second")},
        "4": keep | {"b.md": text("first")},
    }
    story.install(releases["3"])
    story.append("a.md", MINE)
    assert actions(adopt(story, releases, code=3)) == {"a.md": "keep", "b.md": "add"}


def test_a_release_that_only_moves_files_is_told_from_the_one_before(story):
    old = {f"old/{name}.md": text(name) for name in "abcdefgh"}
    story.write(old | {"old/a.md": text("a", (3, "In my words."))})
    story.write({"old/b.md": None})
    adopt(story, {"1": old, "2": {path.replace("old", "new"): t for path, t in old.items()}})
    assert story.read("new/a.md") == text("a", (3, "In my words."))
    assert not story.has("new/b.md")
