"""A text has one price, and everything that speaks of it agrees."""

from tests.support.marks import on_sqlite
from tests.support.product import created
from tests.support.routes import GHANA_20, GHANA_24, NIGERIA
from tests.support.waiting import eventually

TWO_SEGMENTS = "a" * 161


def quoted(client, to=None, text="Hello"):
    return client.post("quote", {"text": text, **({"to": to} if to else {})}).json()["credits"]


def test_the_quote_the_dry_run_the_charge_and_the_give_back_agree(service, school, twilio):
    service.give_credit(school, 100)
    service.run("price", "set", "nigeria", 4)
    service.run("price", "set", "+23320", 2)
    everyone = [GHANA_24, GHANA_20, NIGERIA]

    assert [quoted(school, to, TWO_SEGMENTS) for to in everyone] == [2, 4, 8]
    dry_run = school.try_bulk(everyone, TWO_SEGMENTS, dry_run=True).json()
    assert (dry_run["segments"], dry_run["cost"], dry_run["credit_left"]) == (6, 14, 86)
    batch, single = school.bulk(everyone, TWO_SEGMENTS), school.text(to=NIGERIA)
    assert [it["credits"] for it in school.every(f"{school.path_of(batch)}/message")] == [2, 4, 8]
    assert (single["credits"], school.credit()) == (4, 82)

    service.run("price", "set", "any", 9)
    service.run("price", "remove", "NG")
    assert school.cancel(single).json()["credits"] == 4
    twilio.refused_numbers = {NIGERIA}
    service.start_sending()
    school.until(batch, "finished")

    assert school.credit() == 94
    [day] = school.get("usage")["days"]
    assert (day["texts"], day["segments"], day["credits"]) == (2, 4, 6)


def test_the_allowance_is_in_credits(service):
    school = service.add_client(texts_a_month=5)
    service.give_credit(school, 4)
    service.run("price", "set", "NG", 4)

    texts = [school.text(to=to) for to in (NIGERIA, NIGERIA, GHANA_24)]

    assert [it["paid_from"] for it in texts] == ["allowance", "credit", "allowance"]
    assert "this needs 4" in school.try_text(to=NIGERIA).json()["detail"]
    school.cancel(texts[0])
    assert school.get("balance")["allowance"] == {"included": 5, "used": 1, "left": 4}


def test_a_clients_own_prices_come_first_and_are_nobody_elses(service, school):
    clinic, own = service.add_client("A clinic"), ("--client", school.organisation)
    for destination, credits in {"GH": 2, "+23320": 3, "+23480": 6, "NG": 5}.items():
        service.run("price", "set", destination, credits)
    service.run("price", "set", "NG", 4, *own)

    def listed():
        return {it["destination"]: it["credits"] for it in service.run("price", "list", *own)}

    assert [quoted(school, NIGERIA), quoted(clinic, NIGERIA), quoted(school)] == [4, 6, 2]
    assert listed() == {"+23320": 3, "GH": 2, "NG": 4, "any": 1}
    service.run("price", "set", "any", 7, *own)
    assert [quoted(school, GHANA_20), quoted(clinic, GHANA_20)] == [7, 3]
    assert listed() == {"NG": 4, "any": 7}


def test_a_second_try_has_the_price_of_its_day(service, school, twilio):
    service.give_credit(school, 3)
    service.run("price", "set", "NG", 4)
    turned_down = school.try_text(to=NIGERIA).json()
    twilio.script("refuse")
    service.start_sending()
    batch = school.until(school.bulk([GHANA_24]), "finished")
    service.give_credit(school, 17)
    service.run("price", "set", "GH", 2)
    service.run("price", "set", "NG", 5)

    service.run("resend", turned_down["public_id"])
    created(school.post(f"{school.path_of(batch)}/retry"))

    eventually(lambda: len(twilio.received) == 2)
    assert school.credit() == 13


@on_sqlite
def test_a_bad_price_or_cost_is_refused_with_its_cause_and_changes_nothing(service, twilio):
    before, cost = service.run("audit"), ("provider", "cost", "twilio", "GH", "--price")
    refused = [
        ("greater than or equal to 1", "price", "set", "NG", 0),
        ("greater than or equal to 1", "price", "set", "NG", -4),
        ("less than or equal to 1000", "price", "set", "NG", "1,001"),
        ("whole number", "price", "set", "NG", "1.5"),
        ("such as GH", "price", "set", "XX", 4),
        ("has no price of its own for NG", "price", "remove", "NG"),
        ("such as 0.032", *cost, "0,032", "--currency", "GHS"),
        ("such as 0.032", *cost, "-1", "--currency", "GHS"),
        ("100,000 at most", *cost, "100001", "--currency", "GHS"),
        ("currency code", *cost, "0.03", "--currency", "cedis"),
        ("currency", *cost, "0.03"),
        ("has no cost for GH", "provider", "cost", "twilio", "GH", "--remove"),
        ("not connected", "provider", "cost", "sailup"),
    ]

    for cause, *arguments in refused:
        assert cause in service.refusal(*arguments)
    assert (service.run("price", "list"), service.run("audit")) == ([], before)
