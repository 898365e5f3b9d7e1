"""The IDs under which products know whoever has an e-mail address or a number."""

from typing import Any, Literal

from sqlalchemy import CompoundSelect, Select, select, union

from nuntius.notifications.people import Person
from nuntius.notifications.records import Notification, Recipient
from nuntius.reminders.appointments import Appointment, Attendee


def contact_of(address: str) -> Literal["email", "phone"]:
    return "email" if "@" in address else "phone"


def id_columns(owned: Any, person: Any) -> tuple[Any, Any, Any]:
    """An ID means something only with its organisation and product."""
    return owned.organisation_id, owned.product_id, person.own_id


def ids_with(address: str) -> CompoundSelect[int, int, str]:
    """The IDs given with this address, except those whose stored person has a different one."""
    contact = contact_of(address)

    def given_with_it(owned: Any, person: Any) -> Select[int, int, str]:
        found = select(*id_columns(owned, person)).where(getattr(person, contact) == address)
        if person is Person:
            return found
        has_another = select(Person.own_id).where(
            Person.organisation_id == owned.organisation_id,
            Person.product_id == owned.product_id,
            Person.own_id == person.own_id,
            getattr(Person, contact) != address,
        )
        return found.join_from(person, owned).where(
            person.own_id.is_not(None), ~has_another.exists()
        )

    return union(
        given_with_it(Person, Person),
        given_with_it(Notification, Recipient),
        given_with_it(Appointment, Attendee),
    )
