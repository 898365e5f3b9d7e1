import json
from datetime import UTC, datetime, timedelta

import pytest

from nuntius.providers import http
from tests.standins.smtp import DROP
from tests.standins.sns import HOST, TOPIC, Sns, ses_event
from tests.support.mail import AMA, KOFI, outcomes, read, send, settled
from tests.support.marks import on_sqlite
from tests.support.waiting import eventually

HARD = {"bounceType": "Permanent", "bounceSubType": "General"}
SOFT = {"bounceType": "Transient", "bounceSubType": "MailboxFull"}


@pytest.fixture
def sns(service, monkeypatch):
    service.reconfigure(ses_topics=TOPIC)
    with Sns() as sns:
        monkeypatch.setattr(http, "new_client", sns.client)
        yield sns


def post(service, envelope):
    plain = {"Content-Type": "text/plain; charset=UTF-8"}
    response = service.http.post(
        "/v1/notify/report/ses", content=json.dumps(envelope), headers=plain
    )
    return response.status_code


def blocks(service):
    return {each["address"]: each["cause"] for each in service.run("block", "list")}


@pytest.mark.parametrize(("shape", "version"), [("eventType", "2"), ("notificationType", "1")])
def test_a_hard_bounce_stops_the_next_email_from_any_organisation(
    service, school, smtp, sns, shape, version
):
    other = service.add_client("Another School")
    email = settled(school, send(school))
    event = ses_event("Bounce", smtp.received[0].id, f"Ama <{AMA}>", shape=shape, **HARD)

    assert post(service, sns.signed(event, version=version, Subject="")) == 200

    assert outcomes(school, email) == [("bounced", "first", "bounced")]
    assert outcomes(other, send(other)) == [("blocked", None, "bounced")]
    assert len(smtp.received) == 1
    [block] = service.run("block", "list")
    assert (block["detail"], block["email"]) == ("smtp; 550 no such user", email["public_id"])
    post(service, sns.signed(ses_event("Delivery", smtp.received[0].id, AMA)))
    assert outcomes(school, email) == [("bounced", "first", "bounced")]
    assert sns.asked == [sns.certificate_url]


@on_sqlite
def test_what_cannot_be_believed_changes_nothing(service, sns):
    event = ses_event("Bounce", "0102", AMA, **HARD)
    long_ago = (datetime.now(UTC) - timedelta(days=30)).isoformat()
    elsewhere = [
        sns.certificate_url.replace(*change)
        for change in (
            (HOST, "sns.s3-us-west-2.amazonaws.com"),
            (HOST, f"{HOST}.example"),
            (HOST, f"{HOST}:8443"),
            ("https", "http"),
            (".pem", ".pem?x"),
        )
    ]
    forged = [
        sns.signed(event, TopicArn=TOPIC.replace("123456789012", "999999999999")),
        *(sns.signed(event, SigningCertURL=url) for url in elsewhere),
        sns.signed("Something else") | {"Message": json.dumps(event)},
        sns.signed(event) | {"Signature": "é"},
        sns.signed(event, Timestamp=long_ago),
        sns.signed(event, Timestamp="0000-01-01T00:00:00Z"),
        event,
        [],
    ]

    assert [post(service, each) for each in forged] == [403] * len(forged)
    assert blocks(service) == {}
    assert sns.asked == [sns.certificate_url]


def test_a_repeat_is_applied_once_even_under_another_id(service, sns):
    event = ses_event("Bounce", "0102", AMA, **HARD)
    envelope = sns.signed(event)
    post(service, envelope)
    service.run("block", "lift", AMA, "--reason", "mailbox_fixed")

    assert post(service, envelope) == post(service, sns.signed(event)) == 200

    assert blocks(service) == {}


@on_sqlite
def test_a_certificate_that_cannot_be_fetched_asks_sns_to_try_again(service, sns):
    envelope = sns.signed(ses_event("Complaint", "0102", AMA))
    sns.stop()
    assert (post(service, envelope), blocks(service)) == (503, {})

    sns.start()
    assert (post(service, envelope), blocks(service)) == (200, {AMA: "complained"})


