"""What a caller may ask for. The fields that hold no address are in `client/checks/emails.py`."""

from pydantic import Field

from nuntius.client.checks.emails import MOST_ADDRESSEES, AddresseeFields, EmailFields
from nuntius.content.addresses import Address


class Addressee(AddresseeFields):
    email: Address


class EmailRequest(EmailFields):
    to: list[Addressee] = Field(
        min_length=1,
        max_length=MOST_ADDRESSEES,
        description="Each address gets one message of its own, or one for each set of attachments"
        " that it is given with.",
    )
    reply_to: Address | None = None
