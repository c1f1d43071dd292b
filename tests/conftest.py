import pytest
from hypothesis import HealthCheck, settings

from story import Story
from systems import skip_what_cannot_be_made

settings.register_profile(
    "quick", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("quick")
skip_what_cannot_be_made()


@pytest.fixture
def story(tmp_path):
    return Story(tmp_path)
