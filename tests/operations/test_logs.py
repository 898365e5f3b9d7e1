"""What real processes write to their log."""

import json
import logging
from contextlib import contextmanager
from select import PIPE_BUF

from nuntius import clock, logs
from nuntius.sms import books
from tests.standins.slack import Slack
from tests.support import mail
from tests.support.mail import smtp  # noqa: F401
from tests.support.marks import on_sqlite
from tests.support.notifications import AMA, CONTENT, finished, notify
from tests.support.product import NUMBER, created, numbers
from tests.support.waiting import eventually

WORDS = "Your results are ready"


def writes_in(caplog):
    return [it.message for it in caplog.records if it.name == "nuntius.routine"]


def lines_in(caplog):
    """By their timestamps, as the manual says to read them."""
    lines = [json.loads(line) for write in writes_in(caplog) for line in write.split("\n")]
    return sorted(lines, key=lambda line: line["timestamp"])


def story(lines, public_id):
    """What searching the log for an ID finds."""
    found = [line for line in lines if public_id in line.values()]
    return [line.get("state") or line.get("status") or line["event"] for line in found]


def test_one_message_can_be_followed_on_any_channel(service, school, twilio, smtp, caplog):  # noqa: F811
    service.set("mail.from", "nuntius@example.com")
    traced = {"X-Correlation-Id": "order-42"}
    twilio.script("throttle")
    text = created(school.post("sms", {"to": NUMBER, "title": "A", "text": WORDS}, headers=traced))
    service.start_sending()
    eventually(lambda: "sent" in story(lines_in(caplog), text["public_id"]))
    service.report(twilio, twilio.received[0], "delivered")
    eventually(lambda: "delivered" in story(lines_in(caplog), text["public_id"]))
    email = mail.send(school)
    with Slack() as slack:
        to = [AMA | {"slack": slack.hook()}]
        notice = notify(school, to, ["sms", "slack"], headers={"X-Correlation-Id": "order-43"})
        finished(school, notice), mail.settled(school, email)
    school.request("GET", f"message/{NUMBER[1:]}", params={"to": NUMBER})
    service.http.get("/p/a-secret-tok")
    service.stop_sending()

    lines = lines_in(caplog)
    tried = ["handed_over", "hand_over_failed", "handed_over"]
    assert story(lines, text["public_id"]) == [201, *tried, "sent", "delivered"]
    assert story(lines, "order-42") == story(lines, text["public_id"])
    assert [it for it in story(lines, email["public_id"]) if it != 200] == [
        201,
        "handed_over",
        "sent",
    ]
    for channel in ("sms", "slack"):
        by_it = [line for line in lines if line.get("channel") == channel]
        assert story(by_it, "order-43") == ["queued", "handed_over", "sent"]
    assert (
        lines[0].items()
        >= {
            "path": "/v1/notify/sms",
            "server": school.server,
            "organisation": school.organisation,
        }.items()
    )
    private = [WORDS, CONTENT["slack"], NUMBER[-9:], mail.AMA, slack.hook(), "a-secret-tok"]
    assert [each for each in private if each in caplog.text] == []


def test_many_lines_share_writes_that_a_pipe_keeps_whole(caplog):
    caplog.set_level(logging.INFO, "nuntius")

    logs.routine("sent", clock.now(), *({"n": n, "to": "é" * (n % 7)} for n in range(500)))

    assert [line["n"] for line in lines_in(caplog)] == list(range(500))
    assert len(writes_in(caplog)) < 20
    assert max(len(f"{write}\n".encode()) for write in writes_in(caplog)) <= PIPE_BUF


@contextmanager
def holding_back(words, until):
    """Stall each thread that logs these words, as a busy machine might."""

    def stall(record):
        if words in record.getMessage():
            eventually(until)
        return True

    logging.getLogger("nuntius.routine").addFilter(stall)
    try:
        yield
    finally:
        logging.getLogger("nuntius.routine").removeFilter(stall)


def test_a_line_that_is_written_late_keeps_its_place_in_time(service, school, caplog):
    service.start_sending()
    with Slack() as slack, holding_back('"queued"', until=lambda: len(slack.posted) == 2):
        to = [{"slack": slack.hook("staff")}, {"slack": slack.hook("parents")}]
        finished(school, notify(school, to, ["slack"]))
        service.stop_sending()

    for delivery in (1, 2):
        its = [line for line in lines_in(caplog) if line.get("delivery") == delivery]
        assert story(its, "slack") == ["queued", "handed_over", "sent"]


def test_a_request_comes_before_what_it_began_however_slow_its_answer(
    service, school, twilio, caplog, monkeypatch
):
    respond = service.app.process_response

    def respond_once_it_is_sent(response):
        eventually(lambda: twilio.received)
        return respond(response)

    service.start_sending()
    with monkeypatch.context() as slowed:
        slowed.setattr(service.app, "process_response", respond_once_it_is_sent)
        text = school.text(WORDS)
    service.stop_sending()

    assert story(lines_in(caplog), text["public_id"]) == [201, "handed_over", "sent"]


@on_sqlite
def test_a_bulk_send_logs_by_the_turn_and_only_what_was_committed(
    service, school, twilio, caplog, monkeypatch
):
    send, stopped = school.bulk(numbers(60)), school.bulk(numbers(500))
    with monkeypatch.context() as broken:
        broken.setattr(books.Entries, "enter", None)
        assert school.cancel(stopped).status_code == 500
    school.cancel(stopped)
    service.start_sending()
    school.until(send, "finished")
    service.stop_sending()

    def counts(of, event):
        return [
            it["count"]
            for it in lines_in(caplog)
            if (it.get("id"), it["event"]) == (of["public_id"], event)
        ]

    assert counts(stopped, "state_changed") == [500]
    for event in ("handed_over", "state_changed"):
        assert sum(counts(send, event)) == 60
        assert max(counts(send, event)) > 1
    assert "msg_" not in caplog.text


def test_trouble_is_logged_as_json_with_its_ids_and_nothing_private(
    service, school, twilio, database
):
    service.serve()
    if database == "postgresql":
        service.spawn("worker")
    twilio.script("refuse", "drop")  # the refusal quotes the words
    school.until(school.text(WORDS), "failed")
    school.until(created(school.try_code()), "unknown")
    twilio.stop()
    school.text(WORDS)
    eventually(lambda: "account_rested" in service.process_log)
    twilio.start()

    service.sql("ALTER TABLE monthly_counts RENAME TO hidden")
    body = {"to": NUMBER, "title": "Results", "text": WORDS}
    failed = school.post("sms", body, headers={"X-Correlation-Id": "order-42"})
    service.sql("ALTER TABLE hidden RENAME TO monthly_counts")

    log = service.process_log
    [entry] = [it for it in map(json.loads, log.splitlines()) if it["event"] == "request_failed"]
    assert entry["request_id"] == failed.headers["X-Request-Id"]
    assert entry["correlation_id"] == "order-42"
    [answered] = [json.loads(it) for it in log.splitlines() if '"status":50' in it]
    assert (answered["event"], answered["request_id"]) == ("request", entry["request_id"])
    private = [WORDS, "482913", NUMBER[-9:], school.key, twilio.credentials["auth_token"]]
    assert [each for each in private if each in log] == []
