"""The taxes that a price includes: their setting, the buying page, and receipts."""

import email
import email.policy

import pytest
from sqlalchemy.exc import IntegrityError

from tests.support.forms import untouched
from tests.support.marks import on_both_databases
from tests.support.members import page_of, report
from tests.support.staff import problems_of
from tests.support.waiting import eventually

GHANA = "VAT 15%, NHIL 2.5%, GETFund 2.5%"
OF_FIFTY = "Before tax GHS 41.67 VAT 15% GHS 6.25 NHIL 2.5% GHS 1.04 GETFund 2.5% GHS 1.04"


@pytest.fixture
def taxed(service):
    service.set("billing.taxes", GHANA)


@pytest.fixture
def receipt(service, bursar):
    return lambda reference: bursar.read(f"{page_of(service, reference)}/receipt")


def listed(service):
    lines = service.attempt("setting", "list").stdout.splitlines()
    return next(line.split(maxsplit=1)[1] for line in lines if line.startswith("billing.taxes"))


@pytest.mark.parametrize(
    ("typed", "shown"), [("VAT=15\nNHIL: 2.50 %;GETFund 2.5", GHANA), ("none", "-")]
)
def test_what_is_listed_is_taken_back_unchanged(service, typed, shown):
    service.set("billing.taxes", typed)
    assert listed(service) == shown

    service.set("billing.taxes", shown)

    assert listed(service) == shown


def test_a_refused_list_changes_nothing(service, school, taxed):
    setting = ("setting", "set", "billing.taxes")

    assert "billing.taxes: A comma goes between" in service.refusal(*setting, "NHIL 2,5%")
    assert "every client" in service.refusal(*setting, "VAT 1%", "--client", school.organisation)
    assert listed(service) == GHANA


def test_the_console_sets_them_and_the_buying_page_names_them(service, admin, paystack, bursar):
    def save(typed):
        return admin.submit("settings", untouched(admin.get("settings")) | {"billing.taxes": typed})

    assert untouched(admin.get("settings"))["billing.taxes"] == [""]
    assert "VAT is there twice" in problems_of(save("VAT 15%\r\nVAT 3%"))[0]
    assert save("VAT 15%\r\nNHIL 2.5%\r\nGETFund 2.5%").status_code == 303
    assert untouched(admin.get("settings"))["billing.taxes"] == [GHANA]
    assert f"Prices include {GHANA}." in bursar.read("texts/buy")
    assert GHANA in admin.read("audit")

    assert save("").status_code == 303
    assert "Prices include" not in bursar.read("texts/buy")


@on_both_databases
def test_a_receipt_keeps_the_taxes_of_the_day_it_was_issued(
    service, paystack, bursar, admin, pay, receipt
):
    untaxed, started = pay(), bursar.buy()
    service.set("billing.taxes", GHANA)
    paystack.set(started, "success")
    report(service, paystack.webhook(started))
    service.set("billing.taxes", "Sales <tax> 25%")
    newest = pay()

    assert "each GHS 50.00 Total paid GHS 50.00" in receipt(untaxed)
    assert f"each GHS 50.00 {OF_FIFTY} Total paid GHS 50.00" in receipt(started)
    assert OF_FIFTY in admin.read(f"{page_of(service, started)}/receipt")
    assert "Before tax GHS 40.00 Sales <tax> 25% GHS 10.00 Total" in receipt(newest)
    for reference, lines in ((started, "[]"), (untaxed, "[{}]")):
        edit = "UPDATE payments SET tax_lines = :lines WHERE reference = :reference"
        with pytest.raises(IntegrityError, match="a receipt cannot change"):
            service.sql(edit, lines=lines, reference=reference)


def test_a_fee_is_not_taxed_on_the_page_or_in_the_email(service, letters, taxed, pay, receipt):
    reference = pay(amount=5100)
    service.start_sending()

    assert f"{OF_FIFTY} Payment fee GHS 1.00 Total paid GHS 51.00" in receipt(reference)
    [file] = eventually(lambda: list(service.data_dir.rglob("*.eml")))
    letter = email.message_from_bytes(file.read_bytes(), policy=email.policy.default)
    said = " ".join(letter.get_body(["plain"]).get_content().replace(":", "").split())
    assert f"{OF_FIFTY} Payment fee GHS 1.00" in said


@pytest.mark.parametrize(
    ("arrived", "credits", "lines"),
    [
        ({"amount": 2400}, [], "Before tax GHS 20.00 VAT 15% GHS 3.00 NHIL 2.5% GHS 0.50"),
        (
            {"amount": 480, "currency": "USD"},
            ["--credits", 9],
            "Before tax USD 4.00 VAT 15% USD 0.60",
        ),
    ],
)
def test_a_settled_payment_is_taxed_on_what_arrived(
    service, taxed, pay, receipt, arrived, credits, lines
):
    reference = pay(**arrived)

    service.run("payment", "confirm", reference, "--note", "Agreed", *credits)

    assert lines in receipt(reference)


def test_more_than_the_price_by_transfer_is_all_taxed(service, paystack, bursar, taxed, receipt):
    service.set("billing.how_to_pay", "At the bank")
    reference = bursar.buy("manual")

    service.run("payment", "confirm", reference, "--note", "Seen", "--amount", 6000)

    assert "GHS 60.00 Before tax GHS 50.00 VAT 15% GHS 7.50" in receipt(reference)


def test_a_refund_leaves_the_taxes_and_shows_its_share_of_each(
    service, paystack, taxed, pay, receipt
):
    reference = pay(amount=5100)
    service.set("billing.taxes", "none")

    report(service, paystack.refund(reference, 1200))
    assert OF_FIFTY in receipt(reference)
    assert (
        "Refunded −GHS 12.00 Of which VAT 15% −GHS 1.50 Of which NHIL 2.5% −GHS 0.25"
        " Of which GETFund 2.5% −GHS 0.25 Net paid GHS 39.00"
    ) in receipt(reference)

    report(service, paystack.refund(reference, 3900))
    assert "Refunded −GHS 51.00 Of which VAT 15% −GHS 6.25" in receipt(reference)
