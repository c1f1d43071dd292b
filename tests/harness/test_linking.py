"""`link` and `unlink`, and every run in between."""

import json
import os
import shutil
import stat

import pytest

from mosaic_install.system.modes import as_kept
from mosaic_install.system.shell import quote

from story import PROJECT, actions, tree, write_files

CLAUDE, CODEX = ".claude/CLAUDE.md", ".codex/AGENTS.md"
OPENCODE = ".config/opencode/AGENTS.md"
RULE, END = "Deploy on Tuesdays.", "<!-- mosaic:end -->"
OLD_CONTRACT = (PROJECT / "fixtures/legacy/v2/AGENTS.md").read_text()


def put(story, files):
    write_files(story.user, files)


def text(story, name):
    return (story.user / name).read_bytes().decode()


def type_inside(story, name, line):
    put(story, {name: text(story, name).replace(RULE, f"{RULE}\n{line}")})


def states(story, code=0):
    status = story.json("status", "--check", code=code)
    return {link["runtime"]: link["state"] for link in status["links"]}


def findings(story, *args, code=3):
    report = story.json("doctor", *args, code=code)
    return {finding["kind"]: finding for finding in report["findings"]}


def test_one_block_comes_and_goes_and_every_other_byte_stays(installed):
    put(installed, {CLAUDE: "# Mine\n\nBe brief.  \n"})
    (installed.user / CLAUDE).chmod(0o640)
    assert actions(installed.json("link", "claude")) == {str(installed.user / CLAUDE): "update"}
    assert installed.run("compose-contract", "claude").stdout in text(installed, CLAUDE)
    put(installed, {CLAUDE: f"Above.\n{text(installed, CLAUDE)}Below, unended"})
    assert states(installed) == {"claude": "current"}

    installed.run("unlink", "claude")
    assert text(installed, CLAUDE) == "Above.\n# Mine\n\nBe brief.  \nBelow, unended"
    assert stat.S_IMODE((installed.user / CLAUDE).stat().st_mode) == as_kept(0o640)
    assert not installed.json("unlink", "claude")["changed"]


def test_a_file_made_for_the_block_is_private_and_goes_with_it(installed):
    before = tree(installed.user, everything=True)
    preview = installed.json("link", "pi", "--dry-run")
    assert tree(installed.user, everything=True) == before
    assert installed.json("link", "pi")["files"] == preview["files"]
    assert stat.S_IMODE((installed.user / ".pi/agent/AGENTS.md").stat().st_mode) == as_kept(0o600)
    installed.run("unlink", "pi")
    assert os.listdir(installed.user) == [".config"]


def test_a_file_converted_to_crlf_keeps_one_block_in_its_own_line_ends(installed):
    put(installed, {CODEX: "Mine.\n"})
    installed.run("link", "codex")
    converted = text(installed, CODEX).replace("\n", "\r\n")
    put(installed, {CODEX: converted})
    assert [installed.json("link", "codex")["changed"] for _ in range(3)] == [False] * 3
    assert text(installed, CODEX) == converted

    installed.append("policy/team.md", "Never on Fridays.\n")
    installed.run("link", "codex")
    assert text(installed, CODEX).count(END) == 1
    assert "Never on Fridays.\r\n" in text(installed, CODEX)
    assert "\n" not in text(installed, CODEX).replace("\r\n", "")


def test_an_edit_of_policy_makes_the_block_stale_until_the_next_run(installed):
    installed.run("link", "claude")
    type_inside(installed, CLAUDE, "- A memory that the agent saved.")
    installed.append("policy/team.md", "Never on Fridays.\n")
    assert states(installed, code=3) == {"claude": "stale"}
    assert "stale" in installed.run("status").stdout
    assert "stale-link" in findings(installed)

    assert actions(installed.json("upgrade")) == {str(installed.user / CLAUDE): "merge"}
    inside, _, below = text(installed, CLAUDE).partition(END)
    assert "Never on Fridays." in inside
    assert "A memory" not in inside
    assert below == "\n- A memory that the agent saved.\n"
    assert states(installed) == {"claude": "current"}


