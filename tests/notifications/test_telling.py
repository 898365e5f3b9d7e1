"""One call, and what each person gets."""

from tests.support.notifications import AMA, EVENT, notify, on_both_databases, outcomes, put, read
from tests.support.waiting import eventually


@on_both_databases
def test_each_person_is_told_once_on_each_channel_that_reaches_them(
    service, school, twilio, smtp, receiver
):
    service.give_credit(school, 5)
    school.listen(receiver, "notify.notification_finished")
    put(school, "person/7", **AMA)
    put(school, f"wording/{EVENT}/sms", body="{name}, order {order} has left {organisation_name}.")
    put(school, f"wording/{EVENT}/email", subject="Order {order}", body="It is on its way.")
    to = [7, "7", {"email": "Kofi@Example.com", "values": {"order": 43}, "via": ["email", "inbox"]}]
    about = {"values": {"order": "42"}, "content": {}, "reference": "o-42", "correlation_id": "c-1"}

    sent = notify(school, to, ["email", "sms", "inbox"], **about)

    assert (sent["state"], sent["counts"]["queued"]) == ("queued", 5)
    assert outcomes(school, sent) == {
        ("7", "email"): "sent",
        ("7", "sms"): "sent",
        ("7", "inbox"): "sent",
        ("kofi@example.com", "email"): "sent",
        ("kofi@example.com", "inbox"): "skipped no_contact",
    }
    email, text, item, *_ = deliveries = read(school, sent)["deliveries"]
    assert [each["attempts"] for each in deliveries] == [1, 1, 1, 1, 0]
    assert school.get(f"message/{text['message']}")["text"] == (
        "Ama Owusu, order 42 has left Odumase Hill School."
    )
    assert (len(twilio.received), school.credit()) == (1, 4)
    assert school.get(f"email/{email['email']}")["subject"] == "Order 42"
    [kept] = school.get("person/7/inbox")["data"]
    assert (kept["id"], kept["kind"], kept["data"]) == (item["uid"], EVENT, {"order": "42"})
    assert service.sql("SELECT correlation_id FROM messages") == [("c-1",)]
    eventually(lambda: receiver.received)
