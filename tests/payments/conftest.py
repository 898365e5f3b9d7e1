import pytest

from tests.console.conftest import admin  # noqa: F401
from tests.support.members import bursar, paystack  # noqa: F401  (fixtures)


@pytest.fixture
def database():
    """A test that depends on the database asks for both."""
    return "sqlite"
