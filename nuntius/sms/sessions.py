"""Accounts whose texts go over a session: which they are, and storing what their sessions hear."""

import time
from collections.abc import Callable, Sequence
from dataclasses import replace
from datetime import datetime
from functools import partial
from typing import TypeVar

from flask import Flask, current_app
from sqlalchemy import update

from nuntius import clock
from nuntius.database import OUTAGES, release_connection, run, transaction
from nuntius.dispatch.accounts import ProviderAccount
from nuntius.dispatch.routing import LeaseName
from nuntius.logs import log
from nuntius.outbox import leases, timed
from nuntius.providers import deadline
from nuntius.providers.sms.contract import Reply, Report, SessionDriver, Store
from nuntius.sms import providers, queue, states
from nuntius.sms.reports import parts, receiving
from nuntius.sms.reports.receiving import TakeReply
from nuntius.sms.trials import hearing, records

COMES_UP_WITHIN = 4.0  # seconds, for an account that has just been connected or changed

HeardT = TypeVar("HeardT", Report, Reply)


def wanted() -> dict[str, str]:
    """The dispatchers that keep sessions open, with their lanes.

    A paused account takes receipts.
    """
    return {
        _lease_of(account): queue.LANE
        for account in providers.as_they_stand().values()
        if account.is_connected and providers.has_a_session(account.driver)
        if not account.session_is_held
    }


def hold_all() -> None:
    """Keep sessions closed in a restored database, which may be a rehearsal beside the live one."""
    run(update(ProviderAccount).values(session_is_held=True, session_up_at=None))


def up_since(account: ProviderAccount) -> datetime | None:
    return account.session_up_at if account.session_up_at and is_kept(account) else None


def is_kept(account: ProviderAccount) -> bool:
    """Whether any process has the account's lease, and so is keeping its session open."""
    return not leases.unheld([_lease_of(account)])


def test(account: ProviderAccount) -> None:
    """Raises NoAnswer. An open session is proof enough, and the provider may refuse a second."""
    driver, name = providers.load_driver(account), account.name
    if isinstance(driver, SessionDriver):
        release_connection()
        with deadline.within(deadline.LONGEST_QUESTION):
            if not comes_up(name):
                driver.test()


def comes_up(name: str) -> bool:
    """Whether the account's session is up. Waits briefly if some process should be opening it."""
    given_up_at = time.monotonic() + COMES_UP_WITHIN
    while True:
        account = providers.as_they_stand()[name]
        is_up = up_since(account) is not None
        is_stuck = account.resting_since or account.session_is_held
        is_likely = timed.is_anything_sending() and not is_stuck
        release_connection()
        if is_up or not is_likely or time.monotonic() > given_up_at:
            return is_up
        time.sleep(0.1)


def _lease_of(account: ProviderAccount) -> str:
    return str(LeaseName.of(queue.LANE, account))


def store_for(account: ProviderAccount, take_reply: TakeReply) -> Store:
    """For the session's own thread."""
    app: Flask = current_app._get_current_object()  # type: ignore[attr-defined]
    return partial(_store, app, account.name, take_reply)


def _store(
    app: Flask, account: str, take_reply: TakeReply, heard: Sequence[Report | Reply]
) -> list[bool]:
    """Each reply has a transaction to itself, since acting on it takes locks of its own."""
    receipts = [each for each in heard if isinstance(each, Report)]
    stored = iter(_store_together(app, account, _commit, receipts) if receipts else [])

    def take(provider: ProviderAccount, replies: Sequence[Reply]) -> None:
        take_reply(provider, replies[0])

    return [
        next(stored) if isinstance(each, Report) else _store_together(app, account, take, [each])[0]
        for each in heard
    ]


def _store_together(
    app: Flask,
    account: str,
    commit: Callable[[ProviderAccount, Sequence[HeardT]], None],
    heard: Sequence[HeardT],
) -> list[bool]:
    try:
        with app.app_context():
            commit(providers.as_they_stand()[account], heard)
    except Exception as error:
        log.exception("not_stored", account=account, count=len(heard))
        if len(heard) == 1 or isinstance(error, OUTAGES):
            return [False] * len(heard)
        half = len(heard) // 2  # so that one which cannot be stored holds up no other
        again = partial(_store_together, app, account, commit)
        return again(heard[:half]) + again(heard[half:])
    return [True] * len(heard)


def _commit(provider: ProviderAccount, receipts: Sequence[Report]) -> None:
    receiving.note_heard_from(provider)
    with transaction():
        _apply(provider.name, receipts)


def _apply(account: str, receipts: Sequence[Report]) -> None:
    of_texts = []
    for receipt in receipts:
        if receipt.reference and records.is_a_trial(receipt.reference):
            hearing.note_report(receipt.reference, receipt, clock.now())
        else:
            of_texts.append(receipt)
    found = list(zip(parts.texts_for(account, of_texts), of_texts, strict=True))
    # Each of these has overtaken its answer, or that answer was lost.
    if unmatched := [replace(receipt, reference=None) for text, receipt in found if not text]:
        receiving.keep_afresh(account, unmatched)
    states.apply(parts.note_receipts(account, [(text, it) for text, it in found if text]))
