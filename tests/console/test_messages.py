"""Did this parent get the text, and who paid?"""

import csv
import io
import re
from datetime import UTC, datetime, timedelta

import pytest

from nuntius.paging import PAGE_SIZE
from nuntius.providers.sms.log import NUMBERS
from nuntius.reporting import text_counts
from tests.support import mail
from tests.support.marks import on_sqlite
from tests.support.product import NUMBER, numbers
from tests.support.staff import problems_of, words_of
from tests.support.waiting import eventually, together


@pytest.fixture
def school(service):
    service.run("provider", "connect", "log", "--per-second", 1000)
    service.run("sender", "log", "Acme")
    service.run("product", "add", "school", "--name", "School", "--domain", "school.example")
    return service.add_client()


def listed(page):
    return re.findall(r'href="/console/message/(msg_\w+)"', page.text)


def counts(page):
    found = re.findall(r'>([\w ,]+) <span class="chip-count">(\d+)', page.text)
    return {label: int(count) for label, count in found}


def exported(admin, path, **query):
    return list(csv.DictReader(io.StringIO(admin.get(path, **query).content.decode("utf-8-sig"))))


def test_a_text_is_found_by_whatever_is_known_of_it(service, school, support):
    body = {"to": NUMBER, "text": "Hello", "title": "A test", "reference": "invoice-7"}
    traced = {"X-Correlation-Id": "trace-1"}
    wanted = school.post("sms", body, headers=traced).json()
    school.text(to="+233201234567")

    for stage in ("queued", "delivered"):
        school.until(wanted, stage)
        for term in ("024 412 3456", " +233244123456 ", "invoice-7", "trace-1"):
            found = support.do("messages", term=term)
            assert listed(found) == [wanted["public_id"]], (stage, term)
            assert term.strip().replace(" ", "") not in str(found.url)
        service.start_sending()
    assert "Text to +233244123456" in words_of(support.do("messages", term=wanted["public_id"]))
    for length in range(1, 50, 7):  # a sealed term's padding depends on its length
        assert "Nothing matches" in words_of(support.do("messages", term="x" * length))
    service.set("log.message_days", 90)
    assert "Texts are kept for 90 days." in support.read("messages")
    assert "E-mails are kept for 180 days." in support.read("emails")
    assert "Search again" in words_of(support.get("messages", q="damaged"))


def test_counts_lists_and_exports_agree_before_and_after_totals_are_stored(
    service, school, admin, later
):
    other = service.add_client("Another school")
    service.start_sending()
    fates = [NUMBERS[name] for name in ("refused", "undelivered", "unknown", "unreported")]
    bulk = school.bulk([*numbers(PAGE_SIZE + 5), *fates])
    eventually(lambda: school.read(bulk)["counts"].items() >= {"queued": 0, "sent": 1}.items())
    other.until(other.text("=1+1"), "delivered")
    service.stop_sending()
    school.cancel(school.text())
    later(days=2)
    admin.sign_in(admin.email)
    school.text()
    yesterday = datetime.now(UTC).date() - timedelta(days=1)
    rare = ("Waiting", "Sent", "Unknown", "Not delivered", "Failed", "Cancelled")
    expected = dict.fromkeys(rare, 1) | {"Logged, not sent": 106, "All": 112}

    def add_totals():
        with service.app.app_context():
            text_counts.add_those_settled()

    for _ in range(2):
        assert counts(admin.get("messages")) == expected
        assert counts(admin.get("messages", client=other.organisation)) == {
            "All": 1,
            "Logged, not sent": 1,
        }
        assert counts(admin.get("messages", since=yesterday)) == {"All": 1, "Waiting": 1}
        assert counts(admin.get("messages", until=yesterday))["All"] == 111
        for state in ("queued", "sent", "unknown", "undelivered", "failed", "cancelled"):
            [row] = exported(admin, "messages.csv", state=state, client=school.organisation)
            assert listed(admin.get("messages", state=state)) == [row["ID"]]
            assert row["State"] == state
        assert len({row["ID"] for row in exported(admin, "messages.csv")}) == 112
        assert "Texts in 30 days: 112 1 waiting" in admin.read("/console/")
        together(add_totals, add_totals)

    assert service.sql("SELECT sum(texts) FROM text_totals") == [(109,)]
    assert len(exported(admin, "messages.csv", batch=bulk["public_id"])) == 109
    [row] = exported(admin, "messages.csv", client=other.organisation)
    assert (row["Number"], row["Text"]) == (f"'{NUMBER}", "'=1+1")
    other.bulk(numbers(3))
    assert counts(admin.get("messages", since=yesterday))["Waiting"] == 4
    assert counts(admin.get("messages", client=other.organisation))["Waiting"] == 3
    assert len(listed(admin.get("messages", client=other.organisation))) == 4
    assert problems_of(admin.get("messages", since="2027-01-02", until="2027-01-01")) == [
        "To: It is before the first day."
    ]


