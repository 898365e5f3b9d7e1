"""The first real provider takes over from `log`, so that nobody has to remember to switch."""

from sqlalchemy import and_, func, select

from nuntius.credit import ledger
from nuntius.database import db
from nuntius.dispatch.accounts import ProviderAccount
from nuntius.identity.organisations import Organisation
from nuntius.sms.destinations import route_changes, routes
from nuntius.sms.messages import IS_LOGGED, Message
from nuntius.sms.senders import readiness

_NOTE = "Texts that the log driver wrote to a file, and sent to nobody."
# The log driver's IDs begin with what it will report, so these cannot fail and be given back too.
_AWAITS_ITS_REPORT = and_(
    Message.state == "sent",
    Message.logged,
    Message.provider_id.startswith("delivered-"),
)


def take_over(provider: ProviderAccount, actor: str) -> None:
    """Call it in the transaction that connects the first real provider, so it happens only once."""
    logs = route_changes.accounts_of(routes.USUAL)
    for scope in routes.current().by_scope:  # each names only `log` accounts
        route_changes.store(scope, [])
    route_changes.store(routes.USUAL, [provider])
    is_held = any(log.paused for log in logs[:1])
    # Without a sender name its texts would fail, so they wait for one.
    provider.awaits_sender_name = not is_held and bool(readiness.name_lacking([provider], logs))
    provider.paused = is_held or provider.awaits_sender_name
    _refund_logged_texts(actor)


def _refund_logged_texts(actor: str) -> None:
    """They were charged so that billing could be tried out, but they reached nobody."""
    spent = (
        select(Organisation, func.sum(Message.credits))
        .join(Message, Message.organisation_id == Organisation.id)
        .where(IS_LOGGED | _AWAITS_ITS_REPORT, Message.paid_from == "credit", ~Message.waived)
        .group_by(Organisation.id)
        .order_by(Organisation.id)
    )
    for organisation, credits in db.session.execute(spent).all():
        ledger.adjust_for("refund", organisation, int(credits), _NOTE, actor)
