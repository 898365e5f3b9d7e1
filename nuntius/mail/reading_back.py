"""A test's e-mail has reached no mailbox, so a read gives its words instead."""

from nuntius.blocklist.preference_links import Holder
from nuntius.mail import bodies, rendering
from nuntius.mail.emails import Email
from nuntius.mail.rendering import Rendered
from nuntius.mail.unsubscribing import Links


def words_of(email: Email) -> Rendered | None:
    """As its first recipient would have got them, with links that work. None once it is erased."""
    to, organisation_id = email.recipients[0].address, email.organisation_id
    if email.erased_at or not (to and organisation_id):
        return None
    links = {
        rendering.UNSUBSCRIBE_LINK: Links().to(organisation_id, email.id, to),
        rendering.PREFERENCES_LINK: Holder(organisation_id, email.product_id, email=to).url,
    }
    return bodies.words_of([email.id])[email.id].finished().with_links(links)
