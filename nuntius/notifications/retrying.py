"""Staff's second try at deliveries that certainly never left. It passes a first try's checks."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from sqlalchemy import select

from nuntius.callers import client_of
from nuntius.database import run, transaction
from nuntius.dispatch.channel import Stop
from nuntius.errors import Conflict
from nuntius.identity import audit
from nuntius.notifications import last_checks, states
from nuntius.notifications.last_checks import OUTDATED
from nuntius.notifications.records import Delivery, Notification
from nuntius.sms import second_tries

_NOTHING_FAILED = "None of its deliveries has failed, so there is nothing to retry."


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
    failed, resent = _failed(notification)
    if why := _why_not_at_all(notification):
        return Retry([], {why: len(failed) + resent})
    dues = last_checks.load(failed)
    listed = last_checks.on_the_block_list(dues)
    going, left_out = [], +Counter({second_tries.SENT_AGAIN.detail: resent})
    for due in dues:
        if isinstance(address := due.address(), Stop):
            opening = "It is out of date. " if address.reason == OUTDATED else ""
            left_out[f"{opening}{address.detail}"] += 1
        elif due.row.id in listed:
            left_out[listed[due.row.id].detail] += 1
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
        still_failed = sorted(set(retry.delivery_ids).intersection(_failed(notification)[0]))
        if not still_failed:
            raise Conflict(_NOTHING_FAILED)
        states.apply([states.afresh(id_) for id_ in still_failed])
        retried = {"deliveries": len(still_failed)}
        audit.record(actor, "notification.retried", notification.public_id, after=retried)
    return len(still_failed)


def _failed(notification: Notification) -> tuple[list[int], int]:
    """And how many more there are whose text staff resent before it was known to have failed."""
    query = select(Delivery.id, Delivery.leg).filter_by(notification_id=notification.id)
    legs: dict[int, str | None] = dict(run(query.filter_by(state="failed")).all())
    resent = second_tries.replaced(filter(None, legs.values()))
    return [id_ for id_, leg in legs.items() if leg not in resent], len(resent)
