"""What is read as a delivery is about to go, because it may have changed while it waited.

The same questions are asked again of a text or an e-mail that waits in its own lane.
"""

from collections.abc import Mapping, Sequence
from typing import get_args

from nuntius.blocklist import entries
from nuntius.blocklist.entries import Blocked
from nuntius.dispatch.channel import Stop
from nuntius.dispatch.delivery_hooks import Tried
from nuntius.notifications import (
    dues,
    states,
)
from nuntius.notifications.dues import Due
from nuntius.notifications.stops import ADDRESS_CHANGED, PURGED
from nuntius.outbox.tasks import Hold


def on_the_block_list(checked: Sequence[Due]) -> dict[int, Stop]:
    """By delivery, those whose person is blocked or has opted out."""
    stops = {}
    for channel in get_args(entries.Channel):
        found = ((due, due.address()) for due in checked if due.row.channel == channel)
        if addressed := [(due, address) for due, address in found if isinstance(address, str)]:
            blocked = Blocked(channel, {address for _, address in addressed})
            for due, address in addressed:
                occasion = due.occasion
                if stop := blocked.stop(address, occasion.owner.organisation_id, occasion.kind):
                    stops[due.row.id] = stop
    return stops


class NotificationHooks:
    """What the lanes of texts and e-mails ask."""

    def check(self, addresses: Mapping[int, str]) -> Mapping[int, Stop | Hold]:
        verdicts: dict[int, Stop | Hold | None] = dict.fromkeys(addresses, PURGED)
        for due in dues.load(addresses):
            if isinstance(address := due.address(), Stop):
                verdicts[due.row.id] = address
            else:
                is_same = address == addresses[due.row.id]
                verdicts[due.row.id] = due.hold() if is_same else ADDRESS_CHANGED
        return {id_: verdict for id_, verdict in verdicts.items() if verdict}

    def note(self, tried: Sequence[Tried]) -> None:
        states.note_attempts(tried)
