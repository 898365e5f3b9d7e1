"""Texts as a channel: which provider carries one, its last checks, and its states."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from datetime import timedelta
from functools import cache, lru_cache, partial
from typing import NamedTuple

from sqlalchemy import bindparam, func, select

from nuntius import clock, settings
from nuntius.blocklist.entries import Blocked
from nuntius.client.checks.wording import Finished
from nuntius.database import Prepared, among, read_cache
from nuntius.dispatch import quiet, retries, routing
from nuntius.dispatch.accounts import ProviderAccount
from nuntius.dispatch.channel import Channel, Go, Move, Outcome, Sender, Stop, Wait
from nuntius.dispatch.delivery_hooks import ERASED, DeliveryHooks
from nuntius.dispatch.scheduling import CANCELLED
from nuntius.fields import MessageKind
from nuntius.identity import twins
from nuntius.identity.organisations import Organisation
from nuntius.outbox.lines import SINGLE, URGENT, Line
from nuntius.outbox.tasks import Claim, Hold
from nuntius.providers import http, pretend
from nuntius.providers.contract import Answer
from nuntius.providers.sms.contract import GroupingDriver, OutgoingText, SessionDriver, TextDriver
from nuntius.sms import accepting, providers, queue, second_tries, sessions, states
from nuntius.sms.bulk.batches import Batch
from nuntius.sms.destinations import choosing, costs, routes
from nuntius.sms.messages import Kind, Message, stoppable_as
from nuntius.sms.reports import parts, receiving
from nuntius.sms.senders import reply_numbers
from nuntius.sms.senders.sender_names import Names
from nuntius.sms.states import Change
from nuntius.vault import Unreadable

CODE_RAN_OUT = Stop("too_late", "The code ran out before it could be sent.")
WAITED_AN_HOUR = Stop("too_late", "It was still waiting an hour after it was due.")
NO_ROUTE = Stop("no_route", "No route covers this number.")
NO_SENDER = Stop("no_sender", "There is no registered sender name that this text may use.")
SECRET_LOST = Stop("secret_lost", "The key that encrypted its secret words has been removed.")
TEST_SENDER = "Test"  # where a live text would have no name to go under


class _Text(NamedTuple):
    public_id: str
    recipient: str
    country: str
    text: str
    segments: int
    leg_of: int | None
    resend_of: str | None
    kind: Kind
    purpose: MessageKind
    is_urgent: bool
    organisation_id: int
    timezone: str  # the organisation's
    is_cancelled: bool
    is_paused: bool
    batch: str | None


_QUEUED = Prepared(
    select(Message.public_id, Message.recipient, Message.country, Message.text)
    .add_columns(Message.segments, Message.leg_of, Message.resend_of)
    .add_columns(Message.kind, Message.purpose, Message.is_urgent)
    .add_columns(Message.organisation_id, Organisation.timezone)
    .add_columns(Batch.cancelled_at.is_not(None), Batch.paused_at.is_not(None), Batch.public_id)
    .join_from(Message, Organisation)
    .outerjoin(Batch, Batch.id == Message.batch_id)
    .where(among(Message.public_id, "messages"), Message.state == "queued")
)
_HAS_ONE_WORDING = Prepared(
    select(func.min(Message.text) == func.max(Message.text)).where(
        Message.batch_id == bindparam("batch")
    )
)


class TextChannel(Channel[OutgoingText]):
    lane = queue.LANE
    retries = retries.for_messages(queue.LONGEST_WAIT)
    no_account = Stop("no_provider", "No text provider is connected.")
    holds_out_for = choosing.KEEPS_ITS_NAME_FOR
    out_of_reach = Stop("unreachable", "The provider could not be reached for an hour.")

    def __init__(self, hooks: DeliveryHooks, take_reply: receiving.TakeReply) -> None:
        self._hooks = hooks
        self._take_reply = take_reply
        self._has_one_wording = lru_cache(maxsize=256)(_has_one_wording)

    def routes(self, lines: Sequence[Line]) -> Mapping[Line, Sequence[ProviderAccount]]:
        return choosing.accounts_for(lines)

    def sender(self, account: ProviderAccount) -> Sender[OutgoingText]:
        driver = providers.load_driver(account)
        if isinstance(driver, SessionDriver):
            session = driver.session(sessions.store_for(account, self._take_reply))
            return Sender(lambda texts, admit: session.send(texts[0], admit), session=session)
        return Sender(partial(_send, driver))

    def pretend(self, message: OutgoingText) -> Answer:
        return pretend.send_text(message)

    def group_size(self, line: Line, account: ProviderAccount) -> int:
        can_group = account.group_size > 1 and line.group_id
        return account.group_size if can_group and self._has_one_wording(line.group_id) else 1

    def too_late(self, line: Line) -> Stop | None:
        return {URGENT: CODE_RAN_OUT, SINGLE: WAITED_AN_HOUR}.get(line.priority)

    def check(
        self, claims: Sequence[Claim], account: ProviderAccount
    ) -> Mapping[str, Go[OutgoingText] | Stop | Wait | Hold | Move]:
        texts = _still_queued(it.subject for it in claims)
        moves, names = _moves(claims, texts), Names({it.line.organisation_id for it in claims})
        blocked = Blocked("sms", {text.recipient for text in texts.values()})
        not_now = self._not_now(texts.values())
        callback_url = providers.callback_url(account)
        goes_in_parts = providers.has_a_session(account.driver)
        sender_for = cache(
            _test_sender if account.is_pretend else partial(names.for_line, account.name)
        )

        def verdict(claim: Claim, text: _Text) -> Go[OutgoingText] | Stop | Wait | Hold | Move:
            if not text.recipient:
                return ERASED
            if text.is_cancelled:
                return CANCELLED
            if text.is_paused:  # it was in flight as its send was paused, and will soon be parked
                return Wait(claim.claimed_at + timedelta(seconds=5))
            kind = stoppable_as(text.kind, text.purpose)
            if stop := blocked.stop(text.recipient, claim.line.organisation_id, kind):
                return stop
            if text.public_id in not_now:
                return not_now[text.public_id]
            if (valid_for := _valid_for(claim)) is not None and valid_for < 1:
                return CODE_RAN_OUT
            if text.public_id in moves:
                return moves[text.public_id]
            if (sender := sender_for(claim.line)) is None:
                return _without_a_name(claim, names)
            return _go(claim, text, sender, callback_url, valid_for, goes_in_parts)

        return {it.subject: verdict(it, texts[it.subject]) for it in claims if it.subject in texts}

    def check_unroutable(self, claims: Sequence[Claim]) -> Mapping[str, Stop | Move]:
        is_any = any(account.is_connected for account in providers.as_they_stand().values())
        stops = {claim.subject: NO_ROUTE if is_any else self.no_account for claim in claims}
        return {**stops, **_without_their_number(claims), **_moves(claims, _still_queued(stops))}

    def holds(self, subjects: Sequence[str]) -> Mapping[str, Hold]:
        not_now = self._not_now(_still_queued(subjects).values())
        return {subject: it for subject, it in not_now.items() if isinstance(it, Hold)}

    def _not_now(self, texts: Collection[_Text]) -> dict[str, Stop | Hold]:
        """Texts that must not go now, by ID: held, outdated, or copies of one that has arrived."""
        legs = self._hooks.check({it.leg_of: it.recipient for it in texts if it.leg_of})
        stale = {it.public_id: legs[it.leg_of] for it in texts if it.leg_of and it.leg_of in legs}
        overtaken = second_tries.overtaken(it.public_id for it in texts if it.resend_of)
        arrived = dict.fromkeys(overtaken, Stop("cancelled", second_tries.ARRIVED.detail))
        return {**_holds(texts), **stale, **arrived}

    def apply(self, outcomes: Sequence[Outcome]) -> None:
        ended = [outcome for outcome in outcomes if outcome.state != "waiting"]
        reports = (
            receiving.change_for(it.subject, it.pretend_report) for it in ended if it.pretend_report
        )
        states.apply([*map(_change, ended), *parts.note_answers(ended), *reports])


def _still_queued(subjects: Iterable[str]) -> dict[str, _Text]:
    found = map(_Text._make, _QUEUED.run({"messages": list(subjects)}))
    return {text.public_id: text for text in found}


def _holds(texts: Collection[_Text]) -> dict[str, Hold]:
    """A notification's text is left to its hooks, which know the person's own zone."""
    in_force, now = settings.for_each({it.organisation_id for it in texts}), clock.now()
    return {
        it.public_id: hold
        for it in texts
        if stoppable_as(it.kind, it.purpose) and not (it.is_urgent or it.leg_of)
        if (hold := quiet.hold_at(now, in_force[it.organisation_id], it.timezone))
    }


def _moves(claims: Sequence[Claim], texts: Mapping[str, _Text]) -> dict[str, Move]:
    """A move for each text whose route has changed since it joined its line."""

    def by(current: routes.Routes) -> dict[str, Move]:
        return {
            claim.subject: Move(line)
            for claim in claims
            if (text := texts.get(claim.subject)) and text.recipient
            if (line := current.line_for(claim.line, text.recipient, text.country)) != claim.line
        }

    if not by(routes.current()):
        return {}
    read_cache.read_afresh()  # or a text that took a new route could be moved back to the old one
    return by(routes.current())


def _without_their_number(claims: Sequence[Claim]) -> dict[str, Stop | Move]:
    if not (from_numbers := [claim for claim in claims if claim.line.number_id]):
        return {}
    read_cache.read_afresh()  # or a number that has just been added would seem to be missing
    numbers = reply_numbers.current()
    return {
        it.subject: Move(it.line) if numbers.sending(it.line.number_id) else reply_numbers.GONE
        for it in from_numbers
        if not it.line.refused_by
    }


def _go(
    claim: Claim, text: _Text, sender: str, callback_url: str, valid_for: int | None, in_parts: bool
) -> Go[OutgoingText] | Stop:
    try:
        words = accepting.unseal(claim.secret) if claim.secret else Finished(text.text)
    except Unreadable:
        return SECRET_LOST
    outgoing = (claim.subject, text.recipient, sender, words.real, callback_url, valid_for)
    render, requests = partial(OutgoingText, *outgoing), text.segments if in_parts else 1
    return Go(
        render,
        words.secrets,
        text.leg_of,
        sender,
        requests=requests,
        known_as=text.public_id,
        part_of=text.batch,
    )


def _test_sender(line: Line) -> str:
    live = line._replace(organisation_id=twins.live_organisation(line.organisation_id))
    return choosing.sender_for(live) or TEST_SENDER


def _without_a_name(claim: Claim, names: Names) -> Stop | Wait:
    """This account has no sender name for the text. Wait if another may have one, or else fail."""
    route = routing.candidates(claim.line, choosing.on_routes([claim.line])[claim.line])
    if claim.line.number_id or any(names.for_line(it.name, claim.line) for it in route):
        return Wait(claim.claimed_at + timedelta(seconds=1))
    return NO_SENDER


def _has_one_wording(batch_id: int) -> bool:
    return bool(_HAS_ONE_WORDING.run({"batch": batch_id})[0][0])


def _valid_for(claim: Claim) -> int | None:
    """The seconds that a code has left."""
    if claim.line.priority != URGENT or claim.expires_at is None:
        return None
    return int((claim.expires_at - claim.claimed_at).total_seconds())


def _send(
    driver: TextDriver, texts: Sequence[OutgoingText], admit: Callable[[], None]
) -> Sequence[Answer] | Answer:
    with http.before_write(admit):
        if len(texts) == 1:
            return driver.send(texts[0])
        # SQLite may give a purged send's ID to a new one, whose wording is not what was cached.
        if len({(text.sender, text.body) for text in texts}) > 1:
            return [driver.send(text) for text in texts]
        assert isinstance(driver, GroupingDriver)
        return driver.send_group(texts)


def _change(outcome: Outcome) -> Change:
    assert outcome.state != "waiting"
    over, answer = outcome.hand_over, outcome.answer
    if over and over.account and answer and answer.report and not outcome.pretend_report:
        receiving.keep_for_later(over.account, answer.report)
    never_left = answer is not None and answer.fault in ("account", "pace")
    reason = "unreachable" if never_left else outcome.reason
    return Change(
        *(outcome.subject, outcome.state, reason, outcome.detail),
        provider_id=answer.provider_id if answer else None,
        hand_over=None if never_left else over,
        only_if_handed_at=over.at if over and outcome.is_late else None,
        cost=costs.as_reported(answer.cost) if answer else None,
        opted_out=answer.opted_out if answer else None,
    )
