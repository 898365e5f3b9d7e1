"""The call to a provider, for one text or a group. It runs on a thread with no database."""

from collections.abc import Sequence
from dataclasses import dataclass

from nuntius import metrics
from nuntius.content.wording import fit_to_keep
from nuntius.logs import log
from nuntius.outbox.pace import Pace, sleep_until
from nuntius.providers import http
from nuntius.providers.sms.contract import (
    Accepted,
    Answer,
    GroupingDriver,
    OutgoingText,
    Refused,
    TextDriver,
    Unknown,
    Unreachable,
)
from nuntius.sms.last_checks import Ready


@dataclass(frozen=True)
class Handed:
    answer: Answer
    sender: str
    leg_of: int | None
    leads: bool = True  # true for one of a call's, so a group is one sign of a provider's health


def hand_over(
    provider: str, driver: TextDriver, group: Sequence[Ready], pace: Pace, slot: float
) -> list[Handed]:
    sleep_until(slot)
    try:
        with http.before_write(pace.admit), metrics.timed("answer_seconds", provider=provider):
            answers = _send(driver, [each.text for each in group])
    except Exception as error:
        # As an answer it rests the provider, so a broken driver cannot spoil the whole queue.
        log.exception("driver_failed", subject=group[0].text.reference)
        detail = f"The driver failed ({type(error).__name__}). The text may have left."
        answers = [Unknown(detail)] * len(group)
    return answered(group, answers)


def answered(group: Sequence[Ready], answers: Sequence[Answer]) -> list[Handed]:
    leader = next((n for n, answer in enumerate(answers) if isinstance(answer, Unreachable)), 0)
    return [
        Handed(
            _without_secrets(answer, each.secrets),
            each.text.sender,
            leg_of=each.leg_of,
            leads=n == leader,
        )
        for n, (each, answer) in enumerate(zip(group, answers, strict=True))
    ]


def _send(driver: TextDriver, texts: Sequence[OutgoingText]) -> list[Answer]:
    if len(texts) == 1:
        return [driver.send(texts[0])]
    assert isinstance(driver, GroupingDriver)
    if len({(text.sender, text.body) for text in texts}) > 1:
        return _in_halves(driver, texts)
    answer = driver.send_group(texts)
    if isinstance(answer, Refused):
        # Nothing was taken, perhaps for one bad number, which must not fail the rest.
        return _in_halves(driver, texts)
    return answer if isinstance(answer, list) else [answer] * len(texts)


def _in_halves(driver: TextDriver, texts: Sequence[OutgoingText]) -> list[Answer]:
    half = len(texts) // 2
    answers, rest = _send(driver, texts[:half]), texts[half:]
    if isinstance(answers[-1], Unreachable):  # so the rest wait too, untried
        return answers + [answers[-1]] * len(rest)
    return answers + _send(driver, rest)


def _without_secrets(answer: Answer, secrets: Sequence[str]) -> Answer:
    if isinstance(answer, Accepted):
        return answer
    return answer.with_detail(fit_to_keep(answer.detail, secrets))
