"""Resting a sick provider, so that it does not eat the queue."""

from datetime import timedelta

from nuntius import clock
from nuntius.logs import log
from nuntius.outbox.tasks import Claim
from nuntius.providers.sms.contract import Answer, Unknown, Unreachable
from nuntius.sms import queue
from nuntius.sms.providers import Provider

UNKNOWNS_IN_A_ROW = 5
# A rest ends before the wait of the text that caused it, so another text tests the provider
# when there is one, and a text that alone cannot be sent holds up no others.
SHARE_OF_WAIT = 0.8


def is_news(provider: Provider, answer: Answer) -> bool:
    is_well = not provider.unknown_streak and not provider.resting_since
    return isinstance(answer, Unreachable | Unknown) or not is_well


def note(provider: Provider, claim: Claim, answer: Answer) -> None:
    if isinstance(answer, Unreachable):
        if not answer.throttled:
            _rest(provider, claim, answer.detail)
    elif isinstance(answer, Unknown):
        provider.unknown_streak += 1
        if provider.unknown_streak >= UNKNOWNS_IN_A_ROW or provider.resting_since:
            _rest(provider, claim, answer.detail)
    elif provider.unknown_streak or provider.resting_since:
        if provider.resting_since:
            log.info("provider_recovered", provider=provider.driver)
        end_rest(provider)


def end_rest(provider: Provider) -> None:
    provider.unknown_streak = provider.rests = 0
    provider.resting_since = provider.resting_until = None


def _rest(provider: Provider, claim: Claim, detail: str) -> None:
    now = clock.now()
    provider.last_error, provider.last_error_at = detail, now
    if provider.resting_until and claim.claimed_at < provider.resting_until:
        return  # it was already in flight when this rest began
    provider.rests += 1
    wait = queue.wait_after(provider.rests) * SHARE_OF_WAIT
    provider.resting_since = provider.resting_since or now
    provider.resting_until = now + timedelta(seconds=wait)
    log.warning("provider_rested", provider=provider.driver, seconds=wait, rests=provider.rests)


def room_at(provider: Provider, open_calls: int) -> int:
    """How many more requests it may be given now."""
    if provider.paused:
        return 0
    if provider.resting_until is None:
        return provider.in_flight - open_calls
    return 1 if open_calls == 0 and provider.resting_until <= clock.now() else 0
