"""What bad neighbours cost a well organisation, and what a crowd of slow accounts costs."""

import time
from contextlib import ExitStack, suppress
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from pathlib import Path

from sqlalchemy import make_url

from bench.harness import Figure, family_of, paying_client, percentile, status_total
from bench.provider import UNCOVERED_FROM, Provider
from tests.isolation import poison
from tests.isolation.channels import OwnMail, Slack
from tests.isolation.providers import address_of
from tests.support import mail
from tests.support.notifications import notify, put
from tests.support.product import created, numbers
from tests.support.service import kill
from tests.support.waiting import eventually

SAMPLES, GAP = 200, 0.04  # pairs of a code and an e-mail, and the seconds between two pairs
FLOOD_TEXTS, FLOOD_EMAILS = 5000, 3000
ACCOUNTS, FEW_ACCOUNTS, SLACK_DELAY = 1000, 10, 0.4


def isolation(installs):
    yield from _bad_neighbours(installs)
    yield from _slow_accounts(installs)


def _bad_neighbours(installs):
    with installs.service() as service, Provider(0.2) as provider, ExitStack() as stack:
        service.run("product", "add", "school", "--name", "School", "--domain", "school.example")
        well, stuck, flooder = (paying_client(service, it) for it in ("Well", "Stuck", "Flooder"))
        service.set("notify.codes_per_hour", 1_000_000)
        service.connect(provider, per_second=100)
        service.run("mailer", "connect", "smtp", "sink", *mail.as_options(provider.smtp_settings))
        installs.start(service)
        _waits(well, provider, numbers(10, start=10_000))  # every process has now done it once
        quiet = _waits(well, provider, numbers(SAMPLES, start=20_000))

        hung = [_hung(kind(service, stack), stuck) for kind in (OwnMail, Slack)]
        flood = _flood(flooder)
        _poison(service, stuck)
        uncovered = iter(numbers(SAMPLES, start=UNCOVERED_FROM))
        people = numbers(SAMPLES, start=30_000)
        troubled = _waits(well, provider, people, lambda: stuck.text(to=next(uncovered)))

        assert all(each.hanging for each in hung)
        assert len(service.run("set-aside", "list")) == 1
        assert "no_route" in {text["reason"] for text in stuck.every("message", state="failed")}
        assert flooder.read(flood[0])["state"] != "finished", "The flood ended too soon."
        assert mail.read(flooder, flood[-1])["status"] == "queued", "The flood ended too soon."
    for what, before, during in zip(("A code", "An e-mail"), quiet, troubled, strict=True):
        name = f"{what} among bad neighbours (99th percentile)"
        yield Figure(name, during, "ms", at_most=1000)
        name, note = f"{what}, against a quiet install", f"{during:.0f} ms against {before:.0f}"
        yield Figure(name, during / before, "x", at_most=3, note=note)


def _hung(channel, client):
    channel.provider.hang()
    channel.join(client)
    channel.send(client, numbers(50))
    return channel.provider


def _flood(client):
    people = numbers(FLOOD_EMAILS, start=40_000)
    emails = [
        mail.send(client, *map(address_of, people[first : first + 50]))
        for first in range(0, FLOOD_EMAILS, 50)
    ]
    return [client.bulk(numbers(FLOOD_TEXTS)), *emails]


def _poison(service, client):
    """It falls due while the well organisation is being timed."""
    text = client.text(send_at=(datetime.now(UTC) + timedelta(seconds=2)).isoformat())
    poison.of_waiting_text(service, f"subject = '{text['public_id']}'")


def _waits(client, provider, people, now_and_then=lambda: None):
    """The 99th percentile for codes and for e-mails, in milliseconds until the provider has it."""
    codes, emails = {}, {}
    for place, person in enumerate(people):
        time.sleep(GAP)
        codes[person] = time.monotonic()
        created(client.try_code(to=person))
        emails[address_of(person)] = time.monotonic()
        mail.send(client, address_of(person))
        if place % 10 == 0:
            now_and_then()

    def all_arrivals():
        time.sleep(0.2)
        arrived = {to: at for at, to in provider.arrivals()}
        return arrived.keys() >= (codes | emails).keys() and arrived

    arrived = eventually(all_arrivals)
    return [
        percentile([(arrived[to] - at) * 1000 for to, at in posted.items()], 0.99)
        for posted in (codes, emails)
    ]


def _slow_accounts(installs):
    with installs.service() as service, Provider(SLACK_DELAY) as slack:
        first = paying_client(service)
        clients = [first, *(_also_served(first, n) for n in range(1, ACCOUNTS))]
        few, many = (_peaks(service, slack, each) for each in (clients[:FEW_ACCOUNTS], clients))
    for what, with_few, with_many in zip(("Threads", "Connections"), few, many, strict=True):
        name = f"{what} with {ACCOUNTS:,} slow accounts, against {FEW_ACCOUNTS}"
        note = f"{with_many} against {with_few}"
        yield Figure(name, with_many / with_few, "x", at_most=1.1, note=note)


def _also_served(client, n):
    added = client.service.run("organisation", "add", f"School {n}", "--country", "GH")
    client.service.subscribe(added["public_id"], "school")
    return replace(client, organisation=added["public_id"])


def _peaks(service, slack, clients):
    """The most threads and database connections that a new process uses to send the same posts."""
    hooks = [f"{slack.url}/services/{n}" for n in range(ACCOUNTS)]
    for place, client in enumerate(clients):
        put(client, "channel/slack", account={"url": hooks[place]})
        notify(client, [{"slack": hook} for hook in hooks[place :: len(clients)]], ["slack"])
    expected, sender, samples = slack.count() + ACCOUNTS, service.spawn_sender(), []

    def has_sent_all():
        samples.append((status_total(sender, "Threads"), _connections(service, sender)))
        return time.sleep(0.1) or slack.count() >= expected

    eventually(has_sent_all, patience=180)
    eventually(lambda: not service.sql("SELECT 1 FROM outbox LIMIT 1"))
    kill(sender)
    return [max(each) for each in zip(*samples, strict=True)]


def _connections(service, process):
    """A connection to SQLite has its write-ahead log open, and one to PostgreSQL a socket."""
    opened = []
    for pid in family_of(process):
        for descriptor in Path(f"/proc/{pid}/fd").iterdir():
            with suppress(FileNotFoundError):  # it was closed meanwhile
                opened.append(str(descriptor.readlink()))
    if not (port := make_url(service.environment["NUNTIUS_DATABASE_URL"]).port):
        return sum(name.endswith("-wal") for name in opened)
    sockets = map(str.split, Path("/proc/net/tcp").read_text().splitlines())
    to_database = {f"socket:[{it[9]}]" for it in sockets if it[2].endswith(f":{port:04X}")}
    return len(to_database.intersection(opened))
