"""status, diff, doctor, restore, uninstall, and what people and scripts read."""

import os
import subprocess

import pytest

from story import MOSAIC, actions, items, numbered
from systems import needs_unix_processes, open_terminal

DOC = numbered("doc")


def test_the_legacy_story(story):
    story.start_from("customised")
    before = story.tree()
    assert max(map(len, story.run("upgrade", "--dry-run").stdout.splitlines())) < 80
    preview = story.run("upgrade", "--dry-run", "--verbose").stdout
    assert preview.index("Your edits") < preview.index("Other files")

    report = story.json("upgrade")
    assert report["snapshot"] == ".backup-v1"
    assert all(file["path"] in preview for file in report["files"])
    contract = story.run("compose-contract", "claude").stdout
    assert "[gate.review]" in contract and "Never deploy on a Friday afternoon." in contract

    story.run("rollback")
    assert story.tree() == before


def test_init_asks_at_a_terminal(story):
    keyboard, terminal = open_terminal()
    os.write(keyboard, b"Robin\n" + b"\n" * 20)
    ends = dict.fromkeys(("stdin", "stdout", "stderr"), terminal)
    subprocess.run([MOSAIC, "init"], env=story.env, check=True, timeout=60, **ends)
    assert b"What is the agent called?" in os.read(keyboard, 4096)
    assert "Robin" in story.read("SOUL.md")


def test_the_home_is_found_in_order(story):
    xdg = dict.fromkeys(
        ("XDG_CONFIG_HOME", "WIN_PD_OVERRIDE_LOCAL_APPDATA"), str(story.root / "xdg")
    )
    story.run("init", env=xdg)
    assert story.json("status", env=xdg)["home"] == str(story.root / "xdg/mosaic")
    story.run("init")
    assert story.json("status", env=xdg)["home"] == str(story.home)
    named = {"MOSAIC_HOME": str(story.root / "xdg/mosaic")}
    assert story.json("status", env=named)["home"] == named["MOSAIC_HOME"]
    assert story.json("status", "--home", story.home, env=named)["home"] == str(story.home)


def test_status_check_fails_when_behind_or_when_law_is_edited(story):
    story.start_from("legacy/v2")
    assert story.json("status")["behind"]
    story.run("status", "--check", code=3)
    story.run("upgrade")
    story.append("TOOLS.md", "mine\n")
    assert story.run("status", "--check", "--quiet").stdout == ""
    story.append("AGENTS.md", "\nMine.\n")
    edited = story.json("status", "--check", code=3)["edited"]
    assert {"path": "AGENTS.md", "owner": "framework", "change": "modified"} in edited


def test_status_sees_a_changed_source_and_doctor_does_not_install_it(story):
    source = story.release({"a.md": DOC})
    story.run("init", "--source", source)
    (source / "a.md").write_bytes(b"new\n")
    story.run("status", "--check", code=3)
    assert [f["kind"] for f in story.json("doctor", "--yes")["findings"]] == ["behind"]
    assert story.read("a.md") == DOC


def test_doctor_repairs_only_when_told_to(story):
    story.run("init")
    fresh = story.tree()
    story.write({"constitution/CONSTITUTION.md": None})
    assert "doctor --yes" in story.run("doctor", code=3).stdout
    assert not story.has("constitution/CONSTITUTION.md")
    story.run("doctor", "--yes")
    assert story.tree() == fresh


def test_diffs_are_patches_that_git_applies(story):
    story.install({"a.md": DOC, "b.md": "gone\n"})
    source = story.release({"a.md": numbered("doc", l3="new"), "c.md": "no newline"})
    patch = story.json("upgrade", "--source", source, "--dry-run", "--diff")["diff"]
    subprocess.run(["git", "apply"], cwd=story.home, input=patch.encode(), check=True)
    assert story.tree() == {name: node for name, node in story.tree().items() if name != "b.md"}
    assert (story.read("a.md"), story.read("c.md")) == (numbered("doc", l3="new"), "no newline")
    assert "-doc line 3\n+new\n" in story.run("diff", "a.md").stdout
    assert "gone" not in story.run("diff", "a.md").stdout


def test_restore_discards_edits_and_can_be_undone(story):
    story.run("init")
    fresh = story.tree()
    story.append("TOOLS.md", "mine\n")
    edited = story.tree()
    assert "Did you mean TOOLS.md?" in story.refused("restore", "tools.md")
    snapshot = story.json("restore", "TOOLS.md")["snapshot"]
    assert story.tree() == fresh
    story.run("rollback", snapshot)
    assert story.tree() == edited


def test_uninstall_leaves_what_is_the_users(story):
    story.run("init")
    story.append("TOOLS.md", "mine\n")
    story.write({"tools/mine.sh": "x", "memory/notes.md": "y"})
    before = story.tree()
    assert actions(story.json("uninstall"))["TOOLS.md"] == "keep"
    assert list(story.tree()) == ["TOOLS.md", "memory", "memory/notes.md", "tools", "tools/mine.sh"]
    story.run("rollback")
    assert story.tree() == before


