"""Which events go on which channels, and when reminders go: for a client, or for a product."""

from flask import Response
from wtforms import BooleanField, SelectField, StringField

from nuntius.console.notification_owners import OWNER_PATH, Place, find_place, product_place
from nuntius.console.routing import actor, route
from nuntius.fields import checked
from nuntius.notifications import channels, fallback_rules, offsets, rules, topics
from nuntius.notifications.rules import Rule, RuleChange
from nuntius.web import redirect_to, render
from nuntius.web.formats import counted
from nuntius.web.forms import REQUIRED, Form, options

_ONE = "rule/<id:event>/<id:channel>"
_UNITS = (("day", 1440), ("hour", 60), ("minute", 1))


class RuleForm(Form):
    enabled = BooleanField("Send this event on this channel")
    offsets = StringField(
        "Reminder offsets",
        description="Minutes before the start, such as 4320, 60 for three days and one hour.",
    )

    def wanted(self) -> RuleChange:
        typed = self.data.get("offsets") or ""
        return checked(RuleChange, enabled=self.enabled.data, offsets=offsets.split(typed))


class NewRuleForm(RuleForm):
    event = StringField("Event", REQUIRED, description="As the product names it.")
    channel = SelectField("Channel")


@route(f"{OWNER_PATH}/rules", get="staff", post="admin")
def client_rules(public_id: str, code: str) -> Response:
    return _list(find_place(public_id, code))


@route("/product/<id:code>/rules", get="staff", post="admin")
def product_rules(code: str) -> Response:
    return _list(product_place(code))


@route(f"{OWNER_PATH}/{_ONE}", get="admin", post="admin")
def client_rule(public_id: str, code: str, event: str, channel: str) -> Response:
    return _edit(find_place(public_id, code), event, channel)


@route(f"/product/<id:code>/{_ONE}", get="admin", post="admin")
def product_rule(code: str, event: str, channel: str) -> Response:
    return _edit(product_place(code), event, channel)


@route(f"{OWNER_PATH}/{_ONE}/remove", get="admin", post="admin")
def client_rule_removal(public_id: str, code: str, event: str, channel: str) -> Response:
    return _remove(find_place(public_id, code), event, channel)


@route(f"/product/<id:code>/{_ONE}/remove", get="admin", post="admin")
def product_rule_removal(code: str, event: str, channel: str) -> Response:
    return _remove(product_place(code), event, channel)


def _list(place: Place) -> Response:
    form = NewRuleForm(enabled=True)
    form.channel.choices = options({name: each.label for name, each in channels.every().items()})
    if form.validate_on_submit():
        with form.refusals():
            event = (form.event.data or "").strip()
            rules.add(place.owner, event, form.channel.data, form.wanted(), actor())
            return _back_to_the_list(place, "The rule is added.")
    in_force = rules.every(place.owner)
    untimed = [event for event in topics.events() if event not in topics.timed_events()]
    return _page(
        "rules",
        place,
        form,
        rules=in_force,
        fallbacks=fallback_rules.every(place.owner),
        events=sorted({*topics.events(), *(each.event for each in in_force)}),
        goes_on={event: rules.channels_for(place.owner, event) for event in untimed},
    )


def _edit(place: Place, event: str, channel: str) -> Response:
    rule = rules.find(place.owner, event, channels.find(channel).name)
    form = RuleForm(enabled=rule.enabled, offsets=", ".join(map(str, rule.offsets)))
    if not rule.takes_offsets:
        del form["offsets"]
    if form.validate_on_submit():
        with form.refusals():
            rules.change(place.owner, event, channel, form.wanted(), actor())
            return _back_to_the_list(place, "The rule is saved.")
    return _page("rule", place, form, rule=rule)


def _remove(place: Place, event: str, channel: str) -> Response:
    rule, form = rules.own(place.owner, event, channel), Form()
    if form.validate_on_submit():
        rules.remove(place.owner, event, channel, actor())
        return _back_to_the_list(place, "The rule is removed.")
    return _page("remove_rule", place, form, rule=rule, default=_default_behind(place, rule))


def _default_behind(place: Place, rule: Rule) -> Rule | None:
    if place.client and place.product:
        return rules.of_event(Place(None, place.product).owner, rule.event).get(rule.channel)
    return None


def _back_to_the_list(place: Place, notice: str) -> Response:
    return redirect_to(place.endpoint("rules"), notice, **place.in_path)


def _page(name: str, place: Place, form: Form, **shown: object) -> Response:
    return render(
        f"console/notifications/{name}.html",
        place=place,
        form=form,
        listing=place.url(place.endpoint("rules")),
        channels=channels.every(),
        in_words=in_words,
        **shown,
    )


def in_words(minutes: int) -> str:
    parts = []
    for unit, size in _UNITS:
        count, minutes = divmod(minutes, size)
        parts += [counted(count, unit)] if count else []
    return " ".join(parts)
