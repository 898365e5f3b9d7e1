"""What every route does alike: errors, limits, paging and its description."""

import json
import re

from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from nuntius.api.routing import ROUTES
from tests.support.marks import on_sqlite
from tests.support.product import NUMBER, errors_of, numbers

TEXT = {"to": NUMBER, "text": "Hello", "title": "A test"}


def test_a_body_that_is_not_a_json_object_is_a_422(school):
    bodies = [b"", b"{", b"[]", b"null", b"\xff\xfe{}", b'{"to": "\\ud800"}', b"[" * 50_000]

    for body in bodies:
        assert list(errors_of(school.request("POST", "sms", content=body))) == ["body"]
    with_a_mark = json.dumps(TEXT).encode("utf-8-sig")
    assert school.request("POST", "sms", content=with_a_mark).status_code == 201


@on_sqlite
def test_a_body_past_its_limit_is_a_413_with_or_without_a_length(service, school):
    service.serve()
    service.http.headers["Connection"] = "close"  # the server hangs up on a body it has not read
    padded = json.dumps(TEXT).encode().ljust(128 * 1024)

    for wrap in (bytes, lambda body: iter([body])):
        assert school.request("POST", "sms", content=wrap(padded)).status_code == 201
        too_large = school.request("POST", "sms", content=wrap(padded + b" "))
        assert (too_large.status_code, too_large.json()["code"]) == (413, "too_large")
        assert "128 KiB" in too_large.json()["detail"]


def test_unknown_routes_and_methods_are_problems_too(school):
    for method, path, status in [
        ("GET", "nothing", 404),
        ("PUT", "sms", 405),
        ("GET", "message/%00", 404),
    ]:
        answer = school.request(method, path)
        assert (answer.status_code, answer.json()["status"]) == (status, status)
        assert answer.headers["content-type"] == "application/problem+json"


def test_each_server_has_its_own_requests_a_minute(service, school):
    other = service.add_client("Another")
    service.set("api.requests_per_minute", 3)
    service.serve()  # two processes share the limit

    answers = [school.request("GET", "balance", headers={"Connection": "close"}) for _ in range(9)]

    assert [answer.status_code for answer in answers] == [200] * 3 + [429] * 6
    assert 1 <= int(answers[-1].headers["Retry-After"]) <= 60
    assert other.request("GET", "balance").status_code == 200


def test_the_rate_starts_afresh_each_minute(service, school, later):
    service.set("api.requests_per_minute", 1)
    assert [school.request("GET", "balance").status_code for _ in range(2)] == [200, 429]

    later(seconds=61)

    assert [school.request("GET", "balance").status_code for _ in range(2)] == [200, 429]


def test_lists_come_a_hundred_at_a_time(school):
    path = school.path_of(school.bulk(numbers(200))) + "/message"

    first = school.get(path)
    second = school.get(path, cursor=first["next_cursor"])

    assert [text["to"] for text in first["data"] + second["data"]] == numbers(200)
    assert second["next_cursor"] is None
    for query in ({"cursor": "1"}, {"cursor": "é"}, {"state": "lost"}, {"page": "2"}):
        assert list(errors_of(school.request("GET", path, params=query))) == list(query)


def test_a_correlation_id_is_kept_with_the_text(service, school):
    answer = school.post("sms", TEXT, headers={"X-Correlation-Id": "order-42"})

    assert answer.headers["X-Correlation-Id"] == "order-42"
    assert service.sql("SELECT correlation_id FROM messages") == [("order-42",)]
    assert school.try_text().headers["X-Correlation-Id"].startswith("req_")


def test_the_openapi_document_describes_every_route(service):
    document = service.http.get("/v1/openapi.json").json()
    schemas = document["components"]["schemas"]

    assert sum(map(len, document["paths"].values())) == len(ROUTES)
    assert set(re.findall(r'"#/components/schemas/([^"]+)"', json.dumps(document))) == set(schemas)
    assert schemas["TextRequest"]["additionalProperties"] is False
    assert {"public_id", "to", "segments", "paid_from"} <= set(schemas["Text"]["required"])
    page = service.http.get("/v1/docs").text
    assert all(path in page for path in document["paths"])
    assert "<p>A test key gets a 403" in page


odd_text = st.text(max_size=8) | st.sampled_from(["\x00", "{to}", "sign_in_code", NUMBER, "1e999"])
odd_values = st.recursive(
    st.none()
    | st.booleans()
    | st.integers()
    | st.floats(allow_nan=False, allow_infinity=False)
    | odd_text,
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(odd_text, inner, max_size=2),
    max_leaves=4,
)
GOOD_BODIES = {
    "sms": TEXT | {"template": None, "values": {}, "send_at": None, "reference": None},
    "quote": {"text": None, "template": "sign_in_code", "values": {}, "to": None},
    "batch": {
        "text": "{a}",
        "title": "A test",
        "values": {"a": "b"},
        "recipients": [{"to": NUMBER}],
    },
    "sender": {"name": "Odumase"},
    "/v1/organisation": {"name": "New", "country": None, "timezone": None},
    "/v1/webhook": {"url": "http://127.0.0.1/", "events": ["notify.credit_low"]},
}


@settings(
    derandomize=True,
    database=None,
    max_examples=200,
    deadline=None,
    suppress_health_check=list(HealthCheck),
)
@given(path=st.sampled_from(list(GOOD_BODIES)), data=st.data())
def test_no_input_gives_a_500(school, path, data):
    odd = data.draw(
        st.dictionaries(st.sampled_from(list(GOOD_BODIES[path])), odd_values, max_size=2)
    )

    assert school.post(path, GOOD_BODIES[path] | odd).status_code in (200, 201, 202, 422)
