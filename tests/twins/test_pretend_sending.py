"""What a test key sends walks through its real states, and nothing leaves."""

import json
import re
from copy import copy

from nuntius.dispatch import pretend_reports
from nuntius.providers.pretend import BLOCKED_NUMBER
from nuntius.providers.sms.log import NUMBERS
from nuntius.reminders import scheduler
from tests.standins.slack import Slack
from tests.standins.whatsapp import WhatsApp
from tests.support import mail
from tests.support.appointments import HOUR, MINUTE, START, clinic, diary  # noqa: F401
from tests.support.fallback import NOT_NEEDED, comes_to, first_of
from tests.support.marks import on_sqlite
from tests.support.notifications import AMA, EVERY_CHANNEL, notify, outcomes, put, read
from tests.support.product import NUMBER, created
from tests.support.recipients import link_in
from tests.support.replies import send_all
from tests.support.staff import hidden_fields, signed_in
from tests.support.waiting import eventually, together


def test_each_number_and_address_has_its_fate_with_no_provider_connected(service, tester):
    files = set(service.data_dir.glob("[!.]*"))
    # Enough of them to rest a real account, and ahead of all the rest.
    stuck, *_ = (tester.text(to=NUMBERS[fate]) for fate in ["unreachable", "unknown"] * 6)
    texts = {fate: tester.text(to=to) for fate, to in NUMBERS.items() if fate != "unreachable"}
    texts |= {"blocked": tester.text(to=BLOCKED_NUMBER), "other": tester.text()}
    batch = tester.bulk([NUMBER, NUMBERS["refused"], NUMBERS["undelivered"]])
    names = ["ama", "bounce", "complaint", "soft-bounce", "refused", "unknown", "blocked"]
    email = mail.send(tester, *(f"{name}@example.com" for name in names))

    eventually(lambda: "bounced" in mail.outcomes(tester, email)[1])
    eventually(lambda: not service.sql("SELECT 1 FROM outbox WHERE lane <> 'sms'"))
    assert [(state, reason) for state, _, reason in mail.outcomes(tester, email)] == [
        ("sent", None),
        ("bounced", "bounced"),
        ("complained", "complained"),
        ("sent", "soft_bounce"),
        ("failed", "refused"),
        ("unknown", "no_answer"),
        ("blocked", "bounced"),
    ]
    counts = tester.until(batch, "finished")["counts"]
    assert (counts["delivered"], counts["failed"], counts["undelivered"]) == (1, 1, 1)
    tester.until(texts["other"], "delivered")
    assert {fate: (it["state"], it["reason"]) for fate, it in _as_they_stand(tester, texts)} == {
        "refused": ("failed", "refused"),
        "unknown": ("unknown", "no_answer"),
        "undelivered": ("undelivered", "not_delivered"),
        "expired": ("undelivered", "expired"),
        "failed": ("failed", "refused"),
        "unreported": ("sent", None),
        "blocked": ("failed", "blocked"),
        "other": ("delivered", None),
    }
    assert tester.read(stuck)["state"] == "queued"
    assert set(service.data_dir.glob("[!.]*")) == files
    assert service.sql("SELECT 1 FROM blocks UNION SELECT 1 FROM provider_accounts") == []


def _as_they_stand(tester, texts):
    return ((name, tester.read(text)) for name, text in texts.items())


def test_no_route_own_account_or_second_try_makes_it_leave(
    service, school, tester, twilio, smtp, spare
):
    service.run("route", "set", "GH", "twilio", "--client", school.organisation)
    service.run("number", "add", "twilio", "1945")
    with Slack() as slack, WhatsApp() as whatsapp:
        accounts = {
            "email": spare.settings | {"from_address": "office@school.example"},
            "slack": {"url": slack.url},
            "whatsapp": whatsapp.account,
        }
        for channel, account in accounts.items():
            put(school, f"channel/{channel}", account=account)
            assert put(tester, f"channel/{channel}", account=account)["report_url"] is None
            assert tester.post(f"channel/{channel}/test", {}).json()["works"]
        told = notify(tester, [AMA | {"id": "ama"}], EVERY_CHANNEL)
        refused, batch = tester.text(to=NUMBERS["refused"]), tester.bulk([NUMBERS["failed"]])
        tester.text(replies=True)
        send_all(service)
        assert signed_in(service).submit(f"message/{refused['public_id']}").status_code == 422
        created(tester.post(f"{tester.path_of(batch)}/retry"))
        live = school.text("The live one")
        send_all(service)

        assert {it["channel"]: it["state"] for it in read(tester, told)["deliveries"]} == {
            "email": "sent",
            "sms": "delivered",
            "whatsapp": "delivered",
            "slack": "sent",
            "inbox": "sent",
        }
        assert slack.posted == whatsapp.sent == smtp.received == spare.received == []
    assert [each.body for each in twilio.received] == [live["text"]]
    handed = service.sql("SELECT provider, sender FROM messages ORDER BY id")
    assert sorted(map(tuple, handed)) == [
        ("test key", "1945"),
        *[("test key", "Acme")] * 4,
        ("twilio", "Acme"),
    ]


