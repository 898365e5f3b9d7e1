import json
import stat
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

import pytest

from nuntius.content.numbers import normalise
from nuntius.providers.sms.contract import (
    Account,
    BadSignature,
    Callback,
    Refused,
    Unknown,
    Unreachable,
)
from nuntius.providers.sms.log import NUMBERS, Log
from tests.providers.sms.kit import BASE_URL, TEXT


@pytest.fixture
def driver(tmp_path):
    return Log(Account({}, tmp_path))


def test_each_text_is_one_line_that_only_the_owner_can_read(driver, tmp_path):
    with ThreadPoolExecutor(8) as pool:
        answers = list(pool.map(driver.send, [TEXT] * 50))
    path = tmp_path / "texts.jsonl"
    entries = [json.loads(line) for line in path.read_text().splitlines()]
    assert sorted(entry["id"] for entry in entries) == sorted({a.provider_id for a in answers})
    assert {(entry["to"], entry["text"]) for entry in entries} == {(TEXT.to, TEXT.body)}
    assert {answer.report.outcome for answer in answers} == {"delivered"}
    assert stat.S_IMODE(path.stat().st_mode) == 0o600


@pytest.mark.parametrize(
    ("fate", "kind"), [("refused", Refused), ("unreachable", Unreachable), ("unknown", Unknown)]
)
def test_numbers_that_are_not_accepted(driver, fate, kind):
    assert type(driver.send(replace(TEXT, to=NUMBERS[fate]))) is kind


@pytest.mark.parametrize(
    ("fate", "outcome"),
    [("undelivered", "undelivered"), ("expired", "undelivered"), ("failed", "failed")],
)
def test_numbers_that_are_reported_badly(driver, fate, outcome):
    answer = driver.send(replace(TEXT, to=NUMBERS[fate]))
    assert (answer.report.outcome, answer.report.expired) == (outcome, fate == "expired")
    assert driver.look_up(answer.provider_id) == answer.report


def test_the_number_that_is_never_reported(driver):
    answer = driver.send(replace(TEXT, to=NUMBERS["unreported"]))
    assert answer.report is None
    assert driver.look_up(answer.provider_id).outcome is None


def test_every_special_number_is_a_documented_ghanaian_mobile():
    manual = (Path(__file__).parents[3] / "docs/testing.md").read_text()
    for number in NUMBERS.values():
        assert normalise(number, None, strict=True).country == "GH"
        assert number in manual


def test_a_file_that_cannot_be_written_is_unreachable(tmp_path):
    assert type(Log(Account({}, tmp_path / "missing")).send(TEXT)) is Unreachable


def test_it_has_no_balance_no_strangers_texts_and_no_callbacks(driver):
    assert driver.balance() is None
    assert driver.look_up("SM1") is None
    with pytest.raises(BadSignature):
        driver.read_callback(Callback(BASE_URL, {}, b""))
