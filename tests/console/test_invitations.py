import re

import pytest

from tests.standins.smtp import SmtpServer
from tests.support.mail import connect
from tests.support.marks import on_sqlite
from tests.support.members import Member, add_member
from tests.support.staff import PASSWORD, problems_of, words_of
from tests.support.waiting import eventually

NEW = "a password of his own"


@pytest.fixture
def smtp(service):
    with SmtpServer() as server:
        connect(service, server)
        service.set("mail.from", "no-reply@acme.example")
        service.start_sending()
        yield server
        service.stop_sending()


def link_sent_to(smtp, address):
    [letter] = eventually(lambda: smtp.received)
    assert letter.to == [address]
    return re.search(r"Choose a password: (\S+)", letter.text)[1]


def test_an_invitation_is_mailed(admin, stranger, smtp):
    page = admin.submit("staff/invite", email="kofi@example.com", password=PASSWORD)

    assert "on its way" in words_of(page)
    stranger.do(link_sent_to(smtp, "kofi@example.com"), password=NEW)
    assert stranger.get("clients").status_code == 200


def test_a_reset_link_works_once_and_ends_every_session(service, admin, stranger, smtp, caplog):
    addresses = ("nobody@example.com", admin.email)
    answers = {words_of(stranger.do("password", email=each)) for each in addresses}
    assert len(answers) == 1
    link = link_sent_to(smtp, admin.email)
    assert link.rpartition("/")[2] not in service.everything_stored() + caplog.text
    assert admin.get("clients").status_code == 200

    stranger.do(link, password=NEW)

    assert admin.get("clients").status_code == 303
    assert stranger.get("clients").status_code == 200
    assert stranger.get(link).status_code == 404


def test_a_reset_link_lasts_an_hour_and_is_sent_once_a_minute(admin, stranger, smtp, later):
    stranger.do("password", email=admin.email)
    assert "Too many tries" in problems_of(stranger.submit("password", email=admin.email))[0]
    link = link_sent_to(smtp, admin.email)

    later(hours=1, seconds=1)

    assert stranger.get(link).status_code == 404


def test_with_no_mailer_the_pages_say_what_to_do_instead(admin, stranger):
    page = admin.submit("staff/invite", email="kofi@example.com", password=PASSWORD)

    assert "No e-mail was sent. No mailer" in words_of(page)
    assert "ask an admin to invite you again" in stranger.read("password")


def test_a_members_password_goes_on_working_but_only_the_link_opens_the_console(
    service, school, admin, stranger
):
    bursar = add_member(service, school)
    refused = service.attempt("staff", "add", bursar.email, input=f"{NEW}\n")
    assert "nuntius staff invite" in refused.stderr

    page = admin.submit("staff/invite", email=bursar.email, role="admin", password=PASSWORD)

    assert "goes on working" in words_of(page)
    link = service.run("staff", "reset", bursar.email)["link"]
    assert bursar.get("texts").status_code == 200
    assert Member(service).sign_in(bursar.email).status_code == 303
    assert bursar.get("/console/clients").status_code == 403
    assert "invitation" in problems_of(stranger.sign_in(bursar.email))[0]
    assert "only admin" in service.refusal("staff", "remove", admin.email)

    stranger.do(link, password=PASSWORD)

    assert stranger.get("clients").status_code == 200
    assert bursar.get("/console/clients").status_code == 303
    assert Member(service).sign_in(bursar.email).status_code == 303


@on_sqlite
def test_a_members_second_step_is_kept_only_for_someone_who_knows_their_password(service, school):
    for email, chosen in (("ama@example.com", PASSWORD), ("kofi@example.com", NEW)):
        member = add_member(service, school, email=email)
        service.sql(
            "INSERT INTO second_factors SELECT id, '', 0, 0, '[]' FROM people WHERE email = :it",
            it=email,
        )
        member.do(service.run("staff", "invite", email)["link"], password=chosen)

    assert [each["second_factor"] for each in service.run("staff", "list")] == [True, False]
