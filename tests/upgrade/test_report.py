"""The shape of a report: the outcome first, like with like, and all of it on one screen."""

import os
import re
import subprocess

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mosaic_install import Mosaic, MosaicError
from mosaic_install.cli.naming import by_folder
from mosaic_install.cli.screen import Part, fit, height, in_full
from mosaic_install.cli.terminal import series

from story import MOSAIC, items, manifest, numbered
from systems import open_terminal, words_of

SKILLS = [f"skills/skill-number-{n:02}/SKILL.md" for n in range(60)]
CONFLICTS, MERGED, RETIRED = SKILLS[:9], SKILLS[10:22], SKILLS[50:57]


@pytest.fixture
def release(story):
    """A large release for a home with many edits."""
    story.install({path: numbered(path) for path in SKILLS} | {"settings.json": "{}\n"})
    story.write({path: numbered(path, l2="mine") for path in CONFLICTS + RETIRED})
    story.write({path: numbered(path, l11="mine") for path in MERGED})
    files = {path: numbered(path, l2="new") for path in SKILLS[:50]}
    files |= {f"bin/tool-{n}.sh": f"#!/bin/sh\necho {n}\n" for n in range(30)}
    files |= {"settings.json": '{"hooks": {"Stop": [{"command": "./send.sh --all"}]}}\n'}
    return story.release(files | {"odd.md": "see \u202eme\n"})


def test_a_large_upgrade_fits_one_screen_and_hides_nothing_that_matters(story, release):
    verbose = story.run("upgrade", "--source", release, "-nv", code=3).stdout
    files = story.json("upgrade", "--source", release, "-n", code=3)["files"]
    assert all(file["path"] in verbose for file in files)
    assert all(verbose.count(path) == 1 for path in CONFLICTS + MERGED + RETIRED)

    for options in (["--dry-run"], []):
        report = story.run("upgrade", "--source", release, *options, code=3).stdout
        lines = report.splitlines()
        assert len(lines) < 24 and max(map(len, lines)) < 80
        assert lines[1].startswith("92 files: 31 added, 30 updated, 12 merged, 9 in conflict")
        assert lines[3] == "Needs you (16)"
        for told in (
            "9 files (conflict)",
            "7 files (retired)",
            "merge     12 in skills/",
            "odd.md, line 1: U+202E",
            "hooks.Stop.command: ./send.sh --all",
            "30 scripts: 30 in bin/",
            "--verbose",
        ):
            assert told in report

    undo = words_of(lines[-1].partition(": mosaic ")[2])
    changed = story.run(*undo, "--dry-run", "--verbose").stdout
    assert all(path in changed for path in (*MERGED, "bin/tool-29.sh"))
    status = story.run("status", code=3).stdout
    assert all(status.count(path) == 1 for path in CONFLICTS + MERGED + RETIRED)


def test_one_command_settles_one_kind(story, release):
    report = story.run("upgrade", "--source", release, "--quiet", code=3).stdout
    conflicts, retired = map(words_of, re.findall(r"Run: mosaic (.*)", report))
    assert list(items(story.json(*conflicts, code=3))) == CONFLICTS
    assert list(items(story.json(*retired, "--new", code=3))) == CONFLICTS
    assert not any(map(story.has, RETIRED))
    assert all("mine" in story.read(path) for path in CONFLICTS)
    with pytest.raises(MosaicError, match="no kind of open item"):
        Mosaic(story.home).resolve(kind="conflicts", new=True)


def test_a_real_run_names_each_file_that_has_to_be_read(story):
    story.install({"a.md": "a\n"})
    files = {f"notes/a-rather-long-name-{n}.md": "a\u200bb\n" for n in range(40)}
    files |= {f"jobs/a-rather-long-name-{n}.json": f'{{"command": "x{n}"}}' for n in range(40)}
    source = story.release(files | {"a.md": "a\n"})
    preview = story.run("upgrade", "--source", source, "--dry-run").stdout
    assert "40 files: 40 in notes/" in preview and "40 commands: 40 in jobs/" in preview
    report = story.run("upgrade", "--source", source).stdout
    assert all(path in report for path in files)


@pytest.mark.parametrize(
    ("tool", "told"),
    [
        ("Bash(kit:*)", "  permission 60 in skills/\n             allowed-tools: Bash(kit:*)\n"),
        ("Bash(kit-NUMBER:*)", "  60 permissions: 60 in skills/\n"),
    ],
)
def test_a_first_install_of_many_permissions_fits_one_screen(story, tool, told):
    text = f"---\nallowed-tools: {tool}\n---\n"
    source = story.release({path: text.replace("NUMBER", str(n)) for n, path in enumerate(SKILLS)})
    verbose = story.run("add", source, "-nv").stdout
    assert all(f"  permission {path}\n" in verbose for path in SKILLS)
    report = story.run("add", source).stdout
    assert told in report and len(report.splitlines()) < 24


