"""Accepting an e-mail: its words, its recipients and their outbox rows, in one transaction."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

from sqlalchemy import bindparam, select

from nuntius import clock
from nuntius.callers import Acting, Client
from nuntius.config import config
from nuntius.content.addresses import BadAddress, normalise
from nuntius.content.sanitising import TooLarge
from nuntius.credit.charging import SUSPENDED
from nuntius.database import Prepared, db, insert_many, transaction
from nuntius.dispatch import scheduling
from nuntius.dispatch.delivery_hooks import DeliveryRef
from nuntius.errors import Invalid
from nuntius.identity.products import NO_PRODUCT, Product
from nuntius.ids import new_id
from nuntius.logs import correlation_id
from nuntius.mail import bodies, rendering, routes, states
from nuntius.mail.attachments import records as attachments
from nuntius.mail.attachments.records import Attached, Stored
from nuntius.mail.bodies import Secrets, SharedBody
from nuntius.mail.emails import Email, Recipient
from nuntius.mail.requests import Addressee, EmailRequest
from nuntius.mail.states import Change
from nuntius.outbox import tasks
from nuntius.outbox.lines import BULK, SINGLE, Line
from nuntius.outbox.tasks import NewTask
from nuntius.reasons import Reason


@dataclass(frozen=True)
class Draft:
    """An e-mail that has passed every check that needs no lock."""

    columns: Mapping[str, Any] = field(repr=False)
    to: Sequence[Addressee] = field(repr=False)
    priority: int
    secret: str | None = None  # sealed
    cannot_go: tuple[Reason, str] | None = None  # a reason and its detail
    attached: Attached = field(default_factory=Attached, repr=False)


def draft(acting: Acting, request: EmailRequest) -> Draft:
    acting.caller.require_finished_text()
    attachments.check(acting, request, request.to)
    try:
        words = rendering.render(
            acting.client.name,
            request.subject,
            request.body,
            request.action,
            is_announcement=request.kind == "announcement",
            fills_preferences=True,
            is_markdown=request.format == "markdown",
        )
    except TooLarge as error:
        raise Invalid(("body", str(error))) from None
    drafted = _draft(acting, request, vars(words))
    return replace(drafted, attached=attachments.store(acting, request, request.to))


def accept_leg(
    acting: Acting,
    request: EmailRequest,
    body: SharedBody,
    filling: str,
    leg: DeliveryRef,
    uid: str,
    secrets: Secrets | None,
    carried: Sequence[Stored] = (),
) -> Email:
    """One person's e-mail of a notification. `body` and `filling` stand in for the request's."""
    drafted = _draft(acting, request, {"html": "", "text": "", "filling": filling})
    secret = secrets.sealed() if secrets else None
    columns = {
        **drafted.columns,
        "body_id": bodies.keep(body),
        "leg_of": leg.delivery_id,
        "uid": uid,
        "sealed_test_secrets": secret if acting.client.is_test else None,
    }
    priority = BULK if leg.is_bulk else drafted.priority
    return accept(
        replace(
            drafted, columns=columns, priority=priority, secret=secret, attached=Attached(carried)
        )
    )


def _draft(acting: Acting, request: EmailRequest, words: Mapping[str, str]) -> Draft:
    client, is_announcement = acting.client, request.kind == "announcement"
    from_address = _product_address(client)
    if from_address is None and not routes.own_address(client.id, client.product_id):
        raise Invalid(
            (
                "from",
                "There is no address to send from. It takes a product with a domain,"
                " or an SMTP account of the organisation's own.",
            )
        )
    columns = {
        "organisation_id": client.id,
        "server_id": acting.caller.server_id,
        "product_id": client.product_id,
        "from_name": client.name,
        "from_address": from_address,
        **request.model_dump(include={"kind", "reference", "reply_to", "subject"}),
        **words,
        "scheduled_for": scheduling.scheduled_for(request.send_at),
    }
    priority = BULK if is_announcement else SINGLE
    if not client.settings.suspended:
        return Draft(columns, request.to, priority)
    turned_down = vars(SUSPENDED) | {"finished_at": clock.now()}
    cannot_go = (SUSPENDED.reason, SUSPENDED.detail)
    return Draft(columns | turned_down, request.to, priority, cannot_go=cannot_go)


@transaction()
def accept(draft: Draft) -> Email:
    """Store and queue the e-mail. One that cannot be sent is stored with its recipients failed."""
    email = Email(
        public_id=new_id("pem"),
        correlation_id=correlation_id(),
        created_at=clock.now(),
        held_secret=draft.secret is not None,
        **draft.columns,
    )
    db.session.add(email)
    db.session.flush()
    by_position = _add_recipients(email, draft)
    attachments.add(email.id, draft.attached, by_position)
    recipients = by_position.values()
    can_send = routes.can_send(email.organisation_id, email.product_id)
    if cannot_go := draft.cannot_go or (None if can_send else routes.NONE_CONNECTED):
        states.apply([Change(recipient, "failed", *cannot_go) for recipient in recipients])
        return email
    line = Line(email.organisation_id or 0, email.product_id or NO_PRODUCT, draft.priority)
    waiting = partial(
        NewTask,
        routes.LANE,
        run_at=email.scheduled_for,
        expires_at=email.send_at + routes.LONGEST_WAIT,
        correlation_id=email.correlation_id,
        secret=draft.secret,
    )
    tasks.add(
        *(
            waiting(recipient, line=line.for_large() if draft.attached.is_large(at) else line)
            for at, recipient in by_position.items()
        )
    )
    return email


def _add_recipients(email: Email, draft: Draft) -> dict[int, str]:
    """Returns their public IDs, by their places in `to`.

    An address that is given twice is written to once, unless its own attachments differ.
    """
    waiting = {"state": "queued", "at": email.created_at}
    rows: dict[int, dict[str, Any]] = {}
    firsts: dict[object, int] = {}
    for at, each in enumerate(draft.to):
        who = {"email_id": email.id, "address": each.email, "name": each.name or None}
        if firsts.setdefault((each.email, *draft.attached.own.get(at, ())), at) == at:
            rows[at] = {"public_id": new_id("rcp"), **who, **waiting}
    insert_many(Recipient, list(rows.values()))
    return {at: row["public_id"] for at, row in rows.items()}


_DOMAIN = Prepared(
    select(Product.domain).where(Product.id == bindparam("product"), Product.domain.is_not(None))
)


def _product_address(client: Client) -> str | None:
    found = _DOMAIN.run({"product": client.product_id or 0})
    if not found:
        return None
    try:
        return normalise(config().mail_from_pattern.replace("{domain}", found[0][0]))
    except BadAddress:  # a domain with a port, or one such as localhost
        return None
