"""After a restore: letting go of the scheduled work that was held, or cancelling it."""

from collections.abc import Sequence
from datetime import datetime
from typing import Any

from flask import Response, request
from sqlalchemy import Select
from sqlalchemy.orm import Mapped

from nuntius import clock, restores
from nuntius.console.routing import actor, route
from nuntius.database import db
from nuntius.identity import organisations
from nuntius.mail import holding as held_mail
from nuntius.mail.emails import Email
from nuntius.notifications import holding as held_notifications
from nuntius.notifications.records import Notification
from nuntius.paging import PAGE_SIZE, page_of
from nuntius.reporting import origins, text_log
from nuntius.sms import holding
from nuntius.sms.messages import Message
from nuntius.web import redirect_to, render
from nuntius.web.forms import Form


@route("/restore", get="staff")
def restore() -> Response:
    page = page_of(holding.texts(None), Message.id, request.args.get("cursor"), newest_first=False)
    return render(
        "console/restore/held.html",
        restore=restores.unreviewed(),
        by_client=restores.held_by_client(),
        page=page,
        clients=origins.clients_of(page.data),
        now=clock.now(),
        emails=_soonest(held_mail.emails(None), Email.scheduled_for),
        notifications=_soonest(held_notifications.notifications(None), Notification.scheduled_for),
    )


def _soonest(held: Select[Any], due: Mapped[datetime | None]) -> Sequence[Any]:
    return db.session.scalars(held.order_by(due).limit(PAGE_SIZE)).all()


@route("/restore/let-go", get="admin", post="admin")
def let_all_held_go() -> Response:
    return _let_go(None)


@route("/restore/client/<id:public_id>/let-go", get="admin", post="admin")
def let_held_go(public_id: str) -> Response:
    return _let_go(organisations.find(public_id))


def _let_go(client: organisations.Organisation | None) -> Response:
    form = Form()
    if form.validate_on_submit():
        with form.refusals():
            done = restores.let_go(client, actor())
            return redirect_to(".restore", f"Let go: {done}.")
    held, late = restores.held(client), restores.late(client)
    return render("console/restore/let_go.html", form=form, client=client, held=held, late=late)


@route("/restore/client/<id:public_id>/cancel", get="admin", post="admin")
def cancel_held(public_id: str) -> Response:
    client, form = organisations.find(public_id), Form()
    if form.validate_on_submit():
        with form.refusals():
            return redirect_to(".restore", f"Cancelled: {restores.cancel(client, actor())}.")
    held = restores.held(client)
    return render("console/restore/cancel.html", form=form, client=client, held=held)


@route("/restore/text/<id:public_id>/cancel", get="admin", post="admin")
def cancel_held_text(public_id: str) -> Response:
    text, form = text_log.find(public_id), Form()
    if form.validate_on_submit():
        with form.refusals():
            restores.cancel_text(text, actor())
            return redirect_to(".restore", "The text is cancelled, and any charge is given back.")
    return render("console/restore/cancel_text.html", form=form, text=text)
