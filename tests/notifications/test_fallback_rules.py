"""Rules for an appointment's fallback, by API, command and console, and what staff are told."""

import pytest

from tests.standins.whatsapp import error
from tests.support.fallback import NOT_NEEDED, STANDING_BY, comes_to, first_of, meta_says
from tests.support.marks import on_both_databases
from tests.support.notifications import put
from tests.support.product import errors_of
from tests.support.staff import admin, problems_of, words_of  # noqa: F401

EVENT = "appointment_reminder"
RULE = f"fallback/{EVENT}"


def holds_for(client):
    rule = client.get(RULE)
    return rule["source"], rule["mode"], rule["order"], rule["fallback_after"]


@on_both_databases
def test_an_organisations_own_rule_comes_before_its_products(service, school):
    other, clinic = service.add_client("Another School"), service.add_client("A Clinic", "clinic")
    service.run("fallback", "set", "school", EVENT, "whatsapp,", "sms", "--after", 15)
    put(school, RULE, mode="first", order=["email", "sms", "email"])

    assert holds_for(school) == ("organisation", "first", ["email", "sms"], None)
    assert holds_for(other) == ("product", "first", ["whatsapp", "sms"], 15)
    assert holds_for(clinic) == ("built_in", "all", [], None)
    assert school.get(RULE) in school.get("fallback")["data"]
    assert other.get(f"product/{RULE}") in service.run("fallback", "list", "school")

    assert [school.delete(RULE).status_code for _ in range(2)] == [204, 404]
    assert holds_for(school) == holds_for(other)
    service.run("fallback", "remove", "school", EVENT)
    assert holds_for(school) == holds_for(clinic)


@pytest.mark.parametrize(
    ("body", "place"),
    [
        ({"mode": "first"}, "order"),
        ({"mode": "first", "order": ["pigeon"]}, "order.0"),
        ({"mode": "all", "fallback_after": 5}, "fallback_after"),
    ],
)
def test_a_rule_that_could_do_nothing_is_refused(school, body, place):
    assert list(errors_of(school.request("PUT", RULE, json=body))) == [place]


def test_any_other_event_takes_its_mode_in_the_call(school):
    refused = school.request("PUT", "fallback/fees_due", json={"mode": "first", "order": ["sms"]})
    assert (refused.status_code, "give `mode` in the call" in refused.text) == (404, True)


def test_staff_set_and_remove_a_rule(school, admin):  # noqa: F811
    page = f"client/{school.organisation}/notifications/school/{RULE}"
    assert "Name the channels" in problems_of(admin.submit(page, mode="first"))[0]
    typed = {"mode": "first", "order": "whatsapp", "third": "sms"}
    assert "Minutes to wait" in problems_of(admin.submit(page, typed, fallback_after="soon"))[0]

    listed = words_of(admin.do(page, typed, fallback_after=" 90 "))

    assert "WhatsApp, or else Text Waits 1 hour 30 minutes for a report" in listed
    assert holds_for(school) == ("organisation", "first", ["whatsapp", "sms"], 90)
    for _ in range(2):
        admin.do(page, typed, remove="yes")
    assert holds_for(school)[0] == "built_in"
    assert all(said in admin.read("audit") for said in ("Fallback set", "Fallback removed"))


def test_the_page_says_why_each_channel_went_or_did_not(
    service,
    school,
    twilio,
    smtp,
    whatsapp,
    later,
    admin,  # noqa: F811
):
    sent = first_of(school, ["whatsapp", "sms", "email"], fallback_after=10)
    page = f"notification/{sent['public_id']}"
    comes_to(school, sent, "sent", STANDING_BY, STANDING_BY)
    assert "With no delivery reported, the next channel begins" in admin.read(page)

    later(minutes=10)
    comes_to(school, sent, "sent", "sent", STANDING_BY)
    meta_says(service, whatsapp, "failed")
    service.report(twilio, twilio.received[0], "delivered")
    comes_to(school, sent, "undelivered not_delivered", "delivered", NOT_NEEDED)

    said = admin.read(page)
    assert "No delivery was reported within 10 minutes" in said
    assert "Another channel succeeded." in said
    assert "missed" not in said + admin.read(f"client/{school.organisation}/notifications/school")


def test_a_failure_that_was_made_up_for_asks_for_no_retry(school, twilio, whatsapp, admin):  # noqa: F811
    whatsapp.script(error(400, 131026))
    sent = first_of(school, ["whatsapp", "sms"])
    comes_to(school, sent, "failed refused", "sent")
    assert "never left" not in admin.read(f"notification/{sent['public_id']}")
