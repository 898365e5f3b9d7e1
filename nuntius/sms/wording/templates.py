"""Wording that staff have approved, by code."""

from datetime import datetime

from sqlalchemy import JSON, Row, bindparam, select
from sqlalchemy.orm import Mapped, mapped_column

from nuntius import clock
from nuntius.blocklist import preference_links
from nuntius.callers import Caller
from nuntius.client.checks import segments
from nuntius.client.checks.texts import MOST_PLACES
from nuntius.client.checks.wording import TextWording
from nuntius.database import Base, Id, db, run, transaction
from nuntius.errors import Invalid, NotFound, refuse_any
from nuntius.fields import Code, Input, Words
from nuntius.identity import audit, names
from nuntius.paging import Page, page_of
from nuntius.sms.wording.drafts import Draft

CODE_TOKENS = ("code", "minutes", "host", "name")  # all that a company-paid template may hold


class Template(Base):
    __tablename__ = "templates"

    id: Mapped[Id]
    code: Mapped[str] = mapped_column(unique=True)
    text: Mapped[str]
    secret_tokens: Mapped[list[str]] = mapped_column(JSON)
    company_paid: Mapped[bool]
    updated_at: Mapped[datetime]

    @property
    def tokens(self) -> list[str]:
        """Those that a caller gives values for."""
        return _asked_of_callers(self.text, self.company_paid)


def _asked_of_callers(text: str, company_paid: bool) -> list[str]:
    filled_in = {"name"} if company_paid else {preference_links.TOKEN}
    return [token for token in TextWording(text).tokens if token not in filled_in]


class TemplateChange(Input):
    """What is left out stays as it was, so that rewording never exposes a secret."""

    code: Code
    text: Words
    secret: list[str] | None = None
    company_paid: bool | None = None


_BY_CODE = select(Template.text, Template.secret_tokens, Template.company_paid).where(
    Template.code == bindparam("code")
)


def find(code: str) -> Row[str, list[str], bool]:
    if found := run(_BY_CODE, {"code": code}).first():
        return found
    raise Invalid(("template", f"There is no template {code}."))


def usable_by(caller: Caller, cursor: str | None) -> Page[Template]:
    usable = select(Template)
    if caller.product_id is None:
        usable = usable.filter_by(company_paid=False)
    return page_of(usable, Template.id, cursor)


def every() -> list[Template]:
    return list(db.session.scalars(select(Template).order_by(Template.code)))


def with_code(code: str) -> Template:
    if template := db.session.scalar(select(Template).filter_by(code=code)):
        return template
    raise NotFound(f"There is no template {code}.")


def newly_asked(template: Template, change: TemplateChange) -> list[str]:
    """The tokens that the change would add, and that today's callers therefore do not send."""
    company_paid = template.company_paid if change.company_paid is None else change.company_paid
    _check(change, TextWording(change.text).tokens, company_paid)
    asked_before = set(template.tokens)
    return [
        each for each in _asked_of_callers(change.text, company_paid) if each not in asked_before
    ]


@transaction()
def add(new: TemplateChange, actor: str) -> Template:
    if run(_BY_CODE, {"code": new.code}).first():
        raise Invalid(("code", f"There is already a template {new.code}."))
    return save(new, actor)


@transaction()
def save(change: TemplateChange, actor: str) -> Template:
    template = db.session.scalar(select(Template).filter_by(code=change.code))
    before = _described(template) if template else None
    if template is None:
        names.refuse_lookalike("code", change.code, db.session.scalars(select(Template.code)).all())
        template = Template(code=change.code, secret_tokens=[], company_paid=False)
    if change.company_paid is not None:
        template.company_paid = change.company_paid
    tokens = TextWording(change.text).tokens
    _check(change, tokens, template.company_paid)
    secret = set(template.secret_tokens if change.secret is None else change.secret)
    if template.company_paid:
        secret.add("code")
    elif (lost := secret - set(tokens)) and set(tokens) - set(TextWording(template.text).tokens):
        sentence = f"The secret {{{min(lost)}}} may have been renamed. Say which tokens are secret."
        raise Invalid(("secret", sentence))
    template.secret_tokens = [token for token in tokens if token in secret]
    template.text, template.updated_at = change.text, clock.now()
    db.session.add(template)
    audit.record(actor, "template.set", change.code, before=before, after=_described(template))
    return template


def _check(change: TemplateChange, tokens: list[str], company_paid: bool) -> None:
    problems = [
        ("secret", f"The wording has no {{{token}}}.")
        for token in change.secret or ()
        if token not in tokens
    ]
    if not change.text.strip():
        problems.append(("text", "The wording is empty."))
    if (draft := Draft(change.text)).too_long:
        count, most = draft.measure.segments, segments.MAX_SEGMENTS
        problems.append(("text", f"The wording takes {count} segments, and {most} is the most."))
    elif draft.too_many_places:
        problems.append(("text", f"Wording may have {MOST_PLACES} places at most."))
    if company_paid and not set(tokens) <= set(CODE_TOKENS):
        problems.append(("text", f"Company-paid wording may use only {', '.join(CODE_TOKENS)}."))
    refuse_any(problems)


def _described(template: Template) -> dict[str, object]:
    return {
        "text": template.text,
        "secret": template.secret_tokens,
        "company_paid": template.company_paid,
    }
