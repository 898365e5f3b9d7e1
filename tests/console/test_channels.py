"""Providers and mailers, what goes wrong with them, and who is told."""

import re

import pytest

from nuntius.reporting import alerts, spending
from tests.standins import Arkesel, Sailup, Twilio
from tests.standins.canned import Canned
from tests.standins.smtp import SmtpServer
from tests.standins.whatsapp import WhatsApp, error
from tests.support.mail import connect
from tests.support.marks import on_sqlite
from tests.support.notifications import AMA, finished, notify, put
from tests.support.product import numbers
from tests.support.staff import problems_of, words_of
from tests.support.waiting import eventually, together

OVERVIEW = "/console/"


def typed(values):
    return {f"value_{name}": value for name, value in values.items()}


def in_app(service, work):
    with service.app.app_context():
        work()


def roles(service):
    return {each["driver"]: each["role"] for each in service.run("provider", "list")}


@on_sqlite
def test_a_saved_secret_is_neither_shown_nor_sent_to_a_new_address(service, twilio, admin):
    kept = {"value_account_sid": twilio.credentials["account_sid"], "per_second": 5, "in_flight": 2}
    assert twilio.credentials["auth_token"] not in admin.get("provider/twilio").text
    assert "Pace 5/s" in words_of(admin.do("provider/twilio", kept, base_url=twilio.url))
    assert "Twilio: It answered. The balance is" in words_of(admin.press("provider/twilio/test"))

    with Twilio() as elsewhere:
        moved = admin.post("provider/twilio", kept, base_url=elsewhere.url, test="yes")

    assert problems_of(moved) == ["Auth token: Type it again, since the address has changed."]
    assert problems_of(admin.post("provider/twilio", kept, base_url="")) == problems_of(moved)
    admin.do("provider/twilio", kept, base_url="", value_auth_token="another")
    assert service.sql("SELECT base_url FROM provider_accounts") == [(None,)]


@on_sqlite
@pytest.mark.parametrize("kind", [Arkesel, Sailup, Twilio])
def test_a_failed_test_names_its_cause_and_is_a_trouble_until_one_passes(service, admin, kind):
    with kind() as provider:
        service.connect(provider)
        name, right = provider.driver, dict(provider.credentials)
        form = typed(right) | {"per_second": 5, "in_flight": 2, "test": "yes"}
        astray = admin.submit(f"provider/{name}", form, base_url=f"{provider.url}/elsewhere")
        assert "It does not work The provider's API was not found" in words_of(astray)
        assert "Needs a person" not in admin.read(OVERVIEW)

        provider.credentials |= {"api_key": "renewed", "auth_token": "renewed"}
        assert "The key was refused." in words_of(admin.press(f"provider/{name}/test"))
        trouble = f"{name.title()} is not taking texts Texts are waiting. The key was refused."
        assert trouble in admin.read(OVERVIEW)
        assert "The key was refused." in service.refusal("provider", "test", name)

        provider.credentials |= right
        assert "It works" in words_of(admin.submit(f"provider/{name}", form, base_url=provider.url))
        assert "Needs a person" not in admin.read(OVERVIEW)
        assert service.run("provider", "test", name)["works"]


@on_sqlite
def test_staff_are_told_at_once_of_a_fault_that_only_they_can_mend(service, school, admin):
    service.set("mail.from", "nuntius@example.com")
    with Canned() as sailup, SmtpServer() as ses:
        sailup.says(202, {"id": "1", "status": "pending_balance"})
        options = ("--set=api_key=k", "--set=webhook_secret=s", "--base-url", sailup.url)
        service.run("provider", "connect", "sailup", *options)
        service.run("sender", "sailup", "Acme")
        ses.script("DOT", "554 Message rejected: Email address is not verified.")
        connect(service, ses, "ses")
        service.run("mailer", "try", "ama@example.com")
        service.start_sending()
        school.until(school.text(), "unknown")
        eventually(lambda: "Email address is not verified" in admin.read(OVERVIEW))
        service.stop_sending()

    assert "Sailup is not taking texts" in admin.read(OVERVIEW)
    assert service.run("mailer", "list")[0]["resting_since"] is None


@on_sqlite
def test_roles_are_given_and_polling_stops_while_paused(service, school, twilio, admin):
    with Arkesel() as second:
        service.connect(second)
    admin.press("provider/arkesel/role", role="standby")
    assert roles(service) == {"twilio": "sending", "arkesel": "standby"}
    admin.press("provider/arkesel/role", role="sending")
    assert roles(service) == {"twilio": None, "arkesel": "sending"}

    def polling():
        return ["hx-trigger" in admin.get(page).text for page in (OVERVIEW, "channels")]

    assert polling() == [False, False]
    school.bulk(numbers(2))
    assert polling() == [True, True]
    admin.press("provider/arkesel/pause")
    assert polling() == [False, False]
    assert "The provider Arkesel is paused" in admin.read("bulk")
    admin.press("provider/arkesel/resume")
    assert polling() == [True, True]


def test_a_provider_is_not_made_sending_while_texts_would_fail_there(
    service, school, twilio, admin
):
    own_name = ("Odumase", "--client", school.organisation)
    service.run("sender", "twilio", *own_name)
    service.set("notify.sender_fallback", "false", school)
    other = service.add_client("Adenta Clinic")
    school.text()
    with Arkesel() as second:
        service.connect(second, sender=None)

    said = words_of(admin.press("provider/arkesel/role", role="sending"))
    assert "Arkesel lacks a sender name, so texts would fail" in said
    service.run("sender", "arkesel", "Adenta", "--client", other.organisation)
    assert "lacks the company’s sender name" in service.refusal("provider", "use", "arkesel")
    service.run("sender", "arkesel", "Acme")
    assert "for Odumase Hill School, whose texts" in service.refusal("provider", "use", "arkesel")
    assert roles(service) == {"twilio": "sending", "arkesel": None}
    service.run("sender", "arkesel", *own_name)
    assert service.run("provider", "use", "arkesel")["role"] == "sending"


