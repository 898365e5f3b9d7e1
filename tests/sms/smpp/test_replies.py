"""Replies are stored once, whole, and before they are acknowledged."""

import pytest

from tests.support.product import NUMBER
from tests.support.staff import signed_in
from tests.support.waiting import eventually

OTHER = "+233201234567"


@pytest.fixture
def replying(service, smsc):
    service.start_sending()

    def reply(*arguments, **options):
        sent = smsc.reply(*arguments, **options)
        eventually(lambda: all(each.statuses == [0] for each in sent))

    return reply


def kept(service):
    return [(each["sender"], each["text"]) for each in reversed(service.run("replies"))]


def test_a_repeat_is_stored_once_but_a_change_of_mind_is_not_a_repeat(service, replying):
    for sender, words in [(NUMBER, "STOP"), (NUMBER, "STOP"), (OTHER, "STOP")]:
        replying(sender, words)
    replying(NUMBER, "START", in_payload=True)
    replying(NUMBER, "STOP")

    assert kept(service) == [(NUMBER, "STOP"), (OTHER, "STOP"), (NUMBER, "START"), (NUMBER, "STOP")]


def test_parts_are_joined_in_any_order_and_across_binds(service, smsc, replying):
    pieces = ("Yɛda ", "wo ase ", "🎉")
    replying(NUMBER, *pieces, ucs2=True, order=[3, 1, 3])
    replying(OTHER, "£5 {or} ", "€6", joined_by="sar")
    assert kept(service) == [(NUMBER, "Yɛda …🎉"), (OTHER, "£5 {or} €6")]

    smsc.cut()
    replying(NUMBER, *pieces, ucs2=True, order=[2, 1])
    replying(NUMBER, "Another ", "one", joined_by="udh16")

    assert [words for _, words in kept(service)] == ["Yɛda wo ase 🎉", "£5 {or} €6", "Another one"]


def test_a_reply_is_only_ever_text(service, school, smsc, replying):
    text = school.until(school.text(), "sent")

    replying(NUMBER, f"id:{smsc.submits[0].id} stat:DELIVRD <b>hi</b>")

    assert school.read(text)["state"] == "sent"
    page = signed_in(service).get("messages/replies")
    assert "stat:DELIVRD &lt;b&gt;hi&lt;/b&gt;" in page.text


def test_replies_are_erased_with_their_sender_and_purged_as_texts_are(
    service, smsc, replying, later
):
    replying(NUMBER, "My test was positive")
    national = smsc.deliver(b"It was positive", source_addr="0244123456", source_addr_ton=2)
    eventually(lambda: national.statuses == [0])
    replying(OTHER, "Thanks")
    service.stop_sending()

    service.run("erase", NUMBER, "--everyone")

    assert "positive" not in service.everything_stored()
    assert kept(service) == [(OTHER, "Thanks")]
    later(days=800)
    assert service.run("purge")["replies"] == 1
    assert kept(service) == []
