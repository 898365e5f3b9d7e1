"""Routes under `/v1`. A view's signature says what it needs, and the OpenAPI document reads it too.

caller: Caller    a good key
acting: Acting    a good key with the `notify` scope, and an organisation that it may act for
body: SomeInput   the JSON body, validated
query: SomeInput  the query string, validated
"""

import re
from collections.abc import Callable, Mapping
from contextlib import ExitStack
from dataclasses import dataclass, field
from itertools import islice
from typing import Any, Literal, TypeVar, get_type_hints

from flask import Blueprint, Response, request
from pydantic import BaseModel, ValidationError
from structlog.contextvars import bind_contextvars
from werkzeug.exceptions import RequestEntityTooLarge
from werkzeug.routing import BaseConverter

from nuntius import body_limits, callers, waiting_room
from nuntius.api import large_bodies
from nuntius.client.checks.attachments import Decoded, WithAttachments
from nuntius.client.limits import MOST_BODY_BYTES
from nuntius.credit import pretend
from nuntius.database.transactions import release_connection
from nuntius.errors import Forbidden, Invalid, Unauthenticated
from nuntius.fields import checked
from nuntius.retention.attachments import kept_only_if_named

KIB = 1024
USUAL_BODY = 128 * KIB
SLOW_BODY = 8 * KIB * KIB  # larger than any that holds no attachments
MOST_VALUES = 200_000

# Strings are passed over whole, so that the commas in them do not count.
_UP_TO_A_VALUE = re.compile(rb'(?:[^",[{]++|"(?:[^"\\]++|\\.)*+"?)*+.?', re.DOTALL)

# Who may call a route that is not a GET. Only a route that writes nothing but its caller's or its
# organisation's own records may say `any`, since a test key's are then its twin's.
Keys = Literal["live", "any", "test"]

ViewT = TypeVar("ViewT", bound=Callable[..., BaseModel | Response | None])


class IdConverter(BaseConverter):
    """What could be no ID is a 404 before it reaches a query."""

    regex = r"[A-Za-z0-9_.-]{1,100}"


class OwnIdConverter(BaseConverter):
    """An ID that a product chose itself."""

    regex = r"[^/\x00-\x1f\x7f]{1,255}"
    part_isolating = True


blueprint = Blueprint("api", __name__, url_prefix="/v1")
blueprint.record_once(
    lambda state: state.app.url_map.converters.update(id=IdConverter, own=OwnIdConverter)
)


@dataclass(frozen=True)
class Route:
    method: str
    path: str
    view: Callable[..., BaseModel | Response | None]
    answers: Mapping[int, type[BaseModel] | None]  # the first is the usual one
    needs: Mapping[str, Any] = field(repr=False)
    idempotent: bool
    most_bytes: int  # apart from any attachments' content
    keys: Keys
    prefer: str | None  # what the route makes of a `Prefer` header

    @property
    def takes_attachments(self) -> bool:
        return issubclass(self.needs.get("body", object), WithAttachments)

    def handle(self, **path_values: str) -> Response:
        given: dict[str, object] = {}
        if "acting" in self.needs:
            given["acting"] = acting = callers.act_for(_key(), _organisation())
            caller = acting.caller
        else:
            given["caller"] = caller = callers.identify(_key(), None)
        waiting_room.count_against(caller.waits_as, caller.public_id)
        _name_in_the_log(caller)
        self._check_key(caller)
        if caller.is_test and caller.named_client:
            pretend.open_unless_there(caller.named_client, caller.public_id)
        if "query" in self.needs:
            given["query"] = checked(self.needs["query"], **request.args.to_dict())
        with ExitStack() as until_answered:
            if self.takes_attachments:
                self._prepare_for_files(until_answered)
            if "body" in self.needs:
                given["body"] = self._body()
            answer = self.view(**path_values, **given)
        return answer if isinstance(answer, Response) else respond(answer, next(iter(self.answers)))

    def _prepare_for_files(self, until_answered: ExitStack) -> None:
        """A large body takes seconds, so it takes a waiting-room place and cannot use every
        thread."""
        length = request.content_length or 0
        if length > MOST_BODY_BYTES:
            raise large_bodies.too_large(self.most_bytes)
        if length > SLOW_BODY:
            release_connection()
            until_answered.enter_context(waiting_room.place())
        until_answered.enter_context(kept_only_if_named())

    def _body(self) -> BaseModel:
        length = request.content_length
        if not self.takes_attachments or (length is not None and length <= self.most_bytes):
            return _parsed(self.needs["body"], raw_body())
        request.max_content_length = MOST_BODY_BYTES + 1
        large = large_bodies.LargeBody(request.stream, self.most_bytes, MOST_VALUES)
        large.read()
        return _parsed(self.needs["body"], large.without_files, large.files)

    def _check_key(self, caller: callers.Caller) -> None:
        if caller.is_test and self.keys == "live":
            raise Forbidden("A test key cannot do this, as it would change something live.")
        if not caller.is_test and self.keys == "test":
            raise Forbidden("Only a test key can do this.")


