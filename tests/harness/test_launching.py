"""`launch`, against fake harnesses that print how they were started."""

import json
import os
import signal
import stat
import subprocess
import tomllib
from pathlib import Path

import pytest

from mosaic_install.system.modes import as_kept

from story import MOSAIC, tree, write_files
from systems import needs_unix_processes, open_terminal

RULE = "Deploy on Tuesdays."


def launch(story, runtime, *args, **how):
    return json.loads(story.run("launch", runtime, "--", *args, **how).stdout)


def after(started, option):
    return started["args"][started["args"].index(option) + 1]


def handed(story, runtime, started):
    """The file that holds the contract, and the text that the harness finds in it."""
    if runtime == "codex":
        path = story.user / ".codex" / f"{after(started, '--profile')}.config.toml"
        return path, tomllib.loads(path.read_text())["developer_instructions"]
    if runtime == "opencode":
        path = Path(json.loads(started["env"]["OPENCODE_CONFIG_CONTENT"])["instructions"][0])
    elif runtime == "copilot":
        folders = started["env"]["COPILOT_CUSTOM_INSTRUCTIONS_DIRS"]
        path = Path(folders.partition(",")[0], "mosaic.instructions.md")
    elif runtime == "gemini":
        path = Path(after(started, "--include-directories"), "GEMINI.md")
    else:
        path = Path(after(started, "--append-system-prompt" + "-file" * (runtime == "claude")))
    return path, path.read_text()


@pytest.mark.parametrize("runtime", ["claude", "codex", "copilot", "gemini", "opencode", "pi"])
def test_the_harness_gets_the_contract_and_the_arguments_and_gives_the_exit_code(
    installed, runtime
):
    installed.append("policy/team.md", 'Say "café" 🚀 \\n \x7f $(touch x) {file}\n')
    before = installed.tree(everything=True)
    args = ["--json", "--home", "two words", "", "$(touch x)", "--", "-p"]
    started = launch(installed, runtime, *args, env={"FAKE_EXIT": "7"}, code=7)
    path, text = handed(installed, runtime, started)
    assert text == installed.run("compose-contract", runtime).stdout
    assert started["args"][-len(args) :] == args
    assert RULE not in json.dumps(started)
    assert stat.S_IMODE(path.stat().st_mode) == as_kept(0o600)
    assert installed.tree(everything=True) == before

    files = tree(installed.user).keys()
    installed.append("policy/team.md", "Never on Fridays.\n")
    assert "Fridays" in handed(installed, runtime, launch(installed, runtime))[1]
    assert tree(installed.user).keys() == files


@needs_unix_processes
def test_mosaic_becomes_the_harness_so_signals_reach_it(installed):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    command = [MOSAIC, "launch", "pi", "--", "--wait"]
    with subprocess.Popen(command, env=installed.env, cwd=installed.root, **pipes) as process:
        assert json.loads(process.stdout.readline())["pid"] == process.pid
        process.send_signal(signal.SIGTERM)
        assert process.wait(60) == 42


def test_a_dry_run_starts_and_writes_nothing(installed):
    before = tree(installed.user, everything=True)
    assert installed.json("launch", "codex", "--dry-run")["command"][1] == "--profile"
    assert tree(installed.user, everything=True) == before


def test_what_cannot_be_launched_whole_is_refused(installed):
    assert "no `claude` on your PATH" in installed.refused(
        "launch", "claude", env={"PATH": "/none"}
    )
    assert "claude, codex, copilot, gemini, opencode, pi" in installed.refused("launch", "newcomer")
    assert "mine.md" in installed.refused(
        "launch", "claude", "--", "--append-system-prompt-file=mine.md"
    )
    broken = {"OPENCODE_CONFIG_CONTENT": "{"}
    assert "OPENCODE_CONFIG_CONTENT" in installed.refused("launch", "opencode", env=broken)
    assert "mosaic link codex" in installed.refused("launch", "codex", "--", "--ignore-user-config")
    installed.write({"USER.md": "Café\n".encode("cp1252")})
    assert "USER.md" in installed.refused("launch", "pi")


def test_a_subcommand_that_starts_no_session_is_passed_on_alone(installed):
    assert launch(installed, "pi", "install", "x")["args"] == ["install", "x"]


