"""Who changed what, and when."""

import json

from flask import Response, request

from nuntius.console.routing import route
from nuntius.identity import audit
from nuntius.reporting import directory
from nuntius.web import exports, render


@route("/audit", get="staff")
def audit_log() -> Response:
    subject = request.args.get("subject", "").strip()
    page = audit.page(subject, request.args.get("cursor"))
    names = directory.names_of({name for each in page.data for name in (each.subject, each.actor)})
    return render("console/audit_log.html", page=page, subject=subject, names=names)


@route("/audit.csv", get="staff")
def export_audit_log() -> Response:
    subject = request.args.get("subject", "").strip()
    rows = (
        (
            entry.at,
            entry.actor,
            entry.action,
            entry.subject,
            *map(_json, (entry.before, entry.after)),
        )
        for entry in exports.every(lambda cursor: audit.page(subject, cursor))
    )
    header = ("When", "Who", "Action", "Subject", "Before", "After")
    return exports.download("audit-log.csv", header, rows)


def _json(values: object) -> str | None:
    return None if values is None else json.dumps(values, ensure_ascii=False)