def test_a_read_shows_secrets_that_are_stored_only_encrypted(service, school, tester):
    code = created(tester.try_code("482913"))
    assert "771234" not in school.read(created(school.try_code("771234")))["text"]
    content = {
        "sms": "PIN {pin}",
        "email": {"subject": "PIN {pin}", "body": "It is {pin}."},
        "whatsapp": {"template": "pin", "language": "en", "parameters": ["{pin}"]},
    }
    secret = {"values": {"pin": "90-51-77"}, "secret": ["pin"]}
    told = notify(tester, [AMA], list(content), content=content, **secret)
    send_all(service)

    def words():
        went = {it["channel"]: it for it in read(tester, told)["deliveries"]}
        return (
            tester.get(f"message/{went['sms']['message']}")["text"],
            tester.get(f"email/{went['email']['email']}")["words"],
            went["whatsapp"]["words"],
        )

    old = (service.data_dir / "secret_key").read_text()
    service.reconfigure(secret_key="a new key")
    assert words()[0::2] == ("PIN ••••••", None)
    service.reconfigure(old_secret_keys=old)
    service.run("reseal")
    service.reconfigure(old_secret_keys="")
    text, email, whatsapp = words()
    assert "482913" in code["text"] == tester.every("message")[-1]["text"]
    assert (text, whatsapp["parameters"]) == ("PIN 90-51-77", ["90-51-77"])
    assert (email["subject"], "It is 90-51-77." in email["text"]) == ("PIN 90-51-77", True)
    assert not re.search(r"\b482913\b|90-51-77", service.everything_stored())
    assert mail.read(school, mail.send(school))["words"] is None

    for address in (AMA["phone"], AMA["email"]):
        service.run("erase", address)
    assert words() == ("", None, None)
    assert service.sql("SELECT 1 FROM emails WHERE sealed_test_secrets IS NOT NULL") == []


@on_sqlite
def test_the_links_in_its_words_act_on_the_twin(service, school, tester):
    content = {"sms": "News {preferences_url}", "email": {"subject": "News", "body": "Hello."}}
    told = notify(tester, [AMA], list(content), content=content, kind="announcement")
    send_all(service)

    went = {it["channel"]: it for it in read(tester, told)["deliveries"]}
    text = tester.get(f"message/{went['sms']['message']}")["text"]
    email = tester.get(f"email/{went['email']['email']}")
    assert "Odumase Hill School" in service.http.get(link_in(text)).text
    way_out = re.search(r"http\S+/unsubscribe/\S+", email["words"]["text"])[0]
    service.http.post(way_out, data={"List-Unsubscribe": "One-Click"})
    assert [it["to"] for it in tester.every("opt-out")] == [AMA["email"]]
    assert school.every("opt-out") == []


@on_sqlite
def test_it_falls_back_from_one_channel_to_the_next(service, tester):
    out_of_reach = AMA | {"phone": NUMBERS["undelivered"]}
    via = ["whatsapp", "sms", "email"]
    first, last = first_of(tester, via), first_of(tester, via, to=[out_of_reach])
    service.start_sending()

    comes_to(tester, first, "delivered", NOT_NEEDED, NOT_NEEDED)
    comes_to(tester, last, *["undelivered not_delivered"] * 2, "sent")


@on_sqlite
def test_a_bounce_or_a_whatsapp_failure_comes_after_the_notification_has_finished(
    service, tester, receiver, monkeypatch, later
):
    monkeypatch.setattr(pretend_reports, "COMES_AFTER", HOUR)
    tester.listen(receiver, "notify.delivery_changed")
    lost = {"email": "bounce@example.com", "phone": NUMBERS["undelivered"]}
    told = notify(tester, [lost], ["email", "whatsapp"])
    assert set(outcomes(tester, told).values()) == {"sent"}

    later(hours=1)

    eventually(lambda: len(receiver.received) == 2)
    assert {json.loads(it.body)["data"]["state"] for it in receiver.received} == {"undelivered"}


