"""Whose notifications a page is about: a client's use of one product, as an address names it."""

from dataclasses import dataclass
from typing import Any

from flask import url_for

from nuntius.console import traffic
from nuntius.identity import organisations, products
from nuntius.identity.organisations import Organisation
from nuntius.identity.products import NO_PRODUCT, Product
from nuntius.notifications.owners import Owner
from nuntius.reporting.origins import OWN_SERVERS

OWNER_PATH = "/client/<id:public_id>/notifications/<id:code>"


@dataclass(frozen=True)
class Place:
    client: Organisation | None  # none for the defaults that a product gives all its clients
    product: Product | None  # none for a client's own servers
    is_test: bool = False

    @property
    def owner(self) -> Owner:
        product_id = self.product.id if self.product else NO_PRODUCT
        live = Owner(self.client.id, product_id) if self.client else Owner.of_product(product_id)
        return live.for_tests if self.is_test else live

    @property
    def name(self) -> str:
        return self.client.name if self.client else self.product_name

    @property
    def product_name(self) -> str:
        return self.product.name if self.product else "Its own servers"

    @property
    def in_path(self) -> dict[str, Any]:
        code = self.product.code if self.product else OWN_SERVERS
        return {"code": code} | ({"public_id": self.client.public_id} if self.client else {})

    def endpoint(self, page: str) -> str:
        """The endpoint of a page that exists both for a client and for a product."""
        return f".client_{page}" if self.client else f".product_{page}"

    def url(self, endpoint: str, **more: Any) -> str:
        return url_for(endpoint, **self.in_path, **more)


def product_place(code: str) -> Place:
    return Place(None, products.find(code))


def find_place(public_id: str, code: str) -> Place:
    product = None if code == OWN_SERVERS else products.find(code)
    return Place(organisations.find(public_id), product, traffic.is_test())
