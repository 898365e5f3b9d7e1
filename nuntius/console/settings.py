"""The Service's settings, and where one client differs. The form is built from their model."""

from collections.abc import Mapping
from typing import Any, Literal, get_args, get_origin

from flask import Response
from wtforms import Field, SelectField, StringField
from wtforms.validators import Length

from nuntius import settings as stored
from nuntius.console.clients import SUSPENDED, render_client
from nuntius.console.routing import actor, route
from nuntius.console.setting_words import SEVERAL_LINES, WORDS, Words
from nuntius.database import transaction
from nuntius.errors import Problems
from nuntius.identity import organisations
from nuntius.identity.organisations import Organisation
from nuntius.reporting import directory
from nuntius.settings import PER_CLIENT, Settings
from nuntius.sms.pumping.countries import STOPPED
from nuntius.web import redirect_to, render, words
from nuntius.web.formats import counted
from nuntius.web.forms import Form, WordsField, options

_DECLARED = {str(field.alias): field for field in Settings.model_fields.values()}
_KEYS = [key for key in WORDS | _DECLARED if key in _DECLARED and key != STOPPED]
_CLIENT_KEYS = [key for key in _KEYS if PER_CLIENT in _DECLARED[key].metadata and key != SUSPENDED]
_SHORT = Length(max=800, message="It may be %(max)d characters at most.")


class SettingsForm(Form):
    """Only what the reader changed is saved, so a change to another setting is no conflict."""

    keys: list[str]

    def groups(self) -> dict[str, list[Field]]:
        grouped: dict[str, list[Field]] = {}
        for key in self.keys:
            grouped.setdefault(_words(key).group, []).append(self[key])
        return grouped

    def stale_fields(self) -> list[Field]:
        return [each for each in super().stale_fields() if self.shown.is_retyped(each)]

    def changes(self) -> dict[str, str]:
        retyped = (each for each in self if each.raw_data and self.shown.is_retyped(each))
        return {each.name: each.data.strip() for each in retyped}


@route("/settings", get="staff", post="admin")
def settings() -> Response:
    shown = {key: _typed(key, value) for key, value in stored.listing().items()}
    form = _form(_KEYS, shown, inherited=None)
    if form.validate_on_submit():
        with form.refusals():
            return redirect_to(".settings", _save(form.changes(), None))
    return render("console/settings.html", form=form)


@route("/client/<id:public_id>/settings", get="staff", post="admin")
def client_settings(public_id: str) -> Response:
    client = organisations.find(public_id)
    differing = directory.own_settings(client)
    own = {key: _typed(key, value) or "none" for key, value in differing.items()}
    form = _form(_CLIENT_KEYS, own, inherited=stored.listing())
    if form.validate_on_submit():
        with form.refusals():
            done = _save(form.changes(), client)
            return redirect_to(".client_settings", done, public_id=public_id)
    return render_client("settings.html", client, form=form)


@transaction()
def _save(changes: Mapping[str, str], client: Organisation | None) -> str:
    """Save all changes or none.

    An emptied field goes back to the Service's value or the default.
    """
    problems = Problems()
    for key, typed in changes.items():
        with problems:
            if typed:
                stored.change(key, typed, client, actor())
            else:
                stored.reset(key, client, actor())
    problems.refuse_any()
    return f"Saved {counted(len(changes), 'change')}." if changes else "Nothing had changed."


def _form(
    keys: list[str], shown: Mapping[str, str], inherited: Mapping[str, Any] | None
) -> SettingsForm:
    members: dict[str, object] = {"keys": keys}
    for key in keys:
        members[key] = _field(key, shown.get(key, ""), inherited)
    form: SettingsForm = type("SettingsForm", (SettingsForm,), members)()
    return form


def _field(key: str, shown: str, inherited: Mapping[str, Any] | None) -> Field:
    said, choices = _words(key), _choices(key)
    when_empty = _typed(key, _DECLARED[key].default if inherited is None else inherited[key])
    when_empty = choices.get(when_empty) or when_empty or said.when_empty
    if inherited is not None:
        when_empty = f"As the Service: {when_empty}"
        choices = choices and {"": when_empty, **choices}
    if choices:
        return SelectField(
            said.label,
            description=said.hint,
            default=shown,
            choices=options(choices),
            validate_choice=False,
        )
    kind = WordsField if key in SEVERAL_LINES else StringField
    hints = {"placeholder": when_empty}
    return kind(said.label, [_SHORT], description=said.hint, default=shown, render_kw=hints)


def _choices(key: str) -> dict[str, str]:
    kind = _DECLARED[key].annotation
    if kind is bool:
        return {"true": "Yes", "false": "No"}
    listed = get_args(kind) if get_origin(kind) is Literal else ()
    return {each: words.plain(each) for each in listed}


def _words(key: str) -> Words:
    return WORDS.get(key) or Words("Other", key)


def _typed(key: str, value: object) -> str:
    """A value written as `nuntius setting set` takes it."""
    if isinstance(value, list | tuple):
        # Where a list may be left out, as the countries may, an empty one means something else.
        return ", ".join(value) or ("[]" if _DECLARED[key].default is None else "")
    if isinstance(value, bool):
        return str(value).lower()
    return "" if value is None else str(value)
