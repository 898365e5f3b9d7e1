"""The members that a product names.

The product never sees an invitation's link, or learns whether an address has an account. Whoever
holds the link becomes that person in every organisation, so it goes only to their own mailbox.
"""

from collections.abc import Sequence

from nuntius import rate_limits
from nuntius.callers import Caller
from nuntius.errors import Invalid, TooMany
from nuntius.identity import members
from nuntius.identity.members import NewMember
from nuntius.identity.organisations import Organisation
from nuntius.mail import own_mail
from nuntius.provisioning.requests import MemberChange
from nuntius.web import membership
from nuntius.web.membership import Invitation

INVITATIONS_A_MINUTE = 100  # for one product; they go ahead of every client's e-mail
MOST_MEMBERS = 100

Named = Sequence[NewMember | MemberChange]


def count(caller: Caller, named: Named, organisation: Organisation | None = None) -> None:
    """Raises TooMany. Call it outside any transaction."""
    present = {each.email for each in members.of(organisation)} if organisation else set()
    try:
        for _ in {each.email for each in named if each.role} - present:
            rate_limits.spend(f"invitations:product:{caller.product_id}", INVITATIONS_A_MINUTE)
    except TooMany as refusal:
        sentence = f"A product may invite {INVITATIONS_A_MINUTE} people a minute."
        raise TooMany(sentence, refusal.retry_after) from None


def apply(organisation: Organisation, named: Named, actor: str) -> None:
    """Only someone new is e-mailed, so a product may send the same list every night.

    Call it in a transaction that has locked the organisation.
    """
    held = {each.email: each.role for each in members.of(organisation)}
    wanted = {each.email: each.role for each in named}
    if sum(map(bool, (held | wanted).values())) > max(MOST_MEMBERS, len(held)):
        raise Invalid(("members", f"A product may give an organisation {MOST_MEMBERS} members."))
    for email, role in sorted(wanted.items()):  # so that two calls lock people in the same order
        if role == held.get(email):
            continue
        if role is None:
            members.remove(organisation, members.Person(email=email), actor)
        elif email in held:
            members.add(organisation, NewMember(email=email, role=role), actor)
        else:
            membership.save(
                organisation, Invitation(email=email, role=role), actor, usual_role=role
            )


def warning(named: Named) -> str | None:
    if any(each.role for each in named) and own_mail.why_not():
        return "The Service cannot send e-mail, so new members must ask its staff for their links."
    return None
