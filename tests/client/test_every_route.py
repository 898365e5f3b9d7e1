"""One tour of a running server, held against its OpenAPI document."""

import inspect
import re
from datetime import UTC, datetime, timedelta

import httpx
import pytest

from nuntius.client import Client, Conflict, NotFound, Recipient, verify_webhook
from nuntius.client.connection import Routes
from nuntius.client.records import Pages, Record
from tests.support.product import NUMBER, numbers
from tests.support.waiting import eventually

TOMORROW = datetime.now(UTC).replace(microsecond=0) + timedelta(days=1)
HELLO = {"text": "Hello {name}", "title": "A test", "values": {"name": "Ama"}}


def test_the_client_has_every_route_and_field(service, school, twilio, smtp, receiver, watched):
    key = service.with_scopes(school, "notify", "provision").key
    service.run("template", "set", "fees", "Fees are due on {day}.")
    service.give_credit(school, 1000)
    service.serve()

    with Client(service.url, key, transport=watched) as product:
        nuntius = product.acting_for(school.organisation)
        tour_organisations(product, school)
        tour_texts(nuntius, twilio, receiver)
        tour_batches(nuntius, twilio)
        tour_opt_outs(nuntius)
        tour_email(nuntius, smtp)
        tour_account(nuntius)
        tour_top_ups(nuntius, service)
        tour_settings(nuntius, smtp)
        tour_notifications(nuntius, twilio)
        tour_appointments(nuntius, twilio)
        tour_replies(nuntius, service, twilio)
    with Client(service.url, service.with_test_key(school).key, transport=watched) as product:
        tour_pretend_balance(product.acting_for(school.organisation))

    document = service.http.get("/v1/openapi.json").json()
    assert list(watched.missing_from(document)) == []
    assert watched.untyped == set()


def tour_organisations(product, school):
    added = product.organisations.add(
        "Tema Clinic",
        country="GH",
        reference=7,
        members=[{"email": "nurse@tema.example", "role": "owner"}],
    )
    listed = [each.public_id for each in product.organisations.list()]
    assert listed == [school.organisation, added.public_id]
    product.organisations.change(added.public_id, country=None, hosts=["tema.example"])
    found = product.organisations.find(7)
    assert (found.name, found.country, found.hosts) == ("Tema Clinic", None, ["tema.example"])
    assert [each.role for each in product.organisations.get(added.public_id).members] == ["owner"]
    product.organisations.end_subscription(added.public_id)
    assert product.organisations.find(7) is None


def tour_texts(nuntius, twilio, receiver):
    webhook = nuntius.webhooks.add(receiver.url, ["message.changed"])
    assert webhook.secret not in repr(webhook)
    assert [each.url for each in nuntius.webhooks.list()] == [receiver.url]
    assert {each.code: each.tokens for each in nuntius.texts.templates()}["fees"] == ["day"]
    own = nuntius.texts.set_template("pin", "PIN {pin}", secret_tokens=["pin"], if_version=0)
    assert (own.own, own.version, nuntius.texts.template("pin")) == (True, 1, own)
    nuntius.texts.remove_template("pin")
    assert nuntius.texts.quote(text="It’s due").cheaper is None

    text = nuntius.texts.send("024 412 3456", template="fees", values={"day": 5}, reference="p-17")
    [request] = eventually(lambda: receiver.received)
    event = verify_webhook(request.body, request.headers, webhook.secret)
    assert (event.type, event.data["message"]) == ("message.changed", text.public_id)
    assert [(each.to, each.body) for each in twilio.received] == [(NUMBER, "Fees are due on 5.")]
    assert nuntius.texts.get(text.public_id).state == "sent"
    with pytest.raises(Conflict, match="too late"):
        nuntius.texts.cancel(text.public_id)
    nuntius.webhooks.delete(webhook.public_id)

    waiting = nuntius.texts.send(NUMBER, text="Hello", title="A test", send_at=TOMORROW)
    assert waiting.send_at == TOMORROW
    assert nuntius.texts.cancel(waiting.public_id).reason == "cancelled"
    assert [each.public_id for each in nuntius.texts.list(reference="p-17")] == [text.public_id]


