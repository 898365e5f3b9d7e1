"""Upgrading the data that a release really wrote. `releases/README.md` says how it is recorded."""

import json
import re
import secrets
import sqlite3
from collections import Counter
from contextlib import ExitStack, closing
from datetime import datetime, timedelta
from pathlib import Path

import psycopg
import pytest
import time_machine
from standardwebhooks import Webhook

from tests.operations.releases.surroundings import install, standins
from tests.standins.provider import Text
from tests.support.marks import on_sqlite
from tests.support.members import Member
from tests.support.product import Product
from tests.support.staff import Visitor, signed_in
from tests.support.waiting import eventually

RELEASES = sorted(each.parent for each in Path(__file__).parent.glob("releases/*/sqlite.sql"))

# What each unfinished message comes to, by the label that `record.py` gave it.
OUTCOMES = {
    "sent": [
        *("waiting code", "waiting single", "not_begun"),
        *("waiting-chain", "waiting-own", "waiting-product"),
        *("refused-by-first", "doubted-resend", "claimed-resend"),
        *("waiting_slack", "waiting_without_account", "waiting_whatsapp"),
    ],
    "finished": ["waiting bulk"],
    "delivered": ["reported early"],
    "unknown interrupted": ["claimed single", "claimed-chain", "claimed_slack"],
    "unknown no_answer": [
        *("unknown code", "unknown single", "unknown-chain", "unknown-own"),
        *("unknown_slack", "unknown_whatsapp"),
    ],
}


class Upgraded:
    """An upgraded install, with what was recorded of it before."""

    def __init__(self, service, recorded, clock):
        self.service, self.recorded, self.kept = service, recorded, recorded["kept"]
        self.clients = {name: Product(service, *each) for name, each in recorded["clients"].items()}
        self.school = self.clients["school"]
        self._clock = clock

    def read(self, label):
        client, path = self.recorded["records"][label]
        return self.clients[client].get(path)

    def outcome(self, label):
        """Its state and any reason, or those of its recipients or deliveries."""
        record = self.read(label)
        parts = record.get("recipients") or record.get("deliveries") or [record]
        return ", ".join(sorted({f"{it['state']} {it['reason'] or ''}".strip() for it in parts}))

    def send_at(self, after_recording, *, until):
        """The clock moves only while nothing is sending, so that no lease ends under a turn."""
        moment = datetime.fromisoformat(self.recorded["at"]) + after_recording
        self._clock.move_to(moment, tick=True)
        self.service.start_sending()
        eventually(until)
        self.service.stop_sending()


@pytest.fixture
def outside():
    with standins() as outside:
        yield outside


@pytest.fixture
def is_a_backup():
    return False


@pytest.fixture
def also_stored():
    """Statements that add, before the upgrade, what the recording lacks."""
    return []


@pytest.fixture
def rewritten():
    """Changes to the recorded SQL, as regular expressions, for an install that differed."""
    return {}


@pytest.fixture(params=RELEASES, ids=lambda folder: folder.name)
def upgraded(request, database, outside, tmp_path, is_a_backup, rewritten, also_stored):
    """Its clock stands at the moment of recording. Whatever the test does, the books must hold."""
    dump = (request.param / f"{database}.sql").read_text()
    for pattern, replacement in rewritten.items():
        dump = re.sub(pattern, replacement, dump)
    recorded = json.loads((request.param / f"{database}.json").read_text())
    with ExitStack() as stack:
        config = {}
        if database == "sqlite":
            with closing(sqlite3.connect(tmp_path / "nuntius.sqlite3")) as connection:
                connection.executescript(dump)
                if not is_a_backup:
                    connection.execute("PRAGMA journal_mode = WAL")
        else:
            postgresql, redis = map(request.getfixturevalue, ["postgresql", "redis"])
            name = f"released_{secrets.token_hex(6)}"
            config = {"database_url": postgresql.create(name), "redis_url": redis.url}
            stack.callback(postgresql.drop, name)
            stack.callback(redis.client.flushall)
            with psycopg.connect(config["database_url"]) as connection:
                connection.execute(dump)
                connection.commit()
                if not is_a_backup:  # so it has run since it was loaded
                    connection.execute("UPDATE public.timed_runs SET name = name")
        moment = datetime.fromisoformat(recorded["at"])
        clock = stack.enter_context(time_machine.travel(moment, tick=False))
        service = stack.enter_context(closing(install(tmp_path, **config)))
        for statement, values in also_stored:
            service.sql(statement, **values)
        upgrade = service.attempt("db", "upgrade")
        assert upgrade.exit_code == 0, upgrade.output
        service.run("verify")
        yield Upgraded(service, recorded, clock)
        service.run("verify")


