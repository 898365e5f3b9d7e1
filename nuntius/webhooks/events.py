"""Raising events, in the transaction that makes them true."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Literal

from sqlalchemy import ColumnElement, ForeignKey, bindparam, select
from sqlalchemy.orm import Mapped, mapped_column

from nuntius import clock
from nuntius.database import Base, Id, insert_many, run
from nuntius.dispatch.retries import RetryPolicy
from nuntius.identity import organisations, twins
from nuntius.identity.organisations import Organisation
from nuntius.identity.servers import Server, hears_of
from nuntius.ids import new_id
from nuntius.outbox import tasks
from nuntius.outbox.lines import BULK, SINGLE, Line
from nuntius.webhooks.endpoints import IS_LISTENING, Endpoint, EventType

LANE_KIND = "webhook"
TEST_LANE_KIND = "webhook for tests"
MINUTE, HOUR = 60, 3600
RETRIES = RetryPolicy(
    (5, 5 * MINUTE, 30 * MINUTE, *(hours * HOUR for hours in (2, 5, 10, 14, 20, 24)))
)


class Delivery(Base):
    """One event on its way to one endpoint."""

    __tablename__ = "webhook_deliveries"

    id: Mapped[Id]
    public_id: Mapped[str] = mapped_column(unique=True)
    endpoint_id: Mapped[int] = mapped_column(ForeignKey(Endpoint.id), index=True)
    type: Mapped[EventType]
    body: Mapped[str]
    state: Mapped[Literal["waiting", "delivered", "failed"]]
    created_at: Mapped[datetime]


@dataclass(frozen=True)
class Event:
    type: EventType
    organisation_id: int
    data: Mapping[str, object]  # never a message's words or its recipient
    is_bulk: bool = False  # one of thousands, so the organisation's other events go first


_LISTENING = select(Endpoint.id, Endpoint.server_id, Endpoint.events).where(IS_LISTENING)
_OF_SERVERS = _LISTENING.where(Endpoint.server_id.in_(bindparam("servers")))
_PUBLIC_IDS = select(Organisation.id, Organisation.public_id).where(
    Organisation.id.in_(bindparam("ids"))
)


def tell_senders(events: Sequence[tuple[int | None, Event]]) -> None:
    """Each event goes to the one server named beside it, if any."""
    if servers := {server_id for server_id, _ in events if server_id}:
        endpoints = run(_OF_SERVERS, {"servers": list(servers)}).all()
        _queue(
            [
                (endpoint.id, event)
                for server_id, event in events
                for endpoint in endpoints
                if endpoint.server_id == server_id and event.type in endpoint.events
            ]
        )


def tell_products(events: Sequence[Event], *only: ColumnElement[bool]) -> None:
    """Each event goes to the servers that may act for its organisation."""
    endpoints = {
        id_: run(_LISTENING.join(Server).where(hears_of(id_), *only)).all()
        for id_ in {event.organisation_id for event in events}
    }
    _queue(
        [
            (endpoint.id, event)
            for event in events
            for endpoint in endpoints[event.organisation_id]
            if event.type in endpoint.events
        ]
    )


def _queue(addressed: Sequence[tuple[int, Event]]) -> None:
    if not addressed:
        return
    ids = list({twins.live_organisation(event.organisation_id) for _, event in addressed})
    public_ids = {row.id: row.public_id for row in run(_PUBLIC_IDS, {"ids": ids})}
    now = clock.now()
    deliveries, queued = [], []
    for endpoint_id, event in addressed:
        public_id = new_id("evt")
        organisation = public_ids[twins.live_organisation(event.organisation_id)]
        body = {
            "type": event.type,
            "timestamp": now.isoformat().replace("+00:00", "Z"),
            "data": {"organisation": organisation, **event.data},
        } | ({"test": True} if twins.is_twin(event.organisation_id) else {})
        deliveries.append(
            {
                "public_id": public_id,
                "endpoint_id": endpoint_id,
                "type": event.type,
                "body": json.dumps(body, separators=(",", ":")),
                "state": "waiting",
                "created_at": now,
            }
        )
        queued.append(
            task_for(endpoint_id, public_id, event.organisation_id, is_bulk=event.is_bulk)
        )
    insert_many(Delivery, deliveries)
    tasks.add(*queued)


def task_for(
    endpoint_id: int, delivery: str, organisation_id: int, *, is_bulk: bool = False
) -> tasks.NewTask:
    # A lane for each endpoint, so a slow receiver delays nobody else.
    line = Line(organisation_id, priority=BULK if is_bulk else SINGLE)
    kind = TEST_LANE_KIND if line.is_test else LANE_KIND
    return tasks.NewTask(f"{kind}:{endpoint_id}", delivery, line)


def organisation_of(delivery: Delivery, endpoint: Endpoint) -> int:
    """Whose event it is. Its body names the live organisation, even for a test."""
    live_id = organisations.find(json.loads(delivery.body)["data"]["organisation"]).id
    server = endpoint.server
    return twins.of_organisation(live_id, server.product_id) if server.is_twin else live_id


def server_of(lane: str) -> int | None:
    return run(select(Endpoint.server_id).filter_by(id=int(lane.partition(":")[2]))).scalar()