def test_resuming_with_the_old_contract_is_named(installed):
    assert "mosaic link codex" in installed.run("launch", "codex", "--", "resume").stderr
    installed.run("link", "codex")
    assert not installed.run("launch", "codex", "--", "resume").stderr


def test_a_linked_harness_gets_a_fresh_block_and_no_second_copy(installed):
    installed.run("link", "claude")
    installed.append("policy/team.md", "Never on Fridays.\n")
    assert launch(installed, "claude", "hi")["args"] == ["hi"]
    assert "Fridays" in (installed.user / ".claude/CLAUDE.md").read_text()
    assert RULE in handed(installed, "claude", launch(installed, "claude", "--bare"))[1]

    # With no global file of its own, OpenCode reads Claude's.
    _, notes = handed(installed, "opencode", launch(installed, "opencode"))
    assert ("# Runtime: OpenCode" in notes, RULE in notes) == (True, False)
    started = launch(installed, "opencode", env={"OPENCODE_DISABLE_CLAUDE_CODE_PROMPT": "1"})
    assert RULE in handed(installed, "opencode", started)[1]


def test_a_projects_reasoning_framework_is_launched_and_never_linked(installed):
    shipped = installed.read("constitution/frameworks/architect.md")
    local = shipped.replace("Name the forces", "Name our forces")
    write_files(installed.root, {".mosaic/frameworks/architect.md": local})
    installed.write({"SOUL.md": "---\nframework: architect\n---\n# Persona\n"})
    assert "Name our forces" in handed(installed, "pi", launch(installed, "pi"))[1]

    installed.run("link", "pi")
    assert "Name the forces" in (installed.user / ".pi/agent/AGENTS.md").read_text()
    _, extra = handed(installed, "pi", launch(installed, "pi"))
    assert ("Name our forces" in extra, RULE in extra) == (True, False)


def test_a_link_that_the_harness_will_not_read_does_not_count(installed):
    installed.run("link", "pi")
    assert RULE in handed(installed, "pi", launch(installed, "pi", "--agent-dir", "other"))[1]
    write_files(installed.user, {".pi/agent/AGENTS.override.md": "Mine."})
    assert RULE in handed(installed, "pi", launch(installed, "pi"))[1]


def test_the_users_own_file_for_claude_follows_the_contract(installed):
    paths = []
    for name in ("one", "two"):
        write_files(installed.root, {name: f"Mine, {name}."})
        started = launch(installed, "claude", "--append-system-prompt-file", name)
        path, text = handed(installed, "claude", started)
        assert RULE in text
        assert text.endswith(f"\nMine, {name}.")
        assert started["args"].count("--append-system-prompt-file") == 1
        os.utime(path, (0, 0))
        paths.append(path)
    assert [path.exists() for path in paths] == [False, True]


def test_codex_keeps_the_users_instructions_and_what_it_saved_in_the_profile(installed):
    settings = '\ufeffdeveloper_instructions = "Mine."\r\n'
    write_files(installed.user, {".codex/config.toml": settings})
    path, text = handed(installed, "codex", launch(installed, "codex", cwd=installed.user))
    assert text.endswith("\nMine.")
    path.write_text(path.read_text() + 'model = "chosen"\n')
    launch(installed, "codex")
    assert tomllib.loads(path.read_text()) == {"developer_instructions": text, "model": "chosen"}


@pytest.mark.parametrize(
    ("args", "theirs"),
    [(["-p", "work"], "Two\nlines."), (["--profile=work", "-c", "developer_instructions=X"], "X")],
)
def test_codex_gets_a_copy_of_the_users_profile_and_no_text_in_its_arguments(
    installed, args, theirs
):
    profile = (
        'developer_instructions = """Two\nlines."""\nwhen = 2020-01-02T03:04:05Z\n'
        '[a."b.c"]\non = true\nratio = 0.5\n[[list]]\nwords = ["é", 1]\n'
    )
    write_files(installed.user, {".codex/work.config.toml": profile})
    started = launch(installed, "codex", *args, "hi")
    path, text = handed(installed, "codex", started)
    assert started["args"] == ["--profile", path.name.partition(".")[0], "hi"]
    assert RULE in text and text.endswith(f"\n{theirs}")
    assert tomllib.loads(path.read_text()) == tomllib.loads(profile) | {
        "developer_instructions": text
    }


