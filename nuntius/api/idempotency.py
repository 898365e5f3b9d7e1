"""Answering a POST that makes something, so that a repeat makes no second record or charge."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import timedelta
from typing import Generic, TypeVar

from flask import Response, after_this_request, request
from pydantic import BaseModel

from nuntius.api.problems import problem
from nuntius.api.routing import respond
from nuntius.api.views import Kept
from nuntius.callers import Acting, Caller
from nuntius.client.checks.fields import idempotency_key
from nuntius.database import transaction
from nuntius.errors import Conflict, NotFound, Refusal
from nuntius.idempotency_keys import IdempotencyKey

DraftT = TypeVar("DraftT")
RecordT = TypeVar("RecordT")

TURNED_DOWN = 422


@dataclass(frozen=True)
class Made(Generic[RecordT]):
    record: RecordT
    public_id: str
    status: int = 201
    is_replay: bool = False


def make_once(
    owner: Acting | Caller,
    body: BaseModel | None,
    *,
    draft: Callable[[], DraftT],
    keep: Callable[[DraftT], Made[RecordT]],
    find: Callable[[str], RecordT],
    key_lasts: timedelta | None = None,
) -> Made[RecordT]:
    """`draft` runs with no lock held, and `keep` in the key's transaction. A repeat runs `find`.

    Check the caller's scope first, as a repeat runs neither. The key lasts as long as its record,
    unless `key_lasts` says otherwise.
    """
    key = _key_of(owner, body)
    if key and (replay := _replay(key, find)):
        return replay
    try:
        drafted = draft()
        with transaction():
            made = keep(drafted)
            if key:
                key.use(made.public_id, made.status, key_lasts)
    except Refusal:
        # A racing repeat may be the cause: it took the key, or the last of some limit.
        if key and (replay := _replay(key, find)):
            return replay
        raise
    return made


def send_once(
    acting: Acting,
    body: BaseModel | None,
    *,
    draft: Callable[[], DraftT],
    keep: Callable[[DraftT], Kept],
    find: Callable[[str], Kept],
    then: Callable[[Kept], Kept] = lambda kept: kept,
) -> Response:
    """`make_once` for a send, which may be kept and turned down. `then` runs after the commit."""

    def keep_with_status(drafted: DraftT) -> Made[Kept]:
        kept = keep(drafted)
        return Made(kept, kept.public_id, 201 if kept.reason is None else TURNED_DOWN)

    made = make_once(acting, body, draft=draft, keep=keep_with_status, find=find)
    kept = then(made.record)
    if made.status == TURNED_DOWN:
        return turned_down(kept, is_replay=made.is_replay)
    return respond(kept, made.status)


def turned_down(kept: Kept, *, is_replay: bool) -> Response:
    detail = str(kept.detail)
    if is_replay:  # its sentence was true then, and may not be now
        detail = (
            f"This key's request was turned down at {kept.created_at:%Y-%m-%dT%H:%M:%SZ}, and a"
            f" repeat is not tried again. Use a new key to send it. The reason then: {detail}"
        )
    return problem(TURNED_DOWN, str(kept.reason), detail, **kept.model_dump(mode="json"))


def _key_of(owner: Acting | Caller, body: BaseModel | None) -> IdempotencyKey | None:
    header = request.headers.get("Idempotency-Key")
    if header is None:
        return None
    # Defaults are left out, so that adding a field in a later release changes no fingerprint.
    content = body and body.model_dump(mode="json", exclude_defaults=True)
    return IdempotencyKey(owner, idempotency_key(header), [request.path, content])


def _replay(key: IdempotencyKey, find: Callable[[str], RecordT]) -> Made[RecordT] | None:
    first = key.first_use()
    if first is None:
        return None
    try:
        record = find(first.record)
    except NotFound:
        raise Conflict(
            f"This key's request made {first.record}, which has since been removed."
            " Use a new key to make another."
        ) from None
    after_this_request(_mark_as_replayed)
    return Made(record, first.record, first.status, is_replay=True)


def _mark_as_replayed(response: Response) -> Response:
    response.headers["Idempotent-Replayed"] = "true"
    return response
