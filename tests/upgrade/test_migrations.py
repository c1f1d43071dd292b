"""Each kind of migration step, and which steps run."""

import pytest

from story import actions, items, manifest, numbered
from systems import needs_both_cases

DOC = numbered("doc")
USER = {"path": "me.md", "owner": "user"}


def release(version, files, *migrations, extra=""):
    """A release whose one layer is at `version`. Each migration is (version, steps)."""
    layer = f'migrations = "steps"\n[[layers]]\nname = "law"\nversion = {version}\n{extra}'
    steps = {
        f"steps/law/{number}.toml": f'release = "{number}"\nsteps = [{tables}]\n'
        for number, tables in migrations
    }
    rules = manifest({"path": "./"}, USER, version=str(version), extra=layer)
    return {"mosaic.toml": rules, "steps/README": "", "me.md": "# Me\n"} | files | steps


def step(do, old, new):
    return f'{{do = "{do}", from = "{old}", to = "{new}", say = "{old} is now {new}."}},'


def test_skipped_releases_run_every_step_in_order_and_once(story):
    story.install(release(1, {"a.md": DOC}))
    story.write({"a.md": numbered("doc", l2="mine"), "me.md": "See ~/.config/mosaic/a.md.\n"})
    two = step("move", "a.md", "b.md") + step("rewrite-path", "a.md", "b.md")
    three = step("move", "b.md", "c.md") + step("rewrite-path", "b.md", "c.md")

    report = story.upgrade(release(3, {"c.md": DOC}, (2, two), (3, three)))

    said = ["a.md is now b.md."] * 2 + ["b.md is now c.md."] * 2
    assert report["layers"] == [{"name": "law", "from": "1", "to": "3", "migrations": said}]
    assert story.read("c.md") == numbered("doc", l2="mine")
    assert story.read("me.md") == "See ~/.config/mosaic/c.md.\n"
    assert story.read(f"{report['snapshot']}/a.md.backup") == numbered("doc", l2="mine")
    assert not story.json("upgrade")["changed"]


def test_a_stated_move_is_followed_however_much_the_text_changes(story):
    story.install(release(1, {"a.md": DOC}))
    story.append("a.md", "mine\n")
    report = story.upgrade(
        release(2, {"b.md": "rewritten\n"}, (2, step("move", "a.md", "b.md"))), code=3
    )
    assert items(report) == {"b.md": "conflict"}
    assert story.read("b.md") == DOC + "mine\n"


def test_a_removed_file_is_not_taken_for_a_rename(story):
    story.install(release(1, {"a.md": DOC}))
    story.append("a.md", "mine\n")
    remove = '{do = "remove", path = "a.md", say = "Gone."}'
    assert actions(story.upgrade(release(2, {"b.md": DOC}, (2, remove)), code=3)) == {
        "a.md": "keep",
        "b.md": "add",
    }


def test_a_renamed_answer_keeps_its_value(story):
    story.install(
        release(1, {"a.md": DOC}, extra='[[questions]]\nkey = "nick"'), "--set", "nick=Sam"
    )
    renamed = (2, step("rename-answer", "nick", "name"))
    story.upgrade(
        release(
            2, {"a.md": DOC, "me.md": "{{ name }}\n"}, renamed, extra='[[questions]]\nkey = "name"'
        )
    )
    story.run("restore", "me.md")
    assert story.read("me.md") == "Sam\n"


def test_a_section_moves_with_the_users_edits_and_its_subsections(story):
    kept, section = "# Doc\n\n## One\n\ntext\n\n", "## 2. *Merging*\n\nAsk.\n\n### Why\n\nSafety.\n"
    story.install(release(1, {"a.md": f"{kept}{section}\n## Three\n"}))
    story.replace("a.md", "Ask.", "Ask twice.")
    move = '{do = "move-section", from = "a.md", to = "me.md", starts = "merging", say = "Yours."}'
    report = story.upgrade(release(2, {"a.md": f"{kept}## Three\n"}, (2, move)))
    assert {"a.md", "me.md"} <= {file["path"] for file in report["files"]}
    assert story.read("a.md") == f"{kept}## Three\n"
    assert story.read("me.md") == "# Me\n\n" + section.replace("Ask.", "Ask twice.")


