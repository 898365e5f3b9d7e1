"""From what a person typed to one lower-case ASCII address. Anything doubtful is refused."""

from functools import lru_cache
from typing import Annotated

from email_validator import EmailNotValidError, validate_email
from pydantic import AfterValidator

from nuntius.client.checks.mailboxes import BadAddress as BadAddress
from nuntius.client.checks.mailboxes import Mailbox as Mailbox
from nuntius.client.checks.mailboxes import unwrapped


@lru_cache(maxsize=256)  # the settings hold addresses, and are read for every request
def mailbox(typed: str) -> Mailbox:
    found = unwrapped(typed)
    try:
        valid = validate_email(found.address, allow_smtputf8=False, check_deliverability=False)
    except EmailNotValidError as error:
        raise BadAddress(str(error)) from None
    return Mailbox(f"{valid.ascii_local_part}@{valid.ascii_domain}", found.name)


def normalise(typed: str) -> str:
    return mailbox(typed).address


def _with_its_name(typed: str) -> str:
    return str(mailbox(typed))


Address = Annotated[str, AfterValidator(normalise)]
NamedAddress = Annotated[str, AfterValidator(_with_its_name)]
