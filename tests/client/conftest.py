import pytest
from werkzeug.serving import make_server

from nuntius.client import Client
from tests.support.client_alone import ClientAlone
from tests.support.listening import listening
from tests.support.mail import school, smtp  # noqa: F401  (fixtures)


@pytest.fixture
def database():
    """The client cannot tell one database from the other."""
    return "sqlite"


@pytest.fixture(scope="session")
def alone(tmp_path_factory):
    return ClientAlone(tmp_path_factory.mktemp("alone"))


@pytest.fixture
def serving(service):
    """On a real socket, but from this process: `nuntius serve` takes seconds to start."""
    with listening(make_server("127.0.0.1", service.port, service.app, threaded=True)):
        service.start_sending()
        yield
    service.stop_sending()


@pytest.fixture
def nuntius(service, school, serving):  # noqa: F811
    with Client(service.url, school.key, school.organisation) as client:
        yield client
