"""A list as people save it gives the same texts as a clean one, or a message that says why not."""

from datetime import UTC, date, datetime, timedelta

from tests.support.marks import on_sqlite
from tests.support.product import numbers
from tests.support.sheets import WORDING, unpacking_to, upload, workbook
from tests.support.staff import hidden_fields, problems_of, words_of
from tests.support.waiting import eventually, together

CLEAN = "phone,pupil,amount\n0244123456,Ama Owusu,450\n0201234567,Yaw O'Brien,380.5\n"
TEXTS = [("+233244123456", "Ama Owusu owes 450."), ("+233201234567", "Yaw O'Brien owes 380.5.")]


def preview(*arguments, **fields):
    response = upload(*arguments, **fields)
    assert response.status_code == 303, words_of(response)
    return response.headers["location"]


def texts_stored(service):
    return [tuple(row) for row in service.sql("SELECT recipient, text FROM messages ORDER BY id")]


@on_sqlite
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
        "Excel's plain CSV": CLEAN.replace("'", "’").encode("cp1252"),
        "Excel's Unicode Text": CLEAN.replace(",", "\t").encode("utf-16"),
        "the school's own number": f"Phone list\nSunrise School,Tel,030 212 3456\n{CLEAN}",
        "a comma after each row": CLEAN.replace("450", "450,").replace("380.5", "380.5,"),
        "a note with no heading": CLEAN.replace("\n", ",\n").replace("450,", "450,rang twice"),
        "a workbook": workbook(
            [["Notes"]], [["Fees"], [], ["Phone Number", "Pupil", "Amount"], *cells]
        ),
    }
    for how, content in saved_as.items():
        before = len(texts_stored(service))
        admin.do(preview(admin, school, content) + "?repeats=send")
        assert texts_stored(service)[before:] == TEXTS, how

    admin.do(preview(admin, school, None, pasted=CLEAN.replace(",", "\t")) + "?repeats=send")
    assert texts_stored(service)[-2:] == TEXTS


