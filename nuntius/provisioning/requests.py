"""What a product may say about an organisation."""

from typing import Annotated

from pydantic import AfterValidator, Field

from nuntius.fields import Country, Line, NumbersAsText, Reference, TimeZone
from nuntius.identity.members import NewMember, Person, Role
from nuntius.identity.organisations import NewOrganisation, Terms

MOST_MEMBERS_IN_A_CALL = 20

OwnId = Annotated[Reference, NumbersAsText]


class MemberChange(Person):
    role: Role | None = Field(description="Null removes them.")


def _one_role_each(named: list[NewMember | MemberChange]) -> list[NewMember | MemberChange]:
    roles: dict[str, Role | None] = {}
    for each in named:
        if roles.setdefault(each.email, each.role) != each.role:
            raise ValueError(f"{each.email} is named twice, with different roles")
    return named


_MEMBERS = Field(max_length=MOST_MEMBERS_IN_A_CALL)


class Onboarding(Terms, NewOrganisation):
    """`hosts`, `texts_a_month` and `members` need the `provision` scope."""

    reference: OwnId | None = Field(None, description="Your own ID, unique in your product.")
    members: Annotated[list[NewMember], _MEMBERS, AfterValidator(_one_role_each)] | None = Field(
        None, description="Each is invited by e-mail."
    )


class OrganisationChange(Terms):
    """What is left out stays as it was."""

    name: Line | None = None
    country: Country | None = Field(None, description="Null removes it.")
    timezone: TimeZone | None = None
    reference: OwnId | None = Field(None, description="Null removes it.")
    members: Annotated[list[MemberChange], _MEMBERS, AfterValidator(_one_role_each)] | None = Field(
        None, description="Those who are not named stay. Anyone new is invited by e-mail."
    )
