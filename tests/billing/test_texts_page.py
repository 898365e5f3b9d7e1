import csv
import html
import io
import re

from nuntius.billing import statement
from nuntius.providers.sms.log import NUMBERS
from tests.support.marks import on_both_databases
from tests.support.members import add_member, report
from tests.support.notifications import finished, notify
from tests.support.product import numbers
from tests.support.staff import words_of


def rows_of(member):
    """Each row of the statement, over all its pages, as (what, kind, credits, balance)."""
    address, rows = "texts", []
    while address:
        page = member.get(address)
        table = words_of(page).partition("What Credits Balance ")[2].replace("−", "-")
        found = re.findall(r"(.+?) · .+?:\d\d ([-+]?[\d,]+) ([\d,]+) ?", table)
        rows += [(what, *(int(n.replace(",", "")) for n in figures)) for what, *figures in found]
        older = re.search(r'rel="next" href="([^"]+)"', page.text)
        address = older and html.unescape(older[1])
    return rows


@on_both_databases
def test_the_statement_folds_each_bulk_send_and_the_export_holds_every_line(service, monkeypatch):
    neighbour, school = service.add_client("Before"), service.add_client()
    service.give_credit(neighbour, 9), service.give_credit(school, 1000)
    bursar = add_member(service, school)
    fees = school.bulk(numbers(150), title="=Fees")
    neighbour.bulk(numbers(2))
    school.bulk(numbers(3), "x" * 200, title="Trip")
    for _ in range(21):
        school.text(reference="pupil 7")
    school.cancel(fees)
    school.bulk(numbers(2), title="Sports")

    assert rows_of(bursar) == [
        ("Sports 2 texts", -2, 971),
        ("=Fees Given back", 150, 973),
        *[("A test 1 text", -1, 823 + n) for n in range(21)],
        ("Trip 3 texts", -6, 844),
        ("=Fees 150 texts", -150, 850),
        ("Correction Adjusted by us", 1000, 1000),
    ]
    opened = bursar.read(f"texts/bulk/{fees['public_id']}")
    assert "From your credit 150 Given back −150 In all 0" in opened
    assert "Ends in 0099 Cancelled 0" in opened

    monkeypatch.setattr(statement, "LINES_AT_A_TIME", 100)
    export = bursar.get("texts/statement.csv")
    lines = list(csv.DictReader(io.StringIO(export.content.decode("utf-8-sig"))))
    assert len(lines) == 1 + 150 + 3 + 21 + 150 + 2
    assert sum(int(each["Credits"]) for each in lines) == int(lines[-1]["Balance"]) == 971
    assert (lines[1]["For"], lines[1]["Bulk send"]) == ("'=Fees", fees["public_id"])
    assert lines[160]["Reference"] == "pupil 7"
    assert "For a test" not in export.text + bursar.get("texts").text  # staff's own note


def test_the_statement_and_its_export_use_the_same_words_and_show_the_money(
    service, school, twilio, paystack, bursar
):
    reference = bursar.buy()
    paystack.set(reference, "success", amount=5098)
    report(service, paystack.refund(reference, 500))
    service.run("payment", "resolve", reference, "--note", "Agreed", "--take-back", 100)
    school.cancel(school.bulk(numbers(1), title="term_2"))
    finished(
        school, notify(school, [{"id": "7", "phone": numbers(1)[0]}], ["sms"], event="report_ready")
    )

    assert [what for what, *_ in rows_of(bursar)] == [
        "Report ready 1 text",
        "term_2 Given back",
        "term_2 1 text",
        "Payment refunded Adjusted by us",
        "Bought for GHS 50.00 Receipt 000001",
    ]
    assert "GHS 5.00 refunded" in bursar.read("texts")
    export = bursar.get("texts/statement.csv").content.decode("utf-8-sig")
    assert [(each["Kind"], each["For"]) for each in csv.DictReader(io.StringIO(export))] == [
        ("Bought", "Text credit"),
        ("Adjusted by us", "Payment refunded"),
        ("Spent", "term_2"),
        ("Given back", "term_2"),
        ("Spent", "Report ready"),
    ]
    assert export.splitlines()[1].endswith(""","'000001",50.98,5.00,"GHS\"""")


def test_give_backs_that_come_one_by_one_are_one_row(service, school, twilio, bursar):
    service.give_credit(school, 10)
    service.start_sending()
    school.until(school.bulk(numbers(3), title="Fees"), "finished")

    for sent in twilio.received:
        service.report(twilio, sent, "failed")

    assert rows_of(bursar)[:2] == [("Fees Given back", 3, 10), ("Fees 3 texts", -3, 7)]


def test_the_page_says_how_the_credit_stands(service):
    school = service.add_client(texts_a_month=30)
    service.run("provider", "connect", "log", "--per-second", 1000)
    service.run("sender", "log", "Acme")
    viewer = add_member(service, school, "viewer")
    assert "Your texts are not charged" in viewer.read("texts")
    service.set("notify.charge_texts", "true")
    assert "You have no credit" in viewer.read("texts")
    service.give_credit(school, 220)
    assert "None is being used" in viewer.read("texts")

    service.start_sending()
    school.until(school.bulk([*numbers(77), NUMBERS["refused"]]), "finished")

    page = viewer.read("texts")
    assert "Your credit is low Ask an owner or a billing member" in page
    # 77 in its first week is 11 a day, of which the allowance covers 1.
    assert "Credit 173 What a text costs Will last 17 days At about 10 a day" in page
    assert "School 0 of 30 left" in page
    assert "Credits used 77" in page
