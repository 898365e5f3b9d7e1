"""Why a delivery does not go, and which state each reason leaves it in."""

from nuntius.blocklist.entries import OPTED_OUT
from nuntius.dispatch.channel import Stop
from nuntius.notifications.records import State
from nuntius.notifications.switches import CHANNEL_OFF, RULE_OFF
from nuntius.reasons import Reason

OUTDATED: Reason = "outdated"
NO_CONTACT: Reason = "no_contact"
MUTED = Stop("muted", "The person has muted this event or channel.")
NOT_NEEDED = Stop("not_needed", "Another channel succeeded.")
ADDRESS_CHANGED = Stop("address_changed", "The person's address changed before it left.")
NO_CHANNEL = Stop("no_channel", "The package that added this channel is no longer installed.")
NO_WORDING = Stop("no_wording", "There is no wording for this event, channel and class.")
NOT_CHECKED = Stop("not_checked", "Whether it still holds could not be checked.")
PURGED = Stop("not_checked", "Its notification is no longer kept, so it cannot be checked.")
RESTORED = Stop("interrupted", "It was waiting when the backup was taken. It may have arrived.")
SECRET_LOST = Stop("secret_lost", "The key that encrypted it has been removed.")
SECRET_GONE = Stop("secret_lost", "It held a secret, which is no longer kept.")

_NOT_MEANT_TO_GO = (CHANNEL_OFF, RULE_OFF, MUTED, OPTED_OUT, NOT_NEEDED)
_SKIPPED = {NO_CONTACT, "unsubscribed", *(stop.reason for stop in _NOT_MEANT_TO_GO)}


def state_after(reason: Reason | None) -> State:
    """Only a fault makes it `failed`."""
    if reason in (OUTDATED, "cancelled"):
        return "cancelled"
    return "skipped" if reason in _SKIPPED else "failed"
