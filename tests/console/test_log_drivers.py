"""The `log` drivers give way to real ones, and no page says that they reached anyone."""

import re

import pytest

from nuntius.operations.lanes import KINDS
from nuntius.outbox import scheduler
from nuntius.providers.sms.log import NUMBERS
from nuntius.reporting import text_counts
from tests.standins import Arkesel, Twilio
from tests.standins.smtp import SmtpServer
from tests.support import mail
from tests.support.mail import school  # noqa: F401  (a fixture)
from tests.support.marks import on_sqlite
from tests.support.members import add_member
from tests.support.notifications import AMA, notify, read
from tests.support.product import numbers
from tests.support.sheets import upload
from tests.support.staff import words_of
from tests.support.waiting import eventually

OVERVIEW = "/console/"
CLAIMS_IT_LEFT = re.compile(
    r"\b(Delivered|Sent(?! by| from))\b|,(delivered|sent),|[1-9] of \d (delivered|sent)"
    "|reached the|took it"
)


@pytest.fixture(autouse=True)
def quick_start(service):
    service.run("provider", "connect", "log")
    service.run("sender", "log", "Acme")
    service.run("mailer", "connect", "log", "files")


def standing(service):
    return {it["driver"]: (it["role"], it["paused"]) for it in service.run("provider", "list")}


def test_the_first_real_provider_takes_over_and_texts_wait_for_its_name(service, school, admin):  # noqa: F811
    service.give_credit(school, 10)
    assert "Clients are paying for texts that reach nobody" in admin.read(OVERVIEW)
    before = school.text()
    with Arkesel() as arkesel, Twilio() as twilio:
        service.connect(arkesel, sender=None)
        service.start_sending()
        after = school.text()
        assert standing(service) == {"arkesel": ("sending", True), "log": (None, False)}
        assert "Arkesel needs a sender name" in admin.read(OVERVIEW)
        assert "Arkesel lacks a sender name" in words_of(admin.press("provider/arkesel/resume"))

        service.run("sender", "arkesel", "Odumase", "--client", school.organisation)
        assert standing(service)["arkesel"] == ("sending", True)
        service.run("sender", "arkesel", "Acme")
        for text in (before, after):
            school.until(text, "sent")
        service.connect(twilio)
        service.stop_sending()

    assert (len(arkesel.received), (service.data_dir / "texts.jsonl").exists()) == (2, False)
    assert standing(service) == {
        "arkesel": ("sending", False),
        "log": (None, False),
        "twilio": (None, False),
    }
    assert "Nothing needs a person" in admin.read(OVERVIEW)
    for role in ("use", "standby"):
        assert "log sends nothing" in service.refusal("provider", role, "log")
    service.reconfigure(env="development")
    assert "log sends nothing" in service.refusal("provider", "standby", "log")
    assert service.run("provider", "use", "log")["role"] == "sending"


def test_the_take_over_refunds_what_was_only_logged_once(service, school):  # noqa: F811
    service.give_credit(school, 10)
    service.start_sending()
    school.until(school.text("x" * 200), "delivered")
    school.until(school.text(to=NUMBERS["refused"]), "failed")
    service.stop_sending()
    school.text()
    credit = "SELECT credit FROM balances"
    assert service.sql(credit) == [(7,)]

    for driver in ("arkesel", "arkesel", "sailup"):
        service.run("provider", "connect", driver, "--set=api_key=k", "--set=webhook_secret=s")
        assert service.sql(credit) == [(9,)]


@on_sqlite
def test_a_pause_outlasts_the_take_over(service):
    service.run("provider", "pause", "log")
    with Arkesel() as arkesel:
        service.connect(arkesel)
    assert standing(service)["arkesel"] == ("sending", True)


@on_sqlite
def test_log_takes_no_email_beside_a_real_mailer_even_one_that_is_down(service, school, admin):  # noqa: F811
    with SmtpServer() as server:
        mail.connect(service, server, "real")
        server.stop()
        email = mail.send(school)
        service.start_sending()
        eventually(
            lambda: "The mailer real is not taking e-mail E-mail is waiting" in admin.read(OVERVIEW)
        )
        server.start()
        assert mail.outcomes(school, email) == [("sent", "real", None)]
        service.stop_sending()

    assert [each["in_use"] for each in service.run("mailer", "list")] == [False, True]
    assert "Not in use A real mailer is connected" in admin.read("channels")
    assert "written to files and reach nobody" in admin.read("mailer/real/remove")


def test_no_page_or_export_says_that_what_was_logged_reached_anyone(service, school, admin, later):  # noqa: F811
    service.give_credit(school, 10)
    service.start_sending()
    text, batch = school.until(school.text(), "delivered"), school.bulk(numbers(2))
    email = mail.settled(school, mail.send(school))
    told = notify(school, [AMA], ["sms", "email"])
    eventually(lambda: school.read(batch)["counts"]["delivered"] == 2)
    eventually(lambda: [it["reason"] for it in read(school, told)["deliveries"]] == ["logged"] * 2)
    service.stop_sending()
    pages = [
        *("messages", "messages?state=logged", "messages.csv", f"message/{text['public_id']}"),
        *("emails", "emails?state=logged", "emails.csv", f"email/{email['public_id']}"),
        *("bulk", f"bulk/{batch['public_id']}", f"messages?batch={batch['public_id']}"),
        f"notification/{told['public_id']}?state=logged",
        f"client/{school.organisation}/notifications/school",
    ]
    searched = words_of(admin.do("messages", term=AMA["phone"]))
    billed = add_member(service, school).read(f"texts/bulk/{batch['public_id']}")

    for said in (billed, searched, *map(admin.read, pages)):
        assert "logged" in said.lower()
        assert not CLAIMS_IT_LEFT.search(said), said

    for _ in ("as they settled", "from the stored totals"):
        overview = admin.read(OVERVIEW)
        assert ("Logged, not sent 4" in overview, "Logged, not sent 2" in overview) == (True, True)
        assert "Delivery rate: –" in overview
        assert "Nothing matches" in admin.read("messages", state="delivered")
        assert "Nothing matches" in admin.read("emails", state="sent")
        later(minutes=2)
        with service.app.app_context():
            text_counts.add_those_settled()


@pytest.mark.parametrize("lanes", [["sms"], ["sms", "sms-reports"]])
def test_a_logged_list_is_refunded_and_is_no_repeat(service, school, admin, lanes):  # noqa: F811
    listed = "phone,pupil,amount\n0244123456,Ama,450\n0201234567,Yaw,380\n"
    service.give_credit(school, 10)
    admin.do(upload(admin, school, listed).headers["location"])
    with service.app.app_context():
        for lane in lanes:  # with only the first, the log driver's reports are still to come
            scheduler.drain(lane, KINDS)

    with Arkesel() as arkesel:
        service.connect(arkesel)

    assert school.credit() == 10
    assert "Send 2 texts" in admin.read(upload(admin, school, listed).headers["location"])