@on_sqlite
def test_mailers_are_tested_added_ordered_and_removed(service, admin):
    limits = {"in_flight": 4, "month_starts_on": 1, "monthly_quota": "3,000"}
    with SmtpServer() as server:
        values = typed(server.settings) | limits | {"name": "main"}
        assert "It works" in words_of(admin.post("mailers/new/smtp", values, test="yes"))
        assert "No mailer is connected" in admin.read("channels")
        assert "1. main SMTP or SES 0 of 3,000" in words_of(admin.do("mailers/new/smtp", values))

    admin.do("mailer/main", values, value_username="ama", value_password="hunter2")
    assert "hunter2" not in admin.get("mailer/main").text
    assert problems_of(
        admin.post("mailer/main", values, value_username="ama", value_host="new")
    ) == ["Password: Type it again, since the address has changed."]
    assert "Another mailer" in problems_of(admin.post("mailers/new/log", limits, name="main"))[0]
    admin.do("mailers/new/log", limits, name="files")
    assert "1. files" in words_of(admin.press("mailer/files/earlier"))
    assert "1. main" in words_of(admin.do("mailer/files/remove"))


@on_sqlite
def test_the_overview_names_each_trouble(service, school, twilio, receiver, admin, later):
    school.listen(receiver, "message.changed")
    receiver.script(*[500] * 20)
    service.start_sending()
    school.until(school.bulk(numbers(5)), "finished")
    assert "Nothing needs a person" in admin.read(OVERVIEW)
    school.until(school.text(), "sent")
    twilio.always("bad_key")
    school.text()
    eventually(lambda: "Twilio is not taking texts" in admin.read(OVERVIEW) and receiver.received)
    service.stop_sending()
    school.post("sender", {"name": "Odumase"})

    later(minutes=20)

    said = admin.read(OVERVIEW)
    for trouble in ("No worker is alive", "reports have stopped", "webhook of A server is failing"):
        assert trouble in said
    assert "Register “Odumase” with Twilio" in said
    assert "Nobody is e-mailed about these" in said


@on_sqlite
def test_days_left_follow_the_falls_of_a_balance(service, twilio, admin, later):
    for amount in ("100", "80", "120", "40"):
        admin.sign_in(admin.email)
        admin.press("provider/twilio/test")
        service.sql("UPDATE provider_accounts SET balance = :amount", amount=amount)
        in_app(service, spending.note_balances)
        later(hours=16)

    admin.sign_in(admin.email)
    assert "Days left 0 At 50 USD a day" in admin.read("channels")
    assert "Twilio’s balance is low 40 USD left" in admin.read(OVERVIEW)


def test_each_new_trouble_is_mailed_once(service, school, twilio, later):
    service.run("mailer", "connect", "log", "files")
    service.set("mail.from", "nuntius@example.com")
    service.set("alerts.to", "ops@example.com")

    def subjects():
        together(*[lambda: in_app(service, alerts.send_new)] * 3)
        return [subject for (subject,) in service.sql("SELECT subject FROM emails ORDER BY id")]

    assert subjects() == []
    service.run("provider", "pause", "twilio")
    assert subjects() == subjects() == ["Nuntius: Twilio is paused"]
    school.post("sender", {"name": "Odumase"})
    assert subjects()[1:] == ["Nuntius: Register “Odumase” with Twilio"]

    service.run("provider", "resume", "twilio")
    later(hours=2)
    assert len(subjects()) == 2
    service.run("provider", "pause", "twilio")
    assert subjects()[2:] == ["Nuntius: Twilio is paused"]
    assert {to for (to,) in service.sql("SELECT address FROM email_recipients")} == {
        "ops@example.com"
    }


def test_a_clients_account_is_named_while_its_sends_keep_failing(service, school, admin):
    other = service.add_client("Adenta Clinic")
    trouble = (
        "WhatsApp messages for Odumase Hill School keep failing "
        "The message was refused. WhatsApp error 132015: Paused."
    )

    def send(client, *replies):
        meta.script(*replies)
        for _ in replies:
            finished(client, notify(client, [AMA], ["whatsapp"]))
        return admin.read(OVERVIEW)

    with WhatsApp() as meta:
        refused, taken = error(400, 132015, "Paused."), None
        for client in (school, other):
            put(client, "channel/whatsapp", account=meta.account)
        assert "keep failing" not in send(school, refused, refused, taken, refused, refused)
        assert "keep failing" not in send(other, refused)
        assert trouble in send(school, refused)
        assert trouble in send(other, taken)
        link = re.search(r'id="trouble-1" href="([^"]+)"', admin.get(OVERVIEW).text)[1]
        assert "Edit the account for WhatsApp" in admin.read(link)

        put(school, "channel/whatsapp", account=meta.account)
        assert "keep failing" not in admin.read(OVERVIEW)
        assert trouble in send(school, refused)
        assert "keep failing" not in send(school, taken)


@on_sqlite
def test_troubles_beyond_the_first_few_are_a_link_away(service, admin):
    service.run("provider", "connect", "log")
    service.run("sender", "log", "Acme")
    for n in range(10):
        client = service.run("organisation", "add", f"School {n}")["public_id"]
        admin.do("sender-names/new", client=client, name=f"School {n}", provider="asked")
    assert "Show 2 more" in admin.read(OVERVIEW)
    assert admin.read(OVERVIEW, troubles="all").count("asked for it") == 10
