"""Routes under `/billing`. Each acts for one organisation, of which the reader is a member.

Every link and form names its organisation, so no other tab or change of membership can turn it
to another. An address that names none, such as a bookmark, shows the one that was last shown.
"""

from collections.abc import Sequence
from typing import Any, Literal, cast
from zoneinfo import ZoneInfo

from flask import g, request, session, url_for

from nuntius import waiting_room
from nuntius.database import db
from nuntius.errors import Conflict, Forbidden, NotFound
from nuntius.identity import members, names
from nuntius.identity.members import Member
from nuntius.identity.organisations import Organisation
from nuntius.identity.people import Person
from nuntius.web import own_account, signing_in
from nuntius.web.access import Door, Entry

Who = Literal["member", "buyer", "owner"]

_MENU = [
    Entry("texts", "Texts"),
    Entry("buy", "Buy credit"),
    Entry("prices", "Prices"),
    Entry("payments", "Payments"),
    Entry("sender_name", "Sender name"),
    Entry("members", "Members"),
]


class _Billing(Door[Who]):
    name = "billing"
    everyone_inside = "member"
    not_for_you = "This account is not a member of any organisation."

    def admits(self, person: Person) -> bool:
        return bool(members.memberships_of(person))

    def authorise(self, person: Person, who: Who) -> None:
        g.memberships = members.memberships_of(person)
        if not memberships():
            raise Forbidden(self.not_for_you)
        # detached, so the page still renders if they are removed meanwhile
        for each in memberships():
            db.session.expunge(each)
        named = request.args.get("organisation")
        changes_one = request.method == "POST" and who != "member"
        if changes_one and not named and len(memberships()) > 1:
            raise Conflict(
                "The form does not say which organisation it is for, so nothing was changed."
                " Open its page afresh and try again."
            )
        switch_to(named or _last_shown())
        if who == "buyer" and not member().may_buy:
            raise Forbidden("Only an owner or a billing member can do this.")
        if who == "owner" and member().role != "owner":
            raise Forbidden("Only an owner can do this.")

    def home(self) -> str:
        return url_for("billing.texts")

    def menu(self) -> dict[str, list[Entry]]:
        return {"": [each for each in _MENU if each.name != "buy" or member().may_buy]}


door = _Billing()
route = door.route
signing_in.serve(door)
own_account.serve(door)


def memberships() -> Sequence[Member]:
    return cast(Sequence[Member], g.memberships)


def member() -> Member:
    return cast(Member, g.member)


def organisation() -> Organisation:
    return member().organisation


def switch_to(public_id: str) -> None:
    chosen = [each for each in memberships() if each.organisation.public_id == public_id]
    if not chosen:
        raise NotFound("You are not a member of that organisation.")
    g.member, g.zone = chosen[0], ZoneInfo(chosen[0].organisation.timezone)
    waiting_room.count_against(public_id)
    session["organisation"] = public_id


def _last_shown() -> str:
    own = [each.organisation.public_id for each in memberships()]
    return session["organisation"] if session.get("organisation") in own else own[0]


@door.blueprint.url_defaults
def _name_the_organisation(_: str, values: dict[str, Any]) -> None:
    if "member" in g:
        values.setdefault("organisation", organisation().public_id)


@door.blueprint.context_processor
def _for_templates() -> dict[str, object]:
    if "member" not in g:
        return {}
    # Told apart only from the reader's own, so that no label hints at another customer.
    labels = names.told_apart(
        {it.organisation.public_id: it.organisation.name for it in memberships()}
    )
    return {"member": member(), "labels": labels, "organisation": organisation()}
