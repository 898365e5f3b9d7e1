"""Templates by code: those that all share, each product's own, and every version of them."""

from collections.abc import Sequence
from datetime import datetime
from typing import NamedTuple

from sqlalchemy import JSON, Index, Select, UniqueConstraint, bindparam, column, false, select
from sqlalchemy.orm import Mapped, aliased, mapped_column, relationship

from nuntius.blocklist import preference_links
from nuntius.client.checks.wording import TextWording
from nuntius.database import Base, Id, Prepared, db
from nuntius.errors import Invalid, NotFound
from nuntius.identity.products import NO_PRODUCT, Product
from nuntius.paging import Page, page_of

SHARED = NO_PRODUCT  # the owner of a template that is no product's own


class Template(Base):
    """One version of a template. Each save or removal adds a row, and none is ever deleted."""

    __tablename__ = "templates"
    __table_args__ = (
        UniqueConstraint("code", "product_id", "version"),
        Index(
            *("uq_templates_in_use", "code", "product_id"),
            unique=True,
            sqlite_where=column("in_use") == 1,  # as SQLAlchemy asks for it there
            postgresql_where=column("in_use"),
        ),
    )

    id: Mapped[Id]
    code: Mapped[str]
    product_id: Mapped[int]
    version: Mapped[int]
    text: Mapped[str]
    secret_tokens: Mapped[list[str]] = mapped_column(JSON)
    company_paid: Mapped[bool]
    in_use: Mapped[bool]  # it is the latest version, and is not a removal
    is_removal: Mapped[bool]  # it repeats the wording that was removed
    restored_from: Mapped[int | None]  # an earlier version
    saved_at: Mapped[datetime]
    saved_by: Mapped[str | None]  # as in the audit log; None for what came with the install
    by_server: Mapped[bool]  # and not by staff

    product: Mapped[Product | None] = relationship(
        primaryjoin="foreign(Template.product_id) == Product.id", viewonly=True, lazy="joined"
    )

    @property
    def tokens(self) -> list[str]:
        """The tokens that a caller gives values for."""
        return asked_of_callers(self.text, self.company_paid)

    @property
    def own(self) -> bool:
        return self.product_id != SHARED

    @property
    def product_code(self) -> str | None:
        return self.product.code if self.product else None


def asked_of_callers(text: str, company_paid: bool) -> list[str]:
    filled_in = {"name"} if company_paid else {preference_links.TOKEN}
    return [token for token in TextWording(text).tokens if token not in filled_in]


class TemplateUsed(NamedTuple):
    """Which version some words came from. With the sender's product, it names one `Template`."""

    template: str | None = None
    template_version: int | None = None
    own_template: bool = False


class FromTemplate:
    """The columns in which a text or a bulk send keeps its `TemplateUsed`."""

    template: Mapped[str | None]
    template_version: Mapped[int | None]  # None too if it was sent before versions were kept
    own_template: Mapped[bool] = mapped_column(server_default=false())

    @property
    def template_used(self) -> TemplateUsed:
        return TemplateUsed(self.template, self.template_version, self.own_template)


class ToSend(NamedTuple):
    used: TemplateUsed
    text: str
    secret_tokens: list[str]
    company_paid: bool


_TO_SEND = Prepared(
    select(Template.version, Template.product_id)
    .add_columns(Template.text, Template.secret_tokens, Template.company_paid)
    .where(Template.code == bindparam("code"), Template.in_use)
    .where((Template.product_id == bindparam("product_id")) | (Template.product_id == SHARED))
    .order_by(Template.product_id.desc())
)


def to_send(product_id: int | None, code: str) -> ToSend:
    """The product's own comes before the shared one."""
    found = _TO_SEND.run({"code": code, "product_id": product_id or SHARED})
    if not found:
        raise Invalid(("template", f"There is no template {code}."))
    version, owner, text, secret_tokens, company_paid = found[0]
    return ToSend(TemplateUsed(code, version, owner != SHARED), text, secret_tokens, company_paid)


def page(product_id: int | None, cursor: str | None) -> Page[Template]:
    """A page of the templates that a server of this product, or of none, may send."""
    return page_of(_usable_by(product_id), Template.id, cursor)


def find(product_id: int | None, code: str) -> Template:
    """The template that a server of this product, or of none, would send."""
    if template := db.session.scalar(_usable_by(product_id).filter_by(code=code)):
        return template
    raise NotFound(f"There is no template {code}.")


def _usable_by(product_id: int | None) -> Select[Template]:
    in_use = select(Template).where(Template.in_use)
    if product_id is None:
        return in_use.filter_by(product_id=SHARED, company_paid=False)
    own = aliased(Template)
    own_codes = select(own.code).where(own.product_id == product_id, own.in_use)
    is_not_replaced = (Template.product_id == SHARED) & Template.code.not_in(own_codes)
    return in_use.where((Template.product_id == product_id) | is_not_replaced)


def every() -> Sequence[Template]:
    """For staff. A shared one comes before products' own of the same code."""
    return db.session.scalars(_in_use_by_code()).all()


def with_code(code: str) -> Sequence[Template]:
    """For staff: the shared one, and each product's own."""
    return db.session.scalars(_in_use_by_code().filter_by(code=code)).all()


def _in_use_by_code() -> Select[Template]:
    return select(Template).where(Template.in_use).order_by(Template.code, Template.product_id)


def removed(count: int) -> Sequence[Template]:
    """The latest removals that have not been undone."""
    later = aliased(Template)
    undone = select(later).where(later.code == Template.code, later.version > Template.version)
    undone = undone.where(later.product_id == Template.product_id)
    standing = select(Template).where(Template.is_removal, ~undone.exists())
    return db.session.scalars(standing.order_by(Template.id.desc()).limit(count)).all()


def versions(owner: int, code: str) -> Select[Template]:
    """Newest first."""
    return select(Template).filter_by(product_id=owner, code=code).order_by(Template.id.desc())


def latest(owner: int, code: str) -> Template:
    """The latest version, which may be a removal."""
    if template := db.session.scalar(versions(owner, code).limit(1)):
        return template
    raise NotFound(f"There is no template {code}.")


def at_version(owner: int, code: str, version: int) -> Template:
    if template := db.session.scalar(versions(owner, code).filter_by(version=version)):
        return template
    raise NotFound(f"The template {code} has no version {version}.")


def history(owner: int, code: str, cursor: str | None) -> Page[Template]:
    return page_of(versions(owner, code), Template.id, cursor, newest_first=True)


def owner_for(product: Product | None) -> int:
    return product.id if product else SHARED
