import pytest

from tests.support.appointments import clinic, diary  # noqa: F401  (fixtures)
from tests.support.staff import Visitor, add_staff, admin, signed_in  # noqa: F401
from tests.support.tabs import open_tab, sign_in  # noqa: F401


@pytest.fixture
def support(service):
    return signed_in(service, "support")


@pytest.fixture
def stranger(service):
    return Visitor(service)


@pytest.fixture
def tab(service, open_tab):  # noqa: F811
    """Signed in as an admin."""
    tab = open_tab()
    sign_in(tab, add_staff(service, email="ama@example.com"))
    return tab
