"""Destinations and amounts, as people type them."""

import pytest

from nuntius.content import destinations, money
from nuntius.content.destinations import ByDestination


@pytest.mark.parametrize(
    ("meant", "spellings"),
    [
        (
            "+23324",
            ["+23324", " +233 24 ", "00233-24", "+233 (0)24", "+233\u00a024", "＋２３３２４"],
        ),
        ("+233", ["+233", "+233 0"]),
        ("+22507", ["+225 07"]),  # where the 0 is part of the number
        ("NG", ["NG", "ng", " Nigeria ", "NIGERIA"]),
        ("CI", ["Côte d'Ivoire", "côte d’ivoire"]),
        ("any", ["any", "Any ", "ANY"]),
    ],
)
def test_a_destination_is_read_however_it_is_typed(meant, spellings):
    assert {destinations.read(typed) for typed in spellings} == {meant}


@pytest.mark.parametrize(
    ("typed", "cause"),
    [
        ("024", "Start a prefix with +"),
        ("20", "Start a prefix with +"),
        ("+23", "whole country code"),
        ("+999", "whole country code"),
        ("+0233", "whole country code"),
        ("+2332441234567890", "15 digits"),
        *((typed, "such as GH") for typed in ("", "+", "UK", "MTN", "+233x", "GH NG", "G" * 9999)),
    ],
)
def test_a_doubtful_destination_is_refused_with_its_cause(typed, cause):
    with pytest.raises(ValueError, match=cause.replace("+", r"\+")):
        destinations.read(typed)


def test_the_longest_prefix_wins_then_the_country_then_any():
    table = ByDestination({it: it for it in ("any", "CA", "GH", "+23324", "+233244", "+1202")})
    numbers = [("+233244123456", "GH"), ("+233245123456", "GH"), ("+233201234567", "GH")]
    numbers += [("+14165550143", "CA"), ("+12025550143", "US"), ("+12125550143", "US")]

    found = [table.closest(*each) for each in numbers]

    assert found == ["+233244", "+23324", "GH", "CA", "+1202", "any"]


@pytest.mark.parametrize(
    ("typed", "millionths"),
    [("0.032", 32_000), (".5", 500_000), (" 1,250 ", 1_250_000_000), ("0.000001", 1), ("0", 0)],
)
def test_a_cost_is_read_exactly(typed, millionths):
    assert money.millionths_in(typed) == millionths


@pytest.mark.parametrize(
    "typed", ["0,032", "0,050", "1,5", "-1", "1e3", "0.0000001", "", ".", "NaN"]
)
def test_an_amount_that_could_be_misread_is_refused(typed):
    for read in (money.millionths_in, money.subunits_in):
        with pytest.raises(ValueError, match="It must be an amount"):
            read(typed)
