"""States and reasons in plain words. A code with no entry is shown as its own words."""

from collections.abc import Callable
from typing import Literal, NamedTuple

from nuntius.client.choices import WaitingFor
from nuntius.dispatch import logged

Tone = Literal["good", "info", "doubt", "warn", "bad", "plain", "faint"]


class State(NamedTuple):
    label: str
    tone: Tone
    meaning: str = ""


_STATES = {
    # Texts and e-mails
    "queued": State("Waiting", "plain", "It is waiting its turn."),
    "sent": State("Sent", "info", "The provider took it. No report has said more."),
    "delivered": State("Delivered", "good", "It reached the phone."),
    logged.LOGGED: State("Logged, not sent", "faint", logged.DETAIL),
    "undelivered": State("Not delivered", "warn", "It left, but did not reach the phone."),
    "failed": State("Failed", "bad", "It never left, and any charge was given back."),
    "unknown": State("Unknown", "doubt", "It may have arrived. It will not go again by itself."),
    "cancelled": State("Cancelled", "faint", "It was stopped, and any charge was given back."),
    "skipped": State("Skipped", "faint", "It was not meant to go."),
    "partly_sent": State("Partly sent", "warn"),
    "blocked": State("Blocked", "bad", "The recipient is on the block list."),
    "bounced": State("Bounced", "warn", "The recipient's mail server turned it away."),
    "complained": State("Marked as spam", "warn", "The recipient reported it as spam."),
    # Bulk sends and providers
    "scheduled": State("Scheduled", "plain"),
    "sending": State("Sending", "info"),
    "finished": State("Finished", "good"),
    "refused": State("Refused", "bad"),
    "standby": State("Standby", "plain"),
    "paused": State("Paused", "warn"),
    # Sender names
    "to_register": State("To register", "warn"),
    "pending": State("Pending", "info"),
    "submitted": State("Submitted", "info"),
    "registered": State("Registered", "good"),
    "replaced": State("Replaced", "faint"),
    "withdrawn": State("Withdrawn", "faint"),
    # Accounts and webhooks
    "active": State("Active", "good"),
    "suspended": State("Suspended", "bad"),
    "invited": State("Invited", "info"),
    "revoked": State("Revoked", "faint"),
    "retired": State("Retired", "faint"),
    "no_live_key": State("No live key", "warn"),
    "failing": State("Failing", "warn"),
    "disabled": State("Switched off", "bad"),
}
_REASONS = {
    "no_credit": "Not enough credit",
    "over_limit": "Over the monthly limit",
    "bad_contact": "Bad number or address",
    "no_sender": "No sender name",
    "no_number": "Its number is out of use",
    "no_base_url": "No address for its unsubscribe link",
    "no_provider": "No provider connected",
    "error": "Nuntius could not handle it",
    "no_route": "No provider could carry it",
    "blocked": "On the block list",
    "refused": "Refused by the provider",
    "unreachable": "Provider could not be reached",
    "too_late": "Too late to be of use",
    "expired": "Phone not reached in time",
    "not_delivered": "Network could not deliver it",
    "no_answer": "No answer from the provider",
    "interrupted": "Interrupted while handing over",
    "suspended": "Client suspended",
    "soft_bounces": "Bounced three times in a week",
    "complained": "Marked as spam",
    "by_hand": "Blocked by staff",
    "by_product": "Opted out by a product",
}
_WAITS: dict[WaitingFor, State] = {
    "turn": State("For its turn", "plain", "It is waiting its turn."),
    "send_at": State("For its time", "plain", "It is waiting for its scheduled time."),
    "provider": State("For the provider", "warn", "It is waiting for the provider to take it."),
    "paused": State("Paused", "warn", "It, or its provider, is paused until someone lets it go."),
    "suspended": State("Client suspended", "warn", "It is held while the client is suspended."),
    "quiet_hours": State("Quiet hours", "plain", "It is held for quiet hours."),
}


def plain(code: str | None) -> str:
    said = (code or "").replace("_", " ")
    return said[:1].upper() + said[1:]


def state(code: str) -> State:
    return _STATES.get(code) or State(plain(code), "plain")


def reason(code: str | None) -> str:
    return _REASONS.get(code or "") or plain(code)


def wait(cause: WaitingFor) -> State:
    return _WAITS[cause]


def who(actor: str | None) -> str:
    kind, _, name = (actor or "").partition(":")
    return {"staff": name, "member": name, "command": f"{name} (command)"}.get(kind, actor or "")


FILTERS: dict[str, Callable[..., object]] = {
    each.__name__: each for each in (plain, state, reason, wait, who)
}
