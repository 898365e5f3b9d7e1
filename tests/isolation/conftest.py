from contextlib import ExitStack

import pytest


@pytest.fixture
def stack(service):
    with ExitStack() as stack:
        yield stack


@pytest.fixture
def channel(kind, service, stack):
    return kind(service, stack)


@pytest.fixture
def school(service, channel):
    service.run("product", "add", "school", "--name", "School", "--domain", "school.example")
    school = service.add_client()
    channel.join(school)
    return school


@pytest.fixture
def clinic(service, channel, school):
    """The school's neighbour, with a server of its own."""
    clinic = service.add_client("Adenta Family Clinic")
    channel.join(clinic)
    return clinic


@pytest.fixture
def resume_after(service, later):
    """Stopping records every answer, and starting looks for due work at once."""

    def resume(**time):
        service.stop_sending()
        later(**time)
        service.start_sending()

    return resume
