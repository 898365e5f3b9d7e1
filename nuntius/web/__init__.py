"""What all web pages share: the look, forms, sessions, error pages and exports."""

from flask import Flask, g

from nuntius.content import destinations, money, numbers
from nuntius.identity import organisations
from nuntius.identity.organisations import Organisation
from nuntius.web import charts, formats, once, readers, security, words
from nuntius.web.rendering import address_with, is_partial, redirect_to, render

__all__ = ["is_partial", "redirect_to", "register", "render"]


def register(app: Flask) -> None:
    """Safe to call more than once."""
    if "htmx" in app.extensions:
        return
    security.register(app)
    readers.register(app)
    app.jinja_env.filters.update(formats.FILTERS | words.FILTERS)
    app.jinja_env.filters.update(money=money.written, money_for_each=money.for_each)
    app.jinja_env.filters.update(destination=destinations.in_words, country=numbers.country_name)
    app.jinja_env.filters.update(label=_label_of)
    app.jinja_env.globals.update(
        address_with=address_with,
        day_chart=charts.day_chart,
        shares=charts.shares,
        submission_token=once.new_token,
    )


def _label_of(client: Organisation) -> str:
    """For staff: a client's name, with the end of its ID if another has that name too."""
    if "client_labels" not in g:
        g.client_labels = organisations.labels()
    return str(g.client_labels[client.public_id])
