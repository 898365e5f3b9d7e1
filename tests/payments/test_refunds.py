"""Money that goes back to the payer, by a refund or a dispute."""

from functools import partial

import pytest

from tests.standins.paystack import error
from tests.support.forms import untouched
from tests.support.marks import on_both_databases
from tests.support.members import page_of, payment, report, sweep, waiting
from tests.support.product import numbers
from tests.support.staff import problems_of, words_of
from tests.support.waiting import together

RECEIPT = "Receipt 000001 for text credit"


@pytest.fixture
def paid(service, paystack, bursar):
    reference = bursar.buy()
    paystack.set(reference, "success")
    assert report(service, paystack.webhook(reference)) == 200
    return reference


@pytest.mark.parametrize("order", [1, -1], ids=["success first", "refund first"])
def test_a_part_refund_leaves_the_credit_and_shows_the_net(
    service, school, paystack, bursar, admin, letters, order
):
    reference = bursar.buy()
    paystack.set(reference, "success")
    events = [paystack.webhook(reference), paystack.refund(reference, 500)]
    paystack.stop()  # so that the events alone must do it

    assert [report(service, each) for each in events[::order]] == [200, 200]

    receipt = bursar.read(f"{page_of(service, reference)}/receipt")
    assert "Partly refunded" in receipt
    assert "Total paid GHS 50.00 Refunded −GHS 5.00 Net paid GHS 45.00" in receipt
    assert "was partly refunded GHS 5.00 went back to the payer." in admin.read("/console/")
    assert letters(reference) == [RECEIPT, "Payment was partly refunded"]
    assert school.credit() == 1000


@on_both_databases
def test_two_refunds_of_one_sum_are_two_and_each_brings_staff_back(
    service, school, paystack, bursar, admin, letters, paid
):
    page, first = page_of(service, paid), paystack.refund(paid, 1500)
    assert together(*[partial(report, service, first)] * 2) == [200, 200]
    assert "Took 300 credits." in words_of(admin.do(page, untouched(admin.get(page)), note="Due"))
    assert (report(service, first), waiting(service)) == (200, [])

    second = paystack.refund(paid, 1500)
    assert second == first
    assert (report(service, second), waiting(service)) == (200, [paid])

    assert "GHS 30.00 went back to the payer." in bursar.read_payment(paid)
    assert untouched(admin.get(page))["take_back"] == ["300"]
    assert "At most 700" in problems_of(admin.submit(page, take_back="701", note="All"))[0]
    assert letters(paid)[1:] == [
        "Payment was partly refunded",
        "Credit was taken back for payment",
        "Payment was partly refunded",
    ]
    assert school.credit() == 700


def test_a_dispute_goes_to_staff_and_reverses_the_payment_once_it_is_lost(
    service, school, paystack, bursar, admin, letters, twilio, paid
):
    school.bulk(numbers(4))
    opened = paystack.dispute(paid)
    assert report(service, opened) == 200
    assert "A payment by Odumase Hill School is disputed" in admin.read("/console/")
    assert payment(service, paid)["state"] == "paid"

    for event in [*paystack.resolve("merchant-accepted") * 2, opened]:
        assert report(service, event) == 200

    page = page_of(service, paid)
    assert "This payment was reversed GHS 50.00 went back" in bursar.read(f"{page}/receipt")
    assert "disputed" not in admin.read(page)
    assert letters(paid) == [RECEIPT, "Payment was reversed"]
    done = admin.do(page, untouched(admin.get(page)), note="Lost")
    assert "Took 996 credits, which was all there was." in words_of(done)
    assert "not waiting" in service.refusal("payment", "resolve", paid, "--note", "Again")


def test_a_dispute_that_is_won_leaves_nothing_behind(service, paystack, letters, paid):
    opened = paystack.dispute(paid)
    report(service, opened)
    refusal = service.refusal("payment", "resolve", paid, "--note", "No", "--take-back", 1)
    assert "No refund is waiting" in refusal

    for event in (*paystack.resolve("declined"), opened):
        report(service, event)

    assert (waiting(service), letters(paid)) == ([], [RECEIPT])


def test_staff_cannot_close_what_they_have_not_seen(service, paystack, admin, paid):
    report(service, paystack.refund(paid, 500))
    page = page_of(service, paid)
    form = untouched(admin.get(page))
    report(service, paystack.dispute(paid))

    refused = admin.post(page, form, note="Agreed")

    assert "has disputed it" in problems_of(refused)[0]
    assert waiting(service) == [paid]
    admin.press(page, untouched(refused))
    assert waiting(service) == []


def test_the_sweep_finds_a_refund_whose_webhook_never_came(service, paystack, paid, later):
    sweep(service)
    paystack.refund(paid)
    later(days=1, minutes=1)
    assert (sweep(service), payment(service, paid)["state"]) == (1, "reversed")


def test_credit_does_not_wait_for_the_list_of_refunds(service, school, paystack, bursar, admin):
    reference = bursar.buy()
    paystack.set(reference, "success")
    paystack.script(None, error(500))
    assert "Your credit is added" in bursar.read_payment(reference)
    assert "HTTP 500" in admin.read("payments")

    paystack.refund(reference, 500)
    paystack.script(None, error(404))
    assert (sweep(service), payment(service, reference)["returned"]) == (0, 0)
    assert (sweep(service), payment(service, reference)["returned"]) == (1, 500)
