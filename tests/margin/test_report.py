"""`nuntius report`. Every sum here is worked out by hand."""

from datetime import timedelta

import pytest

from tests.standins import Sailup
from tests.standins.server import Reply
from tests.support import members
from tests.support.margin import (
    NIGERIAN,
    TWO_SEGMENTS,
    cedis,
    costs,
    hand_over,
    report_of,
    sell,
    sums,
)
from tests.support.marks import on_sqlite
from tests.support.product import created, numbers

pytestmark = pytest.mark.usefixtures("selling")


def test_credit_earns_what_it_was_bought_for_oldest_first(service, school):
    costs(service, "0.032")
    sell(service, school, 3, "0.30")
    sell(service, school, 100, "5.00")
    school.bulk(numbers(2))
    school.text(TWO_SEGMENTS)  # three of the four credits are at 0.10, whichever goes first
    hand_over(service)

    report = service.run("report")

    assert (report["month"], report["by"], report["currency"]) == ("2031-03", "client", "GHS")
    assert sums(report["total"]) == (3, 4, cedis("0.128"), cedis("0.35"), cedis("0.222"))
    assert (report["total"]["segments"], report["total"]["margin_is_whole"]) == (4, True)
    assert report["rows"] == [
        {"key": school.organisation, "name": "Odumase Hill School", **report["total"]}
    ]
    assert report["received"] == cedis("5.30")
    assert report["unspent"] == {
        "credits": 99,
        "gift_credits": 0,
        "held_by_waiting_texts": 0,
        "value": cedis("4.95"),
    }


def test_a_text_may_draw_on_a_gift_and_a_purchase(service, school):
    costs(service, "0.03")
    sell(service, school, 1)
    sell(service, school, 10, "1.00")
    sell(service, school, 5)
    school.text(TWO_SEGMENTS)
    hand_over(service)
    school.text(send_at="2031-04-01T00:00:00Z")

    report = report_of(service)

    assert sums(report["total"]) == (1, 2, cedis("0.06"), cedis("0.10"), cedis("0.04"))
    assert report["total"]["gift_credits"] == 1
    assert report["unspent"] == {
        "credits": 14,
        "gift_credits": 5,
        "held_by_waiting_texts": 1,
        "value": cedis("0.90"),
    }


def test_thirds_are_added_before_they_are_rounded(service, school):
    costs(service, "0")
    for client in (school, service.add_client("Second"), service.add_client("Third")):
        sell(service, client, 3, "1.00")
        client.text()
    hand_over(service)

    report = report_of(service)

    assert [row["earnings"] for row in report["rows"]] == [cedis("0.333333")] * 3
    assert sums(report["total"]) == (3, 3, {}, cedis("1.00"), cedis("1.00"))


def test_a_prepaid_term_earns_in_the_months_that_use_it(service, school, in_march):
    costs(service, "0.03")
    sell(service, school, 10, "0.50")
    school.bulk(numbers(4))
    hand_over(service)
    school.bulk(numbers(6))  # accepted in March, and handed over in April
    in_march.shift(timedelta(days=20))
    hand_over(service)

    march, april = report_of(service), report_of(service, "2031-04")

    assert sums(march["total"]) == (4, 4, cedis("0.12"), cedis("0.20"), cedis("0.08"))
    assert sums(april["total"]) == (6, 6, cedis("0.18"), cedis("0.30"), cedis("0.12"))
    assert (march["received"], april["received"]) == (cedis("0.50"), {})
    assert report_of(service, "2031-02")["rows"] == []


def test_currencies_stay_apart_until_the_month_has_a_rate(service, school):
    costs(service, "0.01", "USD")
    sell(service, school, 10, "2.00")
    school.bulk(numbers(5))
    hand_over(service)
    service.run("rate", "set", "2031-02", "USD", "GHS", "14")
    service.run("rate", "set", "2031-03", "USD", "NGN", "1550")
    service.run("rate", "set", "2031-03", "GHS", "NGN", "100")

    apart = report_of(service)
    assert sums(apart["total"]) == (5, 5, {"USD": "0.05"}, cedis("1.00"), None)
    assert (apart["lacks_rates_for"], apart["total"]["margin_is_whole"]) == (["USD"], False)
    assert "nuntius rate set 2031-03 USD GHS RATE" in service.attempt("report").stdout

    service.run("rate", "set", "2031-03", "USD", "GHS", "15.20")
    report = report_of(service)
    assert sums(report["total"]) == (5, 5, {"USD": "0.05"}, cedis("1.00"), cedis("0.24"))
    assert report["total"]["converted_cost"] == cedis("0.76")
    assert report["rates"] == [{"base": "USD", "quote": "GHS", "rate": "15.20"}]

    service.run("rate", "set", "2031-03", "GHS", "USD", "0.04")
    assert report_of(service)["total"]["margin"] == cedis("-0.25")


