"""Templates, the editor with its preview, and each one's history."""

from dataclasses import dataclass
from typing import Any

from flask import Response, request
from wtforms import BooleanField, HiddenField, SelectField, SelectMultipleField, StringField

from nuntius.console.routing import actor, route
from nuntius.errors import NotFound
from nuntius.fields import LARGEST_COUNT
from nuntius.identity import products
from nuntius.paging import Page
from nuntius.reporting import directory, waiting_sends
from nuntius.sms.wording import template_changes
from nuntius.sms.wording import templates as stored
from nuntius.sms.wording.drafts import Draft
from nuntius.sms.wording.template_changes import TemplateChange
from nuntius.sms.wording.templates import Template
from nuntius.web import is_partial, redirect_to, render
from nuntius.web.forms import REQUIRED, Form, WordsField, options

REMOVED_SHOWN = 20


class WordingForm(Form):
    text = WordsField(
        "Wording",
        REQUIRED,
        description="Put a token in braces where each text differs: Dear {name}.",
    )
    secret_tokens = SelectMultipleField("Secret tokens", name="secret", validate_choice=False)
    company_paid = BooleanField(
        "The company pays",
        description="For sign-in codes. It may use only {code}, {minutes}, {host} and {name}.",
    )


class NewTemplateForm(WordingForm):
    code = StringField(
        "Code", REQUIRED, description="What callers ask for it by, such as fees_due."
    )
    product = SelectField(
        "Belongs to",
        default="",
        description="A product’s own comes before a shared one of that code, and no other sees it.",
    )

    def __init__(self, **given: Any) -> None:
        super().__init__(**given)
        self.product.choices = options({"": "No one product: all share it"} | products.labels())


class EditTemplateForm(WordingForm):
    if_version = HiddenField()  # the latest that the reader knows of

    def __init__(self, *, obj: Template) -> None:
        super().__init__(obj=obj, if_version=obj.version)

    def show(self, earlier: Template) -> None:
        for name in ("text", "secret_tokens", "company_paid"):
            self[name].data = getattr(earlier, name)


@dataclass
class _Editor:
    form: WordingForm
    template: Template | None
    restoring: Template | None = None

    def draft(self) -> Draft:
        return Draft(self.form.text.data or "", _examples())

    def secret(self) -> list[str]:
        """A token that had no box to tick stays as it was, so rewording never exposes a secret."""
        was_secret = self.template.secret_tokens if self.template else []
        offered, ticked = request.form.getlist("offered"), self.form.secret_tokens.data or []
        return [
            token
            for token in self.draft().tokens
            if token in ticked or (token in was_secret and token not in offered)
        ]

    def wants_saving(self) -> bool:
        """The same form is posted for a preview."""
        looking = is_partial() or "preview" in request.form
        return not looking and bool(self.form.validate_on_submit())

    def change(self) -> TemplateChange:
        known: dict[str, object] = {"code": self.template.code} if self.template else {}
        if self.restoring and self.restoring.text == self.form.text.data:
            known["restored_from"] = self.restoring.version
        return self.form.read(TemplateChange, secret_tokens=self.secret(), **known)

    def warning(self, sent_today: Template | None) -> Response | None:
        """The editor with a warning, if the change adds a token that staff have not yet
        confirmed."""
        new_tokens = template_changes.newly_asked(sent_today, self.change()) if sent_today else []
        is_agreed = set(new_tokens) <= set(request.form.get("agreed", "").split(","))
        return None if is_agreed else self.page(new_tokens)

    def page(self, new_tokens: list[str] | None = None) -> Response:
        shown = None if is_partial() else self.template
        return render(
            f"console/templates/{'live' if is_partial() else 'editor'}.html",
            form=self.form,
            template=self.template,
            draft=self.draft(),
            secret=self.secret(),
            new_tokens=new_tokens,
            restoring=self.restoring,
            waiting=waiting_sends.using(shown) if shown else None,
            namesakes=[it for it in stored.with_code(shown.code) if it.own != shown.own]
            if shown
            else [],
        )


def _examples() -> dict[str, str]:
    return {
        name.removeprefix("example."): value
        for name, value in request.form.items()
        if name.startswith("example.")
    }


@route("/templates", get="staff")
def templates() -> Response:
    listed = [(each, Draft(each.text)) for each in stored.every()]
    removed = stored.removed(REMOVED_SHOWN)
    return render("console/templates/list.html", templates=listed, removed=removed)


@route("/templates/new", get="admin", post="admin")
def new_template() -> Response:
    form = NewTemplateForm()
    editor = _Editor(form, None)
    if editor.wants_saving():
        with form.refusals():
            product = products.find(form.product.data) if form.product.data else None
            new = editor.change()
            if product and (warning := editor.warning(_shared_under(new.code))):
                return warning
            added = template_changes.add(new, actor(), product)
            return redirect_to(".templates", f"The template {added.code} is added.")
    return editor.page()


@route("/template/<id:code>", get="staff", post="admin")
def template(code: str) -> Response:
    """With `?restore=`, the form opens on that version, and is saved like any other change."""
    found = _named(code)
    form = EditTemplateForm(obj=found)
    editor = _Editor(form, found, _to_restore(found))
    if editor.restoring and not form.is_submitted():
        form.show(editor.restoring)
    if editor.wants_saving():
        with form.refusals():
            if warning := editor.warning(found if found.in_use else _shared_under(code)):
                return warning
            return _to_after_saving(template_changes.save(editor.change(), actor(), found.product))
    if form.errors:  # they have now been told of any newer version
        form.if_version.data = str(stored.latest(found.product_id, code).version)
    return editor.page()


@route("/template/<id:code>/history", get="staff")
def template_history(code: str) -> Response:
    found = _named(code)
    if "version" in request.args:
        page = Page([stored.at_version(found.product_id, code, _version_in("version"))], None)
    else:
        page = stored.history(found.product_id, code, request.args.get("cursor"))
    return render(
        "console/templates/history.html",
        template=found,
        page=page,
        drafts={each.version: Draft(each.text) for each in page.data},
        names=directory.names_of({each.saved_by for each in page.data if each.saved_by}),
    )


@route("/template/<id:code>/remove", get="admin", post="admin")
def remove_template(code: str) -> Response:
    found, form = _named(code), Form()
    if found.product is None or found.is_removal:
        raise NotFound(f"The product has no template {code} of its own.")
    if form.validate_on_submit():
        with form.refusals():
            template_changes.remove(found.product, code, actor())
            return redirect_to(".templates", f"The template {code} is removed.")
    shared = _shared_under(code)
    return render("console/templates/remove.html", form=form, template=found, shared=shared)


def _named(code: str) -> Template:
    """The shared template, or with `?product=` that product's own."""
    product = request.args.get("product")
    return stored.latest(stored.owner_for(products.find(product) if product else None), code)


def _shared_under(code: str) -> Template | None:
    return next((each for each in stored.with_code(code) if not each.own), None)


def _to_restore(latest: Template) -> Template | None:
    if "restore" not in request.args:
        return None
    return stored.at_version(latest.product_id, latest.code, _version_in("restore"))


def _version_in(name: str) -> int:
    version = request.args.get(name, 0, type=int)
    if not 0 < version <= LARGEST_COUNT:
        raise NotFound("The template has no such version.")
    return version


def _to_after_saving(saved: Template) -> Response:
    notice = f"The template {saved.code} is saved, as version {saved.version}."
    if waiting_sends.using(saved):
        return redirect_to(".template", notice, code=saved.code, product=saved.product_code)
    return redirect_to(".templates", notice)
