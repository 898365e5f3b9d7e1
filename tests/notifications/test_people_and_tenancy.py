"""People and their inboxes, and what keeps one's records from another."""

from tests.support.mail import AMA as ADDRESS
from tests.support.mail import outcomes as mail_outcomes
from tests.support.mail import send
from tests.support.marks import on_both_databases
from tests.support.notifications import (
    AMA,
    EVENT,
    finished,
    notify,
    outcomes,
    put,
    read,
)
from tests.support.product import errors_of
from tests.support.waiting import eventually, together


def test_a_person_keeps_what_is_left_out_and_loses_what_is_null(school):
    path = "person/auth0|ama@example.com"
    put(school, path, **AMA, locale="en_gh", muted=["sms"])

    changed = put(school, path, email=None, name=" ")

    assert (
        changed
        == school.get(path)
        == {
            "id": "auth0|ama@example.com",
            "name": None,
            "email": None,
            "phone": "+233244123456",
            "has_slack": False,
            "locale": "en-GH",
            "timezone": None,
            "muted": ["sms"],
            "muted_by_person": [],
        }
    )
    assert [school.delete(path).status_code for _ in range(2)] == [204, 404]


@on_both_databases
def test_an_inbox_is_read_marked_and_emptied_and_its_count_holds(school):
    data = {"nested": {"list": [1, None]}, "nul": "a\x00b"}
    put(school, "wording/worded/inbox", subject="Order {order}", body="Due {on}")
    values = {"order": 1, "on": {"$date": "2027-03-29"}}
    for fields in (
        {"content": {"inbox": data}},
        {"values": data},
        {"event": "worded", "values": values},
    ):
        finished(school, notify(school, ["7", "8"], ["inbox"], **fields))
    third, second, first = school.every("person/7/inbox")
    assert first["data"] == second["data"] == data
    day = "Monday, 29 March 2027"
    assert third["data"] == {"order": 1, "on": day, "subject": "Order 1", "body": f"Due {day}"}

    marks = together(*[lambda: school.post(f"person/7/inbox/{first['id']}/read").json()] * 3)

    assert len({each["read_at"] for each in marks} - {None}) == 1
    unread = school.get("person/7/inbox", unread="true")
    assert (unread["data"], unread["unread_count"]) == ([third, second], 2)
    assert school.delete(f"person/7/inbox/{second['id']}").status_code == 204
    assert school.post(f"person/8/inbox/{third['id']}/read").status_code == 404
    assert school.delete(f"person/8/inbox/{third['id']}").status_code == 404
    assert school.post("person/7/inbox/read-all").json() == {"marked": 1}
    assert [school.get(f"person/{n}/inbox")["unread_count"] for n in (7, 8, 9)] == [0, 3, 0]
    assert school.delete("person/8").status_code == 204
    assert school.every("person/8/inbox") == []


def test_no_product_or_organisation_reaches_anothers(service, school, smtp, spare):
    service.run("product", "add", "clinic", "--name", "Clinic", "--domain", "clinic.example")
    service.subscribe(school.organisation, "clinic")
    other_product = service.add_server(school.organisation, "--product", "clinic")
    own_server = service.add_server(school.organisation, "--organisation", school.organisation)
    sibling = school.acting_for(service.add_client("A sibling"))
    put(school, "person/7", **AMA)
    put(
        school, "channel/email", account=spare.settings | {"from_address": "office@odumase.example"}
    )
    put(school, "channel/slack", active=False)
    put(school, f"rule/{EVENT}/sms", enabled=False)
    put(school, f"wording/{EVENT}/sms", body="Ours")
    sent = finished(school, notify(school, ["7"], ["inbox", "email"]))
    [item] = school.every("person/7/inbox")

    for other in (other_product, own_server, sibling):
        for method, path in (
            *((method, "person/7") for method in ("GET", "DELETE")),
            *((method, f"wording/{EVENT}/sms") for method in ("GET", "DELETE")),
            ("POST", f"person/7/inbox/{item['id']}/read"),
            ("DELETE", f"person/7/inbox/{item['id']}"),
            ("GET", f"notification/{sent['public_id']}"),
        ):
            assert other.request(method, path).status_code == 404, path
        assert other.post("person/7/inbox/read-all").json() == {"marked": 0}
        assert [
            other.every(path) for path in ("person/7/inbox", "rule", "wording", "notification")
        ] == [[]] * 4
        assert {(it["active"], it["has_account"]) for it in other.every("channel")} == {
            (True, False)
        }
        put(other, "channel/email", account=None)
        assert list(outcomes(other, notify(other, ["7"], ["sms"])).values()) == [
            "skipped no_contact"
        ]

    assert school.every("person/7/inbox") == [item]
    assert mail_outcomes(other_product, send(other_product)) == [("sent", "first", None)]
    assert mail_outcomes(school, send(school)) == [("sent", "own account", None)]
    assert (spare.addresses, smtp.addresses) == ([ADDRESS] * 2, [ADDRESS])
    assert list(outcomes(own_server, notify(own_server, [AMA], ["email"])).values()) == [
        "failed no_sender"
    ]


def test_an_address_that_a_caller_gives_must_be_public(service, school, slack, whatsapp, spare):
    put(school, "person/7", **AMA, slack=slack.hook())
    service.reconfigure(allow_private_urls=False)
    smtp = spare.settings | {"from_address": ADDRESS}
    faults = {
        "slack": ("person/8", {"slack": slack.hook().replace("http:", "https:")}),
        "account.url": ("channel/slack", {"account": {"url": slack.hook()}}),
        "account.base_url": ("channel/whatsapp", {"account": whatsapp.account}),
        "account.host": ("channel/email", {"account": smtp}),
    }

    for place, (path, body) in faults.items():
        assert list(errors_of(school.request("PUT", path, json=body))) == [place]
    assert school.post("channel/email/test", {"account": smtp}).json()["works"] is False
    sent = notify(school, ["7"], ["slack", "whatsapp"])
    service.start_sending()
    eventually(lambda: all(each["attempts"] for each in read(school, sent)["deliveries"]))
    to_slack, to_whatsapp = read(school, sent)["deliveries"]
    # The one is that person's address, and the other is an account that can be mended.
    assert (to_slack["state"], to_slack["reason"]) == ("failed", "refused")
    assert to_whatsapp["state"] == "queued"
    assert "must start with https" in to_whatsapp["attempt_log"][0]["detail"]
    assert (slack.requests, whatsapp.sent) == (0, [])