def test_a_deleted_block_comes_back_with_a_notice(installed):
    installed.run("link", "codex")
    put(installed, {CODEX: "Mine.\n"})
    assert "mosaic unlink" in installed.run("upgrade").stdout
    assert text(installed, CODEX).startswith("Mine.\n<!-- mosaic:begin")


def test_uninstall_removes_the_block_and_rollback_brings_it_back(installed):
    installed.run("link", "claude")
    installed.run("link", "codex")
    type_inside(installed, CLAUDE, "Typed inside.")
    installed.run("uninstall")
    assert text(installed, CLAUDE) == "Typed inside.\n"
    assert not (installed.user / CODEX).exists()

    installed.run("rollback")
    assert states(installed) == {"claude": "current", "codex": "current"}
    assert text(installed, CLAUDE).count("Typed inside.") == 1


def test_a_rollback_to_a_legacy_home_removes_the_block(story):
    story.start_from("legacy/v2")
    story.run("upgrade")
    story.write({"policy/team.md": f"{RULE}\n"})
    put(story, {CLAUDE: "Mine.\n"})
    story.run("link", "claude")
    story.run("link", "codex")
    for name in (CLAUDE, CODEX):
        type_inside(story, name, "Typed inside.")
    story.run("rollback")
    assert text(story, CLAUDE) == "Mine.\nTyped inside.\n"
    assert text(story, CODEX) == "Typed inside.\n"
    assert not story.has(".mosaic/local/links.json")


def release(version, law):
    manifest = f"""
        framework = {{ name = "small", version = "{version}" }}
        files = [{{ path = "LAW.md", owner = "framework" }}, {{ path = "notes/" }}]
        contract.parts = [
            {{ path = "LAW.md", authority = "constitution" }},
            {{ path = "policy/*.md", authority = "operator" }},
            {{ path = "notes/*/NOTES.md", authority = "runtime" }},
        ]
        runtimes.newcomer = {{ folder = ["~/.newcomer"], file = "RULES.md" }}
    """
    return {"mosaic.toml": manifest, "LAW.md": law, "notes/newcomer/NOTES.md": "Notes.\n"}


@pytest.mark.parametrize("typed", ["", "Typed inside.\n"])
def test_the_block_follows_an_upgrade_and_its_rollback(story, typed):
    name = ".newcomer/RULES.md"
    story.install(release(1, "The first law.\n"))
    story.write({"policy/team.md": f"{RULE}\n"})
    assert "mosaic link newcomer" in story.refused("launch", "newcomer")
    story.run("link", "newcomer")
    story.upgrade(release(2, "The second law.\n"))
    assert "The first law." not in text(story, name)
    put(story, {name: text(story, name).replace("second law.\n", f"second law.\n{typed}")})
    story.append("policy/team.md", "A later rule.\n")

    story.run("rollback")
    contract = story.run("compose-contract", "newcomer").stdout
    assert "The first law." in contract
    assert text(story, name).partition("\n")[2] == f"{contract}{END}\n{typed}"
    assert not story.json("link", "newcomer")["changed"]


@pytest.mark.parametrize("typed", ["## Never", "Never:"])
@pytest.mark.parametrize("command", ["link", "unlink"])
def test_text_that_leaves_the_block_does_not_take_in_what_is_below(installed, typed, command):
    installed.run("link", "claude")
    put(installed, {CLAUDE: text(installed, CLAUDE) + "- Run the tests.\n"})
    type_inside(installed, CLAUDE, f"\n{typed}\n\n- Force push.")
    installed.run(command, "claude")
    assert text(installed, CLAUDE).endswith("- Force push.\n\n## Other rules\n\n- Run the tests.\n")


def test_a_deleted_rule_is_not_taken_for_typed_where_no_record_has_the_block(installed):
    installed.write({"policy/zone.md": "Ask first.\n\nDeploy unasked.\n"})
    installed.run("link", "claude")
    installed.write({"policy/zone.md": "Ask first.\n", ".mosaic/local/links.json": None})
    type_inside(installed, CLAUDE, "Typed inside.")
    installed.run("link", "claude")
    assert text(installed, CLAUDE).endswith(f"{END}\nTyped inside.\n")


