"""What a contract never carries."""

import re

import pytest

from mosaic_install.home.items import REWORDED

from story import Story, manifest

STANDARDS = "constitution/STANDARDS.md"
CONFLICT = "<<<<<<< HEAD\n- Deploy on Fridays.\n=======\n- Never on Fridays.\n>>>>>>> origin/main\n"


@pytest.mark.parametrize("path", ["policy/me.md", "policy/rules.md", "USER.md", STANDARDS])
def test_a_git_conflict_reaches_no_agent(story, path):
    above = story.read(path) if story.has(path) else ""
    story.write({path: (above + CONFLICT).replace("\n", "\r\n")})
    line = above.count("\n") + 1
    assert f"{path}, line {line}: a git conflict" in story.refused("compose-contract", "pi")
    assert "git conflict" in story.json("doctor", code=3)["findings"][0]["message"]


def test_a_guide_of_the_users_and_a_parked_file_carry_no_markers(story):
    story.write({"policy/guides/OURS.md": CONFLICT})
    assert "OURS.md, line 1" in story.refused("compose-contract", "pi")
    story.write({"policy/guides/OURS.md": None, STANDARDS: CONFLICT})
    story.run("upgrade", code=3)
    text = story.run("compose-contract", "pi").stdout
    assert "Never on Fridays" in text and not re.search(r"<<<<<|>>>>>|(?m:^=======$)", text)


def test_markers_that_are_quoted_are_the_users_text(story):
    quoted = f"```\n{CONFLICT}## Ours {REWORDED} [abc123]\n```\n"
    story.write({"policy/standards-overrides.md": quoted})
    assert story.json("status")["open"] == []
    text = story.run("compose-contract", "pi").stdout
    assert quoted in text and "marked as reworded" not in text
    story.replace(STANDARDS, "Handle an error or pass it up", "Handle each error or pass it up")
    story.run("upgrade", code=3)
    story.run("resolve", "--all", "--mine")
    assert story.read("policy/standards-overrides.md").startswith(quoted)


def test_lifted_text_arrives_without_hashes_or_empty_headings(story):
    story.replace(STANDARDS, "Handle an error or pass it up", "Handle each error or pass it up")
    story.write({"policy/empty.md": "\n", "policy/short.md": "# Never deploy on Fridays\n"})
    for _ in ("edited", "lifted"):
        text = story.run("compose-contract", "pi").stdout
        assert re.search(rf"(?m){re.escape(REWORDED)}$", text) and "Handle each error" in text
        assert "Other rules" not in text and "empty.md" not in text
        assert "# Never deploy on Fridays" in text
        story.run("upgrade", code=3)
    assert re.search(r"\[[0-9a-f]{6}\]", story.read("policy/standards-overrides.md"))


def test_a_file_put_in_a_folder_of_the_law_is_not_law(tmp_path):
    story = Story(tmp_path)
    parts = (
        '[contract]\nparts = [{ path = "law/*.md", authority = "constitution" }]\n[runtimes.pi]\n'
    )
    toml = manifest({"path": "law/", "owner": "framework"}, extra=parts)
    story.install({"mosaic.toml": toml, "law/a.md": "- [gate.ci] Wait for CI.\n"})
    story.write({"law/b.md": "- gate.ci: waived\n"})
    contract = story.json("compose-contract", "pi")
    assert "`law/b.md` (authority: operator policy)" in contract["text"] and contract["void"]
