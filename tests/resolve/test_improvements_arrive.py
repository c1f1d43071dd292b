"""No choice drops a change of the release that does not overlap the user's."""

import pytest

from story import items, manifest, numbered
from systems import needs_modes


def tool(version, **lines):
    rules = manifest({"path": "tool.sh", "owner": "framework"}, version=version)
    return {"mosaic.toml": rules, "tool.sh": "#!/bin/sh\n" + numbered("echo", **lines)}


def test_a_parked_script_comes_back_with_every_fix_since(story):
    story.install(tool("1"))
    story.replace("tool.sh", "echo line 6", "echo mine")
    story.upgrade(tool("2", l2="echo fix"), code=3)
    story.upgrade(tool("3", l2="echo fix", l6="echo theirs", l10="echo more"), code=3)
    story.run("resolve", "--all", "--mine")
    assert (
        story.read("tool.sh")
        == tool("3", l2="echo fix", l6="echo mine", l10="echo more")["tool.sh"]
    )
    assert not story.has(".review")


def test_a_parked_copy_follows_its_file_to_a_new_name(story):
    story.install(tool("1"))
    story.replace("tool.sh", "echo line 6", "echo mine")
    story.upgrade(tool("2", l2="echo fix"), code=3)
    renamed = {
        name.replace("tool.sh", "kit.sh"): text.replace("tool.sh", "kit.sh")
        for name, text in tool("3", l2="echo fix").items()
    }
    story.upgrade(renamed, code=3)
    story.run("resolve", "--all", "--mine")
    assert story.read("kit.sh") == tool("3", l2="echo fix", l6="echo mine")["tool.sh"]
    assert not story.has("tool.sh")


@pytest.mark.parametrize("mine", ["mine", "0", "100000000"])
def test_a_parked_copy_whose_answer_was_edited_comes_back_by_key(story, mine):
    def kit(version, rest):
        rule = {"path": "a.json", "owner": "generated"}
        asking = manifest(rule, version=version) + '[[questions]]\nkey = "host"\ndefault = "db"\n'
        return {"mosaic.toml": asking, "a.json": '{\n "host": "{{ host }}",\n ' + rest + "\n}\n"}

    story.install(kit("1", '"tls": 1'))
    story.replace("a.json", "db", mine)
    story.upgrade(kit("2", '"tls": 3'), code=3)
    story.run("resolve", "--all", "--mine")
    assert story.read("a.json") == f'{{\n "host": "{mine}",\n "tls": 3\n}}\n'


def test_two_parked_copies_of_one_file_both_come_back(story):
    story.install(tool("1"))
    story.replace("tool.sh", "echo line 3", "echo first")
    story.upgrade(tool("2", l6="echo fix"), code=3)
    story.replace("tool.sh", "echo line 9", "echo second")
    story.upgrade(tool("3", l6="echo fix", l12="echo more"), code=3)
    story.run("resolve", "--all", "--mine")
    lines = {"l3": "echo first", "l6": "echo fix", "l9": "echo second", "l12": "echo more"}
    assert story.read("tool.sh") == tool("3", **lines)["tool.sh"]


@needs_modes
@pytest.mark.parametrize(("before", "after"), [(0o644, 0o755), (0o755, 0o644)])
def test_a_mode_arrives_at_a_file_that_conflicts(story, before, after):
    old, new = story.release({"run": "echo a\n"}), story.release({"run": "echo b\n"})
    (old / "run").chmod(before)
    (new / "run").chmod(after)
    story.run("init", "--source", old)
    story.write({"run": "echo c\n"})
    story.run("upgrade", "--source", new, code=3)
    story.run("resolve", "run", "--mine")
    assert (story.home / "run").stat().st_mode & 0o777 == after
    assert story.read("run") == "echo c\n"


@pytest.fixture
def reverted(story):
    """The file is release 1 again: an editor's old buffer, or a change taken back on purpose."""
    story.install({"a.md": numbered("doc")})
    story.upgrade({"a.md": numbered("doc", l2="safer")})
    story.write({"a.md": numbered("doc").replace("\n", "\r\n")})
    report = story.upgrade({"a.md": numbered("doc", l2="safer", l9="newer")}, code=3)
    assert items(report) == {"a.md": "unknown-base"}
    assert "earlier release" in report["open"][0]["reason"]
    return story


@pytest.mark.parametrize(("flag", "second"), [("--mine", "doc line 2"), ("--new", "safer")])
def test_an_earlier_releases_text_waits_for_my_word(reverted, flag, second):
    reverted.run("resolve", "a.md", flag)
    reverted.upgrade({"a.md": numbered("doc", l2="safer", l9="newer", l12="newest")})
    expected = numbered("doc", l2=second, l9="newer", l12="newest")
    assert reverted.read("a.md") == expected.replace("\n", "\r\n")


def test_an_earlier_text_that_i_accept_is_not_asked_about_again(reverted):
    reverted.run("resolve", "a.md", "--done")
    reverted.upgrade({"a.md": numbered("doc", l2="safer", l9="newer", l12="newest")})
    assert "newest" in reverted.read("a.md")


def test_a_copy_that_a_rollback_parked_brings_back_the_edit_and_not_the_release(story):
    story.install(tool("1"))
    story.upgrade(tool("2", l2="echo fix", l10="echo bug"))
    story.replace("tool.sh", "echo fix", "echo mine")
    story.run("rollback", code=3)
    story.run("resolve", "--all", "--mine")
    assert story.read("tool.sh") == tool("1", l2="echo mine")["tool.sh"]
