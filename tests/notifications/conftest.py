import pytest

from tests.support.mail import school, smtp, spare  # noqa: F401


@pytest.fixture
def database():
    """A test that depends on the database asks for both."""
    return "sqlite"
