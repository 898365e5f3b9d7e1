"""What a load balancer and a monitor ask."""

import hmac
from typing import cast

from flask import Blueprint, Flask, Response, current_app
from flask.typing import ResponseReturnValue
from prometheus_client import CONTENT_TYPE_LATEST
from sqlalchemy import text

from nuntius.api.routing import bearer
from nuntius.config import config
from nuntius.database import run
from nuntius.errors import Unauthenticated
from nuntius.reporting import prometheus
from nuntius.reporting.readiness import Cause, Readiness

blueprint = Blueprint("monitoring", __name__)

_SENTENCES: dict[Cause, str] = {
    "disk_full": "The database's disk is full.",
    "read_only": "The database is read-only.",
    "slow": "The database is taking too long to write.",
    "starting": "This process has not yet tried the database.",
    "unavailable": "The database cannot be reached or written to.",
}


def register(app: Flask) -> None:
    app.extensions["readiness"] = Readiness(app)
    app.register_blueprint(blueprint)


@blueprint.get("/healthz")
def check_health() -> ResponseReturnValue:
    run(text("SELECT 1 FROM alembic_version")).all()
    return {"status": "ok"}


@blueprint.get("/readyz")
def check_readiness() -> ResponseReturnValue:
    """200 even with nothing sending: what is accepted meanwhile is safe, so do not refuse it."""
    found = cast(Readiness, current_app.extensions["readiness"]).find()
    status = "not_sending" if not found.is_sending else "degraded" if found.set_aside else "ok"
    answer = {"status": status, "sending": found.is_sending, "set_aside": found.set_aside}
    if cause := found.cannot_accept:
        answer |= {"status": "not_accepting", "cause": cause, "detail": _SENTENCES[cause]}
    return answer, 503 if cause else 200


@blueprint.get("/metrics")
def read_metrics() -> Response:
    token = config().metrics_token
    if not token or not hmac.compare_digest((bearer() or "").encode(), token.encode()):
        raise Unauthenticated("Send NUNTIUS_METRICS_TOKEN as: Authorization: Bearer <token>")
    return Response(prometheus.exposition(), content_type=CONTENT_TYPE_LATEST)
