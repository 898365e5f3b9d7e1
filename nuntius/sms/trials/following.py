"""The second half of a trial: its callback, a look-up and the outcome. Nothing here can send."""

from datetime import timedelta

from sqlalchemy import select

from nuntius import clock, waiting_room
from nuntius.database import release_connection, run, transaction
from nuntius.logs import log
from nuntius.providers import deadline
from nuntius.providers.sms.contract import HintingDriver, NoAnswer, Report, TrialHints
from nuntius.sms import providers
from nuntius.sms.reports import receiving
from nuntius.sms.trials import hearing, records, sending, verdicts
from nuntius.sms.trials.blanking import Blanker
from nuntius.sms.trials.records import Step, Trial

BETWEEN_LOOK_UPS = timedelta(seconds=2)
_LONGEST_LOOK_UP = timedelta(seconds=deadline.LONGEST_QUESTION + 5)


def advance(public_id: str) -> Trial:
    """End each step that can be ended now. Any number of processes may call it at once.

    It waits for one look-up at most, and never for the callback.
    """
    trial = records.find(public_id)
    if trial.finished_at or trial.awaits_its_answer:
        return trial
    hints = _hints_for(trial)
    if _has_news(trial, hints):
        _judge_what_was_heard(public_id, hints)
    if _is_time_to_look_up(trial) and "look_up" not in hints.lacks:
        release_connection()
        with waiting_room.place():
            if _claim_look_up(public_id):
                _judge_look_up(public_id, _look_up(trial), hints)
    return trial


def advance_all() -> None:
    """Advance every open trial, in case nobody is watching it any more."""
    for public_id in run(select(Trial.public_id).filter_by(finished_at=None)).scalars().all():
        advance(public_id)


@transaction()
def stop_waiting(public_id: str) -> None:
    """End the wait for this trial's callback, so that the account's next trial can start."""
    trial = records.locked(public_id)
    if trial.answered_at:
        waited = int((clock.now() - trial.answered_at).total_seconds())
        trial.wait_seconds = min(trial.wait_seconds, waited)


def _hints_for(trial: Trial) -> TrialHints:
    """The driver's hints. A failure gives none, since a trial left open would block the next."""
    try:
        driver = providers.load_driver(providers.as_they_stand()[trial.account])
        if isinstance(driver, HintingDriver):
            return driver.trial_hints(trial.callback_url)
    except Exception:
        log.exception("driver_failed", account=trial.account)
    return TrialHints()


def _has_news(trial: Trial, hints: TrialHints) -> bool:
    """Whether any step can end now. It saves a write while a trial is only waiting."""
    if "accepted" in trial.to_come or _early_reports(trial):
        return True
    return bool(_steps_heard(trial, hints))


def _early_reports(trial: Trial) -> list[receiving.KeptReport]:
    """Reports that arrived before the provider's answer. Their lane would also match them."""
    kept = receiving.kept_unmatched(trial.account, trial.provider_id) if trial.provider_id else []
    return [report for report in kept if report.believed or trial.heard is None]


def _steps_heard(trial: Trial, hints: TrialHints) -> list[Step]:
    """The steps that can end now, because something was heard or the wait is over."""
    if "callback" in trial.to_come:
        will_not_come = "callback" in hints.lacks or not hints.asks_for_callback
        is_decided = trial.heard or will_not_come or trial.has_waited
        return verdicts.of_callback(trial, hints) if is_decided else []
    if trial.finished_at or not (why := _why_no_look_up(trial, hints)):
        return []
    if _can_wait(trial) and trial.outcome is None and "callback" not in hints.lacks:
        return []
    return [Step("look_up", "skipped", why), verdicts.of_outcome(trial.outcome, trial.reported)]


def _why_no_look_up(trial: Trial, hints: TrialHints) -> str | None:
    no_id = None if trial.provider_id else "The provider gave the text no ID to ask about."
    return hints.lacks.get("look_up", no_id)


def _can_wait(trial: Trial) -> bool:
    return not (trial.has_waited or trial.has_failed)


@transaction()
def _judge_what_was_heard(public_id: str, hints: TrialHints) -> None:
    trial = records.find(public_id)
    never_left = "accepted" in trial.to_come and sending.withdraw(trial.account, public_id)
    trial = records.locked(public_id)
    if never_left:
        trial.handed_at = None
        trial.note_taken("no")
    if "accepted" in trial.to_come:
        trial.add(*verdicts.of_interruption(trial))
        trial.skip_the_rest()
        return
    for report in _early_reports(trial):
        receiving.give_to_trial(public_id, report)
    while steps := _steps_heard(trial, hints):
        trial.add(*steps, at=trial.heard_at if steps[0].name == "callback" else None)


def _is_time_to_look_up(trial: Trial) -> bool:
    if trial.to_come[:1] != ["look_up"] or trial.provider_id is None:
        return False
    # A time further ahead than one look-up can take was set by a clock that ran fast.
    now = clock.now()
    return not (trial.look_up_at and now < trial.look_up_at <= now + _LONGEST_LOOK_UP)


@transaction()
def _claim_look_up(public_id: str) -> bool:
    trial = records.locked(public_id)
    if is_ours := _is_time_to_look_up(trial):
        trial.look_up_at = clock.now() + _LONGEST_LOOK_UP
    return is_ours


def _look_up(trial: Trial) -> Report | Exception | None:
    assert trial.provider_id
    provider_id, account = trial.provider_id, providers.as_they_stand()[trial.account]
    try:
        driver = providers.load_driver(account)
        release_connection()
        with deadline.within(deadline.LONGEST_QUESTION):
            return driver.look_up(provider_id)
    except NoAnswer as error:
        return error
    except Exception as error:
        log.exception("driver_failed", account=account.name)
        return error


@transaction()
def _judge_look_up(public_id: str, found: Report | Exception | None, hints: TrialHints) -> None:
    trial = records.locked(public_id)
    blanker = Blanker.of(trial)
    outcome, said = (None, None) if trial.heard == "unsigned" else (trial.outcome, trial.reported)
    if isinstance(found, Report):
        hearing.note_facts(trial, found)
    # A provider's records can lag behind its callbacks, and a text takes time to arrive.
    may_change = found is None or (isinstance(found, Report) and found.outcome is None)
    if may_change and _can_wait(trial):
        trial.look_up_at = clock.now() + BETWEEN_LOOK_UPS
        return
    if isinstance(found, Report) and outcome in (None, "delivered") and found.outcome:
        outcome, said = found.outcome, blanker.status(found)
    trial.add(verdicts.of_look_up(trial, found, hints, blanker), verdicts.of_outcome(outcome, said))
