"""Flat homes whose stamp or `defaults/` cannot be taken at its word."""

import shutil

from story import items

OVERRIDES = "policy/standards-overrides.md"


def test_a_rule_added_to_the_defaults_too_is_still_the_users(story):
    story.start_from("legacy/v2")
    for path in ("STANDARDS.md", "defaults/STANDARDS.md"):
        story.append(path, "- Use tabs.\n")
    assert items(story.json("upgrade", code=3)) == {"defaults/STANDARDS.md": "retired"}
    assert "- Use tabs." in story.read(OVERRIDES)


def test_a_tuned_file_copied_over_its_default_is_still_tuned(story):
    story.start_from("legacy/v2")
    story.replace("TOOLS.md", "60 minutes", "90 minutes")
    story.write({"defaults/TOOLS.md": story.read("TOOLS.md")})
    assert items(story.json("upgrade", code=3))["TOOLS.md"] == "conflict"
    assert "90 minutes" in story.read("TOOLS.md")


def test_a_rule_that_may_be_older_than_the_defaults_needs_the_user(story):
    story.start_from("legacy/v2")
    shared = "# House standards\n\n- Law one.\n- Law two.\n- Law three.\n"
    story.write({"defaults/STANDARDS.md": shared + "- Sign each commit.\n"})
    story.write({"STANDARDS.md": shared + "- Never rebase.\n"})
    assert items(story.json("upgrade", code=3)) == {".review": "unreviewed"}
    assert "- Never rebase." in story.read(".review/STANDARDS.md.parked") and not story.has(
        OVERRIDES
    )


def test_a_home_that_lost_its_stamp_is_known_by_its_files(story):
    story.start_from("legacy/v2")
    shutil.rmtree(story.home / "defaults")
    story.write({".framework-version": None})
    story.replace("TOOLS.md", "| GitLab | `glab` | `glab mr create` |\n", "")
    assert story.json("upgrade")["adopted"]["release"] == "2"
    assert "| GitLab" not in story.read("TOOLS.md")


def test_what_uninstall_leaves_is_no_legacy_home(story):
    story.run("init")
    story.replace("TOOLS.md", "30 minutes", "60 minutes")
    story.append("TOOLS.md", "My note.\n")
    tuned = story.read("TOOLS.md")
    story.run("uninstall")
    assert story.json("init", code=None)["adopted"]["certainty"] != "legacy"
    assert story.read("TOOLS.md") == tuned
