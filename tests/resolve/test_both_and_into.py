"""The options --both and --into, from the command line."""

import pytest


def test_both_keeps_the_two_sides(story):
    story.install({"A.md": "- Wait a day.\n"})
    story.write({"A.md": "- Wait an hour.\n"})
    story.upgrade({"A.md": "- Wait a week.\n"}, code=3)
    story.run("resolve", "--all", "--both")
    assert story.read("A.md") == "- Wait an hour.\n- Wait a week.\n"


@pytest.mark.parametrize(
    ("name", "base", "mine", "new", "both"),
    [
        (
            "A.md",
            "Wait a day.\n\n---\n\nThen ask.\n",
            "Wait a day.\n\n---\n\nWater the plants.\n\n---\n\nThen ask.\n",
            "Open a ticket.\n",
            "\nWater the plants.\n\n---\n\nOpen a ticket.\n",
        ),
        ("a.sh", "old\nsync\n", "old\nsync\nmine\nsync\n", "new\n", "mine\nsync\nnew\n"),
    ],
)
def test_both_keeps_an_added_line_that_repeats_a_removed_one(story, name, base, mine, new, both):
    story.install({name: base})
    story.write({name: mine})
    story.upgrade({name: new}, code=3)
    story.run("resolve", name, "--both")
    assert story.read(name) == both


def test_both_for_all_says_why_a_file_stays_open(story):
    story.install({"s.json": '{"a": 1}\n'})
    story.write({"s.json": '{"a": 2}\n'})
    story.upgrade({"s.json": '{"a": 3}\n'}, code=3)
    assert "s.json cannot keep both sides" in story.run("resolve", "--all", "--both", code=3).stdout


def test_into_takes_a_path_that_leads_into_the_home(retired):
    retired.run("resolve", "OLD.md", "--into", retired.home / "NOTES.md")
    assert "- No deploys on Friday." in retired.read("NOTES.md")
    assert "second person" not in retired.read("NOTES.md")
    assert not retired.has("OLD.md")


@pytest.mark.parametrize(
    ("args", "words"),
    [
        (("--all", "--into", "NOTES.md"), "give PATH"),
        (("OLD.md", "--into", ""), "--into is empty"),
        (("OLD.md", "--into", "NOTES.md", "--both"), "only one of"),
    ],
)
def test_wrong_usage_changes_nothing(retired, args, words):
    assert words in retired.run("resolve", *args, code=2).stderr
    assert retired.has("OLD.md")


def test_an_edit_to_front_matter_is_merged_into_the_other_file(story):
    front = "---\nmodel: small\n---\n"
    other = f"{front}# Ship\n\n- Tag it.\n- Push the tag.\n- Announce the release.\n"
    story.install({"old.md": f"{front}# Plan\n\nThink first.\n", "other.md": other})
    story.replace("old.md", "small", "large")
    story.upgrade({"other.md": other}, code=3)
    story.run("resolve", "old.md", "--into", "other.md")
    assert story.read("other.md") == other.replace("small", "large") and not story.has("old.md")
