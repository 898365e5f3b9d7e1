"""People, switches, rules and wording belong to one organisation's use of one product."""

from typing import NamedTuple

from sqlalchemy import ForeignKey
from sqlalchemy.orm import Mapped, mapped_column

from nuntius.accounts.callers import Client
from nuntius.accounts.organisations import Organisation
from nuntius.accounts.products import Product
from nuntius.database import db
from nuntius.mail.usage import NO_PRODUCT


class Owner(NamedTuple):
    organisation_id: int
    product_id: int  # NO_PRODUCT for the organisation's own servers

    @classmethod
    def of(cls, client: Client) -> "Owner":
        return cls(client.id, client.product_id or NO_PRODUCT)

    @property
    def columns(self) -> dict[str, int]:
        return self._asdict()

    @property
    def organisation(self) -> Organisation:
        return db.session.get_one(Organisation, self.organisation_id)

    @property
    def product(self) -> Product | None:
        return db.session.get(Product, self.product_id)

    def described(self, **more: object) -> dict[str, object]:
        """For a line in the audit log."""
        return {"product": self.product and self.product.code, **more}


class Owned:
    organisation_id: Mapped[int] = mapped_column(ForeignKey(Organisation.id))
    product_id: Mapped[int]

    @property
    def owner(self) -> Owner:
        return Owner(self.organisation_id, self.product_id)
