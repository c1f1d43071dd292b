"""Every command that mosaic prints works when it is pasted, and on the home that it is about."""

import ast
import os
import re
import subprocess

import pytest

from mosaic_install.cli.main import GROUPS

from story import MOSAIC, PROJECT, Story, manifest, numbered, tree, write_files

ODD = "-my notes.md"


@pytest.fixture
def story(tmp_path):
    """Its home has an awkward name, and the default home is there to be hit by mistake."""
    story = Story(tmp_path)
    story.install({"a.conf": "a=1\n"})
    story.upgrade({"a.conf": "a=2\n"})
    default, before = story.home, story.tree(everything=True)
    story.home = story.root / "Sam's other home"
    yield story
    assert tree(default, everything=True) == before


def printed(story, *args, code=0):
    done = story.run(*args, "--home", story.home, code=code)
    return done.stdout + done.stderr


def paste(story, text, name, code=0):
    """Run the first `mosaic NAME ...` of a text as a user would: one line of it, in a shell."""
    found = re.search(rf"(?m)`(mosaic {name}\b[^`\n]*)`|: (mosaic {name}\b.*)$", text)
    assert found, text
    env = story.env | {"PATH": os.path.dirname(MOSAIC) + os.pathsep + story.env["PATH"]}
    how = {"stdin": subprocess.DEVNULL, "capture_output": True, "encoding": "utf-8"}
    done = subprocess.run(found[1] or found[2], shell=True, cwd=story.root, env=env, **how)
    assert done.returncode == code, (found[0], done.stdout, done.stderr)
    return done.stdout


def test_from_an_install_to_an_upgrade_and_back(story):
    source = story.release({"b.conf": "b=1\n"})
    installed = printed(story, "init", "--source", source)
    write_files(source, {"b.conf": "b=2\n"})
    status = paste(story, installed, "status")
    assert "update    b.conf" in paste(story, status, "upgrade")
    paste(story, printed(story, "upgrade"), "rollback")
    assert story.read("b.conf") == "b=1\n"


def test_the_advice_for_a_missing_home_keeps_the_source(story):
    source = story.release({"acme/b.conf": "b=1\n"})
    paste(story, printed(story, "upgrade", "--source", source, "--subdir", "acme", code=1), "init")
    assert story.tree().keys() == {"b.conf"}


def test_an_open_item_with_an_awkward_name(story):
    printed(story, "init", "--source", story.release({ODD: numbered("a")}))
    story.write({ODD: numbered("a", l3="mine")})
    new = story.release({ODD: numbered("a", l3="new")})
    assert ODD in paste(story, printed(story, "upgrade", "--source", new, code=3), "resolve", 3)
    (item,) = story.json("status", "--home", story.home, code=3)["open"]
    paste(story, f"`{item['next']} --new`", "resolve")
    assert story.read(ODD) == numbered("a", l3="new")


def test_a_command_in_a_long_sentence_is_not_wrapped(story):
    printed(story, "init", "--source", story.release({ODD: "one\n", "b": "b\n"}))
    story.write({ODD: None})
    new = story.release({ODD: "two\n", "b": "b\n"})
    paste(story, printed(story, "upgrade", "--source", new), "restore")
    assert story.read(ODD) == "two\n"


def test_doctors_offer(story):
    rules = manifest({"path": "law.md", "owner": "framework"})
    printed(story, "init", "--source", story.release({"mosaic.toml": rules, "law.md": "law\n"}))
    story.write({"law.md": None})
    paste(story, printed(story, "doctor", code=3), "doctor")
    assert story.read("law.md") == "law\n"


def test_an_authors_first_steps(story):
    write_files(story.root, {"-my framework/a.md": "a\n"})
    advice = story.refused("framework", "lint", "./-my framework")
    paste(story, paste(story, advice, "framework new"), "framework release")
    assert (story.root / "-my framework/history/0.1.0/a.md").exists()


HOME_BOUND = {name for names in GROUPS.values() for name in names} - {"framework", "merge-file"}
NOT_FOR_PASTING = (
    "Every command takes --home",  # the examples in --help
    "mosaic rules add -h",
    "<!-- mosaic:begin",  # a marker, which has to read the same in every home
)


def test_no_message_spells_out_a_command_that_needs_the_home():
    """Such a command is built with `Home.command` or `command_line`."""
    spelled = []
    for path in sorted((PROJECT / "mosaic_install").rglob("*.py")):
        nodes = list(ast.walk(ast.parse(path.read_text())))
        docstrings = {node.value for node in nodes if isinstance(node, ast.Expr)}
        for node in nodes:
            text = node.value if isinstance(node, ast.Constant) and node not in docstrings else ""
            if isinstance(text, str) and not any(each in text for each in NOT_FOR_PASTING):
                names = HOME_BOUND.intersection(re.findall(r"\bmosaic ([a-z-]+)", text))
                spelled += (f"{path.relative_to(PROJECT)}:{node.lineno} {n}" for n in names)
    assert spelled == []
