import pytest

from tests.support.members import bursar, letters, paystack  # noqa: F401  (fixtures)
from tests.support.staff import admin  # noqa: F401


@pytest.fixture
def database():
    """A test that depends on the database asks for both."""
    return "sqlite"


@pytest.fixture
def pay(service, paystack, bursar):  # noqa: F811
    def pay(**differences):
        reference = bursar.buy()
        paystack.set(reference, "success", **differences)
        service.run("payment", "check", reference)
        return reference

    return pay