def tour_batches(nuntius, twilio):
    assert nuntius.batches.dry_run(numbers(205), **HELLO).cost == 205
    large = nuntius.batches.send(numbers(205), **HELLO, send_at=TOMORROW)
    texts = nuntius.batches.texts(large.public_id)
    assert len(texts.data) == 100
    assert [each.to for each in texts] == [each.to for each in texts] == numbers(205)
    rest = nuntius.batches.texts(large.public_id, cursor=texts.next_cursor)
    assert [each.to for each in rest] == numbers(105, start=100)
    assert nuntius.batches.pause(large.public_id).state == "paused"
    assert nuntius.batches.resume(large.public_id).state == "scheduled"
    assert nuntius.batches.cancel(large.public_id).counts.cancelled == 205
    rest = nuntius.batches.finish(large.public_id)
    assert nuntius.batches.cancel(rest.public_id).retry_of == large.public_id

    twilio.script("refuse")
    to = [{"to": NUMBER, "values": {"name": "Kofi"}}, "N/A"]
    small = nuntius.batches.send(to, **HELLO, reference="t-2", skip_invalid=True)
    assert [each.place for each in small.skipped] == ["recipients.1.to"]
    [listed] = nuntius.batches.list(reference="t-2", since=small.created_at.isoformat())
    assert (listed.public_id, listed.skipped_count) == (small.public_id, 1)
    eventually(lambda: nuntius.batches.get(small.public_id).counts.failed)
    again = nuntius.batches.retry(small.public_id)
    eventually(lambda: nuntius.batches.get(again.public_id).counts.sent)
    assert (again.retry_of, twilio.received[-1].body) == (small.public_id, "Hello Kofi")


def tour_top_ups(nuntius, service):
    service.run("pack", "add", "--credits", 1000, "--price", 5000)
    service.set("billing.how_to_pay", "GCB Bank, account 1234")
    [pack] = nuntius.top_ups.packs()
    first, second = (nuntius.top_ups.start(pack.public_id, "pta@example.com") for _ in range(2))
    assert first == second == nuntius.top_ups.get(first.public_id)
    assert nuntius.top_ups.start(pack.public_id, first.email, idempotency_key="another") != first


def tour_opt_outs(nuntius):
    entry = nuntius.opt_outs.add("sms", "024 412 3456", kind="announcement")
    assert (
        list(nuntius.opt_outs.list(to=NUMBER)) == [nuntius.opt_outs.get(entry.public_id)] == [entry]
    )
    assert nuntius.batches.dry_run([NUMBER], **HELLO, kind="announcement").opted_out == 1
    nuntius.opt_outs.lift(entry.public_id)
    assert list(nuntius.opt_outs.list()) == []


def tour_replies(nuntius, service, twilio):
    service.run("number", "add", "twilio", "1945")
    text = nuntius.texts.send(NUMBER, text="Coming?", title="A test", replies=True)
    eventually(lambda: nuntius.texts.get(text.public_id).state == "sent")
    address = f"{service.url}/v1/notify/report/twilio"
    service.http.send(twilio.incoming(address, NUMBER, "1945", "Thanks"))
    [reply] = nuntius.replies.list(channel="sms", message=text.public_id)
    assert (nuntius.replies.get(reply.public_id), reply.sender) == (reply, NUMBER)


def tour_email(nuntius, smtp):
    email = nuntius.emails.send("ama@example.com", subject="Fees", body="Due", kind="transactional")
    eventually(lambda: nuntius.emails.get(email.public_id).status == "sent")
    assert [each.to for each in smtp.received] == [["ama@example.com"]]
    assert [each.recipients[0].state for each in nuntius.emails.list()] == ["sent"]
    words = {"subject": "Fees", "body": "# Due", "format": "markdown", "kind": "transactional"}
    scheduled = nuntius.emails.send("ama@example.com", **words, send_at=TOMORROW)
    cancelled = nuntius.emails.cancel(scheduled.public_id)
    assert (cancelled.send_at, cancelled.recipients[0].reason) == (TOMORROW, "cancelled")


