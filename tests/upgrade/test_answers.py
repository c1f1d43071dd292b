"""Which answer a question gets, and what becomes of a secret one."""

import json
import os
import select
import shutil
import subprocess

import pytest

from mosaic_install import Mosaic, MosaicError
from mosaic_install.masking import masked, masking, remember
from mosaic_install.release.quoting import written
from mosaic_install.release.quoting.holes import Hole, marked
from mosaic_install.text.formats import format_of

from story import MOSAIC, manifest, numbered
from systems import needs_modes, open_terminal, python_command, words_of


def with_default(story, default, version="1"):
    asked = f'[[questions]]\nkey = "model"\ndefault = "{default}"\n' if default else ""
    rules = manifest({"path": "c.txt", "template": True}, version=version, extra=asked)
    return story.release({"mosaic.toml": rules, "c.txt": "{{ model }}\n" if default else "none\n"})


def test_an_answer_that_nobody_gave_follows_the_default(story):
    mosaic = Mosaic(story.home)
    mosaic.init(with_default(story, "old"), ask=lambda question: question.default)
    report = mosaic.upgrade(with_default(story, "new", "2"))
    assert story.read("c.txt") == "new\n"
    story.run(*words_of(report.notes[0].partition("run: mosaic ")[2]))
    assert story.read("c.txt") == "old\n"


@pytest.mark.parametrize("given", ["old", "new", "other"])
def test_an_answer_that_was_given_stays_whatever_the_defaults_do(story, given):
    mosaic = Mosaic(story.home)
    mosaic.init(with_default(story, "old"), set={"model": given})
    for version, default in enumerate(["new", "newer", None, "newest"], 2):
        mosaic.upgrade(with_default(story, default, str(version)))
        assert story.read("c.txt") == f"{given if default else 'none'}\n"
        if default == "new":
            shutil.rmtree(story.home / ".mosaic" / "local")  # as in a clone


def test_an_adopted_home_follows_the_default_too(story):
    history = story.root / "history"
    shutil.copytree(with_default(story, "old"), history / "1")
    story.write({"c.txt": "old\n"})
    Mosaic(story.home).init(with_default(story, "new", "2"), history=history, from_version="1")
    assert story.read("c.txt") == "new\n"


FIRST, SECOND = 'Xq7"first\\Zk9', "Wp3's second$Vt5"


def kit(version="1", secret=True, **changed):
    asked = f'[[questions]]\nkey = "token"\nprompt = "Token"\nsecret = {json.dumps(secret)}\n'
    rules = (
        {"path": "./", "template": True},
        {"path": "LAW.md", "owner": "generated", "overrides": "mine.md"},
        {"path": "run.sh", "owner": "generated"},
        {"path": "me.md", "owner": "user"},
    )
    return {
        "mosaic.toml": manifest(*rules, version=version, extra=asked),
        "s.json": '{\n "command": "call {{ token }}",\n "level": 1\n}\n',
        "LAW.md": f"# Law {version}\n\n- Sign in with {{{{ token }}}}.\n",
        "run.sh": f"#!/bin/sh\nT='{{{{ token }}}}'\necho {version}\n",
        "me.md": "Mine is {{ token }}\n",
        "open.md": numbered("open"),
    } | changed


def holders(story):
    """The mode of each file that holds a secret, mosaic's own copies aside."""
    found = story.tree().items()
    return {
        path: mode for path, (mode, data) in found if data and (b"Xq7" in data or b"Wp3" in data)
    }


def assert_hidden(*shown):
    for text in map(str, shown):
        assert not any(part in text for part in ("Xq7", "Zk9", "Wp3", "Vt5")), text


def test_no_command_shows_a_secret_or_the_one_before_it(story):
    mosaic = Mosaic(story.home)
    first = mosaic.init(story.release(kit()), set={"token": FIRST}, diff=True)
    assert "+T='[secret token]'" in first.diff
    story.replace("s.json", '"level": 1', '"level": 2')
    story.append("me.md", "More.\n")
    newer = kit("2", **{"s.json": kit()["s.json"].replace("1", "3")})
    second = mosaic.upgrade(story.release(newer), set={"token": SECOND}, diff=True)
    dispute = mosaic.dispute(second.open[0])
    assert "[secret token]" in dispute.parts[0].above and b"Xq7" in dispute.mine
    assert_hidden(first, first.to_json(), second, second.to_json(), dispute, dispute.parts)

    edits = story.run("diff").stdout
    assert "Mine is [secret token]" in edits
    back = mosaic.rollback(diff=True)
    assert_hidden(edits, back.diff, mosaic.status(), mosaic.doctor(), mosaic.history())
    telling = python_command("import sys; sys.exit(open(sys.argv[1]).read())") + " {staged}/run.sh"
    with pytest.raises(MosaicError) as refusal:
        mosaic.upgrade(story.release(newer), validate=telling)
    assert "[secret token]" in str(refusal.value)
    assert_hidden(refusal.value)
    validator = ("--validate", telling)
    said = story.run("upgrade", "--source", story.release(newer), *validator, code=1).stderr
    assert "[secret token]" in said
    assert_hidden(said)


