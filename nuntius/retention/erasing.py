"""Erasing a person: their details and the words sent to them go, and counts and money stay.

Each part is a transaction of its own. The records that lead to the others go last, so an erasure
that is cut short is finished by running it again.
"""

import json
import re
from collections.abc import Collection, Iterable, Sequence

from sqlalchemy import ColumnElement, delete, select, text, update

from nuntius import clock
from nuntius.blocklist import entries
from nuntius.blocklist.entries import Block
from nuntius.blocklist.history import HistoryLine
from nuntius.blocklist.preference_links import PreferenceLink
from nuntius.content import numbers
from nuntius.database import db, run, transaction
from nuntius.dispatch.accounts import EVERY_PRODUCT, ProviderAccount
from nuntius.dispatch.delivery_hooks import ERASED
from nuntius.errors import Conflict, Invalid
from nuntius.identity import audit, organisations, twins
from nuntius.mail import bodies, cancelling
from nuntius.mail import reports as mail_reports
from nuntius.mail import states as mail_states
from nuntius.mail.emails import Email, EmailAttachment, Recipient
from nuntius.notifications import owners
from nuntius.notifications.records import Delivery
from nuntius.outbox import tasks
from nuntius.outbox.tasks import Task
from nuntius.payments.records import TopUp
from nuntius.replies.choices import LastChoice
from nuntius.replies.records import KeptReply
from nuntius.retention import attachments, notified, traces, unused_links
from nuntius.retention.parts import among, in_parts
from nuntius.retention.traces import Traces
from nuntius.retention.unguarded import unguarded
from nuntius.sms import queue, states
from nuntius.sms.bulk.uploads import Upload
from nuntius.sms.messages import Message
from nuntius.sms.reports.receiving import KeptReport
from nuntius.sms.wording.links import codes_in


def address_of(typed: str) -> str:
    """An address, or a number in E.164. Erasing cannot be undone, so nothing is guessed."""
    return entries.recipient_of(typed)[1]


def labels_of(found: Sequence[Traces]) -> dict[str, str]:
    """A label for each person, by key, for staff to choose from."""
    places = owners.named({each.owner for each in found if each.owner})
    clients = organisations.labels()

    def label(person: Traces) -> str:
        if person.owner is None:
            return "Messages that name nobody"
        organisation, product = places[person.owner]
        who = ", ".join(filter(None, (person.name, person.own_id and f"ID {person.own_id}")))
        return f"{who}, at {clients[organisation.public_id]}" + (
            f" ({product.name})" if product else ""
        )

    return {each.key: label(each) for each in found}


def erase(address: str, actor: str, keys: Collection[str]) -> dict[str, int]:
    """Erase the people in `traces.at` that have these keys, and cancel their waiting messages.

    All test data at the address goes too, since staff cannot see it to choose. Returns how many
    live records of each kind were erased.
    """
    found = traces.at(address)
    chosen = [each for each in found if each.key in keys]
    if not keys:
        raise Invalid(("chosen", "Choose at least one."))
    if len(chosen) < len(set(keys)):
        raise Conflict("Someone who was chosen is not at this address, so nothing was erased.")
    _test_data(address)
    _replies(address, chosen, spared=[each for each in found if each.key not in keys])
    messages = _messages(address, chosen)
    if traces.OTHER in keys:
        _reports(address)
        _uploads(address)
        _block_list(address)
    done = messages | notified.erase(chosen)
    with transaction():
        audit.record(actor, "person.erased", "service", after=done)
    if db.engine.dialect.name == "sqlite":  # its log still holds the pages as they were
        run(text("PRAGMA wal_checkpoint(TRUNCATE)")).all()
    return done


def _test_data(address: str) -> None:
    everyone = traces.at(address, twins.is_test)
    _messages(address, everyone)
    notified.erase(everyone)
    with unguarded():
        for kept in (Block, HistoryLine):
            run(delete(kept).where(kept.address == address, twins.is_test(kept.organisation_id)))
        paid_by_them = update(TopUp).filter_by(payer=address)
        run(paid_by_them.where(twins.is_test(TopUp.organisation_id)).values(payer=""))


def _messages(address: str, chosen: Sequence[Traces]) -> dict[str, int]:
    texts = sorted({text for each in chosen for text in each.texts})
    emails = sorted({email for each in chosen for email in each.emails})
    _texts(texts)
    _preference_links(address, chosen)
    for part in in_parts(emails):
        _cancel_emails(part)
        _attachments(part)
        _blank_emails(Recipient.public_id.in_(part))
    return {"texts": len(texts), "emails": len(emails)}


def _texts(public_ids: Sequence[str]) -> None:
    links: set[str] = set()
    for part in in_parts(public_ids):
        theirs = Message.public_id.in_(part)
        links |= codes_in(run(select(Message.text).where(theirs)).scalars())
        with transaction():
            waiting = tasks.withdraw(queue.LANE, Task.subject.in_(part))
            states.apply(states.failures(waiting, *ERASED))
        with unguarded():
            blanked = update(Message).where(theirs).values(sealed_test_text=None)
            run(blanked.values(recipient="", text="", reference=None, detail=None))
    unused_links.forget(links)


