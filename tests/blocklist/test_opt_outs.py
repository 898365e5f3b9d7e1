"""Opt-outs through the API, and what they stop."""

from unittest.mock import ANY

import pytest

from tests.support import mail
from tests.support.marks import on_sqlite
from tests.support.product import NUMBER, created, errors_of, numbers
from tests.support.staff import signed_in
from tests.support.waiting import eventually, together

KINDS = ("transactional", "announcement")


def opt_out(client, to=NUMBER, channel="sms", **fields):
    return client.post("opt-out", {"channel": channel, "to": to, **fields})


def outcome(client, text):
    client.service.start_sending()
    eventually(lambda: client.read(text)["state"] != "queued")
    return client.read(text)["reason"] or "sent"


def test_a_product_adds_reads_and_lifts_one_and_every_server_hears(service, school, receiver):
    library = service.add_server(school.organisation, "--organisation", school.organisation)
    library.listen(receiver, "notify.opted_out", "notify.opted_in")
    service.start_sending()

    answers = together(*[lambda: opt_out(school, "024 412 3456")] * 4)

    assert sorted(answer.status_code for answer in answers) == [200, 200, 200, 201]
    [entry] = library.every("opt-out")
    same = {"channel": "sms", "kind": None}
    assert entry == {"public_id": ANY, "to": NUMBER, "source": "product", "created_at": ANY, **same}
    assert all(answer.json() == entry for answer in answers)
    path = f"opt-out/{entry['public_id']}"
    assert school.get(path) == entry
    assert school.every("opt-out", to="0244123456", channel="sms") == [entry]
    assert school.every("opt-out", channel="whatsapp") == []
    eventually(lambda: receiver.received)
    assert [library.delete(path).status_code for _ in range(2)] == [204, 404]
    eventually(lambda: len(receiver.received) == 2)
    data = {"organisation": school.organisation, "opt_out": entry["public_id"], **same}
    assert [(it.json["type"], it.json["data"]) for it in receiver.received] == [
        ("notify.opted_out", data),
        ("notify.opted_in", data),
    ]


@pytest.mark.parametrize(
    ("fields", "expected"),
    [
        ({}, ["opted_out", "opted_out"]),
        ({"kind": "announcement"}, ["sent", "opted_out"]),
        ({"kind": "transactional"}, ["opted_out", "sent"]),
        ({"channel": "whatsapp"}, ["sent", "sent"]),
    ],
)
def test_it_stops_waiting_texts_of_its_kind_at_no_cost_and_never_a_code(
    service, school, twilio, fields, expected
):
    service.give_credit(school, 2)
    waiting = [school.text(kind=kind) for kind in KINDS]

    created(opt_out(school, **fields))

    assert [outcome(school, text) for text in waiting] == expected
    assert [school.read(text)["kind"] for text in waiting] == list(KINDS)
    assert school.credit() == expected.count("opted_out")
    assert outcome(school, created(school.try_code())) == "sent"


def test_another_organisation_neither_sees_nor_lifts_it_and_its_texts_go(service, school, twilio):
    clinic = service.add_client("A clinic")
    path = f"opt-out/{created(opt_out(school))['public_id']}"

    assert clinic.every("opt-out") == clinic.every("opt-out", to=NUMBER) == []
    assert (clinic.request("GET", path).status_code, clinic.delete(path).status_code) == (404, 404)
    assert outcome(clinic, clinic.text()) == "sent"


def test_a_product_cannot_see_or_lift_a_block_by_staff(service, school):
    service.run("block", "add", NUMBER)
    [(block,)] = service.sql("SELECT public_id FROM blocks")

    assert (school.every("opt-out"), school.delete(f"opt-out/{block}").status_code) == ([], 404)


