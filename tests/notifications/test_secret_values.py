"""Values that only their recipient may see."""

from html import escape

import pytest

from tests.standins.resend import Resend
from tests.standins.whatsapp import error, signed
from tests.support import mail
from tests.support.marks import on_both_databases
from tests.support.notifications import (
    AMA,
    EVENT,
    EVERY_CHANNEL,
    finished,
    notify,
    outcomes,
    put,
    read,
    try_notify,
)
from tests.support.product import errors_of, numbers
from tests.support.staff import signed_in
from tests.support.waiting import eventually

PIN, LINK = "731942", "https://school.example/r?key=quokka&term=1"
BLANK = "••••••"
WORDS = "PIN {pin} for {pupil} at {link}"
CONTENT = {
    "email": {"subject": "PIN {pin}", "body": '<p>PIN {pin} <a href="{link}">here</a></p>'},
    "whatsapp": {"template": "results", "language": "en", "tokens": ["pin"]},
    **dict.fromkeys(["sms", "slack"], WORDS),
}
SECRET = {"values": {"link": LINK, "pupil": "Esi"}, "secret": ["pin", "link"], "content": CONTENT}


def is_readable(text):
    return PIN in text or "quokka" in text


@on_both_databases
def test_a_secret_reaches_its_person_and_is_kept_nowhere(
    service, school, twilio, smtp, slack, whatsapp
):
    service.set("notify.short_links", "true")
    put(school, f"wording/{EVENT}/inbox", body=WORDS)
    ama = AMA | {"id": "7", "slack": slack.hook(), "values": {"pin": int(PIN)}}
    crowd = [{"email": f"p{n}@example.com", "values": {"pin": f"1000{n}"}} for n in range(10)]

    sent = notify(school, [ama, *crowd], EVERY_CHANNEL, **SECRET)

    assert not is_readable(service.everything_stored())
    old = (service.data_dir / "secret_key").read_text()
    service.reconfigure(secret_key="a new key", old_secret_keys=old)
    assert service.run("reseal")["unreadable"] == 0
    service.reconfigure(old_secret_keys="")
    email, text, *_ = finished(school, sent)["deliveries"]
    real, blanked = f"PIN {PIN} for Esi at {LINK}", f"PIN {BLANK} for Esi at {BLANK}"
    assert [each.body for each in twilio.received] == [real]
    assert slack.texts_in("general") == [real.replace("&", "&amp;")]
    assert PIN in str(whatsapp.sent[0]["template"])
    letters = {each.to[0]: each for each in smtp.received}
    assert letters[AMA["email"]].message["Subject"] == f"PIN {PIN}"
    assert f"PIN {PIN} here ({LINK})" in letters[AMA["email"]].text
    assert f"PIN 10003 here ({LINK})" in letters["p3@example.com"].text

    assert school.get(f"message/{text['message']}")["text"] == blanked
    assert school.get(f"email/{email['email']}")["subject"] == f"PIN {BLANK}"
    assert f"PIN {BLANK} here" in signed_in(service).read(f"email/{email['email']}")
    [item] = school.every("person/7/inbox")
    assert item["data"] == {"pin": BLANK, "link": BLANK, "pupil": "Esi", "body": blanked}
    assert not is_readable(service.everything_stored())
    for table in ("notifications", "deliveries"):
        assert service.sql(f"SELECT id FROM {table} WHERE sealed_values IS NOT NULL") == []
        service.sql(f"UPDATE {table} SET sealed_values = 'left behind'")
        assert "secret values" in service.refusal("verify")
        service.sql(f"UPDATE {table} SET sealed_values = NULL")


def test_a_refusal_does_not_quote_it_and_there_is_no_retry(service, school, twilio, smtp, whatsapp):
    twilio.script("refuse")
    smtp.script("DOT", f"554 5.6.0 {PIN} looks like spam")
    whatsapp.script(error(400, 132012, f"{PIN} is in the wrong format."))

    to = [AMA | {"values": {"pin": PIN}}]
    sent = finished(school, notify(school, to, ["sms", "email", "whatsapp"], **SECRET))

    assert [(it["state"], BLANK in it["detail"]) for it in sent["deliveries"]] == [
        ("failed", True)
    ] * 3
    assert not is_readable(service.everything_stored())
    assert "no longer kept" in service.refusal("notification", "retry", sent["public_id"])
    page = signed_in(service).read(f"notification/{sent['public_id']}")
    assert ("must send it again" in page, "Retry" in page) == (True, False)


