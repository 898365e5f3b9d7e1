"""A stored row is damaged by hand, so that Nuntius raises whenever it handles one message."""

from tests.isolation import poison
from tests.isolation.channels import EVERY, Mail, OwnMail, Slack, Texts, Webhooks, WhatsApp, on
from tests.isolation.providers import address_of
from tests.standins.server import Reply
from tests.support.notifications import notify, outcomes
from tests.support.product import numbers
from tests.support.waiting import eventually

POISONED, *OTHERS = numbers(6)

READ_BEFORE_THE_CALL = {
    Texts: poison.of_waiting_text,
    Mail: poison.of_email_values,
    OwnMail: poison.of_email_values,
    Slack: poison.of_recipient_values,
    WhatsApp: poison.of_recipient_values,
    Webhooks: poison.of_event,
}


def until_one_is_set_aside(service):
    assert len(eventually(lambda: service.run("set-aside", "list"))) == 1
    assert service.http.get("/readyz").json()["set_aside"] == 1


@on(*EVERY)
def test_a_row_that_raises_before_its_call_is_set_aside_and_goes_once_it_is_mended(
    service, channel, school, resume_after
):
    provider = channel.provider
    if isinstance(channel, Mail | OwnMail):  # only a notification's e-mail is filled in so late
        provider.refuse("450 4.2.0 Later")
        notify(school, [{"email": address_of(POISONED)}], ["email"])
    else:
        provider.refuse(Reply(429))
        channel.send(school, [POISONED])
    service.start_sending()
    eventually(lambda: provider.asked)  # it now waits at the head of the channel's own lane
    service.stop_sending()
    provider.mend()
    mend = READ_BEFORE_THE_CALL[type(channel)](service)
    resume_after(minutes=1)

    channel.send(school, OTHERS)

    eventually(lambda: len(provider.taken) >= len(OTHERS))
    until_one_is_set_aside(service)
    assert sorted(provider.taken) == OTHERS

    mend()
    service.run("set-aside", "retry")
    assert channel.until_settled(school) == dict.fromkeys([POISONED, *OTHERS], "sent")
    assert sorted(provider.taken) == [POISONED, *OTHERS]
    assert service.run("set-aside", "list") == []


@on(*EVERY)
def test_a_row_that_raises_after_its_call_is_set_aside_and_no_message_goes_twice(
    service, channel, school, clinic, receiver, resume_after
):
    """Its answer is recorded together with the neighbour's, which must not be lost with it."""
    provider, is_event = channel.provider, isinstance(channel, Webhooks)
    if not is_event:
        school.listen(receiver, "notify.credit_out")
    others = OTHERS[: channel.in_flight]
    provider.hang()
    channel.send(school, [POISONED])
    service.start_sending()
    eventually(lambda: provider.hanging)
    mend = poison.of_event(service) if is_event else poison.of_endpoint(service)
    channel.send(clinic, others)
    eventually(lambda: len(provider.hanging) == 1 + len(others))

    provider.mend()

    assert channel.until_settled(clinic) == dict.fromkeys(others, "sent")
    until_one_is_set_aside(service)
    service.run("set-aside", "retry")  # too soon, as it is still damaged
    resume_after(seconds=2)
    until_one_is_set_aside(service)

    mend()
    service.run("set-aside", "retry")
    resume_after(seconds=2)
    if is_event:  # an event in doubt is sent again, and its receiver knows it by its ID
        eventually(lambda: not service.sql("SELECT 1 FROM outbox WHERE claim_token IS NOT NULL"))
        resume_after(seconds=10)
    outcome = "sent" if is_event else "unknown interrupted"
    assert channel.until_settled(school) == {POISONED: outcome}
    assert sorted(provider.asked) == [POISONED] * is_event + [POISONED, *others]


def test_a_notification_that_raises_as_it_is_begun_is_set_aside(service, receiver):
    school, clinic = service.add_client(), service.add_client("A clinic")
    school.listen(receiver, "notify.credit_out")
    mend = poison.of_endpoint(service)
    poisoned = notify(school, [POISONED], ["inbox"])
    other = notify(clinic, OTHERS, ["inbox"])

    assert outcomes(clinic, other) == {(person, "inbox"): "sent" for person in OTHERS}
    until_one_is_set_aside(service)

    mend()
    service.run("set-aside", "retry")
    assert outcomes(school, poisoned) == {(POISONED, "inbox"): "sent"}
