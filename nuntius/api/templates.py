"""The templates that a server may send, and those that it keeps for its product."""

from datetime import datetime

from pydantic import Field

from nuntius.api.routing import route
from nuntius.api.views import PageOf, Paging, View
from nuntius.callers import Caller
from nuntius.sms.wording import template_changes, templates
from nuntius.sms.wording.template_changes import TemplateRequest

_ONE = "/notify/template/<own:code>"


class Template(View):
    code: str
    own: bool = Field(description="It is this product's own, and not one that all share.")
    version: int = Field(description="From 1. A product's own are numbered apart from the shared.")
    text: str
    tokens: list[str] = Field(description="Those that need a value.")
    secret_tokens: list[str]
    company_paid: bool
    saved_at: datetime


@route("GET", "/notify/template", {200: PageOf[Template]})
def list_templates(caller: Caller, query: Paging) -> PageOf[Template]:
    """List the templates that this server may send."""
    caller.require("notify")
    return PageOf[Template].model_validate(templates.page(caller.product_id, query.cursor))


@route("GET", _ONE, {200: Template})
def read_template(caller: Caller, code: str) -> Template:
    """Read the template that this code sends: the product's own, or else the shared one."""
    caller.require("notify")
    return Template.model_validate(templates.find(caller.product_id, code))


@route("PUT", _ONE, {200: Template})
def set_template(caller: Caller, code: str, body: TemplateRequest) -> Template:
    """Save the product's own template, which all its servers then send by this code.

    It needs the finished-text permission. A save that changes nothing adds no version.
    """
    caller.require("notify")
    return Template.model_validate(template_changes.save_own(caller, code, body))


@route("DELETE", _ONE, {204: None})
def remove_template(caller: Caller, code: str) -> None:
    """Remove the product's own template, so that the shared one is sent, if there is one.

    It needs the finished-text permission.
    """
    caller.require("notify")
    template_changes.remove_own(caller, code)
