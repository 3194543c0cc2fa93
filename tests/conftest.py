import pytest
from hypothesis import HealthCheck, settings

from support import needs
from support.session import Session
from support.world import World

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


@pytest.fixture
def world(tmp_path):
    return World(tmp_path)


@pytest.fixture
def claude(world):
    return Session(world)


def pytest_runtest_setup(item):
    if item.get_closest_marker("client") and (why := needs.why_no_client()):
        needs.unavailable(why)
