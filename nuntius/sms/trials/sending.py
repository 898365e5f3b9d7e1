"""A trial's one attempt to send. Over a session, only the process that has it open can make it."""

import json
from collections.abc import Callable, Iterable, Sequence
from dataclasses import asdict
from functools import partial
from typing import cast

from nuntius import clock
from nuntius.database import release_connection, transaction
from nuntius.dispatch.lanes import PlainLane
from nuntius.dispatch.sessions import open_here
from nuntius.logs import log
from nuntius.outbox import tasks
from nuntius.outbox.lanes import Call, OneDispatcher
from nuntius.outbox.tasks import Claim, NewTask, Task
from nuntius.providers import deadline
from nuntius.providers.sms.contract import (
    Answer,
    OutgoingText,
    SessionDriver,
    TextSession,
    Unknown,
    Unreachable,
)
from nuntius.sms import providers
from nuntius.sms.destinations import costs
from nuntius.sms.trials import hearing, records, verdicts
from nuntius.sms.trials.blanking import Blanker
from nuntius.vault import vault

LANE_KIND = "sms-trials"

_LINK_LOST = Unreachable("The link went down before the text could be sent.")


def send(account: str, text: OutgoingText, blanker: Blanker) -> None:
    """Send the text from this process, and wait for the answer."""

    def by_its_driver() -> Answer:
        driver = providers.load_driver(providers.as_they_stand()[account])
        assert not isinstance(driver, SessionDriver)
        release_connection()
        return driver.send(text)

    _note_answer(text.reference, _attempt(account, by_its_driver), blanker)


def pass_to_its_session(account: str, text: OutgoingText) -> None:
    """Inside a transaction. The process that has the session sends it, and notes the answer."""
    sealed = vault().seal(json.dumps(asdict(text)))
    tasks.add(NewTask(f"{LANE_KIND}:{account}", text.reference, secret=sealed))


def withdraw(account: str, trial: str) -> bool:
    """True if its text was still waiting for a session, and so has not left."""
    return bool(tasks.withdraw(f"{LANE_KIND}:{account}", Task.subject == trial))


class WhereTheSessionIs(OneDispatcher):
    def dispatchers_for(self, lane: str) -> Iterable[str]:
        return [lane] if _session_of(lane.partition(":")[2]) else []


class TrialLane(PlainLane[Answer]):
    in_flight = 1

    def prepare(self, claims: Sequence[Claim]) -> list[Call[Answer]]:
        return [Call.for_one(claim, self._attempt_for(claim)) for claim in claims]

    def record(self, answers: Sequence[tuple[Claim, Answer]]) -> None:
        tasks.finish([claim for claim, _ in answers])
        for claim, answer in answers:
            _note_answer(claim.subject, answer, Blanker.of(records.find(claim.subject)))

    def recover(self, abandoned: Sequence[Claim]) -> None:
        tasks.finish(abandoned)  # its trial ends as interrupted

    def _attempt_for(self, claim: Claim) -> Callable[[], Answer]:
        trial = records.find(claim.subject)
        # Long after, or from a backup, nobody is expecting the text.
        if not (trial.awaits_its_answer and (session := _session_of(trial.account))):
            return lambda: _LINK_LOST
        text = OutgoingText(**json.loads(vault().open(claim.secret or "")))
        return partial(_attempt, trial.account, partial(session.send, text, lambda: None))


def _session_of(account: str) -> TextSession | None:
    return cast(TextSession | None, open_here(providers.as_they_stand()[account].id))


def _attempt(account: str, make: Callable[[], Answer]) -> Answer:
    try:
        with deadline.within(deadline.LONGEST_SEND):
            return make()
    except Exception as error:
        log.exception("driver_failed", account=account)
        return Unknown(f"The driver failed ({type(error).__name__}).")


@transaction()
def _note_answer(public_id: str, answer: Answer, blanker: Blanker) -> None:
    trial = records.locked(public_id)
    trial.answered_at = clock.now()
    trial.provider_id = answer.provider_id or trial.provider_id
    if trial.heard != "signed":  # or its report has overtaken this answer, and knows more
        trial.note_taken(answer.taken, costs.as_reported(answer.cost))
    if answer.report and trial.outcome is None:
        hearing.note_facts(trial, answer.report)
        trial.outcome, trial.reported = answer.report.outcome, blanker.status(answer.report)
    accepted = verdicts.of_answer(answer, blanker)
    trial.add(*verdicts.without_a_balance(answer), accepted)
    if accepted.result == "failed":
        trial.skip_the_rest()
