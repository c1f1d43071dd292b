"""Homes with one open item of each kind."""

import pytest

from story import items

MANIFEST = """
[framework]
name = "acme"
version = "{version}"

[[layers]]
name = "all"
version = 1

[[files]]
path = "RULES.md"
owner = "framework"
overrides = "my-rules.md"

[[files]]
path = "lib/"
owner = "framework"
"""

RULES = """# Rules

## Testing

- Run the tests before you push.
- Name each test for what it proves.

## Review

- Ask a second person to read every change.
"""

OWN_RULES = """# Rules

## Testing

- Run the tests before you push.

## House

- No deploys on Friday.
- Feed the cat.
- Water the plants.

| host | use |
|---|---|
| red | builds |
"""


def notes(editor="vi", pager="less", shell="sh"):
    return (
        f"# Notes\n\neditor: {editor}\n\n## Paging\n\nLong output goes through a pager.\n\n"
        f"pager: {pager}\n\n## Shell\n\nScripts run in a shell.\n\nshell: {shell}\n"
    )


def framework(version, more=None):
    files = {"RULES.md": RULES, "lib/run.sh": "#!/bin/sh\necho run\n", "lib/limits.txt": "ten\n"}
    return {"mosaic.toml": MANIFEST.format(version=version), **files, **(more or {})}


@pytest.fixture(name="notes")
def notes_fixture():
    return notes


@pytest.fixture(name="framework")
def framework_fixture():
    return framework


@pytest.fixture
def conflicted(story):
    """Both sides changed the editor and the pager. Only the release changed the shell."""
    story.install({"NOTES.md": notes()})
    story.write({"NOTES.md": notes("emacs", "most")})
    assert items(story.upgrade({"NOTES.md": notes("nano", "more", "bash")}, code=3)) == {
        "NOTES.md": "conflict"
    }
    return story


@pytest.fixture
def parked(story):
    more = "".join(f"- Shipped rule number {number}.\n" for number in range(20))
    story.install(framework(1, {"RULES.md": RULES + more}))
    story.write({"RULES.md": OWN_RULES})
    assert items(story.upgrade(framework(2), code=3)) == {".review/RULES.md.parked": "parked"}
    return story


@pytest.fixture
def reworded(story):
    story.install(framework(1))
    story.replace("RULES.md", "tests before you push", "tests before you commit")
    story.replace("RULES.md", "read every change", "read every large change")
    story.append("RULES.md", "\n## House\n\n- No deploys on Friday.\n")
    assert items(story.upgrade(framework(2), code=3)) == {"my-rules.md": "reworded"}
    return story


@pytest.fixture
def retired(story):
    """The release dropped a file that the user had added a rule to."""
    story.install({"NOTES.md": notes(), "OLD.md": RULES})
    story.append("OLD.md", "- No deploys on Friday.\n")
    assert items(story.upgrade({"NOTES.md": notes()}, code=3)) == {"OLD.md": "retired"}
    return story


@pytest.fixture
def taken(story):
    story.install({"NOTES.md": notes()})
    story.write({"EXTRA.md": "one\nmine\nthree\nfour\n"})
    report = story.upgrade(
        {"NOTES.md": notes(), "EXTRA.md": "one\ntwo\nthree\nfour\nfive\n"}, code=3
    )
    assert items(report) == {"EXTRA.md": "taken"}
    return story
