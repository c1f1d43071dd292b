"""Each method gives what its command prints, and fails only with a MosaicError."""

import inspect
import io
import pickle
import re
from pathlib import Path

import click
import pytest

from mosaic_install import Mosaic, MosaicError
from mosaic_install.cli.main import mosaic as command_line
from mosaic_install.results.resolving import Decision

from story import PROJECT, write_files
from systems import on_path, program


def commands(group=command_line, prefix=""):
    for name in group.list_commands(None):
        command, method = group.get_command(None, name), prefix + name.replace("-", "_")
        if isinstance(command, click.Group):
            yield from commands(command, f"{method}_")
        else:
            yield method, command


def test_each_command_is_a_method_with_its_options_as_keywords():
    for_terminals = {"home", "state_dir", "json", "quiet", "verbose", "edit", "tool"}
    for method, command in commands():
        options = (each for each in command.params if isinstance(each, click.Option))
        keywords = {max(each.opts, key=len)[2:].replace("-", "_") for each in options}
        keywords = {"from_version" if name == "from" else name for name in keywords}
        parameters = inspect.signature(getattr(Mosaic, method)).parameters
        assert keywords - for_terminals <= parameters.keys(), method


def test_the_page_lists_every_parameter_and_its_examples_run(user):
    page = (PROJECT / "docs/reference/api.md").read_text()
    for method, _ in commands():
        row = next(line for line in page.split("\n") if re.match(rf"\|[^|]*`{method}`", line))
        parameters = inspect.signature(getattr(Mosaic, method)).parameters.keys() - {"self"}
        listed = set(re.findall(r"\w+", row.split("|")[2]))
        assert listed | ({"dry_run"} if f"`{method}`\\*" in row else set()) == parameters
    examples = re.findall(r"```python\n(.*?)```", page, re.DOTALL)
    assert examples
    exec("\n".join(examples), {})


def test_to_json_is_what_the_command_prints(user, monkeypatch, capfd):
    user.start_from("customised")
    write_files(user.root, {"a": "1\nmine\n", "b": "1\n", "c": "1\nnew\n", "plain/x.md": "x\n"})
    program(user.root / "bin/claude", "")
    write_files(user.root, {"pr": "Owner rule applied: Rule 1 — Go\n"})
    user.env |= on_path(user.env, user.root / "bin")
    monkeypatch.setenv("PATH", user.env["PATH"])
    mosaic = Mosaic()

    def same(result, *words):
        assert result.to_json() == user.json(*words, code=None)
        with pytest.raises(AttributeError):
            setattr(result, result._fields[0], None)

    same(mosaic.upgrade(dry_run=True, diff=True), "upgrade", "-n", "--diff")
    same(mosaic.doctor(), "doctor")
    mosaic.upgrade()
    mosaic.rules_add("Go", decision="Go ahead.")
    same(mosaic.status(), "status")
    same(mosaic.diff(user.home / "TOOLS.md"), "diff", "TOOLS.md")
    same(mosaic.history(verify=True), "history", "--verify")
    same(mosaic.resolve(), "resolve")
    same(mosaic.restore("TOOLS.md", dry_run=True), "restore", "TOOLS.md", "-n")
    same(mosaic.rollback(dry_run=True), "rollback", "-n")
    same(mosaic.uninstall(dry_run=True), "uninstall", "-n")
    same(mosaic.merge_file("a", "b", Path("c"), stdout=True), "merge-file", "-p", "a", "b", "c")
    same(mosaic.compose_contract("claude"), "compose-contract", "claude")
    same(mosaic.launch("claude", dry_run=True), "launch", "claude", "-n")
    same(mosaic.link("claude", dry_run=True), "link", "claude", "-n")
    same(mosaic.rules_list(), "rules", "list")
    same(mosaic.rules_check(), "rules", "check")
    same(mosaic.rules_verify(io.BytesIO(Path("pr").read_bytes())), "rules", "verify", "pr")
    same(mosaic.reasoning_list(), "reasoning", "list")
    same(mosaic.reasoning_check("pr"), "reasoning", "check", "pr")
    same(mosaic.framework_new("plain", dry_run=True), "framework", "new", "plain", "-n")
    mosaic.framework_new("plain")
    same(mosaic.framework_release("plain", dry_run=True), "framework", "release", "plain", "-n")
    same(mosaic.framework_lint("plain"), "framework", "lint", "plain")
    same(mosaic.framework_matrix("plain", rounds=0), "framework", "matrix", "plain", "--rounds=0")
    assert capfd.readouterr() == ("", "")


