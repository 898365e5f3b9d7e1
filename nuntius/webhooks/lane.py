"""Delivering events to one endpoint. Unlike a message, an event in doubt is sent again."""

import random
import time
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import timedelta
from functools import partial

import httpx
from sqlalchemy import select

from nuntius import clock
from nuntius.config import config
from nuntius.database import db
from nuntius.dispatch.lanes import PlainLane
from nuntius.logs import log
from nuntius.outbox import tasks
from nuntius.outbox.lanes import Call
from nuntius.outbox.tasks import Claim
from nuntius.providers import http, safe_http
from nuntius.vault import Unreadable, vault
from nuntius.webhooks.attempts import Attempt
from nuntius.webhooks.endpoints import IS_LISTENING, Endpoint
from nuntius.webhooks.events import RETRIES, Delivery
from nuntius.webhooks.signing import signed_headers

TIME_OUT = 15
DISABLE_AFTER = timedelta(days=5)  # of nothing but failures


@dataclass(frozen=True)
class Reply:
    status: int | None = None
    error: str | None = None
    retry_after: float | None = None


class WebhookLane(PlainLane[Reply]):
    in_flight = 8

    def prepare(self, claims: Sequence[Claim]) -> list[Call[Reply]]:
        calls = []
        for claim, (delivery, endpoint, is_listening) in zip(claims, _load(claims), strict=True):
            if not is_listening:
                delivery.state = "failed"
                tasks.finish([claim])
                continue
            try:
                secret = vault().open(endpoint.sealed_secret)
            except Unreadable:
                self.record([(claim, Reply(error="Its secret was encrypted with a removed key."))])
                continue
            post = partial(_post, endpoint.url, secret, claim.subject, delivery.body.encode())
            calls.append(Call.for_one(claim, partial(post, config().allow_private_urls)))
        return calls

    def record(self, answers: Sequence[tuple[Claim, Reply]]) -> None:
        loaded = _load([claim for claim, _ in answers])
        for (claim, reply), (delivery, endpoint, _) in zip(answers, loaded, strict=True):
            db.session.add(
                Attempt(
                    delivery=delivery, at=claim.claimed_at, status=reply.status, error=reply.error
                )
            )
            if reply.error is None:
                delivery.state, endpoint.failing_since = "delivered", None
                tasks.finish([claim])
                continue
            _note_failure(endpoint, reply)
            wait = RETRIES.wait_after(claim.attempts)
            if wait is None or not endpoint.active:
                delivery.state = "failed"
                tasks.finish([claim])
            else:
                tasks.release(claim, _with_jitter(wait, reply), reply.error)

    def recover(self, abandoned: Sequence[Claim]) -> None:
        self.record([(claim, Reply(error="The attempt was cut short.")) for claim in abandoned])


def _load(claims: Sequence[Claim]) -> list[tuple[Delivery, Endpoint, bool]]:
    subjects = [claim.subject for claim in claims]
    query = select(Delivery, Endpoint, IS_LISTENING).join_from(Delivery, Endpoint)
    rows = db.session.execute(query.where(Delivery.public_id.in_(subjects)))
    found = {row[0].public_id: (row[0], row[1], row[2]) for row in rows}
    return [found[subject] for subject in subjects]


def _post(url: str, secret: str, event_id: str, body: bytes, allow_private: bool) -> Reply:
    headers = signed_headers(secret, event_id, int(time.time()), body)
    headers["content-type"] = "application/json"
    try:
        response = safe_http.post(
            url, content=body, headers=headers, allow_private=allow_private, timeout=TIME_OUT
        )
    except safe_http.NotPublic as error:
        return Reply(error=str(error))
    except httpx.HTTPError as error:
        return Reply(error=f"No answer ({type(error).__name__}).")
    if response.is_success:
        return Reply(response.status_code)
    return Reply(
        response.status_code, f"It answered {response.status_code}.", http.retry_after(response)
    )


def _note_failure(endpoint: Endpoint, reply: Reply) -> None:
    now = clock.now()
    endpoint.failing_since = endpoint.failing_since or now
    if endpoint.active and (reply.status == 410 or now - endpoint.failing_since > DISABLE_AFTER):
        endpoint.disabled_at = now
        log.warning("webhook_disabled", webhook=endpoint.public_id)


def _with_jitter(wait: float, reply: Reply) -> float:
    # Jitter keeps a recovering receiver from getting every retry at once.
    planned = wait * random.uniform(0.9, 1.1)
    return max(planned, min(reply.retry_after or 0, RETRIES.waits[-1]))
