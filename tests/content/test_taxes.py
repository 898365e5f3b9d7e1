"""Reading a list of taxes, and finding their amounts."""

from contextlib import suppress
from decimal import Decimal
from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st

from nuntius.content import taxes
from nuntius.content.taxes import Tax

USUAL = ["VAT 15%", "NHIL 2.5%"]


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("VAT 15%, NHIL 2.5%", USUAL),
        ("  VAT\t15 %\r\n\r\nNHIL  2.50%,\n", USUAL),
        ("VAT=15,NHIL=2.5", USUAL),
        ("VAT: 15 %; NHIL : 2.5", USUAL),
        ("VAT 15, NHIL 2.5", USUAL),
        ("VAT15% and NHIL (2.5%).", USUAL),
        ("VAT - 15% + NHIL @ 2.5%", USUAL),
        ("VAT at 15%, NHIL – 2.5%", USUAL),
        ("15% VAT,2.5% NHIL", USUAL),
        ("VAT\N{NO-BREAK SPACE}１５％，NHIL 2.5\N{NARROW NO-BREAK SPACE}%", USUAL),
        ('["VAT 15%", "NHIL 2.5%"]', USUAL),
        ('{"VAT": 15, "NHIL": "2.5%"}', USUAL),
        ('[{"name": "VAT", "rate": 15}, {"rate": 2.5, "name": "NHIL"}]', USUAL),
        ('{"Levy": 1.1}', ["Levy 1.1%"]),
        ("COVID-19 Levy 1%, COVID-19 .5%", ["COVID-19 Levy 1%", "COVID-19 0.5%"]),
        ("Levy (Act 1068) 1%, Taxe d’État 9.975", ["Levy (Act 1068) 1%", "Taxe d’État 9.975%"]),
        ("Duty 100%", ["Duty 100%"]),
        *((nothing, []) for nothing in ("", " None ", "[]", "{}", "null", "-")),
    ],
)
def test_a_list_is_read_as_it_was_meant(typed, meant):
    assert [str(each) for each in taxes.read(typed)] == meant


@pytest.mark.parametrize(
    ("typed", "cause"),
    [
        ("VAT 15%, NHIL 2,5%", "with a point"),
        ("NHIL 2, 5% GETFund", "with a point"),
        ("2,5% NHIL", "with a point"),
        (",5% NHIL", "with a point"),
        ("NHIL 2，5%", "with a point"),
        ('{"NHIL": "2,5"}', "with a point"),
        ('{"NHIL": 2,5}', "not JSON"),
        ("NHIL 2 5%", "two rates"),
        ("NHIL 2. 5%", "two rates"),
        ("VAT 15 NHIL 2.5", "two rates"),
        ("VAT 15% NHIL 2.5%", "two rates"),
        ("NHIL 2·5%", "not a name and a rate"),
        ("VAT 15%, vat 12.5%", "vat is there twice"),
        ('{"VAT": 15, "VAT": 12.5}', "VAT is there twice"),
        ("VAT -15%", "not -15%"),
        ("VAT=−15", "above 0%"),
        ("VAT 0%", "above 0%"),
        ("VAT 100.01%", "at most 100%"),
        ("VAT 1.23456%", "4 decimal places"),
        ('{"VAT": 0.15}', "could be 0.15% or 15%"),
        ("VAT", "not a name and a rate"),
        ("15%", "not a name and a rate"),
        ("COVID-19", "not a name and a rate"),
        ("COVID19", "not a name and a rate"),
        ("VAT 1e1%", "not a name and a rate"),
        ("=SUM(A1) 15%", "not a name and a rate"),
        ('{"VAT": NaN}', "a name and a rate"),
        ('[["VAT", 15]]', "a name and a rate"),
        ("VAT\0 15%", "cannot be printed"),
        ("V" * 61 + " 15%", "60 characters"),
        ("[" * 5000, "800 characters"),
        (",".join(f"{name} 1%" for name in "ABCDEFGHI"), "9 taxes, and there may be 8"),
    ],
)
def test_what_is_doubtful_is_refused_with_its_cause(typed, cause):
    with pytest.raises(ValueError, match=cause):
        taxes.read(typed)


PIECES = ["VAT", "é", "at", "and", "15", "2.5", "15%", " ", " ", *",-=:@%().+"]


@given(st.lists(st.sampled_from(PIECES), max_size=5).map("".join))
def test_whatever_is_taken_reads_back_the_same(name):
    """The setting is stored as it is shown, and read again at every use."""
    for typed in (f"{name} 5%", f"{name}=5", f"5% {name}"):
        found = ()
        with suppress(ValueError):
            found = taxes.read(typed)
        shown = [str(each) for each in found]
        assert taxes.read(shown) == taxes.read(", ".join(shown)) == found


RATES = st.lists(st.decimals("0.0001", "100", places=4), max_size=taxes.MOST_TAXES)


@given(RATES, st.integers(1, 20) | st.integers(1, 10**11), st.data())
def test_amounts_are_within_a_subunit_and_never_pass_the_whole(rates, price, data):
    listed = [Tax(f"Tax{n}", rate) for n, rate in enumerate(rates)]
    refund = data.draw(st.integers(0, price))

    charged = taxes.included_in(price, listed)
    refunded = taxes.refunded_with(refund, price, charged)

    net = price / (1 + Fraction(sum(rates)) / 100)
    assert sum(charged.values()) <= price
    assert sum(refunded.values()) <= refund
    assert all(0 <= refunded[tax] <= charged[tax] for tax in listed)
    assert taxes.refunded_with(price + 100, price, charged) == charged
    if net >= len(listed):
        assert all(abs(charged[tax] - net * Fraction(tax.rate) / 100) <= 0.5 for tax in listed)


def test_half_a_subunit_is_rounded_up():
    vat = Tax("VAT", Decimal(20))
    assert [taxes.included_in(price, [vat])[vat] for price in (2, 3, 15)] == [0, 1, 3]
