"""Reading back the words of an e-mail that was sent with a test key, and so reached no mailbox."""

from contextlib import suppress
from typing import NamedTuple

from nuntius.blocklist.preference_links import Holder
from nuntius.mail import bodies, rendering
from nuntius.mail.bodies import Secrets
from nuntius.mail.emails import Email
from nuntius.mail.unsubscribing import Links
from nuntius.vault import Unreadable


class ReadBack(NamedTuple):
    subject: str
    text: str
    html: str


def words_of(email: Email) -> ReadBack | None:
    """The words as the first recipient would have got them, or None if the e-mail was erased."""
    to, organisation_id = email.recipients[0].address, email.organisation_id
    if email.erased_at or not (to and organisation_id):
        return None
    links = {
        rendering.UNSUBSCRIBE_LINK: Links().to(organisation_id, email.id, to),
        rendering.PREFERENCES_LINK: Holder(organisation_id, email.product_id, email=to).url,
    }
    words = bodies.words_of([email.id])[email.id]
    if email.sealed_test_secrets:
        with suppress(Unreadable):  # without their key, the secrets stay blanked
            words = words.with_secrets(Secrets.opened(email.sealed_test_secrets))
    finished = words.finished().with_links(links)
    return ReadBack(words.subject, finished.text, finished.html)
