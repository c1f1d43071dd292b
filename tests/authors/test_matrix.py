"""The matrix on a small framework. Most checks need a faulty engine to fail, so one is staged."""

import os
from pathlib import Path

import pytest

from authors.acme import FIRST, OWN, REPEALED, RULES, change
from mosaic_install.agents import matrix
from mosaic_install.api import writing as api_writing
from mosaic_install.api.matrix_worker import OnSource
from mosaic_install.authoring.framework import open_framework
from mosaic_install.authoring.matrix.edits import with_edits
from mosaic_install.authoring.matrix.fixtures import find_fixtures
from mosaic_install.authoring.matrix.grid import Choices, run_matrix
from mosaic_install.authoring.matrix.scratch import differing, look
from mosaic_install.extensions import matrix_checks

from story import tree, write_files
from systems import needs_modes

FIXTURE = {
    "fixtures/own/fixture.toml": f'start = "1.0"\nkeeps = ["{OWN}"]\n',
    "fixtures/own/home/RULES.md": f"{RULES}{REPEALED}{OWN}\n",
    "fixtures/own/home/diary.txt": "Dear diary\n",
    "fixtures/own/home/secrets/key": "hush\n",
}
ONLY = ("--only", "own", "--rounds", "0")


@pytest.fixture
def acme(acme):
    write_files(acme, FIXTURE)
    return acme


def failures(folder, only="own"):
    source = open_framework(str(folder))
    choices = Choices(rounds=0, only=only, update=True)
    cells, _ = run_matrix(
        OnSource,
        source,
        find_fixtures(source.release, None),
        choices,
        matrix_checks(source.release),
    )
    return {check: message for cell in cells[:1] for check, message in cell.failures}


def test_it_records_the_expected_home_and_then_holds_the_framework_to_it(story, acme):
    expected = acme / "fixtures/own/expected.txt"
    assert "--update" in story.run("framework", "matrix", acme, *ONLY, code=1).stdout
    story.run("framework", "matrix", acme, *ONLY, "--update", "--dry-run")
    assert not expected.exists()
    story.run("framework", "matrix", acme, *ONLY, "--update")
    assert f"    + {OWN}\n" in expected.read_text()
    assert "secrets/key: untouched\n" in expected.read_text()

    # Neither new wording nor the machine makes it stale.
    change(acme / "law/RULES.md", "Work on a branch", "Work on a topic branch")
    expected.write_bytes(expected.read_bytes().replace(b"\n", b"\r\n"))
    (acme / "fixtures/own/home/diary.txt").chmod(0o600)
    assert story.run("framework", "matrix", acme, *ONLY, "-q", umask=0o077).stdout == ""

    change(acme / "mosaic.toml", "policy/rules.md", "policy/mine.md")
    table = story.run("framework", "matrix", acme, *ONLY, "--quiet", code=1).stdout
    assert "own    FAIL     FAIL" in table
    assert "Not expected: policy/mine.md: new" in table
    assert max(map(len, table.splitlines())) < 80


def test_it_leaves_the_real_home_and_the_temporary_folder_alone(story, acme):
    story.run("init", "--source", acme / "history/1.0", "--set", "name=Sam")
    scratch = story.release({})
    env = {"MOSAIC_HOME": str(story.home), "XDG_CONFIG_HOME": str(story.home.parent)}
    before = tree(story.user, everything=True)
    options = ("--home", story.home, "--only", "release 1.0*")
    report = story.json("framework", "matrix", acme, *options, env=env | {"TMPDIR": str(scratch)})
    assert report["ok"]
    assert len(report["cells"]) == 8
    assert tree(story.user, everything=True) == before
    assert tree(scratch, everything=True) == {}


def test_a_fixture_copied_from_a_real_home_brings_nothing_of_that_machine(acme):
    """Its local state would name the real user's harness files."""
    write_files(acme / "fixtures/own/home", {".mosaic/local/x.json": "{}", ".backup-v1/a": ""})
    fixture = find_fixtures(open_framework(str(acme)).release, None)["own"]
    assert set(fixture.files()) == {"RULES.md", "diary.txt", "secrets/key"}


def test_a_fixtures_link_may_not_lead_out_of_its_home(story, acme):
    write_files(story.user, {"RULES.md": RULES + REPEALED})
    (acme / "fixtures/own/home/USER.md").symlink_to(story.user / "RULES.md")
    report = story.json("framework", "matrix", acme, *ONLY, code=1)
    assert "leads out of the fixture's home" in report["cells"][0]["failures"][0]["message"]
    assert (story.user / "RULES.md").read_text() == RULES + REPEALED


def test_a_fixtures_link_inside_its_home_is_followed(acme):
    home = acme / "fixtures/own/home"
    (home / "dotfiles").mkdir()
    (home / "RULES.md").rename(home / "dotfiles/rules.md")
    (home / "RULES.md").symlink_to("dotfiles/rules.md")
    assert failures(acme) == {}


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('start = "0.9"', "0.9, which is unknown"),
        ('start = "own"', "leads in a loop"),
        ('start = "../.."', "`start` must be"),
        ("keeps = [1]", "list of texts"),
        ("keep = []", "unknown key `keep`"),
        ("start = ", "not valid TOML"),
    ],
)
def test_a_broken_fixture_is_named(story, acme, text, cause):
    write_files(acme, {"fixtures/own/fixture.toml": text})
    assert cause in story.refused("framework", "matrix", acme)


