import io
import re

import pytest
from sqlalchemy.exc import IntegrityError

from tests.support import mail
from tests.support.appointments import MINUTE, START, clinic, diary  # noqa: F401  (fixtures)
from tests.support.marks import on_postgresql, on_sqlite
from tests.support.notifications import finished, notify, outcomes, put
from tests.support.product import NUMBER, created
from tests.support.staff import PASSWORD, problems_of, signed_in, words_of
from tests.support.waiting import eventually

OTHER = "+233200000001"
AMA = {"name": "Ama Owusu", "email": mail.AMA, "phone": NUMBER}
TRACES = ("Owusu", "ama@", "244123456", "biopsy")


@pytest.fixture
def written_to(service, school, twilio, smtp):
    """Ama, by every road, beside someone else."""
    service.give_credit(school, 1000)
    service.start_sending()
    school.until(school.text("Your biopsy result is ready", reference="Owusu"), "sent")
    service.report(twilio, twilio.received[0], "delivered")
    school.until(school.bulk([NUMBER, OTHER], "We are closed on Monday"), "finished")
    mail.settled(school, mail.send(school, {"email": mail.AMA, "name": "Owusu"}, body="biopsy"))
    mail.settled(school, mail.send(school, mail.AMA, mail.KOFI))
    put(school, "person/7", **AMA)
    content = {"sms": "biopsy", "email": {"subject": "biopsy", "body": "biopsy"}}
    values = {"values": {"test": "biopsy"}, "content": content}
    finished(school, notify(school, ["7"], ["sms", "email", "inbox"], **values))
    appointment = {"starts_at": "2099-01-01T09:00:00Z", "values": {"service_name": "biopsy"}}
    staff = [{"id": "12", "email": "nurse@example.com", "via": ["email", "inbox"]}]
    put(school, "appointment/1", customer=AMA, staff=staff, **appointment)
    eventually(lambda: not service.sql("SELECT 1 FROM outbox"))
    service.stop_sending()
    assert "nurse@example.com" in smtp.addresses


def test_no_trace_is_left_and_counts_and_money_are_kept(service, school, twilio, written_to):
    usage, credit, sent = school.get("usage"), school.credit(), len(twilio.received)
    waiting, email = school.text("biopsy"), mail.send(school, body="biopsy")

    erased = [service.run("erase", each) for each in ("024 412 3456", "Ama@Example.com")]

    assert [each["texts"] for each in erased] == [4, 0]
    stored = service.everything_stored()
    assert [trace for trace in TRACES if trace in stored] == []
    for file in service.data_dir.glob("nuntius.sqlite3*"):
        assert b"biopsy" not in file.read_bytes()
    assert (school.get("usage"), school.credit()) == (usage, credit)
    assert school.read(waiting)["reason"] == "cancelled"
    assert mail.settled(school, email)["status"] == "failed"
    assert len(twilio.received) == sent
    assert [(text["to"], text["text"]) for text in school.every("message") if text["to"]] == [
        (OTHER, "We are closed on Monday")
    ]
    assert [each["subject"] for each in school.every("email") if each["subject"]] == [
        "Term starts on Monday"
    ]
    assert "has been erased" in service.refusal("resend", waiting["public_id"])
    assert school.get("appointment/1")["status"] == "confirmed"
    with pytest.raises(IntegrityError, match="cannot change"):
        service.sql("UPDATE messages SET recipient = '', text = ''")


@on_sqlite
def test_a_text_in_flight_that_comes_back_is_not_sent_again(service, school, twilio):
    twilio.script("throttle")
    twilio.hold()
    service.start_sending()
    code = created(school.try_code())
    eventually(lambda: twilio.requests)

    service.run("erase", NUMBER)
    twilio.release()

    assert school.until(code, "failed")["reason"] == "cancelled"
    assert twilio.requests == 1


def test_a_block_still_holds_and_a_lifted_one_is_forgotten(service, school, twilio):
    for blocked in (NUMBER, OTHER):
        service.run("block", "add", blocked, "--note", "Mrs Owusu rang")
    service.run("block", "lift", OTHER, "--reason", "correction")

    for blocked in (NUMBER, OTHER):
        service.run("erase", blocked)

    assert "Owusu" not in (stored := service.everything_stored())
    assert OTHER not in stored
    service.start_sending()
    assert school.until(school.text(), "failed")["reason"] == "blocked"


@on_sqlite
def test_in_the_console_it_needs_the_password_and_a_clear_number(service, school):
    text, admin = school.text(), signed_in(service)
    wording = {"payer": f"{school.organisation}:school", "title": "Fees", "text": "Hello"}
    assert admin.post("bulk/new", wording, pasted="Phone\n024 412 3456").status_code == 303

    assert "mobile number" in words_of(admin.submit("erase", address="Ama"))
    choosing = str(admin.do("erase", address="0244123456").url)
    assert "244123456" not in choosing
    assert admin.submit(choosing, chosen="other", password="a guess").status_code == 422
    assert problems_of(admin.submit(choosing, password=PASSWORD)) == [
        "Who to erase: Choose at least one."
    ]
    assert school.read(text)["to"] == NUMBER

    assert "Erased: 1 text." in words_of(admin.do(choosing, chosen="other", password=PASSWORD))
    assert "412" not in str(service.sql("SELECT * FROM uploads"))
    assert admin.get(f"message/{text['public_id']}").status_code == 200