@transaction()
def _preference_links(address: str, chosen: Sequence[Traces]) -> None:
    """A link with no ID belongs to everyone at the address, so erasing anyone deletes it."""
    links = delete(PreferenceLink)
    at_the_address = (PreferenceLink.phone == address) | (PreferenceLink.email == address)
    run(links.where(at_the_address, PreferenceLink.own_id.is_(None)))
    for person in chosen:
        if person.owner and person.own_id:
            organisation_id, product_id = person.owner
            theirs = links.filter_by(organisation_id=organisation_id, product_id=product_id or None)
            theirs = theirs.filter_by(own_id=person.own_id)
            run(theirs if person.holds_the_id else theirs.where(at_the_address))


@transaction()
def _cancel_emails(recipients: Sequence[str]) -> None:
    ended = cancelling.withdraw(recipients)
    mail_states.apply([mail_states.Change(each, "failed", *ERASED) for each in ended])


def _attachments(recipients: Sequence[str]) -> None:
    """Erase the recipients' own attachments, and shared ones if no other recipient is left."""
    kept, are_they = EmailAttachment, Recipient.public_id.in_(recipients)
    others = select(Recipient.id).filter_by(email_id=kept.email_id)
    others = others.where(Recipient.address != "", ~are_they)
    to_them = kept.email_id.in_(select(Recipient.email_id).where(are_they))
    attachments.erase(kept, to_them & (kept.recipient.in_(recipients) | ~others.exists()))


@transaction()
def _blank_emails(theirs: ColumnElement[bool]) -> None:
    """An e-mail keeps its words until the last of its recipients is erased."""
    to_them = Email.id.in_(select(Recipient.email_id).where(theirs))
    locked = select(Email.body_id).where(to_them).order_by(Email.id).with_for_update(key_share=True)
    body_ids = run(locked).scalars().all()
    run(update(Recipient).where(theirs).values(address="", name=None, detail=None))
    to_them_alone = update(Email).where(to_them, ~Email.recipients.any(Recipient.address != ""))
    no_words = {"subject": "", "html": "", "text": "", "reply_to": None, "reference": None}
    no_parts = dict.fromkeys(("body_id", "filling", "sealed_test_secrets"))
    run(to_them_alone.values(**no_words, **no_parts, erased_at=clock.now()))
    bodies.forget_unused(body_ids)


@transaction()
def _reports(address: str) -> None:
    # A provider's last error may quote the recipient, and a number may have lost its plus sign.
    quotes_them = ProviderAccount.last_error.icontains(address.lstrip("+"), autoescape=True)
    run(update(ProviderAccount).where(quotes_them).values(last_error="Its words were erased."))
    run(update(KeptReport).filter_by(recipient=address).values(recipient=None))
    early = mail_reports.KeptReport
    run(delete(Task).where(Task.subject.in_(select(early.public_id).filter_by(address=address))))
    run(delete(early).filter_by(address=address))


def _replies(address: str, chosen: Sequence[Traces], spared: Sequence[Traces]) -> None:
    """Erase replies to these people's messages, and replies to their products that answer none."""
    answers_nothing = (KeptReply.sender == address) & KeptReply.message.is_(None)
    theirs = _answers_to(chosen) | _reply_ids(
        answers_nothing
        & (KeptReply.organisation_id == each.owner.organisation_id)
        & KeptReply.product_id.in_([each.owner.product_id, EVERY_PRODUCT])
        for each in chosen
        if each.owner
    )
    if any(each.key == traces.OTHER for each in chosen) and "@" not in address:
        # An SMSC may give the sender's number without its country's code.
        is_national = ~KeptReply.sender.startswith("+")
        ends_alike = is_national & KeptReply.sender.endswith(numbers.ending(address))
        theirs |= _reply_ids([KeptReply.sender == address, ends_alike]) - _answers_to(spared)
        with transaction():
            run(delete(LastChoice).filter_by(person=address))
    for part in in_parts(sorted(theirs)):
        with transaction():
            run(delete(KeptReply).where(KeptReply.id.in_(part)))


def _answers_to(people: Sequence[Traces]) -> set[int]:
    texts = in_parts([text for each in people for text in each.texts])
    places = among(traces.DELIVERED_TO, {place for each in people for place in each.recipients})
    deliveries = map(select(Delivery.id).where, places)
    return _reply_ids(
        [*map(KeptReply.message.in_, texts), *map(KeptReply.delivery_id.in_, deliveries)]
    )


def _reply_ids(any_of: Iterable[ColumnElement[bool]]) -> set[int]:
    return {id_ for each in any_of for id_ in run(select(KeptReply.id).where(each)).scalars()}


def _uploads(address: str) -> None:
    """The lists may be many megabytes, so the search takes no lock."""
    kept = run(select(Upload.id, Upload.rows)).all()
    naming_them = [id_ for id_, rows in kept if _names(rows, address)]
    with transaction():
        run(delete(Upload).where(Upload.id.in_(naming_them)))


def _names(rows: object, address: str) -> bool:
    written = json.dumps(rows, ensure_ascii=False).lower()
    if "@" in address:
        return address in written
    return numbers.ending(address) in re.sub(r'[^\d"]', "", written)


@unguarded()
def _block_list(address: str) -> None:
    """A block keeps its address, or it could not hold."""
    is_blocked = run(update(Block).filter_by(address=address).values(detail=None)).rowcount
    lines = update(HistoryLine).filter_by(address=address)
    run(lines.values(detail=None, address=address if is_blocked else ""))
