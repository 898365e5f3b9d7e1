"""Payments that are held for staff, and what the payer is told of them."""

from tests.standins import paystack as standins
from tests.support.forms import untouched
from tests.support.marks import on_both_databases
from tests.support.members import page_of, payment, report, sweep, waiting
from tests.support.staff import PASSWORD, problems_of, words_of


@on_both_databases
def test_too_little_is_settled_in_one_step_with_a_receipt(
    service, school, paystack, bursar, admin, letters, pay
):
    reference = pay(amount=4000)
    page = page_of(service, reference)
    assert "This payment is on hold" in bursar.read(page)
    assert f'href="/console/{page}/settle"' in admin.get(page).text
    form = untouched(admin.get(f"{page}/settle"))

    done = admin.press(f"{page}/settle", form, note="Agreed by phone", password=PASSWORD)

    assert "has 800 more credits" in words_of(done)
    assert report(service, paystack.webhook(reference)) == 200
    assert "You bought 800 credits" in bursar.read(page)
    receipt = bursar.read(f"{page}/receipt")
    assert "800 text credits GHS 0.05 each GHS 40.00 Total paid GHS 40.00" in receipt
    assert letters(reference) == ["Payment is on hold", "Receipt 000001 for text credit"]
    assert "already paid" in service.refusal("payment", "confirm", reference, "--note", "Again")
    assert (school.credit(), waiting(service)) == (800, [])


def test_another_currency_is_settled_only_for_credits_that_staff_name(service, bursar, pay):
    reference = pay(amount=400, currency="USD")
    confirm = ("payment", "confirm", reference, "--note", "At today's rate")

    assert "how many credits" in service.refusal(*confirm)
    assert "USD 4.00 was paid" in service.refusal(*confirm, "--amount", 5000)
    assert service.run(*confirm, "--credits", 950)["credits_added"] == 950
    assert "Total paid USD 4.00" in bursar.read(f"{page_of(service, reference)}/receipt")


def test_what_is_settled_after_a_refund_can_all_be_taken_back(
    service, school, paystack, admin, pay
):
    reference = pay(amount=4000)
    page = page_of(service, reference)
    stale = untouched(admin.get(f"{page}/settle"))
    report(service, paystack.refund(reference, 1000))
    refused = admin.post(f"{page}/settle", stale, note="Agreed", password=PASSWORD)
    assert "GHS 10.00 went back" in problems_of(refused)[0]
    admin.press(f"{page}/settle", untouched(refused), password=PASSWORD)
    assert school.credit() == 600

    report(service, paystack.refund(reference, 3000))
    admin.do(page, untouched(admin.get(page)), note="All went back")

    assert (payment(service, reference)["state"], school.credit()) == ("reversed", 0)


def test_a_dispute_does_not_offer_a_closed_payment_for_settling(
    service, paystack, bursar, admin, pay
):
    held = pay(amount=4000)
    service.run("payment", "resolve", held, "--note", "Credited by hand")

    for event in [paystack.dispute(held), *paystack.resolve("declined")]:
        report(service, event)

    said = admin.read(page_of(service, held))
    assert ("Credited by hand" in said, "Settle it" in said) == (True, False)
    assert "no money waiting" in service.refusal("payment", "confirm", held, "--note", "Won")
    assert "This payment is closed" in bursar.read_payment(held)


def test_the_payer_is_told_of_a_closing_and_of_a_cancellation(service, bursar, letters, pay):
    service.set("billing.how_to_pay", "At the bank")
    held, manual = pay(amount=4000), bursar.buy("manual")

    service.run("payment", "resolve", held, "--note", "Refunded")
    for _ in range(2):
        service.run("payment", "cancel", manual)

    assert letters(held) == ["Payment is on hold", "Payment is closed"]
    assert bursar.read_payment(held).count("added no credit") == 0
    assert "no money waiting" in service.refusal("payment", "confirm", held, "--note", "Late")
    assert letters(manual) == ["Payment is cancelled"]
    late = service.run("payment", "confirm", manual, "--note", "Half came", "--amount", 2500)
    assert (late["paid_amount"], late["credits_added"]) == (2500, 500)


def test_a_test_card_buys_credit_only_in_development(
    service, school, paystack, bursar, admin, pay, monkeypatch
):
    key = "sk_test_not_a_real_key"
    monkeypatch.setattr(standins, "SECRET_KEY", key)
    service.run("gateway", "connect", "paystack", f"--set=secret_key={key}")
    assert "takes no money, and adds no credit" in bursar.read("texts/buy")
    assert "Paystack is on a test key" in admin.read("/console/")

    tried = pay(domain="test")
    assert report(service, paystack.webhook(tried, key=key)) == 200
    sweep(service)

    assert "It was a test payment, so no money moved." in bursar.read_payment(tried)
    assert "no money waiting" in service.refusal("payment", "confirm", tried, "--note", "Yes")
    assert school.credit() == 0
    service.reconfigure(env="development")
    pay(domain="test")
    assert school.credit() == 1000
