"""The first half of a trial: the key, the balance, and the one attempt to send.

It goes round the queue of texts, so nothing can retry or reroute its text. It leaves the account's
health alone, since an experiment must not hold up clients' texts.
"""

from collections.abc import Callable
from dataclasses import replace
from datetime import timedelta

from sqlalchemy import select

from nuntius import clock, waiting_room
from nuntius.blocklist.entries import EXPLAINED, Blocked
from nuntius.client.checks import segments
from nuntius.content import numbers
from nuntius.content.numbers import Number
from nuntius.database import db, release_connection, run, transaction
from nuntius.dispatch.accounts import ProviderAccount
from nuntius.errors import Conflict, Invalid, TooMany
from nuntius.identity import audit, organisations
from nuntius.ids import new_id
from nuntius.logs import log
from nuntius.providers.sms.contract import NoAnswer, OutgoingText, UnreadableAnswer
from nuntius.sms import balance_check, providers, sessions
from nuntius.sms.destinations import costs
from nuntius.sms.senders.sender_names import Names
from nuntius.sms.trials import following, records, sending, verdicts
from nuntius.sms.trials.blanking import Blanker
from nuntius.sms.trials.records import Trial

USUAL_WAIT = 60  # seconds
LONGEST_WAIT = 600
MOST_AN_HOUR = 20  # texts through one account

_HOUR = timedelta(hours=1)
_DIGITS_KEPT = 4
_NEEDS_COUNTRY = "No client has a country, so give the number with + and its country code."


def start(
    name: str, typed: str, wait: int, actor: str, on_step: Callable[[Trial], None] = lambda _: None
) -> Trial:
    """Returns once the text has been sent, or passed to a session. `following` does the rest."""
    account, to = triable(name), _recipient(typed)
    if earlier := records.under_way(account.name):
        following.advance(earlier.public_id)  # whoever was watching it may have gone
    release_connection()
    with waiting_room.place():  # for the whole of it, so that it is never turned away halfway
        trial = _open(account.name, to, wait, actor)
        blanker = Blanker.of(trial)  # now, in case the settings change while they are in use
        _check_balance(trial, blanker)
        on_step(trial)
        if text := _hand_over(trial.public_id, to):
            sending.send(trial.account, text, blanker)
    return trial


def triable(name: str) -> ProviderAccount:
    account = providers.find(name)
    if not account.is_real:
        raise Conflict(f"{account.title} sends nothing, so there is no live service to try.")
    return account


def sender_for(account: ProviderAccount) -> str | None:
    """The company's name, since the text is no client's."""
    return Names([]).company(account.name)


def wording_for(account: ProviderAccount) -> str:
    return f"This is a test of the {account.title} account in Nuntius. You need do nothing."


def _recipient(typed: str) -> Number:
    try:
        number, *others = sorted(numbers.readings(typed, organisations.countries()))
    except numbers.BadNumber as error:
        sentence = _NEEDS_COUNTRY if error.code == "needs_country" else str(error)
        raise Invalid(("number", sentence)) from None
    if others:
        raise Invalid(("number", "It could be in two countries. Give it with + and its code."))
    if cause := Blocked("sms", [number]).cause(number, None):
        raise Invalid(("number", f"{EXPLAINED[cause]} Lift the block, or use another number."))
    return Number(number, numbers.country_of(number))


@transaction()
def _open(name: str, to: Number, wait: int, actor: str) -> Trial:
    account, now = providers.find(name), clock.now()
    db.session.refresh(account, with_for_update={"key_share": True})  # two that start take turns
    if records.under_way(name):
        raise Conflict(f"A trial of {account.title} is under way. Wait for it to end.")
    _require_room(name)
    trial = Trial(
        public_id=new_id(records.PREFIX),
        account=name,
        driver=account.driver,
        setup=records.setup_of(account),
        callback_url=records.bare(providers.callback_url(account)),
        country=to.country,
        last_digits=to.e164[-_DIGITS_KEPT:],
        started_at=now,
        wait_seconds=wait,
        month=clock.month_of(now),
        segments=segments.measure(wording_for(account)).segments,
        taken="no",
    )
    db.session.add(trial)
    audit.record(
        actor, "provider.tried", name, after={"trial": trial.public_id, "country": to.country}
    )
    return trial


def _require_room(name: str) -> None:
    now = clock.now()
    sent = select(Trial.started_at).where(Trial.account == name, Trial.taken != "no")
    lately = run(sent.where(Trial.started_at.between(now - _HOUR, now))).scalars().all()
    if len(lately) >= MOST_AN_HOUR:
        wait = (min(lately) + _HOUR - now).total_seconds()
        sentence = f"An account may send {MOST_AN_HOUR} trial texts in an hour."
        raise TooMany(f"{sentence} Try again in {wait // 60 + 1:.0f} min.", wait)


def _check_balance(trial: Trial, blanker: Blanker) -> None:
    try:
        account = providers.as_they_stand()[trial.account]
        sessions.test(account)
        balance = balance_check.note_balance(trial.account)
        # A driver that keeps no balance may have asked nothing, so its key is judged by the send.
        steps = verdicts.of_balance(balance) if balance else []
        if providers.has_a_session(account.driver):
            steps = verdicts.of_session(is_up=sessions.comes_up(account.name))
        may_send = all(step.result != "failed" for step in steps)
    except NoAnswer as error:
        steps = verdicts.of_unread_balance(error, blanker)
        may_send = isinstance(error, UnreadableAnswer)
    except Exception as error:
        log.exception("driver_failed", account=trial.account)
        steps, may_send = [verdicts.of_broken_driver("key", error)], False
    with transaction():
        trial = records.locked(trial.public_id)
        trial.add(*steps)
        if not may_send:
            trial.skip_the_rest()


@transaction()
def _hand_over(public_id: str, to: Number) -> OutgoingText | None:
    """Returns the text, if this process is to send it.

    The record says that the text may have left before it can have, in case of a crash.
    """
    trial = records.locked(public_id)
    if trial.finished_at:
        return None
    account = providers.ever_connected()[trial.account]
    if (sender := sender_for(account)) is None:
        trial.add(*verdicts.without_a_balance(None), verdicts.of_no_sender(account))
        trial.skip_the_rest()
        return None
    estimate = costs.current().estimate(account.name, to.e164, to.country, trial.segments)
    trial.note_taken("maybe", estimate)
    trial.handed_at = clock.now()
    text = OutgoingText(
        public_id, to.e164, sender, wording_for(account), providers.callback_url(account)
    )
    if providers.has_a_session(account.driver):
        # With a time limit, as a sign-in code has, since some SMSCs refuse one.
        sending.pass_to_its_session(account.name, replace(text, valid_for=LONGEST_WAIT))
        return None
    return text
