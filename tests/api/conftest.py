import os

import pytest


@pytest.fixture
def user(story, monkeypatch):
    """Make this process the story's user, so that the API and the command see the same world."""
    for name in os.environ.keys() - story.env.keys():
        monkeypatch.delenv(name)
    for name, value in story.env.items():
        monkeypatch.setenv(name, value)
    monkeypatch.chdir(story.root)
    return story