def without_new_fields(now, before):
    if isinstance(now, dict) and isinstance(before, dict):
        return {key: without_new_fields(now[key], before[key]) for key in before if key in now}
    if isinstance(now, list) and isinstance(before, list) and len(now) == len(before):
        return list(map(without_new_fields, now, before))
    return now


def arrivals(outside):
    """The label of each message that each stand-in has been given, repeats included."""
    labels = {
        "twilio": [text.body for text in outside.twilio.received],
        "sailup": [text.body for text in outside.sailup.received],
        "smtp": outside.smtp.addresses,
        "own_smtp": outside.own_smtp.addresses,
        "resend": [request.json["to"][0] for request in outside.resend.requests],
        "slack": [request.json["text"] for request in outside.slack.posted],
        "whatsapp": [message["template"]["name"] for message in outside.whatsapp.sent],
    }
    return counted(labels)


def counted(labels):
    return Counter(
        (standin, label.removesuffix("@example.com"))
        for standin, each in labels.items()
        for label in each
    )


def test_an_old_key_gains_no_power_over_templates_or_organisations(upgraded):
    service, school, wording = upgraded.service, upgraded.school, {"text": "Fees are due."}

    refused = school.request("PUT", "template/fees", json=wording)
    assert (refused.status_code, refused.json()["detail"]) == (
        403,
        "This key was made before servers could keep templates. Use a new key.",
    )
    assert school.request("DELETE", f"/v1/organisation/{school.organisation}").status_code == 403

    renewed = service.with_scopes(school, "notify")
    assert renewed.request("PUT", "template/fees", json=wording).status_code == 200


def test_all_reads_the_same_and_old_keys_passwords_and_links_work(upgraded, outside):
    service, school, kept = upgraded.service, upgraded.school, upgraded.kept

    for call, before in upgraded.recorded["api"].items():
        client, path = call.split()
        assert without_new_fields(upgraded.clients[client].get(path), before) == before, call
    for command, before in upgraded.recorded["commands"].items():
        assert without_new_fields(service.run(*command.split()), before) == before, command

    assert {(it["version"], it["own"]) for it in school.every("template")} == {(1, False)}
    repeated = school.text("waiting single", key="once")
    assert repeated["public_id"] == upgraded.read("waiting single")["public_id"]

    admin, bursar = Visitor(service), Member(service)
    assert admin.sign_in(kept["staff"]).status_code == 303
    assert "Odumase Hill School" in admin.read("clients")
    assert bursar.sign_in(kept["member"]).status_code == 303
    assert [bursar.buy()] == list(outside.paystack.started)

    assert service.http.get(kept["short_link"]).headers["Location"] == "https://school.example/term"
    one_click = {"List-Unsubscribe": "One-Click"}
    assert service.http.post(kept["unsubscribe_link"], data=one_click).status_code == 200
    [unsubscribed] = service.run("block", "history")
    assert unsubscribed["email"] == upgraded.read("sent-announcement")["public_id"]

    assert service.report(outside.twilio, Text(**kept["sent_text"]), "delivered").is_success
    assert upgraded.outcome("sent") == "delivered"
    status = outside.whatsapp.report((0, "delivered"), echo=False)
    assert service.http.post(kept["whatsapp_reports"], **status).is_success
    assert upgraded.outcome("sent_whatsapp") == "delivered"


