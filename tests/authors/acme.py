"""A small framework with two releases, for the tests of the authors' commands."""

from story import write_files

MANIFEST = """\
[framework]
name = "acme"
version = "{version}"
history = "history"  # past releases
migrations = "migrations"

[[layers]]
name = "law"
version = {law}

[[layers]]
name = "setup"
version = 1

[[files]]
path = "{rules}"
owner = "framework"
overrides = "policy/rules.md"

[[files]]
path = "tools/"
owner = "seeded"
layer = "setup"

[[files]]
path = "USER.md"
source = "templates/USER.md"
owner = "user"
layer = "setup"

[[files]]
path = "policy/"
owner = "user"

[[files]]
path = "secrets/"
owner = "private"

[[questions]]
key = "name"

[contract]
parts = [
    {{ path = "{rules}", authority = "constitution" }},
    {{ path = "policy/*.md", authority = "operator" }},
    {{ path = "tools/*/NOTES.md", authority = "runtime" }},
]
"""
RULES = """\
# Rules

- [gate.test] Run the whole test suite before each commit.
- [gate.small] Keep each pull request small.
- [gate.ask] Never delete a branch without asking its owner.
"""
REPEALED = "- Commit straight to main.\n"
OWN = "- Rest on Fridays."
FIRST = {
    "mosaic.toml": MANIFEST.format(version="1.0", law=1, rules="RULES.md"),
    "RULES.md": RULES + REPEALED,
    "tools/check.sh": "#!/bin/sh\nmake test\n",
    "tools/pi/NOTES.md": "# Pi\n\nIt has no subagents.\n",
    "templates/USER.md": "# User\n\n- Name: {{ name }}\n",
    "migrations/.gitkeep": "",
    "history/.gitkeep": "",
}
SECOND = {
    "mosaic.toml": MANIFEST.format(version="2.0", law=2, rules="law/RULES.md"),
    "RULES.md": None,
    "law/RULES.md": RULES + "- [gate.branch] Work on a branch.\n",
    "migrations/law/2.toml": 'release = "2.0"\n[[steps]]\ndo = "move"\nfrom = "RULES.md"\n'
    'to = "law/RULES.md"\nsay = "The rules move."\n',
}


def second_release(story):
    """The author's folder, with 1.0 recorded and 2.0 written."""
    folder = story.release(FIRST)
    story.run("framework", "release", folder)
    write_files(folder, SECOND)
    return folder


def change(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new), newline="")
