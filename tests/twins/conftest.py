import pytest

from tests.support.backups import back_up  # noqa: F401  (fixtures)
from tests.support.mail import school, smtp, spare  # noqa: F401
from tests.support.staff import admin  # noqa: F401


@pytest.fixture
def tester(service, school):  # noqa: F811
    """The school's server, on a test key."""
    return service.with_test_key(school)
