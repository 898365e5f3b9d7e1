"""Which events go on which channels: an organisation's rules, and its product's defaults."""

from pydantic import Field

from nuntius.api.routing import route
from nuntius.api.views import PageOf, View
from nuntius.callers import Acting, Caller
from nuntius.client.checks.notifications import Mode
from nuntius.errors import Forbidden
from nuntius.notifications import fallback_rules, rules
from nuntius.notifications.fallback_rules import FallbackChange
from nuntius.notifications.owners import Owner, Source
from nuntius.notifications.rules import RuleChange

_ONE = "rule/<id:event>/<id:channel>"


class Rule(View):
    event: str
    channel: str
    enabled: bool
    offsets: list[int]
    source: Source = Field(description="Whose rule it is. `built_in` is what holds with none.")


class FallbackRule(View):
    event: str
    mode: Mode
    order: list[str] = Field(description="The channels to try first. Any others come after them.")
    fallback_after: int | None
    source: Source = Field(description="Whose rule it is. `built_in` is what holds with none.")


@route("GET", "/notify/rule", {200: PageOf[Rule]})
def list_rules(acting: Acting) -> PageOf[Rule]:
    """List the organisation's own rules, and the product's defaults that hold for it."""
    return _all_of(Owner.of(acting.client))


@route("GET", f"/notify/{_ONE}", {200: Rule})
def read_rule(acting: Acting, event: str, channel: str) -> Rule:
    """Read a rule, or what holds while there is none."""
    return Rule.model_validate(rules.that_holds(Owner.of(acting.client), event, channel))


@route("PUT", f"/notify/{_ONE}", {200: Rule}, keys="any")
def set_rule(acting: Acting, event: str, channel: str, body: RuleChange) -> Rule:
    """Say whether an event goes on a channel, and for reminders how long beforehand."""
    owner = Owner.of(acting.client)
    return Rule.model_validate(rules.change(owner, event, channel, body, acting.caller.public_id))


@route("DELETE", f"/notify/{_ONE}", {204: None}, keys="any")
def remove_rule(acting: Acting, event: str, channel: str) -> None:
    """Remove the organisation's own rule, so that the product's default holds, if it has one."""
    rules.remove(Owner.of(acting.client), event, channel, acting.caller.public_id)


@route("GET", "/notify/product/rule", {200: PageOf[Rule]})
def list_default_rules(caller: Caller) -> PageOf[Rule]:
    """List the default rules of the server's product."""
    return _all_of(_product_of(caller))


@route("GET", f"/notify/product/{_ONE}", {200: Rule})
def read_default_rule(caller: Caller, event: str, channel: str) -> Rule:
    """Read what holds for an organisation that has no rules of its own."""
    return Rule.model_validate(rules.that_holds(_product_of(caller), event, channel))


@route("PUT", f"/notify/product/{_ONE}", {200: Rule}, keys="any")
def set_default_rule(caller: Caller, event: str, channel: str, body: RuleChange) -> Rule:
    """Set a rule for each of the product's organisations that has none of its own."""
    owner = _product_of(caller)
    return Rule.model_validate(rules.change(owner, event, channel, body, caller.public_id))


@route("DELETE", f"/notify/product/{_ONE}", {204: None}, keys="any")
def remove_default_rule(caller: Caller, event: str, channel: str) -> None:
    """Remove a default rule. Organisations keep their own."""
    rules.remove(_product_of(caller), event, channel, caller.public_id)


@route("GET", "/notify/fallback", {200: PageOf[FallbackRule]})
def list_fallback_rules(acting: Acting) -> PageOf[FallbackRule]:
    """List how each of an appointment's events uses its channels."""
    return _fallbacks_of(Owner.of(acting.client))


@route("GET", "/notify/fallback/<id:event>", {200: FallbackRule})
def read_fallback_rule(acting: Acting, event: str) -> FallbackRule:
    """Read how one of an appointment's events uses its channels."""
    return FallbackRule.model_validate(fallback_rules.find(Owner.of(acting.client), event))


@route("PUT", "/notify/fallback/<id:event>", {200: FallbackRule}, keys="any")
def set_fallback_rule(acting: Acting, event: str, body: FallbackChange) -> FallbackRule:
    """Say whether an appointment's event goes on all its channels, or the first that succeeds."""
    owner, actor = Owner.of(acting.client), acting.caller.public_id
    return FallbackRule.model_validate(fallback_rules.change(owner, event, body, actor))


@route("DELETE", "/notify/fallback/<id:event>", {204: None}, keys="any")
def remove_fallback_rule(acting: Acting, event: str) -> None:
    """Remove the organisation's own fallback rule, so that the product's default holds."""
    fallback_rules.remove(Owner.of(acting.client), event, acting.caller.public_id)


@route("GET", "/notify/product/fallback", {200: PageOf[FallbackRule]})
def list_default_fallback_rules(caller: Caller) -> PageOf[FallbackRule]:
    """List the default fallback rules of the server's product."""
    return _fallbacks_of(_product_of(caller))


@route("GET", "/notify/product/fallback/<id:event>", {200: FallbackRule})
def read_default_fallback_rule(caller: Caller, event: str) -> FallbackRule:
    """Read what holds for an organisation that has no fallback rule of its own."""
    return FallbackRule.model_validate(fallback_rules.find(_product_of(caller), event))


@route("PUT", "/notify/product/fallback/<id:event>", {200: FallbackRule}, keys="any")
def set_default_fallback_rule(caller: Caller, event: str, body: FallbackChange) -> FallbackRule:
    """Set a fallback rule for each of the product's organisations that has none of its own."""
    owner = _product_of(caller)
    return FallbackRule.model_validate(fallback_rules.change(owner, event, body, caller.public_id))


@route("DELETE", "/notify/product/fallback/<id:event>", {204: None}, keys="any")
def remove_default_fallback_rule(caller: Caller, event: str) -> None:
    """Remove a default fallback rule. Organisations keep their own."""
    fallback_rules.remove(_product_of(caller), event, caller.public_id)


def _fallbacks_of(owner: Owner) -> PageOf[FallbackRule]:
    data = [FallbackRule.model_validate(it) for it in fallback_rules.every(owner)]
    return PageOf[FallbackRule](data=data, next_cursor=None)


def _all_of(owner: Owner) -> PageOf[Rule]:
    return PageOf[Rule](
        data=[Rule.model_validate(it) for it in rules.every(owner)], next_cursor=None
    )


def _product_of(caller: Caller) -> Owner:
    caller.require("notify")
    if caller.product_id is None:
        raise Forbidden("Only a product's server has default rules.")
    product = Owner.of_product(caller.product_id)
    return product.for_tests if caller.is_test else product
