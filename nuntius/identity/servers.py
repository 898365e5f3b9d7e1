"""The callers of the API, and their keys."""

import hashlib
import secrets
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import Literal

from sqlalchemy import (
    JSON,
    CheckConstraint,
    ColumnElement,
    ForeignKey,
    SQLColumnExpression,
    false,
    func,
    or_,
    select,
)
from sqlalchemy.orm import Mapped, joinedload, mapped_column, relationship, selectinload

from nuntius import clock
from nuntius.database import Base, Id, db, transaction
from nuntius.errors import Conflict, Invalid, NotFound
from nuntius.fields import Input, Line
from nuntius.identity import audit, twins
from nuntius.identity.organisations import Organisation, Subscription
from nuntius.identity.products import NO_PRODUCT, Product
from nuntius.ids import new_id
from nuntius.paging import Page, page_of

Scope = Literal["notify", "organisations", "provision"]
TEST_PREFIX = "nk_test_"


class Server(Base):
    __tablename__ = "servers"
    __table_args__ = (
        CheckConstraint("(product_id IS NULL) <> (organisation_id IS NULL)", name="one_owner"),
    )

    id: Mapped[Id]
    public_id: Mapped[str] = mapped_column(unique=True)
    name: Mapped[str]
    product_id: Mapped[int | None] = mapped_column(ForeignKey(Product.id))
    organisation_id: Mapped[int | None] = mapped_column(ForeignKey(Organisation.id))
    finished_text: Mapped[bool]
    created_at: Mapped[datetime]
    retired_at: Mapped[datetime | None]

    product: Mapped[Product | None] = relationship()
    organisation: Mapped[Organisation | None] = relationship()
    keys: Mapped[list["Key"]] = relationship(back_populates="server", order_by="Key.id")

    @property
    def is_twin(self) -> bool:
        return twins.is_twin(self.id)

    @property
    def live(self) -> "Server":
        """The server that a twin stands for. A live one returns itself."""
        return db.session.get_one(Server, twins.live_server(self.id))

    @property
    def working_keys(self) -> list["Key"]:
        """The unrevoked keys that act as this server. For a twin, those are the test keys."""
        return [it for it in self.live.keys if it.revoked_at is None and it.is_test == self.is_twin]


class Key(Base):
    __tablename__ = "keys"

    id: Mapped[Id]
    public_id: Mapped[str] = mapped_column(unique=True)
    server_id: Mapped[int] = mapped_column(ForeignKey(Server.id))
    secret_hash: Mapped[str] = mapped_column(unique=True)
    scopes: Mapped[list[Scope]] = mapped_column(JSON)
    is_test: Mapped[bool] = mapped_column(server_default=false())  # it acts as its server's twin
    # False for a key from before servers kept templates: nobody agreed that it could reword them.
    may_keep_templates: Mapped[bool] = mapped_column(default=True, server_default=false())
    created_at: Mapped[datetime]
    revoked_at: Mapped[datetime | None]

    server: Mapped[Server] = relationship(back_populates="keys")


_LIVE = select(Server).where(twins.is_live(Server.id))


class NewServer(Input):
    name: Line


@dataclass(frozen=True)
class IssuedKey:
    key: Key
    secret: str = field(repr=False)  # shown once; only its hash is kept


def acts_for(organisation_id: ColumnElement[int] | int) -> ColumnElement[bool]:
    """The one statement of which servers may act for an organisation."""
    subscribed = select(Subscription).where(
        Subscription.organisation_id == organisation_id,
        Subscription.product_id == Server.product_id,
    )
    return or_(
        Server.organisation_id == organisation_id,
        subscribed.correlate_except(Subscription).exists(),
    )


def hears_of(organisation_id: int) -> ColumnElement[bool]:
    """The servers that are told of its events. A twin's go to its own product's twin servers."""
    may_act = acts_for(twins.live_organisation(organisation_id))
    if not twins.is_twin(organisation_id):
        return may_act & twins.is_live(Server.id)
    its_product = func.coalesce(Server.product_id, NO_PRODUCT) == twins.product_of(organisation_id)
    return may_act & twins.is_test(Server.id) & its_product


def has_working_key(server_id: SQLColumnExpression[int]) -> ColumnElement[bool]:
    its = (
        Key.server_id == twins.live_server_in(server_id),
        Key.is_test == twins.is_test(server_id),
    )
    return select(Key.id).where(*its, Key.revoked_at.is_(None)).exists()


def hash_of(secret: str) -> str:
    # A key is 256 random bits, so a slow hash would add nothing.
    return hashlib.sha256(secret.encode()).hexdigest()


