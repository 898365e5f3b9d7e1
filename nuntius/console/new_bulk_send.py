"""From a list and some wording, through a preview, to a bulk send."""

from datetime import datetime
from typing import Any

from flask import Response, request
from flask_wtf.file import FileField
from wtforms import (
    BooleanField,
    DateTimeLocalField,
    HiddenField,
    RadioField,
    SelectField,
    StringField,
    TextAreaField,
)
from wtforms.validators import InputRequired, Optional

from nuntius import clock
from nuntius.client.checks.fields import MOST_RECIPIENTS
from nuntius.client.checks.texts import WordingRequest
from nuntius.console.routing import actor, route
from nuntius.content import sheets
from nuntius.content.sheets import BadSheet, Sheet
from nuntius.errors import Conflict, Invalid, NotFound
from nuntius.fields import checked
from nuntius.reporting import origins
from nuntius.sms.bulk import uploads
from nuntius.sms.bulk.previews import Choices, Preview
from nuntius.sms.bulk.uploads import Upload
from nuntius.sms.wording import templates
from nuntius.sms.wording.composing import ByStaff
from nuntius.sms.wording.templates import Template
from nuntius.web import exports, is_partial, readers, redirect_to, render
from nuntius.web.forms import REQUIRED, Form, WordsField, options

ROWS_SHOWN = 10
LEFT_OUT_SHOWN = 100
# Room for a file that is too large to be told so beside the form, with all that was typed.
MOST_BYTES_POSTED = 4 * sheets.MOST_BYTES


class ListForm(Form):
    payer = SelectField(
        "Client",
        [InputRequired("Choose a client.")],
        description="A product’s allowance pays first, and then the client’s credit.",
    )
    template = SelectField("Template", default="")
    title = StringField("Title", description="A label for the log, needed with your own text.")
    text = WordsField("Text", description="Write {Pupil} to fill in the column headed “Pupil”.")
    kind = RadioField(
        "Kind",
        choices=options({"announcement": "An announcement", "transactional": "Personal business"}),
        default="announcement",
    )
    urgent = BooleanField("Urgent", description="It goes at once, even in quiet hours.")
    file = FileField(
        "File",
        description=(
            f"CSV or XLSX, up to {sheets.MOST_BYTES >> 20} MB and {MOST_RECIPIENTS:,} rows."
        ),
    )
    pasted = TextAreaField("Or paste rows", description="Copy the cells, with their headings.")

    def __init__(self, **given: Any) -> None:
        super().__init__(**given)
        self.payers = {payer.key: payer for payer in origins.payers()}
        self.payer.choices = options({"": "Choose…"} | {k: p.label for k, p in self.payers.items()})
        self._templates = {
            _template_key(each.code, each.product_code): each
            for each in templates.every()
            if not (each.company_paid or each.secret_tokens)
        }
        self.template.choices = options(
            {"": "None: I will write the text"}
            | {key: _template_label(each) for key, each in self._templates.items()}
        )

    def author(self) -> ByStaff:
        payer, chosen = self.payers[self.payer.data], self._templates.get(self.template.data)
        owner = chosen and chosen.product
        if owner and owner.id != payer.product_id:
            sentence = f"It belongs to {owner.name}, so choose the client with that product."
            raise Invalid(("template", sentence))
        whose = (payer.organisation_id, payer.product_id)
        return uploads.by_staff(*whose, actor(), own_template=bool(owner))

    def wording(self) -> WordingRequest:
        """The box for a text is hidden while a template is chosen."""
        title = (self.title.data or "").strip()
        chosen = self._templates.get(self.template.data)
        text = "" if chosen else (self.text.data or "").strip()
        if not (chosen or text):
            raise Invalid(("text", "Choose a template, or write a text."))
        given = {"template": chosen and chosen.code, "title": title, "text": text}
        typed = {name: value or None for name, value in given.items()}
        return checked(WordingRequest, **typed, kind=self.kind.data, urgent=self.urgent.data)

    def sheet(self, earlier: Upload | None) -> tuple[str, Sheet]:
        """The list's name and its rows, from the file, the pasted rows or the earlier upload."""
        file, pasted = self.file.data, self.pasted.data or ""
        if file and pasted.strip():
            raise Invalid(("pasted", "Choose a file or paste rows, but not both."))
        try:
            if file:
                name = "".join(filter(str.isprintable, file.filename))[:200]
                return name, sheets.read_file(file.read())
            if pasted.strip():
                return "Pasted rows", sheets.read_text(pasted)
        except BadSheet as error:
            raise Invalid(("file" if file else "pasted", str(error))) from None
        if earlier and not earlier.batch:
            return earlier.source, earlier.sheet
        raise Invalid(("file", "Choose a file, or paste rows."))


