"""The log of texts, one text's story, and sending one again."""

from dataclasses import replace
from typing import get_args

from flask import Response, request, url_for
from wtforms import BooleanField

from nuntius import settings
from nuntius.console import traffic
from nuntius.console.routing import actor, blueprint, is_admin, route
from nuntius.console.searching import FilterForm, sealed
from nuntius.errors import Conflict, Forbidden, Invalid
from nuntius.notifications.last_checks import NotificationHooks
from nuntius.paging import Page
from nuntius.reporting import (
    bulk_log,
    origins,
    person_log,
    reply_log,
    text_export,
    text_log,
    waiting_for,
)
from nuntius.reporting.scope import Scope
from nuntius.reporting.text_log import TextLog
from nuntius.sms import resending
from nuntius.sms.bulk.batches import Batch
from nuntius.sms.destinations.costs import Charge
from nuntius.sms.messages import Message, ShownAs
from nuntius.sms.reports import receiving
from nuntius.web import exports, redirect_to, render
from nuntius.web.forms import Form

OUTCOMES: tuple[ShownAs, ...] = get_args(ShownAs)
MOST_UNMATCHED_SHOWN = 200

_HOOKS = NotificationHooks()
_PAGES_OF_IDS = {"msg_": ".message", "bat_": ".bulk_send", "pem_": ".email", "rpl_": ".reply"}


class ResendForm(Form):
    may_arrive_twice = BooleanField("I understand that it may arrive twice")


def search(form: FilterForm, usual: str) -> Response:
    """An ID opens its own page, and an address is looked for among e-mails."""
    term = form.scope().term or ""
    if term[:4] in _PAGES_OF_IDS and len(term) == 39 and term.isascii() and term[4:].isalnum():
        return redirect_to(_PAGES_OF_IDS[term[:4]], public_id=term)
    if "@" in term:
        return redirect_to(".emails", **form.query())
    return redirect_to(usual, **form.query(), batch=request.args.get("batch"))


@blueprint.app_template_global()
def messages_to(address: str) -> str:
    return url_for(".emails" if "@" in address else ".messages", q=sealed(address))


@route("/messages", get="staff", post="staff")
def messages() -> Response:
    form, batch, outcome = FilterForm(), _batch(), _outcome()
    if not form.validate():
        return render("console/messages/texts.html", form=form, page=None)
    if request.method == "POST":
        return search(form, ".messages")
    log = TextLog(_scope(form, batch))
    page = log.page(outcome, request.args.get("cursor"))
    return render(
        "console/messages/texts.html",
        form=form,
        batch=batch,
        person=None if batch else person_log.find(form.scope(), request.args.get("older")),
        days_kept=settings.current().message_days,
        page=page,
        waits=waiting_for.of_texts(page.data),
        counts={name: count for name in OUTCOMES if (count := log.counts[name]) or name == outcome},
        clients=origins.clients_of(page.data),
    )


@route("/messages.csv", get="staff")
def export_messages() -> Response:
    form, outcome = FilterForm(), _outcome()
    if not form.validate():
        raise Invalid(*((name, said[0]) for name, said in form.errors.items()))
    log = TextLog(_scope(form, _batch()))

    def rows_after(cursor: str | None) -> Page[tuple[object, ...]]:
        page = log.page(outcome, cursor)
        return Page(text_export.lines_of(page.data), page.next_cursor)

    return exports.download(
        traffic.file_name("texts.csv"), text_export.HEADER, exports.every(rows_after)
    )


@route("/message/<id:public_id>", get="staff", post="staff")
def message(public_id: str) -> Response:
    text, form = traffic.marked(text_log.find(public_id)), ResendForm()
    not_allowed = None if is_admin() else resending.needs_an_admin(text)
    if request.method == "POST" and not_allowed:
        raise Forbidden(not_allowed)
    if form.validate_on_submit():
        with form.refusals():
            twice = form.may_arrive_twice.data
            copy = resending.resend(public_id, actor(), _HOOKS, may_arrive_twice=twice)
            return redirect_to(".message", "A copy is on its way.", public_id=copy.public_id)
    story = text_log.story_of(text)
    return render(
        "console/messages/text.html",
        story=story,
        cause=waiting_for.of_texts([text]).get(text.public_id),
        replies=reply_log.answering(text),
        charge=None if text.cost is None else Charge(text.cost, text.cost_currency or "").money,
        form=form,
        why_not=_why_not_resend(text) or not_allowed,
        client_pays=resending.client_pays_for(text),
        watching=story.is_worth_watching,
    )


def _why_not_resend(text: Message) -> str | None:
    try:
        resending.check(text, _HOOKS)
    except Conflict as refusal:
        return str(refusal)
    return None


@route("/messages/unmatched", get="staff")
def unmatched_reports() -> Response:
    found = receiving.unmatched(MOST_UNMATCHED_SHOWN)
    return render("console/messages/unmatched.html", reports=found, most=MOST_UNMATCHED_SHOWN)


def _batch() -> Batch | None:
    public_id = request.args.get("batch")
    return traffic.marked(bulk_log.find(public_id)) if public_id else None


def _scope(form: FilterForm, batch: Batch | None) -> Scope:
    if batch is None:
        return form.scope()
    return replace(form.scope(), batch_id=batch.id, reason=request.args.get("reason"))


def _outcome() -> ShownAs | None:
    asked = request.args.get("state")
    if asked and asked not in OUTCOMES:
        raise Invalid(("state", f"The state must be one of: {', '.join(OUTCOMES)}."))
    return next((each for each in OUTCOMES if each == asked), None)
