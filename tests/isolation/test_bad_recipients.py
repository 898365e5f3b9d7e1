"""A recipient who cannot be reached says nothing about the account, and delays nobody."""

import pytest

from tests.isolation.channels import (
    SHARED,
    Mail,
    OwnMail,
    Slack,
    Texts,
    Webhooks,
    WhatsApp,
    on,
    resting,
)
from tests.standins.server import Reply
from tests.standins.whatsapp import error
from tests.support.product import numbers
from tests.support.waiting import eventually

BAD, GOOD = numbers(6), numbers(3, start=100)  # more than a run of failures that rests an account

NO_COVERAGE = Reply(402, {"status": "error", "message": "Insufficient balance or invalid coverage"})
NO_MAILBOX = "550 5.1.1 No such user"
NO_ROUTE = {
    Texts: (NO_COVERAGE, "failed no_route"),
    Mail: (NO_MAILBOX, "failed refused"),
    OwnMail: (NO_MAILBOX, "failed refused"),
    Slack: (Reply(404, b"channel_not_found"), "failed refused"),
    WhatsApp: (error(400, 131026), "failed refused"),
}
LIKE_A_SICK_ACCOUNT = {
    Texts: Reply(403, {"status": "error", "message": "Forbidden"}),
    Mail: "451 4.3.0 Local error",
    OwnMail: "451 4.3.0 Local error",
    Slack: Reply(403, b"<html>Blocked</html>"),
    WhatsApp: error(400, 10),
    Webhooks: Reply(500),
}


@on(*NO_ROUTE)
def test_those_out_of_reach_fail_after_one_try_and_rest_nothing(service, channel, school, later):
    reply, failure = NO_ROUTE[type(channel)]
    channel.provider.refuse(reply, BAD)
    service.give_credit(school, 100)
    channel.send(school, BAD)
    service.start_sending()

    assert channel.until_settled(school) == dict.fromkeys(BAD, failure)
    assert sorted(channel.provider.asked) == BAD
    assert school.credit() == 100
    assert resting(service) == []


@on(*SHARED)
def test_only_those_out_of_reach_go_to_the_next_account_and_only_once(service, channel, school):
    reply, failure = NO_ROUTE[type(channel)]
    first, second = channel.provider, channel.connect_next()
    first.refuse(reply, BAD)
    second.refuse(NO_MAILBOX if channel.Provider is type(second) else _twilio(21408), BAD[:1])
    channel.send(school, BAD)
    service.start_sending()
    channel.until_settled(school)

    channel.send(school, GOOD)

    sent = dict.fromkeys(BAD[1:] + GOOD, "sent")
    assert channel.until_settled(school) == {BAD[0]: failure, **sent}
    assert (sorted(first.asked), sorted(second.asked)) == (BAD + GOOD, BAD)
    assert channel.account()["resting_since"] is None


def _twilio(code):
    return Reply(400, {"code": code, "message": "The region is not enabled", "status": 400})


@on(*LIKE_A_SICK_ACCOUNT)
def test_one_message_that_keeps_failing_is_no_evidence_against_its_account(
    service, channel, school, resume_after
):
    provider = channel.provider
    provider.refuse(LIKE_A_SICK_ACCOUNT[type(channel)], BAD)
    channel.send(school, BAD[:1])
    service.start_sending()
    eventually(lambda: provider.asked)
    service.stop_sending()

    channel.send(school, GOOD)
    resume_after(seconds=1.7)  # the first rest is over
    eventually(lambda: sorted(provider.taken) == GOOD)
    service.stop_sending()
    tries = provider.asked.count(BAD[0])
    resume_after(minutes=10)
    eventually(lambda: provider.asked.count(BAD[0]) > tries)
    service.stop_sending()

    assert channel.outcomes(school) == {BAD[0]: "queued", **dict.fromkeys(GOOD, "sent")}
    assert resting(service) == []


@pytest.mark.parametrize(
    ("kind", "reply"),
    [
        (WhatsApp, error(400, 131056)),
        (Slack, Reply(429, b"rate_limited", {"Retry-After": "60"})),
        (Mail, "452 4.2.2 The mailbox is full"),
    ],
    ids=["WhatsApp", "Slack", "Mail"],
)
def test_one_recipient_who_is_written_to_too_often_waits_alone(service, channel, school, reply):
    channel.provider.refuse(reply, BAD)
    channel.send(school, BAD[:1])
    service.start_sending()
    eventually(lambda: service.sql("SELECT 1 FROM outbox WHERE deferrals > 0"))

    channel.send(school, GOOD)

    expected = {BAD[0]: "queued", **dict.fromkeys(GOOD, "sent")}
    eventually(lambda: channel.outcomes(school) == expected)
    assert service.sql("SELECT name FROM provider_accounts WHERE slowed_at IS NOT NULL") == []
