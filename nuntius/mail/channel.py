"""E-mail as a channel: which account carries a letter, its last checks, and its states."""

from collections.abc import Mapping, Sequence
from functools import cached_property, partial
from typing import NamedTuple

from sqlalchemy import bindparam, exists, select, update

from nuntius.blocklist import preference_links
from nuntius.blocklist.entries import EXPLAINED, Blocked
from nuntius.blocklist.preference_links import Holder
from nuntius.config import config
from nuntius.content.addresses import Mailbox
from nuntius.content.sanitising import TooLarge
from nuntius.database import Prepared, among, run
from nuntius.dispatch import accounts, logged, pretend_reports, retries
from nuntius.dispatch.accounts import ProviderAccount
from nuntius.dispatch.channel import Channel, Go, Outcome, Sender, Stop
from nuntius.dispatch.delivery_hooks import ERASED, DeliveryHooks
from nuntius.dispatch.scheduling import CANCELLED
from nuntius.fields import MessageKind
from nuntius.identity.products import Product
from nuntius.mail import bodies, drivers, rendering, reports, routes, states
from nuntius.mail.attachments import sending as attachments
from nuntius.mail.attachments.sending import Carrier, Outgoing, Sealed
from nuntius.mail.bodies import Secrets, Words
from nuntius.mail.emails import Email, EmailAttachment, Recipient
from nuntius.mail.routes import Routes
from nuntius.mail.states import Change
from nuntius.mail.unsubscribing import Links
from nuntius.outbox.lines import Line
from nuntius.outbox.tasks import Claim, Hold
from nuntius.providers import pretend
from nuntius.providers.mail.contract import Answer, Letter
from nuntius.providers.mail.log import Logged
from nuntius.providers.mail.registry import DRIVERS
from nuntius.providers.mail.smtp import Smtp
from nuntius.vault import Unreadable, vault

NO_SENDER = Stop("no_sender", "There is no address that this e-mail may be sent from.")
NO_BASE_URL = Stop(
    "no_base_url", "Its unsubscribe link would lead nowhere, because NUNTIUS_BASE_URL is not set."
)
SECRET_LOST = Stop("secret_lost", "The key that encrypted its secret words has been removed.")


class _Queued(NamedTuple):
    """A recipient with its e-mail."""

    public_id: str
    address: str
    name: str | None
    email_id: int
    email: str
    organisation_id: int | None
    leg_of: int | None
    uid: str | None
    kind: str
    from_address: str | None
    reply_to: str | None
    product_id: int | None
    product_code: str | None
    is_cancelled: bool
    has_attachments: bool  # for any of its recipients

    @property
    def announcer_id(self) -> int | None:
        return self.organisation_id if self.kind == "announcement" else None


_QUEUED = Prepared(
    select(Recipient.public_id, Recipient.address, Recipient.name, Email.id, Email.public_id)
    .add_columns(Email.organisation_id, Email.leg_of, Email.uid, Email.kind, Email.from_address)
    .add_columns(Email.reply_to, Email.product_id, Product.code, Email.cancelled_at.is_not(None))
    .add_columns(exists().where(EmailAttachment.email_id == Email.id))
    .join_from(Recipient, Email)
    .outerjoin(Product)
    .where(among(Recipient.public_id, "recipients"), Recipient.state == "queued")
)
_NOTE_WHY_IT_WAITS = update(Recipient).where(
    Recipient.public_id == bindparam("recipient"), Recipient.state == "queued"
)


