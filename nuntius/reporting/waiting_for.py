"""Why texts, e-mails and deliveries are still queued, for their senders and for staff alike."""

from collections.abc import Collection, Iterable, Mapping
from typing import Any

from sqlalchemy import select

from nuntius.client.choices import WaitingFor
from nuntius.database import run
from nuntius.dispatch import waiting
from nuntius.dispatch.channel import Channel
from nuntius.mail.channel import MailChannel
from nuntius.mail.emails import Email, Recipient
from nuntius.notifications import driven_channel, dues, states
from nuntius.notifications.driven_channel import DrivenChannel
from nuntius.notifications.last_checks import NotificationHooks
from nuntius.notifications.records import Delivery, Notification
from nuntius.outbox.tasks import Hold
from nuntius.replies import texts as replies
from nuntius.sms.bulk.batches import Batch
from nuntius.sms.channel import TextChannel
from nuntius.sms.messages import Message


class _QuietHoursOnly(NotificationHooks):
    """Only quiet hours make a message wait. The other last checks end it."""

    def check(self, addresses: Mapping[int, str]) -> Mapping[int, Hold]:
        return dues.holds(addresses)


_TEXTS = TextChannel(_QuietHoursOnly(), replies.take)
_MAIL = MailChannel(_QuietHoursOnly())
_WITH_LEGS: dict[str, Channel[Any]] = {"sms": _TEXTS, "email": _MAIL}


def of_texts(texts: Iterable[Message]) -> dict[str, WaitingFor]:
    """What each queued text is waiting for, by public ID."""
    send_of = {each.public_id: each.batch_id for each in texts if each.state == "queued"}
    sends = set(filter(None, send_of.values()))
    # A text that was in flight as its send was paused is parked a little later.
    are_paused = select(Batch.id).where(Batch.id.in_(sends), Batch.paused_at.is_not(None))
    paused = set(run(are_paused).scalars()) if sends else set()
    return waiting.in_lane(_TEXTS, send_of, paused={it for it in send_of if send_of[it] in paused})


def of_recipients(recipients: Iterable[Recipient]) -> dict[str, WaitingFor]:
    """What each queued recipient is waiting for, by public ID."""
    return waiting.in_lane(_MAIL, [each.public_id for each in recipients if each.state == "queued"])


def of_deliveries(
    notification: Notification, deliveries: Iterable[Delivery], held: Collection[int]
) -> dict[int, WaitingFor]:
    """By ID, for those that are queued. `held` is those of them that quiet hours hold."""
    queued = [each for each in deliveries if each.state == "queued"]
    found: dict[int, WaitingFor] = {}
    if to_begin := [each.id for each in queued if not each.begun]:
        row = (states.LANE, notification.public_id + states.SCHEDULED)
        cause = waiting.before_beginning(*row, notification.organisation_id)
        found = {id_: cause or ("quiet_hours" if id_ in held else "turn") for id_ in to_begin}
    for channel in {each.channel for each in queued if each.begun}:
        begun = [each for each in queued if each.begun and each.channel == channel]
        found |= _of_those_begun(channel, begun, held)
    return found


def _of_those_begun(
    channel: str, deliveries: Collection[Delivery], held: Collection[int]
) -> dict[int, WaitingFor]:
    """Each waits as its text, its e-mail or its row in the channel's own lane does."""
    subjects = {each.id: each.leg or str(each.id) for each in deliveries}
    if channel == "email":
        to_whom = select(Email.public_id, Recipient.public_id).join(Email.recipients)
        recipients: dict[str, str] = dict(
            run(to_whom.where(Email.public_id.in_(subjects.values()))).all()
        )
        subjects = {id_: recipients.get(email, email) for id_, email in subjects.items()}
    carrier = _WITH_LEGS.get(channel) or DrivenChannel(driven_channel.lane_of(channel))
    in_quiet_hours = {subjects[id_] for id_ in held if id_ in subjects}
    causes = waiting.in_lane(carrier, subjects.values(), held=in_quiet_hours)
    return {id_: causes[subject] for id_, subject in subjects.items()}