@on_sqlite
def test_a_timeline_says_who_paid_and_what_came_back(service, school, support):
    service.subscribe(school.organisation, "school", texts_a_month=1)
    service.give_credit(school, 5)
    delivered, failed = school.text(), school.text(to=NUMBERS["refused"])
    code = school.try_code("482913").json()
    service.start_sending()

    def story(text, state):
        return support.read(f"message/{school.until(text, state)['public_id']}")

    assert "1 credit from School’s allowance" in story(delivered, "delivered")
    assert re.search(
        "Accepted.*Charged.*credit, leaving 4.*Handed over.*Failed: refused.*Given back.*making 5",
        story(failed, "failed"),
    )
    assert "The company pays" in story(code, "delivered")
    assert "482913" not in story(code, "delivered")


@on_sqlite
def test_support_resends_only_what_never_left(service, school, support, admin):
    service.start_sending()
    failed, unknown = (
        f"message/{school.until(school.text(to=NUMBERS[fate]), state)['public_id']}"
        for fate, state in (("refused", "failed"), ("unknown", "unknown"))
    )

    assert "Sent again by support@example.com" in words_of(support.do(failed))
    assert "sent again already" in problems_of(support.post(failed))[0]
    assert support.post(unknown, may_arrive_twice="y").status_code == 403
    assert "may arrive twice" in problems_of(admin.post(unknown))[0]
    admin.do(unknown, may_arrive_twice="y")
    assert service.sql("SELECT count(*) FROM messages WHERE kind = 'resend'") == [(2,)]


@on_sqlite
def test_only_an_admin_resends_the_words_of_a_cancelled_send(service, school, support, admin):
    service.run("provider", "connect", "log", "--per-second", 1, "--in-flight", 1)
    bulk = school.bulk([NUMBERS["refused"], *numbers(30)])
    service.start_sending()
    eventually(lambda: school.read(bulk)["counts"]["failed"])
    service.stop_sending()
    admin.do(f"bulk/{bulk['public_id']}/cancel")
    failed, *_, cancelled = school.every(f"{school.path_of(bulk)}/message")

    for text in (failed, cancelled):
        page = f"message/{text['public_id']}"
        assert "only an admin can resend them" in support.read(page)
        assert support.submit(page).status_code == 403
        assert "Sent again by admin@example.com" in words_of(admin.do(page))
    [(copy,)] = service.sql(
        f"SELECT public_id FROM messages WHERE resend_of = '{failed['public_id']}'"
    )
    service.start_sending()
    school.until({"public_id": copy}, "failed")
    assert support.submit(f"message/{copy}").status_code == 403
    for action in ("retry", "finish"):
        assert "only staff" in school.post(f"{school.path_of(bulk)}/{action}").json()["detail"]


@on_sqlite
def test_those_whom_a_send_missed_are_retried_once(service, school, admin):
    service.give_credit(school, 10)
    service.start_sending()
    bulk = school.bulk([NUMBER, NUMBERS["refused"], NUMBERS["undelivered"], NUMBERS["unknown"]])
    eventually(lambda: school.read(bulk)["counts"].items() >= {"queued": 0, "sent": 0}.items())
    service.stop_sending()
    address = f"bulk/{bulk['public_id']}"
    page = admin.get(address)
    assert "Finished, 2 missed 1 of 4 logged, not sent" in words_of(page)
    assert "Cost 3 credits Given back 1 credit" in words_of(page)
    assert "hx-trigger" not in page.text

    assert "0 of 2 handled" in words_of(admin.do(f"{address}/retry"))

    assert "Nobody is left" in problems_of(admin.submit(f"{address}/retry"))[0]
    assert school.credit() == 5
    assert "too late to cancel" in words_of(admin.do(f"{address}/cancel"))


def test_an_address_is_looked_for_among_emails(service, school, support):
    service.run("mailer", "connect", "log", "files")
    service.run("block", "add", mail.KOFI)
    email = mail.settled(school, mail.send(school, mail.AMA, mail.KOFI))

    found = support.do("messages", term=" Kofi@Example.com")

    assert counts(found) == {"All": 1, "Blocked": 1}
    assert "Term starts on Monday" in support.read(f"email/{email['public_id']}")
    assert [row["Address"] for row in exported(support, "emails.csv", state="logged")] == [mail.AMA]
    assert "E-mails in 30 days: 2" in support.read("/console/")


@on_sqlite
def test_a_waiting_email_shows_whose_attachment_is_whose(service, school, admin):
    service.run("mailer", "connect", "log", "log")
    card = {"filename": "Ama.pdf", "content_type": "application/pdf", "content": "JVBERg=="}
    tomorrow = (datetime.now(UTC) + timedelta(days=1)).isoformat()
    email = mail.send(school, {"email": mail.AMA, "attachments": [card]}, send_at=tomorrow)

    assert "scheduled time. With Ama.pdf" in admin.read(f"email/{email['public_id']}")
