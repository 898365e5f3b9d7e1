"""schemathesis over the OpenAPI document: no 500, and no answer off its schema."""

import socket

import pytest
import schemathesis
from hypothesis import HealthCheck, Phase, given, settings
from schemathesis import GenerationMode
from schemathesis.checks import not_a_server_error
from schemathesis.specs.openapi import checks

from tests.support.marks import on_postgresql

CHECKS = [
    not_a_server_error,
    checks.status_code_conformance,
    checks.content_type_conformance,
    checks.response_schema_conformance,
]
SEEDED_AND_QUICK = settings(
    derandomize=True,
    database=None,
    max_examples=5,
    deadline=None,
    phases=[Phase.generate],
    suppress_health_check=list(HealthCheck),
)


@pytest.fixture
def no_network(monkeypatch):
    """Generated input holds addresses, and some routes would try them."""

    def refuse(*_, **__):
        raise socket.gaierror(socket.EAI_NONAME, "No network in this test")

    monkeypatch.setattr(socket, "getaddrinfo", refuse)


# PostgreSQL is the stricter of the two about what it stores.
@on_postgresql
def test_generated_requests_get_answers_that_the_document_promises(service, no_network):
    service.run("product", "add", "mail", "--name", "Mail", "--domain", "school.example")
    school = service.add_client(product="mail")
    schema = schemathesis.openapi.from_wsgi("/v1/openapi.json", service.app)
    statuses = set()

    def answer_is_as_promised(case):
        answer = case.call(headers=school.headers)
        case.validate_response(answer, checks=CHECKS)
        statuses.add(answer.status_code)

    for operation in schema.get_all_operations():
        for mode in GenerationMode:
            cases = operation.ok().as_strategy(generation_mode=mode)
            SEEDED_AND_QUICK(given(cases)(lambda case: answer_is_as_promised(case)))()

    assert statuses >= {200, 201, 404, 422}
