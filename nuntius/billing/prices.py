"""What a text to each destination costs this organisation."""

from flask import Response, request

from nuntius import settings
from nuntius.billing.routing import organisation, route
from nuntius.paging import page_among
from nuntius.sms.destinations import prices as price_list
from nuntius.web import render


@route("/prices", get="member")
def prices() -> Response:
    entries = list(price_list.current(organisation()).entries().items())
    return render(
        "billing/prices.html",
        page=page_among(entries, request.args.get("cursor")),
        has_several=len(entries) > 1,
        is_charged=settings.current(organisation().id).charge_texts,
    )