def test_erasing_one_child_leaves_a_sibling_on_the_same_number_whole(service, school, twilio, smtp):
    service.start_sending()
    for own_id, name in (("7", "Esi"), ("8", "Yaw")):
        put(school, f"person/{own_id}", name=name, phone=NUMBER, email=f"{own_id}@example.com")
        content = {"sms": name, "email": {"subject": name, "body": name}, "inbox": {"for": name}}
        finished(school, notify(school, [own_id], ["sms", "email", "inbox"], content=content))
        report = service.report(twilio, twilio.received[-1], "undelivered")
        assert report.is_success
        school.until(school.every("message")[0], "undelivered")
        school.until(service.run("resend", school.every("message")[0]["public_id"]), "sent")
    for own_id, name in (("1", "esi"), ("2", "Yaw"), ("3", "Kojo")):
        visit = {"starts_at": "2099-01-01T09:00:00Z", "customer": {"name": name, "phone": NUMBER}}
        put(school, f"appointment/{own_id}", **visit)
    school.until(school.text("Closed on Monday"), "sent")
    eventually(lambda: not service.sql("SELECT 1 FROM outbox"))
    service.stop_sending()

    def all_of_yaws():
        sent = [it for it in school.every("message") + school.every("email") if "Yaw" in str(it)]
        return [*sent, *map(school.get, ("person/8", "person/8/inbox", "appointment/2"))]

    before, stored = all_of_yaws(), service.everything_stored()
    refusal = service.refusal("erase", NUMBER)
    assert "3 people share" in refusal
    assert "Esi, ID 7, at Odumase Hill School (School)" in refusal
    assert "nothing was erased" in service.refusal("erase", NUMBER, "--only", "nobody")
    esi, kojo, yaw, other = service.run("erase", NUMBER, "--list")
    assert [(each["texts"], each["appointments"]) for each in (esi, kojo, yaw, other)] == [
        *((2, 1), (0, 1), (2, 1), (1, 0))
    ]
    assert service.everything_stored().count("Esi") == stored.count("Esi")
    admin = signed_in(service)
    page = admin.do("erase", address="024 412 3456")
    assert ("3 people share" in words_of(page), "checked" in page.text) == (True, False)

    admin.do(str(page.url), chosen=esi["key"], password=PASSWORD)

    assert not re.search(r"\besi\b|7@example", service.everything_stored(), re.IGNORECASE)
    assert (all_of_yaws(), len(before)) == (before, 6)
    assert service.run("erase", NUMBER, "--list") == [kojo, yaw, other]
    assert service.run("erase", NUMBER, "--only", kojo["key"])["appointments"] == 1
    assert service.run("erase", NUMBER, "--everyone")["texts"] == 3
    assert "244123456" not in service.everything_stored()


def test_at_a_terminal_the_command_names_who_would_go_and_asks(service, school):
    class Terminal(io.BytesIO):
        def isatty(self):
            return True

    for own_id, name in (("7", "Esi"), ("8", "Yaw")):
        put(school, f"person/{own_id}", name=name, phone=NUMBER)
    assert school.request("DELETE", "person/8").status_code == 204

    declined = service.attempt("erase", NUMBER, input=Terminal(b"\n"))

    assert (declined.exit_code, "Esi, ID 7" in declined.output) == (1, True)
    assert school.get("person/7")["phone"] == NUMBER
    assert service.attempt("erase", NUMBER, input=Terminal(b"y\n")).exit_code == 0
    assert school.request("GET", "person/7").status_code == 404


def test_an_id_given_with_another_number_is_someone_elses(service, school, twilio):
    put(school, "person/7", phone=OTHER, muted=["news"])
    finished(school, notify(school, ["7"], ["sms", "inbox"]))
    finished(school, notify(school, [{"id": "7", "phone": NUMBER}], ["sms"]))

    erased = service.run("erase", NUMBER)

    assert (erased["texts"], erased["notifications"], erased["people"]) == (1, 1, 0)
    assert school.get("person/7")["muted"] == ["news"]
    assert school.get("person/7/inbox")["unread_count"] == 1
    assert [text["to"] for text in school.every("message")] == ["", OTHER]


@on_sqlite
def test_someone_no_longer_stored_is_found_by_what_was_sent_to_them(service, school, twilio):
    service.set("notify.short_links", "true")
    put(school, "person/7", **AMA)
    words = "See https://clinic.example/biopsy or https://clinic.example/hours"
    finished(school, notify(school, ["7"], ["sms"], content={"sms": words}))
    shared = school.text("https://clinic.example/hours", OTHER)["text"]
    school.delete("person/7")

    service.run("erase", NUMBER)

    assert "biopsy" not in service.everything_stored()
    assert service.http.get(shared).status_code == 302


@on_sqlite
def test_what_waited_for_them_does_not_go_to_the_shared_slack_channel(service, school, receiver):
    put(school, "channel/slack", account={"url": receiver.url})
    waiting = notify(school, [AMA | {"slack": f"{receiver.url}/private"}], ["slack"])

    service.run("erase", NUMBER)

    assert outcomes(school, waiting) == {(None, "slack"): "cancelled cancelled"}
    assert receiver.received == []


@on_postgresql
def test_someone_told_a_great_many_times_can_be_erased(service, school):
    notify(school, [{"phone": NUMBER, "values": {"n": n}} for n in range(10_000)], [])

    assert service.run("erase", NUMBER)["notifications"] == 10_000


def test_a_reminder_that_went_only_to_staff_goes_with_its_patient(service, diary, twilio):  # noqa: F811
    diary.remind("inbox", [60])
    staff = [{"id": "12", "via": ["inbox"]}]
    diary.book(customer=AMA | {"via": ["sms"]}, staff=staff, values={"service_name": "biopsy"})
    assert diary.queued_at(START - 30 * MINUTE) == 1
    diary.send()

    service.run("erase", NUMBER)

    assert [trace for trace in TRACES if trace in service.everything_stored()] == []
