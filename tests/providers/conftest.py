import pytest

from nuntius.providers import http
from tests.standins import Canned
from tests.support.plug_ins import install  # noqa: F401  (a fixture)


@pytest.fixture(autouse=True)
def _own_client():
    http.client()  # or the first test would spend its short deadline on loading certificates
    yield
    http.close_client()


@pytest.fixture
def canned():
    with Canned() as server:
        yield server
