"""Wording for notifications: a client's own, and what a product gives all its clients."""

import json
from typing import Any

from flask import Response, request
from wtforms import SelectField, StringField

from nuntius.blocklist import preference_links
from nuntius.client.checks.notifications import WordsRequest
from nuntius.console.notification_owners import OWNER_PATH, Place, find_place, product_place
from nuntius.console.routing import actor, route
from nuntius.content import fragments
from nuntius.content.sanitising import TooLarge
from nuntius.errors import Invalid
from nuntius.fields import checked
from nuntius.notifications import channels, rendering, templates, topics
from nuntius.notifications.channels import Channel
from nuntius.notifications.templates import ForWhom, Wordings
from nuntius.notifications.topics import Slot
from nuntius.providers.channels.contract import Words
from nuntius.reminders import answer_links
from nuntius.sms.wording.drafts import Draft
from nuntius.web import is_partial, redirect_to, render
from nuntius.web.forms import REQUIRED, Form, WordsField, options

_CLASSES = {"customer": "Customers", "internal": "Staff"}
_FORMATS = {"text": "Plain text", "markdown": "Markdown", "html": "HTML"}
_TYPED_AS_JSON = ("blocks", "components")


class SlotForm(Form):
    event = StringField("Event", REQUIRED, description="As the product names it.")
    channel = SelectField("Channel")
    audience = SelectField("For", choices=options(_CLASSES))
    locale = StringField("Language", description="Such as fr or fr-CA. Empty is the default.")

    def slot(self) -> Slot:
        whom = checked(ForWhom, locale=self.locale.data, **{"class": self.audience.data})
        return whom.slot((self.event.data or "").strip(), self.channel.data)


class WordsForm(Form):
    template = StringField("Approved template", description="Its name at Meta.")
    language = StringField("Template’s language", description="Such as en or en_GB.")
    parameters = WordsField("What fills it", description="One a line, in order, such as {name}.")
    components = WordsField(
        "Header, named values and buttons", description="A JSON list of Meta’s components."
    )
    subject = StringField("Subject")
    body = WordsField("Body", description="Put each value’s name in braces, such as {name}.")
    format = SelectField("Written as", choices=options(_FORMATS))
    blocks = WordsField("Blocks", description="A JSON list, as Slack’s Block Kit Builder gives.")

    @classmethod
    def of(cls, channel: Channel, said: Words) -> "WordsForm":
        lists = {"parameters": "\n".join(said.parameters or [])} | {
            name: json.dumps(part, indent=2, ensure_ascii=False)
            for name in _TYPED_AS_JSON
            if (part := getattr(said, name))
        }
        form = cls(data=rendering.stored(said) | lists)
        for name in [field.name for field in form if field.name not in channel.takes]:
            del form[name]
        return form

    def typed(self) -> WordsRequest:
        given: dict[str, Any] = {name: it for name, it in self.data.items() if it and it.strip()}
        if "parameters" in given:
            given["parameters"] = [line for line in given["parameters"].split("\n") if line.strip()]
        given |= {name: _list_in(name, given[name]) for name in _TYPED_AS_JSON if name in given}
        return checked(WordsRequest, **given)


def _list_in(name: str, typed: str) -> object:
    try:
        found = json.loads(typed)
    except (ValueError, RecursionError):
        raise Invalid((name, "It is not JSON.")) from None
    return found.get(name, found) if isinstance(found, dict) else found


@route(f"{OWNER_PATH}/wording", get="staff", post="admin")
def client_wordings(public_id: str, code: str) -> Response:
    return _list(find_place(public_id, code))


@route("/product/<id:code>/wording", get="staff", post="admin")
def product_wordings(code: str) -> Response:
    return _list(product_place(code))


@route(f"{OWNER_PATH}/wording/<id:event>/<id:channel>", get="staff", post="admin")
def client_wording(public_id: str, code: str, event: str, channel: str) -> Response:
    return _edit(find_place(public_id, code), event, channel)