def test_what_waited_leaves_once_in_its_time_and_what_may_have_left_never_does(upgraded, outside):
    service, school, kept = upgraded.service, upgraded.school, upgraded.kept
    expected = {label: outcome for outcome, labels in OUTCOMES.items() for label in labels}
    credit = school.credit()

    def unfinished(*labels):
        return [each for each in labels if upgraded.outcome(each).startswith(("queued", "sending"))]

    # The first run settles the killed process's claims, and by the second every retry is due.
    upgraded.send_at(
        timedelta(minutes=1),
        until=lambda: (
            not unfinished(*OUTCOMES["unknown interrupted"], "not_begun", "doubted-resend")
            and outside.receiver.received
        ),
    )
    upgraded.send_at(
        timedelta(minutes=3),
        until=lambda: (
            not unfinished(*expected)
            and upgraded.outcome("reported early") == "delivered"
            and len(outside.receiver.received) >= len(kept["events"])
        ),
    )

    assert {label: upgraded.outcome(label) for label in expected} == expected
    [code] = [text.body for text in outside.twilio.received if "222222" in text.body]
    arrived = {
        "twilio": [code, "not_begun", "waiting bulk", "waiting bulk", "waiting single"],
        "smtp": ["not_begun", "waiting-chain"],
        "own_smtp": ["waiting-own", "waiting-product"],
        "resend": ["claimed-resend", "doubted-resend", "refused-by-first"],
        "slack": ["not_begun", "waiting_slack", "waiting_without_account"],
        "whatsapp": ["not_begun", "waiting_whatsapp"],
    }
    assert arrivals(outside) == counted(arrived)
    assert outside.slack.texts_in("usual") == ["waiting_slack"]
    senders = {each.sender for each in outside.own_smtp.received}
    assert senders == {"office@clinic.example", "orders@shop.example"}
    # Resend knows a repeat only by the same key and bytes.
    asked = {it.headers["Idempotency-Key"]: it.body.decode() for it in outside.resend.requests}
    assert without_new_fields(asked, kept["resend_requests"]) == kept["resend_requests"]
    for request in outside.receiver.received:
        event = Webhook(kept["webhook_secret"]).verify(request.body, dict(request.headers))
        assert event == kept["events"][request.headers["webhook-id"]]
    assert school.credit() == credit - 1  # only the notification's text was not yet paid for

    scheduled = ("scheduled single", "scheduled bulk")
    upgraded.send_at(
        timedelta(hours=2, minutes=1),
        until=lambda: list(map(upgraded.outcome, scheduled)) == ["sent", "finished"],
    )
    arrived["twilio"] += ["scheduled single", "scheduled bulk", "scheduled bulk"]
    assert arrivals(outside) == counted(arrived)

    # The standby's settings have had no use yet, so it takes the reminder.
    service.run("provider", "use", "sailup")
    upgraded.send_at(
        timedelta(hours=23, minutes=1),
        until=lambda: outside.sailup.received and "patient0@example.com" in outside.smtp.addresses,
    )
    [reminder] = outside.sailup.received
    assert reminder.to == upgraded.read("visit-0")["customer"]["phone"]
    assert [len(upgraded.read(each)["reminders"]) for each in ("visit-0", "visit-1")] == [0, 2]
    arrived["sailup"] = [reminder.body]
    arrived["smtp"] += ["patient0"]
    assert arrivals(outside) == counted(arrived)

    # Unlike a message, an event in doubt goes again, under the same ID.
    event_ids = [request.headers["webhook-id"] for request in outside.receiver.received]
    assert sorted(event_ids) == sorted(kept["events"])


def test_the_cap_on_foreign_codes_applies_and_knows_the_countries_texted(upgraded):
    service, school = upgraded.service, upgraded.school
    service.sql("UPDATE organisations SET country = NULL")

    [ghana] = service.run("country", "list", school.organisation)
    abroad = [school.try_code(to=f"+2348031{n:06}").status_code for n in range(21)]

    assert (ghana["country"], ghana["is_own"]) == ("GH", True)
    assert abroad == [201] * 20 + [429]
    assert school.try_code(to="+233244999999").status_code == 201


