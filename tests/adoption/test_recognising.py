"""Finding an edited file's base, and waiting where it cannot be found."""

import pytest
from adoption.shelves import adopt, shelve, text
from hypothesis import given, settings
from hypothesis import strategies as st

from mosaic_install.home.files import Blob
from mosaic_install.plan.adoption.ancestry import Ancestry
from mosaic_install.plan.adoption.recognition import stated

from story import actions, items

MINE = "My own rule.\n"


def release(version):
    """`busy` changes in every release, `early` in 2, `late` in 3, and `still` never."""
    files = {f"still-{n}.md": text(f"still {n}") for n in range(6)}
    files["busy.md"] = text("busy", *((3 * n, f"Added in {n}.") for n in range(1, version)))
    files["early.md"] = text("early", (2, "Before 2." if version < 2 else "Since 2."))
    files["late.md"] = text("late", (2, "Before 3." if version < 3 else "Since 3."))
    files["version.md"] = f"This is release {version}.\n"
    return files


RELEASES = {f"{n}.0": release(n) for n in range(1, 5)}
NEWEST = RELEASES["4.0"]


@pytest.mark.parametrize("version", ["1.0", "2.0", "3.0"])
def test_a_home_of_a_known_release_upgrades_as_if_it_had_a_record(story, version):
    story.write(RELEASES[version])
    story.replace("busy.md", "thing number 11", "my thing")
    report = adopt(story, RELEASES)
    assert story.read("busy.md") == NEWEST["busy.md"].replace("thing number 11", "my thing")
    assert story.read("late.md") == NEWEST["late.md"]
    how, word = ("probable", "probably") if version == "1.0" else ("sure", "surely")
    assert report["adopted"] == {"release": version, "certainty": how, "matched": 9, "files": 10}
    assert f"{word} release {version}" in report["notes"][0]
    assert adopt(story, RELEASES)["files"] == []


def test_a_home_saved_with_crlf_is_recognised_and_stays_so(story):
    story.write({path: data.replace("\n", "\r\n") for path, data in RELEASES["2.0"].items()})
    story.append("busy.md", "My own rule.\r\n")
    assert adopt(story, RELEASES)["adopted"]["matched"] == 9
    assert story.read("busy.md") == (NEWEST["busy.md"] + MINE).replace("\n", "\r\n")


def test_later_lines_copied_in_by_hand_do_not_make_the_base_later(story):
    copied = [(20 + n, f"New rule {n}.") for n in range(5)]
    rest = (5, "Also new.")
    releases = {v: files | {"a.md": text("a")} for v, files in RELEASES.items()}
    releases["3.0"]["a.md"] = releases["4.0"]["a.md"] = text("a", rest, *copied)
    story.write(releases["2.0"] | {"a.md": MINE + text("a", *copied)})
    adopt(story, releases)
    assert story.read("a.md") == MINE + text("a", rest, *copied)


def test_an_edited_file_that_the_installer_left_behind_merges_from_its_own_release(story):
    story.write(RELEASES["3.0"] | {"early.md": RELEASES["1.0"]["early.md"] + MINE})
    adopt(story, RELEASES)
    assert story.read("early.md") == NEWEST["early.md"] + MINE


def test_retired_files_that_an_installer_never_deleted_cast_no_doubt(story):
    retired = {f"old/{n}.md": text(f"old {n}") for n in range(20)}
    releases = RELEASES | {"1.0": RELEASES["1.0"] | retired}
    releases |= {v: releases[v] | {"new.md": text("new")} for v in ("2.0", "3.0", "4.0")}
    story.write(retired | releases["3.0"])
    assert adopt(story, releases)["adopted"]["certainty"] == "sure"
    assert not story.has("old")


def gap_home(story):
    """A home of release 2, whose `both.md` is half way between those of 1 and 3."""
    releases = {
        version: files | {"both.md": text("both", *((n * 4, f"From {n}.") for n in range(done)))}
        for done, (version, files) in zip((0, 1, 2, 2), RELEASES.items(), strict=True)
    }
    story.write(releases["2.0"])
    for path in ("both.md", "still-0.md", "early.md"):
        story.append(path, MINE)
    story.write({"moved-on.md": text("on", (0, "Two."))})
    for version, line in zip(releases, ("One.", "Two.", "Two.", "Two."), strict=True):
        releases[version]["moved-on.md"] = text("on", (0, line))
    return releases


