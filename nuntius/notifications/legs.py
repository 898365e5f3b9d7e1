"""A delivery by text or e-mail becomes an ordinary one of those, and then follows it."""

from collections.abc import Sequence
from dataclasses import replace

from sqlalchemy import case, select, union_all

from nuntius import clock
from nuntius.callers import Acting
from nuntius.client.checks.texts import FAR_TOO_LONG, TextRequest
from nuntius.client.checks.wording import BLANK, Wording
from nuntius.content import calendar_files
from nuntius.content.addresses import Mailbox
from nuntius.content.calendar_files import Entry
from nuntius.database import Prepared, among
from nuntius.dispatch import delivery_hooks, logged
from nuntius.dispatch.delivery_hooks import DeliveryRef, Tried
from nuntius.dispatch.lanes import LaneWithoutCalls
from nuntius.errors import Invalid
from nuntius.fields import checked
from nuntius.mail import accepting as mail
from nuntius.mail import routes
from nuntius.mail.attachments.records import add_generated
from nuntius.mail.bodies import Secrets
from nuntius.mail.channel import NO_SENDER
from nuntius.mail.emails import Email, Recipient
from nuntius.mail.requests import Addressee, EmailRequest
from nuntius.notifications import attachments, cancelling, fallback, follow_ups, rendering, states
from nuntius.notifications.dues import Due
from nuntius.notifications.records import Delivery
from nuntius.notifications.states import Change, ended
from nuntius.notifications.stops import ADDRESS_CHANGED, NOT_NEEDED, RESTORED
from nuntius.outbox import tasks
from nuntius.outbox.tasks import Claim
from nuntius.providers.channels.contract import Note
from nuntius.providers.mail.contract import Attachment
from nuntius.reasons import Reason
from nuntius.sms import accepting as sms
from nuntius.sms.messages import IS_LOGGED, Message
from nuntius.sms.senders import reply_numbers
from nuntius.sms.wording import composing


def draft_text(due: Due, note: Note) -> sms.Draft | Change:
    """The text for `begin_texts`, or the delivery's end if there can be none."""
    acting, occasion = due.occasion.sender.acting, due.occasion
    words = Wording(note.words.body, occasion.secret_names).fill(note.values)
    if composing.is_far_too_long(words.real):
        return ended(due.row.id, "bad_wording", FAR_TOO_LONG)
    # The right to send these words was checked when they were set or given.
    allowed = replace(acting, caller=replace(acting.caller, finished_text=True))
    # A shared number would cost the text its organisation's name, so only its own is used.
    can_be_answered = occasion.has_a_topic and due.row.audience == "customer"
    how = {
        "urgent": occasion.is_urgent,
        "replies": can_be_answered and reply_numbers.has_own(acting.client),
    }
    try:
        about = {"title": note.event, "reference": occasion.reference, "kind": occasion.kind}
        request = checked(TextRequest, to=note.to, text=words.blanked, **how, **about)
        draft = sms.draft(allowed, request, finished=words)
    except Invalid as error:
        place, sentence = error.problems[0]
        return ended(due.row.id, "number_refused" if place == "to" else "bad_wording", sentence)
    return replace(draft, hold=due.hold(), leg=DeliveryRef(due.row.id, occasion.is_bulk))


def begin_texts(acting: Acting, drafts: Sequence[sms.Draft]) -> list[Change]:
    return [
        Change(
            *(text["leg_of"], text["state"], text["reason"], text["detail"], text["public_id"]),
            timed_from=draft.hold and draft.hold.until,
        )
        for draft, text in zip(drafts, sms.accept_together(acting, drafts), strict=True)
    ]


def begin_email(due: Due, note: Note) -> Change:
    occasion, secrets = due.occasion, None
    if hidden := due.secrets_in(note):
        secrets = Secrets(rendering.subject_of(note), hidden)
        note = replace(note, values={**note.values, **dict.fromkeys(hidden, BLANK)})
    # Each part was checked as it was stored.
    request = EmailRequest.model_construct(
        to=[Addressee.model_construct(email=note.to, name=" ".join((due.row.name or "").split()))],
        subject=rendering.subject_of(note),
        kind=occasion.kind,
        body="",
        reference=occasion.reference,
    )
    body, leg = occasion.email_body(note.words), DeliveryRef(due.row.id, occasion.is_bulk)
    filling = body.filling(note.values, due.row.locale)
    carried = attachments.carried_to(due.row.notification_id, due.row.position)
    try:
        email = mail.accept_leg(
            occasion.sender.acting, request, body, filling, leg, note.uid, secrets, carried
        )
    except Invalid as error:
        return ended(due.row.id, NO_SENDER[0], error.problems[0][1])
    if entry := occasion.calendar_entry:
        file = _calendar_file(entry, email, Mailbox(note.to, due.row.name))
        add_generated(occasion.sender.acting.client, email.id, file)
    return Change(due.row.id, "queued", leg=email.public_id)


