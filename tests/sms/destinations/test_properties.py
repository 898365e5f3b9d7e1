"""Whatever changes, each text is charged its quoted price once, and the report is the ledger."""

from collections import Counter
from datetime import UTC, datetime
from decimal import Decimal
from random import Random

import pytest

from tests.support.routes import GHANA_20, GHANA_24, NIGERIA, carriers_of
from tests.support.waiting import eventually

STEPS = 70
COUNTRIES = {GHANA_24: "GH", GHANA_20: "GH", NIGERIA: "NG", "+14165550143": "CA"}
DESTINATIONS = ["any", "GH", "NG", "CA", "+233", "+23324", "+2332441", "+1"]
WORDS = ["a", "a" * 161, "ɛ" * 150]
ANSWERS = ["accept", "accept", "refuse", "drop", "error"]


def closest(rules, number, *owners):
    """The manual's rule, written again with no thought of speed."""
    places = [number[:length] for length in range(len(number), 1, -1)] + [COUNTRIES[number], "any"]
    return next((rules[*who, it] for who in owners for it in places if (*who, it) in rules), None)


class Business:
    def __init__(self, service, accounts, later, chance):
        self.service, self.accounts, self.later, self.chance = service, accounts, later, chance
        self.clients = [service.add_client(name, texts_a_month=6) for name in ("One", "Two")]
        self.prices, self.costs, self.routes = {}, {}, {(None, None, "any"): ["one"]}
        self.quoted, self.waiting, self.cost_of, self.records = {}, {}, {}, []
        self.bought, self.paid, self.months = Counter(), Decimal(), set()
        service.set("notify.charge_texts", "true")
        for client in self.clients:
            self.buy(client)

    def step(self):
        often = [self.send, self.send_bulk, self.change_a_price, self.change_a_route] * 3
        others = [self.change_a_cost, self.hand_over, self.report, self.cancel] * 2
        self.chance.choice([*often, *others, self.buy, self.end_the_month])()

    def buy(self, client=None):
        client, credits = client or self.chance.choice(self.clients), self.chance.randint(20, 90)
        price = Decimal(credits * self.chance.randint(0, 6)) / 100
        paid = ("--price", price, "--currency", "GHS") if price else ()
        why = ("--reason", "purchase", "--note", "By invoice")
        self.service.run("credit", "adjust", client.organisation, "--by", credits, *why, *paid)
        self.bought[client] += credits
        self.paid += price

    def change_a_price(self):
        self._change("price", self.prices, [], self.chance.randint(1, 5))

    def change_a_route(self):
        kind = self.chance.choice([None, None, "single", "bulk"])
        accounts = self.chance.sample(list(self.accounts), self.chance.randint(1, 3))
        self._change("route", self.routes, [kind], accounts)

    def _change(self, command, rules, kinds, value):
        owner = self.chance.choice([None, None, *(it.organisation for it in self.clients)])
        key = (owner, *kinds, self.chance.choice(DESTINATIONS))
        if is_removal := bool(rules) and self.chance.random() < 0.25:
            key = self.chance.choice(list(rules))
            del rules[key]
        else:
            rules[key] = value
        flags = [
            it
            for pair in zip(["--client", "--kind"], key[:-1], strict=False)
            if pair[1]
            for it in pair
        ]
        values = [] if is_removal else value if kinds else [value]
        self.service.run(command, "remove" if is_removal else "set", key[-1], *values, *flags)

    def change_a_cost(self):
        key = (self.chance.choice(list(self.accounts)), self.chance.choice(DESTINATIONS[:4]))
        self.costs[key] = Decimal(self.chance.randint(1, 90_000)).scaleb(-6)
        self.service.run("provider", "cost", *key, "--price", self.costs[key], "--currency", "GHS")

    def _quote(self, client, to, words):
        quote = client.post("quote", {"to": to, "text": words}).json()
        each = closest(self.prices, to, [client.organisation], [None]) or 1
        assert quote["credits"] == each * quote["segments"]
        return quote["credits"]

    def send(self):
        client, to, words = map(self.chance.choice, (self.clients, list(COUNTRIES), WORDS))
        credits = self._quote(client, to, words)
        record = client.try_text(words, to).json()
        self.records.append((client, record))
        self._keep(client, "single", client.read(record), credits)

    def send_bulk(self):
        client, words = map(self.chance.choice, (self.clients, WORDS))
        quotes = {to: self._quote(client, to, words) for to in self.chance.sample([*COUNTRIES], 3)}
        dry_run = client.try_bulk(quotes, words, dry_run=True).json()
        answer = client.try_bulk(quotes, words)
        assert dry_run["cost"] == sum(quotes.values())
        assert answer.status_code == (422 if dry_run["reason"] else 201)
        self.records.append((client, answer.json()))
        for text in client.every(f"{client.path_of(answer.json())}/message"):
            self._keep(client, "bulk", text, quotes[text["to"]])

    def _keep(self, client, kind, text, credits):
        self.quoted[text["public_id"]] = credits
        self.waiting[text["public_id"]] = client, kind, text

    def cancel(self):
        for client, record in self.records[-self.chance.randint(1, 3) :][:1]:
            assert client.cancel(record).status_code in (200, 409)

    def hand_over(self):
        for standin in self.accounts.values():
            standin.script(*self.chance.choices(ANSWERS, k=2), "accept")
        self.later(seconds=5)  # past the last dispatchers' leases
        self.service.start_sending()
        eventually(lambda: not self.service.sql("SELECT 1 FROM outbox WHERE lane = 'sms'"))
        self.service.stop_sending()
        self.months.add(f"{datetime.now(UTC):%Y-%m}")
        while self.waiting:
            self._check_its_way(*self.waiting.popitem()[1])

    def _check_its_way(self, client, kind, text):
        owners = [(who, its) for who in (client.organisation, None) for its in (kind, None)]
        route = closest(self.routes, text["to"], *owners) or []
        carriers = carriers_of(text, self.accounts)
        assert carriers in ([], *([name] for name in route))
        assert carriers or client.read(text)["state"] == "failed"
        assert route == [] or client.read(text)["reason"] != "no_route"
        for name in carriers:
            each = closest(self.costs, text["to"], [name])
            self.cost_of[text["public_id"]] = each and each * text["segments"]

    def report(self):
        standin = self.chance.choice(list(self.accounts.values()))
        for sent in self.chance.sample(standin.received, min(3, len(standin.received))):
            outcome = self.chance.choice(["delivered", "undelivered", "failed"])
            assert self.service.report(standin, sent, outcome).status_code == 200

    def end_the_month(self):
        self.hand_over()
        self.later(days=31)

    def check_the_charges(self):
        """Gives the texts that have not failed."""
        standing = []
        for client in self.clients:
            texts = client.every("message")
            assert all(it["credits"] == self.quoted[it["public_id"]] for it in texts)
            lines = self.service.run("credit", "ledger", client.organisation, "--count", 10_000)
            found = [(it["message"], it["amount"]) for it in lines if it["message"]]
            charged = [it for it in texts if it["paid_from"] == "credit"]
            due = [(it["public_id"], -it["credits"]) for it in charged]
            due += [(it["public_id"], it["credits"]) for it in charged if it["state"] == "failed"]
            assert sorted(found) == sorted(due)
            assert client.credit() == self.bought[client] + sum(amount for _, amount in found)
            standing += [it for it in texts if it["state"] != "failed"]
        return standing

    def reported(self, by):
        """Over every month: what its rows add up to, which must be what its total says."""
        sums = Counter()
        for month in self.months:
            report = self.service.run("report", "--month", month, "--by", by)
            of_rows = Counter()
            for row in report["rows"]:
                of_rows.update(_figures(row))
            assert of_rows == _figures(report["total"])
            sums.update(of_rows)
        return sums, report["unspent"]


