import os
from unittest.mock import patch

import pytest


@pytest.fixture(autouse=True)
def scratch_user(story):
    """The API runs in this process, and must not see the real user's git settings."""
    with patch.dict(os.environ, story.env, clear=True):
        yield
