"""Telling an organisation that its credit is low or has run out."""

from datetime import datetime
from typing import Literal

from sqlalchemy import ForeignKey
from sqlalchemy.orm import Mapped, mapped_column

from nuntius import clock
from nuntius.database import Base, insert_many
from nuntius.identity import twins
from nuntius.identity.organisations import Organisation
from nuntius.ids import new_id
from nuntius.outbox import tasks
from nuntius.webhooks import events
from nuntius.webhooks.endpoints import EventType

LANE = "credit-notices"  # drained by `mail`, which lies above this layer

# "short": a bulk send was refused, though there is credit for some of its texts.
Notice = Literal["low", "short", "out"]

_EVENTS: dict[Notice, EventType] = {
    "low": "notify.credit_low",
    "short": "notify.credit_out",
    "out": "notify.credit_out",
}


class WaitingNotice(Base):
    """Kept from the charge that raised it until its e-mail is written."""

    __tablename__ = "credit_notices"

    public_id: Mapped[str] = mapped_column(primary_key=True)
    organisation_id: Mapped[int] = mapped_column(ForeignKey(Organisation.id))
    notice: Mapped[Notice]
    credit: Mapped[int]
    low_mark: Mapped[int]
    raised_at: Mapped[datetime]


def raise_notice(organisation_id: int, notice: Notice, credit: int, mark: int) -> None:
    data = {"credit": credit, "low_mark": mark}
    events.tell_products([events.Event(_EVENTS[notice], organisation_id, data)])
    if twins.is_twin(organisation_id):  # nobody is written to about pretend credit
        return
    public_id, now = new_id("ntc"), clock.now()
    about = {"public_id": public_id, "organisation_id": organisation_id, "notice": notice}
    insert_many(WaitingNotice, [{**about, **data, "raised_at": now}])
    tasks.add(tasks.NewTask(LANE, public_id))
