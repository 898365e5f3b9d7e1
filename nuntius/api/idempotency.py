"""Answering a POST that makes something, so that a repeat makes no second record or charge."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from datetime import timedelta
from typing import Generic, TypeVar

from flask import Response, after_this_request, request
from pydantic import BaseModel

from nuntius import idempotency_keys
from nuntius.api.problems import problem
from nuntius.api.routing import respond
from nuntius.api.views import Kept
from nuntius.callers import Acting, Caller
from nuntius.client.checks.fields import idempotency_key
from nuntius.database import transaction
from nuntius.database.group_commit import commit_in_a_group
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

    @transaction()
    def commit(drafted: DraftT, key: IdempotencyKey | None) -> Made[RecordT]:
        made = keep(drafted)
        if key:
            idempotency_keys.use(key.row_for(made.public_id, made.status, key_lasts))
        return made

    return _unless_repeated(_key_of(owner, body), draft, commit, find)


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
    made = make_once(acting, body, draft=draft, keep=lambda it: _with_status(keep(it)), find=find)
    return _answer(replace(made, record=then(made.record)))


def send_once_in_a_group(
    acting: Acting,
    body: BaseModel,
    *,
    draft: Callable[[], DraftT],
    goes_alone: Callable[[DraftT], bool],
    keep_all: Callable[[Sequence[DraftT]], Sequence[Kept]],
    find: Callable[[str], Kept],
) -> Response:
    """`send_once`, sharing its commit with this server's other requests for the organisation."""

    def write(sends: Sequence[tuple[DraftT, IdempotencyKey | None]]) -> list[Made[Kept]]:
        drafts, keys = zip(*sends, strict=True)
        made = [_with_status(kept) for kept in keep_all(drafts)]
        keyed = zip(keys, made, strict=True)
        idempotency_keys.use(*(key.row_for(it.public_id, it.status) for key, it in keyed if key))
        return made

    def commit(drafted: DraftT, key: IdempotencyKey | None) -> Made[Kept]:
        if goes_alone(drafted):
            with transaction():
                return write([(drafted, key)])[0]
        # Equal `Acting`s have the same settings and prices, so the leader's serves the whole group.
        return commit_in_a_group((request.endpoint, acting), (drafted, key), write)

    return _answer(_unless_repeated(_key_of(acting, body), draft, commit, find))


def _unless_repeated(
    key: IdempotencyKey | None,
    draft: Callable[[], DraftT],
    commit: Callable[[DraftT, IdempotencyKey | None], Made[RecordT]],
    find: Callable[[str], RecordT],
) -> Made[RecordT]:
    if key and (replay := _replay(key, find)):
        return replay
    try:
        return commit(draft(), key)
    except Refusal:
        # A racing repeat may be the cause: it took the key, or the last of some limit.
        if key and (replay := _replay(key, find)):
            return replay
        raise


def _with_status(kept: Kept) -> Made[Kept]:
    return Made(kept, kept.public_id, 201 if kept.reason is None else TURNED_DOWN)


def _answer(made: Made[Kept]) -> Response:
    if made.status == TURNED_DOWN:
        return turned_down(made.record, is_replay=made.is_replay)
    return respond(made.record, made.status)


def turned_down(kept: Kept, *, is_replay: bool) -> Response:
    detail = str(kept.detail)
    if is_replay:  # the stored reason was true then, and may not be now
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
