"""Single texts: accepting them, and cancelling one while it waits."""

import json
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from functools import partial
from typing import Any

from nuntius import clock
from nuntius.blocklist import preference_links
from nuntius.blocklist.preference_links import Holder
from nuntius.callers import Acting, Client
from nuntius.client.checks.codes import require_at_once
from nuntius.client.checks.texts import TextRequest
from nuntius.client.checks.wording import Finished
from nuntius.content.numbers import Number
from nuntius.credit import charging
from nuntius.credit.charging import TurnedDown
from nuntius.credit.ledger import Cost
from nuntius.database import insert_many, transaction
from nuntius.dispatch.delivery_hooks import DeliveryRef
from nuntius.dispatch.scheduling import CANCELLED
from nuntius.errors import Conflict, Problems
from nuntius.identity.products import NO_PRODUCT
from nuntius.ids import new_id
from nuntius.logs import correlation_id
from nuntius.outbox import tasks
from nuntius.outbox.lines import BULK, SINGLE, URGENT, Line
from nuntius.outbox.tasks import Hold, NewTask, Task
from nuntius.sms import messages, queue, states
from nuntius.sms.destinations import prices, routes
from nuntius.sms.messages import Kind, Message
from nuntius.sms.pumping import caps, countries
from nuntius.sms.senders import reply_numbers
from nuntius.sms.wording import codes, composing, links
from nuntius.sms.wording.composing import Composer, Words
from nuntius.vault import vault


@dataclass(frozen=True)
class Draft:
    """A text that has passed every check that needs no lock."""

    request: TextRequest
    kind: Kind
    to: Number
    words: Words
    links: Mapping[str, str]
    due_at: datetime
    expires_at: datetime
    hold: Hold | None = None
    link_holders: Collection[Holder] = ()
    leg: DeliveryRef | None = None
    number_id: int | None = None
    # Read as it is drafted, since another request's thread may be the one that keeps it.
    correlation_id: str | None = field(default_factory=correlation_id)


def draft(acting: Acting, request: TextRequest, *, finished: Finished | None = None) -> Draft:
    """`finished` stands in for the request's text, and may hold secrets."""
    drafted = _draft(acting, request, finished)
    if not request.replies:
        return drafted
    client, numbers = acting.client, reply_numbers.of_edition(acting.client.edition)
    line = Line(client.id, priority=URGENT if drafted.kind == "code" else SINGLE)
    number = numbers.nearest(numbers.open_to(client.id), line, drafted.to)
    return replace(drafted, number_id=number.id)


def _draft(acting: Acting, request: TextRequest, finished: Finished | None) -> Draft:
    due_at = composing.check_sendable(acting, request)
    composer = Composer(acting, request, finished=finished)
    problems, to = Problems(), None
    with problems:
        to = composing.number_for(acting.client, request.to)
    with problems:
        words = composer.words(to, request.values)
    problems.refuse_any()
    assert to
    if not composer.company_paid:
        hold = composing.hold_for(acting.client, due_at, is_urgent=request.urgent)
        timing = (due_at, due_at + queue.LONGEST_WAIT, hold)
        return Draft(request, "single", to, words, composer.links, *timing, composer.link_holders)
    require_at_once(request.send_at)
    expires_at = codes.deadline(request.values, due_at)
    return Draft(request, "code", to, words, composer.links, due_at, expires_at)


def accept(acting: Acting, draft: Draft) -> Mapping[str, Any]:
    """Keep the text with its charge and its outbox row, or as failed if it is turned down.

    Returns the columns of its `Message`: making the object would be a tenth of the work.
    """
    return accept_together(acting, [draft])[0]


@transaction()
def accept_together(acting: Acting, drafts: Sequence[Draft]) -> list[Mapping[str, Any]]:
    """`accept` for each, with one charge and one insert into each table. A code must come alone."""
    client, now = acting.client, clock.now()
    month = clock.month_of(now)
    rows = [_row_for(acting, draft, now, month) for draft in drafts]
    costs, going = [Cost(row["public_id"], row["credits"]) for row in rows], []
    for draft, row, paid in zip(drafts, rows, _pay(acting, drafts, month, costs), strict=True):
        if isinstance(paid, TurnedDown):
            row.update(state="failed", reason=paid.reason, detail=paid.detail, settled_at=now)
        else:
            row.update(state="queued", paid_from=paid)
            going.append(_task_for_draft(client, draft, row))
    tasks.add(*going)
    # Kept even for a text that is turned down, since staff may resend it.
    links.keep(client.id, {code: url for draft in drafts for code, url in draft.links.items()})
    preference_links.keep([holder for draft in drafts for holder in draft.link_holders])
    insert_many(Message, rows)
    return list(map(partial(_as_read, client), drafts, rows))


