from tests.support.marks import on_sqlite


def listed(service, *options):
    return [" ".join(each.values()) for each in service.run("rate", "list", *options)]


def test_a_month_has_one_rate_for_a_pair_whichever_way_round(service):
    service.run("rate", "set", "2027-01", "USD", "GHS", "15.20")
    service.run("rate", "set", "2027-1", "usd", " ghs", "15.20")
    service.run("rate", "set", "2027-02", "USD", "NGN", "1,550.5")
    service.run("rate", "set", "2027-01", "GHS", "USD", "0.000000065789")

    assert listed(service) == ["2027-02 USD NGN 1550.5", "2027-01 GHS USD 0.000000065789"]
    assert listed(service, "--month", "2027-02") == ["2027-02 USD NGN 1550.5"]

    service.run("rate", "remove", "2027-01", "USD", "GHS")
    assert "no rate between" in service.refusal("rate", "remove", "2027-01", "USD", "GHS")
    first, second = {"rate": "1 USD = 15.20 GHS"}, {"rate": "1 GHS = 0.000000065789 USD"}
    assert [
        (it["action"], it["before"], it["after"]) for it in service.run("audit", "2027-01")
    ] == [
        ("rate.removed", second, None),
        ("rate.set", first, second),
        ("rate.set", None, first),
    ]


@on_sqlite
def test_a_bad_rate_is_refused_with_its_cause(service):
    cases = {
        **{f"2027-01 USD GHS {it}": "above 0" for it in ("0", "0.00", "-15", "1e3", "NaN", ".")},
        **{f"2027-01 USD GHS {it}": "decimal point" for it in ("15,20", "15,200", "0,065")},
        "2027-01 USD GHS 1.550,50": "such as 15.20",
        "2027-01 USD GHS 0.0000000000001": "12 decimal places",
        "2027-01 USD usd 1": "two different currencies",
        "2027-01 USD GHZ 15": "quote: It must be a three-letter currency code",
        **{f"{it} USD GHS 15": "a year and a month" for it in ("2027-13", "27-01", "January")},
    }
    for typed, cause in cases.items():
        assert cause in service.refusal("rate", "set", *typed.split()), typed
    assert listed(service) == []