class MailChannel(Channel[Outgoing]):
    lane = routes.LANE
    retries = retries.for_messages(routes.LONGEST_WAIT)
    shares_the_load = True  # a throttled e-mail may use the next mailer, as it looks the same
    no_account = routes.NONE_CONNECTED
    out_of_reach = Stop("unreachable", "No mailer could be reached for a day.")

    def __init__(self, hooks: DeliveryHooks) -> None:
        self._hooks = hooks

    @cached_property
    def _links(self) -> Links:
        return Links()

    def routes(self, lines: Sequence[Line]) -> Mapping[Line, Sequence[ProviderAccount]]:
        found = Routes({line.organisation_id for line in lines})
        return {
            line: _pinned(line) or found.of(line.organisation_id, line.product_id) for line in lines
        }

    def sender(self, account: ProviderAccount) -> Sender[Outgoing]:
        driver = drivers.of(account)
        per_second = driver.per_second if isinstance(driver, Smtp) else None
        return Sender(Carrier(driver, is_shared=account.is_shared).send, per_second)

    def pretend(self, message: Outgoing) -> Answer:
        return pretend.send_letter(message.letter)

    def knows_repeats(self, account: ProviderAccount) -> bool:
        return account.driver in DRIVERS and DRIVERS[account.driver].knows_repeats

    def check(
        self, claims: Sequence[Claim], account: ProviderAccount
    ) -> Mapping[str, Go[Outgoing] | Stop | Hold]:
        found = map(_Queued._make, _QUEUED.run({"recipients": [claim.subject for claim in claims]}))
        queued = {each.public_id: each for each in found}
        words = bodies.words_of({each.email_id for each in queued.values()})
        with_files = {id_: it.email_id for id_, it in queued.items() if it.has_attachments}
        carried = attachments.of_recipients(with_files) if with_files else {}
        blocked = Blocked("email", [each.address for each in queued.values()])
        stops = self._hooks.check({it.leg_of: it.address for it in queued.values() if it.leg_of})
        links_are_dead = not config().has_public_address and drivers.is_remote(account)
        with_own_link = {id_ for id_, it in words.items() if rendering.PREFERENCES_LINK in it.text}
        holders: list[Holder] = []

        def verdict(claim: Claim, to: _Queued) -> Go[Outgoing] | Stop | Hold:
            if to.is_cancelled or not to.address:
                return CANCELLED if to.is_cancelled else ERASED
            if to.leg_of and to.leg_of in stops:
                return stops[to.leg_of]
            kind: MessageKind | None = "announcement" if to.announcer_id else None
            if stop := blocked.stop(to.address, claim.line.organisation_id, kind):
                return stop
            if not (account.from_address or to.from_address):
                return NO_SENDER
            if to.announcer_id and links_are_dead:
                return NO_BASE_URL
            if isinstance(files := carried.get(to.public_id, ()), Stop):
                return files
            try:
                said, link, secrets = _unsealed(words[to.email_id], claim.secret)
            except Unreadable:
                return SECRET_LOST
            marked = {rendering.SECRET_LINK: link}
            if to.organisation_id and to.email_id in with_own_link:
                holders.append(Holder(to.organisation_id, to.product_id, email=to.address))
                marked[rendering.PREFERENCES_LINK] = holders[-1].url
            render = partial(_outgoing, to, said, files, account, self._links, marked)
            # A notification has a separate e-mail for each person.
            whole = None if to.leg_of else to.email
            return Go(render, secrets, to.leg_of, known_as=to.email, part_of=whole)

        verdicts = {
            it.subject: verdict(it, queued[it.subject]) for it in claims if it.subject in queued
        }
        # Stored at hand-over, since the secret key may change while mail waits.
        preference_links.keep(holders)
        return verdicts

    def apply(self, outcomes: Sequence[Outcome]) -> None:
        changes = [_change(outcome) for outcome in outcomes if not outcome.is_late]
        states.apply([change for change in changes if change.state != "queued"])
        for it in outcomes:
            if it.pretend_report:  # unlike a real report, it puts nobody on the block list
                change = reports.change_for(it.subject, it.pretend_report)
                pretend_reports.put_off(pretend_reports.MAIL_LANE, it.line, change)
        for change in changes:
            if change.state == "queued":
                why = {"mailer": change.mailer, "reason": change.reason, "detail": change.detail}
                run(_NOTE_WHY_IT_WAITS, {"recipient": change.recipient, **why})


def _pinned(line: Line) -> list[ProviderAccount]:
    """The mailer that may already have taken the line's e-mails, if there is one.

    Only that mailer would recognise a repeat, so no other account may be used.
    """
    account = accounts.snapshot(line.pinned_to) if line.pinned_to else None
    return [account] if account else []


def _unsealed(words: Words, sealed: str | None) -> tuple[Words, str | None, Sequence[str]]:
    """The real words, any secret link, and all that is secret in them.

    A notification's e-mail seals its secret values, and Nuntius's own mail seals a link.
    """
    if sealed is None:
        return words, None, ()
    if words.filling:
        secrets = Secrets.opened(sealed)
        return words.with_secrets(secrets), None, tuple(secrets.values.values())
    link = vault().open(sealed)
    return words, link, (link,)


def _outgoing(
    to: _Queued,
    words: Words,
    files: Sequence[Sealed],
    account: ProviderAccount,
    links: Links,
    marked: Mapping[str, str | None],
) -> Outgoing | Stop:
    way_out = links.to(to.announcer_id, to.email_id, to.address) if to.announcer_id else None
    try:
        finished = words.finished()
    except TooLarge as error:
        return Stop("bad_wording", str(error))
    body = finished.with_links({rendering.UNSUBSCRIBE_LINK: way_out, **marked})
    letter = Letter(
        key=to.uid or to.public_id,
        email=to.email,
        sender=Mailbox(account.from_address or to.from_address or "", words.from_name),
        to=Mailbox(to.address, to.name),
        subject=words.subject,
        html=body.html,
        text=body.text,
        reply_to=to.reply_to,
        unsubscribe_url=way_out,
        # An organisation's own SES account would refuse the name of one of our sets.
        configuration_set=to.product_code if account.is_shared else None,
    )
    return Outgoing(letter, files)


def _change(outcome: Outcome) -> Change:
    mailer = outcome.hand_over.account if outcome.hand_over else None
    reason = "refused" if outcome.reason == "no_route" else outcome.reason
    if isinstance(outcome.answer, Logged):
        return Change(outcome.subject, "sent", logged.LOGGED, logged.DETAIL, mailer)
    said = (reason, outcome.detail, mailer, outcome.answer.provider_id if outcome.answer else None)
    if outcome.state == "waiting":
        return Change(outcome.subject, "queued", *said)
    return Change(outcome.subject, "blocked" if reason in EXPLAINED else outcome.state, *said)
