"""What real processes write to their log."""

import json

from tests.support.product import NUMBER, created
from tests.support.waiting import eventually

WORDS = "Your results are ready"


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
    private = [WORDS, "482913", NUMBER[-9:], school.key, twilio.credentials["auth_token"]]
    assert [each for each in private if each in log] == []
