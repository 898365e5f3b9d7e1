"""Searches for numbers and addresses. The term reaches the address bar, and so any log, sealed."""

from datetime import date
from typing import Any

from flask import request
from wtforms import DateField, SearchField, SelectField, ValidationError
from wtforms.validators import Length, Optional

from nuntius.console import traffic
from nuntius.errors import Invalid
from nuntius.identity import organisations
from nuntius.reporting.scope import Scope
from nuntius.vault import Unreadable, vault
from nuntius.web.forms import Form, options

_SEALED_AS = "search:"  # so that nothing else that is sealed can be opened by searching for it


def sealed(typed: str | None) -> str | None:
    term = (typed or "").strip()
    return vault().seal(_SEALED_AS + term) if term else None


def term_asked() -> str:
    if not (given := request.args.get("q")):
        return ""
    try:
        opened = vault().open(given)
    except (Unreadable, ValueError):
        opened = ""
    if not opened.startswith(_SEALED_AS):
        raise Invalid(("q", "The search in this address is damaged. Search again."))
    return opened.removeprefix(_SEALED_AS)


class SearchForm(Form):
    term = SearchField("Search", [Length(max=300, message="It is too long to match anything.")])


class _Day(DateField):
    def process_formdata(self, valuelist: list[Any]) -> None:
        try:
            super().process_formdata(valuelist)
        except ValueError:
            raise ValueError("It must be a date, such as 2027-01-15.") from None

    def pre_validate(self, form: Any) -> None:
        if self.data and not date(2000, 1, 1) <= self.data < date(3000, 1, 1):
            raise ValidationError("Check the year.")


class FilterForm(SearchForm):
    """Posted, it leads to an address; opened, it is read from that address."""

    client = SelectField("Client", default="")
    since = _Day("From", [Optional()])
    until = _Day("To", [Optional()])

    def __init__(self) -> None:
        given = request.form
        if request.method != "POST":
            given = request.args.copy()  # type: ignore[assignment]
            given.setlist("term", [term_asked()])
        super().__init__(formdata=given)
        self._ids = {each.public_id: each.id for each in organisations.every()}
        self.client.choices = options({"": "Every client"} | organisations.labels())

    def validate_until(self, field: DateField) -> None:
        if field.data and self.since.data and field.data < self.since.data:
            raise ValidationError("It is before the first day.")

    def scope(self) -> Scope:
        term = (self.term.data or "").strip() or None
        client, days = self._ids.get(self.client.data), (self.since.data, self.until.data)
        return Scope(client, *days, term, is_test=traffic.is_test())

    def query(self) -> dict[str, Any]:
        kept = {name: self[name].data or None for name in ("client", "since", "until")}
        return {"q": sealed(self.term.data), **kept}
