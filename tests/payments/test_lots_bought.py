"""The lot of credit that a payment makes, which is what its texts will earn."""

import pytest

from tests.support.marks import on_both_databases
from tests.support.members import report


def lots(service):
    columns = "credits, price, currency, unused, taken_back"
    return service.sql(f"SELECT {columns} FROM credit_lots ORDER BY id")


def test_a_fee_is_no_part_of_the_price(service, pay):
    pay(amount=5100)

    assert lots(service) == [(1000, 5000, "GHS", 1000, 0)]


def test_a_settled_payment_is_priced_at_the_money_that_stayed(service, paystack, pay):
    short, foreign, refunded = pay(amount=4000), pay(amount=400, currency="USD"), pay(amount=4000)
    report(service, paystack.refund(refunded, 1000))
    assert lots(service) == []

    for reference, *credits in ([short], [foreign, "--credits", 950], [refunded]):
        service.run("payment", "confirm", reference, "--note", "Agreed", *credits)

    assert lots(service) == [
        (800, 4000, "GHS", 800, 0),
        (950, 400, "USD", 950, 0),
        (600, 3000, "GHS", 600, 0),
    ]


@pytest.mark.parametrize("order", [1, -1], ids=["success first", "refund first"])
def test_a_refund_takes_from_its_own_lot_at_the_packs_rate(
    service, school, paystack, bursar, order
):
    service.give_credit(school, 10)
    reference = bursar.buy()
    paystack.set(reference, "success")
    for event in [paystack.webhook(reference), paystack.refund(reference, 500)][::order]:
        report(service, event)
    service.give_credit(school, 20)

    service.run("payment", "resolve", reference, "--note", "Asked", "--take-back", 100)

    assert lots(service) == [
        (10, 0, None, 10, 0),
        (1000, 5000, "GHS", 900, 100),
        (20, 0, None, 20, 0),
    ]


@on_both_databases
def test_what_its_own_lot_lacks_comes_from_the_newest(service, school, paystack, pay):
    reference = pay()
    service.give_credit(school, -400)
    service.give_credit(school, 500)
    service.give_credit(school, 300)
    report(service, paystack.refund(reference))

    service.run("payment", "resolve", reference, "--note", "Asked", "--take-back", 1000)

    assert [lot[-2:] for lot in lots(service)] == [(0, 1000), (400, 100), (0, 300)]
