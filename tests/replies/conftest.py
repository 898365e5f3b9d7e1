import pytest

from tests.support.appointments import clinic, diary  # noqa: F401  (fixtures)
from tests.support.replies import SHARED


@pytest.fixture
def log(service):
    service.run("provider", "connect", "log")
    service.run("sender", "log", "Acme")


@pytest.fixture
def shared(service, log):
    service.run("number", "add", "log", SHARED)
