import csv

import pytest
from sqlalchemy.exc import IntegrityError

from tests.support.mail import AMA, KOFI, outcomes, read, send
from tests.support.marks import on_sqlite
from tests.support.product import NUMBER, created, numbers
from tests.support.sheets import workbook


def listed(service, *search):
    return [each["address"] for each in service.run("block", "list", *search)]


def test_a_block_that_arrives_while_an_email_waits_stops_it_until_lifted(service, school, smtp):
    email = send(school, AMA, KOFI)

    service.run("block", "add", "Ama@Example.com", "--note", "She rang")

    assert outcomes(school, email) == [("blocked", None, "by_hand"), ("sent", "first", None)]
    assert (read(school, email)["status"], smtp.addresses) == ("partly_sent", [KOFI])
    assert "already" in service.refusal("block", "add", AMA)
    assert "must be one of" in service.refusal("block", "lift", AMA, "--reason", "whim")
    service.run("block", "lift", AMA, "--reason", "owner_asked")
    assert outcomes(school, send(school)) == [("sent", "first", None)]
    lifted, blocked = service.run("block", "history", "ama@")
    assert (lifted["action"], lifted["reason"]) == ("lifted", "owner_asked")
    assert (blocked["action"], blocked["detail"]) == ("blocked", "She rang")
    assert lifted["actor"].startswith("command:")


def test_every_kind_of_text_to_a_blocked_number_fails_and_is_given_back(service, school, twilio):
    service.give_credit(school, 10)
    [other] = numbers(1)
    single, code = school.text(), created(school.try_code())
    batch = school.bulk([NUMBER, other])

    service.run("block", "add", "+233 24 412 3456")
    service.start_sending()

    assert [school.until(text, "failed")["reason"] for text in (single, code)] == ["blocked"] * 2
    assert school.until(batch, "finished")["counts"]["failed"] == 1
    assert ([sent.to for sent in twilio.received], school.credit()) == ([other], 9)


def test_a_search_takes_any_part_and_no_wildcard(service):
    for each in (AMA, "a_b@example.org", NUMBER):
        service.run("block", "add", each)

    assert listed(service, "EXAMPLE.com") == [AMA]
    assert listed(service, "024 412") == [NUMBER]
    assert listed(service, "_") == ["a_b@example.org"]
    assert listed(service, "%") == []


def test_an_export_holds_no_formula_and_imports_as_it_is(service, school, tmp_path):
    source, exported = tmp_path / "in.csv", tmp_path / "out.csv"
    source.write_text(
        f"\ufeffE-mail Address;Cause;Organisation;Detail\r\n\r\n=ama@example.com;bounced;;=1+1\r\n"
        f"{KOFI};unsubscribed;{school.organisation}\r\n{NUMBER}\r\n{NUMBER}\r\n"
    )
    assert service.run("block", "import", source) == {"added": 3, "already_there": 1}

    service.run("block", "export", exported)

    _, number, _, formula = csv.reader(exported.read_text().splitlines())
    assert (number[0], formula[0], formula[4]) == (f"'{NUMBER}", "'=ama@example.com", "'=1+1")
    assert service.run("block", "import", exported) == {"added": 0, "already_there": 3}


@on_sqlite
def test_an_import_blocks_every_number_and_address_in_a_list(service, school, tmp_path):
    file, both = tmp_path / "list", [AMA, NUMBER]
    saved_as = [
        f"Name,Phone,Email\nAma,024 412 3456,{AMA}\n".encode(),
        f"Sunrise,030 212 3456\nAddress;Mobile;E-mail\nOsu;244123456;{AMA}\nTema;;{AMA}".encode(),
        f"Renée,{AMA}\nO’Neil,(024) 412 3456\n".encode("cp1252"),
        f"Who\n{AMA}\n{NUMBER}\n".encode("utf-16"),
        workbook([["Mobile", "Parent's e-mail", "Note"], [233244123456, AMA, f"Told {KOFI}"]]),
    ]

    for content in saved_as:
        file.write_bytes(content)
        assert service.run("block", "import", file)["added"] == 2, content
        assert sorted(listed(service)) == sorted(both)
        for each in both:
            service.run("block", "lift", each, "--reason", "correction")


@on_sqlite
def test_an_import_names_what_it_leaves_out_and_blocks_the_rest(service, school, tmp_path):
    file = tmp_path / "in.csv"
    cases = {
        "row 2: An opt-out names": f"address,cause\n{KOFI},unsubscribed\n",
        "row 2: It has too many cells": f"address,cause\n{KOFI},by_hand,{AMA}\n",
        "Column A holds numbers or addresses": f"{KOFI},{AMA}\n",
        "Column B · Mother holds numbers": f"Email,Mother\n{KOFI},0244123456\n",
        "No column holds": "Name,Class\nAma,4B\n",
        "quotation mark is left open": f'"{AMA}\n{KOFI}\n',
        "Added 1 block. These were not blocked:\nrow 3: ": f"address\n{AMA}\n2.33244E+11\n",
        "row 2: It stands above": f"Name,Phone\nA,{NUMBER}\nName,Phone,Email\nB,,{AMA}\n",
    }

    for cause, content in cases.items():
        file.write_text(content)
        assert cause in service.refusal("block", "import", file)
    assert listed(service) == [AMA]


def test_the_database_guards_the_list_and_its_history(service, school):
    service.run("block", "add", AMA)

    for statement in (
        "UPDATE blocks SET organisation_id = (SELECT id FROM organisations)",
        "UPDATE blocks SET cause = 'unsubscribed'",
        "INSERT INTO blocks (public_id, channel, address, cause, created_at)"
        " SELECT 'blk_2', channel, address, 'bounced', created_at FROM blocks",
        "UPDATE block_history SET actor = 'nobody'",
        "DELETE FROM block_history",
    ):
        with pytest.raises(IntegrityError):
            service.sql(statement)
