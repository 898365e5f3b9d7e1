from nuntius.client.checks.emails import Action
from nuntius.mail import own_mail
from tests.support.mail import AMA, KOFI, as_options
from tests.support.marks import on_sqlite
from tests.support.waiting import eventually

RESET = "http://127.0.0.1:8000/reset/s3cret-t0ken?a=1&b=2"


def send_reset(service):
    with service.app.app_context():
        action = Action(label="Choose a password", url=RESET)
        return own_mail.send([AMA], "Your password", "Hello.", action, actor="a test").status


def test_low_credit_and_running_out_each_tell_those_who_can_buy_once(service, smtp, spare):
    school = service.add_client("Hill *Top* [School](https://school.example)")
    service.set("mail.from", "Acme <billing@acme.example>")
    service.run("own-smtp", "set", school.organisation, *as_options(spare.settings), "--from", AMA)
    for address, role in ((AMA, "owner"), (KOFI, "billing"), ("esi@example.com", "viewer")):
        service.run("member", "add", school.organisation, address, "--role", role)
    service.set("notify.credit_low", 3)
    service.give_credit(school, 3)

    assert [school.try_text().status_code for _ in range(5)] == [201] * 3 + [422] * 2

    service.start_sending()
    eventually(lambda: len(smtp.received) == 4 and not service.sql("SELECT * FROM outbox"))
    low, out = sorted(
        (each for each in smtp.received if each.to == [AMA]),
        key=lambda each: "run out" in each.message["Subject"],
    )
    assert (smtp.addresses, spare.addresses) == ([AMA, AMA, KOFI, KOFI], [])
    assert low.message["From"] == "Acme <billing@acme.example>"
    assert "Hill *Top* [School](https://school.example) has 2 credits left" in low.text
    assert "has 0 credits left" in out.text


def test_a_secret_link_arrives_and_is_never_stored_or_logged(service, smtp, later, caplog):
    service.set("mail.from", "no-reply@acme.example")
    smtp.script("DOT", f"451 Listed: {RESET}")

    assert send_reset(service) == "queued"

    service.start_sending()
    eventually(lambda: "451 Listed" in service.everything_stored())
    assert "s3cret" not in service.everything_stored()
    later(minutes=1)
    [got] = eventually(lambda: smtp.received)
    assert f"Choose a password: {RESET}" in got.text
    assert f'href="{RESET.replace("&", "&amp;")}"' in got.html
    assert "account_rested" in caplog.text
    assert "s3cret" not in caplog.text


def test_own_mail_that_cannot_go_is_kept_with_the_reason(service):
    assert "No mailer" in service.refusal("mailer", "try", AMA)
    service.run("mailer", "connect", "log", "files")
    assert "mail.from" in service.refusal("mailer", "try", AMA)

    assert send_reset(service) == "failed"

    assert [each["reason"] for each in service.run("emails")] == ["no_sender"]


@on_sqlite
def test_the_log_mailer_writes_a_file_for_each_letter(service):
    service.run("mailer", "connect", "log", "files")
    service.set("mail.from", "no-reply@acme.example")

    service.run("mailer", "try", AMA)
    service.start_sending()

    [file] = eventually(lambda: list(service.data_dir.glob("mail/*.eml")))
    assert b"\r\nTo: ama@example.com\r\n" in file.read_bytes()