def test_with_its_release_missing_only_the_files_in_doubt_wait(story):
    releases = gap_home(story)
    before = story.read("both.md")
    report = adopt(story, releases, without=["2.0"], code=3)
    assert items(report).keys() == {"both.md", "busy.md", "version.md"}
    assert items(report)["both.md"] == "unknown-base"
    assert story.read("both.md") == before
    assert story.read("early.md") == NEWEST["early.md"] + MINE
    assert story.read("late.md") == NEWEST["late.md"]
    assert report["adopted"]["certainty"] == "unsure"
    assert "between release 1.0 and release 3.0" in report["notes"][0]
    assert adopt(story, releases, without=["2.0"], code=3)["open"] == report["open"]


@pytest.mark.parametrize("told", [(), ("--from", "v2.0")])
def test_the_missing_release_given_later_settles_what_waits(story, told):
    releases = gap_home(story)
    adopt(story, releases, without=["2.0"], code=3)
    settled = actions(adopt(story, releases, *told))
    assert settled == {"both.md": "merge", "busy.md": "update", "version.md": "update"}
    assert story.read("both.md") == releases["4.0"]["both.md"] + MINE


def test_a_waiting_file_is_settled_later_though_it_was_renamed(story):
    old = {"old/a.md": text("a"), "b.md": text("b")}
    half, whole = text("a", (0, "Half.")), text("a", (0, "Half."), (6, "Whole."))
    releases = {
        "1": old | {"c.md": text("c")},
        "2": old | {"old/a.md": half, "c.md": text("c", (0, "Two."))},
        "3": {"old/a.md": whole, "b.md": text("b", (0, "Three.")), "c.md": text("c", (0, "Two."))},
    }
    releases["4"] = {path.replace("old", "new"): data for path, data in releases["3"].items()}
    story.write(releases["2"] | {"old/a.md": half + MINE})
    assert items(adopt(story, releases, without=["2"], code=3)) == {"new/a.md": "unknown-base"}
    adopt(story, releases, "--from", "2")
    assert story.read("new/a.md") == whole + MINE


def test_doubt_that_changes_nothing_bothers_nobody(story):
    first, second = text("a"), text("a", (0, "New."), (5, "Newer."))
    releases = {"1": {"a.md": first}, "2": {"a.md": second}, "3": {"a.md": second + "Last.\n"}}
    releases = {v: files | {"b.md": text("b", (0, v))} for v, files in releases.items()}
    story.write(releases["1"] | {"a.md": MINE + "\n" + second})
    adopt(story, releases)
    assert story.read("a.md") == MINE + "\n" + second + "Last.\n"


def test_with_no_history_each_file_that_differs_waits(story):
    story.write(RELEASES["3.0"])
    story.append("still-0.md", MINE)
    report = story.upgrade(NEWEST, code=3)
    assert items(report).keys() == {"busy.md", "version.md", "still-0.md"}
    adopt(story, RELEASES)
    assert story.read("busy.md") == NEWEST["busy.md"]


def test_a_history_that_matches_nothing_is_never_guessed_from(story):
    story.write({path: data + MINE for path, data in release(2).items()})
    before = story.tree()
    other = shelve(story, {"1.0": {path: text("other") for path in NEWEST}})
    report = story.upgrade(NEWEST, "--history", other, code=3)
    assert items(report) == dict.fromkeys(NEWEST, "unknown-base")
    assert (report["adopted"]["release"], report["adopted"]["certainty"]) == (None, "unknown")
    assert story.tree() == before


def test_from_is_believed_and_an_unknown_one_is_refused(story):
    story.write({path: MINE + data for path, data in release(2).items() if path != "version.md"})
    source, history = story.release(NEWEST), shelve(story, RELEASES)
    message = story.refused("upgrade", "--source", source, "--history", history, "--from", "9")
    assert "1.0, 2.0, 3.0, 4.0" in message
    assert adopt(story, RELEASES, "--from", "2.0")["adopted"]["certainty"] == "stated"
    assert story.read("late.md") == MINE + NEWEST["late.md"]


def test_a_framework_of_one_file_is_adopted(story):
    releases = {version: {"busy.md": files["busy.md"]} for version, files in RELEASES.items()}
    story.write({"busy.md": releases["2.0"]["busy.md"].replace("thing number 11", "my thing")})
    adopt(story, releases)
    assert story.read("busy.md") == NEWEST["busy.md"].replace("thing number 11", "my thing")


