"""Each client's notifications: the way in, the delivery log, and one notification."""

from flask import Response, request

from nuntius.console import searching, traffic
from nuntius.console.notification_owners import OWNER_PATH, Place, find_place
from nuntius.console.notification_rules import in_words
from nuntius.console.routing import blueprint, route
from nuntius.console.searching import SearchForm
from nuntius.identity import products
from nuntius.notifications import attachments, channels, owners, people, reading, retrying, waiting
from nuntius.notifications.chains import REPORTING
from nuntius.reporting import origins, person_log, waiting_for
from nuntius.reporting.scope import Scope
from nuntius.web import redirect_to, render


@route("/notifications", get="staff")
def notifications() -> Response:
    places = [Place(*each) for each in owners.every()]
    return render(
        "console/notifications/list.html",
        places=places,
        latest=reading.latest_of_each(),
        products=products.every(),
    )


@route(OWNER_PATH, get="staff", post="staff")
def notification_log(public_id: str, code: str) -> Response:
    place, state = find_place(public_id, code), _state_asked_for()
    owner, term = place.owner, searching.term_asked()
    form = SearchForm(term=term)
    if form.validate_on_submit():
        return redirect_to(".notification_log", **place.in_path, q=searching.sealed(form.term.data))
    page = reading.page_for_staff(owner, request.args.get("cursor"), term, state)
    scope, older = (
        Scope(owner.live.organisation_id, term=term, is_test=owner.is_test),
        request.args.get("older"),
    )
    return render(
        "console/notifications/log.html",
        place=place,
        page=page,
        counts=reading.shown_counts([each.id for each in page.data]),
        made_up_for=reading.made_up_for(page.data),
        person=person_log.find(scope, older, product_id=owner.product_id, state=state),
        form=form,
        state=state,
    )


@route("/notification/<id:public_id>", get="staff")
def notification(public_id: str) -> Response:
    found, state = traffic.marked(reading.find_for_staff(public_id)), _state_asked_for()
    page = reading.shown_deliveries(found, request.args.get("cursor"), state)
    origin = origins.origin_of(found)
    held = waiting.leaves_at(found, page.data)
    own_ids = [each.recipient.own_id for each in page.data if each.recipient.own_id]
    return render(
        "console/notifications/notification.html",
        notification=found,
        place=Place(origin.client, origin.product),
        server=origin.server,
        counts=reading.shown_counts([found.id])[found.id],
        made_up_for=reading.made_up_for([found])[found.id],
        patience=in_words(found.fallback_after or 0),
        reporting=REPORTING,
        last_leaves_at=waiting.last_leaves_at(found),
        leaves_at=held,
        waits=waiting_for.of_deliveries(found, page.data, held),
        page=page,
        attached=attachments.shown_with(found.id, page.data),
        kept=people.names_and_locales(found.owner, own_ids),
        state=state,
        retry=retrying.foresee(found),
    )


@route("/delivery/<int(max=1000000000000):delivery_id>", get="staff")
def notification_of_delivery(delivery_id: int) -> Response:
    """Redirect from a text or an e-mail to the notification that it is part of."""
    return redirect_to(".notification", public_id=reading.having(delivery_id).public_id)


def _state_asked_for() -> str | None:
    return next((each for each in reading.SHOWN_STATES if each == request.args.get("state")), None)


@blueprint.app_template_global()
def channel_label(name: str) -> str:
    """A channel's label, or its bare name if its package has been removed."""
    return channel.label if (channel := channels.every().get(name)) else name
