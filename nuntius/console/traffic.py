"""Whether a page is about test traffic. The layout marks one that is.

A log shows it when its address has `test=1`, and a record's page when the record is a test's. From
either, links to the logs stay in test traffic.
"""

from typing import Any, TypeVar

from flask import g, request

from nuntius.console.routing import blueprint
from nuntius.identity import twins
from nuntius.reporting.origins import Sent
from nuntius.web.rendering import address_with

RecordT = TypeVar("RecordT", bound=Sent)

_LOGS = ("messages", "emails", "bulk_sends", "notification_log", "client_appointments")
_TAKE_THE_CHOICE = {
    f"{blueprint.name}.{view}"
    for view in (*_LOGS, "export_messages", "export_emails", "appointment")
}


def is_test() -> bool:
    is_asked_for = request.endpoint in _TAKE_THE_CHOICE and request.args.get("test") == "1"
    return bool(g.get("shows_a_test", is_asked_for))


def marked(record: RecordT) -> RecordT:
    """The page is about this record, whatever its address asks for."""
    g.shows_a_test = twins.is_twin(record.organisation_id)
    return record


def file_name(of_live: str) -> str:
    return f"test-{of_live}" if is_test() else of_live


@blueprint.url_defaults
def _keep_the_choice(endpoint: str, values: dict[str, Any]) -> None:
    if endpoint in _TAKE_THE_CHOICE and request and is_test():
        values.setdefault("test", 1)


@blueprint.context_processor
def _for_templates() -> dict[str, object]:
    kept_for = twins.KEPT_FOR.days
    return {"shows_tests": is_test(), "other_traffic": _other(), "test_days_kept": kept_for}


def _other() -> str | None:
    """The URL of the same search, switched between live and test traffic."""
    if (request.endpoint or "").removeprefix(f"{blueprint.name}.") not in _LOGS:
        return None
    return address_with(test=None if is_test() else 1, batch=None, reason=None, older=None)
