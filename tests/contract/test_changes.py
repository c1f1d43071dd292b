"""The section "What changes for your agents"."""

import shutil

import pytest

from story import PROJECT, Story, manifest

STANDARDS = "constitution/STANDARDS.md"
TIMING = {"PYTHONPROFILEIMPORTTIME": "1"}


def texts(rules):
    return [rule["text"] for rule in rules]


def counts(agents):
    return tuple(len(agents[key]) for key in ("leave", "arrive", "change"))


def test_an_upgrade_says_what_leaves_arrives_and_changes_and_its_rollback_the_reverse(
    story, next_release
):
    story.write({"policy/a.md": "- test-coverage: 85\n"})
    source = next_release(
        {
            STANDARDS: ("| floor | 80 |", "| floor | 90 |"),
            "constitution/guides/INCIDENTS.md": ("\n## ", "\nPage the owner.\n\n## "),
            "constitution/CONSTITUTION.md": ("Two clauses say how to ask.", ""),
        }
    )
    preview = story.json("upgrade", "--source", source, "--dry-run")["agents"]
    assert texts(preview["leave"]) == ["Two clauses say how to ask."]
    assert {(r["text"], r["on_demand"]) for r in preview["arrive"]} == {("Page the owner.", True)}
    states = {each["after"]["path"]: each["after"]["state"] for each in preview["change"]}
    assert states == {STANDARDS: "binds", "policy/a.md": "void"}
    assert {"name": "test-coverage", "before": "85", "after": "90"} in preview["settings"]

    short = story.run("upgrade", "--source", source, "--dry-run").stdout
    assert "Rules: 1 leave, " in short and "Settings: test-coverage 85 -> 90." in short
    full = story.run("upgrade", "--source", source, "--dry-run", "--diff").stdout
    assert "was: | test-coverage | floor | 80 |" in full and "fix-attempts 3, as before" in full
    assert story.json("upgrade", "--source", source)["agents"] == preview
    back = story.json("rollback")["agents"]
    assert (back["leave"], back["arrive"]) == (preview["arrive"], preview["leave"])


@pytest.mark.parametrize(
    ("new", "expected"),
    [
        ("Never:\n\n1. Push to\n   main.\n2. Skip the tests.\n", None),
        ("Never:\n\n- Skip the tests.\n- Push to main.\n", None),
        ("Always:\n\n- Push to main.\n- Skip the tests.\n", (0, 0, 2)),
        ("Never:\n\n- Push to main on Fridays.\n- Skip the tests.\n", (0, 0, 1)),
        ("Never:\n\n- Push to main.\n- Delete a branch.\n", (1, 1, 0)),
    ],
)
def test_a_rule_is_its_words_and_its_lead_in_and_not_its_layout(tmp_path, new, expected):
    story = Story(tmp_path)
    parts = '[contract]\nparts = [{ path = "LAW.md", authority = "constitution" }]\n'
    toml = manifest({"path": "LAW.md", "owner": "framework"}, extra=parts)
    first = story.install(
        {"mosaic.toml": toml, "LAW.md": "Never:\n\n- Push to main.\n- Skip the tests.\n"}
    )
    assert counts(first["agents"]) == (0, 2, 0)
    agents = story.upgrade({"mosaic.toml": toml, "LAW.md": new}).get("agents")
    assert (agents and counts(agents)) == expected


def test_every_command_that_changes_the_rules_says_so(story):
    added = story.json("rules", "add", "Typos", "--decision", "Fix them.")["agents"]
    assert texts(added["arrive"]) == ["Rule 1 — Typos. Decision: Fix them."]
    story.append(STANDARDS, "\n- Indent with tabs.\n")
    assert "agents" not in story.json("upgrade", "--dry-run")  # lifting keeps it as it is
    restored = story.json("restore", STANDARDS, code=None)["agents"]
    assert "Indent with tabs." in texts(restored["leave"] + restored["unreviewed"])
    gone = story.json("uninstall", code=None)["agents"]
    assert counts(gone)[0] > 100 and counts(gone)[1:] == (0, 0)


