"""The first real provider takes over from `log`, so that nobody has to remember to switch."""

from sqlalchemy import select

from nuntius.database import run
from nuntius.dispatch.accounts import ProviderAccount
from nuntius.sms import states
from nuntius.sms.destinations import route_changes, routes
from nuntius.sms.messages import Message
from nuntius.sms.senders import readiness
from nuntius.sms.states import Change


def take_over(provider: ProviderAccount) -> None:
    """Call it in the transaction that connects the first real provider, so it happens only once."""
    logs = route_changes.accounts_of(routes.USUAL)
    for scope in routes.current().by_scope:  # each names only `log` accounts
        route_changes.store(scope, [])
    route_changes.store(routes.USUAL, [provider])
    is_held = any(log.paused for log in logs[:1])
    # Without a sender name its texts would fail, so they wait for one.
    provider.awaits_sender_name = not is_held and bool(readiness.name_lacking([provider], logs))
    provider.paused = is_held or provider.awaits_sender_name
    _give_back_logged_texts()


def _give_back_logged_texts() -> None:
    """Refund texts that went to `log`. They were charged only so that billing could be tried."""
    charged = select(Message.public_id).where(Message.logged, Message.paid_from.is_not(None))
    states.apply([Change(text, None, waives=True) for text in run(charged).scalars()])
