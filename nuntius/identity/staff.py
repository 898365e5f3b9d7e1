"""The people who may enter the console. An admin changes things; support looks, and resends."""

from sqlalchemy import select

from nuntius.content.addresses import Address
from nuntius.database import db, transaction
from nuntius.errors import Conflict, NotFound
from nuntius.fields import Input
from nuntius.identity import audit, passwords, people, second_factor, sessions
from nuntius.identity.passwords import NewPassword
from nuntius.identity.people import Person, StaffRole
from nuntius.identity.second_factor import SecondFactor

_STAFF = select(Person).where(Person.staff_role.is_not(None))


class NewStaff(Input):
    email: Address
    role: StaffRole = "admin"


def add(new: NewStaff, password: NewPassword, actor: str) -> Person:
    return _appoint(new, password.hashed(), actor)


@transaction()
def invite(new: NewStaff, actor: str) -> tuple[Person, str]:
    """Returns the person and, this once, the token of their link."""
    person = _appoint(new, None, actor)
    return person, passwords.issue_link(person, "invitation")


@transaction()
def _appoint(new: NewStaff, hashed: str | None, actor: str) -> Person:
    person = people.found_or_added(new.email)
    # Credentials from before were not vouched for by an admin, so they do not open the console.
    passwords.replace(person, hashed)
    if person.staff_role:
        raise Conflict(f"{new.email} is already on the staff.")
    second_factor.turn_off(person, actor)
    person.staff_role = new.role
    audit.record(actor, "staff.added", person.email, after={"role": new.role})
    return person


@transaction()
def invite_again(person: Person, actor: str) -> str:
    """For someone who is locked out: their password and second factor go, and a link comes."""
    passwords.replace(person, None)
    second_factor.turn_off(person, actor)
    audit.record(actor, "staff.invited_again", person.email)
    return passwords.issue_link(person, "invitation")


@transaction()
def set_role(person: Person, role: StaffRole, actor: str) -> None:
    if role != "admin":
        _keep_an_admin_besides(person)
    before, after = {"role": person.staff_role}, {"role": role}
    audit.record(actor, "staff.changed", person.email, before=before, after=after)
    person.staff_role = role


@transaction()
def remove(person: Person, actor: str) -> None:
    _keep_an_admin_besides(person)
    audit.record(actor, "staff.removed", person.email, before={"role": person.staff_role})
    person.staff_role = None
    sessions.end_all(person)
    passwords.withdraw_links(person)


def _keep_an_admin_besides(person: Person) -> None:
    able = _STAFF.where(Person.staff_role == "admin", Person.password_hash.is_not(None))
    # Locked, so that two admins cannot remove each other at once.
    if db.session.scalars(able.order_by(Person.id).with_for_update()).all() == [person]:
        raise Conflict(f"{person.email} is the only admin. Make someone else an admin first.")


def find(public_id: str) -> Person:
    if person := db.session.scalar(_STAFF.filter_by(public_id=public_id)):
        return person
    raise NotFound("There is no such person on the staff.")


def with_email(email: str) -> Person:
    person = people.with_email(email)
    if person is None or person.staff_role is None:
        raise NotFound(f"{email} is not on the staff.")
    return person


def every() -> list[tuple[Person, bool]]:
    """Each with whether they use a second factor."""
    query = _STAFF.add_columns(SecondFactor.person_id.is_not(None)).outerjoin(SecondFactor)
    return [(row[0], row[1]) for row in db.session.execute(query.order_by(Person.email))]


def anyone() -> bool:
    return db.session.scalar(_STAFF.limit(1)) is not None