def test_it_is_given_in_the_currency_that_has_every_rate(service, school):
    lagos = service.add_client("Lagos Academy")
    costs(service, "0.01", "USD")
    sell(service, school, 2, "1.00")
    sell(service, lagos, 1, "30.00", "NGN")
    school.bulk(numbers(2))
    lagos.text()
    hand_over(service)

    service.run("rate", "set", "2031-03", "USD", "GHS", "10")
    report = report_of(service)
    assert [row["margin"] for row in report["rows"]] == [cedis("0.80"), None]
    assert (report["total"]["margin"], report["lacks_rates_for"]) == (None, ["NGN"])

    service.run("rate", "set", "2031-03", "USD", "NGN", "1500")
    assert report_of(service)["total"]["margin"] == {"USD": "0.09"}


def test_what_the_service_pays_for_is_shown_apart(service, school, twilio):
    costs(service, "0.03")
    sell(service, school, 10, "1.00")
    service.subscribe(school.organisation, "school", texts_a_month=1)
    lost = school.text()  # from the allowance
    school.bulk(numbers(3))
    created(school.try_code())
    hand_over(service)
    twilio.script("drop")
    school.text()
    hand_over(service)
    service.report(
        twilio,
        next(it for it in twilio.received if it.to == lost["to"] and it.body == "Hello"),
        "undelivered",
    )
    service.start_sending()
    school.until(lost, "undelivered")
    service.run("resend", lost["public_id"])
    hand_over(service)
    service.set("notify.charge_texts", "false")
    service.subscribe(school.organisation, "school", texts_a_month=0)
    school.text()
    hand_over(service)

    total = report_of(service)["total"]

    company_paid = (1, 0, cedis("0.03"), {}, cedis("-0.03"))
    assert {name: sums(part) for name, part in total["categories"].items()} == {
        "sold": (3, 3, cedis("0.09"), cedis("0.30"), cedis("0.21")),
        "unknown": (1, 1, cedis("0.03"), cedis("0.10"), cedis("0.07")),
        **dict.fromkeys(["allowance", "code", "resend", "uncharged"], company_paid),
    }
    assert sums(total) == (8, 4, cedis("0.24"), cedis("0.40"), cedis("0.16"))


def test_a_text_that_is_given_back_leaves_the_report(service, school, twilio):
    costs(service, "0.03")
    other = service.add_client("Other")
    for client in (school, other):
        sell(service, client, 10, "1.00")
    school.text(TWO_SEGMENTS)
    hand_over(service)
    failing = other.text()
    hand_over(service)
    service.report(twilio, twilio.received[-1], "failed")
    service.start_sending()
    other.until(failing, "failed")

    report = report_of(service)

    assert [row["name"] for row in report["rows"]] == ["Odumase Hill School"]
    assert sums(report["total"]) == (1, 2, cedis("0.06"), cedis("0.20"), cedis("0.14"))
    lines = [
        line for it in (school, other) for line in service.run("credit", "ledger", it.organisation)
    ]
    assert sum(-line["amount"] for line in lines if line["message"]) == 2
    assert report["unspent"]["value"] == cedis("1.80")


def test_a_providers_own_figure_replaces_the_estimate(
    service, school, twilio, in_march, monkeypatch
):
    costs(service, "0.03")
    sell(service, school, 10, "1.00")
    text = school.text()
    hand_over(service)
    priced = {"status": "delivered", "price": "-0.00750", "price_unit": "USD"}
    monkeypatch.setattr(twilio, "_found", lambda it, _: Reply(200, {"sid": it.id, **priced}))
    service.run("rate", "set", "2031-03", "USD", "GHS", "10")
    assert report_of(service)["total"]["margin"] == cedis("0.07")

    in_march.shift(timedelta(minutes=6))
    service.run("check")

    assert school.read(text)["state"] == "delivered"
    total = report_of(service)["total"]
    assert sums(total) == (1, 1, {"USD": "0.0075"}, cedis("0.10"), cedis("0.025"))


def test_a_failed_text_that_was_billed_costs_and_earns_nothing(
    service, school, twilio, in_march, monkeypatch
):
    sell(service, school, 10, "1.00")
    school.text()
    hand_over(service)
    priced = {"status": "failed", "price": "-0.001", "price_unit": "USD"}
    monkeypatch.setattr(twilio, "_found", lambda it, _: Reply(200, {"sid": it.id, **priced}))
    in_march.shift(timedelta(minutes=6))
    service.run("check")

    report = report_of(service)

    billed = (1, 0, {"USD": "0.001"}, {}, {"USD": "-0.001"})
    assert sums(report["total"]) == sums(report["total"]["categories"]["failed"]) == billed
    assert (report["without_a_cost"], report["unspent"]["credits"]) == ([], 10)