@transaction()
def add(
    new: NewServer, owner: Product | Organisation, scopes: Collection[Scope], actor: str
) -> IssuedKey:
    server = Server(
        public_id=new_id("srv"), name=new.name, finished_text=False, created_at=clock.now()
    )
    if isinstance(owner, Product):
        server.product, owned_by = owner, owner.code
    else:
        server.organisation, owned_by = owner, owner.public_id
    db.session.add(server)
    db.session.flush()
    audit.record(actor, "server.added", server.public_id, after={"name": new.name, "of": owned_by})
    return issue_key(server, scopes, actor)


@transaction()
def issue_key(
    server: Server, scopes: Collection[Scope], actor: str, *, is_test: bool = False
) -> IssuedKey:
    """With no scopes named, the key has all that its server can use, except `provision`."""
    lock_in_service(server.id)
    usual: list[Scope] = ["notify", "organisations"] if server.product else ["notify"]
    if not server.product and not set(scopes) <= set(usual):
        raise Invalid(("scope", "Only a product's server can add or provision organisations."))
    if is_test and not twin_of(server):
        _add_twin(server)
    secret = _new_secret(is_test)
    key = Key(
        public_id=new_id("key"),
        server=server,
        secret_hash=hash_of(secret),
        is_test=is_test,
        scopes=sorted(set(scopes or usual)),
        created_at=clock.now(),
    )
    db.session.add(key)
    after = {"key": key.public_id, "scopes": key.scopes} | ({"test": True} if is_test else {})
    audit.record(actor, "key.issued", server.public_id, after=after)
    return IssuedKey(key, secret)


def _new_secret(is_test: bool) -> str:
    secret = (TEST_PREFIX if is_test else "nk_") + secrets.token_urlsafe(32)
    return secret if secret.startswith(TEST_PREFIX) == is_test else _new_secret(is_test)


def twin_of(server: Server) -> Server | None:
    """A server has no twin until its first test key is issued."""
    return db.session.get(Server, twins.of_server(server.id))


def _add_twin(server: Server) -> None:
    copied = {name: getattr(server, name) for name in ("name", "product_id", "organisation_id")}
    twin = Server(
        id=twins.of_server(server.id),
        public_id=twins.public_id_of(server.public_id),
        finished_text=False,  # the live server's is read instead
        created_at=clock.now(),
        **copied,
    )
    db.session.add(twin)


@transaction()
def revoke_key(public_id: str, actor: str) -> None:
    key = db.session.scalar(select(Key).filter_by(public_id=public_id))
    if key is None:
        # The ID is not repeated: it may be the secret, pasted by mistake.
        raise NotFound("There is no key with that ID. A key's ID starts with key_.")
    if key.revoked_at is None:
        key.revoked_at = clock.now()
        audit.record(actor, "key.revoked", key.server.public_id, before={"key": public_id})


def lock_in_service(server_id: int) -> Server:
    """Lock a server, so that it cannot be retired while it is given a key or a webhook."""
    server = _locked(server_id)
    if server.retired_at:
        raise Conflict(f"{server.name} is retired. Add a new server instead.")
    return server


@transaction()
def retire(server: Server, actor: str) -> None:
    """Retiring is permanent. Messages already accepted still go."""
    if _locked(server.id).retired_at is None:
        for key in server.keys:
            revoke_key(key.public_id, actor)
        server.retired_at = clock.now()
        if twin := twin_of(server):
            twin.retired_at = server.retired_at
        audit.record(actor, "server.retired", server.public_id, before={"name": server.name})


def _locked(server_id: int) -> Server:
    # Not FOR UPDATE, which would also stop every row that refers to the server from being written.
    lock = {"key_share": True}
    return db.session.get_one(Server, server_id, with_for_update=lock, populate_existing=True)


@transaction()
def allow_finished_text(server: Server, allowed: bool, actor: str) -> None:
    if allowed == server.finished_text:
        return
    audit.record(
        actor,
        "server.finished_text",
        server.public_id,
        before={"finished_text": server.finished_text},
        after={"finished_text": allowed},
    )
    server.finished_text = allowed


def find(public_id: str) -> Server:
    if server := db.session.scalar(_LIVE.filter_by(public_id=public_id)):
        return server
    raise NotFound(f"There is no server {public_id}.")


def find_key(server: Server, public_id: str) -> Key:
    if key := db.session.scalar(select(Key).filter_by(server_id=server.id, public_id=public_id)):
        return key
    raise NotFound("This server has no such key.")


def every() -> Sequence[Server]:
    return db.session.scalars(_LIVE.order_by(Server.id)).all()


def page(cursor: str | None) -> Page[Server]:
    whole = (joinedload(Server.product), joinedload(Server.organisation), selectinload(Server.keys))
    return page_of(_LIVE.options(*whole), Server.id, cursor)


def acting_for(organisation: Organisation) -> Sequence[Server]:
    query = _LIVE.where(acts_for(organisation.id), Server.retired_at.is_(None))
    query = query.options(joinedload(Server.product))
    return db.session.scalars(query.order_by(Server.id)).all()
