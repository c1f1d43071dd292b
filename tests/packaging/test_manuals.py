"""Man pages, completions and the command reference follow the commands."""

import re
import subprocess
import sys

import click
import pytest

from mosaic_install.cli.main import GROUPS, mosaic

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


def commands(group=mosaic, prefix="mosaic"):
    context = click.Context(group)
    for name in group.list_commands(context):
        command = group.get_command(context, name)
        if isinstance(command, click.Group):
            yield from commands(command, f"{prefix} {name}")
        elif not command.hidden:
            yield f"{prefix} {name}", command


def described(text):
    return dict(re.findall(r"(?m)^\| `(?:-\w, )?(--[\w-]+).*?` \| (.*) \|$", text))


def test_a_commands_section_leads_to_the_meaning_of_each_of_its_options():
    page = manuals("reference")
    sections = dict(re.findall(r"(?ms)^##+ ([^\n]*)\n(.*?)(?=^##|\Z)", page))
    everywhere, shared = map(described, sections["Shared options"].split("lists its own below"))
    del everywhere["--help"]
    for name, command in commands():
        named = re.findall(r"`(--[\w-]+)`", sections[name].partition("[Shared options]")[2])
        shown = everywhere | {flag: shared[flag] for flag in named} | described(sections[name])
        options = (each for each in command.params if isinstance(each, click.Option))
        meanings = {max(each.opts, key=len): each.help for each in options if not each.hidden}
        assert shown.keys() == meanings.keys(), name
        for flag, meaning in meanings.items():
            assert shown[flag].replace("\\", "").startswith(meaning), (name, flag)
    rows = re.findall(r"(?m)^\| `-.*", page)
    assert len(rows) == len(set(rows))
