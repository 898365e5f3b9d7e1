"""`{preferences_url}` in a text's wording. The page that it leads to is tested with its door."""

import re

from tests.support.product import NUMBER, created, numbers

WORDING = "Fees are due. Stop: {preferences_url}"


def links_kept(service):
    return [code for (code,) in service.sql("SELECT code FROM preference_links")]


def test_a_quote_a_text_a_template_and_a_bulk_send_give_a_person_the_same_link(service, school):
    service.set("notify.short_links", "true")
    service.run("template", "set", "fees", WORDING)
    quote = school.post("quote", {"to": NUMBER, "text": WORDING}).json()
    assert links_kept(service) == []

    batch = school.bulk([NUMBER, *numbers(1)], WORDING)
    theirs, anothers = school.every(f"{school.path_of(batch)}/message")
    texts = [
        theirs,
        school.text(WORDING),
        created(school.post("sms", {"to": NUMBER, "template": "fees"})),
    ]

    assert re.fullmatch(rf"Fees are due\. Stop: {service.url}/p/[A-Za-z0-9]{{12}}", quote["text"])
    assert {text["text"] for text in texts} == {quote["text"]} != {anothers["text"]}
    assert service.add_client("A clinic").text(WORDING)["text"] != quote["text"]
    assert len(school.post("quote", {"text": WORDING}).json()["text"]) == len(quote["text"])
    assert {it["code"]: it["tokens"] for it in school.every("template")}["fees"] == []


def test_a_value_of_that_name_wins_and_a_value_that_names_it_stays_text(service, school):
    own = school.bulk([NUMBER], WORDING, values={"preferences_url": "our.example/stop"})
    quoting = school.bulk([NUMBER], "Hello {name}", values={"name": "{preferences_url}"})

    texts = [school.every(f"{school.path_of(it)}/message")[0]["text"] for it in (own, quoting)]
    assert texts == ["Fees are due. Stop: our.example/stop", "Hello {preferences_url}"]
    assert links_kept(service) == []


def test_a_link_is_erased_with_its_person_and_purged_unless_they_have_opted_out(
    service, school, later
):
    erased, opted_out, _ = numbers(3)
    school.cancel(school.bulk(numbers(3), WORDING))
    created(school.post("opt-out", {"channel": "sms", "to": opted_out}))

    service.run("erase", erased)
    assert len(links_kept(service)) == 2
    later(days=181)
    service.run("purge")

    assert service.sql("SELECT phone FROM preference_links") == [(opted_out,)]
