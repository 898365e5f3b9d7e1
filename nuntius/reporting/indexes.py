"""The indexes that staff's searches need, and the conditions that reach them.

None of them holds a queued text, so accepting one writes to none. Those are found by the outbox.
"""

from typing import Any

from sqlalchemy import ColumnElement, Index, literal_column, select

from nuntius.database.schema import only_where
from nuntius.mail.emails import Email
from nuntius.outbox.tasks import Task
from nuntius.sms import queue
from nuntius.sms.messages import Message, State

Index("ix_messages_recipient", Message.recipient, **only_where("state <> 'queued'"))
Index("ix_messages_correlation_id", Message.correlation_id, **only_where("state <> 'queued'"))
Index("ix_messages_settled_at", Message.settled_at, **only_where("settled_at IS NOT NULL"))
Index("ix_messages_sent", Message.id, **only_where("state = 'sent'"))
Index("ix_messages_undelivered", Message.id, **only_where("state = 'undelivered'"))
Index("ix_emails_created_at", Email.created_at)
Index("ix_emails_correlation_id", Email.correlation_id)


def _written_out(state: State) -> ColumnElement[Any]:
    """A literal, since a plan made before its values are known cannot use a partial index."""
    return literal_column(f"'{state}'")


_WAITING = select(Task.subject).filter_by(lane=queue.LANE)
IS_QUEUED_SINGLY = Message.public_id.in_(_WAITING.where(Task.group_id == 0))


def is_in(state: State) -> ColumnElement[bool]:
    if state == "queued":
        return Message.public_id.in_(_WAITING)
    return Message.state == _written_out(state)