@on_sqlite
def test_a_subscription_is_confirmed_at_the_topics_own_host_only(service, sns):
    url = f"https://{HOST}/?Action=ConfirmSubscription&Token=abc"

    def confirmation(kind, address):
        return post(service, sns.signed("Hello", Type=kind, Token="abc", SubscribeURL=address))

    assert confirmation("SubscriptionConfirmation", url.replace(HOST, "sns.example")) == 403
    assert confirmation("UnsubscribeConfirmation", url) == 200
    assert sns.asked == [sns.certificate_url]
    assert confirmation("SubscriptionConfirmation", url) == 200
    assert sns.asked == [sns.certificate_url, url]


def test_three_soft_bounces_in_a_week_block_and_a_lift_starts_again(service, sns, later):
    def bounce(*message_ids):
        for each in message_ids:
            assert post(service, sns.signed(ses_event("Bounce", each, AMA, **SOFT))) == 200
        return blocks(service)

    bounce("a")
    later(days=8)
    assert bounce("b", "c", "c") == {}
    assert bounce("d") == {AMA: "soft_bounces"}
    service.run("block", "lift", AMA, "--reason", "mailbox_fixed")
    assert bounce("e") == {}


@on_sqlite
def test_nothing_counts_against_an_address_that_is_not_at_fault(service, sns):
    harmless = [
        *(
            ses_event("Bounce", subtype, AMA, bounceType="Transient", bounceSubType=subtype)
            for subtype in ("MessageTooLarge", "ContentRejected", "AttachmentRejected")
        ),
        ses_event("Complaint", "a", AMA, complaintFeedbackType="not-spam"),
        "Successfully validated SNS topic for Amazon SES event publishing.",
        {"eventType": "Bounce", "mail": {"destination": []}, "bounce": {"bouncedRecipients": 7}},
    ]

    assert {post(service, sns.signed(each)) for each in harmless} == {200}
    assert service.run("block", "history") == []


@on_sqlite
def test_an_out_of_office_reply_counts_for_nothing(service, school, smtp, sns):
    def bounce(**explanation):
        email = settled(school, send(school))
        general = {"bounceType": "Transient", "bounceSubType": "General"}
        people = [{"emailAddress": AMA, **explanation}]
        event = ses_event("Bounce", smtp.received[-1].id, AMA, bouncedRecipients=people, **general)
        assert post(service, sns.signed(event)) == 200
        return outcomes(school, email)[0][2], blocks(service)

    assert [bounce() for _ in range(3)] == [(None, {})] * 3
    assert bounce(status="4.4.7") == bounce(diagnosticCode="smtp; 451") == ("soft_bounce", {})
    assert bounce(status="4.4.7") == ("soft_bounce", {AMA: "soft_bounces"})


@on_sqlite
def test_a_report_that_sns_held_back_for_days_is_still_applied(service, sns):
    published = (datetime.now(UTC) - timedelta(days=14)).isoformat()
    assert post(service, sns.signed(ses_event("Complaint", "a", AMA), Timestamp=published)) == 200
    assert blocks(service) == {AMA: "complained"}


def test_our_header_finds_a_recipient_whose_answer_was_lost(service, school, smtp, sns):
    smtp.script("DOT", DROP)
    email = send(school)
    assert outcomes(school, email) == [("unknown", "first", "no_answer")]

    post(service, sns.signed(ses_event("Delivery", "0102", AMA, record=email["public_id"])))

    assert outcomes(school, email) == [("sent", "first", None)]
    assert [day["recipients"] for day in school.get("usage/email")["days"]] == [1]


def test_a_report_that_overtakes_the_answer_is_still_applied(service, school, smtp, sns):
    smtp.hold()
    email = send(school)
    service.start_sending()
    [got] = eventually(lambda: smtp.received)

    post(service, sns.signed(ses_event("Bounce", got.id, KOFI, **HARD)))
    smtp.release()

    eventually(lambda: read(school, email)["recipients"][0]["state"] == "bounced")
    assert blocks(service) == {AMA: "bounced", KOFI: "bounced"}  # the first forwards to the second