def test_only_mentions_of_what_moved_are_rewritten(story):
    story.start_from("legacy/v1")
    script = "git/detect-platform.sh"
    moved = [
        f"`{p}rails/{script}`"
        for p in ("", "./", "~/.config/mosaic/", "$HOME/.config/mosaic/", "${MOSAIC_HOME}/")
    ]
    moved += [f"Run {story.home}/rails/{script}.", "Scripts are in ~/.config/mosaic/rails/git/"]
    unrelated = [
        f"guardrails/{script}",
        f"~/src/app/rails/{script}",
        "https://github.com/rails/rails and rails/rails",
        "~/.config/mosaic/rails/mine.sh",
        "The project's STANDARDS.md and guides/SETUP.md",
    ]
    story.write({"USER.md": "\r\n".join(moved + unrelated), "rails/mine.sh": "#!/bin/sh\n"})

    (file,) = (f for f in story.json("upgrade")["files"] if f["path"] == "USER.md")

    assert (
        story.read("USER.md").split("\r\n")
        == [m.replace("rails/", "tools/") for m in moved] + unrelated
    )
    assert all(f"line {number}," in file["reason"] for number in range(1, len(moved) + 1))


def test_an_unknown_script_stays_where_others_call_it(story):
    story.start_from("legacy/v1")
    story.write(
        {
            "rails/git/detect-platform.sh": "#!/bin/sh\necho ours\n",
            "USER.md": "rails/git/detect-platform.sh\n",
        }
    )
    assert items(story.json("upgrade", code=3)) == {"rails/git/detect-platform.sh": "leftover"}
    assert story.read("rails/git/detect-platform.sh") == "#!/bin/sh\necho ours\n"
    assert story.read("USER.md") == "rails/git/detect-platform.sh\n"
    assert story.has("tools/git/detect-platform.sh")


def test_a_homes_own_defaults_tell_its_rules_from_law_we_never_shipped(story):
    story.start_from("legacy/v2")
    law = "# House standards\n\n" + numbered("- Old law,")
    story.write({"defaults/STANDARDS.md": law, "STANDARDS.md": law + "- My rule.\n"})
    assert items(story.json("upgrade", code=3)) == {".review": "unreviewed"}
    assert story.read(".review/STANDARDS.md.parked").count("Old law") == 12
    assert "- My rule." not in story.read(".review/STANDARDS.md.parked")
    assert "- My rule." in story.read("policy/standards-overrides.md")
    assert "Old law" not in story.read("policy/standards-overrides.md")


@pytest.mark.parametrize(
    ("table", "cause"),
    [
        ('{do = "run", say = "x"}', "must be one of"),
        (step("move", "a.md", "../a.md"), "../a.md"),
        ('{do = "move", say = "x"}', "lacks `from`"),
    ],
)
def test_a_broken_step_is_refused(story, table, cause):
    message = story.refused(
        "init", "--source", story.release(release(2, {"a.md": DOC}, (2, table)))
    )
    assert cause in message and "law/2.toml" in message


def test_the_shipped_merge_decision_is_not_added_to_the_users_own(story):
    story.start_from("legacy/v2")
    own = "# Merge authority\n\nOnly I merge.\n"
    story.write({"policy/merge-authority.md": own})
    story.run("upgrade")
    assert story.read("policy/merge-authority.md") == own


def test_a_mention_of_a_retired_file_is_named_and_left(story):
    story.start_from("legacy/v1")
    story.write({"USER.md": (text := "See ~/.config/mosaic/guides/SCRATCHPAD.md\n")})
    assert "guides/SCRATCHPAD.md" in str(story.json("upgrade")["notes"])
    assert story.read("USER.md") == text


def test_paths_in_text_kept_from_a_parked_file_follow_the_move(story):
    story.start_from("legacy/v1")
    story.write({"STANDARDS.md": "Always run rails/git/detect-platform.sh first.\n"})
    story.run("upgrade", code=3)
    story.run("resolve", ".review/STANDARDS.md.parked", "--mine")
    assert "run tools/git/detect-platform.sh" in story.read("policy/standards-overrides.md")


@needs_both_cases
def test_a_root_file_in_other_letter_case_is_named(story):
    story.start_from("edited-standards")
    (story.home / "STANDARDS.md").rename(story.home / "standards.md")
    assert actions(story.json("upgrade"))["standards.md"] == "keep"


def test_the_old_default_does_not_join_a_merge_policy_that_the_user_wrote(story):
    story.start_from("legacy/v2")
    story.write({"policy/merge-authority.md": "Only I merge.\n"})
    story.run("upgrade")
    assert story.read("policy/merge-authority.md") == "Only I merge.\n"
    assert "coordinating agent may merge" not in story.run("compose-contract", "claude").stdout
