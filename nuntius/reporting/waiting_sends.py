"""The sends that were accepted with a template's words and have not left yet."""

from collections.abc import Sequence
from typing import NamedTuple

from sqlalchemy import select

from nuntius.database import db
from nuntius.identity import twins
from nuntius.reporting.indexes import IS_QUEUED_SINGLY
from nuntius.sms.bulk.batches import Batch
from nuntius.sms.messages import Message
from nuntius.sms.wording.templates import Template

MOST_NAMED = 10


class Waiting(NamedTuple):
    bulk_sends: Sequence[Batch]
    texts: Sequence[Message]
    has_more: bool


def using(template: Template) -> Waiting | None:
    """The waiting sends that use any version of the template."""
    from_it: dict[str, object] = {"template": template.code, "own_template": template.own}
    if template.own:
        from_it["product_id"] = template.product_id
    bulk = select(Batch).filter_by(**from_it, finished_at=None).order_by(Batch.due_at)
    single = select(Message).filter_by(**from_it).where(IS_QUEUED_SINGLY)
    bulk = bulk.where(twins.is_live(Batch.organisation_id))
    single = single.where(twins.is_live(Message.organisation_id))
    bulk_sends = db.session.scalars(bulk.limit(MOST_NAMED + 1)).all()
    texts = db.session.scalars(single.order_by(Message.due_at).limit(MOST_NAMED + 1)).all()
    if not bulk_sends and not texts:
        return None
    has_more = max(len(bulk_sends), len(texts)) > MOST_NAMED
    return Waiting(bulk_sends[:MOST_NAMED], texts[:MOST_NAMED], has_more)
