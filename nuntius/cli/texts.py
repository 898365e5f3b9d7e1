"""Templates, resending, and reports that matched no text."""

import click

from nuntius.cli.common import Answer, actor, count_option, fields, in_app
from nuntius.fields import checked
from nuntius.notifications.last_checks import NotificationHooks
from nuntius.sms import resending
from nuntius.sms.reports import receiving
from nuntius.sms.wording import templates
from nuntius.sms.wording.templates import TemplateChange

template = click.Group("template", help="The wording that products may send.")
_TEMPLATE = ("code", "text", "tokens", "secret_tokens", "company_paid")


@template.command("set")
@click.argument("code")
@click.argument("text")
@click.option("--secret", multiple=True, metavar="TOKEN", help="Its value is never stored.")
@click.option("--no-secrets", is_flag=True, help="Its tokens are secret no longer.")
@click.option("--company-paid/--client-paid", default=None, help="Company-paid is for codes.")
@in_app
def set_template(
    code: str, text: str, secret: tuple[str, ...], no_secrets: bool, company_paid: bool | None
) -> Answer:
    """Add or reword a template, with {token} places. Options left out stay as they were."""
    secrets = secret if secret or no_secrets else None
    change = checked(
        TemplateChange, code=code, text=text, secret=secrets, company_paid=company_paid
    )
    return fields(templates.save(change, actor()), *_TEMPLATE)


@template.command("list")
@in_app
def list_templates() -> Answer:
    """List the templates."""
    return [fields(each, *_TEMPLATE) for each in templates.every()]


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


COMMANDS = [template, resend, unmatched]
