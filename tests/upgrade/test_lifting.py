"""Edits to framework files stay in force."""

import pytest

from story import actions, items, manifest
from systems import WINDOWS, shown_mode

LAW = """\
# Law

Read all of this first.

## Always

- Run the tests before a commit.
- Write down what you changed.

## Never

- Push to the main branch.
- Print a secret in a log.

| limit | value |
|---|---|
| retries | 3 |
"""
NEW_LAW = LAW.replace("- Write down what you changed.", "- Ask for a review.")


def release(law, version="1"):
    rule = {"path": "law.md", "owner": "framework", "overrides": "mine.md"}
    return {"mosaic.toml": manifest(rule, version=version), "law.md": law}


@pytest.fixture
def home(story):
    story.install(release(LAW))
    return story


def test_added_blocks_go_under_their_headings(home):
    home.replace("law.md", "a commit.\n", "a commit.\n- Use tabs.\n- Sign tags.\n  - With SSH.\n")
    home.append("law.md", "| budget | 9 |\n\n## Mine\n\n### Deploys\n\n```sh\nmake  ship\n```\n")

    report = home.upgrade(release(NEW_LAW, "2"))

    assert actions(report) == {"law.md": "lift", "mine.md": "add"}
    assert home.read("law.md") == NEW_LAW
    assert home.read("mine.md") == (
        "# Your rules for law.md\n\n## Always\n\n- Use tabs.\n- Sign tags.\n  - With SSH.\n\n"
        "## Never\n\n| limit | value |\n|---|---|\n| budget | 9 |\n\n"
        "## Mine\n\n### Deploys\n\n```sh\nmake  ship\n```\n"
    )


@pytest.mark.parametrize("shipped", ["Read all of this first.\n", "- Print a secret in a log.\n"])
def test_a_sentence_typed_straight_under_shipped_text_is_an_addition(home, shipped):
    home.replace("law.md", shipped, shipped + "Speak French.\n")
    assert home.upgrade(release(NEW_LAW, "2"))["open"] == []
    assert "Speak French." in home.read("mine.md")
    assert shipped not in home.read("mine.md")


@pytest.mark.parametrize(
    "mine", ["- Push to the main branch on a Friday.", "- Push to the main branch.\n  unless alone"]
)
def test_a_reworded_block_yields_and_is_an_open_item(home, mine):
    home.replace("law.md", "- Push to the main branch.", mine)
    assert items(home.upgrade(release(NEW_LAW, "2"), code=3)) == {"mine.md": "reworded"}
    heading, block = home.read("mine.md").split("\n\n")[1:3]
    assert heading.startswith("## Never (reworded: yields to the current text where they differ)")
    assert block == mine


def test_a_bullet_moved_from_never_to_always_is_an_edit(home):
    bullet = "- Push to the main branch.\n"
    home.write(
        {"law.md": LAW.replace(bullet, "").replace("## Always\n\n", f"## Always\n\n{bullet}")}
    )
    assert items(home.upgrade(release(NEW_LAW, "2"), code=3)) == {"mine.md": "reworded"}
    assert "## Always" in home.read("mine.md")
    assert bullet in home.read("mine.md")


def test_a_deleted_block_comes_back_and_is_named(home):
    home.replace("law.md", "- Print a secret in a log.\n", "")
    (file,) = home.upgrade(release(NEW_LAW, "2"))["files"]
    assert "Print a secret in a log." in file["reason"]
    assert home.read("law.md") == NEW_LAW


def test_reformatting_is_not_an_edit(home):
    reformatted = (
        LAW.replace("- ", "* ").replace("all of", "all\nof").replace("|---|---|", "| --- | --- |")
    )
    home.write({"law.md": reformatted})
    assert actions(home.upgrade(release(NEW_LAW, "2"))) == {"law.md": "update"}
    assert home.read("law.md") == NEW_LAW


def test_a_heading_of_the_users_with_nothing_under_it_is_kept(home):
    home.append("law.md", "\n## NO DEPLOYS IN DECEMBER\n")
    home.upgrade(release(NEW_LAW, "2"))
    assert "## NO DEPLOYS IN DECEMBER\n" in home.read("mine.md")


def test_a_stale_buffer_brings_back_no_repealed_rule_and_doubles_nothing(home):
    edited = LAW + "\n- Use tabs.\n"
    home.write({"law.md": edited})
    home.upgrade(release(NEW_LAW, "2"))
    home.upgrade(release(NEW_LAW + "\nThe end.\n", "3"))
    lifted = home.read("mine.md")

    for stale in (LAW, edited):
        home.write({"law.md": stale})
        assert home.json("upgrade")["open"] == []
        assert home.read("law.md") == NEW_LAW + "\nThe end.\n"
        assert home.read("mine.md") == lifted


