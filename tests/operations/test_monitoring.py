import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import pytest
from prometheus_client.parser import text_string_to_metric_families
from sqlalchemy import event, text

from nuntius.database import db, run, transaction
from nuntius.reporting import readiness
from tests.support.notifications import put
from tests.support.product import numbers
from tests.support.waiting import PATIENCE, eventually

TOKEN = {"Authorization": "Bearer for-prometheus"}


def metrics(service):
    answer = service.http.get("/metrics", headers=TOKEN)
    return {
        (sample.name.removeprefix("nuntius_"), *sorted(sample.labels.values())): sample.value
        for family in text_string_to_metric_families(answer.text)
        for sample in family.samples
    }


def test_metrics_need_their_token(service, school):
    assert service.http.get("/metrics", headers={"Authorization": "Bearer "}).status_code == 401
    service.reconfigure(metrics_token="for-prometheus")

    for headers in ({}, school.headers):
        assert service.http.get("/metrics", headers=headers).status_code == 401


def test_any_process_tells_what_waits_and_what_another_has_sent(service, school, twilio):
    service.reconfigure(metrics_token="for-prometheus")
    twilio.script("refuse")
    school.bulk(numbers(3))
    school.text(send_at="2099-01-01T00:00:00Z")

    before = metrics(service)
    assert (before["waiting", "sms"], before["sending",]) == (3, 0)
    assert before["oldest_waiting_seconds", "sms"] > 0
    assert before["requests_total", "201", "api.send_batch"] >= 1
    assert service.http.get("/readyz").json() == {
        "status": "not_sending",
        "sending": False,
        "set_aside": 0,
    }

    sender = service.spawn_sender()
    eventually(lambda: twilio.requests == 3 and service.http.get("/readyz").json()["sending"])
    sender.terminate()
    sender.wait()

    after = metrics(service)
    added = {name: value - before.get(name, 0) for name, value in after.items()}
    assert ("waiting", "sms") not in after
    assert [added["texts_total", state, "twilio"] for state in ("sent", "failed")] == [2, 1]
    assert added["answer_seconds_count", "twilio"] == 3
    assert added["answer_seconds_bucket", "+Inf", "twilio"] == 3


def test_each_account_has_its_health_and_last_balance(service, school, arkesel):
    service.reconfigure(metrics_token="for-prometheus")
    service.run("mailer", "connect", "log", "files", "--monthly-quota", 3000)
    put(school, "channel/slack", account={"url": arkesel.url})
    service.run("check")
    service.run("provider", "pause", "arkesel")
    arkesel.balance = 0

    found = {name: value for name, value in metrics(service).items() if "account" in name[0]}

    assert 0 <= found.pop(("account_balance_age_seconds", "arkesel", "sms")) < PATIENCE
    assert {(name[0], *filter(None, name[1:])): value for name, value in found.items()} == {
        ("account_health", "arkesel", "paused", "sms"): 1,
        ("account_health", "files", "mail", "well"): 1,
        ("account_health", school.organisation, "school", "slack", "slack", "well"): 1,
        ("account_balance", "arkesel", "sms", "texts"): 1450,
        ("account_balance", "emails", "files", "mail"): 3000,
    }


# Each is a statement for every connection, by database. PostgreSQL has no limit on its size.
FAULTS = {
    ("sqlite", "disk_full"): "PRAGMA max_page_count = 1",
    ("sqlite", "read_only"): "PRAGMA query_only = ON",
    ("postgresql", "read_only"): "SET default_transaction_read_only = on",
}


@pytest.fixture
def readyz(service, monkeypatch):
    monkeypatch.setattr(readiness, "FRESH_FOR", 0)
    return lambda: service.http.get("/readyz")


@contextmanager
def on_every_connection(service, statement):
    def run_it(connection, *_):
        connection.execute(statement)

    with service.app.app_context():
        engine = db.engine
    event.listen(engine, "checkout", run_it)
    yield
    event.remove(engine, "checkout", run_it)
    engine.dispose()


@pytest.mark.parametrize(("database", "cause"), FAULTS)
def test_readiness_follows_whether_a_send_can_be_accepted(service, school, readyz, database, cause):
    assert readyz().status_code == 200

    with on_every_connection(service, FAULTS[database, cause]):
        eventually(lambda: school.try_text("x" * 1500).status_code == 503)
        answer = readyz()
        assert answer.status_code == 503
        assert answer.json().items() >= {"status": "not_accepting", "cause": cause}.items()
        assert answer.json()["sending"] is False
        assert service.http.get("/healthz").status_code == 200

    assert readyz().json() == {"status": "not_sending", "sending": False, "set_aside": 0}
    school.text()


def test_a_stuck_database_holds_up_one_probe_and_no_caller(service, readyz, database, monkeypatch):
    monkeypatch.setattr(readiness, "LONGEST_WAIT", 0.05)
    monkeypatch.setattr("nuntius.metrics.SAVED_EVERY", 0)

    with ThreadPoolExecutor(1) as caller, service.app.app_context(), transaction():
        if database == "postgresql":
            run(text("LOCK TABLE timed_runs, tallies"))
        causes = [caller.submit(readyz).result(PATIENCE).json()["cause"] for _ in range(10)]
        assert caller.submit(service.http.get, "/healthz").result(PATIENCE).status_code == 200
        probes = [each for each in threading.enumerate() if each.name == "readiness"]

    assert (causes, len(probes)) == (["slow"] * 10, 1)
    eventually(lambda: readyz().status_code == 200)
