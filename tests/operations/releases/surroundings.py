"""What a recorded install expects around it: its environment, and stand-ins at fixed addresses."""

import os
import socket
from contextlib import ExitStack, contextmanager
from types import SimpleNamespace
from unittest.mock import patch

import trustme

from tests.standins import Receiver, Sailup, Twilio
from tests.standins.paystack import Paystack
from tests.standins.resend import Resend
from tests.standins.slack import Slack
from tests.standins.smtp import SmtpServer
from tests.standins.whatsapp import WhatsApp
from tests.support.service import Service

BASE_URL = "http://nuntius.example"
SECRET_KEY = "a secret key for recorded test data only"
# The ports that the stored settings name. Nothing listens on them: see `forwarding`.
PORTS = {
    "twilio": 1001,
    "sailup": 1002,
    "smtp": 1003,
    "resend": 1004,
    "own_smtp": 1005,
    "slack": 1006,
    "whatsapp": 1007,
    "paystack": 1008,
    "receiver": 1009,
}


def install(data_dir, **config):
    service = Service(data_dir, base_url=BASE_URL, secret_key=SECRET_KEY, **config)
    service.url = BASE_URL
    return service


@contextmanager
def standins():
    """One for each of PORTS, by that name, each reached at its fixed address."""
    authority = trustme.CA()
    tls = {"security": "starttls", "certificate": authority.issue_cert("127.0.0.1")}
    with ExitStack() as stack:
        trusted = stack.enter_context(authority.cert_pem.tempfile())
        stack.enter_context(patch.dict(os.environ, SSL_CERT_FILE=trusted))
        outside = SimpleNamespace(
            twilio=stack.enter_context(Twilio()),
            sailup=stack.enter_context(Sailup()),
            smtp=stack.enter_context(SmtpServer(**tls, login=("acme", "the chain's password"))),
            resend=stack.enter_context(Resend()),
            own_smtp=stack.enter_context(SmtpServer(**tls, login=("office", "its own password"))),
            slack=stack.enter_context(Slack()),
            whatsapp=stack.enter_context(WhatsApp()),
            paystack=stack.enter_context(Paystack()),
            receiver=stack.enter_context(Receiver()),
        )
        stack.enter_context(forwarding(real_ports(outside)))
        yield outside


def real_ports(outside):
    return {fixed: getattr(outside, name).port for name, fixed in PORTS.items()}


def forwarding(ports):
    """Send this process's connections to other ports.

    Stored addresses are sealed and cannot change, while tests that run at once cannot share a port.
    """
    connect = socket.socket.connect

    def connect_to_standin(self, address):
        if address[0] == "127.0.0.1":
            address = (address[0], ports.get(address[1], address[1]))
        connect(self, address)

    return patch.object(socket.socket, "connect", connect_to_standin)
