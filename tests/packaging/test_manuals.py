"""Man pages, completions and the command reference follow the commands."""

import subprocess
import sys

import pytest

from mosaic_install.cli.main import GROUPS

from story import MOSAIC, PROJECT
from systems import needs_sh


def manuals(*args):
    command = [sys.executable, PROJECT / "packaging" / "manuals.py", *args]
    return subprocess.run(command, check=True, capture_output=True, encoding="utf-8").stdout


@pytest.fixture(scope="module")
def share(tmp_path_factory):
    folder = tmp_path_factory.mktemp("share")
    manuals("share", folder)
    return folder


def test_every_command_has_a_man_page(share):
    top = (share / "man/man1/mosaic.1").read_text().replace("\\-", "-")
    for name in (name for names in GROUPS.values() for name in names):
        assert f"mosaic-{name}(1)" in top
        assert ".SH SYNOPSIS" in (share / f"man/man1/mosaic-{name}.1").read_text()
    assert r"\-\-dry\-run" in (share / "man/man1/mosaic-upgrade.1").read_text()


@needs_sh
@pytest.mark.parametrize(
    ("words", "offered"),
    [("upg", "upgrade"), ("upgrade --dr", "--dry-run"), ("resolve --mi", "--mine")],
)
def test_bash_completes(share, story, words, offered):
    script = f"""source "$1"; COMP_WORDS=(mosaic {words}); COMP_CWORD={len(words.split())}
        _mosaic_completion "$2"; echo "${{COMPREPLY[@]}}" """
    completion = share / "bash-completion/completions/mosaic"
    command = ["bash", "-c", script, "bash", completion, MOSAIC]
    done = subprocess.run(command, env=story.env, capture_output=True, text=True)
    assert done.stdout.split() == [offered]


def test_the_command_reference_is_current():
    page = (PROJECT / "docs/reference/commands.md").read_text(encoding="utf-8")
    assert page == manuals("reference"), "Run: make reference"
