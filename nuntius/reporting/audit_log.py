"""The audit log as staff read and search it.

A line's wording is worked out by the database, so that a search finds the words that are shown.
"""

from collections.abc import Sequence

from sqlalchemy import ColumnElement, Select, Text, case, cast, func, or_, select
from sqlalchemy.orm import with_expression

from nuntius.database import db
from nuntius.identity.audit import AuditEntry
from nuntius.paging import Page, page_of
from nuntius.reporting import directory

MOST_WORDS = 8  # of a search


def _first_or_later(first: str, later: str) -> ColumnElement[str]:
    return case((AuditEntry.before.is_(None), first), else_=later)


def _on_or_off(flag: str, on: str, off: str) -> ColumnElement[str]:
    return case((AuditEntry.after[flag].as_boolean(), on), else_=off)


def _by_value(key: str, said: dict[str, str], otherwise: str) -> ColumnElement[str]:
    return case(said, value=AuditEntry.after[key].as_string(), else_=otherwise)


# An action that is not here reads well as it is. Lines cannot be edited, so those that an earlier
# release wrote under one action for both directions are told apart here too.
_WORDING: dict[str, str | ColumnElement[str]] = {
    "alarm.dismissed": "Alarm about codes dismissed",
    "channel.switched": _on_or_off("active", "Channel switched on", "Channel switched off"),
    "channel_account.set": "Channel account saved",
    "cost.set": _first_or_later("Cost added", "Cost changed"),
    "credit.adjusted": case(
        (
            AuditEntry.after["credit"].as_float() > AuditEntry.before["credit"].as_float(),
            "Credit added",
        ),
        else_="Credit taken",
    ),
    "email.queued": "E-mail sent by staff",
    "gateway.paused": _on_or_off("paused", "Gateway paused", "Gateway resumed"),
    "mail_account.set": _first_or_later("Mail account connected", "Mail account changed"),
    "mailer.connected": _first_or_later("Mailer connected", "Mailer changed"),
    "mailers.ordered": "Order of mailers changed",
    "member.set": _first_or_later("Member added", "Member’s role changed"),
    "payment.open": "Payment reopened",
    "payment.resolved": "Payment dealt with",
    "payment.unrecorded": "Payment with no record",
    "person.changed": "Time zone changed",
    "price.set": _first_or_later("Price added", "Price changed"),
    "provider.connected": _first_or_later("Provider connected", "Provider changed"),
    "provider.paused": _on_or_off("paused", "Provider paused", "Provider resumed"),
    "provider.role": _by_value(
        "role",
        {"sending": "Provider made sending", "standby": "Provider made standby"},
        "Provider taken off standby",
    ),
    "route.set": _first_or_later("Route added", "Route changed"),
    "rate.removed": "Exchange rate removed",
    "rate.set": _first_or_later("Exchange rate added", "Exchange rate changed"),
    "rule.set": _first_or_later("Rule added", "Rule changed"),
    "second_factor.off": "Two-step sign-in turned off",
    "second_factor.on": "Two-step sign-in turned on",
    "second_factor.recovered": "Recovery code used",
    "sender.entered": "Sender name " + AuditEntry.after["state"].as_string(),
    "sender.requested": "Sender name asked for",
    "server.finished_text": _on_or_off(
        "finished_text", "Server allowed its own wording", "Server held to templates"
    ),
    "set_aside.retried": "Set-aside work retried",
    "setting.set": "Setting changed",
    "staff.changed": "Staff role changed",
    "subscription.reference_set": "Product’s reference set",
    "subscription.set": _first_or_later("Subscription started", "Subscription changed"),
    "template.set": _first_or_later("Template added", "Template changed"),
    "webhook.replayed": "Webhook event replayed",
    "wording.set": _first_or_later("Wording added", "Wording changed"),
}
_REWORDED = {"batch.": "bulk send ", "organisation.": "client ", ".": " ", "_": " "}


def _action_in_words() -> ColumnElement[str]:
    said: ColumnElement[str] = AuditEntry.action.expression
    for code, word in _REWORDED.items():
        said = func.replace(said, code, word, type_=Text)
    return func.upper(func.substr(said, 1, 1), type_=Text).concat(func.substr(said, 2))


_WHAT = case(_WORDING, value=AuditEntry.action, else_=_action_in_words())
_SEARCHED = (
    *(_WHAT, AuditEntry.action, AuditEntry.subject, AuditEntry.actor),
    *(cast(values, Text) for values in (AuditEntry.before, AuditEntry.after)),
)


def page(subject: str, search: str, cursor: str | None) -> Page[AuditEntry]:
    return page_of(_matching(subject, search), AuditEntry.id, cursor, newest_first=True)


def latest(subject: str, search: str, count: int) -> Sequence[AuditEntry]:
    newest_first = _matching(subject, search).order_by(AuditEntry.id.desc())
    return db.session.scalars(newest_first.limit(count)).all()


def _matching(subject: str, search: str) -> Select[AuditEntry]:
    """`subject` is one thing's exact ID or code. The words of `search` may be anywhere."""
    query = select(AuditEntry).options(with_expression(AuditEntry.what, _WHAT))
    if subject:
        query = query.filter_by(subject=subject)
    words = search[:200].split()[:MOST_WORDS]
    for word, named in zip(words, directory.named_with(words), strict=True):
        in_line = (each.icontains(word, autoescape=True) for each in _SEARCHED)
        by_name = (each.in_(named) for each in (AuditEntry.subject, AuditEntry.actor))
        query = query.where(or_(*in_line, *by_name))
    return query