class SendForm(Form):
    previewed = HiddenField(validators=REQUIRED)  # the fingerprint of the texts that were shown
    send_at = DateTimeLocalField("Send later", [Optional()], format="%Y-%m-%dT%H:%M")

    def due_at(self) -> datetime | None:
        if self.send_at.data is None:
            return None
        due_at = self.send_at.data.replace(tzinfo=readers.zone())
        if due_at < clock.now().replace(second=0, microsecond=0):
            raise Invalid(("send_at", "That time has passed. Leave it empty to send now."))
        return due_at


@route("/bulk/new", get="admin", post="admin", most_bytes=MOST_BYTES_POSTED)
def new_bulk_send() -> Response:
    earlier = uploads.find(like) if (like := request.args.get("like")) else None
    form = ListForm(data=_typed_for(earlier) if earlier else {})
    if form.validate_on_submit():
        with form.refusals():
            upload = uploads.keep(form.author(), form.wording(), *form.sheet(earlier))
            return redirect_to(".preview_bulk_send", public_id=upload.public_id)
    return render("console/bulk/new.html", form=form, earlier=earlier)


@route("/bulk/new/<id:public_id>", get="admin", post="admin")
def preview_bulk_send(public_id: str) -> Response:
    upload, form = uploads.find(public_id), SendForm()
    if upload.batch:
        return _to_its_send(upload.batch)
    if form.validate_on_submit():
        with form.refusals():
            return _send(upload, Preview(upload, actor(), _choices(), form.due_at()), form)
    preview = Preview(upload, actor(), _choices())
    if is_partial() and preview.can_be_judged:
        return render("console/bulk/_rows.html", preview=preview, **_rows_shown(preview))
    verdict = preview.verdict() if preview.can_be_judged else None
    if verdict:
        form.previewed.data = verdict.fingerprint
    return render(
        "console/bulk/preview.html",
        upload=upload,
        preview=preview,
        verdict=verdict,
        form=form,
        typed=_typed_for(upload),
        zone=readers.zone().key,
        most_left_out=LEFT_OUT_SHOWN,
        **(_rows_shown(preview) if verdict else {}),
    )


@route("/bulk/new/<id:public_id>/left-out.csv", get="admin")
def export_left_out(public_id: str) -> Response:
    upload = uploads.find(public_id)
    if upload.batch:
        table = upload.sheet.rows
    else:
        preview = Preview(upload, actor(), _choices())
        table = preview.table_of(preview.verdict().left_out) if preview.can_be_judged else []
    if not table:
        raise NotFound("No row of this list is left out.")
    return exports.download("left-out.csv", table[0].cells, (row.cells for row in table[1:]))


def _choices() -> Choices:
    return Choices(
        request.args.get("column", type=int),
        keep_braces=request.args.get("braces") == "keep",
        send_repeats=request.args.get("repeats") == "send",
    )


def _send(upload: Upload, preview: Preview, form: SendForm) -> Response:
    verdict = preview.verdict() if preview.can_be_judged else None
    if batch_id := uploads.sent_as(upload):
        return _to_its_send(batch_id)
    if verdict is None or verdict.fingerprint != form.previewed.data:
        raise Conflict(
            "Nothing was sent: the texts or their price changed after you saw them. Look again."
        )
    if not verdict.draft.texts:
        raise Conflict("Nothing was sent, since every row is left out.")
    batch = uploads.send(upload, preview.author, verdict.draft, preview.table_of(verdict.left_out))
    if batch.state == "refused":
        raise Conflict(f"Nothing was sent. {batch.detail}")
    return redirect_to(".bulk_send", public_id=batch.public_id)


def _to_its_send(batch_id: str) -> Response:
    notice = "This list has been sent already. It was not sent again."
    return redirect_to(".bulk_send", notice, public_id=batch_id)


def _rows_shown(preview: Preview) -> dict[str, object]:
    """The page of rows that holds the one asked for."""
    rows, asked = preview.list.rows, request.args.get("row", 0, type=int)
    place = next((place for place, row in enumerate(rows) if row.number >= asked), len(rows) - 1)
    start = place - place % ROWS_SHOWN
    lines = preview.lines(rows[start : start + ROWS_SHOWN])
    return {
        "lines": lines,
        "chosen": lines[place - start],
        "row_before": rows[start - ROWS_SHOWN].number if start else None,
        "row_after": next((row.number for row in rows[start + ROWS_SHOWN :]), None),
    }


def _typed_for(upload: Upload) -> dict[str, str]:
    product = upload.product.code if upload.product else None
    payer = origins.payer_key(upload.organisation.public_id, product)
    wording = {name: getattr(upload, name) or "" for name in ("template", "title", "text")}
    wording["template"] = _template_key(
        wording["template"], product if upload.own_template else None
    )
    urgent = {"urgent": "y"} if upload.is_urgent else {}
    return {"payer": payer, **wording, "kind": upload.purpose, **urgent}


def _template_key(code: str, product: str | None) -> str:
    return f"{product}/{code}" if product else code


def _template_label(template: Template) -> str:
    whose = f" ({template.product.name} only)" if template.product else ""
    start = template.text if len(template.text) <= 60 else f"{template.text[:59]}…"
    return f"{template.code}{whose}: {start}"
