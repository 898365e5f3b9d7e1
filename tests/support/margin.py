"""A Service that buys texts and sells them, for the tests of its margin."""

from datetime import UTC, datetime

import pytest
import time_machine

from tests.support.waiting import eventually

NIGERIAN = "+2348031234567"
TWO_SEGMENTS = "x" * 200


def sell(service, client, credits, price=None, currency="GHS"):
    """With no price, it is a gift."""
    paid = ("--price", price, "--currency", currency) if price else ()
    why = ("--reason", "correction", "--note", "For a test")
    service.run("credit", "adjust", client.organisation, "--by", credits, *why, *paid)


def costs(service, price, currency="GHS", destination="any", account="twilio"):
    service.run("provider", "cost", account, destination, "--price", price, "--currency", currency)


def hand_over(service):
    """All that waits, and nothing after it."""
    service.start_sending()
    eventually(lambda: not service.sql("SELECT 1 FROM messages WHERE state = 'queued'"))
    service.stop_sending()


def report_of(service, month="2031-03", by="client"):
    return service.run("report", "--month", month, "--by", by)


def sums(figures):
    return tuple(figures[name] for name in ("texts", "credits", "cost", "earnings", "margin"))


def cedis(amount):
    return {"GHS": amount}


@pytest.fixture
def in_march():
    """Time goes on from the middle of March 2031. `move_to` and `shift` move it."""
    with time_machine.travel(datetime(2031, 3, 15, 9, tzinfo=UTC), tick=True) as traveller:
        yield traveller


@pytest.fixture
def selling(in_march, service, school, twilio):
    service.set("notify.charge_texts", "true")