def test_before_a_migration_agents_had_the_old_layouts_files(tmp_path):
    story = Story(tmp_path)
    story.start_from("legacy/v2")
    story.append("AGENTS.md", "\n## Ours\n\n- Never touch the ledger.\n")
    agents = story.json("upgrade")["agents"]
    left = {rule["path"]: rule["on_demand"] for rule in agents["leave"]}
    assert (left["AGENTS.md"], left["guides/SCRATCHPAD.md"]) == (False, True)
    assert not {"USER.md", "SOUL.md", "defaults/AGENTS.md"} & set(left)
    assert "ledger" not in str(agents)
    back = story.json("rollback")["agents"]
    assert set(texts(back["arrive"])) >= set(texts(agents["leave"]))


def test_legacy_text_that_no_release_explains_stays_in_force_until_it_is_dropped(tmp_path):
    story = Story(tmp_path)
    rules = {"AGENTS.md": "Run the queue check.", "guides/LAB.md": "Never reboot the NAS."}
    story.write({path: f"# Old\n\n## Gates\n\n1. {rule}\n" for path, rule in rules.items()})
    story.write({".framework-version": "2\n", "SOUL.md": "Be brief.\n", "USER.md": "Nights.\n"})
    agents = story.json("upgrade", code=3)["agents"]
    assert (agents["leave"], agents["change"]) == ([], [])
    staying = {rule["text"]: rule["on_demand"] for rule in agents["unreviewed"]}
    assert staying == {"Run the queue check.": False, "Never reboot the NAS.": True}
    contract = story.run("compose-contract", "pi", "--mode", "max").stdout
    assert all(rule in contract for rule in staying)
    dropped = story.json("resolve", "--all", "--new", code=None)["agents"]
    contract = story.run("compose-contract", "pi", "--mode", "max").stdout
    assert texts(dropped["leave"]) == [rule for rule in staying if rule not in contract] != []


def test_a_contract_that_cannot_be_composed_is_not_taken_for_an_empty_one(story):
    story.write({STANDARDS: None})
    agents = story.json("restore", STANDARDS)["agents"]
    assert counts(agents) == (0, 0, 0) and "before this run" in agents["error"]


def test_a_run_that_leaves_the_contract_alone_loads_none_of_this(story):
    story.run("upgrade")
    for command in (["upgrade"], ["link", "pi"]):
        done = story.run(*command, env=TIMING)
        assert "agents.hook" in done.stderr and "agents.changes" not in done.stderr


def test_a_home_without_a_record_had_the_settings_that_its_files_give(tmp_path):
    story = Story(tmp_path / "old")
    story.run("init", "--source", PROJECT / "framework/history/3.0.0")
    story.write({"policy/team.md": "- test-coverage: 90\n"})
    recorded = story.json("upgrade", "--source", PROJECT / "framework", "--dry-run")["agents"]
    shutil.rmtree(story.home / ".mosaic")
    assert "ettings:" not in story.run("upgrade", "--dry-run").stdout
    adopted = story.json("upgrade")["agents"]
    assert adopted["settings"] == recorded["settings"]
    assert {"name": "test-coverage", "before": "90", "after": "90"} in adopted["settings"]
    assert story.json("rollback")["agents"]["settings"] == recorded["settings"]

    story.replace("constitution/STANDARDS.md", "| floor |", "| flor |")
    assert story.json("upgrade", "--dry-run", code=None)["agents"]["leave"]


def test_a_run_that_brings_no_release_lists_no_unchanged_setting(story):
    story.run("init")
    story.write({"SOUL.md": None})
    said = story.run("restore", "SOUL.md", "--verbose").stdout
    assert "What changes for your agents" in said and "as before" not in said