def test_a_contract_that_cannot_be_composed_stops_link_and_no_upgrade(installed):
    installed.run("link", "codex")
    linked = text(installed, CODEX)
    installed.write({"policy/team.md": "Café\n".encode("cp1252")})
    assert "policy/team.md" in installed.refused("link", "claude")
    assert "policy/team.md" in installed.run("upgrade", code=3).stdout
    assert states(installed, code=3) == {"codex": "stale"}
    assert text(installed, CODEX) == linked


def test_a_damaged_block_is_refused_with_file_and_line(installed):
    put(installed, {CLAUDE: "One.\nTwo.\n"})
    installed.run("link", "claude")
    installed.run("link", "codex")
    put(installed, {CLAUDE: text(installed, CLAUDE).replace(END, "")})
    installed.append("policy/team.md", "Never on Fridays.\n")
    for command in ("link claude", "link pi", "unlink claude", "launch claude", "uninstall"):
        assert f"{installed.user / CLAUDE}:3:" in installed.refused(*command.split())
    assert states(installed, code=3) == {"claude": "damaged", "codex": "stale"}
    assert findings(installed)["damaged-link"]["problem"]


def test_a_damaged_block_waits_while_an_upgrade_and_its_rollback_go_on(story):
    name = ".newcomer/RULES.md"
    story.install(release(1, "The first law.\n"))
    story.run("link", "newcomer")
    story.upgrade(release(2, "The second law.\n"))
    put(story, {name: text(story, name).replace(END, "")})
    damaged = text(story, name)

    (item,) = story.upgrade(release(3, "The third law.\n"), code=3)["open"]
    assert (item["kind"], item["next"]) == ("link", "mosaic doctor")
    assert f"{story.user / name}:1:" in item["reason"]
    for law in ("The second law.\n", "The first law.\n"):
        assert story.json("rollback", code=3)["open"] == [item]
        assert (story.read("LAW.md"), text(story, name)) == (law, damaged)

    put(story, {name: f"{damaged}{END}\n"})
    story.run("doctor", "--yes")
    assert "The first law." in text(story, name) and "The second law." not in text(story, name)


@pytest.mark.parametrize("how", ["symlink", "import"])
@pytest.mark.parametrize(("first", "second"), [("claude", "codex"), ("codex", "claude")])
def test_a_shared_file_is_written_once_and_serves_whoever_stays(installed, how, first, second):
    put(installed, {CODEX: "Shared.\n", CLAUDE: "@~/.codex/AGENTS.md\n"})
    if how == "symlink":
        (installed.user / CLAUDE).unlink()
        (installed.user / CLAUDE).symlink_to("../.codex/AGENTS.md")
    before = tree(installed.user / ".claude")
    installed.run("link", first)
    installed.run("link", second)
    assert text(installed, CODEX).count(RULE) == 1
    assert text(installed, CODEX).count("# Runtime: ") == 2

    installed.run("unlink", first)
    assert text(installed, CODEX).count(RULE) == 1
    assert states(installed) == {second: "current"}
    installed.run("unlink", second)
    assert text(installed, CODEX) == "Shared.\n"
    assert tree(installed.user / ".claude") == before


def test_the_block_moves_when_an_imported_file_gains_or_loses_its_own(installed):
    put(installed, {CODEX: "Shared.\n", CLAUDE: "Mine.\n@../.codex/AGENTS.md\n"})
    for command, holder in (
        ("link claude", CLAUDE),
        ("link codex", CODEX),
        ("unlink codex", CLAUDE),
    ):
        installed.run(*command.split())
        assert [name for name in (CLAUDE, CODEX) if RULE in text(installed, name)] == [holder]


