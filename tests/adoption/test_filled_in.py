"""Homes whose files hold answers and paths."""

import shutil
import subprocess

import pytest
from adoption.shelves import adopt, text

from mosaic_install import Mosaic

from story import write_files
from systems import needs_sh

MINE = "My own rule.\n"
ASKING = """
[[files]]
path = "./"
template = true
[[questions]]
key = "name"
"""


def lose_record(story):
    shutil.rmtree(story.home / ".mosaic")


def test_init_on_a_home_that_lost_its_record_resets_nothing(story):
    story.run("init", "--set", "agent_name=Ada (the second)", "--set", "timezone=Asia/Tokyo")
    story.append("SOUL.md", MINE)
    story.replace("TOOLS.md", "`main`", "`trunk`")
    before, record = story.tree(), story.record()
    lose_record(story)
    assert story.json("init", env={"PATH": "/nowhere"})["adopted"]["certainty"] == "sure"
    assert story.tree() == before
    assert story.record() == record | {"doubted": {"Ada (the second)": "agent_name"}}


@pytest.mark.parametrize(
    ("path", "template", "answer"),
    [
        ("a.md", "# {{ name }}\n", "Ann Lee"),
        ("a.md", "Name: {{ name }}\nName: nobody\n", ""),
        ("a.json", '{\n "name": "{{ name }}"\n}\n', 'Ann "A" Lee'),
        ("a.sh", "#!/bin/sh\nNAME={{ name }}\n", "Ann's"),
    ],
)
def test_an_answer_with_no_default_is_read_back(story, path, template, answer):
    files = {"mosaic.toml": ASKING, path: template}
    story.install(files, "--set", f"name={answer}")
    record = story.record()
    lose_record(story)
    story.install(files)
    assert story.record() | {"doubted": {}} == record | {"doubted": {}, "former_paths": []}


def test_a_remark_beside_a_detected_program_survives_detecting_again(story):
    story.run("init", "--set", "rg_path=/opt/my tools/rg")
    story.replace("TOOLS.md", "/opt/my tools/rg", "/opt/my tools/rg but never in vendor")
    lose_record(story)
    story.run("init")
    story.run("upgrade", "--set", "rg_path=/usr/bin/rg", code=None)
    assert "but never in vendor" in story.read("TOOLS.md")


def test_a_parked_copy_is_reported_once(story):
    story.install({"mosaic.toml": ASKING, "a.md": "Name: {{ name }}\n"}, "--set", "name=Ann Lee")
    shutil.rmtree(story.home / ".mosaic/local")
    assert story.run("uninstall", code=3).stdout.count("read back") == 1


def test_a_remark_beside_an_answer_does_not_spread(story):
    old = {"mosaic.toml": ASKING, "a.md": text("a", (0, "Name: {{ name }}")), "b.md": text("b")}
    story.write({"a.md": text("a", (0, "Name: Ann Lee (never Annie)")), "b.md": text("b")})
    adopt(story, {"1": old, "2": old | {"b.md": text("b", (0, "Greet {{ name }}."))}})
    assert "Greet Ann Lee.\n" in story.read("b.md")
    assert "Name: Ann Lee (never Annie)\n" in story.read("a.md")


@pytest.mark.parametrize("still_asked", [True, False])
def test_text_typed_after_an_answer_does_not_vanish_with_its_line(story, still_asked):
    old = {"mosaic.toml": ASKING, "a.md": text("a", (0, "Name: {{ name }}")), "b.md": text("b")}
    new = {"a.md": text("a"), "b.md": text("b", (0, "New."))}
    story.write({"a.md": text("a", (0, "Name: Ann but call me boss")), "b.md": text("b")})
    adopt(story, {"1": old, "2": new | {"mosaic.toml": ASKING} if still_asked else new}, code=3)
    assert "but call me boss" in story.read("a.md")


