"""What the API says of each message, held against what the stand-ins were given."""

from collections import Counter
from dataclasses import dataclass, field

from tests.drill.fleet import CREDIT
from tests.drill.parts import Parts

HAS_LEFT = {"sent", "delivered", "undelivered"}


@dataclass
class Verdict:
    outcomes: Counter = field(default_factory=Counter)
    carried: dict = field(default_factory=dict)  # texts, by account
    by_smpp: Counter = field(default_factory=Counter)  # texts, by state
    states: dict = field(default_factory=dict)  # by recipient
    broken_promises: list = field(default_factory=list)
    faults: int = 0

    def recipients_in(self, state):
        return {to for to, its in self.states.items() if its == state}

    def count(self, outcome):
        return sum(count for (_, its), count in self.outcomes.items() if its == outcome)


def judge(fleet, sends, said_to_fail, wrong):
    parts = Parts(fleet.smpp.smsc, sends)
    carried = {name: [text.to for text in it.received] for name, it in fleet.providers.items()}
    carried[fleet.smpp.name] = parts.recipients  # one part is enough to count as an arrival
    arrived = Counter(to for recipients in carried.values() for to in recipients)
    arrived.update(address for mailer in fleet.mailers for address in mailer.addresses)
    accepted = Counter(to for send in sends for to in send.to)
    if fleet.neighbours:
        arrived.update(fleet.neighbours.arrivals())
        accepted.update(fleet.neighbours.recipients)
    if fleet.testers:
        accepted -= Counter(fleet.testers.recipients)
        wrong += fleet.testers.wrong_about(arrived)
    verdict = Verdict(
        carried={name: len(it) for name, it in carried.items()}, broken_promises=wrong
    )
    wrong += [f"{to} arrived {times} times." for to, times in arrived.items() if times > 1]
    kept = Counter()
    for kind, to, state, segments in _records(fleet, wrong):
        kept[to] += 1
        verdict.states[to] = state
        verdict.outcomes[kind, "arrived" if state in HAS_LEFT else state] += 1
        if not _is_true(state, to in arrived, to in said_to_fail):
            wrong.append(f"{to} is {state}, and arrived {arrived[to]} times.")
        if to in parts.recipients:
            verdict.by_smpp[state] += 1
            wrong += parts.wrong_about(to, state, segments)
    wrong += [f"{to} has {kept[to]} records." for to in accepted | kept if kept[to] != accepted[to]]
    wrong += _wrong_about_accounts(fleet, carried)
    wrong += _wrong_about_attachments(fleet, sends)
    if (books := fleet.service.attempt("verify")).exit_code:
        wrong.append(books.output)
    return verdict


def _wrong_about_accounts(fleet, carried):
    named = dict(fleet.service.sql("SELECT recipient, provider FROM messages"))
    for name, recipients in carried.items():
        for to in recipients:
            if named.get(to) != name:
                yield f"{to} went by {name}, and its record says {named.get(to)}."


def _wrong_about_attachments(fleet, sends):
    given = {to: send.files_for(to) for send in sends if send.kind == "email" for to in send.to}
    for mailer in fleet.mailers:
        for letter in mailer.received:
            if letter.attachments != given.get(letter.to[0]):
                yield f"{letter.to[0]} did not get just their own attachments."


def _is_true(state, has_arrived, was_said_to_fail):
    if state == "failed":
        return not has_arrived or was_said_to_fail
    return state == "unknown" or (state in HAS_LEFT and has_arrived)


def _records(fleet, wrong):
    if neighbours := fleet.neighbours:
        for to, outcome in neighbours.slack.outcomes(neighbours.stuck).items():
            yield "Slack posts", to, outcome.split()[0], None
    for client in fleet.payers:
        texts = client.every("message")
        held = [text for text in texts if text["state"] != "failed"]
        owed = sum(text["credits"] for text in held if text["paid_from"] == "credit")
        if (paid := CREDIT - client.credit()) != owed:
            wrong.append(f"{client.organisation} paid {paid} credits for texts that cost {owed}.")
        yield from (("texts", text["to"], text["state"], text["segments"]) for text in texts)
        for email in client.every("email"):
            yield from (("e-mails", it["email"], it["state"], None) for it in email["recipients"])
