import pytest
import time_machine

from tests.support.appointments import DAY, START, Diary
from tests.support.mail import smtp  # noqa: F401  (a fixture)


@pytest.fixture
def database():
    """A test that depends on the database asks for both."""
    return "sqlite"


@pytest.fixture
def clinic(service):
    service.run("product", "add", "clinic", "--name", "Clinic", "--domain", "clinic.example")
    return service.add_client("Adenta Family Clinic", "clinic")


@pytest.fixture
def diary(clinic):
    """It starts five days before START, and its clock goes on ticking."""
    with time_machine.travel(START - 5 * DAY, tick=True) as traveller:
        yield Diary(clinic, traveller)
        clinic.service.stop_sending()