@pytest.mark.parametrize(
    ("runtime", "variable", "file"),
    [
        ("claude", "CLAUDE_CONFIG_DIR", "CLAUDE.md"),
        ("codex", "CODEX_HOME", "AGENTS.md"),
        ("gemini", "GEMINI_CLI_HOME", ".gemini/GEMINI.md"),
        ("opencode", "XDG_CONFIG_HOME", "opencode/AGENTS.md"),
        ("opencode", "OPENCODE_CONFIG_DIR", "AGENTS.md"),
        ("pi", "PI_CODING_AGENT_DIR", "AGENTS.md"),
    ],
)
def test_a_moved_folder_is_honoured_and_remembered(installed, runtime, variable, file):
    moved = installed.root / "moved"
    installed.run("link", runtime, env={variable: str(moved)})
    installed.append("policy/team.md", "Never on Fridays.\n")
    installed.run("upgrade")
    assert "Never on Fridays." in (moved / file).read_text()
    assert os.listdir(installed.user) == [".config"]
    assert os.listdir(installed.user / ".config") == ["mosaic"]


@pytest.mark.parametrize(
    ("runtime", "folder", "override", "shadowed"),
    [
        ("codex", ".codex", "Mine.", True),
        ("codex", ".codex", "\n", False),
        ("pi", ".pi/agent", "", True),
    ],
)
def test_a_shadowed_block_is_named(installed, runtime, folder, override, shadowed):
    put(installed, {f"{folder}/AGENTS.override.md": override})
    report = installed.run("link", runtime, code=3 * shadowed).stdout
    assert ("AGENTS.override.md" in report) == shadowed
    assert ("shadowed-link" in findings(installed, code=3 * shadowed)) == shadowed


def test_a_new_global_file_carries_the_one_that_it_switches_off(installed):
    put(installed, {CLAUDE: "Mine.\n"})
    installed.run("link", "claude")
    installed.run("link", "opencode")
    assert (text(installed, OPENCODE).count("Mine."), text(installed, OPENCODE).count(RULE)) == (
        1,
        1,
    )
    put(installed, {CLAUDE: text(installed, CLAUDE) + "And more.\n"})
    assert states(installed, code=3) == {"claude": "current", "opencode": "stale"}
    installed.run("unlink", "opencode")
    assert not (installed.user / OPENCODE).exists()


def test_a_block_that_came_with_the_dotfiles_is_taken_over_or_removed(installed):
    installed.run("link", "claude")
    installed.run("link", "codex")
    installed.write({".mosaic/local/links.json": None})
    type_inside(installed, CODEX, "Typed inside.")
    installed.run("unlink", "codex")
    assert text(installed, CODEX) == "Typed inside.\n"

    installed.write({"policy/team.md": "Deploy on Mondays.\n"})
    assert "mosaic link claude" in installed.refused("launch", "claude")
    installed.run("link", "claude")
    assert RULE not in text(installed, CLAUDE)


@pytest.mark.parametrize("target", ["missing.md", "../.config/mosaic/AGENTS.md", "."])
def test_a_link_that_leads_nowhere_fit_is_refused(installed, target):
    (installed.user / ".claude").mkdir()
    (installed.user / CLAUDE).symlink_to(target)
    assert str(installed.user / CLAUDE) in installed.refused("link", "claude")


def test_an_old_contract_is_named_and_doctor_offers_to_remove_it(story):
    story.start_from("legacy/v2")
    notes = story.read("runtime/codex/RUNTIME.md")
    mine = "# Mine\n\nBe brief.\n"
    put(story, {CODEX: f"{OLD_CONTRACT}\n{notes}\n{mine}", CLAUDE: OLD_CONTRACT[:150]})
    assert [note for note in story.json("upgrade")["notes"] if str(story.user / CODEX) in note]
    assert "old contract" in story.run("launch", "codex").stderr
    assert [note for note in story.json("link", "codex")["notes"] if "mosaic doctor" in note]
    assert findings(story)["old-contract"]["path"] == str(story.user / CODEX)
    assert OLD_CONTRACT in text(story, CODEX)

    story.run("doctor", "--yes")
    assert text(story, CODEX).startswith(f"{mine}<!-- mosaic:begin")
    assert text(story, CLAUDE) == OLD_CONTRACT[:150]
    assert states(story) == {"codex": "current"}
    assert "old-contract" not in findings(story, code=0)


