"""Adding a member, which staff and owners both do."""

from typing import get_args

from wtforms import EmailField, RadioField

from nuntius.database import transaction
from nuntius.identity import members
from nuntius.identity.members import NewMember, Role
from nuntius.identity.organisations import Organisation
from nuntius.mail import own_mail
from nuntius.web import letters, words
from nuntius.web.forms import REQUIRED, Form, options


class MemberForm(Form):
    email = EmailField("E-mail address", REQUIRED, render_kw={"autocomplete": "off"})
    role = RadioField("Role", choices=options({each: words.plain(each) for each in get_args(Role)}))


@transaction()
def save(organisation: Organisation, new: NewMember, actor: str) -> tuple[str, bool]:
    """Returns what was done, and whether they need a link that could not be e-mailed."""
    is_new = all(each.email != new.email for each in members.of(organisation))
    token = members.invite(organisation, new, actor)
    done = f"{new.email} is a member, with the {new.role} role."
    if own_mail.why_not() or not (is_new or token):
        return done, token is not None
    letters.invite_member(organisation, new.email, token, actor)
    return f"{done} An invitation is on its way.", False