def test_what_changes_for_agents_is_masked(story, monkeypatch):
    def release(version):
        files = kit(version)
        files["mosaic.toml"] += '[[contract.parts]]\npath = "LAW.md"\nauthority = "constitution"\n'
        return story.release(files)

    mosaic = Mosaic(story.home)
    mosaic.init(release("1"), set={"token": FIRST})
    monkeypatch.setenv("MOSAIC_SECRET_ACME_TOKEN", SECOND)
    report = mosaic.upgrade(release("2"))
    assert SECOND in story.read("LAW.md")
    assert "[secret token]" in json.dumps(report.to_json()["agents"])
    assert_hidden(report.to_json(), report.sections[0].rows)


@needs_modes
@pytest.mark.parametrize("secret_at_first", [True, False])
def test_each_file_and_copy_that_holds_a_secret_is_private(story, secret_at_first):
    story.install(kit(secret=secret_at_first), "--set", f"token={FIRST}")
    story.append("LAW.md", f"- Never print {FIRST}.\n")
    mode = (story.home / "run.sh").stat().st_mode
    story.append("run.sh", "echo mine\n")
    (story.home / "run.sh").chmod(mode)  # writing a script opens it, which a run would respect
    story.upgrade(kit("2"), code=3)
    found = holders(story)
    assert {"mine.md", "me.md", "s.json", "LAW.md", "run.sh"} < found.keys()  # and the parked one
    assert {mode[4:] for mode in found.values()} == {"------"}, found
    assert story.tree()["open.md"][0][4] == "r"


@needs_modes
def test_a_secret_that_arrives_in_the_users_own_file_closes_it(story):
    mosaic = Mosaic(story.home)
    mosaic.init(story.release(kit()), set={"token": FIRST})
    story.write({"new.ini": "a = mine\n"})
    mosaic.upgrade(story.release(kit("2", **{"new.ini": "a = {{ token }}\n"})))
    mosaic.resolve(all=True, new=True)
    assert holders(story)["new.ini"] == "-rw-------"


@needs_modes
@pytest.mark.parametrize("secret_at_first", [True, False])
def test_a_declared_mode_lets_only_the_group_read_a_secret(story, secret_at_first):
    def release(version, secret):
        files = kit(version, secret)
        files["mosaic.toml"] += '[[files]]\npath = "s.json"\ntemplate = true\nmode = "0644"\n'
        return story.release(files)

    Mosaic(story.home).init(release("1", secret_at_first), set={"token": FIRST})
    before = story.tree()
    Mosaic(story.home).upgrade(release("2", True))
    assert holders(story)["s.json"] == "-rw-r-----"
    Mosaic(story.home).rollback()
    assert story.tree() == before


def test_a_secret_is_asked_without_echo_or_read_from_a_variable(story):
    source = story.release(kit())
    assert "MOSAIC_SECRET_ACME_TOKEN" in story.refused("init", "--source", source)
    ours, theirs = open_terminal()
    streams = dict.fromkeys(("stdin", "stdout", "stderr"), theirs)
    command = [MOSAIC, "init", "--source", source]
    with subprocess.Popen(command, env=story.env, start_new_session=True, **streams) as process:
        shown = b""
        while b"Token" not in shown:
            assert select.select([ours], [], [], 60)[0]
            shown += os.read(ours, 4096)
        os.write(ours, f"{FIRST}\n".encode())
    shown += os.read(ours, 65536)
    os.close(ours), os.close(theirs)
    assert process.returncode == 0 and FIRST in story.read("me.md")
    assert_hidden(shown)


def test_lint_flags_a_secret_with_a_default(story):
    files = kit()
    files["mosaic.toml"] = files["mosaic.toml"].replace("secret =", 'default = "Xq7"\nsecret =')
    report = Mosaic(story.home).framework_lint(story.release(files))
    assert any("token has a default" in finding.message for finding in report.findings)
    assert_hidden(report)


@pytest.mark.parametrize(
    "secret", [FIRST, SECOND, "<Xq7&Zk9> 5%Vt5", "'Xq7'", "-----BEGIN\nXq7aaaaa\nZk9bbbbb\n", "Xq7"]
)
def test_a_secret_is_masked_in_each_of_its_spellings(secret):
    templates = {
        "a.json": '{"command": "sh -c \'x @\'", "v": "@"}',
        "a.sh": "x @ '@' \"@\"",
        "a.yaml": "a: '@'\nb: |\n    @\n",
        "a.xml": '<a v="@">@</a>',
        "a.service": "[S]\nExecStart=x @\n",
    }
    with masking():
        remember("key", secret)
        for path, template in templates.items():
            literals = template.split("@")
            text, holes = marked(literals, [Hole("key", secret)] * (len(literals) - 1))
            text = written(text, holes, path, format_of(path))
            assert_hidden(masked(text), masked(text.replace("\n", "\n+")), masked(repr(text)))
        assert masked(masked(f"a {secret.strip()} b")) == "a [secret key] b"
