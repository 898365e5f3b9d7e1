"""Templates, resending, and reports that matched no text."""

import click

from nuntius.cli.common import NUMBER, Answer, actor, count_option, fields, in_app
from nuntius.database import db
from nuntius.fields import checked
from nuntius.identity import products
from nuntius.identity.products import Product
from nuntius.notifications.last_checks import NotificationHooks
from nuntius.sms import resending
from nuntius.sms.reports import receiving
from nuntius.sms.wording import template_changes, templates
from nuntius.sms.wording.template_changes import TemplateChange
from nuntius.sms.wording.templates import Template

template = click.Group("template", help="The wording that products may send.")
_product_option = click.option("--product", metavar="CODE", help="For that product's own.")
_WORDING = ("text", "tokens", "secret_tokens", "company_paid")


@template.command("set")
@click.argument("code")
@click.argument("text")
@_product_option
@click.option("--secret", multiple=True, metavar="TOKEN", help="Its value is never stored.")
@click.option("--no-secrets", is_flag=True, help="Its tokens are secret no longer.")
@click.option("--company-paid/--client-paid", default=None, help="Company-paid is for codes.")
@click.option("--if-version", type=NUMBER, help="Save only if this is still its version.")
@in_app
def set_template(
    product: str | None, secret: tuple[str, ...], no_secrets: bool, **typed: object
) -> Answer:
    """Add or reword a template, with {token} places. Options left out stay as they were."""
    change = checked(
        TemplateChange, **typed, secret_tokens=secret if secret or no_secrets else None
    )
    saved = template_changes.save(change, actor(), _product_named(product))
    if saved.own:
        return _shown(saved)
    with_their_own = [each.product_code for each in templates.with_code(saved.code) if each.own]
    return _shown(saved) | {"not_used_by": with_their_own}


@template.command("list")
@in_app
def list_templates() -> Answer:
    """List the templates: those that all share, and each product's own."""
    return [_shown(each) for each in templates.every()]


@template.command("history")
@click.argument("code")
@_product_option
@count_option
@in_app
def template_history(code: str, product: str | None, count: int) -> Answer:
    """List a template's versions."""
    latest = templates.latest(templates.owner_for(_product_named(product)), code)
    versions = db.session.scalars(templates.versions(latest.product_id, code).limit(count))
    shown = ("version", "saved_at", "saved_by", "is_removal", *_WORDING)
    return [fields(each, *shown) for each in versions]


@template.command("remove")
@click.argument("code")
@click.option("--product", metavar="CODE", required=True, help="The product whose own it is.")
@in_app
def remove_template(code: str, product: str) -> Answer:
    """Remove a product's own template. Its history stays."""
    template_changes.remove(products.find(product), code, actor())
    return f"The template {code} of {product} is removed."


def _product_named(code: str | None) -> Product | None:
    return None if code is None else products.find(code)


def _shown(saved: Template) -> dict[str, object]:
    return {"code": saved.code, "product": saved.product_code} | fields(saved, "version", *_WORDING)


@click.command("resend")
@click.argument("public_id", metavar="MESSAGE")
@click.option("--may-arrive-twice", is_flag=True, help="Needed for a text whose state is unknown.")
@in_app
def resend(public_id: str, may_arrive_twice: bool) -> Answer:
    """Send a failed, undelivered or unknown text again.

    The company pays, unless the text was turned down: then it is charged as a first try is.
    """
    copy = resending.resend(
        public_id, actor(), NotificationHooks(), may_arrive_twice=may_arrive_twice
    )
    return fields(copy, "public_id", "state", "resend_of", "resent_by")


@click.command("unmatched")
@count_option
@in_app
def unmatched(count: int) -> Answer:
    """List the delivery reports that match no text."""
    shown = ("received_at", "provider", "provider_id", "word", "recipient")
    return [fields(each, *shown) for each in receiving.unmatched(count)]
