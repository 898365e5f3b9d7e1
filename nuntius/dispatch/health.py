"""Resting a sick account, so that it does not spoil the queue, and telling when it is well."""

from collections.abc import Sequence
from datetime import timedelta

from nuntius import clock
from nuntius.client.checks.wording import fit_to_keep
from nuntius.database import db, read_cache, transaction
from nuntius.dispatch.accounts import ProviderAccount
from nuntius.logs import log
from nuntius.outbox.tasks import Claim
from nuntius.providers.contract import Answer, SessionStatus

UNKNOWNS_IN_A_ROW = 5
# Seconds. Each rest is shorter than the retry wait of the message that caused it, so a different
# message tests the account if there is one.
RESTS = (1.6, 4, 12, 24, 48, 96, 240, 300)
LONGEST_THROTTLE = timedelta(minutes=2)  # an account that takes nothing for so long is not well
SHOWN_AS_SLOWED_FOR = timedelta(minutes=1)


def is_ready(account: ProviderAccount) -> bool:
    """Well, or rested long enough to be tested."""
    return account.resting_until is None or account.resting_until <= clock.now()


def is_slowed(account: ProviderAccount) -> bool:
    return account.slowed_at is not None and clock.now() < account.slowed_at + SHOWN_AS_SLOWED_FOR


def out_of_reach_for(account: ProviderAccount) -> timedelta:
    """Measured to the last failed try, so that Nuntius's own downtime does not count."""
    if account.resting_since is None or account.last_error_at is None:
        return timedelta(0)
    return account.last_error_at - account.resting_since


def is_evidence(claim: Claim) -> bool:
    """Only a message's first try at an account says anything against the account."""
    other_accounts = len(claim.line.refused_by) + len(claim.line.passed_over)
    return not claim.doubted_at and claim.attempts + claim.deferrals <= 1 + other_accounts


def note(
    snapshot: ProviderAccount, answers: Sequence[tuple[Claim, Answer]], *, needs_a_run: bool = False
) -> None:
    """One answer for each call. A well account that answers well costs no write.

    With `needs_a_run`, one fault may be one recipient's, so only a run of them rests the account.
    """
    is_well = not (snapshot.unknown_streak or snapshot.resting_since or snapshot.throttled_since)
    is_news = not is_well or any(it.needs_staff or not shows_it_well(it) for _, it in answers)
    if answers and is_news and (account := _for_writing(snapshot)):
        for claim, answer in answers:
            _note(account, claim, answer, needs_a_run)
        db.session.flush()


def note_test(snapshot: ProviderAccount, tester: Claim | None) -> None:
    """Start the next rest as a message tests the account, so that no other message does too."""
    if account := _for_writing(snapshot):
        # If answers are being lost, every test may lose a message, so always rest longer.
        account.rests += bool(tester and (is_evidence(tester) or account.unknown_streak))
        _rest(account)
        db.session.flush()


@transaction()
def note_connection_test(account_id: int, sealed_settings: str | None, failure: str | None) -> None:
    """Staff have tried an account as it is saved. It rests if that failed, as after a send."""
    account = db.session.get(ProviderAccount, account_id, with_for_update={"key_share": True})
    if account is None or account.sealed_settings != sealed_settings:  # changed meanwhile
        return
    if failure is None:
        end_rest(account)
    else:
        account.last_error, account.last_error_at = fit_to_keep(failure), clock.now()
        _begin_rest(account)


def note_session(snapshot: ProviderAccount, status: SessionStatus) -> None:
    """An account rests for as long as its session is down, so no message is spent on a test."""
    is_up, is_down = status.state == "up", status.state == "down"
    is_news = is_up != bool(snapshot.session_up_at) or (
        is_down and (is_ready(snapshot) or snapshot.last_error != status.trouble)
    )
    if not (is_news and (account := _for_writing(snapshot))):
        return
    account.session_up_at = clock.now() if is_up else None
    account.session_is_held &= not (is_up or is_down)
    # An SMSC that takes every bind and loses every answer must go on resting.
    if is_up and (lost := account.unknown_streak) < UNKNOWNS_IN_A_ROW:
        _recover(account)
        account.unknown_streak = lost
    elif is_down:
        account.last_error, account.last_error_at = status.trouble, clock.now()
        _begin_rest(account)
        _rest(account)
    db.session.flush()


def rest_length(rests: int) -> float:
    return RESTS[min(rests, len(RESTS)) - 1]


def end_rest(account: ProviderAccount) -> None:
    account.unknown_streak = account.rests = 0
    account.resting_since = account.resting_until = account.throttled_since = None


def _for_writing(snapshot: ProviderAccount) -> ProviderAccount | None:
    read_cache.read_afresh()
    return db.session.get(ProviderAccount, snapshot.id, with_for_update={"key_share": True})


def shows_it_well(answer: Answer) -> bool:
    return answer.taken == "yes" or answer.fault in ("message", "route")


def _note(account: ProviderAccount, claim: Claim, answer: Answer, needs_a_run: bool) -> None:
    now = clock.now()
    if answer.needs_staff or not shows_it_well(answer):
        account.last_error, account.last_error_at = answer.detail, now
        account.route_fault_at = now if answer.fault == "route" else None
    if shows_it_well(answer):
        _recover(account)
        return
    if answer.fault == "pace":
        account.slowed_at = now
    # A lost answer counts even on a retry: it ends its message, so it cannot be a repeat.
    if not (is_evidence(claim) or (answer.taken == "maybe" and not claim.doubted_at)):
        return
    if answer.fault == "pace":
        account.throttled_since = account.throttled_since or now
        is_sick = now - account.throttled_since > LONGEST_THROTTLE
    elif answer.fault == "account" and not needs_a_run:
        is_sick = True
    else:
        account.unknown_streak += 1
        is_sick = answer.needs_staff or account.unknown_streak >= UNKNOWNS_IN_A_ROW
    if is_sick:
        _begin_rest(account)


def _recover(account: ProviderAccount) -> None:
    if account.resting_since:
        log.info("account_recovered", **account.for_the_log)
    end_rest(account)


def _begin_rest(account: ProviderAccount) -> None:
    if not account.resting_since:
        account.resting_since, account.rests = clock.now(), 1
        _rest(account)
        log.warning("account_rested", **account.for_the_log)


def _rest(account: ProviderAccount) -> None:
    account.resting_until = clock.now() + timedelta(seconds=rest_length(account.rests))
