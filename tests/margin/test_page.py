"""Did we make money this month?"""

import html
import re
from datetime import timedelta

import pytest
from playwright.sync_api import expect

from nuntius.reporting.margin import trend
from tests.support.margin import NIGERIAN, costs, hand_over, sell
from tests.support.marks import on_both_databases
from tests.support.product import created, numbers
from tests.support.staff import add_staff, hidden_fields, problems_of, signed_in, words_of
from tests.support.tabs import accessibility_faults, follow, open_tab, press, sign_in  # noqa: F401

pytestmark = pytest.mark.usefixtures("selling")


@pytest.fixture
def database():
    return "sqlite"


def link(page, words):
    return html.unescape(re.search(f'href="([^"]+)">{words}', page.text)[1])


def test_it_opens_with_the_answer(service, school, admin):
    assert "No texts in March 2031" in admin.read("margin")
    costs(service, "0.03", destination="GH")
    sell(service, school, 100, "10.00")

    def answer():
        hand_over(service)
        return re.search("The Service .*?(?= Earnings are)", admin.read("margin"))[0]

    created(school.try_code())
    assert answer() == "The Service lost GHS 0.03 in March 2031 so far"
    school.bulk(numbers(2))
    assert answer() == "The Service made GHS 0.11 in March 2031 so far"
    school.text(to=NIGERIAN)
    assert answer() == (
        "The Service made at most GHS 0.21 in March 2031 so far, and may have lost money"
    )

    page = admin.get("margin")
    assert "twilio Nigeria 1 Set a cost" in words_of(page)
    assert 'value="NG"' in admin.get(link(page, "Set a cost")).text
    row = admin.read(link(page, "Odumase Hill School"))
    assert "Codes The Service pays 1 1 0 GHS 0.03 0.00 −GHS 0.03" in row
    assert "Margin on what was sold At most GHS 0.24" in row
    support = signed_in(service, "support").read("margin")
    assert ("made at most GHS 0.21" in support, "Set a cost" in support) == (True, False)
    assert admin.get("margin", month="2031-13").status_code == 422


def test_many_clients_are_paged_found_and_ordered(service, school, admin, monkeypatch):
    monkeypatch.setattr("nuntius.paging.PAGE_SIZE", 2)
    costs(service, "0.03")
    for name, texts, price in (("Ada", 3, "1.00"), ("Ɛsi", 2, "0.10"), ("Kofi", 1, "0.50")):
        sell(service, client := service.add_client(name), 10, price)
        client.bulk(numbers(texts))
    hand_over(service)

    def listed(path="margin", **query):
        return re.findall(r'margin/row[^"]+">([^<]+)', admin.get(path, **query).text)

    first = admin.get("margin")
    assert listed() == ["Ada", "Ɛsi"]
    assert listed(link(first, "Next")) == ["Kofi"]
    assert "Total of all 3 6 6 6 GHS 0.18 GHS 0.37 GHS 0.19 GHS 0.19" in words_of(first)
    assert listed(order="margin") == ["Ɛsi", "Kofi"]
    assert listed(q=" ɛSI") == ["Ɛsi"]
    assert "Nothing matches" in admin.read("margin", q="Yaw")


def test_a_second_tab_never_turns_a_rate_round(service, admin):
    admin.do("rates/new", month="2031-03", base="usd", quote="ghs", rate="15.20")
    again = admin.submit("rates/new", month="2031-03", base="GHS", quote="USD", rate="0.07")
    assert problems_of(again) == [
        "Rate: That month has 1 USD = 15.20 GHS. Change that one instead."
    ]

    older = hidden_fields(admin.get("rate/2031-03/USD/GHS"))
    service.run("rate", "set", "2031-03", "GHS", "USD", "0.07")
    for _ in range(2):  # the first refusal brings the form up to date
        refused = admin.post("rate/2031-03/USD/GHS", older, rate="15.30")
        older = hidden_fields(refused)
        assert "was changed to" in problems_of(refused)[0]
    assert [each["rate"] for each in service.run("rate", "list")] == ["0.07"]


@on_both_databases
def test_a_rate_completes_the_month_and_its_chart(
    service,
    school,
    in_march,
    open_tab,  # noqa: F811
    database,
    monkeypatch,
):
    if database == "postgresql":  # as with large books, whose chart is fetched after the page
        monkeypatch.setattr(trend, "QUICK_TO_READ", 0)
    costs(service, "0.01", "USD")
    sell(service, school, 100, "20.00")
    service.run("rate", "set", "2031-03", "USD", "GHS", "30")
    for texts in (5, 10):
        school.bulk(numbers(texts))
        hand_over(service)
        in_march.shift(timedelta(days=20))
    tab = open_tab()
    sign_in(tab, add_staff(service))

    follow(tab, "Margin")
    expect(tab.get_by_text("April 2031 so far cannot be worked out")).to_be_visible()
    tab.get_by_text("Show as a table").click()
    expect(tab.get_by_role("row", name="April 2031 GHS 2.00 USD 0.10 Needs a rate")).to_be_visible()
    assert accessibility_faults(tab) == []
    follow(tab, "Give the rate for USD")
    tab.get_by_label("Rate", exact=True).fill("15")
    press(tab, "Save the rate")

    expect(tab.get_by_text("The Service made GHS 0.50 in April 2031")).to_be_visible()
    bars = tab.locator("#year g rect")
    expect(bars).to_have_count(36)
    drawn = [(it.get_attribute("y"), it.get_attribute("height")) for it in bars.all()[-6:]]
    assert [tuple(round(float(it[:-1])) for it in bar) for bar in drawn] == [
        *((33, 33), (17, 50), (67, 17)),  # on a scale from 2 down to -1: 1.00, 1.50 and -0.50
        *((0, 67), (17, 50), (50, 17)),
    ]
    tab.get_by_label("Month", exact=True).select_option("2031-03")
    press(tab, "Show")
    expect(tab.get_by_text("The Service lost GHS 0.50 in March 2031")).to_be_visible()


@pytest.mark.damages_the_books
def test_what_an_upgrade_could_not_recover_is_not_known(service, school, admin):
    created(school.try_code())
    hand_over(service)
    service.sql("UPDATE text_books SET account = '', country = ''")

    page = admin.get("margin", by="account")

    assert "Not known Not known 1" in words_of(page)
    row = admin.get(link(page, "Not known"))
    assert "Not known in March 2031" in words_of(row)
    assert admin.get(link(row, "<svg[^>]*><path[^>]*></svg>Export")).text.count("\n") == 1
