"""A framework that is not for agents pays nothing for the agent features."""

from story import manifest

RULES = {"path": "RULES.md", "owner": "framework", "overrides": "mine.md"}


def release(version, extra=""):
    return {
        "mosaic.toml": manifest(RULES, {"path": "app.ini"}, version=version, extra=extra),
        "RULES.md": f"# Rules\n\n- Keep it short.\n- This is release {version}.\n",
        "app.ini": f"[app]\nport = {version}\n",
    }


def agent_modules(story, *args, code=0):
    imports = story.run(*args, code=code, env={"PYTHONPROFILEIMPORTTIME": "1"}).stderr
    assert "mosaic_install.cli" in imports
    return [line for line in imports.splitlines() if "mosaic_install.agents" in line]


def test_no_command_loads_them(story):
    first, second = story.release(release("1")), story.release(release("2"))
    assert agent_modules(story, "init", "--source", first) == []
    story.append("RULES.md", "- Mine.\n")
    story.write({"app.ini": "[app]\nport = 9\n"})
    for code, *command in (
        (3, "upgrade", "--source", second),
        (3, "status"),
        (0, "diff"),
        (0, "resolve", "app.ini", "--mine"),
        (0, "restore", "app.ini"),
        (0, "doctor", "--yes"),
        (0, "history"),
        (None, "rollback"),
        (None, "uninstall"),
        (0, "merge-file", *[first / "app.ini"] * 3),
        (0, "framework", "lint", second),
        (0, "framework", "matrix", second, "--rounds", "0"),
        (0, "--help"),
    ):
        assert agent_modules(story, *command, code=code) == [], command


def test_a_link_outlives_the_tables_until_its_block_is_removed(story):
    tables = """
[contract]
parts = [{ path = "RULES.md", authority = "constitution" }]
[runtimes.helper]
folder = ["~/.helper"]
file = "AGENTS.md"
"""
    story.install(release("1", tables))
    story.run("link", "helper")
    assert agent_modules(story, "upgrade", "--source", story.release(release("2")))
    assert not (story.user / ".helper").exists()
    assert agent_modules(story, "upgrade") == []
