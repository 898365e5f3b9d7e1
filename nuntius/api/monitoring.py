"""What a load balancer and a monitor ask."""

import hmac

from flask import Blueprint, Response
from flask.typing import ResponseReturnValue
from prometheus_client import CONTENT_TYPE_LATEST
from sqlalchemy import text

from nuntius.api.routing import bearer
from nuntius.config import config
from nuntius.database import run
from nuntius.errors import Unauthenticated
from nuntius.outbox import timed
from nuntius.reporting import prometheus

blueprint = Blueprint("monitoring", __name__)


@blueprint.get("/healthz")
def check_health() -> ResponseReturnValue:
    run(text("SELECT 1 FROM alembic_version")).all()
    return {"status": "ok"}


@blueprint.get("/readyz")
def check_readiness() -> ResponseReturnValue:
    """200 even with nothing sending: what is accepted meanwhile is safe, so do not refuse it."""
    is_sending = timed.is_anything_sending()
    return {"status": "ok" if is_sending else "not_sending", "sending": is_sending}


@blueprint.get("/metrics")
def read_metrics() -> Response:
    token = config().metrics_token
    if not token or not hmac.compare_digest((bearer() or "").encode(), token.encode()):
        raise Unauthenticated("Send NUNTIUS_METRICS_TOKEN as: Authorization: Bearer <token>")
    return Response(prometheus.exposition(), content_type=CONTENT_TYPE_LATEST)