def test_an_upgrade_of_many_permissions_fits_one_screen_and_its_counts_add_up(story):
    story.install(dict.fromkeys(SKILLS, "text\n"))
    text = "---\nallowed-tools: [Read, Bash(kit-NUMBER)]\n---\n"
    files = {path: text.replace("NUMBER", str(n)) for n, path in enumerate(SKILLS)}
    files["settings.json"] = '{"permissions": {"allow": ["Write"]}}'
    report = story.run("upgrade", "--source", story.release(files)).stdout
    assert "  121 permissions in 61 files: settings.json, 60 in skills/\n" in report
    assert len(report.splitlines()) < 24


def test_long_text_is_folded_and_none_of_it_is_lost(story):
    name, words = "a-framework-with-a-long-name", "send " * 30 + "x" * 200 + " end"
    old = manifest({"path": "./"}, name=name, version="10.20.30")
    story.install({"mosaic.toml": old, "s.json": "{}"})
    files = {
        "mosaic.toml": manifest({"path": "./"}, name=name, version="10.20.31"),
        "CHANGELOG.md": f"## 10.20.31 {words}\n\n{words}\n",
        "s.json": f'{{"hooks": {{"Stop": "{words}"}}}}',
    }
    report = story.run("upgrade", "--source", story.release(files), "--verbose").stdout
    assert re.sub(r"[\s|]", "", report).count(words.replace(" ", "")) == 3
    history = story.run("history").stdout
    assert all(word in history for word in (name, "10.20.31", ".backup-v10.20.30"))
    assert max(map(len, (report + history).splitlines())) < 80


def test_a_long_first_name_gets_its_own_line():
    assert series("  2 files (conflict): ", ["a" * 70, "b"], 4).splitlines() == [
        "  2 files (conflict):",
        f"    {'a' * 70}, b",
    ]


def test_top_folders_are_named_where_deep_ones_do_not_fit():
    paths = [f"{top}/skills/review/scripts/{n}.py" for top in (".one", ".two") for n in range(9)]
    assert by_folder(paths, 50) == ["9 in .one/", "9 in .two/"]
    assert by_folder(paths, 80)[0] == "9 in .one/skills/review/scripts/"


def test_a_small_upgrade_is_told_in_full(story):
    story.install({"a.md": numbered("a"), "b.md": numbered("b"), "c.md": "c\n"})
    story.write({"a.md": numbered("a", l2="mine"), "b.md": numbered("b", l11="mine")})
    files = {"a.md": numbered("a", l2="new"), "b.md": numbered("b", l2="new"), "c.md": "d\n"}
    report = story.run("upgrade", "--source", story.release(files), code=3).stdout
    assert report.splitlines()[1:] == [
        "3 files: 1 updated, 1 merged, 1 in conflict.",
        "",
        "Needs you (1)",
        "  a.md (conflict)",
        "    You and the release changed the same text. Your file stays as you had it.",
        "    Run: mosaic resolve a.md",
        "",
        "Your edits",
        "  merge     b.md",
        "            Your changes and the release's are both in it.",
        "",
        "Other files",
        "  update    c.md",
        "",
        "To undo this: mosaic rollback .backup-v0",
    ]


def test_an_error_is_wrapped_only_for_a_terminal(story):
    home = story.root / "a home with spaces"
    command = f"`{Mosaic(home).command_line('init')}`"
    assert command in story.refused("status", "--home", home)
    screen, terminal = open_terminal()
    subprocess.run([MOSAIC, "status", "--home", home], env=story.env, stderr=terminal)
    lines = os.read(screen, 4096).decode().splitlines()
    os.close(screen)
    os.close(terminal)
    assert len(lines) > 1 and any(command in line for line in lines)


@settings(max_examples=100, derandomize=True)
@given(st.lists(st.tuples(st.lists(st.integers(0, 40), min_size=1), st.booleans()), max_size=6))
def test_parts_overflow_only_where_their_shortest_forms_do(shapes):
    parts = [
        Part(f"part {n}", [[f"{n}/{size}"] * size for size in sorted(sizes)[::-1]], vital=vital)
        for n, (sizes, vital) in enumerate(shapes)
    ]
    lines, is_shortened = fit(parts, 23, ["hint"])
    shortest = list(in_full(part._replace(forms=part.forms[-1:]) for part in parts))
    assert height(lines) + is_shortened <= max(23, len(shortest) + 1)
    assert is_shortened or lines == list(in_full(parts))
    for n, (sizes, _) in enumerate(shapes):
        shown = [line for line in lines if line.startswith(f"{n}/")]
        assert shown in ([f"{n}/{size}"] * size for size in sizes)


@settings(max_examples=100, derandomize=True)
@given(st.lists(st.sampled_from(["", "a/", "a/b/", "long-folder-name/"])), st.integers(0, 200))
def test_every_path_is_named_or_counted(folders, width):
    paths = [f"{folder}file-{n}.md" for n, folder in enumerate(folders)]
    names = by_folder(sorted(paths), width)
    assert sum(1 if name in paths else int(name.split()[0]) for name in names) == len(paths)