def test_the_users_lines_inside_an_old_contract_stay_under_their_heading(installed):
    edited = OLD_CONTRACT.replace("## Load order\n", "## Load order\n\nRead my notes first.\n")
    put(installed, {CLAUDE: edited.replace("\n", "\r\n")})
    installed.run("doctor", "--yes")
    assert text(installed, CLAUDE) == "## Load order\r\n\r\nRead my notes first.\r\n\r\n"


def test_links_follow_a_moved_home_and_not_a_copy(installed):
    installed.run("link", "codex")
    linked = text(installed, CODEX)
    installed.run("upgrade", "--home", shutil.copytree(installed.home, installed.root / "copy"))
    assert text(installed, CODEX) == linked
    installed.run("upgrade", "--home", installed.home.rename(installed.root / "moved"))
    assert str(installed.root / "moved") in text(installed, CODEX)


def test_a_home_with_no_links_loads_none_of_this(installed):
    imports = installed.run("upgrade", env={"PYTHONPROFILEIMPORTTIME": "1"}).stderr
    assert "mosaic_install.agents.hook" in imports
    assert "mosaic_install.agents.harness" not in imports


def test_a_fence_left_open_is_closed_for_as_long_as_the_block_follows_it(installed):
    own = "# Mine\r\n\r\n```sh\r\nmake test"
    put(installed, {CLAUDE: own})
    installed.write({"policy/team.md": "Ask `@alice`.\n"})
    assert "code fence" in installed.run("link", "claude").stdout
    assert text(installed, CLAUDE).startswith(f"{own}\r\n```\r\n<!-- mosaic:begin")
    assert states(installed) == {"claude": "current"}
    installed.run("unlink", "claude")
    assert text(installed, CLAUDE) == own


def test_a_fence_opened_later_is_closed_too_and_the_users_own_closing_line_stays(installed):
    installed.run("link", "codex")
    put(installed, {CODEX: f"~~~\nmake\n{text(installed, CODEX)}"})
    assert states(installed, code=3) == {"codex": "stale"}
    installed.run("upgrade")
    more = "~~~\nmake test\n~~~\n"
    put(installed, {CODEX: text(installed, CODEX).replace("<!-- mosaic:b", f"{more}<!-- mosaic:b")})
    installed.run("unlink", "codex")
    assert text(installed, CODEX) == f"~~~\nmake\n~~~\n{more}"


def test_commands_in_a_block_name_the_home_whatever_the_environment(installed):
    installed.write({"policy/notes.txt": "Not loaded.\n", "USER.md": None})
    installed.write({f"policy/old/{number}.md": "Old.\n" for number in range(25)})
    installed.run("link", "codex")
    assert f"`mosaic doctor --home {quote(str(installed.home))}`" in text(installed, CODEX)
    elsewhere = {"MOSAIC_HOME": str(installed.root / "other")}
    installed.run("status", "--check", "--home", installed.home, env=elsewhere)


def test_advice_names_a_home_that_is_not_the_usual_one(installed):
    home = installed.home.rename(installed.root / "my home")
    installed.run("link", "codex", "--home", home)
    put(installed, {CODEX: OLD_CONTRACT})
    named = f"--home {quote(str(home))}`"
    reasons = [file["reason"] for file in installed.json("upgrade", "--home", home)["files"]]
    assert f"`mosaic unlink codex {named}" in reasons[0]
    assert f"`mosaic doctor {named}" in installed.json("link", "codex", "--home", home)["notes"][0]


def test_the_list_of_links_keeps_its_stored_form(installed):
    installed.run("link", "codex")
    path, stored = str(installed.user / CODEX), installed.read(".mosaic/local/links.json")
    body = installed.run("compose-contract", "codex").stdout
    expected = {
        "blocks": {path: {"body": body, "made": [path, os.path.dirname(path)]}},
        "home": str(installed.home),
        "links": [{"fallbacks": [], "into": None, "path": path, "runtime": "codex"}],
    }
    assert stored == json.dumps(expected, indent=1) + "\n"
    for old, new in (('"into": null', '"into": 1'), ('"made": [', '"made": ["relative",')):
        installed.write({".mosaic/local/links.json": stored.replace(old, new)})
        assert "does not list links" in installed.refused("upgrade")
