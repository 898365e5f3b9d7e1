"""An organisation's members. Its owners invite and remove them."""

from flask import Response, flash, url_for

from nuntius import rate_limits
from nuntius.billing.routing import organisation, route
from nuntius.database import transaction
from nuntius.errors import Invalid, TooMany
from nuntius.identity import members as stored
from nuntius.web import membership, redirect_to, render
from nuntius.web.forms import Form
from nuntius.web.membership import Invitation, MemberForm
from nuntius.web.readers import reader

INVITATIONS_A_MINUTE = 10  # each may send an e-mail to any address


@route("/members", get="member", post="owner")
def members() -> Response:
    form = MemberForm()
    if form.validate_on_submit():
        with form.refusals():
            new = form.read(Invitation)
            _check_is_someone_else(new)
            _count_invitation()
            with transaction():
                stored.require_owner(organisation(), reader())
                done, unsent = membership.save(
                    organisation(), new, reader().actor, usual_role="viewer"
                )
            if unsent:
                # The link is never the owner's to see: the address may have, or come to have, a
                # place in another organisation, and whoever holds the link becomes that person.
                flash(f"{done} No e-mail could be sent, so they must ask us for a link.", "warn")
            return redirect_to(".members", None if unsent else done)
    everyone, invited = stored.of(organisation()), stored.yet_to_join(organisation())
    return render("billing/members.html", members=everyone, invited=invited, form=form)


@route("/member/<id:handle>/remove", get="owner", post="owner")
def remove_member(handle: str) -> Response:
    leaving, form = stored.find_by_handle(organisation(), handle), Form()
    person = stored.Person(email=leaving.email)
    _check_is_someone_else(person)
    if form.validate_on_submit():
        with transaction():
            stored.require_owner(organisation(), reader())
            stored.remove(organisation(), person, reader().actor)
        return redirect_to(".members", f"{person.email} is removed.")
    return membership.ask_before_removing(leaving, form, url_for(".members"))


def _check_is_someone_else(person: stored.Person) -> None:
    """Owners cannot change themselves, so an organisation always keeps an owner."""
    if person.email == reader().email:
        raise Invalid(("email", "Only another owner can change your role or remove you."))


def _count_invitation() -> None:
    try:
        rate_limits.spend(f"invitations:{reader().id}", INVITATIONS_A_MINUTE)
    except TooMany as refusal:
        sentence = "That is a lot of invitations at once. Wait a minute and try again."
        raise TooMany(sentence, refusal.retry_after) from None