def tour_account(nuntius):
    assert nuntius.account.balance().credit == 998
    assert sum(day.texts for day in nuntius.account.text_usage().days) == 2
    assert sum(day.recipients for day in nuntius.account.email_usage().days) == 1
    assert nuntius.account.request_sender("Odumase").state == "pending"
    assert nuntius.account.sender().name == "Odumase"


def tour_pretend_balance(nuntius):
    assert nuntius.account.set_balance(3).credit == 3
    nuntius.account.reset_balance()
    assert nuntius.account.balance().credit == 1_000_000


def tour_settings(nuntius, smtp):
    account = smtp.settings | {"from_address": "office@school.example"}
    assert nuntius.channels.test("email", account).works
    assert nuntius.channels.put("email", account=account).has_account
    assert nuntius.channels.put("email", active=False).has_account
    assert not nuntius.channels.put("email", account=None).has_account
    assert [each.channel for each in nuntius.channels.list() if not each.active] == ["email"]
    assert nuntius.channels.get("sms").active

    rule = nuntius.rules.put("fees_due", "slack", enabled=False)
    assert list(nuntius.rules.list()) == [nuntius.rules.get("fees_due", "slack")] == [rule]
    default = nuntius.default_rules.put("fees_due", "slack")
    assert list(nuntius.default_rules.list()) == [nuntius.default_rules.get("fees_due", "slack")]
    nuntius.rules.delete("fees_due", "slack")
    assert (nuntius.rules.get("fees_due", "slack"), default.source) == (default, "product")
    nuntius.default_rules.delete("fees_due", "slack")
    for rules in (nuntius.default_rules, nuntius.rules):
        event = "appointment_reminder"
        kept = rules.put_fallback(event, mode="first", order=["whatsapp", "sms"], fallback_after=30)
        assert kept == rules.get_fallback(event) in list(rules.list_fallbacks())
        rules.delete_fallback(event)

    for_staff = {"audience": "internal", "locale": "fr"}
    wording = nuntius.wording.put("fees_due", "sms", body="{pupil} doit payer.", **for_staff)
    assert list(nuntius.wording.list()) == [nuntius.wording.get("fees_due", "sms", **for_staff)]
    assert (wording.audience, wording.tokens) == ("internal", ["pupil"])
    nuntius.wording.delete("fees_due", "sms", **for_staff)
    nuntius.wording.put("fees_due", "sms", body="{pupil}'s fees are due.")


def tour_notifications(nuntius, twilio):
    who = "auth0|Ama Ɔ? 100%"
    nuntius.people.put(who, name="Ama", email="ama@example.com", phone=NUMBER)
    assert nuntius.people.put(who, email=None) == nuntius.people.get(who)
    assert (
        dict(nuntius.people.get(who)).items() >= {"id": who, "email": None, "name": "Ama"}.items()
    )

    assert [each.id for each in nuntius.people.list(phone=NUMBER)] == [who]

    to = [Recipient(who, via=["sms", "inbox"]), *(Recipient(n) for n in range(100))]
    about = {"via": ["inbox"], "values": {"pupil": "Kofi"}, "reference": "t-1"}
    sent = nuntius.notifications.send("fees_due", to, **about, wait=30)
    assert (sent.counts["sent"], twilio.received[-1].body) == (102, "Kofi's fees are due.")
    assert len(nuntius.notifications.get(sent.public_id).deliveries) == 100
    assert len(list(nuntius.notifications.deliveries(sent.public_id))) == 102
    assert [each.public_id for each in nuntius.notifications.list(reference="t-1")] == [
        sent.public_id
    ]
    scheduled = nuntius.notifications.send("fees_due", to, **about, send_at=TOMORROW)
    cancelled = nuntius.notifications.cancel(scheduled.public_id)
    assert (cancelled.send_at, cancelled.counts["cancelled"]) == (TOMORROW, 102)

    [item] = inbox = nuntius.inbox.list(who, unread=True)
    assert (inbox.unread_count, item.data) == (1, {"pupil": "Kofi"})
    assert nuntius.inbox.mark_read(who, item.id).read_at
    assert [nuntius.inbox.mark_all_read(person) for person in (who, 0)] == [0, 1]
    nuntius.inbox.delete(who, item.id)
    nuntius.people.delete(who)
    with pytest.raises(NotFound):
        nuntius.people.get(who)


