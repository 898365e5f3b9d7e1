"""An organisation's people."""

from collections.abc import Sequence
from datetime import datetime

from sqlalchemy import CheckConstraint, ForeignKey, UniqueConstraint, select
from sqlalchemy.orm import Mapped, contains_eager, mapped_column, relationship

from nuntius import clock
from nuntius.client.choices import Role as Role
from nuntius.content.addresses import Address
from nuntius.database import Base, Id, db, transaction
from nuntius.errors import Conflict, Forbidden, NotFound
from nuntius.fields import Input
from nuntius.identity import audit, organisations, passwords, people, second_factor, sessions
from nuntius.identity.organisations import Organisation
from nuntius.identity.servers import hash_of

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

    organisation: Mapped[Organisation] = relationship()

    @property
    def may_buy(self) -> bool:
        return self.role in MAY_BUY

    @property
    def handle(self) -> str:
        """The member's name in URLs. The row's ID would not do, since SQLite reuses IDs."""
        return hash_of(self.email)[:16]


class Person(Input):
    email: Address


class NewMember(Person):
    role: Role


@transaction()
def add(organisation: Organisation, new: NewMember, actor: str) -> Member:
    """Someone who is a member already is given the new role."""
    organisations.lock(organisation)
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
def invite(organisation: Organisation, new: NewMember, actor: str) -> str | None:
    """Add a member. Returns an invitation token, unless they are staff or have a password."""
    organisations.lock(organisation)
    account = people.found_or_added(new.email)
    people.lock(account)
    if not _has_a_place(account):  # an address such as bursar@ passes to whoever has the job next
        _forget_credentials(account, actor)
    add(organisation, new, actor)
    if account.password_hash or account.staff_role:  # a link for staff would open the console too
        return None
    return passwords.issue_link(account, "invitation")


@transaction()
def invite_again(organisation: Organisation, person: Person, actor: str) -> str:
    """For someone who is locked out: their password and second factor go, and a link comes."""
    account = people.found_or_added(find(organisation, person).email)
    people.lock(account)
    if account.staff_role:
        raise Conflict(f"{person.email} is on the staff, so invite them again as staff.")
    _forget_credentials(account, actor)
    audit.record(actor, "member.invited_again", organisation.public_id, after=person.model_dump())
    return passwords.issue_link(account, "invitation")


@transaction()
def remove(organisation: Organisation, person: Person, actor: str) -> None:
    """Sign the person out only if they belong nowhere else, since sessions span organisations."""
    organisations.lock(organisation)
    member = find(organisation, person)
    audit.record(actor, "member.removed", organisation.public_id, before=_described(member))
    db.session.delete(member)
    account = people.found_or_added(person.email)
    people.lock(account)
    if not _has_a_place(account):
        sessions.end_all(account)
        passwords.withdraw_links(account)


def require_owner(organisation: Organisation, account: people.Person) -> None:
    """Call it in the change's transaction, so that two owners cannot remove each other at once."""
    if role_of(organisation, Person(email=account.email)) != "owner":
        raise Forbidden("You are no longer an owner, so nothing was changed.")


def find(organisation: Organisation, person: Person) -> Member:
    if member := _stored(organisation, person):
        return member
    raise NotFound(f"{person.email} is not a member of {organisation.public_id}.")


def find_by_handle(organisation: Organisation, handle: str) -> Member:
    if member := next((each for each in of(organisation) if each.handle == handle), None):
        return member
    raise NotFound("There is no such member. They may have been removed already.")


def role_of(organisation: Organisation, person: Person) -> Role | None:
    """Call it in the transaction that acts on the answer."""
    organisations.lock(organisation)
    member = _stored(organisation, person)
    return member.role if member else None


def memberships_of(account: people.Person) -> Sequence[Member]:
    query = select(Member).filter_by(email=account.email).join(Organisation)
    query = query.options(contains_eager(Member.organisation)).order_by(Organisation.name)
    return db.session.scalars(query).all()


def yet_to_join(organisation: Organisation) -> set[str]:
    """The addresses of those who have chosen no password."""
    query = select(Member.email).filter_by(organisation_id=organisation.id)
    query = query.outerjoin(people.Person, people.Person.email == Member.email)
    return set(db.session.scalars(query.where(people.Person.password_hash.is_(None))))


def of(organisation: Organisation) -> Sequence[Member]:
    query = select(Member).filter_by(organisation_id=organisation.id)
    return db.session.scalars(query.order_by(Member.email)).all()


def _has_a_place(account: people.Person) -> bool:
    return bool(account.staff_role or memberships_of(account))


def _forget_credentials(account: people.Person, actor: str) -> None:
    passwords.replace(account, None)
    second_factor.turn_off(account, actor)


def _stored(organisation: Organisation, person: Person) -> Member | None:
    return db.session.scalar(
        select(Member).filter_by(organisation_id=organisation.id, email=person.email)
    )


def _described(member: Member) -> dict[str, object]:
    return {"email": member.email, "role": member.role}
