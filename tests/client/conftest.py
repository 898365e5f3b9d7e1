import pytest

from nuntius.client import Client
from tests.support.mail import school, smtp  # noqa: F401  (fixtures)


@pytest.fixture
def database():
    """The client cannot tell one database from the other."""
    return "sqlite"


@pytest.fixture
def nuntius(service, school):  # noqa: F811
    """A client of a real `nuntius serve`."""
    service.serve()
    with Client(service.url, school.key, school.organisation) as client:
        yield client