def tour_appointments(nuntius, twilio):
    nuntius.rules.put("appointment_reminder", "sms", offsets=[60])
    people = {"customer": Recipient(phone=NUMBER), "staff": [Recipient(12, audience="internal")]}
    ends_at = TOMORROW + timedelta(minutes=30)
    booked = nuntius.appointments.put(5, starts_at=TOMORROW, ends_at=ends_at, **people)
    assert [each.due_at for each in booked.reminders] == [TOMORROW - timedelta(hours=1)]
    cancelled = nuntius.appointments.put(5, status="cancelled")
    assert (cancelled.ends_at, cancelled.staff[0].id, cancelled.reminders) == (ends_at, "12", [])
    nuntius.appointments.notify(5, "sms", audience="customer")
    eventually(lambda: twilio.received[-1].body.endswith("is cancelled."))
    assert len(nuntius.appointments.get(5).notifications) == 3
    [listed] = nuntius.appointments.list(since=TOMORROW, until=TOMORROW.date(), person=12)
    assert (listed.id, listed.status) == ("5", "cancelled")


@pytest.fixture
def watched(monkeypatch):
    transport = Watched()
    for group in Routes.__subclasses__():
        for name, method in inspect.getmembers(group, inspect.isfunction):
            if not name.startswith("_"):
                monkeypatch.setattr(group, name, transport.watching(method))
    return transport


class Watched(httpx.HTTPTransport):
    """Notes which method makes which request, and any field of an answer that has no type."""

    def __init__(self):
        super().__init__()
        self.untyped = set()
        self._calls = []
        self._parameters = ()

    def watching(self, method):
        def call(*arguments, **named):
            self._parameters = inspect.signature(method).parameters
            answer = method(*arguments, **named)
            self._note_untyped(answer)
            return answer

        return call

    def handle_request(self, request):
        named = {*self._parameters, *re.findall(r'"(dry_run)"', request.content.decode())}
        if "audience" in named:
            named.add("class")
        if "Idempotency-Key" in request.headers and "idempotency_key" in named:
            named.add("Idempotency-Key")
        self._calls.append((f"{request.method.lower()} {request.url.path}", named))
        return super().handle_request(request)

    def _note_untyped(self, answer):
        if isinstance(answer, Pages):
            self._note_untyped(answer.data)
        elif isinstance(answer, list):
            for each in answer:
                self._note_untyped(each)
        elif isinstance(answer, Record):
            self.untyped |= {f"{type(answer).__name__}.{name}" for name in answer.model_extra}
            self._note_untyped(list(dict(answer).values()))

    def missing_from(self, document):
        for path, operations in document["paths"].items():
            for method, operation in operations.items():
                route = re.sub(r"{\w+}", "[^/]+", f"{method} {path}")
                calls = [named for call, named in self._calls if re.fullmatch(route, call)]
                if not calls:
                    yield f"{method} {path}"
                elif lacking := _inputs_of(operation, document).difference(*calls):
                    yield f"{method} {path}: {sorted(lacking)}"


def _inputs_of(operation, document):
    parameters = operation["parameters"]
    names = {p["name"] for p in parameters if p["in"] == "query" or p["name"] == "Idempotency-Key"}
    if body := operation.get("requestBody"):
        model = body["content"]["application/json"]["schema"]["$ref"].rpartition("/")[2]
        names |= document["components"]["schemas"][model]["properties"].keys()
    return names
