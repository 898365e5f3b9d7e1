"""Forms. They read what was typed; the rules stay in the functions that the commands call too.

form = ProductForm()
if form.validate_on_submit():
    with form.refusals():
        products.add(form.read(NewProduct), actor())
        return redirect_to(".products", "The product is added.")
return render("console/new_product.html", form=form)
"""

import re
import textwrap
from collections.abc import Mapping
from functools import cache, cached_property
from typing import Any
from zoneinfo import available_timezones

from flask import request
from flask_wtf import FlaskForm
from wtforms import Field, PasswordField, SelectChoice, StringField, TextAreaField
from wtforms.validators import InputRequired

from nuntius.errors import Conflict, Invalid, Refusal, TooMany, Unauthenticated
from nuntius.fields import InputT, checked, whole_number
from nuntius.identity import passwords
from nuntius.web.shown_values import ShownValues, in_words

REQUIRED = [InputRequired("Fill this in.")]


class Form(FlaskForm):  # type: ignore[misc]
    class Meta:
        csrf = False  # the route's guard checks every POST, with a form or without

    status = 422  # of the page, if the form is refused
    headers: Mapping[str, str] = {}  # of the page, if the form is refused

    @cached_property
    def shown(self) -> ShownValues:
        return ShownValues(list(self), request.form.get("shown", ""))

    def stale_fields(self) -> list[Field]:
        """Fields whose stored value has changed since the form was shown, and differs from the
        post."""
        changed = self.shown.changed_since()
        return [each for each in changed if in_words(each.data) != in_words(each.object_data)]

    def validate(self, extra_validators: Any = None) -> bool:
        super().validate(extra_validators)
        for field in self.stale_fields():
            field.errors = [*field.errors, _changed_meanwhile(field)]
        self.shown.bring_up_to_date()
        for field in self:
            if any(isinstance(each, str) and "\x00" in each for each in field.raw_data or ()):
                field.errors = ["It holds a NUL character, which cannot be stored or sent."]
        return not self.errors

    def read(self, model: type[InputT], /, **more: object) -> InputT:
        """The fields that the model names, checked by it. An empty one is None."""
        typed = {
            name: None if value == "" else value
            for name, value in self.data.items()
            if name in model.model_fields
        }
        return checked(model, **typed | more)

    def refusals(self, places: Mapping[str, str] | None = None) -> "_Refusals":
        """A `with` block whose refusal becomes errors. `places` maps a place to a field's name."""
        return _Refusals(self, places or {})

    def refuse(self, name: str | None, sentence: str) -> None:
        if name in self:
            self[name].errors = [*self[name].errors, sentence]
        else:
            self.form_errors.append(sentence)


def _changed_meanwhile(field: Field) -> str:
    now = textwrap.shorten(in_words(field.object_data), 300, placeholder="…")
    became = f"changed to “{now}”" if now else "cleared"
    return f"It was {became} after you opened this page, so nothing is saved. Check, and try again."


def password_again(why: str = "") -> PasswordField:
    """A field for `passwords.confirm`."""
    hints = {"autocomplete": "current-password"}
    return PasswordField("Your password", REQUIRED, description=why, render_kw=hints)


def new_password() -> PasswordField:
    hint = f"At least {passwords.SHORTEST} characters. A few unrelated words work well."
    hints = {"autocomplete": "new-password"}
    return PasswordField("New password", REQUIRED, description=hint, render_kw=hints)


class _Refusals:
    def __init__(self, form: Form, places: Mapping[str, str]) -> None:
        self._form, self._places = form, places

    def __enter__(self) -> None:
        pass

    def __exit__(self, _: object, error: BaseException | None, __: object) -> bool:
        if not isinstance(error, Invalid | Conflict | TooMany | Unauthenticated):
            return False
        self._show(error)
        return True

    def _show(self, error: Refusal) -> None:
        if isinstance(error, TooMany):
            self._form.status, self._form.headers = 429, error.headers
        if not isinstance(error, Invalid):
            self._form.refuse(None, str(error))
            return
        for place, sentence in error.problems:
            self._form.refuse(self._field_at(place), _for_people(sentence))

    def _field_at(self, place: str) -> str | None:
        """A problem at `hosts.2` belongs to the field `hosts`."""
        while place:
            if (name := self._places.get(place, place)) in self._form:
                return name
            place = place.rpartition(".")[0]
        return None


def _for_people(sentence: str) -> str:
    """The models' stock sentences are written for programmers."""
    if sentence.startswith("Input should be a valid integer"):
        return "It must be a whole number, in digits alone."
    return re.sub("^(Input|String) should", "It must", sentence)


class WordsField(TextAreaField):
    """A browser sends each new line as two characters, and a text would be charged for both."""

    def process_formdata(self, valuelist: list[Any]) -> None:
        self.data = valuelist[0].replace("\r\n", "\n") if valuelist else ""


class NumberField(StringField):
    """A whole number as people write it, such as 1,000. Empty is None."""

    data: Any

    def process_formdata(self, valuelist: list[Any]) -> None:
        self.data = None
        if typed := "".join(valuelist[:1]).strip():
            self.data = whole_number(typed)

    def _value(self) -> str:
        if self.raw_data:
            return str(self.raw_data[0])
        return "" if self.data is None else str(self.data)


def options(labels: Mapping[str, str]) -> list[SelectChoice]:
    return [SelectChoice(value, label) for value, label in labels.items()]


@cache
def time_zones() -> list[SelectChoice]:
    return options({name: name.replace("_", " ") for name in sorted(available_timezones())})
