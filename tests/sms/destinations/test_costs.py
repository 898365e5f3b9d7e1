"""What a text keeps of its hand-over."""

import pytest

from tests.support.routes import GHANA_24, NIGERIA, NOT_ENABLED
from tests.support.waiting import eventually


def set_cost(service, account, destination, price, currency="GHS"):
    return service.run(
        "provider", "cost", account, destination, "--price", price, "--currency", currency
    )


def kept(service, text):
    columns = "provider, country, cost, cost_currency, cost_is_reported"
    [row] = service.sql(
        f"SELECT {columns} FROM messages WHERE public_id = :id", id=text["public_id"]
    )
    return tuple(row)


def test_a_text_keeps_the_cost_of_the_account_that_took_it(service, school, accounts):
    service.run("provider", "standby", "two")
    service.run("route", "set", "NG", "two")
    set_cost(service, "one", "any", "0.9")
    shown = set_cost(service, "two", "GH", ".032")
    accounts["one"].refuse(NOT_ENABLED)
    service.start_sending()

    costed, uncosted = (
        school.until(school.text("a" * 161, to), "sent") for to in (GHANA_24, NIGERIA)
    )
    set_cost(service, "two", "GH", "5")
    service.report(accounts["two"], accounts["two"].received[0], "delivered")

    assert shown == {"account": "two", "destination": "GH", "price": "0.032", "currency": "GHS"}
    assert kept(service, costed) == ("two", "GH", 64_000, "GHS", False)
    assert kept(service, uncosted) == ("two", "NG", None, None, False)


def test_a_text_that_never_left_costs_nothing_and_one_in_doubt_may(service, school, twilio):
    set_cost(service, "twilio", "any", "0.05")
    twilio.script("refuse", "drop", "accept")
    service.start_sending()

    texts = [school.until(school.text(), state) for state in ("failed", "unknown", "sent")]
    service.report(twilio, twilio.received[-1], "failed")

    assert [kept(service, text)[2] for text in texts] == [None, 50_000, None]


@pytest.mark.parametrize(
    ("outcome", "price", "cost"),
    [
        ("delivered", "-0.00790", (7900, "USD", True)),
        ("sent", "-0.0079", (7900, "USD", True)),
        ("failed", "-0.001", (1000, "USD", True)),
        ("delivered", "-999999999999999999", (50_000, "GHS", False)),
        ("delivered", "free", (50_000, "GHS", False)),
    ],
)
def test_a_providers_own_figure_replaces_the_estimate(
    service, school, twilio, later, outcome, price, cost
):
    set_cost(service, "twilio", "any", "0.05")
    service.start_sending()
    text = school.until(school.text(), "sent")
    service.stop_sending()
    twilio.price = price
    twilio.set_status(twilio.received[0].id, outcome)

    later(minutes=6)
    service.run("check")
    service.start_sending()

    school.until(text, outcome)
    eventually(lambda: kept(service, text)[2:] == cost)
