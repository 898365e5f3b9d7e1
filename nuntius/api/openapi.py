"""The OpenAPI document, made from the routes and the models that validate them, and its page."""

import inspect
import re
from functools import cache
from importlib.metadata import version
from typing import Any

from flask import render_template
from flask.typing import ResponseReturnValue
from pydantic import BaseModel
from pydantic.json_schema import JsonSchemaMode, models_json_schema

from nuntius.api import problems
from nuntius.api.routing import ROUTES, Route, blueprint
from nuntius.config import config

Json = dict[str, Any]
Schemas = dict[tuple[Any, JsonSchemaMode], Json]

_PATH_VALUE = re.compile(r"<\w+:(\w+)>")
_ORGANISATION = {
    "name": "X-Organisation",
    "in": "header",
    "description": "The organisation to act for. Its own server may leave this out.",
    "schema": {"type": "string"},
}
_IDEMPOTENCY_KEY = {
    "name": "Idempotency-Key",
    "in": "header",
    "description": "A repeat with the same key and body makes, sends and charges nothing more.",
    "schema": {"type": "string", "minLength": 1, "maxLength": 255},
}
_PREFER: Json = {"name": "Prefer", "in": "header", "schema": {"type": "string"}}
_WHICH_KEYS = {
    "any": "",
    "live": "A test key gets a 403, as this changes something live.",
    "test": "It is for test keys. A live key gets a 403.",
}
_TOO_MANY = {
    "description": "Not done: a rate was passed, or too many slow requests are under way.",
    "headers": {"Retry-After": {"description": "Seconds to wait.", "schema": {"type": "integer"}}},
}


@blueprint.get("/openapi.json")
def read_openapi() -> ResponseReturnValue:
    return {**_document(), "servers": [{"url": config().base_url}]}


@blueprint.get("/docs")
def read_docs() -> ResponseReturnValue:
    page = render_template("api/docs.html", document=_document(), base_url=config().base_url)
    return page, {"Content-Security-Policy": "default-src 'none'; style-src 'self'"}


@cache
def _document() -> Json:
    models: list[tuple[type[BaseModel], JsonSchemaMode]] = [(problems.Problem, "serialization")]
    for route in ROUTES:
        models += [(model, "serialization") for model in route.answers.values() if model]
        if "body" in route.needs:
            models.append((route.needs["body"], "validation"))
    schemas, shared = models_json_schema(models, ref_template="#/components/schemas/{model}")
    paths: dict[str, Json] = {}
    for route in sorted(ROUTES, key=lambda route: route.path):
        path = "/v1" + _PATH_VALUE.sub(r"{\1}", route.path).replace("{public_id}", "{id}")
        paths.setdefault(path, {})[route.method.lower()] = _operation(route, schemas)
    return {
        "openapi": "3.1.0",
        "info": {"title": "Nuntius", "version": version("nuntius")},
        "security": [{"key": []}],
        "paths": paths,
        "components": {
            "schemas": shared["$defs"],
            "securitySchemes": {"key": {"type": "http", "scheme": "bearer"}},
        },
    }


def _operation(route: Route, schemas: Schemas) -> Json:
    responses: Json = {}
    for status, model in route.answers.items():
        responses[str(status)] = {"description": "Done."}
        if model:
            content = {"application/json": {"schema": schemas[model, "serialization"]}}
            responses[str(status)]["content"] = content
    problem = {problems.MEDIA_TYPE: {"schema": schemas[problems.Problem, "serialization"]}}
    responses["429"] = {**_TOO_MANY, "content": problem}
    responses["default"] = {"description": "Not done.", "content": problem}
    summary, _, description = inspect.cleandoc(route.view.__doc__ or "").partition("\n\n")
    operation = {
        "operationId": route.view.__name__,
        "summary": summary,
        "description": f"{description}\n\n{_WHICH_KEYS[route.keys]}".strip(),
        "parameters": _parameters(route),
        "responses": responses,
    }
    if "body" in route.needs:
        content = {"application/json": {"schema": schemas[route.needs["body"], "validation"]}}
        operation["requestBody"] = {"required": True, "content": content}
    return operation


def _parameters(route: Route) -> list[Json]:
    parameters: list[Json] = [
        {"name": name.removeprefix("public_"), "in": "path", "required": True}
        | {"schema": {"type": "string"}}
        for name in _PATH_VALUE.findall(route.path)
    ]
    if "acting" in route.needs:
        parameters.append(_ORGANISATION)
    if route.idempotent:
        parameters.append(_IDEMPOTENCY_KEY)
    if route.prefer:
        parameters.append(_PREFER | {"description": route.prefer})
    if "query" in route.needs:
        for name, schema in route.needs["query"].model_json_schema()["properties"].items():
            described = {"description": schema.get("description", "")}
            given = schema.get("anyOf", [schema])[0]  # a query value is never null
            parameters.append({"name": name, "in": "query", "schema": given, **described})
    return parameters