def test_reminders_follow_the_tests_own_default_rules_and_the_live_wording(service, diary):  # noqa: F811
    live, tester = diary.product, service.with_test_key(diary.product)
    tested = copy(diary)
    tested.product = tester
    put(live, "wording/appointment_reminder/sms", body="Soon: {answer_url}")
    put(live, "product/rule/appointment_reminder/sms", offsets=[120])
    for each in (diary, tested):
        each.book()
    assert tested.read()["reminders"] == []
    put(tester, "product/rule/appointment_reminder/sms", offsets=[60])

    assert diary.queued_at(START - 2 * HOUR) == diary.queued_at(START - HOUR) == 1
    diary.send()
    assert tested.reminders() == ["delivered"]
    [reminder] = tester.every("message")
    page = service.http.get(link := link_in(reminder["text"], "a"))
    service.http.post(link, data=hidden_fields(page) | {"answer": "cancelled"})
    assert (tested.answer(), diary.answer()) == (("cancelled", "link"), None)
    put(tester, "rule/appointment_reminder/sms", offsets=[30])
    assert tester.get("rule/appointment_reminder/sms")["offsets"] == [30]


def test_the_pretend_balance_runs_out_and_only_the_tests_webhook_hears(
    service, school, tester, smtp, receiver
):
    service.set("mail.from", "Acme <hello@acme.example>")
    service.run("member", "add", school.organisation, "bursar@school.example", "--role", "billing")
    service.subscribe(school.organisation, "school", texts_a_month=50)
    send_all(service)
    invited, other = len(smtp.received), service.add_client("A clinic", "clinic")
    service.subscribe(school.organisation, "clinic")
    for each in (school, tester, service.with_test_key(other)):
        each.listen(receiver, "notify.credit_out", "notify.opted_out")
    assert tester.get("balance")["allowance"]["left"] == 50

    assert put(tester, "balance", credit=1) == {
        "charged": True,
        "allowance": {"included": 0, "used": 0, "left": 0},
        "credit": 1,
    }
    answers = together(*[tester.try_text] * 4)
    created(school.post("opt-out", {"channel": "sms", "to": NUMBER}))
    send_all(service)

    assert sorted(str(it.json()["reason"]) for it in answers) == ["None", *["no_credit"] * 3]
    heard = sorted((json.loads(it.body) for it in receiver.received), key=lambda it: it["type"])
    assert [(it["type"], it.get("test"), it["data"]["organisation"]) for it in heard] == [
        ("notify.credit_out", True, school.organisation),
        ("notify.opted_out", None, school.organisation),
    ]
    assert len(smtp.received) == invited
    assert tester.delete("balance").status_code == 204
    assert tester.get("balance") == school.get("balance") | {"credit": 1_000_000}


def test_live_notifications_are_begun_before_a_tests(service, school, tester):
    people = [str(n) for n in range(3)]
    for product in (tester, tester, school):
        notify(product, people, ["inbox"])
    send_all(service)

    whose = "SELECT organisation_id < 0 FROM inbox_items i JOIN inboxes ON inboxes.id = inbox_id"
    assert [bool(it) for (it,) in service.sql(f"{whose} ORDER BY i.id")] == [False] * 3 + [True] * 6


def test_live_reminders_are_queued_before_a_tests(service, diary, monkeypatch):  # noqa: F811
    monkeypatch.setattr(scheduler, "AT_ONCE", dict.fromkeys(scheduler.AT_ONCE, 1))
    tested = copy(diary)
    tested.product = service.with_test_key(diary.product)
    for each in (diary, tested):
        each.remind("sms", [60])
    for minutes, each in enumerate((tested, diary, tested)):
        each.book(f"a{minutes}", START + minutes * MINUTE)

    assert diary.queued_at(START - HOUR + 3 * MINUTE) == 3

    whose = "SELECT organisation_id < 0 FROM notifications WHERE event = 'appointment_reminder'"
    assert [bool(it) for (it,) in service.sql(f"{whose} ORDER BY id")] == [False, True, True]
