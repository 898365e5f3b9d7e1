"""Cancelling an e-mail or a notification that is still waiting."""

from collections.abc import Callable

from flask import Response, url_for

from nuntius.console import traffic
from nuntius.console.routing import actor, route
from nuntius.database import transaction
from nuntius.errors import Conflict
from nuntius.identity import audit
from nuntius.mail import cancelling as mail
from nuntius.mail.emails import Email
from nuntius.notifications import cancelling as notifications
from nuntius.notifications import reading
from nuntius.notifications.records import Notification
from nuntius.reporting import email_log
from nuntius.web import redirect_to, render, words
from nuntius.web.forms import Form


@route("/email/<id:public_id>/cancel", get="admin", post="admin")
def cancel_email(public_id: str) -> Response:
    found = traffic.marked(email_log.find(public_id))
    return _ask(found, "email", found.subject, lambda: mail.cancel_if_waiting(found))


@route("/notification/<id:public_id>/cancel", get="admin", post="admin")
def cancel_notification(public_id: str) -> Response:
    found = traffic.marked(reading.find_for_staff(public_id))
    name = words.plain(found.event)
    return _ask(found, "notification", name, lambda: notifications.cancel_if_waiting(found))


def _ask(found: Email | Notification, kind: str, name: str, cancel: Callable[[], bool]) -> Response:
    form, page = Form(), f".{kind}"
    if form.validate_on_submit():
        with form.refusals():
            if not cancel():
                raise Conflict("None of it is waiting any more, so it was left as it is.")
            with transaction():
                audit.record(actor(), f"{kind}.cancelled", found.public_id)
            return redirect_to(page, "What was waiting is cancelled.", public_id=found.public_id)
    parent = url_for(page, public_id=found.public_id)
    return render(
        "console/cancel.html", form=form, found=found, kind=kind, name=name, parent=parent
    )