@route("/product/<id:code>/wording/<id:event>/<id:channel>", get="staff", post="admin")
def product_wording(code: str, event: str, channel: str) -> Response:
    return _edit(product_place(code), event, channel)


@route(f"{OWNER_PATH}/wording/<id:event>/<id:channel>/remove", get="admin", post="admin")
def client_wording_removal(public_id: str, code: str, event: str, channel: str) -> Response:
    return _remove(find_place(public_id, code), event, channel)


@route("/product/<id:code>/wording/<id:event>/<id:channel>/remove", get="admin", post="admin")
def product_wording_removal(code: str, event: str, channel: str) -> Response:
    return _remove(product_place(code), event, channel)


def _slot_asked_for(event: str, channel: str) -> Slot:
    whom = {"class": request.args.get("audience", "customer"), "locale": request.args.get("locale")}
    return checked(ForWhom, **whom).slot(event, channel)


def _in_address(slot: Slot) -> dict[str, Any]:
    return slot._asdict() | {"locale": slot.locale or None}


def _list(place: Place) -> Response:
    form, editor = SlotForm(), place.endpoint("wording")
    form.channel.choices = options({name: each.label for name, each in channels.every().items()})
    if form.validate_on_submit():
        with form.refusals():
            return redirect_to(editor, **place.in_path, **_in_address(form.slot()))
    listed = templates.listed(place.owner)
    return render(
        "console/notifications/wordings.html",
        place=place,
        wordings=[(*each, place.url(editor, **_in_address(each.written.slot))) for each in listed],
        events=sorted({*topics.events(), *(each.written.slot.event for each in listed)}),
        channels=channels.every(),
        classes=_CLASSES,
        form=form,
    )


def _edit(place: Place, event: str, name: str) -> Response:
    slot, channel = _slot_asked_for(event, name), channels.find(name)
    found = Wordings(place.owner, event).find(name, slot.audience, slot.locale)
    form = WordsForm.of(channel, found.words if found else Words())
    listing, previewed = place.endpoint("wordings"), found.words if found else None
    is_own = found and (found.slot, found.source) == (slot, place.owner.source)
    if form.validate_on_submit():
        previewed = None
        with form.refusals():
            previewed = rendering.parse(channel, form.typed())
            if not is_partial() and "preview" not in request.form:
                templates.change(place.owner, slot, form.typed(), actor())
                return redirect_to(listing, "The wording is saved.", **place.in_path)
    return render(
        f"console/notifications/{'_preview' if is_partial() else 'wording'}.html",
        place=place,
        listing=place.url(listing),
        slot=slot,
        channel=channel,
        classes=_CLASSES,
        found=found,
        removal=is_own and place.url(place.endpoint("wording_removal"), **_in_address(slot)),
        preview=previewed and _preview(channel, previewed, event),
        form=form,
    )


def _remove(place: Place, event: str, name: str) -> Response:
    slot, form = _slot_asked_for(event, name), Form()
    if form.validate_on_submit():
        templates.remove(place.owner, slot, actor())
        return redirect_to(place.endpoint("wordings"), "The wording is removed.", **place.in_path)
    return render(
        "console/notifications/remove_wording.html",
        place=place,
        editor=place.url(place.endpoint("wording"), **_in_address(slot)),
        slot=slot,
        words=templates.own(place.owner, slot).words,
        channel=channels.find(name),
        classes=_CLASSES,
        form=form,
    )


def _preview(channel: Channel, said: Words, event: str) -> dict[str, object]:
    """Each token stands for itself, but a link that Nuntius makes is shown at its true length."""
    links = {preference_links.TOKEN: preference_links.example()}
    links |= answer_links.example() if event in topics.events() else {}
    text = said.body
    if channel.name == "email":
        try:
            text = fragments.filled(said.body, said.format, {}, {}).text
        except TooLarge as error:  # older versions let it be stored, and it must open to be mended
            text = str(error)
    needed = [it for it in said.tokens if it != "organisation_name" and it not in links]
    return {"words": said, "text": text, "draft": Draft(text, links), "needed": needed}
