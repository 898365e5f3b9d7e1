"""Where a server wants to hear of events."""

import base64
import secrets
from collections.abc import Sequence
from datetime import datetime, timedelta
from typing import Annotated, Literal
from urllib.parse import urlsplit

from pydantic import Field
from sqlalchemy import JSON, ForeignKey, Select, and_, select
from sqlalchemy.orm import Mapped, mapped_column, relationship

from nuntius import clock
from nuntius.callers import Caller
from nuntius.config import config
from nuntius.database import Base, Id, db, release_connection, transaction
from nuntius.errors import Conflict, Invalid, NotFound
from nuntius.fields import Input
from nuntius.identity import audit, servers
from nuntius.identity.servers import Server, has_working_key
from nuntius.ids import new_id
from nuntius.paging import Page, page_of
from nuntius.providers import safe_http
from nuntius.vault import vault

MOST_FOR_A_SERVER = 20
SECRET_REPLAYED_FOR = timedelta(days=1)

EventType = Literal[
    "appointment.answered",
    "message.changed",
    "message.received",
    "notify.batch_finished",
    "notify.batch_paused",
    "notify.batch_resumed",
    "notify.batch_settled",
    "notify.credit_low",
    "notify.credit_out",
    "notify.delivery_changed",
    "notify.email_finished",
    "notify.notification_finished",
    "notify.opted_in",
    "notify.opted_out",
    "notify.sender_changed",
    "notify.top_up_changed",
]


class Endpoint(Base):
    __tablename__ = "webhook_endpoints"

    id: Mapped[Id]
    public_id: Mapped[str] = mapped_column(unique=True)
    server_id: Mapped[int] = mapped_column(ForeignKey(Server.id), index=True)
    url: Mapped[str]
    events: Mapped[list[EventType]] = mapped_column(JSON)
    sealed_secret: Mapped[str]
    created_at: Mapped[datetime]
    failing_since: Mapped[datetime | None]
    disabled_at: Mapped[datetime | None]
    disabled_by: Mapped[str | None]  # who switched it off, or None if it failed
    removed_at: Mapped[datetime | None]

    server: Mapped[Server] = relationship()

    @property
    def active(self) -> bool:
        return self.disabled_at is None and self.removed_at is None

    @property
    def secret_while_new(self) -> str | None:
        """The secret, for a short time only, for a caller who lost the answer and asks again."""
        is_new = clock.now() < self.created_at + SECRET_REPLAYED_FOR
        return vault().open(self.sealed_secret) if is_new else None

    @property
    def shown_url(self) -> str:
        """Without its query or any password, which a receiver may rely on being secret."""
        parts = urlsplit(self.url)
        return f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}{parts.path}"


# Revoking a server's last key cuts it off, and so must silence its webhooks too.
IS_LISTENING = and_(
    Endpoint.disabled_at.is_(None),
    Endpoint.removed_at.is_(None),
    has_working_key(Endpoint.server_id),
)


class NewEndpoint(Input):
    url: Annotated[str, Field(max_length=2000, description="A public HTTPS address.")]
    events: Annotated[list[EventType], Field(min_length=1, max_length=50)]


def add(server_id: int, new: NewEndpoint, actor: str) -> tuple[Endpoint, str]:
    """Returns the endpoint and its secret."""
    endpoint = keep(server_id, draft(new), actor)
    return endpoint, vault().open(endpoint.sealed_secret)


def draft(new: NewEndpoint) -> Endpoint:
    """Call it outside any transaction."""
    release_connection()  # no connection is kept while a name is resolved
    try:
        safe_http.check_url(new.url, allow_private=config().allow_private_urls)
    except safe_http.NotPublic as error:
        raise Invalid(("url", str(error))) from None
    secret = f"whsec_{base64.b64encode(secrets.token_bytes(32)).decode()}"
    return Endpoint(
        public_id=new_id("whk"),
        url=new.url,
        events=list(dict.fromkeys(new.events)),
        sealed_secret=vault().seal(secret),
        created_at=clock.now(),
    )


@transaction()
def keep(server_id: int, endpoint: Endpoint, actor: str) -> Endpoint:
    server = servers.lock_in_service(server_id)
    if len(of_server(server)) >= MOST_FOR_A_SERVER:
        raise Invalid(("url", f"A server may have {MOST_FOR_A_SERVER} webhooks. Remove one."))
    endpoint.server = server
    db.session.add(endpoint)
    _record(actor, "webhook.added", endpoint, events=endpoint.events)
    return endpoint


def page(caller: Caller, cursor: str | None) -> Page[Endpoint]:
    return page_of(_of(caller.server_id), Endpoint.id, cursor)


def of_server(server: Server) -> Sequence[Endpoint]:
    return db.session.scalars(_of(server.id).order_by(Endpoint.id)).all()


def of_server_and_twin(server: Server) -> Sequence[Endpoint]:
    twin = servers.twin_of(server)
    return [*of_server(server), *(of_server(twin) if twin else ())]


def find(caller: Caller, public_id: str) -> Endpoint:
    return _the_one(_of(caller.server_id), public_id)


def find_for_staff(public_id: str) -> Endpoint:
    """Find any server's webhook, even a removed one."""
    return _the_one(select(Endpoint), public_id)


@transaction()
def switch_off(endpoint: Endpoint, actor: str) -> None:
    _require_kept(endpoint)
    if endpoint.disabled_by is None:
        endpoint.disabled_at, endpoint.disabled_by = clock.now(), actor
        _record(actor, "webhook.switched_off", endpoint)


@transaction()
def switch_on(endpoint: Endpoint, actor: str) -> None:
    _require_kept(endpoint)
    if endpoint.disabled_at:
        _record(actor, "webhook.switched_on", endpoint)
    endpoint.disabled_at = endpoint.disabled_by = endpoint.failing_since = None


@transaction()
def remove(endpoint: Endpoint, actor: str) -> None:
    if endpoint.removed_at is None:
        endpoint.removed_at = clock.now()
        before = {"webhook": endpoint.public_id}
        audit.record(actor, "webhook.removed", endpoint.server.public_id, before=before)


@transaction()
def retire_with_server(server: Server, actor: str) -> None:
    servers.retire(server, actor)
    for endpoint in of_server_and_twin(server):
        remove(endpoint, actor)


def _require_kept(endpoint: Endpoint) -> None:
    if endpoint.removed_at:
        raise Conflict("The webhook has been removed.")


def _record(actor: str, action: str, endpoint: Endpoint, **details: object) -> None:
    after = {"webhook": endpoint.public_id, **details}
    audit.record(actor, action, endpoint.server.public_id, after=after)


def _the_one(among: Select[Endpoint], public_id: str) -> Endpoint:
    if endpoint := db.session.scalar(among.filter_by(public_id=public_id)):
        return endpoint
    raise NotFound("There is no such webhook.")


def _of(server_id: int) -> Select[Endpoint]:
    return select(Endpoint).filter_by(server_id=server_id, removed_at=None)