def _figures(row):
    counts = {name: row[name] for name in ("texts", "segments", "credits", "texts_without_cost")}
    return Counter(counts | {it: Decimal(row[it].get("GHS", 0)) for it in ("cost", "earnings")})


@pytest.mark.parametrize("seed", [1, 2])
def test_every_text_pays_its_quote_once_and_the_report_equals_the_ledger(
    service, accounts, later, database, seed
):
    business = Business(service, accounts, later, Random(f"{database} {seed}"))
    for step in range(STEPS):
        business.step()
        if step % 10 == 0:
            business.check_the_charges()
            service.run("verify")
    business.hand_over()

    texts = business.check_the_charges()
    costs = [business.cost_of[text["public_id"]] for text in texts]
    unspent_credits = sum(client.credit() for client in business.clients)
    expected = Counter(
        texts=len(texts),
        segments=sum(text["segments"] for text in texts),
        credits=business.bought.total() - unspent_credits,
        texts_without_cost=costs.count(None),
        cost=sum(filter(None, costs)),
    )
    assert len(texts) > 10
    later(days=200)
    assert service.run("purge")["texts"] == len(business.quoted)
    for by in ("client", "account", "country", "product"):
        sums, unspent = business.reported(by)
        assert sums.pop("earnings") + Decimal(unspent["value"].get("GHS", 0)) == business.paid
        assert (sums, unspent["credits"]) == (expected, unspent_credits)
