"""Staff's second try at deliveries that certainly never left. It passes a first try's checks."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from sqlalchemy import false, select

from nuntius.callers import client_of
from nuntius.database import run, transaction
from nuntius.dispatch.channel import Stop
from nuntius.errors import Conflict
from nuntius.identity import audit
from nuntius.mail.attachments.sending import GONE
from nuntius.notifications import attachments, dues, fallback, last_checks, states
from nuntius.notifications.records import Delivery, Notification
from nuntius.notifications.stops import OUTDATED
from nuntius.sms import second_tries

_NOTHING_FAILED = "None of its deliveries has failed, so there is nothing to retry."
_MADE_UP_FOR = "Another channel has reached the person, or may yet."


@dataclass(frozen=True)
class Retry:
    """What a retry would do now."""

    delivery_ids: Sequence[int]
    left_out: Mapping[str, int]  # how many, by the sentence that says why

    @property
    def refusal(self) -> str | None:
        return None if self.delivery_ids else " ".join(self.left_out) or _NOTHING_FAILED


def foresee(notification: Notification) -> Retry:
    """Call it outside any write transaction, as it reads every failed delivery."""
    failed, left_out = _failed(notification)
    if why := _why_not_at_all(notification):
        return Retry([], {why: len(failed) + left_out.total()})
    loaded = dues.load(list(failed))
    listed = last_checks.on_the_block_list(loaded)
    lacking = attachments.lacking_a_file(notification.id, failed.values())
    going = []
    for due in loaded:
        if isinstance(address := due.address(), Stop):
            opening = "It is out of date. " if address.reason == OUTDATED else ""
            left_out[f"{opening}{address.detail}"] += 1
        elif due.row.id in listed:
            left_out[listed[due.row.id].detail] += 1
        elif due.row.channel == "email" and due.row.position in lacking:
            left_out[GONE.detail] += 1
        else:
            going.append(due.row.id)
    return Retry(going, left_out)


def _why_not_at_all(notification: Notification) -> str | None:
    if notification.state == "refused":
        return "It was refused, and its sender was told so. They must send it again."
    if notification.secret_names:
        return "It held a secret, which is no longer kept. Its sender must send it again."
    try:
        second_tries.check_client(client_of(*notification.owner))
    except Conflict as refusal:
        return str(refusal)
    return None


def retry_failed(notification: Notification, actor: str) -> int:
    """Each is checked, worded and charged afresh. Returns how many there are."""
    retry = foresee(notification)
    if retry.refusal:
        raise Conflict(retry.refusal)
    with transaction():
        # Locked first, so that a second press finds them waiting and not failed.
        states.lock([retry.delivery_ids[0]])
        positions, _ = _failed(notification)
        still_failed = sorted(positions.keys() & retry.delivery_ids)
        if not still_failed:
            raise Conflict(_NOTHING_FAILED)
        firsts = {positions[id_]: id_ for id_ in reversed(still_failed)}
        going_now = set(firsts.values() if notification.mode == "first" else still_failed)
        states.apply([states.afresh(id_, in_reserve=id_ not in going_now) for id_ in still_failed])
        retried = {"deliveries": len(still_failed)}
        audit.record(actor, "notification.retried", notification.public_id, after=retried)
    return len(still_failed)


def _failed(notification: Notification) -> tuple[dict[int, int], Counter[str]]:
    """Each failed delivery's position, by ID, and counts of those left out as already replaced."""
    is_made_up_for = fallback.IS_MADE_UP_FOR if notification.mode == "first" else false()
    query = select(Delivery.id, Delivery.position, Delivery.leg, is_made_up_for.label("made_up"))
    rows = run(
        query.where(Delivery.notification_id == notification.id, Delivery.state == "failed")
    ).all()
    resent = second_tries.replaced(row.leg for row in rows if row.leg)
    # If staff have resent a person's text, none of that person's other channels is retried.
    spoken_for = {
        row.position for row in rows if row.leg in resent and notification.mode == "first"
    }
    positions, left_out = {}, Counter[str]()
    for row in rows:
        if row.leg in resent:
            left_out[second_tries.SENT_AGAIN.detail] += 1
        elif row.made_up or row.position in spoken_for:
            left_out[_MADE_UP_FOR] += 1
        else:
            positions[row.id] = row.position
    return positions, left_out
