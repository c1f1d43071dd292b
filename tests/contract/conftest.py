import shutil

import pytest

from story import PROJECT, Story


@pytest.fixture(scope="session")
def installed(tmp_path_factory):
    story = Story(tmp_path_factory.mktemp("installed"))
    story.run("init")
    return story.home


@pytest.fixture
def story(story, installed):
    """A user with the bundled framework installed."""
    shutil.copytree(installed, story.home)
    return story


@pytest.fixture
def next_release(story):
    """Make the bundled framework's next release, from {path: (old, new), or None to drop it}."""

    def make(changes, steps=None):
        folder = story.root / "next"
        for name in ("framework", "migrations"):
            shutil.copytree(PROJECT / name, folder / name)
        manifest = folder / "framework/mosaic.toml"
        text = manifest.read_text().replace('version = "3.1.0"', 'version = "3.2.0"')
        if steps:
            text = text.replace('"standards"\nversion = 4', '"standards"\nversion = 5')
            (folder / "migrations/standards/5.toml").write_text(f'release = "3.2.0"\n{steps}')
        manifest.write_text(text)
        for name, change in changes.items():
            path = folder / "framework" / name
            if change is None:
                path.unlink()
            else:
                assert change[0] in path.read_text()
                path.write_text(path.read_text().replace(*change))
        return folder / "framework"

    return make
