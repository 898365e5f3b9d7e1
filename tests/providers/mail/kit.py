"""Values that the mail drivers' tests share."""

from nuntius.content.addresses import Mailbox
from nuntius.providers.mail.contract import Letter, Surroundings

LETTER = Letter(
    key="rcp_1",
    email="pem_1",
    sender=Mailbox("no-reply@notify.school.example", "Hill School"),
    to=Mailbox("ama@example.com"),
    subject="Your receipt",
    html="<p>Paid.</p>",
    text="Paid.",
)
SURROUNDINGS = Surroundings(None, "nuntius.example")
