from nuntius.providers.mail import smtp as smtp_driver
from tests.standins.smtp import DROP
from tests.support.mail import (
    AMA,
    KOFI,
    addresses,
    as_options,
    connect,
    outcomes,
    read,
    send,
    settled,
)
from tests.support.marks import on_sqlite
from tests.support.service import kill
from tests.support.waiting import eventually


def test_a_refused_connection_moves_to_the_next_mailer(service, school, smtp, spare):
    connect(service, spare, "second")
    smtp.stop()

    assert outcomes(school, send(school, AMA, KOFI)) == [("sent", "second", None)] * 2

    assert spare.addresses == [AMA, KOFI]
    first, second = service.run("mailer", "list")
    assert (first["used_this_month"], second["used_this_month"]) == (0, 2)
    assert "refused" in first["last_error"]


def test_a_silence_after_the_final_dot_is_unknown_and_goes_nowhere_else(
    service, school, smtp, spare, monkeypatch
):
    monkeypatch.setattr(smtp_driver, "DOT_TIMEOUT", 0.3)
    connect(service, spare, "second")
    smtp.hold()

    email = send(school)

    assert outcomes(school, email) == [("unknown", "first", "no_answer")]
    assert read(school, email)["status"] == "partly_sent"
    assert service.sql("SELECT * FROM outbox") == []
    assert (eventually(lambda: smtp.addresses), spare.addresses) == ([AMA], [])


def test_only_those_not_reached_are_tried_again_and_after_a_day_they_fail(
    service, school, smtp, later
):
    connect(service, smtp, "first", "--in-flight", 1)
    smtp.script("RCPT", None, *(f"451 Busy, try {n}" for n in range(3)))
    email = send(school, AMA, KOFI)
    service.start_sending()

    for tried, hours in enumerate((23, 2)):
        eventually(lambda n=tried: f"try {n}" in str(read(school, email)["recipients"][1]))
        service.run("check")
        assert read(school, email)["status"] == "queued"
        later(hours=hours)

    assert outcomes(school, email) == [("sent", "first", None), ("failed", "first", "unreachable")]
    assert read(school, email)["status"] == "partly_sent"
    assert smtp.addresses == [AMA]


def test_a_crash_mid_send_repeats_nobody(service, school, smtp, later):
    connect(service, smtp, "first", "--in-flight", 6)  # two are kept for others
    email = send(school, *addresses(20))
    smtp.hold()
    sender = service.spawn_sender()
    eventually(lambda: len(smtp.received) == 4)

    kill(sender)
    smtp.release()
    later(seconds=5)  # past the dead process's lease

    interrupted, sent = ("unknown", "first", "interrupted"), ("sent", "first", None)
    assert outcomes(school, email) == [interrupted] * 4 + [sent] * 16
    assert smtp.addresses == addresses(20)
    assert len({each.client_port for each in smtp.received[4:]}) <= 4


def test_mailers_with_quota_left_go_first_and_with_none_mail_goes_anyway(
    service, school, smtp, spare, later
):
    connect(service, smtp, "first", "--monthly-quota", 2, "--month-starts-on", 31)
    connect(service, spare, "second", "--monthly-quota", 3)

    def mailers_for(count):
        return [mailer for _, mailer, _ in outcomes(school, send(school, *addresses(count)))]

    assert mailers_for(5) == ["first"] * 2 + ["second"] * 3
    assert mailers_for(1) == ["first"]
    service.stop_sending()
    later(days=32)
    assert [each["used_this_month"] for each in service.run("mailer", "list")] == [0, 0]


def test_waiting_mail_follows_the_chain_as_it_is_now(service, school, smtp, spare):
    connect(service, spare, "second", "--per-second", 50)
    email = send(school)
    service.run("mailer", "order", "second")
    assert outcomes(school, email) == [("sent", "second", None)]

    service.stop_sending()
    email = send(school, KOFI)
    service.run("mailer", "remove", "second")
    assert outcomes(school, email) == [("sent", "first", None)]
    assert (spare.addresses, smtp.addresses) == ([AMA], [KOFI])


def test_transactional_mail_does_not_wait_behind_an_announcement(service, school, smtp):
    connect(service, smtp, "first", "--in-flight", 1)
    announcement = send(school, *addresses(3), kind="announcement")
    send(school, AMA)

    settled(school, announcement)

    assert smtp.received[0].to == [AMA]


def test_with_no_mailer_it_fails_at_once_except_in_development(service, school, spare):
    service.reconfigure(mail_catcher_port=spare.port)
    email = send(school)
    assert email["status"] == "failed"
    assert email["recipients"][0]["reason"] == "no_mailer"

    service.reconfigure(env="development")

    assert outcomes(school, send(school, KOFI)) == [("sent", "local catcher", None)]
    assert spare.addresses == [KOFI]


def test_an_own_account_comes_first_and_never_falls_through(service, school, smtp, spare):
    own = ("own-smtp", "set", school.organisation)
    service.run(*own, *as_options(spare.settings), "--from", "office@odumase.example")
    no_product = service.add_server(school.organisation, "--organisation", school.organisation)

    for client in (school, no_product):
        assert outcomes(client, send(client)) == [("sent", "own account", None)]
    assert {each.sender for each in spare.received} == {"office@odumase.example"}
    assert "X-SES-CONFIGURATION-SET" not in spare.received[0].message

    spare.script("RCPT", DROP)
    email = send(school, KOFI)
    eventually(lambda: read(school, email)["recipients"][0]["reason"] == "unreachable")
    assert (read(school, email)["status"], smtp.addresses) == ("queued", [])

    service.run(*own, "--off")
    assert outcomes(school, send(school)) == [("sent", "first", None)]


@on_sqlite
def test_an_own_account_must_be_public_when_set_and_when_used(service, school, spare):
    own = ("own-smtp", "set", school.organisation, *as_options(spare.settings), "--from", AMA)
    service.run(*own)

    service.reconfigure(allow_private_urls=False)

    assert "private or reserved" in service.refusal(*own)
    assert "private or reserved" in service.refusal("own-smtp", "test", school.organisation)
    email = send(school)
    service.start_sending()
    eventually(lambda: "private or reserved" in str(read(school, email)))
    assert spare.received == []
