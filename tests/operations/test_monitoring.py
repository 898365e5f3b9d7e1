from prometheus_client.parser import text_string_to_metric_families

from tests.support.product import numbers
from tests.support.waiting import eventually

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
    assert service.http.get("/readyz").json() == {"status": "not_sending", "sending": False}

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
