"""WhatsApp refuses marketing to someone who has stopped it. That is kept as their opt-out."""

from collections.abc import Iterable

from nuntius.blocklist import opt_outs
from nuntius.blocklist.entries import OPTED_OUT
from nuntius.notifications import dues
from nuntius.notifications.states import Change


def record(changes: Iterable[Change]) -> None:
    """Call it just before `changes` are applied. Only Meta's refusal fails one as opted out."""
    refused = {
        it.delivery_id for it in changes if (it.state, it.reason) == ("failed", OPTED_OUT.reason)
    }
    people = {
        (due.occasion.owner.organisation_id, due.row.phone)
        for due in dues.load(refused)
        # A status that is repeated must not undo a change of mind since.
        if due.row.channel == "whatsapp" and due.row.phone and due.row.state != "failed"
    }
    for organisation_id, phone in sorted(people):
        opt_outs.add_own(organisation_id, "whatsapp", phone, "announcement", "provider")
