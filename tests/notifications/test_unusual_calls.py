"""Calls that are valid and unusual."""

from nuntius.notifications import inbox
from tests.support import mail
from tests.support.marks import on_both_databases
from tests.support.notifications import EVENT, notify, outcomes, put, try_notify
from tests.support.product import NUMBER, errors_of


def test_children_who_share_a_phone_are_each_told_of_and_a_repeat_is_not(school, twilio):
    put(school, f"wording/{EVENT}/sms", body="{name} was absent today.")
    to = [{"name": name, "phone": NUMBER} for name in ("Esi", "Kofi", "Kofi", "Esi")]

    outcomes(school, notify(school, to, ["sms"], content={}))

    assert sorted(sent.body for sent in twilio.received) == [
        "Esi was absent today.",
        "Kofi was absent today.",
    ]


def test_a_very_long_link_is_sent_whole(school, smtp):
    link = "https://" + "a" * 15_000 + ")" * 15_000
    put(school, f"wording/{EVENT}/email", subject="Shipped", body="See {link}")

    sent = notify(school, [{"email": mail.AMA}], ["email"], content={}, values={"link": link})

    assert outcomes(school, sent) == {(mail.AMA, "email"): "sent"}
    assert link in smtp.received[0].text


def test_a_dates_time_zone_is_checked_even_where_it_changes_nothing(school):
    values = {"day": {"$date": "2027-03-29", "timezone": "a/" * 900 + "b"}}

    assert list(errors_of(try_notify(school, ["7"], ["inbox"], values=values))) == ["values"]


@on_both_databases
def test_a_fault_in_one_delivery_fails_it_alone_and_undoes_it(school, monkeypatch):
    add = inbox.add

    def add_and_then_fail_for_one(owner, own_id, *item):
        add(owner, own_id, *item)
        assert own_id != "7"

    monkeypatch.setattr(inbox, "add", add_and_then_fail_for_one)

    assert outcomes(school, notify(school, ["7", "8"], ["inbox"])) == {
        ("7", "inbox"): "failed error",
        ("8", "inbox"): "sent",
    }
    assert [school.get(f"person/{each}/inbox")["unread_count"] for each in "78"] == [0, 1]
