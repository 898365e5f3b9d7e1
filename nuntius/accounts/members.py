"""An organisation's people."""

from collections.abc import Sequence
from datetime import datetime
from typing import Literal

from sqlalchemy import CheckConstraint, ForeignKey, UniqueConstraint, select
from sqlalchemy.orm import Mapped, mapped_column

from nuntius import clock
from nuntius.accounts import audit
from nuntius.accounts.organisations import Organisation
from nuntius.database import Base, Id, db, transaction
from nuntius.errors import NotFound
from nuntius.fields import Input
from nuntius.text.addresses import Address

Role = Literal["owner", "billing", "viewer"]
MAY_BUY: tuple[Role, ...] = ("owner", "billing")


class Member(Base):
    __tablename__ = "members"
    __table_args__ = (
        UniqueConstraint("organisation_id", "email"),
        CheckConstraint("role IN ('owner', 'billing', 'viewer')", name="role"),
    )

    id: Mapped[Id]
    organisation_id: Mapped[int] = mapped_column(ForeignKey(Organisation.id))
    email: Mapped[str] = mapped_column(index=True)
    role: Mapped[Role]
    created_at: Mapped[datetime]


class Person(Input):
    email: Address


class NewMember(Person):
    role: Role


@transaction()
def add(organisation: Organisation, new: NewMember, actor: str) -> Member:
    """Someone who is a member already is given the new role."""
    member = _stored(organisation, new)
    before = _described(member) if member else None
    if member is None:
        member = Member(organisation_id=organisation.id, email=new.email, created_at=clock.now())
    member.role = new.role
    db.session.add(member)
    after = _described(member)
    audit.record(actor, "member.set", organisation.public_id, before=before, after=after)
    return member


@transaction()
def remove(organisation: Organisation, person: Person, actor: str) -> None:
    member = _stored(organisation, person)
    if member is None:
        raise NotFound(f"{person.email} is not a member of {organisation.public_id}.")
    audit.record(actor, "member.removed", organisation.public_id, before=_described(member))
    db.session.delete(member)


def of(organisation: Organisation) -> Sequence[Member]:
    query = select(Member).filter_by(organisation_id=organisation.id)
    return db.session.scalars(query.order_by(Member.email)).all()


def _stored(organisation: Organisation, person: Person) -> Member | None:
    return db.session.scalar(
        select(Member).filter_by(organisation_id=organisation.id, email=person.email)
    )


def _described(member: Member) -> dict[str, object]:
    return {"email": member.email, "role": member.role}
