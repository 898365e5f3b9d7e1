"""A server's webhooks: adding one, its events, switching it off and on, and removing it."""

from typing import get_args

from flask import Response, request, url_for
from wtforms import SelectMultipleField, URLField

from nuntius.console.routing import actor, route
from nuntius.identity import servers
from nuntius.web import once, redirect_to, render
from nuntius.web.forms import REQUIRED, Form, options
from nuntius.webhooks import attempts, endpoints
from nuntius.webhooks.endpoints import EventType, NewEndpoint


class WebhookForm(Form):
    url = URLField("Address", REQUIRED, description="Such as https://school.example.com/events.")
    events = SelectMultipleField(
        "Events", REQUIRED, choices=options({each: each for each in get_args(EventType)})
    )


@route("/server/<id:public_id>/webhooks/new", get="admin", post="admin")
def new_webhook(public_id: str) -> Response:
    server, form = servers.find(public_id), WebhookForm()
    if form.validate_on_submit():
        with form.refusals():
            added, secret = endpoints.add(server.id, form.read(NewEndpoint), actor())
            return once.render_result(
                "console/webhooks/secret.html",
                repeats_go_to=url_for(".webhook", public_id=added.public_id),
                endpoint=added,
                secret=secret,
            )
    return render("console/webhooks/new.html", server=server, form=form)


@route("/webhook/<id:public_id>", get="staff")
def webhook(public_id: str) -> Response:
    endpoint = endpoints.find_for_staff(public_id)
    page = attempts.deliveries_to(endpoint, request.args.get("cursor"))
    made = attempts.made_for(page.data)
    return render("console/webhooks/webhook.html", endpoint=endpoint, page=page, attempts=made)


@route("/webhook/<id:public_id>/off", get="admin", post="admin")
def switch_webhook_off(public_id: str) -> Response:
    endpoint = endpoints.find_for_staff(public_id)
    if request.method != "POST":
        return render("console/webhooks/switch_off.html", endpoint=endpoint)
    endpoints.switch_off(endpoint, actor())
    return redirect_to(".webhook", "The webhook is switched off.", public_id=public_id)


@route("/webhook/<id:public_id>/on", post="admin")
def switch_webhook_on(public_id: str) -> Response:
    endpoints.switch_on(endpoints.find_for_staff(public_id), actor())
    return redirect_to(".webhook", "The webhook is switched on.", public_id=public_id)


@route("/webhook/<id:public_id>/remove", get="admin", post="admin")
def remove_webhook(public_id: str) -> Response:
    endpoint = endpoints.find_for_staff(public_id)
    if request.method != "POST":
        return render("console/webhooks/remove.html", endpoint=endpoint)
    endpoints.remove(endpoint, actor())
    return redirect_to(
        ".server", "The webhook is removed.", public_id=endpoint.server.live.public_id
    )


@route("/webhook/<id:public_id>/replay/<id:event>", post="admin")
def replay_event(public_id: str, event: str) -> Response:
    attempts.replay(event, actor())
    return redirect_to(".webhook", "The event will be sent again now.", public_id=public_id)
