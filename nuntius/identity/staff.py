"""The people who may enter the console. An admin changes things; support mostly looks."""

from sqlalchemy import select

from nuntius import clock
from nuntius.content.addresses import Address
from nuntius.database import db, transaction
from nuntius.errors import Conflict, NotFound
from nuntius.fields import Input
from nuntius.identity import audit, members, passwords, people, second_factor, sessions
from nuntius.identity.passwords import NewPassword
from nuntius.identity.people import Person, StaffRole
from nuntius.identity.second_factor import SecondFactor

_STAFF = select(Person).where(Person.staff_role.is_not(None))


class NewStaff(Input):
    email: Address
    role: StaffRole = "admin"


def add(new: NewStaff, password: NewPassword, actor: str) -> Person:
    hashed, known = password.hashed(), people.with_email(new.email)
    is_their_own = known and passwords.matches(known, password.password)
    with transaction():
        person = _appoint(new, actor)
        if not _signs_in_as_a_member(person):
            _start_afresh(person, hashed, actor)
        elif not is_their_own:
            raise Conflict(
                f"{new.email} signs in at /billing with another password."
                " Use “nuntius staff invite”, which leaves that working."
            )
        else:
            passwords.replace(person, hashed)
    return person


@transaction()
def invite(new: NewStaff, actor: str) -> tuple[Person, str]:
    """Returns the person and, this once, the token of their link."""
    person = _appoint(new, actor)
    if _signs_in_as_a_member(person):
        person.staff_invited_at = clock.now()
    return person, _new_link(person, actor)


@transaction()
def invite_again(person: Person, actor: str) -> str:
    """For someone who is locked out, or has lost their invitation."""
    people.lock(person)
    audit.record(actor, "staff.invited_again", person.email)
    return _new_link(person, actor)


def _appoint(new: NewStaff, actor: str) -> Person:
    person = people.found_or_added(new.email)
    people.lock(person)
    if person.staff_role:
        raise Conflict(f"{new.email} is already on the staff.")
    person.staff_role = new.role
    audit.record(actor, "staff.added", person.email, after={"role": new.role})
    return person


def _signs_in_as_a_member(person: Person) -> bool:
    return bool(person.password_hash and members.memberships_of(person))


def _new_link(person: Person, actor: str) -> str:
    if person.staff_invited_at:  # their password goes on working at /billing meanwhile
        passwords.withdraw_links(person)
    else:
        _start_afresh(person, None, actor)
    return passwords.issue_link(person, "invitation")


def _start_afresh(person: Person, hashed: str | None, actor: str) -> None:
    passwords.replace(person, hashed)
    second_factor.turn_off(person, actor)


@transaction()
def set_role(person: Person, role: StaffRole, actor: str) -> None:
    if role == person.staff_role:
        return
    if role != "admin":
        _keep_an_admin_besides(person)
    before, after = {"role": person.staff_role}, {"role": role}
    audit.record(actor, "staff.changed", person.email, before=before, after=after)
    person.staff_role = role


@transaction()
def remove(person: Person, actor: str) -> None:
    _keep_an_admin_besides(person)
    audit.record(actor, "staff.removed", person.email, before={"role": person.staff_role})
    person.staff_role = person.staff_invited_at = None
    sessions.end_all(person)
    passwords.withdraw_links(person)


def _keep_an_admin_besides(person: Person) -> None:
    admins = _STAFF.filter_by(staff_role="admin", staff_invited_at=None)
    able = admins.where(Person.password_hash.is_not(None))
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
    """Each member of staff, and whether they use a second factor."""
    query = _STAFF.add_columns(SecondFactor.person_id.is_not(None)).outerjoin(SecondFactor)
    return [(row[0], row[1]) for row in db.session.execute(query.order_by(Person.email))]


def anyone() -> bool:
    return db.session.scalar(_STAFF.limit(1)) is not None
