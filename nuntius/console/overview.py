"""The first page: what needs a person, and then how sending has gone."""

from flask import Response

from nuntius.console.routing import route
from nuntius.reporting import activity, alerts, bulk_log, channels, origins, troubles
from nuntius.web import is_partial, render

BULK_SENDS_SHOWN = 5


@route("/", get="staff")
def overview() -> Response:
    month, under_way = activity.Activity(), bulk_log.unfinished(BULK_SENDS_SHOWN)
    found = channels.every(month.counts)
    is_busy = channels.texts_due() > 0 or any(map(bulk_log.is_worth_watching, under_way))
    return render(
        "console/_overview.html" if is_partial() else "console/overview.html",
        troubles=troubles.current(found),
        nobody_is_told=alerts.why_not(),
        steps=activity.first_steps(),
        month=month,
        under_way=under_way,
        clients=origins.clients_of(under_way),
        progress=bulk_log.progress_of(under_way),
        watching=is_busy and channels.can_move(found),
    )
