"""Whose fault an HTTP failure was. Every HTTP driver starts from these rules."""

from typing import NamedTuple

import httpx

from nuntius.providers import http
from nuntius.providers.contract import (
    TURN_MISSED,
    Answer,
    NoRoute,
    NotTaken,
    OptedOutOf,
    Reason,
    Refused,
    Unknown,
    Unreachable,
)


class Cause(NamedTuple):
    reason: Reason | None  # None: the provider may have taken the message
    words: str  # for staff, who should be able to act on them
    needs_staff: bool = False
    opted_out: OptedOutOf | None = None

    def before(self, said: str) -> str:
        """The detail for a failed connection test or look-up.

        Our own words come first only if they are about the account, since no message was involved.
        """
        return f"{self.words} {said}" if self.reason == "unreachable" else said


TOO_FAST = Cause("throttled", "The provider asked us to slow down.")
BAD_KEY = Cause("unreachable", "The key was refused.")
NOT_ALLOWED = Cause("unreachable", "The key was refused, or the account may not send.")
NO_BALANCE = Cause("unreachable", "The balance has run out.")
WRONG_ADDRESS = Cause("unreachable", "The provider's API was not found at its address.")
INTERCEPTED = Cause("unreachable", "Something in front of the provider turned the request away.")
BAD_SENDER = Cause("no_route", "The provider has not approved the sender name.", needs_staff=True)
NO_COVERAGE = Cause("no_route", "The provider has no route to the number.", needs_staff=True)
BAD_MESSAGE = Cause("refused", "The message was refused.")
OPTED_OUT = Cause("refused", "The person has opted out at the provider.", opted_out="all")
IN_DOUBT = Cause(None, "The answer does not say whether the message was taken.")

_OWN_ERRORS = {402: NO_BALANCE, 403: NOT_ALLOWED}


def cause_of(status: int, *, is_own: bool) -> Cause:
    """For anything but an acceptance. `is_own`: the body is an error in the provider's format."""
    if status == 429:
        return TOO_FAST
    if status == 408 or not 400 <= status < 500:  # the provider may have taken the message
        return IN_DOUBT
    if status == 401:
        return BAD_KEY
    if status in (404, 405):
        return WRONG_ADDRESS
    return _OWN_ERRORS.get(status, BAD_MESSAGE) if is_own else INTERCEPTED


def answer_for(
    cause: Cause,
    said: str,
    response: httpx.Response | None = None,
    *,
    ask_again: bool = False,
    recipient_only: bool = False,
) -> Answer:
    """The detail is our words for the cause, then what the provider `said`."""
    detail = f"{cause.words} {said}"
    wait = None if response is None else http.retry_after(response)
    match cause.reason:
        case None:
            return Unknown(detail, ask_again=ask_again)
        case "refused":
            return Refused(detail, opted_out=cause.opted_out)
        case "no_route":
            return NoRoute(detail, needs_staff=cause.needs_staff)
        case "unreachable":
            return Unreachable(detail)
        case "throttled" if recipient_only:
            return NotTaken("throttled", detail, wait, recipient_only=True)
        case "throttled":
            return Unreachable(detail, throttled=True, retry_after=wait)


def no_answer(provider: str, error: Exception, *, ask_again: bool = False) -> Answer:
    """For one of `http.ERRORS`. Only its type is named, as its words can quote a key."""
    kind = type(error).__name__
    if isinstance(error, httpx.PoolTimeout):
        return TURN_MISSED
    if isinstance(error, http.NEVER_WRITTEN):
        return Unreachable(f"{provider} could not be reached ({kind}).")
    return Unknown(f"{provider}'s answer did not arrive ({kind}).", ask_again=ask_again)
