"""Notifications, and the default wording and rules that staff give a product."""

import json
from typing import get_args

import click

from nuntius.cli.common import Answer, actor, fields, in_app
from nuntius.client.checks.notifications import Audience, Format, Mode
from nuntius.fields import checked
from nuntius.identity import products
from nuntius.notifications import (
    announcing,
    fallback_rules,
    offsets,
    reading,
    rendering,
    retrying,
    rules,
    templates,
)
from nuntius.notifications.fallback_rules import FallbackChange
from nuntius.notifications.owners import Owner
from nuntius.notifications.rules import Rule, RuleChange
from nuntius.notifications.templates import ForWhom, WordingRequest

class_option = click.option(
    "--class",
    "audience",
    default="customer",
    type=click.Choice(get_args(Audience)),
    help="The class of recipient that the wording is for.",
)
locale_option = click.option("--locale", metavar="TAG", help="Left out, the default wording.")


def _defaults_of(product: str) -> Owner:
    return Owner.of_product(products.find(product).id)


@click.group()
def wording() -> None:
    """A product's wording for notifications. An organisation's own comes before it."""


@wording.command("set")
@click.argument("product")
@click.argument("event")
@click.argument("channel")
@click.argument("body", required=False)
@click.option("--subject", help="An e-mail's subject.")
@click.option("--format", type=click.Choice(get_args(Format)), help="Of an e-mail's BODY.")
@click.option("--template", help="An approved WhatsApp template, in place of BODY.")
@click.option("--language", help="That template's language.")
@click.option("--token", "tokens", multiple=True, help="What fills that template, in order.")
@click.option("--components", type=json.loads, metavar="JSON", help="Its header and buttons.")
@class_option
@locale_option
@in_app
def set_wording(
    product: str, event: str, channel: str, audience: str, tokens: tuple[str, ...], **given: object
) -> Answer:
    """Set what an event says on a channel."""
    typed = checked(WordingRequest, **given, tokens=list(tokens) or None, **{"class": audience})
    owner = _defaults_of(product)
    found = templates.change(owner, typed.slot(event, channel), typed, actor())
    return {**found.slot._asdict(), **rendering.stored(found.words)}


@wording.command("list")
@click.argument("product")
@in_app
def list_wording(product: str) -> Answer:
    """List a product's wording."""
    return [
        each.slot._asdict() | fields(each.words, "subject", "body", "template")
        for each in templates.every(_defaults_of(product))
    ]


@wording.command("remove")
@click.argument("product")
@click.argument("event")
@click.argument("channel")
@class_option
@locale_option
@in_app
def remove_wording(product: str, event: str, channel: str, audience: str, locale: str) -> Answer:
    """Remove one wording."""
    slot = checked(ForWhom, locale=locale, **{"class": audience}).slot(event, channel)
    templates.remove(_defaults_of(product), slot, actor())
    return "Removed the wording."


@click.group()
def rule() -> None:
    """A product's default rules. An organisation's own comes before each."""


@rule.command("set")
@click.argument("product")
@click.argument("event")
@click.argument("channel")
@click.option("--on/--off", "enabled", default=None, help="A new rule is on.")
@click.option("--offsets", "typed", metavar="MINUTES", help="For reminders, such as '4320, 60'.")
@in_app
def set_rule(
    product: str, event: str, channel: str, enabled: bool | None, typed: str | None
) -> Answer:
    """Say whether an event goes on a channel. What is left out stays as it was."""
    minutes = None if typed is None else offsets.split(typed)
    wanted = checked(RuleChange, enabled=enabled, offsets=minutes)
    return _shown(rules.change(_defaults_of(product), event, channel, wanted, actor()))


@rule.command("list")
@click.argument("product")
@in_app
def list_rules(product: str) -> Answer:
    """List a product's default rules."""
    return [_shown(each) for each in rules.every(_defaults_of(product))]


@rule.command("remove")
@click.argument("product")
@click.argument("event")
@click.argument("channel")
@in_app
def remove_rule(product: str, event: str, channel: str) -> Answer:
    """Remove one default rule."""
    rules.remove(_defaults_of(product), event, channel, actor())
    return "Removed the rule."


def _shown(found: Rule) -> dict[str, object]:
    return fields(found, "event", "channel", "enabled", "offsets")


@click.group()
def fallback() -> None:
    """Whether a product's appointment events go on every channel, or the first that succeeds."""


@fallback.command("set")
@click.argument("product")
@click.argument("event")
@click.argument("order", metavar="[CHANNEL]...", nargs=-1)
@click.option(
    "--mode",
    default="first",
    show_default=True,
    type=click.Choice(get_args(Mode)),
    help="`first` tries the channels in order, and `all` uses every one.",
)
@click.option("--after", "fallback_after", metavar="MINUTES", help="How long to wait for a report.")
@in_app
def set_fallback(product: str, event: str, order: tuple[str, ...], **given: object) -> Answer:
    """Try an event's channels in this order. An organisation's own rule comes before it."""
    wanted = checked(FallbackChange, order=" ".join(order).replace(",", " ").split(), **given)
    return fallback_rules.change(_defaults_of(product), event, wanted, actor())._asdict()


@fallback.command("list")
@click.argument("product")
@in_app
def list_fallbacks(product: str) -> Answer:
    """List how each of an appointment's events uses its channels."""
    return [each._asdict() for each in fallback_rules.every(_defaults_of(product))]


@fallback.command("remove")
@click.argument("product")
@click.argument("event")
@in_app
def remove_fallback(product: str, event: str) -> Answer:
    """Send the event on all of its channels again."""
    fallback_rules.remove(_defaults_of(product), event, actor())
    return "Removed the fallback rule."


@click.group()
def notification() -> None:
    """What has become of a notification."""


@notification.command("show")
@click.argument("public_id", metavar="ID")
@in_app
def show_notification(public_id: str) -> Answer:
    """Show how many of its deliveries are in each state."""
    found = reading.find_for_staff(public_id)
    shown = fields(found, "public_id", "event", "state", "correlation_id")
    return {**shown, "is_test": found.owner.is_test, **announcing.counts_of([found.id])[found.id]}


@notification.command("retry")
@click.argument("public_id", metavar="ID")
@in_app
def retry_notification(public_id: str) -> Answer:
    """Try its failed deliveries again. Any that may have arrived are left alone."""
    return {"retried": retrying.retry_failed(reading.find_for_staff(public_id), actor())}
