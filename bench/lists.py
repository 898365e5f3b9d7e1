"""From uploading a list to the page that shows its cost. Times are the server's own."""

from datetime import date, timedelta
from functools import partial

from bench.harness import Figure, paying_client, seconds_for
from tests.support.product import numbers
from tests.support.sheets import upload, workbook
from tests.support.staff import problems_of, signed_in, words_of

ROWS, ROUNDS = 10_000, 3
HEADINGS = ["Phone number", "Pupil", "Amount", "Paid", "Due"]
WORDING = "Dear parent, {Pupil} owes {Amount} ({Paid} paid), due {Due}."
FIRST_TEXT = "Dear parent, Pupil 0 owes GHS 1,200.50 (0% paid), due 1 Feb 2027."
ACCOUNTING = '_-"GH₵"\\ * #,##0.00_-;\\-"GH₵"\\ * #,##0.00_-;_-"GH₵"\\ * "-"??_-;_-@_-'


def lists(installs):
    with installs.service() as service:
        admin = signed_in(service)
        post = partial(upload, admin, paying_client(service), text=WORDING)

        def preview(content):
            address = post(content).headers["location"]
            said = words_of(admin.get(address))
            assert f"Send {ROWS:,} texts" in said
            assert FIRST_TEXT in said
            return address

        def refusal(content):
            [problem] = problems_of(post(content))
            assert "10,000 rows" in problem

        took = {}
        for kind, content in {"CSV": _as_csv(), "formatted XLSX": _as_workbook(ROWS)}.items():
            took[kind] = seconds_for(partial(preview, content), ROUNDS)
            yield Figure(f"Uploading and previewing {kind}", took[kind], "s", at_most=3)
        choose = partial(admin.get, f"{preview(content)}?row=9000", {"HX-Request": "true"})
        yield Figure("Showing another row", 1000 * seconds_for(choose, ROUNDS), "ms", at_most=200)
        tenfold = seconds_for(partial(refusal, _as_workbook(10 * ROWS)), ROUNDS)
        ratio, note = tenfold / took["formatted XLSX"], f"refused in {tenfold:.2f} s"
        yield Figure("Ten times the rows, against that workbook", ratio, "x", at_most=12, note=note)


def _people(count):
    for n, to in enumerate(numbers(count)):
        due = date(2027, 2, 1) + timedelta(days=n % 90)
        yield int(to[4:]), f"Pupil {n}", 1200.5 + n / 3, n % 100 / 100, due


def _as_workbook(count):
    rows = (
        [(to, "000 000 0000"), pupil, (amount, ACCOUNTING), (paid, "0%"), (due, "d mmm yyyy")]
        for to, pupil, amount, paid, due in _people(count)
    )
    return workbook([HEADINGS, *rows])


def _as_csv():
    rows = (
        f'0{to},{pupil},"GH₵ {amount:,.2f}",{paid:.0%},{due.day} {due:%b %Y}'
        for to, pupil, amount, paid, due in _people(ROWS)
    )
    return "\n".join([",".join(HEADINGS), *rows]).encode()