def test_a_complete_homes_open_items_are_recorded(story, acme):
    reworded = FIRST["RULES.md"].replace("the whole test suite", "the quick tests")
    home = {path: text for path, text in FIRST.items() if path.startswith("tools/")}
    write_files(acme / "fixtures/whole", home | {"RULES.md": reworded})
    story.run("framework", "matrix", acme, "--only", "whole", "--rounds", "0", "--update")
    assert ": an open item\n" in (acme / "fixtures/whole.expected.txt").read_text()


def test_the_last_release_is_a_start_while_the_next_has_no_version_yet(story, acme):
    story.run("framework", "release", acme)
    change(acme / "law/RULES.md", "Work on a branch", "Work on a topic branch")
    report = story.json("framework", "matrix", acme, "--only", "release [2c]*[0t]")
    assert {cell["start"] for cell in report["cells"]} == {"release 2.0", "release current"}


def test_a_pattern_that_matches_nothing_is_no_pass(story, acme):
    assert "matches no start" in story.refused("framework", "matrix", acme, "--only", "x")


def test_generated_edits_follow_their_seed(acme):
    source, files = open_framework(str(acme)), look(str(acme / "history/1.0"))
    edited = with_edits(files, source, "1")
    assert edited == with_edits(files, source, "1") != with_edits(files, source, "2")
    assert set(differing(files, edited)) & set(files)
    assert "secrets/my-secret.txt" in edited


@pytest.mark.parametrize(
    ("check", "path", "old", "new"),
    [
        ("keeps", "fixtures/own/fixture.toml", "Fridays", "Mondays"),
        ("open", "fixtures/own/fixture.toml", "keeps", 'open = ["USER.md"]\nkeeps'),
        ("open", "mosaic.toml", 'overrides = "policy/rules.md"', ""),
        ("run", "mosaic.toml", 'name = "acme"', 'name = "other"'),
    ],
)
def test_an_authors_slip_fails(acme, check, path, old, new):
    change(acme / path, old, new)
    assert set(failures(acme)) == {check}


def test_lifted_text_that_the_contract_lacks_fails(acme, monkeypatch):
    compose = matrix.compose

    def forgetful(*args):
        whole = compose(*args)
        return whole._replace(text=whole.text.replace(OWN, ""))

    monkeypatch.setattr(matrix, "compose", forgetful)
    assert failures(acme).keys() == {"in-force"}


PREVIEW, REAL, REPEAT, UNDO = range(4)


def stage_fault(monkeypatch, moment, fault):
    """Let the engine run, and then do something wrong to the home or to the report."""
    transact, calls = api_writing.transact, iter(range(100))

    def faulty(site, *how):
        plan, snapshot = transact(site, *how)
        is_laying_a_start = plan.intent.may_start
        if not is_laying_a_start and next(calls) == moment:
            plan = fault(Path(site.root), plan) or plan
        return plan, snapshot

    monkeypatch.setattr(api_writing, "transact", faulty)


def writing(files):
    return lambda home, _: write_files(home, files)


@pytest.mark.parametrize(
    ("check", "moment", "fault", "words"),
    [
        ("dry-run", PREVIEW, lambda home, _: os.utime(home / "USER.md", (1, 1)), "touched"),
        ("dry-run", PREVIEW, writing({"../../.cache": ""}), "~/.cache"),
        ("dry-run", PREVIEW, lambda _, plan: plan._replace(files=()), "something else"),
        ("dry-run", REAL, writing({"surprise.md": "x"}), "surprise.md"),
        ("second-run", REPEAT, writing({".mosaic/local/x": ""}), "second upgrade"),
        ("user-files", REAL, writing({"diary.txt": "Dear diary\r\n"}), "diary.txt"),
        ("user-files", REAL, lambda home, _: (home / "USER.md").chmod(0o400), "USER.md"),
        ("user-files", REAL, writing({"secrets/key": None}), "private"),
        ("user-lines", REAL, writing({"policy/rules.md": None}), OWN),
        ("stale-law", REAL, writing({"law/RULES.md": RULES + REPEALED}), "not the release's"),
        ("stale-law", REAL, writing({"policy/rules.md": f"{OWN}\n{REPEALED}"}), "old law"),
        (
            "stale-law",
            REAL,
            lambda home, plan: write_files(home, {"RULES.md": RULES}) or plan._replace(files=()),
            "without a word",
        ),
        ("rollback", UNDO, lambda home, _: (home / "RULES.md").chmod(0o400), "RULES.md"),
        ("rollback", UNDO, lambda home, _: (home / "law").mkdir(), "law/"),
    ],
)
def test_a_faulty_engine_fails(acme, monkeypatch, check, moment, fault, words):
    stage_fault(monkeypatch, moment, fault)
    found = failures(acme)
    assert words in found[check]
    assert "hush" not in str(found)


@pytest.mark.parametrize(
    ("fault", "words"),
    [
        (writing({"tools/check.sh": None}), "is missing"),
        pytest.param(
            lambda home, _: (home / "tools/check.sh").chmod(0o644), "differs", marks=needs_modes
        ),
        (writing({"law.version": "1\n"}), "differs"),
        (writing({"RULES.md.orig": RULES}), "is left over"),
    ],
)
def test_an_unedited_home_that_ends_unlike_a_fresh_one_fails(acme, monkeypatch, fault, words):
    stage_fault(monkeypatch, REAL, fault)
    assert words in failures(acme, "release 1.0")["like-fresh"]