def test_texts_with_no_known_cost_are_named_and_never_free(service, school):
    costs(service, "0.03", destination="GH")
    sell(service, school, 10, "1.00")
    school.bulk([*numbers(2), NIGERIAN])
    hand_over(service)

    report = report_of(service, by="country")

    assert report["without_a_cost"] == [{"account": "twilio", "country": "NG", "texts": 1}]
    assert [
        (it["name"], it["margin"], it["margin_is_whole"], it["texts_without_cost"])
        for it in report["rows"]
    ] == [("Ghana", cedis("0.14"), True, 0), ("Nigeria", cedis("0.10"), False, 1)]
    said = " ".join(service.attempt("report").stdout.split())
    assert "After everything at most GHS 0.24" in said
    assert "account country texts twilio Nigeria 1" in said


def test_each_way_of_dividing_it_has_the_same_total_before_and_after_a_purge(
    service, school, twilio, in_march
):
    own = service.add_server(school.organisation, "--organisation", school.organisation)
    sell(service, school, 10, "1.00")
    costs(service, "0.03")
    with Sailup() as sailup:
        service.connect(sailup)
        service.run("sender", "twilio", "Odumase", "--client", school.organisation)
        service.run("route", "set", "NG", "sailup")
        service.run("sender", "sailup", "Odumase", "--client", school.organisation)
        costs(service, "0.05", account="sailup")
        school.bulk(numbers(2))
        own.text(to=NIGERIAN)
        hand_over(service)
        for standin in (twilio, sailup):
            for sent in standin.received:
                standin.set_status(sent.id, "delivered")
        in_march.shift(timedelta(minutes=6))
        service.run("check")

    before = {by: report_of(service, by=by) for by in ("client", "account", "country", "product")}
    in_march.shift(timedelta(days=800))
    assert service.run("purge")["texts"] == 3

    assert {by: report_of(service, by=by) for by in before} == before
    assert {
        by: [(r["key"], r["name"], r["margin"]) for r in before[by]["rows"]] for by in before
    } == {
        "client": [(school.organisation, "Odumase Hill School", cedis("0.19"))],
        "account": [("twilio", "twilio", cedis("0.14")), ("sailup", "sailup", cedis("0.05"))],
        "country": [("GH", "Ghana", cedis("0.14")), ("NG", "Nigeria", cedis("0.05"))],
        "product": [("school", "School", cedis("0.14")), (None, "No product", cedis("0.05"))],
    }
    assert all(each["total"] == before["client"]["total"] for each in before.values())


def test_money_received_leaves_out_fees_and_what_went_back(service, school, paystack, bursar):
    paid, _unpaid = bursar.buy(), bursar.buy()
    paystack.set(paid, "success", amount=5100)  # the payer bore a fee of 1.00
    members.report(service, paystack.webhook(paid))
    members.report(service, paystack.refund(paid, 500))
    for _ in range(2):
        paystack.set(whole := bursar.buy(), "success")
        members.report(service, paystack.webhook(whole))
    sell(service, school, 100, "3.00", "USD")
    sell(service, school, -200, "10.00")

    assert report_of(service)["received"] == {"GHS": "135.00", "USD": "3.00"}


@on_sqlite
def test_it_reads_as_text(service, school):
    assert "no texts were handed over" in service.attempt("report").stdout
    assert "such as 2027-01" in service.refusal("report", "--month", "2031-13")
    costs(service, "0.03")
    sell(service, school, 10, "1.00")
    school.bulk(numbers(2))
    created(school.try_code())
    hand_over(service)

    assert service.attempt(
        "report", "--month", "2031/3", "--by", "Account"
    ).stdout.splitlines() == [
        "Margin for March 2031",
        "",
        "After everything  GHS 0.11",
        "On what was sold  GHS 0.14",
        "Money received    GHS 1.00",
        "Unspent today     8 credits, bought for GHS 0.80; waiting texts hold 0",
        "",
        "account  texts  segments  credits  cost      earnings  margin",
        "twilio   3      3         2        GHS 0.09  GHS 0.20  GHS 0.11",
        "  Sold   2      2         2        GHS 0.06  GHS 0.20  GHS 0.14",
        "  Codes  1      1         0        GHS 0.03  0.00      GHS -0.03",
        "Total    3      3         2        GHS 0.09  GHS 0.20  GHS 0.11",
        "  Sold   2      2         2        GHS 0.06  GHS 0.20  GHS 0.14",
        "  Codes  1      1         0        GHS 0.03  0.00      GHS -0.03",
    ]


@pytest.mark.usefixtures("selling")
def test_tax_is_no_part_of_the_margin(service, school, paystack, bursar, admin):
    service.set("billing.taxes", "VAT 25%")
    paystack.set(reference := bursar.buy(), "success")  # 1,000 credits for GHS 50
    service.run("payment", "check", reference)
    costs(service, "0.045")
    school.bulk(numbers(10))
    hand_over(service)

    total = report_of(service)["total"]

    assert sums(total) == (10, 10, cedis("0.45"), cedis("0.50"), cedis("-0.05"))
    assert total["tax"] == cedis("0.10")
    assert "The Service lost GHS 0.05" in admin.read("margin")
    assert "They include GHS 0.10 of tax" in admin.read("margin")
    assert "March 2031 GHS 0.50 with GHS 0.10 tax GHS 0.45 −GHS 0.05" in admin.read("margin")