def _row_for(acting: Acting, draft: Draft, now: datetime, month: str) -> dict[str, Any]:
    finished = draft.words.finished
    shown = composing.as_shown(acting.client, finished)
    return {
        "public_id": new_id("msg"),
        "organisation_id": acting.client.id,
        "server_id": acting.caller.server_id,
        "product_id": acting.client.product_id,
        "kind": draft.kind,
        "purpose": draft.request.kind,
        "is_urgent": draft.request.urgent,
        "reference": draft.request.reference,
        "correlation_id": draft.correlation_id,
        "leg_of": draft.leg and draft.leg.delivery_id,
        "number_id": draft.number_id,
        "recipient": draft.to.e164,
        "country": draft.to.country,
        **draft.words.template._asdict(),
        "title": draft.request.title,
        "text": finished.blanked,
        "held_secret": bool(finished.secrets),
        "sealed_test_text": None if shown == finished.blanked else vault().seal(shown),
        "segments": draft.words.segments,
        "credits": prices.for_client(acting.client).credits(draft.to, draft.words.segments),
        "month": month,
        "paid_from": None,
        "reason": None,
        "detail": None,
        "created_at": now,
        "settled_at": None,
        "due_at": max(draft.due_at, now),
    }


def _as_read(client: Client, draft: Draft, row: Mapping[str, Any]) -> Mapping[str, Any]:
    """The row, plus the attributes that a loaded `Message` computes."""
    return {
        **row,
        "held_until": draft.hold.until if draft.hold and row["state"] == "queued" else None,
        "replies": draft.request.replies,
        "text_for_its_server": composing.as_shown(client, draft.words.finished),
    }


def _pay(
    acting: Acting, drafts: Sequence[Draft], month: str, costs: Sequence[Cost]
) -> Sequence[charging.PaidFrom | TurnedDown | None]:
    if any(draft.kind == "code" for draft in drafts):
        [code] = drafts
        if acting.client.settings.suspended:
            return [charging.SUSPENDED]
        caps.hold(acting, code.to.e164)
        return [None]
    paid = charging.charge_each(acting.client, month, costs)
    going = (it for it, by in zip(drafts, paid, strict=True) if not isinstance(by, TurnedDown))
    countries.count(acting.client, Counter(draft.to.country for draft in going))
    return paid


def _task_for_draft(client: Client, draft: Draft, row: Mapping[str, Any]) -> NewTask:
    finished = draft.words.finished
    secret = seal(finished) if finished.secrets else None
    return task_for(client, row, draft.expires_at, secret, draft.leg, draft.hold)


def task_for(
    client: Client,
    row: Mapping[str, Any],
    expires_at: datetime,
    secret: str | None = None,
    leg: DeliveryRef | None = None,
    hold: Hold | None = None,
) -> NewTask:
    """The outbox row of a queued text."""
    priority = URGENT if row["kind"] == "code" else BULK if leg and leg.is_bulk else SINGLE
    whose = (row["organisation_id"], row["product_id"] or NO_PRODUCT)
    line = Line(*whose, priority, number_id=row["number_id"] or 0)
    return NewTask(
        queue.LANE,
        row["public_id"],
        routes.of_edition(client.edition).line_for(line, row["recipient"], row["country"]),
        run_at=row["due_at"],
        expires_at=expires_at,
        correlation_id=row["correlation_id"],
        secret=secret,
        hold=hold,
    )


def seal(finished: Finished) -> str:
    return vault().seal(json.dumps([finished.skeleton, finished.secrets]))


def unseal(sealed: str) -> Finished:
    skeleton, secrets = json.loads(vault().open(sealed))
    return Finished(skeleton, tuple(secrets))


def cancel(acting: Acting, public_id: str) -> Message:
    message = messages.find(acting, public_id)
    with transaction():
        states.apply(
            states.failures(tasks.withdraw(queue.LANE, Task.subject == public_id), *CANCELLED)
        )
    if message.reason != "cancelled":
        raise Conflict("It is too late to cancel: the text is no longer waiting.")
    return message
