import pytest

from tests.support.appointments import clinic, diary  # noqa: F401  (fixtures)
from tests.support.mail import smtp  # noqa: F401  (a fixture)


@pytest.fixture
def database():
    """A test that depends on the database asks for both."""
    return "sqlite"
