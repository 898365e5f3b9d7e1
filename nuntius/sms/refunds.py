"""A safety net. A text fails and is given back in one transaction, so none should be owed."""

from sqlalchemy import ColumnElement, select

from nuntius.credit import ledger
from nuntius.credit.ledger import Cost, Kind, LedgerLine
from nuntius.database import run, transaction
from nuntius.logs import log
from nuntius.sms.messages import Message


def has_line(kind: Kind) -> ColumnElement[bool]:
    return select(LedgerLine.id).filter_by(message=Message.public_id, kind=kind).exists()


def make_those_owed() -> int:
    """Refund failed texts that were missed.

    The ledger refuses a second refund, so races are safe.
    """
    failed = select(Message.organisation_id, Message.public_id, Message.credits).where(
        Message.state == "failed", Message.paid_from == "credit"
    )
    owed = run(failed.where(has_line("spent"), ~has_line("given_back"))).all()
    for text in owed:
        log.warning("give_back_was_owed", message=text.public_id)
        with transaction():
            ledger.give_back(text.organisation_id, [Cost(text.public_id, text.credits)])
    return len(owed)
