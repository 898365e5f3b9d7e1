"""Trying a notification's failed deliveries again."""

from flask import Response

from nuntius.console import traffic
from nuntius.console.routing import actor, route
from nuntius.notifications import reading, retrying
from nuntius.web import redirect_to, render
from nuntius.web.formats import counted
from nuntius.web.forms import Form


@route("/notification/<id:public_id>/retry", get="admin", post="admin")
def retry_notification(public_id: str) -> Response:
    found, form = traffic.marked(reading.find_for_staff(public_id)), Form()
    if form.validate_on_submit():
        with form.refusals():
            retried = counted(retrying.retry_failed(found, actor()), "delivery", "deliveries")
            return redirect_to(".notification", f"Trying {retried} again.", public_id=public_id)
    return render(
        "console/notifications/retry.html",
        notification=found,
        client=found.owner.organisation,
        retry=retrying.foresee(found),
        form=form,
    )
