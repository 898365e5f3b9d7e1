"""What staff check a provider's invoice against."""

import csv
import io
from datetime import timedelta
from decimal import Decimal

import pytest

from nuntius.reporting import text_export
from tests.standins import Sailup
from tests.support.margin import NIGERIAN, TWO_SEGMENTS, cedis, costs, hand_over, report_of, sell
from tests.support.marks import on_sqlite
from tests.support.product import NUMBER, created, numbers
from tests.support.staff import signed_in

pytestmark = pytest.mark.usefixtures("selling")


def lines_in(content):
    return list(csv.DictReader(io.StringIO(content.decode("utf-8-sig"))))


def test_an_accounts_texts_add_up_to_its_row(
    service, school, twilio, in_march, tmp_path, monkeypatch
):
    monkeypatch.setattr(text_export, "IDS_AT_A_TIME", 2)
    sell(service, school, 100, "5.00")
    costs(service, "0.0075", "USD")
    with Sailup() as sailup:
        service.connect(sailup)
        service.run("route", "set", "NG", "sailup")
        school.bulk([*numbers(3), NIGERIAN], TWO_SEGMENTS)
        created(school.try_code())
        hand_over(service)
    twilio.script("refuse")
    school.text()
    hand_over(service)
    service.attempt("provider", "try", "twilio", NUMBER, "--wait", 0)
    school.bulk(numbers(1))  # accepted in March, and handed over in April
    in_march.shift(timedelta(days=20))
    hand_over(service)
    support = signed_in(service, "support")

    row = report_of(service, by="account")["rows"][0]
    download = support.get("margin/texts.csv", month="2031-03", account="twilio").content
    service.run("provider", "export", "Twilio", tmp_path / "texts.csv", "--month", "2031-03")

    lines = lines_in(download)
    summed = [
        sum(Decimal(it[name]) for it in lines) for name in ("Segments", "Credits used", "Cost")
    ]
    assert [len(lines), *summed] == [5, 8, 6, Decimal("0.06")]
    assert [row[it] for it in ("texts", "segments", "credits", "cost")] == [
        5,
        8,
        6,
        {"USD": "0.06"},
    ]
    assert row["categories"]["trial"]["cost"] == {"USD": "0.0075"}
    billed = [sent.id for sent in twilio.received[:-1]]
    assert sorted(line["Provider's ID"] for line in lines) == sorted(billed)
    assert (tmp_path / "texts.csv").read_bytes() == download
    assert len(lines_in(support.get("margin/texts.csv", month="2031-03").content)) == 6
    assert [it["name"] for it in report_of(service)["rows"]] == ["Odumase Hill School", "No client"]
    assert "never been" in service.refusal("provider", "export", "twillio", tmp_path / "none.csv")
    assert not (tmp_path / "none.csv").exists()


@on_sqlite
def test_the_logs_export_says_what_each_text_cost(service, school, twilio, admin):
    sell(service, school, 100, "5.00")
    service.run("price", "set", "NG", 3)
    costs(service, "0.032", destination="GH")
    school.text(TWO_SEGMENTS)
    hand_over(service)
    school.text(to=NIGERIAN)
    hand_over(service)
    school.cancel(school.text())

    lines = lines_in(admin.get("messages.csv").content)

    first, second = (sent.id for sent in twilio.received)
    assert [list(line.values())[16:] for line in lines] == [
        ["", "", "GH", "school", "1", "0", "", "", "", ""],
        ["twilio", second, "NG", "school", "3", "3", "", "", "", "'2031-03"],
        ["twilio", first, "GH", "school", "2", "2", "0.064000", "GHS", "yes", "'2031-03"],
    ]


@on_sqlite
def test_the_report_is_a_spreadsheet_too(service, school, admin, tmp_path):
    formula = service.add_client("=1+1")
    costs(service, "0.03", destination="GH")
    costs(service, "0.01", "USD", destination="NG")
    for client in (school, formula):
        sell(service, client, 10, "1.00")
    school.bulk(numbers(2))
    created(school.try_code())
    formula.text(to=NIGERIAN)
    hand_over(service)

    download = admin.get("margin.csv", month="2031-03").content
    service.run("report", "--export", tmp_path / "margin.csv")

    shown = ("Client", "Texts", "Cost in GHS", "Cost in USD", "Margin", "Margin is whole")
    assert [[line[it] for it in (*shown, "Codes: Cost in GHS")] for line in lines_in(download)] == [
        ["Odumase Hill School", "3", "0.09", "0", "0.11", "yes", "0.03"],
        ["'=1+1", "1", "0", "0.01", "", "no", "0"],
        ["Total", "4", "0.09", "0.01", "", "no", "0.03"],
    ]
    assert (tmp_path / "margin.csv").read_bytes() == download
    assert report_of(service)["total"]["earnings"] == cedis("0.30")
