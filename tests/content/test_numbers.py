import json
import random
from pathlib import Path

import phonenumbers
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from phonenumbers import PhoneNumberFormat, PhoneNumberType

from nuntius.content import plain_numbers
from nuntius.content.numbers import BadNumber, Number, is_country, normalise

LINES = (Path(__file__).parent / "cases/numbers.jsonl").read_text().splitlines()
AMA = Number("+233244123456", "GH")
seeded = settings(derandomize=True, max_examples=100, deadline=None, database=None)


def e164_or_none(typed, country):
    try:
        return normalise(typed, country).e164
    except BadNumber:
        return None


@pytest.mark.parametrize("case", [json.loads(line) for line in LINES], ids=lambda case: case["why"])
def test_known_numbers(case):
    assert e164_or_none(case["typed"], case["country"]) == case["e164"]


@pytest.mark.parametrize(
    ("typed", "country"),
    [
        ("+233244123456", None),
        ("00233244123456", None),
        ("233244123456", None),
        ("00233244123456", "KE"),
        ("011 233 24 412 3456", "US"),
        ("024.412.3456", "GH"),
        ('="+233244123456"', "GH"),
        ("＋２３３２４４１２３４５６", "GH"),
    ],
)
def test_other_ways_to_write_one_number(typed, country):
    assert normalise(typed, country) == AMA


@pytest.mark.parametrize(
    ("typed", "code"),
    [
        (" ", "empty"),
        ("024412XXXX", "not_a_number"),
        ("024412345²", "not_a_number"),
        ("0244123456\x00", "not_a_number"),
        ("0244123456 ext 2", "not_a_number"),
        ("0244123456 or 0201234567", "several_numbers"),
        ("2.33244E+11", "digits_lost"),
        ("24412345.6", "digits_lost"),
        ("1E+999999999", "digits_lost"),
        ("024412345", "too_short"),
        ("02441234567", "too_long"),
        pytest.param("9" * 1_000_000, "too_long", id="huge"),
        ("+999244123456", "invalid"),
        ("0302123456", "not_mobile"),
        ("+881612345678", "not_mobile"),
    ],
)
def test_a_refusal_names_its_cause_but_not_the_number(typed, code):
    with pytest.raises(BadNumber) as refusal:
        normalise(typed, "GH")
    assert refusal.value.code == code
    assert not any(map(str.isdigit, str(refusal.value)))


def test_an_extra_digit_does_not_make_a_foreign_number():
    assert normalise("+5351234567", "GH").country == "CU"
    assert e164_or_none("5351234567", "GH") is None


@pytest.mark.parametrize("typed", ["0244123456", "244123456", "2025550143"])
def test_a_national_form_needs_a_country(typed):
    with pytest.raises(BadNumber, match="has no country"):
        normalise(typed, None)


@pytest.mark.parametrize(
    "typed", ["0244123456", "233244123456", "+233 244123456", "+2330244123456", "+233244123456\n"]
)
def test_strict_takes_bare_e164_only(typed):
    assert normalise(typed, "GH") == normalise(AMA.e164, "GH", strict=True)
    with pytest.raises(BadNumber, match=r"E\.164"):
        normalise(typed, "GH", strict=True)


def test_countries_are_upper_case_iso_regions():
    assert [code for code in ("GH", "gh", "GHA", "ZZ", "001", "") if is_country(code)] == ["GH"]


def test_every_country_reads_its_own_mobiles():
    for country in phonenumbers.SUPPORTED_REGIONS:
        if example := phonenumbers.example_number_for_type(country, PhoneNumberType.MOBILE):
            national = phonenumbers.format_number(example, PhoneNumberFormat.NATIONAL)
            expected = phonenumbers.format_number(example, PhoneNumberFormat.E164)
            assert e164_or_none(national, country) == expected, country


@seeded
@given(
    start=st.sampled_from(["", "0", "233", "+233", "024", "+23324"]),
    digits=st.integers(10**5, 10**10).map(str),
    end=st.text("0.E+- x/", max_size=2),
)
def test_no_digit_is_invented_and_the_result_is_stable(start, digits, end):
    typed = start + digits + end
    if e164 := e164_or_none(typed, "GH"):
        assert e164[-9:] in "".join(filter(str.isdigit, typed))
        assert normalise(e164, None, strict=True).e164 == e164


@seeded
@given(st.text(st.characters(exclude_categories=["Nd"])))
def test_anything_without_digits_is_refused(typed):
    assert e164_or_none(typed, "GH") is None


def test_the_quick_reading_of_a_number_is_the_parsers():
    chance, read_quickly = random.Random(1), set()
    for country in sorted(phonenumbers.SUPPORTED_REGIONS):
        code = phonenumbers.country_code_for_region(country)
        trunk = phonenumbers.ndd_prefix_for_region(country, True) or ""
        kinds = sorted(phonenumbers.supported_types_for_region(country))
        examples = [phonenumbers.example_number_for_type(country, kind) for kind in kinds]
        for digits in map(phonenumbers.national_significant_number, examples):
            for start in ("", trunk, trunk * 2, "00", f"{code}", f"+{code}", f"+{code}{trunk}"):
                at = chance.randrange(4)
                changed = digits[:at] + str(chance.randrange(10)) + digits[at + 1 :]
                for typed in (start + it for it in (digits, changed, digits[:-1], f"{digits}1")):
                    if quick := plain_numbers.read(typed, country):
                        # The space is no part of a plain number, so this goes to the parser.
                        assert normalise(f" {typed}", country) == Number(*quick), (typed, country)
                        read_quickly.add(quick[1])
    assert {"GH", "NG", "KE", "GB", "US", "IN"} < read_quickly