def _calendar_file(entry: Entry, email: Email, to: Mailbox) -> Attachment:
    """Mail programs take a change only from the organiser, so that is the e-mail's sender."""
    sender = routes.own_address(email.organisation_id or 0, email.product_id) or email.from_address
    content = entry.file_for(to, organiser=Mailbox(sender or "", email.from_name))
    return Attachment(calendar_files.FILENAME, entry.content_type, content)


_DELIVERIES = select(Delivery.id, Delivery.state).where(among(Delivery.id, "deliveries"))
_TEXT_LEGS = (
    _DELIVERIES.add_columns(Message.state, case((IS_LOGGED, logged.LOGGED), else_=Message.reason))
    .add_columns(Message.detail)
    .join_from(Delivery, Message, Message.public_id == Delivery.leg)
    .where(Message.state != "queued")
)
_EMAIL_LEGS = (
    _DELIVERIES.add_columns(Recipient.state, Recipient.reason, Recipient.detail)
    .join_from(Delivery, Email, Email.public_id == Delivery.leg)
    .join(Email.recipients)
    .where(Recipient.state != "queued")
)
_LEGS = Prepared(union_all(_TEXT_LEGS, _EMAIL_LEGS))
_MAILER_GAVE_UP = ("soft_bounce", "not_delivered")  # the e-mail itself stays `sent`


class LegNewsLane(LaneWithoutCalls):
    """Each row says only that a delivery needs a look, so its text or e-mail is read afresh.

    The timers of mode `first` are rows here too, so a report that has arrived wins over a timer.
    """

    in_flight = 200

    def settle(self, claims: Sequence[Claim]) -> None:
        _follow(claims, _read(claims))

    def recover(self, abandoned: Sequence[Claim]) -> None:
        """From a restored backup: what was to go to a new address may have gone since."""
        changes = [
            Change(change.delivery_id, "unknown", *RESTORED) if change.afresh else change
            for change in _read(abandoned)
        ]
        _follow(abandoned, changes)


def _follow(news: Sequence[Claim], changes: Sequence[Change]) -> None:
    overdue = _marked(news, fallback.OVERDUE)
    unchanged = overdue - {change.delivery_id for change in changes}
    states.apply([*changes, *follow_ups.put_off(unchanged)], overdue)


def _marked(news: Sequence[Claim], word: str) -> set[int]:
    return {delivery_hooks.delivery_in(claim) for claim in news if claim.subject.endswith(word)}


def _read(news: Sequence[Claim]) -> list[Change]:
    tasks.finish(news)
    changes = cancelling.withdraw(_marked(news, fallback.UNWANTED), NOT_NEEDED)
    delivery_ids = list({delivery_hooks.delivery_in(claim) for claim in news})
    states.lock(delivery_ids)  # so that staff's retry cannot come between reading and writing
    cut_short = []
    for id_, was, state, reason, detail in _LEGS.run({"deliveries": delivery_ids}):
        changes.append(_following(id_, state, reason, detail))
        if (was, reason) == ("queued", "interrupted"):  # no lane had an answer to record
            cut_short.append(Tried(id_, clock.now(), "unknown", detail))
    states.note_attempts(cut_short)
    return changes


def _following(delivery_id: int, state: str, reason: Reason | None, detail: str | None) -> Change:
    if reason == ADDRESS_CHANGED.reason:
        return states.afresh(delivery_id)
    if state in ("failed", "blocked"):
        return ended(delivery_id, reason, detail)
    if state == "unknown":
        return Change(delivery_id, "unknown", reason, detail)
    if reason == logged.LOGGED:
        return Change(
            delivery_id, "sent" if state == "sent" else "delivered", reason, logged.DETAIL
        )
    if state == "delivered":
        return Change(delivery_id, "delivered")
    if state in ("undelivered", "bounced") or reason in _MAILER_GAVE_UP:
        return Change(delivery_id, "undelivered", reason, detail)
    if state == "complained":
        return Change(delivery_id, "sent", "complained", detail)
    return Change(delivery_id, "sent")