def test_a_stale_script_is_replaced_and_not_parked(story):
    rules = {"mosaic.toml": manifest({"path": "run.sh", "owner": "framework"})}
    story.install(rules | {"run.sh": "#!/bin/sh\necho 1\n"})
    story.upgrade(rules | {"run.sh": "#!/bin/sh\necho 2\n"})
    story.write({"run.sh": "#!/bin/sh\necho 1\n"})
    assert actions(story.json("upgrade")) == {"run.sh": "update"}


@pytest.mark.parametrize(
    "data",
    [b"# Other\n\nWholly other law.\n\nAnd more of it.\n", LAW.encode() + b"\n- Caf\xe9s.\n"],
)
def test_what_cannot_be_lifted_is_parked_whole_and_privately(home, data):
    home.write({"law.md": data})
    assert items(home.upgrade(release(NEW_LAW, "2"), code=3)) == {".review/law.md.parked": "parked"}
    assert home.tree()[".review/law.md.parked"] == (shown_mode("-rw-------"), data)
    assert WINDOWS or home.tree()[".review"][0] == "drwx------"
    assert not home.has("mine.md")


def test_parking_twice_keeps_both_and_the_users_own_review_folder(home):
    home.write({".review/law.md.parked": "my notes\n"})
    for text in ("First rewrite.\n", "Second attempt.\n"):
        home.write({"law.md": text})
        report = home.json("upgrade", code=3)
    assert [home.read(path) for path in items(report)] == ["First rewrite.\n", "Second attempt.\n"]
    assert home.read(".review/law.md.parked") == "my notes\n"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_both_files_keep_the_form_they_were_saved_in(home, encoding):
    def saved(text):
        return text.replace("\n", "\r\n").encode(encoding)

    home.write(
        {"law.md": saved(LAW + "\n- Say “déjà vu”."), "mine.md": saved("# Mine\n\nOld rule.")}
    )
    home.upgrade(release(NEW_LAW, "2"), env={"LC_ALL": "C"})
    assert (home.home / "law.md").read_bytes() == saved(NEW_LAW)
    expected = "# Mine\n\nOld rule.\n\n## Never\n\n- Say “déjà vu”.\n"
    assert (home.home / "mine.md").read_bytes() == saved(expected)


def test_lifted_text_is_no_more_readable_than_its_source(home):
    home.append("law.md", "\n- The door code is 1234.\n")
    (home.home / "law.md").chmod(0o600)
    home.upgrade(release(NEW_LAW, "2"))
    assert home.tree()["mine.md"][0] == home.tree()["law.md"][0] == shown_mode("-rw-------")


def test_dropping_a_rewording_takes_nothing_typed_since(home):
    home.replace("law.md", "the main branch.", "the main branch on a Friday.")
    home.upgrade(release(NEW_LAW, "2"), code=3)
    home.replace("mine.md", "- Push", "- Typed above.\n- Push")
    home.append("mine.md", "- Typed at the end.\n")

    home.run("resolve", "mine.md", "--new")

    assert home.read("mine.md").endswith(
        "## Never\n\n- Typed above.\n\n## Other rules\n- Typed at the end.\n"
    )


def test_one_rule_under_two_parents_is_two_rules(home):
    for parent in ("Work", "Hobby"):
        home.append("law.md", f"\n## {parent}\n\n### Avoid\n\n- Force pushes.\n")
        home.run("upgrade")
    assert home.read("mine.md").count("- Force pushes.") == 2


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("# Law", "# ACME\n\n# Law"),
        ("# Law", "# Our law"),
        ("## Always", "## 1. Always"),
        ("## Always\n", "Always\n------\n"),
    ],
)
def test_a_title_or_the_style_of_a_heading_moves_no_rule(home, old, new):
    home.replace("law.md", old, new)
    home.append("law.md", "\n- Use tabs.\n")
    assert home.upgrade(release(NEW_LAW, "2"))["open"] == []
    assert [line for line in home.read("mine.md").splitlines() if line.startswith("-")] == [
        "- Use tabs."
    ]


def test_another_style_of_bullet_and_emphasis_hides_no_rewording_in_a_legacy_home(story):
    story.start_from("legacy/v2")
    story.replace("AGENTS.md", "**", "__")
    story.replace("STANDARDS.md", "\n- ", "\n* ")
    story.replace("STANDARDS.md", "75%", "50%")
    report = story.json("upgrade", code=3)
    assert items(report) == {"policy/standards-overrides.md": "reworded"}
    assert not story.has("policy/constitution-overrides.md")
    assert "deleted" not in str(report)


def test_an_edited_parked_file_that_a_rollback_brings_back_is_an_open_item(home):
    home.write({"law.md": "Wholly mine.\n"})
    home.upgrade(release(NEW_LAW, "2"), code=3)
    home.append(".review/law.md.parked", "A note.\n")
    home.run("resolve", "--all", "--new")
    assert items(home.json("rollback", code=3)) == {".review/law.md.parked": "parked"}