@pytest.mark.parametrize("owner", ["seeded", "generated"])
@pytest.mark.parametrize("how", ["lost record", "clone"])
def test_words_beside_an_answer_that_was_read_back_outlast_it(story, owner, how):
    def forgetful(name, typed, path="a.md", line="Name: {{ name }}"):
        rules = ASKING.replace("template", f'owner = "{owner}"\ntemplate')
        rules = f'[framework]\nname = "acme"\nversion = "1"\n{rules}'
        source = story.release({"mosaic.toml": rules, path: line + "\n"})
        home = story.root / name
        Mosaic(home).init(source, set={"name": "Ann Lee"})
        write_files(home, {path: (home / path).read_text().replace("Ann Lee", typed)})
        shutil.rmtree(home / (".mosaic/local" if how == "clone" else ".mosaic"))
        Mosaic(home).init(source)
        return Mosaic(home), home

    def kept(home, report):
        return [(home / item.path).read_text() for item in report.open]

    mosaic, home = forgetful("set", "Ann Lee and never Annie")
    assert kept(home, mosaic.upgrade(set={"name": "Bo"})) == ["Name: Ann Lee and never Annie\n"]
    assert (home / "a.md").read_text() == "Name: Bo\n"
    mosaic.resolve(all=True, new=True)
    assert not mosaic.upgrade(set={"name": "Cy"}).open

    mosaic, home = forgetful("escaped", r"dear \"Ann\" Lee", "a.json", '{"n": "{{ name }}"}')
    assert kept(home, mosaic.uninstall()) == [r'{"n": "dear \"Ann\" Lee"}' + "\n"]

    mosaic, home = forgetful("confirmed", "Ann Lee")
    mosaic.upgrade(set={"name": "Ann Lee"})
    assert not mosaic.upgrade(set={"name": "Bo"}).open


def with_path(folder, version):
    run = (1, f"Run {folder}/bin/check")
    return {
        "a.md": text("a", run, (8, f"Release {version}.")),
        "b.md": text("b", run, (8, f"Release {version}.")),
        "c.md": text("c", run),
    }


@pytest.fixture
def replacing(story):
    manifest = story.root / "acme.toml"
    manifest.write_text('[replace]\n"~/.claude" = "{{ home }}"\n')
    return {v: with_path("~/.claude", v) for v in "123"}, "--manifest", manifest


@pytest.mark.parametrize("moved", [False, True])
def test_replaced_text_applies_to_past_releases_wherever_the_home_was(story, replacing, moved):
    story.write(with_path("/Users/ann/.claude" if moved else story.home, "2"))
    story.append("a.md", MINE)
    assert adopt(story, *replacing)["adopted"]["release"] == "2"
    assert story.read("a.md") == with_path(story.home, "3")["a.md"] + MINE
    assert story.read("c.md") == with_path(story.home, "3")["c.md"]


@pytest.mark.parametrize("typed", ["{} or else /srv", "{}/mine", "/srv/shared", "sudo {}"])
@pytest.mark.parametrize("paths", [["a.md"], ["a.md", "b.md", "c.md"]])
def test_text_typed_at_the_homes_path_is_an_edit(story, replacing, typed, paths):
    releases, *options = replacing
    if len(paths) == 1:
        releases = {v: {"a.md": files["a.md"], "v.md": v} for v, files in releases.items()}
    story.write({p: t.replace("~/.claude", str(story.home)) for p, t in releases["2"].items()})
    story.replace("a.md", str(story.home), typed.format(story.home))
    adopt(story, releases, *options)
    assert story.read("a.md") == with_path(typed.format(story.home), "3")["a.md"]


def test_a_source_folders_own_path_stays_as_it_is(story):
    source = story.release({})
    write_files(source, with_path(source, "1"))
    story.run("init", "--source", source)
    assert story.read("a.md") == with_path(source, "1")["a.md"]


@needs_sh
@pytest.mark.parametrize(
    "line",
    [
        "printf %s {{ name }}",
        'printf %s "{{ name }}"',
        "printf %s '{{ name }}'",
        ': "it\'s" $#; printf %s "$(printf %s {{ name }})"',
        'printf %s "$(printf %s "{{ name }}")"',
    ],
)
def test_an_answer_stays_text_in_a_script_and_is_read_back(story, line):
    answer = 'Ann\'s "$(echo own)" `echo name`; \\ *'
    files = {"mosaic.toml": ASKING, "a.sh": f"#!/bin/sh\n# Don't edit: {{{{ name }}}}\n{line}\n"}
    story.install(files, "--set", f"name={answer}")
    assert subprocess.check_output(["sh", story.home / "a.sh"], text=True) == answer
    record = story.record()
    lose_record(story)
    story.install(files)
    assert story.record() == record | {"former_paths": []}
