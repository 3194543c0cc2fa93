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


# The quick tier: the model and the rules, which are tested mostly without starting the command.
QUICK = (
    "dispatch/test_answers",
    "dispatch/test_conditions",
    "dispatch/test_matchers",
    "doctor/test_configuration_rules",
    "doctor/test_examples",
    "doctor/test_guards",
    "doctor/test_reading",
    "doctor/test_silencing",
    "jsontext/",
    "permissions/test_decisions",
    "permissions/test_findings",
    "settings/test_places",
    "settings/test_validation",
    "templates/test_credentials",
    "commands/test_add",
    "test_manual",
    "test_start",
)


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if item.nodeid.removeprefix("tests/").startswith(QUICK) and not item.get_closest_marker("client"):
            item.add_marker("quick")
