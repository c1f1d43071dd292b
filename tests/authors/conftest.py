import shutil

import pytest

from authors import acme as framework

from story import Story


@pytest.fixture(scope="session")
def written_once(tmp_path_factory):
    return framework.second_release(Story(tmp_path_factory.mktemp("author")))


@pytest.fixture
def acme(written_once, tmp_path):
    return shutil.copytree(written_once, tmp_path / "acme")
