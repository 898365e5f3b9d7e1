"""A client's rules: which events go on which channels, and how long before reminders go."""

import re

from flask import Response, request
from wtforms import BooleanField, SelectField, StringField

from nuntius.console.notification_owners import OWNER_PATH, find_place
from nuntius.console.routing import actor, route
from nuntius.fields import checked
from nuntius.notifications import channels, rules, topics
from nuntius.notifications.rules import RuleChange
from nuntius.web import redirect_to, render
from nuntius.web.formats import counted
from nuntius.web.forms import REQUIRED, Form, options

_THOUSANDS = re.compile(r"(?<![0-9,])([0-9]{1,3}),([0-9]{3})(?![0-9,])")
_UNITS = (("day", 1440), ("hour", 60), ("minute", 1))


class RuleForm(Form):
    event = StringField("Event", REQUIRED, description="As the product names it.")
    channel = SelectField("Channel")
    enabled = BooleanField("Send this event on this channel")
    offsets = StringField(
        "Reminder offsets",
        description="Minutes before the start, such as 4320, 60 for three days and one hour.",
    )


@route(f"{OWNER_PATH}/rules", get="staff", post="admin")
def notification_rules(public_id: str, code: str) -> Response:
    place = find_place(public_id, code)
    recorded, asked = rules.every(place.owner), request.args.get("rule")
    chosen = next((each for each in recorded if f"{each.event}:{each.channel}" == asked), None)
    form = RuleForm(
        event=chosen and chosen.event,
        channel=chosen and chosen.channel,
        enabled=chosen is None or chosen.enabled,
        offsets=chosen and " ".join(map(str, chosen.offsets)),
    )
    form.channel.choices = options({name: each.label for name, each in channels.every().items()})
    if form.validate_on_submit():
        with form.refusals():
            typed = form.offsets.data or ""
            offsets = _THOUSANDS.sub(r"\1\2", typed).replace(",", " ").split()
            wanted = checked(RuleChange, enabled=form.enabled.data, offsets=offsets)
            event = (form.event.data or "").strip()
            rules.change(place.owner, event, form.channel.data, wanted, actor())
            return redirect_to(".notification_rules", "The rule is saved.", **place.in_path)
    return render(
        "console/notifications/rules.html",
        place=place,
        rules=recorded,
        chosen=chosen,
        channels=channels.every(),
        events=sorted({*topics.events(), *(each.event for each in recorded)}),
        in_words=in_words,
        form=form,
    )


def in_words(minutes: int) -> str:
    parts = []
    for unit, size in _UNITS:
        count, minutes = divmod(minutes, size)
        parts += [counted(count, unit)] if count else []
    return " ".join(parts)
