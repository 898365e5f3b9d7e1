"""The holder of an account's lease has its one bind. Tests and trials go by it."""

import threading

import pytest
from sqlalchemy import event
from sqlalchemy.exc import OperationalError

from nuntius.database import db
from nuntius.dispatch import sessions
from tests.standins import Twilio
from tests.support.backups import back_up  # noqa: F401  (a fixture)
from tests.support.marks import on_sqlite
from tests.support.product import numbers
from tests.support.service import kill
from tests.support.smpp import account
from tests.support.staff import problems_of, signed_in, words_of
from tests.support.trials import PHONE, tried
from tests.support.waiting import eventually


def is_up(service):
    return account(service)["link_up_since"]


def test_it_binds_with_nothing_to_send_and_unbinds_once_its_texts_are_answered(
    service, school, smsc
):
    service.start_sending()
    eventually(lambda: is_up(service))
    smsc.delay = 0.5
    text = school.text()
    eventually(lambda: smsc.submits)

    service.stop_sending()

    assert school.read(text)["state"] == "sent"
    assert (len(smsc.binds), smsc.unbinds) == (1, 1)
    eventually(lambda: not is_up(service))


def test_a_successor_binds_when_the_holder_dies_and_sends_nothing_twice(service, school, smsc):
    service.connect(smsc, "--set=window=2")
    holder = service.spawn_sender()
    eventually(lambda: smsc.bound)
    smsc.hold()
    school.bulk(numbers(12))
    eventually(lambda: smsc.held == 2)
    service.start_sending()

    kill(holder)
    smsc.release()

    eventually(lambda: not service.sql("SELECT 1 FROM messages WHERE state = 'queued'"))
    sent_to = [it.to for it in smsc.received]
    assert len(sent_to) == len(set(sent_to)) >= 8
    assert (len(smsc.binds), smsc.most_bound) == (2, 1)


def test_new_settings_take_a_new_bind_and_disconnecting_ends_it(service, school, smsc):
    smsc.one_bind_only, smsc.delay = True, 0.02
    school.bulk(numbers(60))
    service.start_sending()
    eventually(lambda: smsc.submits)

    service.run("provider", "connect", "smpp", "--set=system_type=VMA", "--set=window=20")

    eventually(lambda: len(smsc.received) == 60 and len(smsc.binds) == 2)
    assert [(it.system_type, it.status) for it in smsc.binds] == [("", 0), ("VMA", 0)]
    assert account(service)["in_flight"] == 27
    with Twilio() as twilio:
        service.connect(twilio)
        service.run("provider", "use", "twilio")
        service.run("provider", "disconnect", "smpp")
        eventually(lambda: smsc.unbinds == 2)
    eventually(lambda: not service.sql("SELECT 1 FROM leases WHERE lane = 'sms'"))
    assert service.sql("SELECT DISTINCT state FROM messages") == [("sent",)]


def test_a_failed_bind_rests_the_account_says_why_and_mends_itself(service, school, smsc):
    smsc.password = "changed"
    service.start_sending()
    eventually(lambda: account(service)["resting_since"])
    assert "the password is wrong" in signed_in(service).read("")

    with Twilio() as standby:
        service.connect(standby)
        service.run("provider", "standby", "twilio")
        school.until(school.text(), "sent")
        assert len(standby.received) == 1

        smsc.password = smsc.credentials["password"]
        eventually(lambda: not account(service)["resting_since"])
        school.until(school.text(), "sent")
        assert (len(standby.received), len(smsc.received)) == (1, 1)


def test_texts_do_not_wait_for_a_bind_that_is_never_answered(service, school, smsc):
    smsc.bind_status = None
    with Twilio() as standby:
        service.connect(standby)
        service.run("provider", "standby", "twilio")
        service.start_sending()

        school.until(school.text(), "sent")

        assert "taking a long time" in account(service)["last_error"]


def test_texts_do_not_wait_for_an_old_link_that_is_slow_to_close(service, school, smsc):
    smsc.hold()
    unanswered = school.text()
    with Twilio() as standby:
        service.connect(standby)
        service.run("provider", "standby", "twilio")
        service.start_sending()
        eventually(lambda: smsc.held)

        service.run("provider", "connect", "smpp", "--set=system_type=VMA")

        school.until(school.text(), "sent")
        assert (len(standby.received), smsc.held, len(smsc.binds)) == (1, 1, 1)
        smsc.release()
        school.until(unanswered, "sent")
        eventually(lambda: len(smsc.binds) == 2 and not account(service)["resting_since"])


