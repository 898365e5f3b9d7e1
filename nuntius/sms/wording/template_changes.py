"""Saving and removing templates, as staff may and as a product's server may."""

from collections.abc import Iterator, Sequence
from typing import Annotated

from pydantic import Field
from sqlalchemy import func, select

from nuntius import clock
from nuntius.callers import Caller
from nuntius.client.checks import segments
from nuntius.client.checks.texts import MOST_PLACES
from nuntius.client.checks.wording import TextWording
from nuntius.database import db, lock_name, run, transaction
from nuntius.errors import Conflict, Forbidden, Invalid, NotFound, refuse_any
from nuntius.fields import LARGEST_COUNT, Code, Input, Line, Words, checked
from nuntius.identity import audit, names
from nuntius.identity.products import Product
from nuntius.sms.wording import templates
from nuntius.sms.wording.drafts import Draft
from nuntius.sms.wording.templates import SHARED, Template

CODE_TOKENS = ("code", "minutes", "host", "name")  # all that a company-paid template may hold
MOST_OWN = 1000  # templates that a product's servers may keep


class TemplateRequest(Input):
    """What is left out stays as it was, so that rewording never exposes a secret."""

    text: Words = Field(description="With a `{token}` wherever texts differ.")
    secret_tokens: Annotated[list[Line], Field(max_length=MOST_PLACES)] | None = Field(
        None, description="Their values are never stored. Left out, they stay as they were."
    )
    if_version: Annotated[int, Field(ge=0, le=LARGEST_COUNT)] | None = Field(
        None, description="A 409 unless this is still its `version`. 0 is for a new one."
    )


class TemplateChange(TemplateRequest):
    code: Code
    company_paid: bool | None = None
    restored_from: int | None = None  # the version that the wording was taken from


def newly_asked(template: Template, change: TemplateChange) -> list[str]:
    """The tokens that the change would add, and that today's callers therefore do not send."""
    company_paid = template.company_paid if change.company_paid is None else change.company_paid
    tokens = _checked_tokens(change)
    _check_company_paid(tokens, company_paid)
    asked_before = set(template.tokens)
    asked = templates.asked_of_callers(change.text, company_paid)
    return [token for token in asked if token not in asked_before]


def add(new: TemplateChange, actor: str, product: Product | None = None) -> Template:
    tokens = _checked_tokens(new)
    with transaction():
        held = _Held(product, new.code)
        if held.current:
            raise Invalid(("code", f"There is already a template {new.code}."))
        return held.save(new, tokens, actor)


def save(change: TemplateChange, actor: str, product: Product | None = None) -> Template:
    tokens = _checked_tokens(change)
    with transaction():
        return _Held(product, change.code).save(change, tokens, actor)


@transaction()
def remove(product: Product, code: str, actor: str) -> None:
    _Held(product, code).remove(actor)


def save_own(caller: Caller, code: str, request: TemplateRequest) -> Template:
    product = _product_of(caller)
    change = checked(TemplateChange, code=code, **request.model_dump())
    tokens = _checked_tokens(change)
    with transaction():
        return _Held(product, code, by_server=True).save(change, tokens, caller.public_id)


def remove_own(caller: Caller, code: str) -> None:
    product = _product_of(caller)
    with transaction():
        _Held(product, code, by_server=True).remove(caller.public_id)


def _product_of(caller: Caller) -> Product:
    caller.require_finished_text()
    if caller.product_id is None:
        raise Forbidden("Only a product's server can keep templates of its own.")
    if not caller.may_keep_templates:
        raise Forbidden("This key was made before servers could keep templates. Use a new key.")
    return db.session.get_one(Product, caller.product_id)


