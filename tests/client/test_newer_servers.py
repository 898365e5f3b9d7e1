"""A later Nuntius may add fields and words to its answers. Neither package may mind."""

import warnings
from datetime import date, datetime
from importlib import import_module
from types import UnionType
from typing import Annotated, Any, Literal, Union, get_args, get_origin

import httpx
import pytest
from pydantic import BaseModel

NEW_WORD = "a_word_from_next_year"
NEW_FIELD = {"from_next_year": {"any": ["shape"]}}
PLAIN = {str: "a", int: 1, float: 1.5, bool: True, Any: 1, date: "2027-01-15", type(None): None}


@pytest.fixture(params=["nuntius.client", "nuntius_client"])
def package(request, alone, monkeypatch):
    monkeypatch.syspath_prepend(alone.site)
    package = import_module(request.param)
    for name in package.__all__:
        getattr(package, name)  # each is imported when it is first used
    return package


def answer_for(kind):
    """With a new word wherever there is a choice of them, and a new field in every object."""
    origin, parts = get_origin(kind), get_args(kind)
    if origin is Literal:
        return NEW_WORD
    if origin in (Annotated, Union, UnionType):
        return answer_for(parts[0])
    if origin is list:
        return [answer_for(parts[0])]
    if origin is dict:
        return {NEW_WORD: answer_for(parts[1])}
    if isinstance(kind, type) and issubclass(kind, BaseModel):
        fields = kind.model_fields.items()
        return {it.alias or name: answer_for(it.annotation) for name, it in fields} | NEW_FIELD
    return "2027-01-15T08:00:00Z" if kind is datetime else PLAIN[kind]


def descendants(kind):
    return [each for child in kind.__subclasses__() for each in (child, *descendants(child))]


def test_every_record_keeps_fields_and_words_that_it_does_not_know(package):
    records = descendants(package.records.Record)
    assert {"Text", "Delivery", "Event"} < {each.__name__ for each in records}

    for record in records:
        answer = answer_for(record)
        with warnings.catch_warnings(action="error"):
            assert record.model_validate(answer).model_dump(mode="json", by_alias=True) == answer


def test_a_refusal_of_a_new_kind_is_still_a_refusal(package):
    problem = {"code": NEW_WORD, "detail": "No."} | NEW_FIELD
    answer = httpx.Response(451, headers={"Content-Type": "application/problem+json"}, json=problem)
    nuntius = package.Client(
        "http://127.0.0.1:1", "key", transport=httpx.MockTransport(lambda _: answer)
    )

    with pytest.raises(package.Refused) as raised:
        nuntius.account.balance()

    assert (raised.value.status, raised.value.code) == (451, NEW_WORD)