@pytest.mark.parametrize("name", ["smpp link", "smpp inbox"])
def test_it_binds_even_if_a_thread_fails_to_start(service, school, smsc, monkeypatch, name):
    start, refused = threading.Thread.start, []

    def refuse_once(thread):
        if thread.name == name and not refused:
            refused.append(thread)
            raise RuntimeError("can't start new thread")
        start(thread)

    monkeypatch.setattr(threading.Thread, "start", refuse_once)
    service.start_sending()

    eventually(lambda: refused and is_up(service))
    school.until(school.text(), "sent")
    assert (len(smsc.binds), len(smsc.received)) == (1, 1)


def test_a_holder_that_loses_its_database_unbinds_until_it_is_back(
    service, school, smsc, monkeypatch
):
    def away(*_):
        raise OperationalError("", {}, Exception("The database is away."))

    monkeypatch.setattr(sessions, "ADRIFT_AFTER", 2)
    service.start_sending()
    eventually(lambda: is_up(service))
    with service.app.app_context():
        engine = db.engine

    event.listen(engine, "checkout", away)
    try:
        eventually(lambda: smsc.unbinds and not smsc.bound)
    finally:
        event.remove(engine, "checkout", away)

    eventually(lambda: smsc.bound)
    school.until(school.text(), "sent")


def test_a_restored_copy_binds_only_once_it_has_a_text_to_send(service, school, smsc, back_up):  # noqa: F811
    in_doubt, restore = school.text(), back_up()
    school.text("After the backup")
    restore()
    service.start_sending()

    school.until(in_doubt, "unknown")
    eventually(lambda: not service.sql("SELECT 1 FROM leases WHERE lane = 'sms'"))
    assert not smsc.binds
    assert "Down since the database was restored" in signed_in(service).read("channels")

    school.until(school.text(), "sent")
    service.stop_sending()
    service.start_sending()
    eventually(lambda: len(smsc.binds) == 2)


def test_a_connection_test_binds_only_if_the_link_is_not_up_already(service, smsc):
    smsc.one_bind_only = True
    [reply] = smsc.reply(PHONE, "Hello")

    assert service.run("provider", "test", "smpp")["works"]
    assert (len(smsc.binds), smsc.unbinds, reply.statuses) == (1, 1, [])

    service.start_sending()
    eventually(lambda: reply.statuses == [0] and is_up(service))
    assert service.run("provider", "test", "smpp")["works"]
    assert len(smsc.binds) == 2


def test_a_trial_goes_over_the_holders_link(service, smsc):
    smsc.one_bind_only, smsc.receipts_after = True, 0
    service.spawn_sender()
    eventually(lambda: is_up(service))

    trial = tried(service, "smpp", wait=30)

    assert (trial.failed, trial.skipped) == ([], ["balance", "signature", "look_up"])
    assert ([it.to for it in smsc.received], len(smsc.binds)) == ([PHONE], 1)
    assert PHONE[1:] not in service.everything_stored()


def test_a_trial_says_what_is_missing(service, smsc):
    trial = tried(service, "smpp")
    assert trial.failed == ["accepted"]
    assert "Start nuntius serve" in trial.said("accepted")

    smsc.bind_status = 0x0F
    assert "the system ID is wrong" in tried(service, "smpp").said("key")
    assert not smsc.submits

    smsc.bind_status = 0
    service.start_sending()
    eventually(lambda: is_up(service))
    trial = tried(service, "smpp")
    assert trial.failed == ["callback"]
    assert "set receipt_ids" in trial.said("callback")


@on_sqlite
def test_wrong_settings_are_refused_as_they_are_typed(service, smsc):
    for wrong, said in [
        ("--set=window=0", "window"),
        ("--set=port=2775x", "port"),
        ("--set=host=smpp://example.com", "host"),
        ("--set=security=ssl", "security"),
        ("--set=no_credit_statuses=401", "Give each status in hex"),
        ("--base-url=https://example.com", "among its settings"),
    ]:
        assert said in service.refusal("provider", "connect", "smpp", "--set=password=x", wrong)
    for moving in ("host=example.com", "port=1", "security=tls", "ca_file=theirs.pem"):
        assert "Type it again" in service.refusal("provider", "connect", "smpp", "--set", moving)


def test_an_operator_connects_an_smsc_in_the_console(service, make_smsc):
    smsc, admin = make_smsc(), signed_in(service)
    typed = {f"value_{name}": f"{value}" for name, value in smsc.credentials.items()}
    form = {"name": "mtn", "per_second": "50", **typed}

    def submitted(**changes):
        return admin.submit("providers/new/smpp", **form | changes)

    assert "password is wrong" in words_of(submitted(test="yes", value_password="wrong"))
    assert "It works" in words_of(submitted(test="yes"))
    assert len(problems_of(submitted(value_window="lots"))) == 1
    assert submitted(value_window=" 20 ").status_code == 303

    assert "Down, until a server or worker opens it" in admin.read("channels")
    service.start_sending()
    eventually(lambda: "Up since" in admin.read("channels"))
    assert smsc.password not in admin.get("provider/mtn").text
    service.stop_sending()
