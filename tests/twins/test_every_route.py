"""One party calls every route, and another's records can be neither read nor changed.

A new route is called too, so it fails here until `calls` can make a good call to it.
"""

import pytest

from nuntius.api.routing import ROUTES
from tests.support.notifications import put
from tests.support.replies import send_all
from tests.twins.calls import REMINDER, Party

# What a test key may not do, as the manual lists it.
CHANGES_SOMETHING_LIVE = {
    *("add_organisation", "change_organisation", "end_subscription", "request_sender"),
    *("set_template", "remove_template", "set_wording", "remove_wording"),
}
ONLY_FOR_TESTS = {"set_balance", "reset_balance"}
# A test key reads these as they stand, so a live key's changes show.
READ_LIVE = ("/organisation", "/notify/sender", "/notify/template", "/notify/wording")
# These belong to the organisation, and so to all of its products' live keys.
OF_THE_ORGANISATION = ("/notify/balance", "/notify/opt-out", "/notify/sender")
ITS_TABLES = {"balances", "credit_lots", "monthly_counts", "blocks", "account_use", "rate_windows"}
# The scheduler's and the monitor's own, which record no message.
BOOKKEEPING = {"home", "leases", "timed_runs", "tallies", "text_totals", "text_totals_mark"}


@pytest.fixture
def parties(service, school, receiver, smtp):
    """Two products of one organisation, each with a live key and a test key of all scopes."""
    service.run("provider", "connect", "log")
    service.run("sender", "log", "Acme")
    service.run("number", "add", "log", "1945")
    service.run("product", "add", "fees", "--name", "Fees", "--domain", "fees.example")
    service.subscribe(school.organisation, "fees")
    service.give_credit(school, 1000)
    service.run("pack", "add", "--credits", 1000, "--price", 5000)
    service.set("billing.how_to_pay", "GCB Bank, account 1234")
    keys = {}
    for name, server in {
        "school": school,
        "fees": service.add_server(school.organisation, "--product", "fees"),
    }.items():
        put(server, "template/fees", text="Pay up.")
        put(server, f"wording/{REMINDER}/email", subject="Soon", body="Soon.")
        keys[f"live-{name}"] = service.with_scopes(server, "notify", "provision")
        keys[f"testing-{name}"] = service.with_test_key(server, "notify", "provision")
    return {
        mark: Party(key, mark, f"+23324400000{n}", receiver, smtp)
        for n, (mark, key) in enumerate(keys.items())
    }


@pytest.mark.parametrize(
    ("caller", "other"),
    [
        ("testing-school", "live-school"),
        ("live-school", "testing-school"),
        ("testing-fees", "testing-school"),
        ("live-fees", "live-school"),
    ],
)
def test_no_route_reads_or_changes_the_other_partys(
    service, parties, receiver, smtp, caller, other
):
    caller, other = parties[caller], parties[other]
    both_are_live = not (caller.is_test or other.is_test)
    shared = OF_THE_ORGANISATION if both_are_live else ()
    may_change = shared if caller.is_test or both_are_live else READ_LIVE
    at_first = rows_of(service)
    other.make_records()
    read_before = reads_of(other, leaving_out=may_change)
    before, heard, left = rows_of(service), len(receiver.received), what_has_left(service, smtp)
    secrets = [other.mark, other.phone, *other.ids.values()]

    caller.make_records()
    for route in sorted(ROUTES, key=in_a_working_order):
        name, is_shared = route.view.__name__, route.path.startswith(shared)
        is_closed = name in (CHANGES_SOMETHING_LIVE if caller.is_test else ONLY_FOR_TESTS)
        if not (is_shared or is_closed) and names_a_record(route):
            assert caller.call(route, other.ids).status_code == 404, name
        answer = caller.call(route, caller.ids, key=name)
        if is_closed:
            assert answer.status_code == 403, name
        elif not (caller.is_test and name == "read_reply"):
            assert answer.is_success, (name, answer.text)
        assert is_shared or not [it for it in secrets if it in answer.text], name
        if name == "list_texts":
            send_all(service)
    send_all(service)

    after = rows_of(service)
    kept = before if caller.is_test else before - at_first
    lost = {row for row in kept - after if not (both_are_live and row[0] in ITS_TABLES)}
    assert lost == set()
    if caller.is_test:
        assert [row for row in after - before if is_live(row)] == []
        assert what_has_left(service, smtp) == left
    told = receiver.received[heard:]
    assert both_are_live or {it.path.rpartition("/")[2] for it in told} == {caller.mark}
    if not caller.is_test:  # it has ended its product's subscription
        service.subscribe(caller.product.organisation, caller.mark.removeprefix("live-"))
    assert reads_of(other, leaving_out=may_change) == read_before
    # Its idempotency keys are its own too.
    [send_text] = (it for it in ROUTES if it.view.__name__ == "send_text")
    again = other.call(send_text, other.ids, key="send_text")
    assert (again.status_code, again.headers.get("Idempotent-Replayed")) == (201, None)


def in_a_working_order(route):
    """What removes something comes last, and the longer path first, as it is the smaller part."""
    ends_all = route.view.__name__ == "end_subscription"
    return (ends_all, True, -len(route.path)) if route.method == "DELETE" else (False, False, 0)


def names_a_record(route):
    return "<id:item>" in route.path or (
        "<id:public_id>" in route.path and not route.path.startswith("/organisation")
    )


def reads_of(party, leaving_out):
    return {
        route.path: party.call(route, party.ids).json()
        for route in ROUTES
        if route.method == "GET" and not route.path.startswith(leaving_out)
    }


def what_has_left(service, smtp):
    written = service.data_dir / "texts.jsonl"
    return len(smtp.received), written.exists() and written.read_text()


def rows_of(service):
    """Every row of every table, as its table's name and then each column with its value."""
    return {
        (table, *((column, str(value)) for column, value in row._mapping.items()))
        for table, rows in service.rows_by_table(apart_from=BOOKKEEPING).items()
        for row in rows
    }


# Each row of these is part of another, which names the owner.
PARTS = {
    *("appointment_attendees", "appointment_changes", "appointment_answer_links"),
    *("deliveries", "delivery_attempts", "notification_recipients", "inbox_items"),
    *("email_bodies", "email_recipients", "webhook_deliveries", "webhook_attempts"),
    *("attachment_files", "attachment_pieces", "email_attachments", "notification_attachments"),
}


def is_live(row):
    table, *columns = row
    of = dict(columns)
    named = ("id",) if table == "organisations" else ("organisation_id", "server_id", "line")
    owners = [of[name] for name in named if of.get(name, "None") not in ("None", "0")]
    is_a_twins = owners and all(it.startswith("-") for it in owners)
    is_a_twins_rate = of.get("name", "").startswith(("requests:test_", "payments:-"))
    return not (is_a_twins or is_a_twins_rate or table in PARTS)