def test_a_missing_file_stays_deleted_only_if_it_was_surely_installed(story):
    releases = gap_home(story)
    for version in ("3.0", "4.0"):
        releases[version]["since-3.md"] = text("since")
    story.write({"still-1.md": None})
    adopt(story, releases, without=["2.0"], code=3)
    assert not story.has("still-1.md")
    assert story.has("since-3.md")


def test_a_framework_file_in_doubt_never_waits(story):
    releases = gap_home(story)
    manifest = '[[files]]\npath = "./"\nowner = "framework"\noverrides = "mine/"\n'
    releases = {v: files | {"mosaic.toml": manifest} for v, files in releases.items()}
    report = adopt(story, releases, without=["2.0"], code=None)
    assert "unknown-base" not in items(report).values()
    assert story.read("both.md") == releases["4.0"]["both.md"]
    assert MINE.strip() in story.read("mine/both.md")


def test_other_peoples_files_in_a_shared_folder_are_left_alone(story):
    releases = RELEASES | {"1.0": RELEASES["1.0"] | {"review.md": text("review")}}
    releases["4.0"] = NEWEST | {"commands/review.md": text("review"), "notes.md": text("notes")}
    theirs = {"review.md": "Mine.\n", "notes.md": "Mine too.\n", "projects/log.jsonl": "{}\n"}
    story.write(RELEASES["3.0"] | theirs)
    (story.home / "projects" / "loop").symlink_to("..")
    report = adopt(story, releases, code=3)
    assert {path: story.read(path) for path in theirs} == theirs
    assert items(report) == {"notes.md": "taken"}
    assert "review.md" not in actions(report)
    assert story.read("commands/review.md") == text("review")


@settings(derandomize=True, deadline=None, max_examples=200)
@given(st.lists(st.sets(st.integers(0, 15)), min_size=1, max_size=5), st.data())
def test_lines_of_the_users_own_never_rule_out_the_true_base(releases, data):
    texts = [b"".join(b"line %d\n" % n for n in sorted(lines)) for lines in releases]
    true = data.draw(st.integers(0, len(texts) - 1))
    file = Ancestry(texts[true] + b"mine\n", dict(enumerate(map(Blob.of, texts))))
    anywhere = stated(data.draw(st.integers(0, len(texts) - 1)))
    assert Blob.of(texts[true]) in file.plausible(anywhere)


def test_releases_that_share_a_text_are_not_compared_pair_by_pair(monkeypatch):
    """A repository may have a thousand tags, and change a file in none of them."""
    old, new = Blob.of(b"old\n"), Blob.of(b"new\n")
    file = Ancestry(b"old\nmine\n", dict(enumerate([old] * 499 + [new])))
    asked, lines = [], file.lines
    monkeypatch.setattr(file, "lines", lambda text: asked.append(text) or lines(text))
    assert file.plausible(stated(499)) == [old]
    assert len(asked) < 20 * 500


def test_a_lone_edited_file_is_settled_by_a_history_given_later(story):
    releases = {v: {"busy.md": f["busy.md"], "b.md": text("b")} for v, f in RELEASES.items()}
    story.write(releases["2.0"])
    story.append("busy.md", MINE)
    assert items(story.upgrade(releases["4.0"], code=3)) == {"busy.md": "unknown-base"}
    adopt(story, releases)
    assert story.read("busy.md") == NEWEST["busy.md"] + MINE


@pytest.mark.parametrize("told", [(), ("--from", "1.0")])
def test_releases_that_all_state_one_version_are_told_apart(story, told):
    manifest = {"mosaic.toml": '[framework]\nversion = "1.0"\n'}
    story.write(RELEASES["2.0"])
    story.append("busy.md", MINE)
    adopt(story, {version: files | manifest for version, files in RELEASES.items()}, *told)
    assert story.read("busy.md") == NEWEST["busy.md"] + MINE


def test_the_note_names_the_release_that_an_unsure_upgrade_starts_from(story):
    story.write(RELEASES["3.0"] | {"early.md": RELEASES["1.0"]["early.md"]})
    releases = {version: RELEASES[version] for version in ("1.0", "3.0", "4.0")}
    report = adopt(story, releases)
    assert report["frameworks"][0]["from"] == "1.0"
    assert report["notes"][0].startswith(
        "Adopted as release 1.0, to miss no change. The nearest is release 3.0, but"
    )
