"""Slack, WhatsApp and added channels, which go by an organisation's own account and its driver."""

import json
from collections.abc import Callable, Mapping, Sequence
from datetime import timedelta
from functools import partial

from sqlalchemy import update

from nuntius import clock
from nuntius.database import run
from nuntius.dispatch import credentials, pretend_reports, retries
from nuntius.dispatch.accounts import OwnAccounts, ProviderAccount
from nuntius.dispatch.channel import Channel, Go, Outcome, Sender, Stop
from nuntius.dispatch.delivery_hooks import Tried
from nuntius.errors import Invalid
from nuntius.notifications import (
    channels,
    dues,
    last_checks,
    own_accounts,
    provider_opt_outs,
    states,
)
from nuntius.notifications.dues import Due
from nuntius.notifications.records import Delivery
from nuntius.notifications.states import Change, ended
from nuntius.outbox import tasks
from nuntius.outbox.lines import BULK, SINGLE, Line
from nuntius.outbox.tasks import Claim, Hold, NewTask
from nuntius.providers import http, pretend
from nuntius.providers.channels.contract import ChannelDriver, Note
from nuntius.providers.contract import Answer, NoAnswer
from nuntius.vault import vault

LANE_KIND = "channel"
LONGEST_WAIT = timedelta(days=1)
NO_ACCOUNT = Stop("no_account", "The organisation has no account for this channel.")
NOT_DELIVERED = Stop("not_delivered", "In a test, no message reaches this number.")


def lane_of(channel: str) -> str:
    return f"{LANE_KIND}:{channel}"


def begin(due: Due, _: Note) -> Change:
    occasion, channel = due.occasion, due.row.channel
    # A Slack recipient may bring their own address, but pace and health are kept on an account.
    if not occasion.owner.is_test:
        own_accounts.open_unless_there(occasion.owner, channel)
    task = NewTask(
        lane_of(channel),
        str(due.row.id),
        Line(*occasion.owner, BULK if occasion.is_bulk else SINGLE),
        expires_at=clock.now() + LONGEST_WAIT,
        correlation_id=occasion.correlation_id,
        hold=due.hold(),
    )
    tasks.add(task)
    return Change(due.row.id, "queued", timed_from=task.hold and task.hold.until)


class DrivenChannel(Channel[Note]):
    retries = retries.for_messages(LONGEST_WAIT)
    no_account = NO_ACCOUNT
    out_of_reach = Stop("unreachable", "The organisation's account could not be used for a day.")

    def __init__(self, lane: str) -> None:
        self.lane = lane
        self._name = lane.partition(":")[2]

    def routes(self, lines: Sequence[Line]) -> Mapping[Line, Sequence[ProviderAccount]]:
        own = OwnAccounts(self._name, {line.organisation_id for line in lines})
        found = {line: own.of(line.organisation_id, line.product_id) for line in lines}
        return {line: [it] if it and self._can_send(it) else [] for line, it in found.items()}

    def sender(self, account: ProviderAccount) -> Sender[Note]:
        if not self._can_send(account):
            raise NoAnswer(NO_ACCOUNT.detail)
        try:
            values = credentials.unseal(account.sealed_settings)
            driver = own_accounts.driver_with(channels.find(self._name), values)
        except Invalid:
            raise NoAnswer("Its settings are not those that the driver needs.") from None
        return Sender(partial(_send, driver), driver.per_second, driver.paced_by_address)

    def pretend(self, message: Note) -> Answer:
        return pretend.send_note(message)

    def check(
        self, claims: Sequence[Claim], account: ProviderAccount
    ) -> Mapping[str, Go[Note] | Stop | Hold]:
        loaded = dues.load([int(claim.subject) for claim in claims])
        queued = [due for due in loaded if due.row.state == "queued"]
        stops = last_checks.on_the_block_list(queued)
        dues.keep_links(queued)  # the wording may have gained one since it began
        return {str(due.row.id): stops.get(due.row.id) or _verdict(due) for due in queued}

    def apply(self, outcomes: Sequence[Outcome]) -> None:
        states.note_attempts(
            [
                Tried(int(it.subject), it.hand_over.at, "unknown", it.detail)
                for it in outcomes
                if it.hand_over and not it.answer  # abandoned, so no answer was recorded
            ]
        )
        changes = [_change(outcome) for outcome in outcomes if outcome.state != "waiting"]
        of_tests = [outcome for outcome in outcomes if outcome.pretend_report]
        if self._name == "whatsapp":  # the only one of these channels with delivery reports
            changes += _pretend_statuses(of_tests)
        provider_opt_outs.record(changes)
        states.apply(changes)
        for it in of_tests:
            its_delivery = update(Delivery).filter_by(id=int(it.subject))
            run(
                its_delivery.values(
                    sealed_test_words=vault().seal(json.dumps(it.pretend_report.words))
                )
            )

    def _can_send(self, account: ProviderAccount) -> bool:
        channel = channels.every().get(self._name)
        if channel is None or account.sealed_settings:
            return channel is not None
        return not credentials.missing(own_accounts.fields_of(channel), {})


def _verdict(due: Due) -> Go[Note] | Stop | Hold:
    note = due.note()
    if isinstance(note, Stop):
        return note
    if hold := due.hold():
        return hold
    secrets = tuple(due.secrets_in(note).values())
    whole = due.occasion.public_id
    return Go(lambda: note, secrets, due.row.id, recipient=note.to, known_as=whole, part_of=whole)


def _send(driver: ChannelDriver, notes: Sequence[Note], admit: Callable[[], None]) -> Answer:
    with http.before_write(admit):
        return driver.send(notes[0])


def _pretend_statuses(of_tests: Sequence[Outcome]) -> list[Change]:
    """Returns the changes to `delivered`, and queues each failure to come later."""
    delivered = []
    for it in of_tests:
        if it.pretend_report.outcome == "delivered":
            delivered.append(Change(int(it.subject), "delivered"))
        elif it.pretend_report.outcome:
            failure = Change(int(it.subject), "undelivered", *NOT_DELIVERED)
            pretend_reports.put_off(pretend_reports.WHATSAPP_LANE, it.line, failure)
    return delivered


def _change(outcome: Outcome) -> Change:
    delivery_id, reason = int(outcome.subject), outcome.reason
    assert outcome.state != "waiting"
    if outcome.state == "failed" and not outcome.answer:
        return ended(delivery_id, reason, outcome.detail)
    return Change(
        *(
            delivery_id,
            outcome.state,
            "refused" if reason == "no_route" else reason,
            outcome.detail,
        ),
        provider_id=outcome.answer.provider_id if outcome.answer else None,
        only_if_unknown=outcome.is_late,
    )
