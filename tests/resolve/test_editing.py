"""--edit and --tool, with small programs standing in for the user."""

import re
from pathlib import Path

import pytest

from systems import needs_modes, program, typed


@pytest.fixture
def scratch(story):
    folder = story.root / "temp orary"
    folder.mkdir()
    story.env["TMPDIR"] = str(folder)
    return folder


def kept(message):
    return Path(re.search(r"is kept in (.*)", message)[1]).read_text()


KEEP_BOTH = r"""save(re.sub(r"(?ms)^(\|{7}.*?^={7}|[<>]{7}).*?\n", "", text))"""
TYPE = "save('typed\\n')"
JOIN = """import sys
*sides, merged = sys.argv[1:]
open(merged, "wb").write(b"".join(open(side, "rb").read() for side in sides))
"""


def test_an_edited_side_copy_becomes_the_file(conflicted, scratch, notes):
    conflicted.json(
        "resolve", "NOTES.md", "--edit", env=conflicted.editor(f"print(1); {KEEP_BOTH}")
    )
    assert conflicted.read("NOTES.md") == notes("emacs\neditor: nano", "most\npager: more", "bash")
    assert not list(scratch.iterdir())


def test_visual_comes_first_and_may_have_arguments(conflicted, scratch):
    env = {
        "VISUAL": conflicted.editor(f"assert sys.argv[1] == '-w'; {KEEP_BOTH}")["EDITOR"] + " -w",
        "EDITOR": "false",
    }
    conflicted.run("resolve", "--all", "--edit", env=env)


@needs_modes
def test_side_copies_are_private(conflicted, scratch):
    env = conflicted.editor("save('%o %o' % (os.stat(path)[0], os.stat(os.path.dirname(path))[0]))")
    conflicted.run("resolve", "NOTES.md", "--edit", env=env)
    assert conflicted.read("NOTES.md") == "100600 40700"


@pytest.mark.parametrize(
    ("script", "cause"),
    [("save(text + 'typed\\n')", "conflict markers"), (f"{TYPE}; sys.exit(1)", "failed")],
)
def test_a_refused_edit_keeps_the_typing(conflicted, scratch, script, cause):
    message = conflicted.refused("resolve", "NOTES.md", "--edit", env=conflicted.editor(script))
    assert cause in message
    assert kept(message).endswith("typed\n")


@pytest.mark.parametrize("script", ["pass", "save('')", "os.remove(path)"])
def test_an_untouched_or_empty_copy_is_refused(parked, scratch, script):
    parked.refused("resolve", "RULES.md", "--edit", env=parked.editor(script))
    assert not list(scratch.iterdir())


def test_a_save_to_the_live_file_meanwhile_wins(conflicted, scratch):
    live = str(conflicted.home / "NOTES.md")
    env = conflicted.editor(f"{TYPE}; open({live!r}, 'ab').write(b'saved\\n')")
    message = conflicted.run("resolve", "NOTES.md", "--edit", env=env, code=1).stderr
    assert "changed while" in message
    assert kept(message) == "typed\n"
    assert conflicted.read("NOTES.md").endswith("shell: sh\nsaved\n")


def test_a_dry_run_keeps_the_typing_and_the_home(conflicted, scratch):
    before = conflicted.tree(everything=True)
    env = conflicted.editor(TYPE)
    assert kept(conflicted.run("resolve", "--all", "--edit", "-n", env=env).stderr) == "typed\n"
    assert conflicted.tree(everything=True) == before


def test_no_editor_and_no_terminal(conflicted):
    assert "$EDITOR" in conflicted.refused("resolve", "NOTES.md", "--edit")


def test_what_is_left_of_a_parked_file_is_kept(parked, scratch):
    parked.run(
        "resolve", "RULES.md", "--edit", env=parked.editor("save(re.sub('.*cat.*\\n', '', text))")
    )
    assert "- No deploys on Friday.\n- Water the plants." in parked.read("my-rules.md")


@pytest.mark.parametrize("arguments", ['"$LOCAL" "$BASE" "${REMOTE}" "$MERGED"', ""])
def test_a_tool_gets_four_copies(conflicted, scratch, notes, arguments):
    tool = typed(program(conflicted.root / "join", JOIN))
    conflicted.run("resolve", "NOTES.md", "--tool", f"{tool} {arguments}")
    sides = notes("emacs", "most") + notes() + notes("nano", "more", "bash")
    assert conflicted.read("NOTES.md") == sides


def test_a_file_name_stays_text(story, scratch):
    name = "a $(touch ran) 'b' & %OS%.md"
    story.install({name: "base\n"})
    story.write({name: "mine\n"})
    story.upgrade({name: "new\n"}, code=3)
    story.run("resolve", name, "--edit", env=story.editor(KEEP_BOTH))
    assert story.read(name) == "mine\nnew\n"
    assert not (story.root / "ran").exists()


def test_an_edit_that_breaks_json_is_refused(story, scratch):
    story.install({"a.json": '{\n"x": 1\n}\n'})
    story.write({"a.json": '{\n"x": 2\n}\n'})
    story.upgrade({"a.json": '{\n"x": 3\n}\n'}, code=3)
    message = story.refused("resolve", "a.json", "--edit", env=story.editor(KEEP_BOTH))
    assert "does not parse" in message


def test_a_merge_tool_for_all_items_passes_over_those_with_one_side(reworded, framework):
    reworded.write({"lib/more.sh": "#!/bin/sh\nmine\n"})
    reworded.upgrade(framework(3, {"lib/more.sh": "#!/bin/sh\nnew\n"}), code=3)
    tool = typed(program(reworded.root / "join", JOIN)) + ' "$REMOTE" "$MERGED"'
    report = reworded.json("resolve", "--all", "--tool", tool, code=3)
    assert [item["path"] for item in report["open"]] == ["my-rules.md"]
    assert reworded.read("lib/more.sh") == "#!/bin/sh\nnew\n"
