"""What each `command_status` means, in words for staff and as an answer to a send."""

from collections.abc import Collection

from nuntius.providers.contract import Answer, NoRoute, Refused, Unknown, Unreachable
from nuntius.providers.http_answers import BAD_SENDER

OK = 0x00
UNKNOWN_COMMAND = 0x03
NOT_BOUND = 0x04
TRY_LATER = 0x64
NEVER_AGAIN = 0x65

_OF_THE_PACE = {0x14: "its queue is full", 0x58: "too many texts were sent too fast"}
_OF_THE_ACCOUNT = {
    NOT_BOUND: "it does not count the link as bound",
    0x05: "the account is bound already, from somewhere else",
    0x0D: "the account may not bind, or not from this address",
    0x0E: "the password is wrong",
    0x0F: "the system ID is wrong",
    0x15: "the service type is wrong",
    0x53: "the system type is wrong",
}
_OF_THE_SENDER = dict.fromkeys([0x0A, 0x48, 0x49], "the source address is not valid")
_OF_THE_MESSAGE = {
    0x01: "the text is too long",
    **dict.fromkeys([0x0B, 0x50, 0x51], "the number is not valid"),
}
_OF_THE_ROUTE = {
    0x43: "it does not take texts in parts",
    0x62: "it does not take a time limit, so set validity_period to omit",
}
_MEANINGS = _OF_THE_PACE | _OF_THE_ACCOUNT | _OF_THE_SENDER | _OF_THE_MESSAGE | _OF_THE_ROUTE


def refusal_of_bind(status: int) -> str:
    return _refusal("the bind", status, _MEANINGS.get(status))


def answer_for(status: int, no_credit: Collection[int]) -> Answer:
    """For a submit that was not accepted. A status that we do not know may follow acceptance."""
    if status in no_credit:
        return Unreachable(_refusal("the text", status, "the account is out of credit"))
    said = _refusal("the text", status, _MEANINGS.get(status))
    if status in _OF_THE_PACE or status in _OF_THE_ACCOUNT:
        return Unreachable(said, throttled=status in _OF_THE_PACE)
    if status in _OF_THE_SENDER:
        return NoRoute(f"{BAD_SENDER.words} {said}", needs_staff=True)
    if status in _OF_THE_ROUTE:
        return NoRoute(said, needs_staff=True)
    if status in _OF_THE_MESSAGE:
        return Refused(said)
    return Unknown(f"The SMSC answered with status 0x{status:02X}. The text may have left.")


def _refusal(what: str, status: int, meaning: str | None) -> str:
    why = f": {meaning}" if meaning else ""
    return f"The SMSC refused {what}{why} (status 0x{status:02X})."
