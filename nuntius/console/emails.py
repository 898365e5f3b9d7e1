"""The log of e-mails, and what became of each recipient of one."""

from typing import get_args

from flask import Response, request

from nuntius import settings
from nuntius.console import traffic
from nuntius.console.messages import search
from nuntius.console.routing import route
from nuntius.console.searching import FilterForm
from nuntius.content.sanitising import TooLarge
from nuntius.dispatch.logged import LOGGED
from nuntius.dispatch.scheduling import CANCELLED
from nuntius.errors import Invalid
from nuntius.mail import bodies, rendering
from nuntius.mail.emails import State
from nuntius.paging import Page
from nuntius.reporting import email_log, origins, person_log, waiting_for
from nuntius.web import exports, render

STATES: tuple[str, ...] = (*get_args(State), LOGGED, CANCELLED.reason)

_LINKS_NOT_KEPT = {
    rendering.SECRET_LINK: "(a private link)",
    rendering.UNSUBSCRIBE_LINK: "(link)",
    rendering.PREFERENCES_LINK: "(their own link)",
}
_EXPORTED = (
    *("ID", "Accepted", "Client", "Address", "Subject", "Kind", "State", "Reason", "Detail"),
    *("Mailer", "Reference", "Correlation ID"),
)


@route("/emails", get="staff", post="staff")
def emails() -> Response:
    form, state = FilterForm(), _state()
    if not form.validate():
        return render("console/messages/emails.html", form=form, page=None)
    if request.method == "POST":
        return search(form, ".emails")
    counts = email_log.counts(form.scope())
    page = email_log.page(form.scope(), state, request.args.get("cursor"))
    found = email_log.emails_of(page.data)
    return render(
        "console/messages/emails.html",
        form=form,
        page=page,
        waits=waiting_for.of_recipients(page.data),
        counts={name: counts[name] for name in STATES if counts[name] or name == state},
        days_kept=settings.current().product_email_days,
        emails=found,
        person=person_log.find(form.scope(), request.args.get("older")),
        clients=origins.clients_of(found.values()),
    )


@route("/emails.csv", get="staff")
def export_emails() -> Response:
    form, state = FilterForm(), _state()
    if not form.validate():
        raise Invalid(*((name, said[0]) for name, said in form.errors.items()))

    def rows_after(cursor: str | None) -> Page[tuple[object, ...]]:
        page = email_log.page(form.scope(), state, cursor)
        found = email_log.emails_of(page.data)
        names = {id_: client.name for id_, client in origins.clients_of(found.values()).items()}
        rows: list[tuple[object, ...]] = [
            (
                *(email.public_id, email.created_at, names.get(email.organisation_id), to.address),
                *(email.subject, email.kind, to.shown_as, to.reason, to.detail, to.mailer),
                *(email.reference, email.correlation_id),
            )
            for to, email in ((each, found[each.email_id]) for each in page.data)
        ]
        return Page(rows, page.next_cursor)

    return exports.download(traffic.file_name("emails.csv"), _EXPORTED, exports.every(rows_after))


@route("/email/<id:public_id>", get="staff")
def email(public_id: str) -> Response:
    found = traffic.marked(email_log.find(public_id))
    try:
        finished = bodies.words_of([found.id])[found.id].finished()
        words = finished.with_links(_LINKS_NOT_KEPT).text.strip()
    except TooLarge as error:
        words = f"They cannot be shown. {error}"
    origin = origins.origin_of(found)
    return render(
        "console/messages/email.html",
        email=found,
        waits=waiting_for.of_recipients(found.recipients),
        words=words,
        origin=origin,
    )


def _state() -> str | None:
    asked = request.args.get("state") or None
    if asked and asked not in STATES:
        raise Invalid(("state", f"The state must be one of: {', '.join(STATES)}."))
    return asked
