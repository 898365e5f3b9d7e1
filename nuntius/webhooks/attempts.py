"""The log of attempts to deliver an event, and sending one again."""

from collections.abc import Sequence
from datetime import datetime

from sqlalchemy import ForeignKey, select
from sqlalchemy.orm import Mapped, mapped_column, relationship

from nuntius.database import Base, Id, db, transaction
from nuntius.errors import Conflict, NotFound
from nuntius.identity import audit
from nuntius.identity.servers import Server
from nuntius.outbox import tasks
from nuntius.paging import Page, page_of
from nuntius.webhooks.endpoints import Endpoint, switch_on
from nuntius.webhooks.events import Delivery, organisation_of, task_for


class Attempt(Base):
    __tablename__ = "webhook_attempts"

    id: Mapped[Id]
    delivery_id: Mapped[int] = mapped_column(ForeignKey(Delivery.id), index=True)
    at: Mapped[datetime]
    status: Mapped[int | None]
    error: Mapped[str | None]

    delivery: Mapped[Delivery] = relationship(lazy="joined")


def latest(server: Server, count: int) -> Sequence[Attempt]:
    query = select(Attempt).join(Delivery).join(Endpoint).where(Endpoint.server_id == server.id)
    return db.session.scalars(query.order_by(Attempt.id.desc()).limit(count)).all()


def deliveries_to(endpoint: Endpoint, cursor: str | None) -> Page[Delivery]:
    query = select(Delivery).filter_by(endpoint_id=endpoint.id)
    return page_of(query, Delivery.id, cursor, newest_first=True)


def made_for(deliveries: Sequence[Delivery]) -> dict[int, list[Attempt]]:
    """Each delivery's attempts, newest first, by the delivery's ID."""
    made: dict[int, list[Attempt]] = {delivery.id: [] for delivery in deliveries}
    query = select(Attempt).where(Attempt.delivery_id.in_(made)).order_by(Attempt.id.desc())
    for attempt in db.session.scalars(query):
        made[attempt.delivery_id].append(attempt)
    return made


@transaction()
def replay(public_id: str, actor: str) -> None:
    """Send an event again now, under the same ID. This revives a webhook that had failed."""
    delivery = db.session.scalar(select(Delivery).filter_by(public_id=public_id))
    if delivery is None:
        raise NotFound(f"There is no event {public_id}.")
    endpoint = db.session.get_one(Endpoint, delivery.endpoint_id)
    if endpoint.removed_at:
        raise Conflict("That event's webhook has been removed.")
    if endpoint.disabled_by:
        raise Conflict("Staff have switched that event's webhook off. Switch it on first.")
    if not endpoint.server.working_keys:
        kind = "test" if endpoint.server.is_twin else "live"
        raise Conflict(f"That event's server has no {kind} key, so it is sent no events.")
    task = task_for(endpoint.id, public_id, organisation_of(delivery, endpoint))
    tasks.withdraw(task.lane, tasks.Task.subject == public_id)
    tasks.add_unless_there(task)
    delivery.state = "waiting"
    switch_on(endpoint, actor)
    audit.record(actor, "webhook.replayed", endpoint.public_id, after={"event": public_id})
