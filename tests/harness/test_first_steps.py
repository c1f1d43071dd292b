"""What a newcomer is told to do next, and that it works when pasted."""

import pytest

from mosaic_install.system import shell

from systems import words_of


def paste(story, command):
    return story.run(*words_of(command)[1:])


@pytest.mark.parametrize("command", ["init", "add"])
def test_an_install_ends_with_how_to_reach_an_agent(story, fakes, command):
    programs, home = story.root / "bin", story.root / "my home"
    programs.mkdir()
    (programs / "pi").symlink_to(fakes / "pi")
    story.env["PATH"] = str(programs)
    assert "mosaic link" not in story.run(command, "--home", str(home), "--dry-run").stdout

    *_, link, launch = story.run(command, "--home", str(home)).stdout.splitlines()
    assert "--append-system-prompt" in paste(story, launch.partition(":")[2]).stdout
    paste(story, link.partition(":")[2])
    assert "mosaic:begin" in (story.user / ".pi/agent/AGENTS.md").read_text()
    assert "mosaic link" not in story.run(command, "--home", str(home)).stdout


def test_a_framework_without_runtimes_says_nothing_of_agents(story):
    assert "agent" not in story.run("init", "--source", story.release({"a.md": "A\n"})).stdout


def test_every_command_on_a_legacy_home_points_to_the_preview(story):
    story.start_from("legacy/v2")
    home = story.home.rename(story.root / "old home")
    commands = {
        0: ["status", "list"],
        3: ["doctor"],
        1: [
            *("diff", "history", "rollback", "resolve", "restore AGENTS.md", "remove mosaic"),
            *("uninstall", "compose-contract pi", "launch pi", "link pi", "unlink pi"),
            *("rules list", "reasoning list"),
        ],
    }
    preview = shell.join(["mosaic", "upgrade", "--dry-run", "--home", str(home)])
    for code, group in commands.items():
        for command in group:
            done = story.run(*command.split(), "--home", str(home), code=code)
            assert preview in done.stdout + done.stderr, command
            assert "mosaic init" not in done.stdout + done.stderr, command
    assert "Dry run" in story.run(*words_of(preview)[1:], code=None).stdout