@on_sqlite
def test_a_file_that_cannot_be_read_is_told_why_and_keeps_what_was_typed(service, school, admin):
    causes = {
        b"\n\n": "It has no rows",
        bytes(range(256)): "neither a workbook nor readable text",
        b'phone,pupil\n0244123456,"Ama\n': "quotation mark is left open",
        b"\xd0\xcf\x11\xe0 and so on": "old or has a password",
        b"PK\x03\x04 cut short": "cannot be read as a workbook",
        workbook([["0244123456"]], [["0201234567"]]): "both hold a list",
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


def test_a_workbook_gives_the_texts_that_its_owner_sees(service, school, admin):
    cedis, day = "[$GH₵-468]#,##0.00", date(2027, 2, 1)
    rows = [
        ["Phone", "Pupil", "Amount", "Amount", "Paid", "Due"],
        [233244123456, "Ama", 1, (1200.5, cedis), (0.85, "0%"), (day, "mm-dd-yy")],
        [None, "Esi", 2, (1000 / 3, "0.00"), (42, "0000"), (day, "d mmm"), "a note"],
        ["0201234567", "Yaw", 3, 0, 1, day],
        ["0201234568", "Kojo", 4, "=C5*2", "#N/A", day],
    ]

    def tidy(sheet):
        sheet.merge_cells("A2:A3")
        sheet.row_dimensions[4].hidden = sheet.column_dimensions["C"].hidden = True
        sheet.parent["Sheet1"].sheet_state = "hidden"

    content = workbook([["Last term", "0201234569"]], rows, finish=tidy)
    address = preview(admin, school, content, "{pupil}: {amount}, {paid}, {due}")

    said = admin.read(address)
    assert "1 hidden row and 1 hidden column are left out" in said
    assert "Its formula has no saved result" in said
    assert "#N/A It shows an error" in said
    admin.do(address)
    assert texts_stored(service) == [
        ("+233244123456", "Ama: GHS1,200.50, 85%, 01/02/2027"),
        ("+233244123456", "Esi: 333.33, 0042, 1 Feb"),
    ]


def test_bad_and_blocked_rows_are_left_out_and_can_be_put_right(service, school, admin):
    service.give_credit(school, 10)
    service.run("block", "add", "020 123 4567")
    rows = (
        "02441,Esi,5.00\n\n0244123457,,5\n2.33244E+11,Kojo,5\n0244123458,Mensah, Efua,5\n"
        "0244123459,K?fi,5\nTOTAL,,850\n"
    )
    address = preview(admin, school, f"Term 2\n{CLEAN}{rows}")

    said = admin.read(address)
    assert "7 rows are left out 6 rows need correcting. 1 row has a blocked number." in said
    assert "Row 4 0201234567 The number is on the block list" in said
    assert "Row 5 02441 The number is too short" in said
    assert "Row 7 0244123457 It is empty" in said
    assert "Row 8 2.33244E+11 A spreadsheet has turned the number" in said
    assert "Row 9 0244123458 Mensah Efua It has too many cells" in said
    assert "K?fi A character such as ₵ or ɛ was lost" in said
    assert "Cost in credits 1 " in said
    assert "Send 1 text, leaving out 7 rows" in said
    left_out = admin.get(f"{address}/left-out.csv").text
    assert '"phone: The number is too short. Check it for missing digits.","\'02441"' in left_out

    assert "7 rows were left out of this send" in words_of(admin.do(address))
    assert (texts_stored(service), school.credit()) == (TEXTS[:1], 9)
    assert admin.get(f"{address}/left-out.csv").text == left_out
    admin.do(preview(admin, school, left_out.replace("'02441\"", "'0244100000\"")))
    assert texts_stored(service)[1:] == [("+233244100000", "Esi owes 5.00.")]

    service.run("erase", "0244123457")
    assert admin.get(f"{address}/left-out.csv").status_code == 404


@on_sqlite
def test_a_list_with_no_row_fit_to_go_sends_nothing(service, school, admin):
    split = "Phone,Pupil,Amount,Note\n0244150003,Mrs Owusu,1,200.00,\n"
    said = admin.read(address := preview(admin, school, split))
    assert "so there is nothing to send" in said
    assert "It has too many cells" in said
    left_out = admin.get(f"{address}/left-out.csv").text
    assert "It has too many cells" in admin.read(preview(admin, school, left_out))
    assert "Nothing was sent" in problems_of(admin.post(address, previewed="anything"))[0]
    assert "It has 10,001 rows" in admin.read(
        preview(admin, school, "\n".join(numbers(10_001)), "Hello")
    )
    assert texts_stored(service) == []


@on_sqlite
def test_braces_are_filled_as_people_type_them_or_must_be_confirmed(service, school, admin):
    listed = "Phone,Parent name,Pupil name,Amount\n0244123456,Efua,Ama,10.00\n"
    wording = "Dear {Parent name}, {pupil-name} owes {{amount}}."
    service.run("template", "set", "fees", wording)
    filled = "Dear Efua, Ama owes 10.00."
    assert filled in admin.read(preview(admin, school, listed, wording))
    assert filled in admin.read(preview(admin, school, listed, template="fees"))
    values = {"Parent name": "Efua", "pupil-name": "Ama", "amount": "10.00"}
    assert school.post("quote", {"template": "fees", "values": values}).json()["text"] == filled
    unfilled = school.post("quote", {"template": "fees", "values": {"amount": "10.00"}})
    assert list(unfilled.json()["errors"]) == ["values.Parent name", "values.pupil-name"]

    address = preview(admin, school, listed, "{amount} by {due date} or {{fine}}, {parent name)")
    assert "Nothing fills {due date}, {{fine}}, {parent." in admin.read(address)
    assert "Nothing was sent" in problems_of(admin.post(address, previewed="anything"))[0]
    admin.do(f"{address}?braces=keep")
    assert texts_stored(service) == [
        ("+233244123456", "10.00 by {due date} or {{fine}}, {parent name)")
    ]
    lacking = preview(admin, school, listed.replace("Amount", "Fees"), template="fees")
    assert "no column is headed “amount”" in admin.read(f"{lacking}?braces=keep")


@on_sqlite
def test_every_door_sends_the_same_words_at_the_same_price(service, school, admin):
    name, wording = "Rene\u0301e\u00a0O’Neil\u200e", "{pupil} – GH₵5 is due… " + "x" * 100
    service.run("template", "set", "fees", wording)
    service.run("template", "set", "pin", "It’s {pin}", "--secret", "pin")

    admin.do(preview(admin, school, f"Phone,Pupil\n0244123456,{name}", wording))
    school.bulk([{"to": "0244123456", "values": {"pupil": name}}], wording)
    school.post("sms", {"to": "0244123456", "template": "fees", "values": {"pupil": name}})

    plain = "Renée O'Neil - GHS5 is due... " + "x" * 100
    assert service.sql("SELECT text, segments FROM messages") == [(plain, 1)] * 3
    secret = school.post("quote", {"template": "pin", "values": {"pin": "a`b"}}).json()
    assert secret["forced_by"] == ["’", "`"]


def test_only_texts_that_left_or_are_waiting_count_as_repeats(service, school, admin, twilio):
    cancelled = admin.do(preview(admin, school, CLEAN)).url.path
    again = preview(admin, school, CLEAN)
    assert "2 texts are waiting to go in another bulk send" in admin.read(again)
    admin.do(f"{cancelled}/cancel")
    assert "left out" not in admin.read(again)

    other = service.add_client("A clinic")
    other.bulk(["0244123457"], "Esi owes 5.")
    admin.do(again)
    service.start_sending()
    eventually(lambda: not service.sql("SELECT 1 FROM messages WHERE state = 'queued'"))
    longer = preview(admin, school, f"{CLEAN}0244123457,Esi,5\n")
    assert "2 texts have been sent already" in admin.read(longer)
    assert "Send 1 text, leaving out 2 rows" in admin.read(longer)
    assert "Send 3 texts" in admin.read(f"{longer}?repeats=send")


@on_sqlite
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


@on_sqlite
def test_only_what_was_shown_and_can_be_paid_for_is_sent(service, school, admin):
    service.run("template", "set", "fees", WORDING)
    service.give_credit(school, 2)
    address = preview(admin, school, CLEAN, template="fees")
    shown = hidden_fields(admin.get(address))

    service.run("template", "set", "fees", f"{WORDING} Me da wo ase, wɔfa. " + "x" * 50)
    assert "changed after you saw them" in problems_of(admin.post(address, shown))[0]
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
