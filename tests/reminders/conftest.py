import pytest

from tests.support.appointments import clinic, diary  # noqa: F401  (fixtures)
from tests.support.backups import back_up  # noqa: F401
from tests.support.mail import smtp  # noqa: F401  (a fixture)
from tests.support.staff import admin  # noqa: F401


@pytest.fixture
def database():
    """A test that depends on the database asks for both."""
    return "sqlite"
