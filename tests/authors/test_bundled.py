"""The bundled framework, through the commands that any author would run in CI."""

import tomllib

import pytest

from story import PROJECT, items

FRAMEWORK = PROJECT / "framework"
CASES = {path.parent.name: path for path in sorted(PROJECT.glob("fixtures/*/fixture.toml"))}


def test_the_matrix_passes(story):
    table = story.run("framework", "matrix", FRAMEWORK, code=None, timeout=600)
    assert table.returncode == 0, table.stdout + table.stderr
    rows = {line.split("  ")[0] for line in table.stdout.splitlines()}
    assert rows >= {*CASES, "legacy/v1", "legacy/v2", "release 1, legacy", "release 2, legacy"}


def test_lint_finds_nothing(story):
    assert story.json("framework", "lint", FRAMEWORK, code=None)["findings"] == []


def test_it_could_be_released(story):
    assert story.json("framework", "release", FRAMEWORK, "--dry-run")["previous"] == "3.0.0"


@pytest.mark.parametrize("command", ["upgrade", "doctor --yes"])
@pytest.mark.parametrize("name", [*CASES, "legacy/v1", "legacy/v2"])
def test_a_fixture_goes_through_the_real_command_and_back(story, name, command):
    """The matrix calls the planners itself, so this covers the way from the command line."""
    case = tomllib.loads(CASES[name].read_text()) if name in CASES else {"open": [], "keeps": []}
    story.start_from("current" if name == "fresh" else name)
    before = story.tree()
    report = story.json(*command.split(), code=3 if case["open"] else 0)
    assert set(items(report)) == set(case["open"])
    assert report["changed"] == (name != "fresh")
    assert story.read("constitution/STANDARDS.md") == (
        FRAMEWORK / "constitution/STANDARDS.md"
    ).read_text(encoding="utf-8")
    text = b"".join(data for _, data in story.tree().values() if data).decode()
    assert [line for line in case["keeps"] if line not in text] == []
    if report["changed"]:
        story.run("rollback")
    assert story.tree() == before
