"""Numbers and addresses, as far as they can be checked without the server's libraries."""

import re
from typing import Annotated

from pydantic import AfterValidator

from ..checks.dialling import BadNumber, to_dial
from ..checks.mailboxes import BadAddress, unwrapped
from ..checks.problems import Invalid

_CALLING_CODE = "+233"  # for a national form, as the organisation's country is not known
_FEWEST_DIGITS, _MOST_NATIONAL_DIGITS, _MOST_DIGITS = 6, 11, 15

_ATOM = r"[a-z0-9!#$%&'*+/=?^_`{|}~-]+"
_LETTERS = "[a-z0-9\u0080-\U0010ffff]+"  # of any script
_LABEL = f"{_LETTERS}(?:-+{_LETTERS})*"
_ADDRESS = re.compile(rf"{_ATOM}(?:\.{_ATOM})*@(?:{_LABEL}\.)+{_LABEL}(?<![0-9])")
_RESERVED = (".arpa", ".invalid", ".local", ".localhost", ".onion", ".test")
_LONGEST_ADDRESS = 254


def number(typed: str, place: str = "to") -> str:
    """In E.164. Any number of a likely length passes."""
    try:
        dialled = to_dial(typed)
        digits = dialled.lstrip("+0")
        if not _FEWEST_DIGITS <= len(digits) <= _MOST_DIGITS:
            raise BadNumber("too_short" if len(digits) < _FEWEST_DIGITS else "too_long")
    except BadNumber as error:
        raise Invalid((place, str(error))) from None
    is_national = not dialled.startswith(("+", "00")) and len(digits) <= _MOST_NATIONAL_DIGITS
    return (_CALLING_CODE if is_national else "+") + digits


def address(typed: str) -> str:
    found = unwrapped(typed).address
    if len(found) > _LONGEST_ADDRESS or not _ADDRESS.fullmatch(found):
        raise BadAddress("It must be an e-mail address, such as ama@example.com.")
    if found.endswith(_RESERVED):
        raise BadAddress("The domain is a reserved name that takes no e-mail. Use example.com.")
    return found


Address = Annotated[str, AfterValidator(address)]
