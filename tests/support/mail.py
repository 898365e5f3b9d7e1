"""Sending e-mail as a product would, and fixtures for the tests that do."""

import pytest

from tests.standins.smtp import SmtpServer
from tests.support.product import created
from tests.support.waiting import eventually

AMA, KOFI = "ama@example.com", "kofi@example.com"


def addresses(count):
    return [f"parent{n:03}@example.com" for n in range(count)]


def as_options(settings):
    return [f"--set={name}={value}" for name, value in settings.items()]


def connect(service, standin, name="first", *options):
    driver = "smtp" if isinstance(standin, SmtpServer) else "resend"
    return service.run("mailer", "connect", driver, name, *as_options(standin.settings), *options)


def try_email(product, *to, key=None, **fields):
    body = {
        "to": [each if isinstance(each, dict) else {"email": each} for each in to or [AMA]],
        "subject": "Term starts on Monday",
        "kind": "transactional",
        "body": "Dear parent,\nTerm starts on **Monday**.",
    }
    return product.post("email", body | fields, key=key)


def send(product, *to, **fields):
    return created(try_email(product, *to, **fields))


def read(product, email):
    return product.get(f"email/{email['public_id']}")


def settled(product, email):
    product.service.start_sending()
    eventually(lambda: read(product, email)["status"] != "queued")
    return read(product, email)


def outcomes(product, email):
    """Each recipient's state, mailer and reason, once all are settled."""
    recipients = settled(product, email)["recipients"]
    return [(each["state"], each["mailer"], each["reason"]) for each in recipients]


@pytest.fixture
def school(service):
    service.run("product", "add", "school", "--name", "School", "--domain", "school.example")
    return service.add_client()


@pytest.fixture
def smtp(service):
    """The first mailer."""
    with SmtpServer() as server:
        connect(service, server)
        yield server
        server.release()
        service.stop_sending()


@pytest.fixture
def spare():
    """A server that is not connected."""
    with SmtpServer() as server:
        yield server
