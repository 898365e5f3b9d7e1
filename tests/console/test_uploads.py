"""A list as people save it gives the same texts as a clean one, or a message that says why not."""

from datetime import UTC, date, datetime, timedelta

import pytest

from tests.support.product import numbers
from tests.support.sheets import WORDING, unpacking_to, upload, workbook
from tests.support.staff import hidden_fields, problems_of, words_of
from tests.support.waiting import together

CLEAN = "phone,pupil,amount\n0244123456,Ama Owusu,450\n0201234567,Yaw O'Brien,380.5\n"
TEXTS = [("+233244123456", "Ama Owusu owes 450."), ("+233201234567", "Yaw O'Brien owes 380.5.")]
on_sqlite_alone = pytest.mark.parametrize("database", ["sqlite"])


def preview(*arguments, **fields):
    response = upload(*arguments, **fields)
    assert response.status_code == 303, words_of(response)
    return response.headers["location"]


def texts_stored(service):
    return [tuple(row) for row in service.sql("SELECT recipient, text FROM messages ORDER BY id")]


@on_sqlite_alone
def test_ordinary_files_give_the_same_texts(service, school, admin):
    cells = [[244123456, "Ama Owusu", 450], [233201234567, "Yaw O'Brien", 380.5]]
    saved_as = {
        "clean": CLEAN,
        "Windows": "\ufeff" + CLEAN.replace("\n", "\r\n"),
        "old Mac": CLEAN.replace("\n", "\r"),
        "semicolons": "sep=;\n" + CLEAN.replace(",", ";"),
        "tabs": CLEAN.replace(",", "\t"),
        "a title and gaps": "Fees, term 2\n\n" + CLEAN.replace("\n", ",,\n,,,,\n"),
        "headings": CLEAN.replace("phone,pupil,amount", '" Mobile No. ", PUPIL ,Amount'),
        "typography": CLEAN.replace("'", "’").replace(" ", "\u00a0"),
        "an export's marks": CLEAN.replace("\n0", "\n'+233"),
        "a repeated row": CLEAN + "+233 24 412 3456,Ama Owusu,450\n",
        "a workbook": workbook(
            [["Notes"]], [["Fees"], [], ["Phone Number", "Pupil", "Amount"], *cells]
        ),
    }
    for how, content in saved_as.items():
        before = len(texts_stored(service))
        admin.do(preview(admin, school, content))
        assert texts_stored(service)[before:] == TEXTS, how

    admin.do(preview(admin, school, None, pasted=CLEAN.replace(",", "\t")))
    assert texts_stored(service)[-2:] == TEXTS
    dated = workbook([["To", "Day"], ["0244123456", date(2027, 2, 1)]])
    assert "Come on 1 Feb 2027" in admin.read(preview(admin, school, dated, "Come on {day}"))


@on_sqlite_alone
def test_a_file_that_cannot_be_read_is_told_why_and_keeps_what_was_typed(service, school, admin):
    causes = {
        b"\n\n": "It has no rows",
        "phone\nAdjéi".encode("cp1252"): "not UTF-8",
        CLEAN.encode("utf-16"): "not UTF-8",
        b'phone,pupil\n0244123456,"Ama\n': "quotation mark is left open",
        b"\xd0\xcf\x11\xe0 and so on": "old or has a password",
        b"PK\x03\x04 cut short": "cannot be read as a workbook",
        workbook([["0244123456"]], [["0201234567"]]): "both hold numbers",
        unpacking_to(41 << 20): "too large once unpacked",
        b"0244123456\n" * 10_200: "more than 10,000 rows",
        b"x" * (6 << 20): "over 5 MB",
    }
    for content, cause in causes.items():
        response = upload(admin, school, content)

        [problem] = problems_of(response)
        assert cause in problem
        assert WORDING in response.text
    assert service.sql("SELECT count(*) FROM uploads") == [(0,)]


@on_sqlite_alone
def test_problems_are_placed_by_row_and_cell_and_nothing_goes(service, school, admin):
    rows = "02441,Esi,5\n\n0244123457,,5\n2.33244E+11,Kojo,5\n0244123458,Mensah, Efua,5\n"
    address = preview(admin, school, f"Term 2\n{CLEAN}{rows}")

    said = admin.read(address)
    assert "4 rows need correcting" in said
    assert "Row 5 02441 The number is too short" in said
    assert "Row 7 0244123457 The wording needs a value for pupil" in said
    assert "Row 8 2.33244E+11 A spreadsheet has turned the number" in said
    assert "Row 9 0244123458 Mensah Efua It has more cells than there are headings" in said
    assert problems_of(admin.post(address, previewed="anything")) == [
        "Nothing was sent, since the list has problems."
    ]
    assert "no column is headed “amount”" in admin.read(
        preview(admin, school, CLEAN.replace("amount", "fees"))
    )
    assert "It has 10,001 rows" in admin.read(
        preview(admin, school, "\n".join(numbers(10_001)), "Hello")
    )
    assert texts_stored(service) == []


@on_sqlite_alone
def test_with_two_columns_of_numbers_the_page_asks(service, school, admin):
    address = preview(admin, school, "Mother's phone,Father's phone\n0244123456,0201234567", "Hi")
    assert "Which column holds the phone numbers?" in admin.read(address)

    admin.do(f"{address}?column=1")

    assert texts_stored(service) == [("+233201234567", "Hi")]


def test_the_preview_charges_nothing_and_two_presses_send_once(service, school, admin):
    service.subscribe(school.organisation, "school", texts_a_month=1)
    service.give_credit(school, 10)
    address = preview(admin, school, CLEAN + "0244123456,Ama Owusu,450\n")
    page = admin.get(address)
    assert "Texts 2 1 duplicate dropped" in words_of(page)
    assert "Cost in credits 2 1 from the allowance Credit left after 9" in words_of(page)
    assert (school.credit(), texts_stored(service)) == (10, [])

    def press():
        return admin.post(address, hidden_fields(page)).headers["location"]

    assert len({*together(press, press, press), press()}) == 1
    assert (school.credit(), texts_stored(service)) == (9, TEXTS)
    assert "have been sent already" in admin.read(preview(admin, school, CLEAN))


@on_sqlite_alone
def test_only_what_was_shown_and_can_be_paid_for_is_sent(service, school, admin):
    service.run("template", "set", "fees", WORDING)
    service.give_credit(school, 2)
    address = preview(admin, school, CLEAN, template="fees")
    shown = hidden_fields(admin.get(address))

    service.run("template", "set", "fees", f"{WORDING} Me da wo ase, wɔfa. " + "x" * 50)
    assert "have changed since you saw them" in problems_of(admin.post(address, shown))[0]
    said = admin.read(address)
    assert "160: ɔ (latin small letter open o)." in said
    assert "Not enough credit" in said

    service.give_credit(school, 2)
    shown = hidden_fields(admin.get(address))
    service.give_credit(school, -1)
    assert "Nothing was sent" in problems_of(admin.post(address, shown))[0]
    assert texts_stored(service) == []

    service.give_credit(school, 1)
    assert (
        "That time has passed" in problems_of(admin.submit(address, send_at="2020-01-01T08:00"))[0]
    )
    tomorrow = datetime.now(UTC) + timedelta(days=1)
    sent = admin.do(address, send_at=f"{tomorrow:%Y-%m-%d}T07:30")
    assert "Scheduled 2 texts, due" in words_of(sent)
    assert "hx-trigger" not in sent.text
    assert school.credit() == 0
