"""The page at the foot of an announcement by e-mail."""

from flask import Response, request

from nuntius.mail import unsubscribing
from nuntius.mail.unsubscribing import Reader
from nuntius.unsubscribe import pages

blueprint = pages.blueprint("unsubscribe", "/unsubscribe")


@blueprint.get("/<path:token>")
def ask(token: str) -> Response:
    """Changes nothing, because link scanners fetch it unasked."""
    return _page(_admitted(token), asks=True)


@blueprint.post("/<path:token>")
def act(token: str) -> Response:
    """Both buttons, and RFC 8058's one-click request, which must never get a redirect."""
    reader = _admitted(token)
    if "resubscribe" in request.form:
        unsubscribing.resubscribe(reader)
        return _page(reader, resubscribed=True)
    unsubscribing.unsubscribe(reader)
    return _page(reader)


def _admitted(token: str) -> Reader:
    reader = unsubscribing.reader_of(token)
    pages.admit(reader.address, unsubscribing.locale_of(reader))
    return reader


def _page(reader: Reader, *, asks: bool = False, resubscribed: bool = False) -> Response:
    state = "resubscribed" if resubscribed else "subscribed"
    causes = unsubscribing.opt_out_causes(reader)
    return pages.show(
        "email",
        organisation=reader.organisation.name,
        address=reader.address,
        state="unsubscribed" if "unsubscribed" in causes else state,
        asks=asks,
        blocked=unsubscribing.is_blocked(reader),
        stopped_by_product="by_product" in causes,
    )