@pytest.mark.parametrize(
    ("kind", "words", "call"),
    [
        ("usage", "home is empty", lambda _: Mosaic("")),
        ("usage", "home must be", lambda _: Mosaic(b"etc")),
        ("usage", "progress must be a function", lambda _: Mosaic(progress=True)),
        ("usage", "dryrun", lambda m: m.upgrade(dryrun=True)),
        ("usage", "dry_run must be True or False", lambda m: m.upgrade(dry_run="no")),
        ("usage", "source is empty", lambda m: m.upgrade(source="")),
        ("usage", "NUL", lambda m: m.upgrade(source="a\0b")),
        ("usage", "source must be", lambda m: m.upgrade(source=Path("a\0b"))),
        ("usage", "set must be", lambda m: m.upgrade(set={"port": 80})),
        ("usage", "missing or empty", lambda m: m.restore([])),
        ("usage", "missing or empty", lambda m: m.restore("")),
        ("usage", "paths must be", lambda m: m.restore(["a.md", None])),
        ("usage", "only one of", lambda m: m.resolve("a.md", mine=True, new=True)),
        ("usage", "which items", lambda m: m.resolve(new=True)),
        ("usage", "list of Decision", lambda m: m.resolve(decisions=["mine"])),
        ("usage", "open items", lambda m: m.dispute("a.md")),
        ("usage", "one of max, low, nano", lambda m: m.compose_contract("claude", mode="all")),
        ("usage", "negative", lambda m: m.framework_matrix(rounds=-1)),
        ("io", "nowhere: No such file", lambda m: m.upgrade(answers="nowhere")),
        ("source", "nowhere is not a folder", lambda m: m.framework_matrix("nowhere")),
    ],
)
def test_a_bad_call_is_a_mosaic_error_and_changes_nothing(user, kind, words, call):
    mosaic = Mosaic()
    mosaic.init(user.release({"a.md": "one\n"}))
    user.write({"a.md": "mine\n"})
    before = user.tree(everything=True)
    with pytest.raises(MosaicError, match=words) as raised:
        call(mosaic)
    assert pickle.loads(pickle.dumps(raised.value)).kind == kind
    assert user.tree(everything=True) == before


def test_a_decision_must_fit_its_dispute_and_the_file_as_it_is_now(user):
    mosaic = Mosaic()
    mosaic.init(user.release({"a.json": '{"port": 1}\n'}))
    user.write({"a.json": '{"port": 2}\n'})
    (item,) = mosaic.upgrade(user.release({"a.json": '{"port": 3}\n'})).open
    dispute = mosaic.dispute(item)

    def refusal(choice):
        with pytest.raises(MosaicError) as raised:
            mosaic.resolve(decisions=[Decision(dispute, choice)])
        return raised.value.kind

    assert [refusal(each) for each in ("theirs", ("mine", "new"), (), b"")] == ["usage"] * 4
    assert refusal(dispute.editable) == "markers"
    assert refusal(b'{"port": \n') == "syntax"
    assert mosaic.dispute(item, [Decision(dispute, "new")]) is None
    user.write({"a.json": '{"port": 4}\n'})
    assert refusal("new") == "changed"
    assert user.read("a.json") == '{"port": 4}\n'
