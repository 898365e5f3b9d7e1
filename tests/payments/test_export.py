"""Payments as a CSV file, from the console and by command."""

import csv
import io
from datetime import UTC, datetime

import pytest
import time_machine

from tests.support.marks import on_both_databases
from tests.support.members import report
from tests.support.staff import signed_in, words_of


def rows_of(content):
    return list(csv.DictReader(io.StringIO(content.decode("utf-8-sig"), newline="")))


@pytest.fixture
def exported(service, tmp_path):
    def by_command(*options):
        service.run("payment", "export", tmp_path / "payments.csv", *options)
        return (tmp_path / "payments.csv").read_bytes()

    return by_command


@on_both_databases
def test_every_payment_is_a_row_with_its_own_taxes(
    service, school, paystack, bursar, pay, exported, monkeypatch
):
    monkeypatch.setattr("nuntius.paging.PAGE_SIZE", 2)
    references = [pay()]
    service.set("billing.taxes", "VAT 15%, NHIL 5%")
    references.append(pay(amount=5100))
    report(service, paystack.refund(references[-1], 1200))
    service.run("payment", "resolve", references[-1], "--note", "Asked", "--take-back", 240)
    service.set("billing.taxes", "VAT 20%, NHIL 5%")
    references += [pay(), pay(amount=400, currency="USD"), bursar.buy()]
    service.sql("UPDATE organisations SET name = '=1+1'")

    download = signed_in(service, "support").get("payments.csv")

    assert download.content == exported()
    untaxed, refunded, newer, held, unpaid = rows = rows_of(download.content)
    assert [each["Reference"] for each in rows] == references
    assert refunded.pop("Started") <= refunded.pop("Date paid")
    assert refunded == {
        "Reference": references[1], "Receipt": "'000002", "Client": "'=1+1",
        "Client ID": school.organisation, "Sold to": "Odumase Hill School",
        "Gateway": "paystack", "Channel": "mobile_money", "State": "paid",
        "Credits": "1000", "Credits taken back": "240", "Price": "50.00", "Price currency": "GHS",
        "Paid": "51.00", "Fee": "1.00", "Refunded": "12.00", "Currency": "GHS",
        "Before tax": "41.67", "Tax": "8.33", "VAT 15%": "6.25", "NHIL 5%": "2.08", "VAT 20%": "",
        "VAT 15% refunded": "1.50", "NHIL 5% refunded": "0.50", "VAT 20% refunded": "",
    }  # fmt: skip
    columns = ("State", "Credits", "Paid", "Currency", "Before tax", "Tax", "VAT 20%", "NHIL 5%")
    assert [[row[name] for name in columns] for row in (untaxed, newer, held, unpaid)] == [
        ["paid", "1000", "50.00", "GHS", "50.00", "0.00", "", ""],
        ["paid", "1000", "50.00", "GHS", "40.00", "10.00", "8.00", "2.00"],
        ["held", "0", "4.00", "USD", "", "", "", ""],
        ["open", "0", "", "", "", "", "", ""],
    ]


@on_both_databases
def test_a_month_goes_by_the_day_paid_in_the_services_zone(
    service, paystack, bursar, admin, exported
):
    service.reconfigure(timezone="Africa/Nairobi")
    service.set("billing.how_to_pay", "At the bank")
    november, december, january, _unpaid = (bursar.buy("manual") for _ in range(4))
    for reference, tax, moment in (
        (november, "Old 1%", datetime(2025, 11, 30, 20, 59, 59, tzinfo=UTC)),
        (december, "New 1%", datetime(2025, 11, 30, 21, tzinfo=UTC)),
        (january, "New 1%", datetime(2025, 12, 31, 21, tzinfo=UTC)),
    ):
        service.set("billing.taxes", tax)
        with time_machine.travel(moment, tick=False):
            service.run("payment", "confirm", reference, "--note", "Seen")

    download = admin.get("payments.csv", month="2025-12")

    [row] = rows_of(download.content)
    assert (row["Reference"], row["Date paid"]) == (december, "2025-12-01T00:00:00+03:00")
    assert "Old 1%" not in row
    assert "payments-2025-12.csv" in download.headers["Content-Disposition"]
    assert [row["Reference"] for row in rows_of(exported("--month", "2026-1"))] == [january]
    assert rows_of(exported("--month", "2025-10")) == []
    offered = "Paid in January 2026 Paid in December 2025 Paid in November 2025 Export"
    assert offered in admin.read("payments")


def test_a_bad_month_or_file_is_refused_and_nothing_is_written(service, admin, bursar, tmp_path):
    file = tmp_path / "payments.csv"

    assert "such as 2027-01" in service.refusal("payment", "export", file, "--month", "2027-13")
    assert not file.exists()
    assert "cannot be written" in service.refusal("payment", "export", file / "inside.csv")
    assert "such as 2027-01" in words_of(admin.get("payments.csv", month="January"))
    assert bursar.get("/console/payments.csv").status_code == 403
