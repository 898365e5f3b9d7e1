"""The software that the Service offers."""

from collections.abc import Sequence

from sqlalchemy import select
from sqlalchemy.orm import Mapped, mapped_column

from nuntius.database import Base, Id, db, transaction
from nuntius.errors import Conflict, NotFound
from nuntius.fields import Code, Host, Input, Line
from nuntius.identity import audit, names

NO_PRODUCT = 0  # for an organisation's own servers, since a primary key cannot be null


class Product(Base):
    __tablename__ = "products"

    id: Mapped[Id]
    code: Mapped[str] = mapped_column(unique=True)
    name: Mapped[str]
    domain: Mapped[str | None]


class ProductDetails(Input):
    name: Line
    domain: Host | None = None


class NewProduct(ProductDetails):
    code: Code


@transaction()
def add(new: NewProduct, actor: str) -> Product:
    taken = [product.code for product in every()]
    if new.code in taken:
        raise Conflict(f"There is already a product with the code {new.code}.")
    names.refuse_lookalike("code", new.code, taken)
    product = Product(**new.model_dump())
    db.session.add(product)
    audit.record(actor, "product.added", new.code, after=new.model_dump())
    return product


@transaction()
def change(product: Product, details: ProductDetails, actor: str) -> None:
    before, after = {"name": product.name, "domain": product.domain}, details.model_dump()
    if after != before:
        product.name, product.domain = details.name, details.domain
        audit.record(actor, "product.changed", product.code, before=before, after=after)


def find(code: str) -> Product:
    by_code = {product.code: product for product in every()}
    if meant := names.meant_by(code, by_code):
        return by_code[meant]
    raise NotFound(f"There is no product with the code {code}.")


def labels() -> dict[str, str]:
    """By code, for choosing among them."""
    return names.told_apart({product.code: product.name for product in every()})


def every() -> Sequence[Product]:
    return db.session.scalars(select(Product).order_by(Product.code)).all()
