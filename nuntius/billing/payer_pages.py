"""The pages of a top-up's payer. The link is all their authority: no sign-in, no CSRF check."""

from zoneinfo import ZoneInfo

from flask import Blueprint, Response, g, request

from nuntius import settings, waiting_room
from nuntius.payments import following, top_ups
from nuntius.payments.records import TopUp
from nuntius.web import error_pages, payment_pages, render, security
from nuntius.web.rendering import go_to

blueprint = Blueprint("payer", __name__, url_prefix="/pay")
error_pages.serve(blueprint)


@blueprint.get("/<id:code>")
def payment(code: str) -> Response:
    top_up = _opened(code)
    if top_up.payment is None:
        security.let_forms_lead_to("https:", "http:")  # its buttons end at the `return_url`
        return render("payer/test.html", top_up=top_up, way_back=top_ups.way_back(top_up))
    return render(
        "payer/payment.html",
        payment=top_up.payment,
        checked=following.ask_on_return(top_up.payment),
        how_to_pay=settings.current().how_to_pay,
        way_back=top_ups.way_back(top_up),
    )


@blueprint.post("/<id:code>")
def settle_test(code: str) -> Response:
    top_up = _opened(code)
    top_ups.settle_test(top_up, is_paid="decline" not in request.form)
    return go_to(top_ups.way_back(top_up) or top_up.page_url)


@blueprint.get("/<id:code>/return")
def come_back(code: str) -> Response:
    """The gateway is asked first, so that the product finds the credit already there."""
    top_up = _opened(code)
    way_back = top_ups.way_back(top_up)
    if way_back and top_up.payment:
        following.ask_on_return(top_up.payment)
    return go_to(way_back or top_up.page_url)


@blueprint.get("/<id:code>/receipt")
def receipt(code: str) -> Response:
    return payment_pages.receipt(_opened(code).payment, "payer/receipt.html")


def _opened(code: str) -> TopUp:
    top_up = top_ups.find_for_payer(code)
    g.zone = ZoneInfo(top_up.organisation.timezone)
    waiting_room.count_against(top_up.organisation.public_id)
    return top_up
