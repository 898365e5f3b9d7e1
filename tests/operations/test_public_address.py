"""Until NUNTIUS_BASE_URL is set, nobody is sent an unsubscribe link that they cannot open."""

from tests.support import mail
from tests.support.marks import on_sqlite
from tests.support.waiting import eventually

pytestmark = on_sqlite

TROUBLE = "does not know its public address"


def connect_a_remote_mailer(service):
    """It is never called: the announcement fails first."""
    service.run("mailer", "connect", "smtp", "far", "--set", "host=mail.invalid")


def test_an_announcement_by_a_remote_mailer_fails_until_it_is_set(service, school, admin):
    service.reconfigure(base_url=None)
    connect_a_remote_mailer(service)

    announcement = mail.send(school, kind="announcement")

    assert mail.outcomes(school, announcement) == [("failed", None, "no_base_url")]
    assert TROUBLE in admin.read("/console/")
    service.reconfigure(base_url=service.url)
    assert TROUBLE not in admin.read("/console/")


def test_a_trial_with_a_mailer_on_this_machine_needs_none(service, school, smtp):
    service.reconfigure(base_url=None)

    assert mail.settled(school, mail.send(school, kind="announcement"))["status"] == "sent"
    assert smtp.addresses == [mail.AMA]


def test_a_trial_with_the_log_mailer_needs_none(service, school, admin):
    service.run("mailer", "connect", "log", "trial")
    service.reconfigure(base_url=None)

    assert mail.settled(school, mail.send(school, kind="announcement"))["status"] == "sent"
    assert TROUBLE not in admin.read("/console/")


def test_where_serve_listens_on_loopback_is_not_one(service, school):
    service.reconfigure(base_url=None)
    connect_a_remote_mailer(service)
    service.serve()

    assert service.http.get("/v1/openapi.json").json()["servers"] == [{"url": service.url}]
    announcement = mail.send(school, kind="announcement")
    eventually(lambda: mail.read(school, announcement)["status"] == "failed")
    assert mail.read(school, announcement)["recipients"][0]["reason"] == "no_base_url"
