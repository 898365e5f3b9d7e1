"""What the API says of each message, held against what the stand-ins were given."""

from collections import Counter
from dataclasses import dataclass, field

from tests.drill.fleet import CREDIT

HAS_LEFT = {"sent", "delivered", "undelivered"}


@dataclass
class Verdict:
    outcomes: Counter = field(default_factory=Counter)
    carried: dict = field(default_factory=dict)  # texts, by account
    broken_promises: list = field(default_factory=list)


def judge(fleet, sends, said_to_fail, wrong):
    arrived = Counter(text.to for it in fleet.providers.values() for text in it.received)
    arrived.update(address for mailer in fleet.mailers for address in mailer.addresses)
    arrived.update(fleet.neighbours.arrivals())
    accepted = Counter([*(to for send in sends for to in send.to), *fleet.neighbours.recipients])
    verdict = Verdict(broken_promises=wrong)
    wrong += [f"{to} arrived {times} times." for to, times in arrived.items() if times > 1]
    kept = Counter()
    for kind, to, state in _records(fleet, wrong):
        kept[to] += 1
        verdict.outcomes[kind, "arrived" if state in HAS_LEFT else state] += 1
        if not _is_true(state, to in arrived, to in said_to_fail):
            wrong.append(f"{to} is {state}, and arrived {arrived[to]} times.")
    wrong += [f"{to} has {kept[to]} records." for to in accepted | kept if kept[to] != accepted[to]]
    wrong += _wrong_about_accounts(fleet, verdict)
    if (books := fleet.service.attempt("verify")).exit_code:
        wrong.append(books.output)
    return verdict


def _wrong_about_accounts(fleet, verdict):
    named = dict(fleet.service.sql("SELECT recipient, provider FROM messages"))
    for name, provider in fleet.providers.items():
        verdict.carried[name] = len(provider.received)
        for text in provider.received:
            if named.get(text.to) != name:
                yield f"{text.to} went by {name}, and its record says {named.get(text.to)}."


def _is_true(state, has_arrived, was_said_to_fail):
    if state == "failed":
        return not has_arrived or was_said_to_fail
    return state == "unknown" or (state in HAS_LEFT and has_arrived)


def _records(fleet, wrong):
    neighbours = fleet.neighbours
    for to, outcome in neighbours.slack.outcomes(neighbours.stuck).items():
        yield "Slack posts", to, outcome.split()[0]
    for client in (*fleet.clients, neighbours.stuck, neighbours.flooder):
        texts = client.every("message")
        held = [text for text in texts if text["state"] != "failed"]
        owed = sum(text["credits"] for text in held if text["paid_from"] == "credit")
        if (paid := CREDIT - client.credit()) != owed:
            wrong.append(f"{client.organisation} paid {paid} credits for texts that cost {owed}.")
        yield from (("texts", text["to"], text["state"]) for text in texts)
        for email in client.every("email"):
            yield from (("e-mails", each["email"], each["state"]) for each in email["recipients"])
