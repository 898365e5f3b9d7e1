"""What staff see of each account's health and of what is set aside, and what they can do."""

import pytest

from tests.standins.smtp import SmtpServer
from tests.support import mail
from tests.support.marks import on_sqlite
from tests.support.staff import signed_in, words_of
from tests.support.waiting import eventually

pytestmark = on_sqlite
OVERVIEW = "/console/"


@pytest.fixture
def school(service):
    service.run("product", "add", "school", "--name", "School", "--domain", "school.example")
    return service.add_client()


def test_a_resting_mailer_shows_its_cause_and_can_be_tried_at_once(service, school, admin):
    with SmtpServer() as smtp:
        mail.connect(service, smtp)
        smtp.script("RCPT", "451 The queue is broken")
        service.start_sending()
        mail.send(school)
        eventually(lambda: "Resting" in admin.read("channels"))
        service.stop_sending()

    assert "451 The queue is broken" in admin.read("channels")
    assert "The mailer first is not taking e-mail" in admin.read(OVERVIEW)
    assert "Resting" not in words_of(admin.press("mailer/first/resume"))


def test_a_clients_own_resting_account_is_shown_with_its_client(service, school, admin):
    with SmtpServer() as own:
        settings = mail.as_options(own.settings)
        service.run("own-smtp", "set", school.organisation, *settings, "--from", mail.AMA)
    service.start_sending()
    mail.send(school)

    eventually(lambda: "E-mails for Odumase Hill School keep failing" in admin.read(OVERVIEW))
    assert "Odumase Hill School E-mail" in admin.read("channels")
    assert "Resting" in admin.read(f"client/{school.organisation}/notifications/school/channels")


def test_an_admin_retries_what_is_set_aside(service, school, twilio, admin):
    text = school.text()
    service.sql(
        "UPDATE outbox SET secret = :it", it=service.app.extensions["vault"].seal("damaged")
    )
    service.start_sending()
    eventually(lambda: "1 item is set aside" in admin.read(OVERVIEW))
    assert "It has not been sent" in admin.read("set-aside")
    assert "Set aside" in admin.read(f"message/{text['public_id']}")
    [row] = service.run("set-aside", "list")
    service.sql("UPDATE outbox SET secret = NULL")

    assert signed_in(service, "support").post("set-aside/retry").status_code == 403
    assert "1 item will be tried" in words_of(admin.press("set-aside/retry", row=row["id"]))
    assert "It has gone already" in words_of(admin.press("set-aside/retry", row=row["id"]))

    school.until(text, "sent")
    assert (len(twilio.received), "Nothing is set aside" in admin.read("set-aside")) == (1, True)
