"""A server that answers a byte at a time trips no time-out on any one read."""

import pytest

from nuntius.providers import http, http_transport
from nuntius.providers.mail import smtp
from nuntius.webhooks import lane
from tests.isolation.channels import Mail, OwnMail, Slack, Texts, Webhooks, WhatsApp, on, resting
from tests.standins import raw
from tests.support.product import numbers
from tests.support.waiting import eventually

PEOPLE = numbers(5)  # as many answers in doubt as rest an account
OVER_SMTP = (raw.read_letter, raw.say(b"250"), raw.drip)
OVER_HTTP = (raw.read_request, raw.say(b"HTTP/1.1 200 OK\r\nX-Wait:"), raw.drip)


@pytest.fixture
def dripping(channel, school, monkeypatch):
    """It takes the place of the channel's provider."""
    monkeypatch.setattr(http, "READ_TIMEOUT", 1)
    monkeypatch.setattr(http_transport, "LONGEST_REQUEST", 1)
    monkeypatch.setattr(smtp, "DOT_TIMEOUT", 0.3)
    monkeypatch.setattr(lane, "TIME_OUT", 1)
    provider, is_smtp = channel.provider, isinstance(channel, Mail | OwnMail)
    with raw.RawServer(*(OVER_SMTP if is_smtp else OVER_HTTP)) as server:
        provider.url = server.url
        if is_smtp:
            provider.settings["port"] = server.port
        if isinstance(channel, WhatsApp):
            provider.account["base_url"] = server.url
        channel.connect()
        yield server


@on(Texts, Mail, OwnMail, Slack, WhatsApp)
def test_a_call_that_drips_is_given_up_and_a_run_of_them_rests_the_account(
    service, channel, dripping
):
    clinic = service.add_client("A clinic")
    channel.join(clinic)
    channel.send(clinic, PEOPLE)

    service.start_sending()

    assert channel.until_settled(clinic) == dict.fromkeys(PEOPLE, "unknown no_answer")
    assert dripping.finished == 0
    assert len(resting(service)) == 1


@on(Webhooks)
def test_an_event_whose_answer_drips_is_given_up(service, channel, dripping):
    clinic = service.add_client("A clinic")
    channel.join(clinic)
    channel.send(clinic, PEOPLE[:1])

    service.start_sending()

    [attempt, *_] = eventually(lambda: service.run("webhook", "attempts", clinic.server))
    assert "Timeout" in attempt["error"]
    assert dripping.finished == 0