def test_a_bulk_send_counts_those_who_opted_out_and_needs_no_credit_for_them(
    service, school, twilio
):
    everyone = numbers(5)
    service.give_credit(school, 3)
    created(opt_out(school, everyone[0]))
    created(opt_out(school, everyone[1], kind="announcement"))

    def dry_run(kind):
        dry = school.try_bulk(everyone, kind=kind, dry_run=True).json()
        return dry["count"], dry["opted_out"], dry["cost"], dry["reason"]

    assert [dry_run(kind) for kind in KINDS] == [(4, 1, 4, "no_credit"), (3, 2, 3, None)]
    batch = school.bulk(everyone, kind="announcement")
    created(opt_out(school, everyone[2]))
    service.start_sending()

    counts = school.until(batch, "finished")["counts"]
    assert (counts["total"], counts["sent"], counts["failed"], school.credit()) == (5, 2, 3, 1)
    failed = school.every(f"{school.path_of(batch)}/message", state="failed")
    assert {(it["to"], it["reason"]) for it in failed} == {(to, "opted_out") for to in everyone[:3]}
    assert (
        "3 left out: The person has opted out"
        in school.post(f"{school.path_of(batch)}/retry").json()["detail"]
    )
    assert "has opted out" in service.refusal("resend", failed[0]["public_id"])


def test_a_send_to_nobody_else_finishes_at_once_and_can_be_retried_later(service, school, twilio):
    service.give_credit(school, 5)
    entry = created(opt_out(school))
    batch = school.bulk([NUMBER])
    [text] = school.every(f"{school.path_of(batch)}/message")
    assert (batch["state"], text["paid_from"], school.credit()) == ("finished", None, 5)

    school.delete(f"opt-out/{entry['public_id']}")
    again = created(school.post(f"{school.path_of(batch)}/retry"))

    service.start_sending()
    assert (school.until(again, "finished")["counts"]["sent"], school.credit()) == (1, 4)


def test_an_unsubscribe_is_the_persons_own_so_only_they_or_staff_undo_it(service, school, smtp):
    mail.settled(school, mail.send(school, kind="announcement"))
    link = smtp.received[0].unsubscribe_url
    service.http.post(link)
    [own] = school.every("opt-out")
    added = created(opt_out(school, mail.AMA.upper(), "email", kind="announcement"))

    assert (own["source"], own["kind"], own["to"]) == ("link", "announcement", added["to"])
    assert school.delete(f"opt-out/{own['public_id']}").status_code == 403
    service.http.post(link, data={"resubscribe": "yes"})

    assert school.every("opt-out") == [added]
    [(state, _, reason)] = mail.outcomes(school, mail.send(school, kind="announcement"))
    assert (state, reason) == ("blocked", "unsubscribed")
    assert mail.outcomes(school, mail.send(school))[0][0] == "sent"


@on_sqlite
def test_a_bad_request_names_its_field(school):
    assert "to" in errors_of(opt_out(school, "12"))
    assert "to" in errors_of(opt_out(school, NUMBER, "email", kind="announcement"))
    assert "channel" in errors_of(opt_out(school, NUMBER, "slack"))
    assert "kind" in errors_of(opt_out(school, mail.AMA, "email"))
    assert "kind" in errors_of(school.try_text(kind="marketing"))


def test_staff_see_export_import_and_lift_them(service, school, tmp_path):
    created(opt_out(school))
    created(opt_out(school, channel="whatsapp", kind="announcement"))

    def entries():
        return sorted((it["channel"], it["kind"], it["source"]) for it in school.every("opt-out"))

    before, page = entries(), signed_in(service).read("blocks")
    assert "Opted out by a product All texts but codes Odumase" in page
    assert "Announcements by WhatsApp" in page
    service.run("block", "export", tmp_path / "blocks.csv")
    service.run("block", "lift", NUMBER, "--client", school.organisation, "--reason", "correction")
    assert entries() == []
    service.run("block", "import", tmp_path / "blocks.csv")
    assert entries() == before


@pytest.mark.parametrize("cells", ["WhatsApp,", "sms,announcement"])
def test_an_imported_opt_out_with_no_organisation_does_not_block_everything(
    service, tmp_path, cells
):
    (tmp_path / "list.csv").write_text(f"Phone,Channel,Stops\n{NUMBER},{cells}\n")

    assert "names an organisation" in service.refusal("block", "import", tmp_path / "list.csv")
    assert service.run("block", "list") == []