def _name_in_the_log(caller: callers.Caller) -> None:
    bind_contextvars(server=caller.public_id)
    if caller.named_client:
        bind_contextvars(organisation=caller.named_client.public_id)
    if caller.is_test:
        bind_contextvars(test=True)


ROUTES: list[Route] = []


def route(
    method: str,
    path: str,
    answers: Mapping[int, type[BaseModel] | None],
    *,
    idempotent: bool = False,
    most_bytes: int = USUAL_BODY,
    keys: Keys = "live",
    prefer: str | None = None,
) -> Callable[[ViewT], ViewT]:
    def add(view: ViewT) -> ViewT:
        needs, open_to = get_type_hints(view), "any" if method == "GET" else keys
        added = Route(method, path, view, answers, needs, idempotent, most_bytes, open_to, prefer)
        ROUTES.append(added)
        in_all = MOST_BODY_BYTES if added.takes_attachments else most_bytes
        handle = body_limits.at_most(in_all, only_if=_has_a_good_key)(added.handle)
        blueprint.add_url_rule(path, view.__name__, handle, methods=[method])
        return view

    return add


def respond(answer: BaseModel | None, status: int) -> Response:
    if answer is None:
        return Response(status=status)
    bind_contextvars(id=getattr(answer, "public_id", None))  # for the request's line in the log
    return Response(answer.model_dump_json(by_alias=True), status, mimetype="application/json")


def raw_body() -> bytes:
    most_bytes = body_limits.current()
    # One byte more is let in: a body with no stated length is cut off silently at the limit.
    request.max_content_length = most_bytes + 1
    if (request.content_length or 0) > most_bytes or len(body := request.get_data()) > most_bytes:
        raise RequestEntityTooLarge(f"The body may be {most_bytes // KIB:,} KiB at most.")
    return body


def _parsed(
    model: type[BaseModel], body: bytes | bytearray, files: Decoded | None = None
) -> BaseModel:
    if len(body) > MOST_VALUES and _values_in(body) > MOST_VALUES:
        raise Invalid(("body", f"It may hold {MOST_VALUES:,} values at most."))
    try:
        return model.model_validate_json(body.decode("utf-8-sig"), context=files)
    except UnicodeDecodeError:
        raise Invalid(("body", "It is not UTF-8.")) from None
    except ValidationError as error:
        raise Invalid.from_pydantic(error, whole="body") from None


def _values_in(body: bytes | bytearray) -> int:
    """Count values before parsing, since a body of tiny values takes far more memory once
    parsed."""
    return sum(1 for _ in islice(_UP_TO_A_VALUE.finditer(body), MOST_VALUES + 1))


def bearer() -> str | None:
    return _bearer_in(request.headers.get("Authorization", ""))


def _bearer_in(authorization: str) -> str | None:
    scheme, _, secret = authorization.partition(" ")
    return secret.strip() if scheme.lower() == "bearer" else None


def _has_a_good_key(authorization: str) -> bool:
    return callers.is_good(_bearer_in(authorization) or "")


def _key() -> str:
    if key := bearer():
        return key
    raise Unauthenticated("Send the server's key as: Authorization: Bearer <key>")


def _organisation() -> str | None:
    return request.headers.get("X-Organisation", "").replace("\x00", "?").strip() or None
