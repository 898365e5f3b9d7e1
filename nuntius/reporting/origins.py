"""Whom a record was sent for, and by what."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Protocol

from sqlalchemy import select

from nuntius.database import db, run
from nuntius.identity import organisations, products, twins
from nuntius.identity.organisations import Organisation, Subscription
from nuntius.identity.products import Product
from nuntius.identity.servers import Server

OWN_SERVERS = "-"  # in a page's address, in place of a product's code; no code starts so


class Sent(Protocol):
    @property
    def organisation_id(self) -> int | None: ...
    @property
    def product_id(self) -> int | None: ...
    @property
    def server_id(self) -> int | None: ...


@dataclass(frozen=True)
class Origin:
    client: Organisation | None
    product: Product | None
    server: Server | None


def origin_of(record: Sent) -> Origin:
    """Staff know no twin, so a test's record gets the live client and server."""
    client_id = twins.live_organisation(record.organisation_id or 0)
    server_id = twins.live_server(record.server_id or 0)
    return Origin(
        db.session.get(Organisation, client_id) if client_id else None,
        db.session.get(Product, record.product_id) if record.product_id else None,
        db.session.get(Server, server_id) if server_id else None,
    )


def clients_of(records: Iterable[Sent]) -> dict[int | None, Organisation]:
    """By each record's `organisation_id`. A test's record gets the live client."""
    ids = filter(None, {record.organisation_id for record in records})
    live_ids = {id_: twins.live_organisation(id_) for id_ in ids}
    found = db.session.scalars(select(Organisation).where(Organisation.id.in_(live_ids.values())))
    by_id = {client.id: client for client in found}
    return {id_: by_id[live_id] for id_, live_id in live_ids.items()}


@dataclass(frozen=True)
class Payer:
    """A client, as the user of one product or of none."""

    key: str
    label: str
    organisation_id: int
    product_id: int | None


def payer_key(client: str, product: str | None) -> str:
    return f"{client}:{product or ''}"


def payers() -> list[Payer]:
    """By name, and each client's products before its credit alone."""
    subscribed = select(Subscription.organisation_id, Product.id, Product.code)
    labels = products.labels()
    used: dict[int, list[tuple[int | None, str | None, str]]] = {}
    for client_id, id_, code in run(subscribed.join(Product).order_by(Product.name)):
        used.setdefault(client_id, []).append((id_, code, labels[code]))
    clients = organisations.labels()
    ids: dict[str, int] = dict(run(select(Organisation.public_id, Organisation.id)).all())
    return [
        Payer(payer_key(client, code), f"{label} · {name}", ids[client], product_id)
        for client, label in clients.items()
        for product_id, code, name in [*used.get(ids[client], []), (None, None, "no product")]
    ]
