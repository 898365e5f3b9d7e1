"""Form fields for the values that a driver takes. A secret is never put back in a page."""

from collections.abc import Iterable, Mapping
from typing import TypeVar

from wtforms import BooleanField, PasswordField, SelectField, StringField

from nuntius.providers.contract import Field
from nuntius.web import words
from nuntius.web.forms import Form, options

FormT = TypeVar("FormT", bound=Form)

_SPELT = {
    "Api": "API",
    " sid": " SID",
    " url": " URL",
    "Ca ": "CA ",
    " id": " ID",
    "Url": "URL",
    "Source ton": "Source TON",
    "Source npi": "Source NPI",
}


class Credentials:
    def __init__(self, wanted: Iterable[Field], saved: Mapping[str, str]) -> None:
        self.wanted = {f"value_{each.name}": each for each in wanted}
        self.rare = [name for name, each in self.wanted.items() if each.is_rare]
        self._saved = saved

    @property
    def places(self) -> dict[str, str]:
        """Maps each place that a problem may name to its field, for `Form.refusals`."""
        within = ("", "credentials.", "settings.", "account.")
        return {at + each.name: name for name, each in self.wanted.items() for at in within}

    def added_to(self, form: type[FormT]) -> type[FormT]:
        fields = {name: self._field(each) for name, each in self.wanted.items()}
        for name, each in self.wanted.items():
            if each.secret and not each.required and each.name in self._saved:
                fields[f"remove_{name}"] = BooleanField(f"Remove the {_label(each).lower()}")
        return type(form.__name__, (form,), fields)

    def uses_a_rare_one(self, form: Form) -> bool:
        return any(form[name].data or form[name].errors for name in self.rare)

    def typed_in(self, form: Form) -> dict[str, str]:
        """A secret that is left empty stays as it was."""
        typed = {}
        for name, each in self.wanted.items():
            value = form[name].data or ""
            if value or not each.secret or form.data.get(f"remove_{name}"):
                typed[each.name] = value if each.secret else value.strip()
        return typed

    def _field(self, wanted: Field) -> object:
        label, saved = _label(wanted), self._saved.get(wanted.name)
        if wanted.secret:
            hint = "Saved. Leave it empty to keep it." if saved else ""
            return PasswordField(label, description=hint, render_kw={"autocomplete": "off"})
        if wanted.choices:
            listed = options({"": "Default"} | {each: each for each in wanted.choices})
            return SelectField(label, choices=listed, default=saved or "", description=wanted.hint)
        return StringField(
            label, default=saved, description=wanted.hint, render_kw={"spellcheck": "false"}
        )


def _label(wanted: Field) -> str:
    label = words.plain(wanted.name)
    for plain, spelt in _SPELT.items():
        label = label.replace(plain, spelt)
    return label