def test_products_that_differ_in_capitals_and_a_ledger_line_of_nothing_still_open(tmp_path):
    with closing(sqlite3.connect(tmp_path / "nuntius.sqlite3")) as connection:
        connection.executescript((RELEASES[0] / "sqlite.sql").read_text())
        connection.executescript("""
            INSERT INTO products (code, name)
            SELECT 'School', name FROM products WHERE code = 'school';
            INSERT INTO ledger
                (organisation_id, kind, amount, balance_after, reason, note, actor, at)
            SELECT organisation_id, 'adjusted', 0, balance_after, 'correction', 'Nothing', 'x', at
            FROM ledger WHERE organisation_id = 1 ORDER BY id DESC LIMIT 1;
        """)
    with closing(install(tmp_path)) as service:
        assert service.attempt("db", "upgrade").exit_code == 0
        service.run("verify")
        client, admin = (
            service.run("organisation", "list")[0]["public_id"],
            signed_in(service, email="new@example.com"),
        )

        for code in ("school", "School"):
            server = service.add_server(client, "--product", code).server
            assert {it["public_id"]: it["product"] for it in service.run("server", "list")}[
                server
            ] == code
        assert "no product" in service.refusal("subscription", "set", client, "SCHOOL")
        assert "(School)" in admin.read("servers/new")
        assert service.run("credit", "ledger", client)[0]["amount"] == 0
        assert "Nothing" in admin.read(f"client/{client}/ledger")


@pytest.mark.parametrize("is_a_backup", [True])
def test_a_backup_that_a_release_made_is_seen_to_be_one(upgraded, outside):
    waiting = ("waiting single", "waiting-chain", "waiting_slack", "not_begun")

    upgraded.send_at(
        timedelta(minutes=3),
        until=lambda: all("unknown" in upgraded.outcome(each) for each in waiting),
    )

    assert arrivals(outside) == {}
    assert upgraded.outcome("scheduled bulk") == "paused"


def test_an_older_schema_is_refused_until_it_is_upgraded(tmp_path):
    with closing(install(tmp_path)) as service:
        assert service.attempt("db", "upgrade", "0011").exit_code == 0

        assert "nuntius db upgrade" in service.refusal("verify")

        assert service.attempt("db", "upgrade").exit_code == 0
        service.run("verify")


LEFT_ON_LOG = {
    "'twilio'": "'log'",
    "'first', ?'smtp'": "'first','log'",
    "'credit', ?'sent'": "'credit','delivered'",  # three texts
}


@pytest.mark.parametrize("rewritten", [LEFT_ON_LOG])
def test_a_real_provider_takes_over_from_a_log_that_was_left_sending(upgraded):
    service = upgraded.service

    standing = {it["driver"]: (it["role"], it["paused"]) for it in service.run("provider", "list")}

    assert standing == {"log": (None, False), "sailup": ("sending", False)}
    by_first = (
        "SELECT DISTINCT reason FROM email_recipients WHERE mailer = 'first' AND state = 'sent'"
    )
    assert service.sql(by_first) == [("logged",)]
    assert service.sql("SELECT 1 FROM deliveries WHERE reason = 'logged'")
    assert service.sql("SELECT sum(amount) FROM ledger WHERE actor = 'upgrade'") == [(3,)]
    refund = "SELECT unused FROM credit_lots JOIN ledger USING (id) WHERE actor = 'upgrade'"
    assert service.sql(refund) == [(0,)]  # the logged texts used it, and no credit that was bought


@on_sqlite
@pytest.mark.parametrize("rewritten", [LEFT_ON_LOG | {"role','sailup'": "role','log'"}])
def test_no_real_text_leaves_unasked_where_log_was_chosen_on_purpose(upgraded):
    [sending] = [it for it in upgraded.service.run("provider", "list") if it["role"]]

    assert (sending["driver"], sending["paused"]) == ("sailup", True)
