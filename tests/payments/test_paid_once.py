"""Credit is added once for each payment, on the gateway's verified word alone."""

from functools import partial
from types import SimpleNamespace

import pytest
from sqlalchemy.exc import IntegrityError

from nuntius import waiting_room
from nuntius.web import once
from tests.standins.paystack import LOST, error, signed
from tests.support.marks import on_both_databases
from tests.support.members import add_member, page_of, payment, report, sweep
from tests.support.staff import problems_of, words_of
from tests.support.waiting import eventually, together


@on_both_databases
def test_the_return_the_webhook_and_the_sweep_race_and_add_once(
    service, school, paystack, bursar, monkeypatch
):
    monkeypatch.setattr(waiting_room, "BESIDE_THE_THREADS", waiting_room.Places(6, 6, 6, 6))
    waiting_room.enlarge(service.app, lambda _: None)  # so that every return can race
    order = bursar.order()
    presses = together(*[partial(bursar.post, "texts/buy", order)] * 3)
    assert [each.status_code for each in presses] == [303] * 3
    assert len(paystack.started) == 1
    bursar.buy(), bursar.buy()
    references = list(paystack.started)
    returns = [partial(bursar.get, page_of(service, each)) for each in references]
    hooks = []
    for reference in references:
        paystack.set(reference, "success")
        hooks.append(partial(report, service, paystack.webhook(reference)))

    def hooks_once_all_have_asked():
        eventually(lambda: len(paystack.verified) > 2 * len(returns))
        return together(paystack.release, *hooks, *hooks)[1:]

    paystack.hold()
    statuses, *_ = together(hooks_once_all_have_asked, partial(sweep, service), *returns, *returns)

    assert statuses == [200] * 6
    assert school.credit() == 3000
    receipts = sorted(payment(service, each)["receipt"] for each in references)
    assert receipts == ["000001", "000002", "000003"]
    sweep(service)  # after a webhook, the gateway is asked once more
    assert (sweep(service), school.credit()) == (0, 3000)


@on_both_databases
def test_a_second_press_waits_for_the_checkout_that_the_first_is_opening(
    service, paystack, bursar, monkeypatch
):
    press, waits = partial(bursar.post, "texts/buy", bursar.order()), []

    def second_press():
        eventually(lambda: paystack.started)
        return press()

    def release_once_it_waits():
        eventually(lambda: waits)
        paystack.release()

    monkeypatch.setattr(once, "time", SimpleNamespace(sleep=waits.append))
    paystack.hold()
    *answers, _ = together(press, second_press, release_once_it_waits)

    [reference] = paystack.started
    assert {each.headers["location"] for each in answers} == {
        f"{paystack.url}/checkout/{reference}"
    }


def test_a_second_press_does_not_wait_for_a_first_that_died(service, paystack, bursar, later):
    order = bursar.order()
    bursar.post("texts/buy", order)
    service.sql("UPDATE submissions SET led_to = NULL")
    later(minutes=1)
    assert "it is not known how that ended" in words_of(bursar.post("texts/buy", order))
    assert len(paystack.started) == 1


def test_a_forged_or_foreign_report_adds_nothing(service, school, paystack, bursar):
    reference = bursar.buy()
    paystack.set(reference, "success")
    forged = [paystack.webhook(reference, key="sk_live_another"), paystack.webhook(reference)]
    forged[1]["content"] += b" "
    paid = paystack.transactions[reference]
    service.set("billing.how_to_pay", "At the bank")
    foreign = [{"reference": "T-someone-elses"}, {"reference": bursar.buy("manual")}]

    assert [report(service, each) for each in (*forged, {"content": b"{}"})] == [401] * 3
    for each in foreign:
        assert report(service, signed({"event": "charge.success", "data": paid | each})) == 200
    assert report(service, signed({"event": "transfer.success", "data": paid})) == 200
    assert report(service, signed({"event": "charge.success", "data": []})) == 422
    assert school.credit() == 0


def test_another_organisations_reference_adds_nothing(service, school, paystack, bursar):
    clinic = service.add_client("Adenta Clinic")
    other = add_member(service, clinic)
    theirs, ours = other.buy(), bursar.buy()
    paystack.set(theirs, "success")

    assert "Waiting for your payment" in bursar.read(page_of(service, ours), reference=theirs)
    assert bursar.get(page_of(service, theirs)).status_code == 404
    paystack.set(ours, "success", reference=theirs)  # the gateway answers about the wrong one
    assert "cannot check" in bursar.read_payment(ours)
    assert (school.credit(), clinic.credit()) == (0, 0)


def test_the_wrong_money_adds_nothing_and_is_shown_to_staff(
    service, school, paystack, bursar, admin
):
    wrong = {
        "GHS 49.99 was paid, and the price is GHS 50.00.": {"amount": 4999},
        "It was paid in NGN, not GHS.": {"currency": "NGN"},
        "It was a test payment on a live key": {"domain": "test"},
    }
    for said, change in wrong.items():
        reference = bursar.buy()
        paystack.set(reference, "success", **change)
        assert report(service, paystack.webhook(reference)) == 200
        assert said in bursar.read_payment(reference)
        assert said in admin.read("/console/")
        assert bursar.get(f"{page_of(service, reference)}/receipt").status_code == 404

    admin.do(page_of(service, reference), note="Credited by hand")
    paystack.set(reference, "success", domain="live")
    assert service.run("payment", "check", reference)["state"] == "held"
    assert said not in admin.read("/console/")
    assert len(service.run("payment", "list", "--waiting")) == 2
    assert school.credit() == 0


