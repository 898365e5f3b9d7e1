"""Whether an appointment's event goes on all of its channels, or on the first that succeeds."""

from flask import Response, request
from wtforms import SelectField, StringField

from nuntius.console.notification_owners import OWNER_PATH, Place, find_place, product_place
from nuntius.console.routing import actor, route
from nuntius.fields import checked
from nuntius.notifications import channels, fallback_rules
from nuntius.notifications.fallback_rules import FallbackChange, FallbackRule
from nuntius.web import redirect_to, render
from nuntius.web.forms import Form, options

_MODES = {"all": "All of its channels", "first": "The first channel that succeeds"}
_PLACES = ("order", "second", "third", "fourth")  # a fifth channel comes last without being named


class FallbackForm(Form):
    mode = SelectField("It goes on", choices=options(_MODES))
    order = SelectField("First", default="")
    second = SelectField("Second", default="")
    third = SelectField("Third", default="")
    fourth = SelectField("Fourth", default="")
    fallback_after = StringField(
        "Minutes to wait for a report",
        description="The next channel also begins if a text or WhatsApp message has not been"
        " reported delivered by then.",
    )

    @classmethod
    def of(cls, rule: FallbackRule) -> "FallbackForm":
        form = cls(
            data=rule._asdict() | {"order": ""} | dict(zip(_PLACES, rule.order, strict=False))
        )
        labels = {"": "–"} | {name: each.label for name, each in channels.every().items()}
        for place in _PLACES:
            form[place].choices = options(labels)
        return form

    def wanted(self) -> FallbackChange:
        minutes = (self.fallback_after.data or "").strip() if self.mode.data == "first" else ""
        order = [self[place].data for place in _PLACES if self[place].data]
        return checked(
            FallbackChange, mode=self.mode.data, order=order, fallback_after=minutes or None
        )


@route(f"{OWNER_PATH}/fallback/<id:event>", get="admin", post="admin")
def client_fallback(public_id: str, code: str, event: str) -> Response:
    return _edit(find_place(public_id, code), event)


@route("/product/<id:code>/fallback/<id:event>", get="admin", post="admin")
def product_fallback(code: str, event: str) -> Response:
    return _edit(product_place(code), event)


def _edit(place: Place, event: str) -> Response:
    rule, listing = fallback_rules.find(place.owner, event), place.endpoint("rules")
    form, is_own = FallbackForm.of(rule), rule.source == place.owner.source
    if form.validate_on_submit():
        with form.refusals():
            if "remove" not in request.form:
                fallback_rules.change(place.owner, event, form.wanted(), actor())
                return redirect_to(listing, "The fallback rule is saved.", **place.in_path)
            if is_own:  # a second press finds nothing to remove
                fallback_rules.remove(place.owner, event, actor())
            return redirect_to(listing, "The fallback rule is removed.", **place.in_path)
    return render(
        "console/notifications/fallback.html",
        place=place,
        rule=rule,
        is_own=is_own,
        form=form,
        listing=place.url(listing),
    )