class _Held:
    """One owner's template, under a lock on every template that has the same code."""

    def __init__(self, product: Product | None, code: str, *, by_server: bool = False) -> None:
        lock_name(f"template {code.lower()}")
        self._product, self._owner, self._code = product, templates.owner_for(product), code
        self._by_server = by_server
        self._latest = db.session.scalar(templates.versions(self._owner, code).limit(1))
        self._namesakes = {each.product_id: each for each in templates.with_code(code)}
        self.current = self._namesakes.get(self._owner)
        self._shared = self._namesakes.get(SHARED)
        # What the owner's servers send today, and so what a change starts from.
        self._sent = self.current or self._shared
        if by_server and self._sent and self._sent.company_paid:
            raise Forbidden(f"The template {code} is company-paid, so only staff can change it.")

    def save(self, change: TemplateChange, tokens: Sequence[str], actor: str) -> Template:
        """A save that changes nothing adds no version, so that repeating one is harmless."""
        company_paid = change.company_paid
        if company_paid is None:
            company_paid = bool(self._sent and self._sent.company_paid)
        _check_company_paid(tokens, company_paid)
        secret = self._secret(change, tokens, company_paid)
        saved = Template(
            text=change.text,
            secret_tokens=[token for token in tokens if token in secret],
            company_paid=company_paid,
            restored_from=change.restored_from,
            is_removal=False,
        )
        if self.current and _described(saved) == _described(self.current):
            return self.current
        self._refuse_if_stale(change.if_version)
        refuse_any(("company_paid", sentence) for sentence in self._payer_clashes(company_paid))
        if self.current is None:
            self._check_new_code()
        return self._append(saved, actor)

    def remove(self, actor: str) -> None:
        if self.current is None:
            raise NotFound(f"The product has no template {self._code} of its own.")
        self._append(Template(**_described(self.current), is_removal=True), actor)

    def _secret(
        self, change: TemplateChange, tokens: Sequence[str], company_paid: bool
    ) -> set[str]:
        required = {"code"} if company_paid else self._beyond_a_server() & set(tokens)
        if change.secret_tokens is not None:
            if not company_paid and (exposed := required - set(change.secret_tokens)):
                sentence = f"Staff made {{{min(exposed)}}} secret, so it must stay secret."
                raise Invalid(("secret_tokens", sentence))
            return required | set(change.secret_tokens)
        if self._sent is None:
            return required
        kept = set(self._sent.secret_tokens)
        lost, new = kept - set(tokens), set(tokens) - set(TextWording(self._sent.text).tokens)
        if lost and new and not company_paid:
            renamed = f"The secret {{{min(lost)}}} may have been renamed."
            raise Invalid(("secret_tokens", f"{renamed} Say which tokens are secret."))
        return required | kept

    def _beyond_a_server(self) -> set[str]:
        """The tokens that staff made secret.

        A server cannot expose them, even by removing first.
        """
        if not self._by_server:
            return set()
        by_staff = templates.versions(self._owner, self._code).filter_by(by_server=False)
        chosen = (db.session.scalar(by_staff.limit(1)), self._shared)
        return {token for each in chosen if each for token in each.secret_tokens}

    def _refuse_if_stale(self, seen: int | None) -> None:
        latest, code = self._latest, self._code
        if seen is None or seen == (latest and latest.version) or not (seen or self.current):
            return
        if self.current:
            since = f"The template {code} is now at version {self.current.version}"
        elif latest:
            since = f"The template {code} has been removed"
        else:
            since = f"The product has no template {code} of its own"
        raise Conflict(f"{since}, so nothing is saved. Check it, and try again.")

    def _payer_clashes(self, company_paid: bool) -> Iterator[str]:
        """A product's template may override a company-paid one only if it is company-paid too.

        Otherwise a product's sign-in codes would be charged for, held in quiet hours and uncapped.
        """
        if self._product is None and company_paid:
            for own in self._namesakes.values():
                if own.product and not own.company_paid:
                    yield (
                        f"{own.product.name} has its own {self._code}, which clients pay for."
                        " Remove that, or make it company-paid, first."
                    )
        elif self._product and not company_paid and self._shared and self._shared.company_paid:
            yield f"The shared {self._code} is company-paid, so a product's own must be too."

    def _check_new_code(self) -> None:
        alike = select(Template.code).where(
            Template.in_use,
            func.lower(Template.code) == self._code.lower(),
            Template.code != self._code,
        )
        if self._product:  # other products' codes are hidden from it
            alike = alike.where(Template.product_id.in_([self._owner, SHARED]))
        if self._shared is None:
            names.refuse_lookalike("code", self._code, run(alike).scalars().all())
        kept = select(func.count()).where(Template.product_id == self._owner, Template.in_use)
        if self._by_server and run(kept).scalar_one() >= MOST_OWN:
            raise Conflict(f"A product may keep {MOST_OWN:,} templates at most. Remove one first.")

    def _append(self, saved: Template, actor: str) -> Template:
        before = _described(self.current) if self.current else None
        if self.current:
            self.current.in_use = False
            db.session.flush()  # only one may be in use, at any moment
        saved.code, saved.product_id = self._code, self._owner
        saved.version = self._latest.version + 1 if self._latest else 1
        saved.in_use = not saved.is_removal
        saved.saved_at, saved.saved_by, saved.by_server = clock.now(), actor, self._by_server
        db.session.add(saved)
        subject = f"{self._product.code}/{self._code}" if self._product else self._code
        if saved.is_removal:
            audit.record(actor, "template.removed", subject, before=before)
        else:
            after = _described(saved) | {"version": saved.version}
            audit.record(actor, "template.set", subject, before=before, after=after)
        return saved


def _checked_tokens(change: TemplateChange) -> list[str]:
    """The checks that need no lock."""
    draft = Draft(change.text)
    problems = []
    if not change.text.strip():
        problems.append(("text", "The wording is empty."))
    if draft.too_long:
        count, most = draft.measure.segments, segments.MAX_SEGMENTS
        problems.append(("text", f"The wording takes {count} segments, and {most} is the most."))
    elif draft.too_many_places:
        problems.append(("text", f"Wording may have {MOST_PLACES} places at most."))
    problems += [
        ("secret_tokens", f"The wording has no {{{token}}}.")
        for token in change.secret_tokens or ()
        if token not in draft.tokens
    ]
    refuse_any(problems)
    return draft.tokens


def _check_company_paid(tokens: Sequence[str], company_paid: bool) -> None:
    if company_paid and not set(tokens) <= set(CODE_TOKENS):
        raise Invalid(("text", f"Company-paid wording may use only {', '.join(CODE_TOKENS)}."))


def _described(template: Template) -> dict[str, object]:
    return {name: getattr(template, name) for name in ("text", "secret_tokens", "company_paid")}