def test_the_sweep_alone_finds_a_payment_however_late(service, school, paystack, bursar, later):
    slow, retried, never = bursar.buy(), bursar.buy(), bursar.buy()
    paystack.set(retried, "failed")
    service.run("pack", "add", "--credits", 1000, "--price", 9000)
    service.run("gateway", "pause", "paystack")

    def states():
        return [payment(service, each)["state"] for each in (slow, retried, never)]

    assert (sweep(service), states()) == (3, ["open", "failed", "open"])
    later(hours=2)
    assert (sweep(service), states()) == (3, ["abandoned", "failed", "abandoned"])
    assert sweep(service) == 0

    paystack.set(slow, "success"), paystack.set(retried, "success", amount=5098)
    paystack.stop()
    later(days=40)
    assert sweep(service) == 0
    assert "did not answer" in service.run("gateway", "list")[1]["last_error"]
    paystack.start()
    assert (sweep(service), states()) == (3, ["paid", "paid", "abandoned"])
    assert service.run("gateway", "list")[1]["last_error"] is None
    later(days=2)
    assert (sweep(service), sweep(service)) == (2, 0)  # those paid are watched for refunds
    later(days=180)
    sweep(service)
    later(days=2)
    assert (sweep(service), school.credit()) == (0, 2000)


def test_a_payment_left_behind_in_another_account_goes_to_staff(
    service, school, paystack, bursar, admin, later
):
    paid, unpaid, dealt_with = references = bursar.buy(), bursar.buy(), bursar.buy()
    paystack.set(paid, "success"), paystack.set(dealt_with, "success")
    first_account, paystack.transactions = paystack.transactions, {}

    def states():
        return [payment(service, each)["state"] for each in references]

    assert (sweep(service), states()) == (3, ["held"] * 3)
    assert admin.read("/console/").count("no longer knows this payment") == 3
    assert "no need to pay again" in bursar.read_payment(paid)

    service.run("payment", "resolve", dealt_with, "--note", "Credited by hand")
    paystack.transactions = first_account
    later(hours=2)
    assert (sweep(service), states()) == (2, ["paid", "abandoned", "held"])
    assert "no longer knows" not in bursar.read_payment(unpaid)
    assert (school.credit(), service.run("payment", "list", "--waiting")) == (1000, [])


def test_a_payment_that_cannot_start_or_be_checked_says_so(service, paystack, bursar, admin):
    paystack.script(error(400, "Currency not supported"), error(503), LOST)
    for _ in range(3):
        assert "could not be started Nothing was taken" in bursar.read_payment(bursar.buy())
    assert "cannot be started or checked" in admin.read("/console/")
    assert sweep(service) == 2  # the two that Paystack may have taken

    reference = bursar.buy()
    paystack.script(error(500))
    assert "If you have paid, do not pay again." in bursar.read_payment(reference)
    paystack.set(reference, "failed")
    assert "did not go through" in bursar.read_payment(reference)

    stale = bursar.order()
    service.run("pack", "add", "--credits", 1000, "--price", 9000)
    assert "no longer on sale" in problems_of(bursar.post("texts/buy", stale))[0]
    assert "no longer offered" in problems_of(bursar.post("texts/buy", bursar.order("pretend")))[0]


def test_buying_rearms_the_warnings(service, school, paystack, bursar):
    def pay_for(credits):
        service.run("pack", "withdraw", service.run("pack", "list")[0]["public_id"])
        service.run("pack", "add", "--credits", credits, "--price", 100)
        paystack.set(bursar.buy(), "success")
        sweep(service)

    def warnings_after_spending(credits):
        assert [school.try_text().status_code for _ in range(credits)] == [201] * credits
        notices = service.sql("SELECT notice FROM credit_notices ORDER BY raised_at")
        return [notice for (notice,) in notices]

    service.set("notify.credit_low", 3)
    pay_for(3)
    assert warnings_after_spending(3) == ["low", "out"]
    pay_for(1)
    assert warnings_after_spending(1)[2:] == ["out"]
    pay_for(3)
    assert warnings_after_spending(1)[3:] == ["low"]


@on_both_databases
@pytest.mark.damages_the_books
def test_the_database_guards_payments_and_verify_holds_them(service, paystack, bursar):
    paystack.set(bursar.buy(), "success"), paystack.refund(bursar.buy()), bursar.buy()
    sweep(service)
    line = """INSERT INTO ledger (organisation_id, kind, amount, balance_after, payment, at)
        SELECT organisation_id, 'bought', 1, 1, {}, created_at FROM payments WHERE state = '{}'"""

    for forbidden in (
        line.format("public_id", "paid"),
        line.format("NULL", "paid"),
        "UPDATE payments SET price = 1",
        "UPDATE payments SET state = 'paid' WHERE state = 'open'",
        "UPDATE payments SET state = 'open' WHERE state = 'paid'",
        "UPDATE payments SET state = 'open' WHERE state = 'reversed'",
        "UPDATE payments SET seller = 'Another' WHERE state = 'paid'",
        "UPDATE payments SET receipt_series = '1' WHERE state = 'paid'",
        "UPDATE payments SET credits_added = 1 WHERE state = 'paid'",
        "DELETE FROM payments",
    ):
        with pytest.raises(IntegrityError):
            service.sql(forbidden)
    service.run("verify")
    for damage, named in {
        line.format("public_id", "reversed"): "should have added 0, and has added 1.",
        line.format("'pay_none'", "paid"): "has no such payment",
        "UPDATE payments SET returned = 5000 WHERE state = 'paid'": "is paid, but 5000 of 5000",
        "UPDATE receipt_count SET issued = 5": "Receipts run to 5, but 1 are kept.",
        "UPDATE payments SET state = 'paid', receipt_number = 2 WHERE state = 'open'": (
            "should have added 1000, and has added 0."
        ),
    }.items():
        service.sql(damage)
        assert named in service.refusal("verify")
