import socket
from contextlib import closing

import pytest

from tests.client.conftest import database, serving  # noqa: F401  (fixtures)
from tests.deployment.programs import program
from tests.manual.reader import Reader
from tests.support.members import bursar, paystack  # noqa: F401
from tests.support.tabs import open_tab  # noqa: F401


@pytest.fixture(autouse=True)
def _loopback_only(monkeypatch):
    """A host that a page names, and that has no stand-in, is never looked up."""
    look_up = socket.getaddrinfo

    def look_up_here(host, *arguments, **options):
        if host not in {"127.0.0.1", "localhost"}:
            raise socket.gaierror(socket.EAI_NONAME, f"{host} has no stand-in")
        return look_up(host, *arguments, **options)

    monkeypatch.setattr(socket, "getaddrinfo", look_up_here)


@pytest.fixture(autouse=True)
def _programs():
    for name in ("curl", "jq"):
        program(name, name)


@pytest.fixture
def reader_with_nothing():
    with closing(Reader()) as reader:
        yield reader


@pytest.fixture
def reader(service, serving):  # noqa: F811
    """Has an install like the one that docs/first-send.md leaves."""
    service.run("product", "add", "school", "--name", "School Desk", "--domain", "school.example")
    school = service.add_client()
    service.run("template", "set", "fees_due", "{pupil}'s fees are due on Monday.")
    service.run("provider", "connect", "log")
    service.run("sender", "log", "Acme")
    service.run("mailer", "connect", "log", "log")
    with closing(Reader(service)) as reader:
        reader.export(NUNTIUS_URL=service.url, NUNTIUS_KEY=school.key)
        reader.export(NUNTIUS_ORGANISATION=school.organisation)
        reader.export(ORG=school.organisation, SERVER=school.server)
        yield reader
        service.stop_sending()
