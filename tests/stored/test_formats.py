"""What a released mosaic stored opens whole in every later one.

Each JSON file here is a home as one format left it, by path: its mode and its text. Never
regenerate one. A new format adds a file of the same story: release 1 is installed, three files
are edited, and release 2 migrates the home, with one lift, one conflict and one parked file.
"""

import json
from pathlib import Path

import pytest

from story import items


@pytest.fixture(params=sorted(Path(__file__).parent.glob("*.json")), ids=lambda path: path.stem)
def home(story, request):
    for name, (mode, text) in json.loads(request.param.read_text()).items():
        if text is None:
            (story.home / name).mkdir(parents=True)
        else:
            story.write({name: text})
        (story.home / name).chmod(int(mode, 8))
    return story


def test_the_record_opens(home):
    status = home.json("status", code=3)
    assert status["version"] == "2"
    assert items(status) == {"notes.md": "conflict", "review/run.txt": "parked"}
    home.run("resolve", "--all", "--new")
    home.write({"me.md": None})
    home.run("restore", "me.md")
    assert (home.read("notes.md"), home.read("me.md")) == ("a\ntheirs\nc\n", "I am Sam.\n")


def test_the_history_verifies_and_the_snapshot_rolls_back(home):
    home.run("history", "--verify")
    home.run("rollback", ".backup-v1")
    assert {path: node[1].decode() for path, node in home.tree().items()} == {
        "law.md": "# Law\n\n- One.\n- Old.\n- Mine.\n",
        "law.version": "1\n",
        "me.md": "I am Sam.\n",
        "notes.md": "a\nmine\nc\n",
        "run.txt": "my run\n",
    }
