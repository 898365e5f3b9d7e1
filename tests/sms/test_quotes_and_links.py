import json
import re
from pathlib import Path

from tests.support.product import NUMBER, created, numbers

CASES = Path(__file__).parent.parent / "content" / "cases"


def cases(name):
    return [json.loads(line) for line in (CASES / name).read_text().splitlines()]


def quote(school, **body):
    response = school.post("quote", body)
    assert response.status_code == 200, response.text
    return response.json()


def test_the_quote_and_the_charge_agree_on_every_case(service, school):
    service.give_credit(school, 1000)
    every = [case | case.get("sent_as", {}) for case in cases("segments.jsonl")]
    sendable = [case for case in every if case["segments"] <= 10]

    for case in every:
        quoted = quote(school, text=case["text"])
        assert (quoted["encoding"], quoted["segments"]) == (case["encoding"], case["segments"])
    assert school.every("message") == []
    for case in sendable:
        assert school.text(case["text"])["segments"] == case["segments"]
    assert school.credit() == 1000 - sum(case["segments"] for case in sendable)


def test_every_number_case_gives_its_right_value(service, school):
    by_country = {}
    for country in {case["country"] for case in cases("numbers.jsonl")}:
        added = created(school.post("/v1/organisation", {"name": country, "country": country}))
        by_country[country] = {"X-Organisation": added["public_id"]}

    for case in cases("numbers.jsonl"):
        body = {"to": case["typed"], "text": "Hello", "title": "A test"}
        answer = school.post("sms", body, headers=by_country[case["country"]]).json()
        assert answer.get("to") == case["e164"], case["why"]
        assert case["e164"] or list(answer["errors"]) == ["to"]


def test_a_quote_has_plain_look_alikes_only_when_they_make_the_text_cheap(school):
    curly = "Kwame’s report is ready – please collect it from the office before Friday. Thank you."

    assert quote(school, text=curly, to="0244123456") == {
        "to": NUMBER,
        "text": curly.replace("’", "'").replace("–", "-"),
        "encoding": "gsm7",
        "segments": 1,
        "credits": 1,
        "forced_by": [],
        "cheaper": None,
    }
    in_twi = quote(school, text=f"{curly} Yɛda wo ase.")
    assert (in_twi["forced_by"], in_twi["segments"]) == (["’", "–", "ɛ"], 2)


def test_links_are_shortened_before_segments_are_counted(service, school, twilio):
    link = "https://school.example/reports/(term-1)?pupil=7&token=" + "a" * 150
    words = f"Read it ({link}), or see HTTP://school.example."
    assert school.text(words, send_at="2099-01-01T00:00:00Z")["segments"] == 2
    service.set("notify.short_links", "true", school)
    service.start_sending()

    text = school.until(school.text(words), "sent")

    short = rf"{service.url}/l/\w{{10}}"
    first, second = re.fullmatch(
        rf"Read it \(({short})\), or see ({short})\.", text["text"]
    ).groups()
    assert (text["segments"], twilio.received[0].body) == (1, text["text"])
    assert quote(school, text=words)["text"] == text["text"]
    followed = service.http.get(first)
    assert (followed.status_code, followed.headers["Location"]) == (302, link)
    assert service.http.get(second).headers["Location"] == "http://school.example"
    for after in (".", ")", "),", "!", "…", "’", "/", ".Thanks", "%20or", "%00"):
        assert service.app.test_client().get(first + after).headers["Location"] == link
    for wrong in ("/l/nosuchcode", "/l/%00", first[:-1] + "."):
        assert service.http.get(wrong).status_code == 404


def test_each_bulk_recipients_link_leads_to_their_own_page(service, school):
    service.set("notify.short_links", "true")
    recipients = [{"to": to, "values": {"id": n}} for n, to in enumerate(numbers(3))]

    batch = school.bulk(recipients, "https://school.example/pupil/{id}")

    texts = school.every(f"{school.path_of(batch)}/message")
    assert [service.http.get(text["text"]).headers["Location"] for text in texts] == [
        f"https://school.example/pupil/{n}" for n in range(3)
    ]


def test_a_link_that_holds_a_secret_is_never_shortened(service, school, twilio):
    service.set("notify.short_links", "true")
    wording = "Open https://school.example/reset/{token} or {link}"
    service.run("template", "set", "reset", wording, "--secret", "token", "--secret", "link")
    values = {"token": "t0k3n", "link": "https://school.example/s3cret"}
    service.start_sending()

    text = created(school.post("sms", {"to": NUMBER, "template": "reset", "values": values}))

    school.until(text, "sent")
    assert twilio.received[0].body == wording.format(**values)
    assert service.sql("SELECT * FROM short_links") == []


def test_a_mistyped_link_is_left_whole_and_a_turned_down_texts_link_works(service, school):
    service.set("notify.short_links", "true")
    for mistyped in ("https://school.example:fees", "https://[x/y", "https://a..b/é"):
        assert school.text(mistyped)["text"] == mistyped
    service.set("notify.charge_texts", "true")

    turned_down = school.try_text("https://school.example/fees").json()

    assert turned_down["reason"] == "no_credit"
    assert service.http.get(turned_down["text"]).status_code == 302
