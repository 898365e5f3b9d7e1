"""The Service's customers, and the products that each subscribes to."""

from collections.abc import Sequence
from datetime import datetime
from typing import Annotated

from pydantic import Field
from sqlalchemy import JSON, CheckConstraint, ForeignKey, Index, select, update
from sqlalchemy.orm import Mapped, contains_eager, mapped_column, relationship

from nuntius import clock
from nuntius.config import config
from nuntius.database import Base, Id, db, transaction
from nuntius.errors import Conflict, NotFound
from nuntius.fields import LARGEST_COUNT, Country, Host, Input, Line, TimeZone
from nuntius.identity import audit, names, twins
from nuntius.identity.products import Product
from nuntius.ids import new_id

COPIED_TO_TWINS = ("name", "country", "timezone")  # in the transaction that changes them


class Organisation(Base):
    __tablename__ = "organisations"

    id: Mapped[Id]
    public_id: Mapped[str] = mapped_column(unique=True)
    name: Mapped[str]
    country: Mapped[str | None]
    timezone: Mapped[str]
    created_at: Mapped[datetime]

    @property
    def is_twin(self) -> bool:
        return twins.is_twin(self.id)

    @property
    def live(self) -> "Organisation":
        """The organisation that a twin stands for. A live one returns itself."""
        return db.session.get_one(Organisation, twins.live_organisation(self.id))


class Subscription(Base):
    __tablename__ = "subscriptions"
    __table_args__ = (
        CheckConstraint("texts_a_month >= 0", name="texts_a_month"),
        Index(None, "product_id", "reference", unique=True),
    )

    organisation_id: Mapped[int] = mapped_column(ForeignKey(Organisation.id), primary_key=True)
    product_id: Mapped[int] = mapped_column(ForeignKey(Product.id), primary_key=True, index=True)
    texts_a_month: Mapped[int]
    hosts: Mapped[list[str]] = mapped_column(JSON)
    reference: Mapped[str | None]  # the product's own ID for the organisation

    product: Mapped[Product] = relationship()


_LIVE = select(Organisation).where(twins.is_live(Organisation.id))


class NewOrganisation(Input):
    name: Line
    country: Country | None = Field(None, description="Lets numbers be given in national form.")
    timezone: TimeZone | None = Field(None, description="The Service's own, if left out.")


class Terms(Input):
    """A field that is left out keeps its value."""

    texts_a_month: Annotated[int, Field(ge=0, le=LARGEST_COUNT)] | None = Field(
        None, description="The allowance, in credits."
    )
    hosts: Annotated[list[Host], Field(max_length=50)] | None = Field(
        None, description="Those that a sign-in code or a payer's `return_url` may name."
    )


@transaction()
def add(new: NewOrganisation, actor: str) -> Organisation:
    details = {
        "name": new.name,
        "country": new.country,
        "timezone": new.timezone or config().timezone.key,
    }
    organisation = Organisation(public_id=new_id("org"), created_at=clock.now(), **details)
    db.session.add(organisation)
    db.session.flush()
    audit.record(actor, "organisation.added", organisation.public_id, after=details)
    return organisation


def lock(organisation: Organisation) -> None:
    """Serialise changes to its subscriptions and members. Take this before a person's lock."""
    db.session.flush()
    db.session.refresh(organisation, with_for_update={"key_share": True})


@transaction()
def change(organisation: Organisation, new: NewOrganisation, actor: str) -> None:
    after = new.model_dump() | {"timezone": new.timezone or config().timezone.key}
    before = {name: getattr(organisation, name) for name in after}
    if after != before:
        for name, value in after.items():
            setattr(organisation, name, value)
        _copy_to_twins(organisation)
        audit.record(
            actor, "organisation.changed", organisation.public_id, before=before, after=after
        )


def _copy_to_twins(organisation: Organisation) -> None:
    db.session.flush()  # waits for any twin that is being made, so that the next statement sees it
    first, last = (twins.of_organisation(organisation.id + n, None) for n in (0, 1))
    its_twins = update(Organisation).where(Organisation.id <= first, Organisation.id > last)
    db.session.execute(its_twins.values({it: getattr(organisation, it) for it in COPIED_TO_TWINS}))


def countries() -> set[str]:
    """Staff act for no one client, so a national number that they type is read in each of these."""
    return set(filter(None, db.session.scalars(select(Organisation.country).distinct())))


def find(public_id: str) -> Organisation:
    if organisation := db.session.scalar(_LIVE.filter_by(public_id=public_id)):
        return organisation
    raise NotFound(f"There is no organisation {public_id}.")


def labels() -> dict[str, str]:
    """By public ID, for choosing among them."""
    query = _LIVE.with_only_columns(Organisation.public_id, Organisation.name)
    return names.told_apart(dict(db.session.execute(query).all()))


def every() -> Sequence[Organisation]:
    return db.session.scalars(_LIVE.order_by(Organisation.id)).all()


@transaction()
def subscribe(
    organisation: Organisation, product: Product, terms: Terms, actor: str
) -> Subscription:
    lock(organisation)
    subscription = db.session.get(Subscription, (organisation.id, product.id))
    before = _described(subscription, product) if subscription else None
    if subscription is None:
        subscription = Subscription(
            organisation_id=organisation.id, product=product, texts_a_month=0, hosts=[]
        )
        db.session.add(subscription)
    if terms.texts_a_month is not None:
        subscription.texts_a_month = terms.texts_a_month
    if terms.hosts is not None:
        subscription.hosts = list(dict.fromkeys(terms.hosts))
    if (after := _described(subscription, product)) != before:
        audit.record(actor, "subscription.set", organisation.public_id, before=before, after=after)
    return subscription


@transaction()
def set_reference(subscription: Subscription, reference: str | None, actor: str) -> None:
    """Call it after locking the organisation, and before locking any person."""
    if reference == subscription.reference:
        return
    # Lock the product, so that a request that races for a reference can name its holder.
    db.session.refresh(product := subscription.product, with_for_update={"key_share": True})
    holder = select(Organisation.public_id).join(Subscription)
    holder = holder.filter_by(product_id=product.id, reference=reference)
    if reference is not None and (first := db.session.scalar(holder)):
        raise Conflict(f"This product already has {first} under that reference.")
    before = {"product": product.code, "reference": subscription.reference}
    subscription.reference = reference
    subject = db.session.get_one(Organisation, subscription.organisation_id).public_id
    after = before | {"reference": reference}
    audit.record(actor, "subscription.reference_set", subject, before=before, after=after)


@transaction()
def unsubscribe(organisation: Organisation, product: Product, actor: str) -> None:
    """The product's servers can no longer act for it. Messages already accepted still go."""
    lock(organisation)
    if subscription := db.session.get(Subscription, (organisation.id, product.id)):
        before = _described(subscription, product)
        audit.record(actor, "subscription.ended", organisation.public_id, before=before)
        db.session.delete(subscription)


def subscriptions_of(organisation: Organisation) -> Sequence[Subscription]:
    query = select(Subscription).filter_by(organisation_id=organisation.id).join(Product)
    query = query.options(contains_eager(Subscription.product)).order_by(Product.name)
    return db.session.scalars(query).all()


def _described(subscription: Subscription, product: Product) -> dict[str, object]:
    return {
        "product": product.code,
        "texts_a_month": subscription.texts_a_month,
        "hosts": subscription.hosts,
    }
