"""People, switches, rules and wording belong to one organisation's use of one product."""

from collections.abc import Collection
from typing import Literal, NamedTuple

from sqlalchemy import ColumnElement, ForeignKey, SQLColumnExpression, bindparam, case, func, select
from sqlalchemy.orm import Mapped, mapped_column

from nuntius.callers import Client
from nuntius.database import db
from nuntius.identity import twins
from nuntius.identity.organisations import Organisation, Subscription
from nuntius.identity.products import NO_PRODUCT, Product
from nuntius.identity.servers import Server

EVERY_ORGANISATION = 0  # nearer to 0 than any other ID, as its twins are: see `defaults_first`

Source = Literal["organisation", "product", "built_in"]


class Owner(NamedTuple):
    organisation_id: int
    product_id: int  # NO_PRODUCT for the organisation's own servers

    @classmethod
    def of(cls, client: Client) -> "Owner":
        return cls(client.id, client.product_id or NO_PRODUCT)

    @classmethod
    def of_product(cls, product_id: int) -> "Owner":
        """The owner of the default rules and wording for all of a product's organisations."""
        return cls(EVERY_ORGANISATION, product_id)

    @property
    def is_test(self) -> bool:
        return twins.is_twin(self.organisation_id)

    @property
    def live(self) -> "Owner":
        """A twin has no wording or subscription of its own, and reads this one's."""
        return self._replace(organisation_id=twins.live_organisation(self.organisation_id))

    @property
    def for_tests(self) -> "Owner":
        twin_id = twins.of_organisation(self.organisation_id, self.product_id)
        return self._replace(organisation_id=twin_id)

    @property
    def defaults(self) -> "Owner":
        """The owner of its default rules. A product's tests have defaults of their own."""
        product = Owner.of_product(self.product_id)
        return product.for_tests if self.is_test else product

    @property
    def with_defaults(self) -> dict[str, int]:
        """The values that `is_its_or_default` takes."""
        return {**self.columns, "defaults_id": self.defaults.organisation_id}

    @property
    def source(self) -> Source:
        return "product" if self.live.organisation_id == EVERY_ORGANISATION else "organisation"

    @property
    def audit_subject(self) -> str:
        if self.source == "product":
            return db.session.get_one(Product, self.product_id).code
        return self.organisation.public_id

    @property
    def columns(self) -> dict[str, int]:
        return self._asdict()

    @property
    def organisation(self) -> Organisation:
        return db.session.get_one(Organisation, self.organisation_id)

    @property
    def product(self) -> Product | None:
        return db.session.get(Product, self.product_id)

    @property
    def is_subscribed(self) -> bool:
        return self.product_id == NO_PRODUCT or db.session.get(Subscription, self.live) is not None

    def described(self, **more: object) -> dict[str, object]:
        """For a line in the audit log."""
        return {"product": self.product and self.product.code, **more}


def is_its_or_default(organisation_id: Mapped[int]) -> ColumnElement[bool]:
    return organisation_id.in_([bindparam("defaults_id"), bindparam("organisation_id")])


def defaults_for(organisation_id: SQLColumnExpression[int]) -> ColumnElement[int]:
    """The ID of `Owner.defaults`, in SQL."""
    of_tests = -twins.product_in(organisation_id)
    return case((twins.is_test(organisation_id), of_tests), else_=EVERY_ORGANISATION)


def defaults_first(organisation_id: Mapped[int]) -> ColumnElement[int]:
    """An order in which an organisation's own rule comes last, and so wins."""
    return func.abs(organisation_id)


def every() -> list[tuple[Organisation, Product | None]]:
    """Each subscription, and each organisation that has servers of its own."""
    subscribed = select(Organisation, Product).join_from(Organisation, Subscription).join(Product)
    with_servers = select(Organisation).where(Organisation.id.in_(select(Server.organisation_id)))
    found: list[tuple[Organisation, Product | None]] = [
        *((organisation, product) for organisation, product in db.session.execute(subscribed)),
        *((organisation, None) for organisation in db.session.scalars(with_servers)),
    ]
    return sorted(
        found, key=lambda each: (each[0].name.casefold(), each[1].name if each[1] else "")
    )


def named(owners: Collection[Owner]) -> dict[Owner, tuple[Organisation, Product | None]]:
    theirs = select(Organisation).where(Organisation.id.in_({it.organisation_id for it in owners}))
    organisations = {each.id: each for each in db.session.scalars(theirs)}
    products = {each.id: each for each in db.session.scalars(select(Product))}
    return {it: (organisations[it.organisation_id], products.get(it.product_id)) for it in owners}


class Owned:
    organisation_id: Mapped[int] = mapped_column(ForeignKey(Organisation.id))
    product_id: Mapped[int]

    @property
    def owner(self) -> Owner:
        return Owner(self.organisation_id, self.product_id)
