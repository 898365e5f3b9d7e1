"""What the pages of routes, prices and costs share."""

from flask import Response, flash, request, url_for
from wtforms import SelectField, StringField

from nuntius.console.routing import blueprint
from nuntius.content import destinations
from nuntius.errors import NotFound
from nuntius.identity import organisations
from nuntius.identity.names import folded
from nuntius.identity.organisations import Organisation
from nuntius.web.forms import REQUIRED, options
from nuntius.web.rendering import go_to


def destination_field() -> StringField:
    return StringField(
        "Destination",
        REQUIRED,
        description="A prefix such as +23324, a country such as NG or Nigeria, or “any”.",
        render_kw={"autocomplete": "off", "spellcheck": "false"},
    )


def client_field(without_one: str) -> SelectField:
    """It starts at the client that the address names."""
    return SelectField(
        "Client",
        choices=lambda: options({"": without_one} | organisations.labels()),
        default=lambda: request.args.get("client", ""),
    )


def client_with(public_id: str | None) -> Organisation | None:
    return organisations.find(public_id) if public_id else None


def destination_in(address: str) -> str:
    try:
        return destinations.read(address)
    except ValueError:
        raise NotFound("There is no such destination.") from None


class Search:
    """Every word must be somewhere in a row."""

    def __init__(self) -> None:
        self.typed = request.args.get("search", "").strip()
        try:  # as it would be read in a form, so that 00233 24 finds +23324
            self._destination = destinations.read(self.typed)
        except ValueError:
            self._destination = ""
        self._words = folded(self.typed[:200]).split()

    def finds(self, destination: str, client: Organisation | None, *more: str) -> bool:
        if not self._words:
            return True
        if self._destination:
            is_under = destinations.is_prefix(destination) and destination.startswith(
                self._destination
            )
            if is_under or destination == self._destination:
                return True
        row = folded(
            " ".join((destinations.in_words(destination), client.name if client else "", *more))
        )
        return all(word in row for word in self._words)


@blueprint.app_template_global()
def list_for(client: Organisation | None, otherwise: str) -> str:
    """A client's own routes and prices are listed on its page."""
    if client:
        return url_for(".client_routes_and_prices", public_id=client.public_id)
    return url_for(otherwise)


def back_to_list(client: Organisation | None, otherwise: str, done: str) -> Response:
    flash(done, "good")
    return go_to(list_for(client, otherwise))