@pytest.mark.parametrize(
    ("choice", "left"),
    [(["--mine"], ["AGENTS.md"]), (["--new"], []), (["--into", "old.md"], ["old.md"])],
)
def test_a_parked_file_can_be_resolved_after_uninstall(story, choice, left):
    story.run("init")
    story.write({"AGENTS.md": "All mine.\n"})
    story.run("upgrade", code=3)
    [item] = story.json("uninstall", code=3)["open"]
    words = item["next"].split()[1:]
    assert items(story.json(*words, code=3)) == {item["path"]: "parked"}
    story.run(*words, *choice)
    assert not story.has(item["path"])
    assert [name for name in story.tree() if not name.startswith(".review")] == left
    assert all("All mine." in story.read(name) for name in left)
    story.run("rollback", story.json("history")["entries"][0]["snapshot"], code=3)
    assert story.read(item["path"]) == "All mine.\n"


def test_quiet_prints_only_what_needs_the_user(story):
    assert story.run("init", "--quiet", "--home", "other").stdout == ""
    story.start_from("tools-conflicts")
    printed = story.run("upgrade", "--quiet", code=3).stdout
    assert "mosaic resolve TOOLS.md" in printed and "STANDARDS" not in printed


def test_help_groups_the_commands_and_a_typo_gets_a_suggestion(story):
    printed = story.run("--help").stdout
    assert "Settle and undo:" in printed and "mosaic upgrade --dry-run" in printed
    assert "Did you mean 'upgrade'?" in story.run("upgarde", code=2).stderr


@needs_unix_processes
def test_a_finished_run_does_not_fail_with_its_report(story):
    story.start_from("legacy/v2")
    reader, writer = os.pipe()
    os.close(reader)
    piped = {"capture_output": False, "stdout": writer, "stderr": subprocess.PIPE}
    assert story.run("upgrade", **piped).stderr == ""
    assert story.has("constitution")
    assert story.run("rollback", "--json", **piped).stderr == ""
    os.close(writer)
    story.run("upgrade", preexec_fn=lambda: os.close(1))
    assert story.has("constitution")


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs a device that is always full")
def test_a_report_that_cannot_be_saved_fails_only_a_run_that_changed_nothing(story):
    story.start_from("legacy/v2")
    with open("/dev/full", "w") as full:
        how = {"capture_output": False, "stdout": full, "stderr": subprocess.PIPE}
        assert story.run("upgrade", "--dry-run", code=1, **how).stderr.count("\n") == 1
        assert "Done, but" in story.run("upgrade", **how).stderr


def test_doctor_names_a_retired_file_once_and_lets_it_be(story):
    story.start_from("legacy/v2")
    story.append("guides/SCRATCHPAD.md", "\nMine.\n")
    assert items(story.json("upgrade", code=3)) == {"guides/SCRATCHPAD.md": "retired"}
    assert story.json("doctor", code=3)["findings"] == []
    story.run("resolve", "guides/SCRATCHPAD.md", "--mine")
    findings = story.json("doctor")["findings"]
    assert [(f["kind"], f["path"]) for f in findings] == [("unread", "guides/SCRATCHPAD.md")]


def test_doctor_names_files_that_miss_a_managed_name_by_letter_case(story):
    story.run("init")
    if story.has("tools.md"):
        pytest.skip("this volume ignores letter case")
    story.write({"tools.md": "a\n", "standards.md": "b\n", "soul.md": "c\n", "SOUL.md": None})
    findings = story.json("doctor")["findings"]
    assert {f["path"] for f in findings if f["kind"] == "letter-case"} == {
        "tools.md",
        "standards.md",
    }


@pytest.mark.parametrize("start", ["current", "legacy/v2"])
def test_init_after_uninstall_installs_everything_again(story, start):
    story.start_from(start)
    story.run("upgrade")
    story.append("SOUL.md", "Be brief.\n")
    story.run("uninstall")
    report = story.json("init")
    assert actions(report)["TOOLS.md"] == "add"
    assert story.read("SOUL.md").endswith("Be brief.\n")
    assert not any("legacy" in note for note in report["notes"])
    assert not any("missing" in file["reason"] for file in report["files"])


def test_an_emptied_framework_file_is_reported_briefly(story):
    story.run("init")
    story.write({"constitution/CONSTITUTION.md": ""})
    (file,) = story.json("upgrade")["files"]
    assert file["reason"].endswith(" more.") and len(file["reason"]) < 1000


def test_restore_names_the_file_that_was_waiting_to_move(story):
    story.install({"old.md": DOC, "other.md": "x\n"})
    story.write({"old.md": DOC + "mine\n", "new.md": "taken\n"})
    story.upgrade({"new.md": DOC, "other.md": "x\n"}, code=3)
    assert actions(story.json("restore", "new.md")) == {"new.md": "update", "old.md": "keep"}