def test_a_projects_settings_cannot_displace_the_contract(installed):
    project = installed.root / "project"
    write_files(project, {".codex/config.toml": 'developer_instructions = "Project."', "src/a": ""})
    assert "mosaic link codex" in installed.refused("launch", "codex", "--", "-C", "project/src")
    installed.run("link", "codex")
    assert launch(installed, "codex", "-C", "project/src")["args"] == ["-C", "project/src"]


def test_opencodes_inline_settings_stay_and_a_nested_launch_adds_no_copy(installed):
    given = '{"share": "http://a//b", /* mine */ "instructions": ["mine.md",],}'
    for _ in range(2):
        started = launch(installed, "opencode", env={"OPENCODE_CONFIG_CONTENT": given})
        given = started["env"]["OPENCODE_CONFIG_CONTENT"]
    path, _ = handed(installed, "opencode", started)
    assert json.loads(given) == {"share": "http://a//b", "instructions": [str(path), "mine.md"]}


def test_opencode_2_is_kept_out_of_its_shared_server_unless_it_is_linked(installed):
    def started(*args):
        return launch(installed, "opencode", *args, env={"FAKE_VERSION": "opencode v2.2.5"})

    assert launch(installed, "opencode", "run", "serve")["args"] == ["run", "serve"]
    assert started("run", "serve")["args"] == ["--standalone", "run", "serve"]
    for args in (["run", "--standalone"], ["serve"], ["acp"]):
        assert started(*args)["args"] == args
    assert "OPENCODE_CONFIG_CONTENT" not in started("service", "start")["env"]
    installed.run("link", "claude")
    assert RULE in handed(installed, "opencode", started())[1]
    installed.run("link", "opencode")
    assert started("run")["args"] == ["run"]


def test_a_version_that_cannot_be_read_is_refused(installed):
    said = installed.refused("launch", "opencode", env={"FAKE_VERSION": "local"})
    assert "`opencode --version` gave none. It said: local." in said


@pytest.mark.parametrize(
    "args",
    [
        "opencode run --server=URL",
        "opencode run --attach URL",
        "opencode attach URL",
        "copilot --no-custom-instructions",
    ],
)
def test_an_argument_that_would_lose_the_contract_is_refused(installed, args):
    runtime, *rest = args.split()
    assert "would not get the contract" in installed.refused("launch", runtime, "--", *rest)


def test_copilots_own_folders_stay_and_a_nested_launch_adds_no_copy(installed):
    variable, given = "COPILOT_CUSTOM_INSTRUCTIONS_DIRS", "/mine,/ours"
    for _ in range(2):
        started = launch(installed, "copilot", env={variable: given})
        given = started["env"][variable]
    assert given == f"{handed(installed, 'copilot', started)[0].parent},/mine,/ours"


def test_pi_keeps_the_file_that_it_would_have_appended(installed):
    write_files(installed.user, {".pi/agent/APPEND_SYSTEM.md": "Mine."})
    write_files(installed.root, {".pi/APPEND_SYSTEM.md": "The project's."})
    own, local = (
        installed.user / ".pi/agent/APPEND_SYSTEM.md",
        installed.root / ".pi/APPEND_SYSTEM.md",
    )
    assert launch(installed, "pi")["args"][2:] == ["--append-system-prompt", str(own)]
    assert launch(installed, "pi", "-a")["args"][3:] == [str(local), "-a"]
    assert launch(installed, "pi", "--append-system-prompt", "Text.")["args"][3:] == ["Text."]


def test_gemini_is_not_started_where_it_would_drop_the_contract(installed):
    def at_terminal(*args):
        main, terminal = open_terminal()
        command = [MOSAIC, "launch", "gemini", "--", *args]
        streams = {"stdin": terminal, "stderr": terminal, "stdout": subprocess.PIPE}
        done = subprocess.run(command, env=installed.env, cwd=installed.root, **streams)
        said = os.read(main, 1000).decode() if done.returncode else ""
        os.close(main)
        os.close(terminal)
        return said

    assert "mosaic link gemini" in at_terminal()
    assert not at_terminal("--skip-trust")
    trusted = json.dumps({str(installed.user): "TRUST_PARENT"})
    write_files(installed.user, {".gemini/trustedFolders.json": trusted})
    assert not at_terminal()