def test_it_follows_a_new_number_and_is_never_sent_as_a_blank(service, school, twilio):
    service.run("provider", "pause", "twilio")
    old, new = numbers(2)
    put(school, "person/7", phone=old)
    to = [{"id": "7", "values": {"pin": PIN}}]
    sent = notify(school, to, ["sms"], **SECRET)
    service.start_sending()
    eventually(lambda: read(school, sent)["deliveries"][0]["message"])
    assert not is_readable(service.everything_stored())

    put(school, "person/7", phone=new)
    service.run("provider", "resume", "twilio")

    assert list(outcomes(school, sent).values()) == ["sent"]
    service.stop_sending()
    lost = notify(school, to, ["sms"], **SECRET)
    service.reconfigure(secret_key="a new key")
    assert list(outcomes(school, lost).values()) == ["failed secret_lost"]
    assert [(each.to, PIN in each.body) for each in twilio.received] == [(new, True)]


@pytest.mark.parametrize("values", [{"pin": PIN}, {"pin": int(PIN)}])
def test_content_that_spells_it_out_is_blanked_too(service, school, twilio, values):
    content = {"sms": f"PIN {PIN}.", "inbox": {"pins": [values["pin"]], "term": 1}}
    fields = {"values": values, "content": content}
    misspelt = try_notify(school, [AMA], ["sms"], **fields, secret=["pni"])
    assert errors_of(misspelt) == {"secret.0": ["No value is named pni."]}

    finished(school, notify(school, [AMA | {"id": 7}], ["sms", "inbox"], **fields, secret=["pin"]))

    assert twilio.received[0].body == f"PIN {PIN}."
    assert school.every("person/7/inbox")[0]["data"] == {"pins": [BLANK], "term": 1}
    assert not is_readable(service.everything_stored())


def test_a_value_that_holds_it_is_a_secret_too_unless_by_chance(service, school, twilio):
    to = [
        {"phone": phone, "values": {"pin": pin, "link": f"https://school.example/r{pin}"}}
        for phone, pin in zip(numbers(2), ("2027", PIN), strict=True)
    ]
    content = {"sms": "Results for {year}: {link}"}

    sent = notify(school, to, ["sms"], content=content, values={"year": 2027}, secret=["pin"])

    finished(school, sent)
    assert f"Results for 2027: https://school.example/r{PIN}" in [it.body for it in twilio.received]
    assert {each["text"] for each in school.every("message")} == {f"Results for 2027: {BLANK}"}
    assert not is_readable(service.everything_stored())


def test_html_that_spells_it_out_escaped_is_blanked_too(service, school, smtp):
    content = {"email": {"subject": "Results", "body": f'<a href="{escape(LINK)}">Open</a>'}}

    sent = notify(school, [AMA], ["email"], content=content, values={"link": LINK}, secret=["link"])

    finished(school, sent)
    assert f"Open ({LINK})" in smtp.received[0].text
    assert not is_readable(service.everything_stored())


@on_both_databases
def test_of_a_late_report_that_quotes_it_only_the_codes_are_kept(service, school, whatsapp):
    with Resend() as resend:
        mail.connect(service, resend, "resend")
        to = [AMA | {"values": {"pin": PIN}}]
        sent = finished(school, notify(school, to, ["email", "whatsapp"], **SECRET))
        service.stop_sending()
    bounce = {"type": "Permanent", "diagnosticCode": f"smtp; 550 5.7.1 'PIN {PIN}' is spam"}
    status = whatsapp.report((0, "failed"))["content"].decode()
    status = status.replace("Message undeliverable", f"{PIN} is not allowed")

    report = resend.report(next(iter(resend.sent)), "email.bounced", bounce=bounce)
    assert service.http.post("/v1/notify/report/resend", **report).is_success
    assert service.http.post(whatsapp.report_url, **signed(status.encode())).is_success

    eventually(lambda: finished(school, sent)["counts"]["undelivered"] == 2)
    details = [each["detail"] for each in read(school, sent)["deliveries"]]
    assert details == ["smtp; 550 5.7.1", "WhatsApp error 131026"]
    assert not is_readable(service.everything_stored())
