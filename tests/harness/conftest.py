import shutil

import pytest

from story import Story
from systems import program

FAKE = """\
import json, os, signal, sys
if sys.argv[1:] == ["--version"]:
    print(os.environ.get("FAKE_VERSION", "1.19.5"))
    sys.exit()
if "--wait" in sys.argv:
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(42))
print(json.dumps({"args": sys.argv[1:], "env": dict(os.environ), "pid": os.getpid()}), flush=True)
if "--wait" in sys.argv:
    sys.stdin.read()
sys.exit(int(os.environ.get("FAKE_EXIT", 0)))
"""


@pytest.fixture(scope="session")
def fakes(tmp_path_factory):
    """A folder of programs that print how they were started."""
    folder = tmp_path_factory.mktemp("fakes")
    names = ("claude", "codex", "copilot", "gemini", "opencode", "pi", "newcomer")
    for name in names:
        program(folder / name, FAKE, batch=True)
    return folder


@pytest.fixture
def story(tmp_path, fakes):
    """The fakes are the whole PATH, so no real harness can be reached."""
    story = Story(tmp_path)
    story.env["PATH"] = str(fakes)
    return story


@pytest.fixture(scope="session")
def fresh_home(tmp_path_factory):
    story = Story(tmp_path_factory.mktemp("fresh"))
    story.run("init")
    return story.home


@pytest.fixture
def installed(story, fresh_home):
    shutil.copytree(fresh_home, story.home)
    story.write({"policy/team.md": "Deploy on Tuesdays.\n"})
    return story
