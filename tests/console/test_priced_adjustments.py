"""Credit that is added or taken by hand, for money that changed hands outside."""

import csv
import io

import pytest

from tests.support.forms import untouched
from tests.support.staff import PASSWORD, problems_of, words_of

LOTS = "SELECT credits, price, currency, unused FROM credit_lots ORDER BY id"


@pytest.fixture
def adjust(school, admin):
    def submit(**typed):
        page = f"client/{school.organisation}/credit"
        why = {"reason": "purchase", "note": "Cheque 114", "password": PASSWORD}
        answer = admin.post(page, untouched(admin.get(page)) | why | typed)
        return admin.get(answer.headers["location"]) if answer.status_code == 303 else answer

    return submit


@pytest.fixture
def command(school):
    return ("credit", "adjust", school.organisation, "--reason", "purchase", "--note", "Cheque")


def test_the_price_is_confirmed_for_one_credit_and_kept(service, school, admin, adjust):
    service.run("pack", "add", "--credits", 10, "--price", 600, "--currency", "KES")

    sold = words_of(adjust(by="20,000", price=" 1,250.5 "))
    gift = words_of(adjust(by="50", price=" "))
    returned = words_of(adjust(by="-150", price="6", currency="GHS"))

    assert "Added 20,000 credits for KES 1,250.50, which is KES 0.0625 a credit." in sold
    assert "Added 50 credits as a gift. The balance is 20,050." in gift
    assert "Took 150 credits for GHS 6.00 paid back, which is GHS 0.04 a credit." in returned
    assert "Cheque 114 Paid KES 1,250.50, which is KES 0.0625 a credit By" in returned
    assert "Cheque 114 Paid back GHS 6.00, which is GHS 0.04 a credit" in returned
    assert service.sql(LOTS) == [(20_000, 125_050, "KES", 19_900), (50, 0, None, 0)]
    export = admin.get(f"client/{school.organisation}/ledger.csv").text
    prices = [(row["Price"], row["Currency"]) for row in csv.DictReader(io.StringIO(export))]
    assert prices == [("-6.00", "GHS"), ("", ""), ("1250.50", "KES")]


def test_the_command_shows_up_a_price_typed_in_subunits(service, command):
    line = service.run(*command, "--by", 1000, "--price", 5000, "--currency", "ghs")

    assert (line["paid"], line["paid_per_credit"]) == ("GHS 5,000.00", "GHS 5.00")


def test_a_doubtful_price_changes_nothing(service, school, adjust, command):
    for price, cause in {
        "50,00": "such as 50 or 1,250.00",
        "0.005": "such as 50 or 1,250.00",
        "-50": "such as 50 or 1,250.00",
        "0": "For a gift, give no price",
        "1,000,000,001": "1,000,000,000 at most",
    }.items():
        assert cause in problems_of(adjust(by="10", price=price))[0]
    assert "Give both" in service.refusal(*command, "--by", 10, "--price", 50)
    assert "Give both" in service.refusal(*command, "--by", 10, "--currency", "GHS")
    assert service.run("credit", "ledger", school.organisation) == []


def test_money_is_not_paid_back_for_credit_that_is_not_there(service, school, adjust, command):
    service.give_credit(school, 300)
    before = service.run("audit")

    refusal = service.refusal(*command, "--by", -500, "--price", 25, "--currency", "GHS")

    assert "has only 300, and the price is for 500." in refusal
    assert (school.credit(), service.run("audit")) == (300, before)
    assert service.sql(LOTS) == [(300, 0, None, 300)]
    assert "has only 300" in problems_of(adjust(by="-500", price="25"))[0]
    assert "The balance is 0." in words_of(adjust(by="-300", price="15"))
