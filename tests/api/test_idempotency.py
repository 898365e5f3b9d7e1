from functools import partial

from nuntius.api.routing import ROUTES
from tests.support.product import NUMBER, created, errors_of, numbers
from tests.support.waiting import together


def test_a_repeat_gives_the_same_record_as_it_stands_now(service, school, twilio):
    service.give_credit(school, 5)
    first = school.try_text(key="one")
    service.start_sending()
    school.until(created(first), "sent")
    service.run("finished-text", school.server, "--off")

    reordered = {"title": "A test", "text": "Hello", "to": created(first)["to"]}
    repeat = school.post("sms", reordered, key='"one"')

    assert created(repeat) == created(first) | {"state": "sent", "waiting_for": None}
    assert (first.headers.get("Idempotent-Replayed"), repeat.headers["Idempotent-Replayed"]) == (
        None,
        "true",
    )
    assert (len(twilio.received), school.credit()) == (1, 4)


def test_a_repeat_keeps_the_first_status(service, school):
    service.give_credit(school, 1)
    accepted, refused = school.try_text(key="first"), school.try_text(key="second")
    school.cancel(created(accepted))

    assert created(school.try_text(key="first"))["reason"] == "cancelled"
    repeat = school.try_text(key="second")
    first, detail = refused.json(), repeat.json()["detail"]
    assert (repeat.status_code, repeat.json()) == (422, first | {"detail": detail})
    assert f"turned down at {first['created_at'][:19]}Z" in detail
    assert detail.endswith(f"Use a new key to send it. The reason then: {first['detail']}")
    assert repeat.headers["Idempotent-Replayed"] == "true"
    assert school.text(key="third")["paid_from"] == "credit"


def test_a_key_stands_for_one_request(school):
    assert list(errors_of(school.try_text(to="024", key="one"))) == ["to"]
    school.text(key="one")

    for other in (school.try_text("Other", key="one"), school.try_bulk(numbers(1), key="one")):
        assert list(errors_of(other)) == ["Idempotency-Key"]
    assert list(errors_of(school.try_text(key="k" * 256))) == ["Idempotency-Key"]
    assert len(school.every("message")) == 1


def test_keys_are_told_apart_by_server_and_organisation(service, school):
    twin = service.add_server(school.organisation, "--product", "school")
    callers = [school, twin, school.acting_for(service.add_client("A sibling"))]

    assert len({caller.text(key="same")["public_id"] for caller in callers}) == 3


def test_racing_repeats_make_one_record_and_one_charge(service, school):
    service.give_credit(school, 61)  # so that a second attempt would be turned down
    service.set("notify.codes_per_number_hour", 1)
    sends = [
        lambda: school.try_text(key="text"),
        lambda: school.try_bulk(numbers(60), key="bulk"),
        lambda: school.try_code(key="code"),
    ]

    for send in sends:
        answers = together(*[send] * 8)
        assert len({created(answer)["public_id"] for answer in answers}) == 1
        assert sum("Idempotent-Replayed" not in answer.headers for answer in answers) == 1
    assert (len(school.every("message")), school.credit()) == (62, 0)


def test_every_post_that_makes_something_takes_a_key():
    makers = [it for it in ROUTES if it.method == "POST" and it.answers.keys() & {201, 202}]

    assert len(makers) >= 11
    assert [each.path for each in makers if not each.idempotent] == []


def test_racing_repeats_make_one_of_everything_else(service, school, receiver):
    posts = {
        "/v1/organisation": ({"name": "Tema Clinic", "reference": "tema"}, 201),
        "/v1/webhook": ({"url": receiver.url, "events": ["message.changed"]}, 201),
        "opt-out": ({"channel": "sms", "to": NUMBER}, 201),
        "sender": ({"name": "Odumase"}, 202),
    }

    for path, (body, status) in posts.items():
        answers = together(*[partial(school.post, path, body, key=path)] * 4)
        assert {(each.status_code, each.text) for each in answers} == {(status, answers[0].text)}
        assert sum("Idempotent-Replayed" not in each.headers for each in answers) == 1
    counts = [len(school.every(path)) for path in ("/v1/organisation", "/v1/webhook", "opt-out")]
    assert counts == [2, 1, 1]


def test_a_late_repeat_undoes_nothing_and_gives_no_secret(service, school, receiver, later):
    wanted = {"url": receiver.url, "events": ["message.changed"]}
    add_webhook = partial(school.post, "/v1/webhook", wanted, key="webhook")
    opt_out = partial(school.post, "opt-out", {"channel": "sms", "to": NUMBER})
    webhook, entry = created(add_webhook()), created(opt_out(key="first"))
    assert [opt_out(key="second").status_code for _ in range(2)] == [200, 200]
    school.delete(f"opt-out/{entry['public_id']}")
    school.post("sender", {"name": "Odumase"}, key="name")
    school.post("sender", {"name": "Hill School"})

    later(hours=23)
    assert created(add_webhook()) == webhook
    lifted = opt_out(key="first")
    assert (lifted.status_code, school.every("opt-out")) == (409, [])
    assert entry["public_id"] in lifted.json()["detail"]
    assert school.post("sender", {"name": "Odumase"}, key="name").json()["name"] == "Hill School"

    later(hours=2)
    del webhook["secret"]
    assert created(add_webhook()) == webhook

    later(days=30)
    service.run("purge")
    assert service.sql("SELECT key FROM idempotency_keys") == [("webhook",)]
