import pytest

from nuntius.providers import http
from tests.standins import Canned


@pytest.fixture(autouse=True)
def _own_client():
    http.client()  # or the first test would spend its short deadline on loading certificates
    yield
    http.close_client()


@pytest.fixture
def canned():
    with Canned() as server:
        yield server
