import base64
from datetime import UTC, datetime, timedelta

import pytest

from nuntius.dispatch import retries
from tests.standins.resend import API_KEY, LOST, Resend, error
from tests.support.mail import AMA, as_options, connect, outcomes, read, send, settled
from tests.support.marks import on_sqlite
from tests.support.service import kill
from tests.support.waiting import eventually

REPORTS = "/v1/notify/report/resend"
MOST_ASKED = len(retries.IN_DOUBT.waits) + 1


@pytest.fixture
def resend(service, spare, monkeypatch):
    """Resend first, and an SMTP server behind it."""
    monkeypatch.setattr(retries, "IN_DOUBT", retries.RetryPolicy((0,) * (MOST_ASKED - 1)))
    with Resend() as server:
        connect(service, server, "resend", "--per-second", 1000)
        connect(service, spare, "second")
        yield server
        server.release()
        service.stop_sending()


def test_after_a_lost_answer_it_is_asked_again_with_the_same_bytes(school, resend, spare):
    resend.script(LOST, error(500, "application_error"), error(429, "daily_quota_exceeded"))

    email = send(school, kind="announcement", reply_to="head@school.example")

    assert outcomes(school, email) == [("sent", "resend", None)]
    assert len(resend.requests) == 4
    assert len({(each.headers["Idempotency-Key"], each.body) for each in resend.requests}) == 1
    [letter] = resend.sent.values()
    assert letter["from"] == '"Odumase Hill School" <no-reply@notify.school.example>'
    assert (letter["to"], letter["reply_to"]) == ([AMA], "head@school.example")
    assert letter["headers"]["List-Unsubscribe"].strip("<>") in letter["text"]
    assert spare.received == []


def test_a_doubt_that_is_never_settled_is_unknown_and_goes_nowhere_else(school, resend, spare):
    resend.script(*[error(503, "application_error")] * MOST_ASKED)

    assert outcomes(school, send(school)) == [("unknown", "resend", "no_answer")]
    assert (len(resend.requests), spare.received) == (MOST_ASKED, [])


def test_a_doubt_does_not_outlive_its_mailer(service, school, resend, spare, monkeypatch, later):
    monkeypatch.setattr(retries, "IN_DOUBT", retries.RetryPolicy((60,)))
    resend.script(LOST)
    email = send(school)
    service.start_sending()
    eventually(lambda: read(school, email)["recipients"][0]["reason"] == "no_answer")

    service.run("mailer", "remove", "resend")
    later(minutes=1)

    assert outcomes(school, email) == [("unknown", "resend", "no_answer")]
    assert spare.received == []


def test_after_a_crash_it_is_asked_again_and_sends_one_copy(service, school, resend, later):
    email = send(school)
    resend.hold()
    sender = service.spawn_sender()
    eventually(lambda: resend.requests)

    kill(sender)
    resend.release()
    later(seconds=5)  # past the dead process's lease

    assert outcomes(school, email) == [("sent", "resend", None)]
    assert (len(resend.requests), len(resend.sent)) == (2, 1)


def test_a_refusal_is_handed_on_and_a_throttle_waited_out_if_alone(service, school, resend):
    resend.script(error(429, "monthly_quota_exceeded"))
    assert outcomes(school, send(school)) == [("sent", "second", None)]

    service.run("mailer", "remove", "second")
    resend.script(error(429, "rate_limit_exceeded"))
    assert outcomes(school, send(school)) == [("sent", "resend", None)]


def test_only_a_signed_and_fresh_complaint_blocks(service, school, resend):
    email = settled(school, send(school))
    [email_id] = resend.sent
    other_secret = "whsec_" + base64.b64encode(b"someone else's").decode()
    stale = datetime.now(UTC) - timedelta(minutes=6)

    for forgery in (
        resend.report(email_id, "email.complained", secret=other_secret),
        resend.report(email_id, "email.complained", at=stale),
        {"content": b"{}"},
    ):
        assert service.http.post(REPORTS, **forgery).status_code == 401
    assert service.run("block", "list") == []

    report = resend.report(email_id, "email.complained")
    assert service.http.post(REPORTS, **report).status_code == 200
    assert outcomes(school, email) == [("complained", "resend", "complained")]
    assert outcomes(school, send(school)) == [("blocked", None, "complained")]


def test_a_bounce_is_not_always_hard(service, school, resend):
    email = settled(school, send(school))
    [email_id] = resend.sent

    def bounce(kind):
        details = {"type": kind, "subType": "General", "message": "No such mailbox."}
        service.http.post(REPORTS, **resend.report(email_id, "email.bounced", bounce=details))
        return outcomes(school, email), [each["detail"] for each in service.run("block", "list")]

    assert bounce("Transient") == ([("sent", "resend", "soft_bounce")], [])
    assert bounce("Permanent") == ([("bounced", "resend", "bounced")], ["No such mailbox."])


@on_sqlite
def test_what_may_be_an_out_of_office_reply_never_blocks(service, school, resend):
    for said, blocked in (([None], []), (["smtp; 451 try later"], ["soft_bounces"])):
        for _ in range(3):
            settled(school, send(school))
            bounce = {"type": "Transient", "subType": "General", "diagnosticCode": said}
            report = resend.report([*resend.sent][-1], "email.bounced", bounce=bounce)
            service.http.post(REPORTS, **report)
        assert [each["cause"] for each in service.run("block", "list")] == blocked


@on_sqlite
def test_a_key_is_tested_as_typed_and_never_stored_in_the_clear(service, resend):
    assert service.run("mailer", "test", "resend", *as_options(resend.settings))["works"]
    refused = service.refusal("mailer", "test", "resend", "resend", "--set", "api_key=re_wrong")

    assert "HTTP 403: It is invalid_api_key." in refused
    assert service.run("mailer", "test", "resend", "resend")["works"]
    assert API_KEY not in service.everything_stored()


def test_a_letter_that_keeps_being_throttled_goes_by_the_next_mailer(school, resend):
    resend.script(*[error(429, "rate_limit_exceeded")] * 3)

    assert outcomes(school, send(school)) == [("sent", "second", None)]
    assert len(resend.requests) == 2


def test_a_letter_from_a_backup_is_not_offered_again(service, school, resend):
    email = send(school)

    service.run("restored", "--yes")

    assert outcomes(school, email) == [("unknown", "resend", "interrupted")]
    assert resend.requests == []
