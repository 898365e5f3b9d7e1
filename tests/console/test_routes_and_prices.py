"""Accounts, routes, prices and costs, as staff and members meet them."""

import re

import pytest
from playwright.sync_api import expect

from tests.standins import Twilio
from tests.support.browser import PHONE
from tests.support.forms import untouched
from tests.support.marks import on_both_databases
from tests.support.members import add_member
from tests.support.product import NUMBER
from tests.support.sheets import upload
from tests.support.staff import add_staff, hidden_fields, problems_of, words_of
from tests.support.statements import queries_for
from tests.support.tabs import accessibility_faults, follow, press, scrolls_sideways, sign_in
from tests.support.waiting import eventually

NIGERIAN = "+2348031234567"
OVERVIEW = "/console/"
LIMITS = {"per_second": 5, "in_flight": 2}


@pytest.fixture
def database():
    return "sqlite"


@pytest.fixture
def accounts(service):
    """`log` carries everything. `spare` has a sender name, and `bare` has none."""
    service.run("provider", "connect", "log")
    for name in ("spare", "bare"):
        service.run("provider", "connect", "log", "--name", name)
    service.run("sender", "log", "Acme")
    service.run("sender", "spare", "Spare")


def routes(service):
    return {it["destination"]: it["accounts"] for it in service.run("route", "list")}


def test_a_driver_is_connected_again_under_a_name_and_never_over_another(service, twilio, admin):
    before = service.sql("SELECT sealed_settings FROM provider_accounts")
    with Twilio() as second:
        typed = {f"value_{name}": value for name, value in second.credentials.items()}
        typed |= LIMITS | {"base_url": second.url}
        for name, said in {" Twilio ": "Another account has", "two words": "Use up to 40"}.items():
            assert said in problems_of(admin.submit("providers/new/twilio", typed, name=name))[0]
        assert service.sql("SELECT sealed_settings FROM provider_accounts") == before
        assert second.credentials["account_sid"] not in admin.get("providers/new/twilio").text

        tested = admin.submit("providers/new/twilio", typed, name="twilio-uk", test="yes")
        assert "It works" in words_of(tested)
        page = words_of(admin.do("providers/new/twilio", typed, name="twilio-uk"))

    assert "twilio-uk Not in use Driver: Twilio" in page
    assert f"{service.url}/v1/notify/report/twilio-uk" in page
    assert "The company has no name at twilio-uk" in admin.read("sender-names")


def test_a_paused_account_has_one_status(service, accounts, admin):
    assert "Log Paused Driver: Log" in words_of(admin.press("provider/log/pause"))
    assert "Well" not in admin.read("channels")
    assert service.run("route", "explain", NUMBER)["accounts"][0]["health"] == "paused"


def test_an_account_is_disconnected_only_once_no_route_uses_it(service, accounts, admin):
    asked = admin.get("provider/spare/disconnect")
    assert "Disconnect spare?" in words_of(asked)
    service.run("route", "set", "NG", "spare")

    why_not = "spare is on the route for texts to Nigeria (NG)"
    assert why_not in problems_of(admin.post("provider/spare/disconnect", hidden_fields(asked)))[0]
    assert why_not in admin.read("provider/spare/disconnect")
    assert "Any number" not in admin.read("routes", account="spare")
    admin.do("route/NG/remove")

    assert "spare is disconnected" in words_of(admin.do("provider/spare/disconnect"))
    assert [it["name"] for it in service.run("provider", "list")] == ["bare", "log"]
    assert "Provider disconnected spare" in admin.read("audit")


@on_both_databases
def test_a_route_is_added_reordered_and_never_replaced_unawares(service, accounts, admin):
    admin.do("routes/new", destination=" 00233 (0)24 ", account_1="spare", account_3="log")
    assert routes(service)["+23324"] == ["spare", "log"]

    for typed, said in (
        ({"destination": "+233 24", "account_1": "log"}, "There is already a route for texts to"),
        ({"destination": "024", "account_1": "log"}, "Start a prefix with +"),
        ({"destination": "NG"}, "Choose an account"),
        ({"destination": "NG", "account_1": "log", "account_2": "log"}, "log is named twice"),
    ):
        assert said in problems_of(admin.submit("routes/new", typed))[0]
    older = untouched(admin.get("route/+23324"))
    admin.do("route/+23324", account_1="log", account_2="spare")
    stale = admin.post("route/+23324", older, account_3="bare")

    assert "changed to “log” after you opened this page" in problems_of(stale)[0]
    assert routes(service) == {"+23324": ["log", "spare"], "any": ["log"]}
    assert "Route changed The Service" in admin.read("audit")
    admin.do("route/+23324/remove")
    assert admin.post("route/+23324", older).status_code == 404


def test_removing_a_route_says_what_its_texts_will_do(service, school, accounts, admin):
    own = {"client": school.organisation}
    service.run("route", "set", "GH", "spare")
    service.run("route", "set", "+23324", "log", "--client", school.organisation)

    said = admin.read("route/+23324/remove", **own)
    assert "they take this route, even those that are waiting: spare Ghana (GH), all texts" in said
    assert "no_route" not in said
    assert "Its texts will fail" in admin.read("route/any/remove")

    service.run("route", "remove", "GH")
    service.run("route", "remove", "any")
    service.run("route", "set", "any", "spare", "--kind", "code")
    said = admin.read("route/+23324/remove", **own)
    assert "spare Any number, sign-in codes, every client The rest will fail" in said


def test_a_route_with_no_sender_name_is_a_trouble(service, school, accounts, admin):
    other = service.add_client("Adenta Clinic")
    page = admin.do(
        "routes/new", destination="Nigeria", client=school.organisation, account_1="bare"
    )
    assert "Nigeria (NG) All texts bare No sender name" in words_of(page)
    service.run("route", "set", "KE", "bare")
    assert "2 routes have no sender name at bare" in admin.read(OVERVIEW)

    service.run("sender", "bare", "Adenta", "--client", other.organisation)
    assert "A route has no sender name at bare" in admin.read(OVERVIEW)
    service.run("sender", "bare", "Acme")
    assert "no sender name" not in admin.read(OVERVIEW) + admin.read("routes")


def test_support_can_have_a_number_explained(service, school, accounts, support):
    own = ("--client", school.organisation)
    service.run("route", "set", "+23324", "bare", "spare", "--kind", "bulk", *own)
    service.run("provider", "cost", "spare", "GH", "--price", "0.032", "--currency", "GHS")
    service.run("price", "set", "GH", 2, *own)
    asked = {"number": "024 412 3456", "client": school.organisation}

    said = words_of(support.submit("routes/explain", asked, kind="bulk"))

    assert "It would go by spare, as “Spare”." in said
    assert "Numbers starting +23324, bulk sends, Odumase Hill School Price 2 credits" in said
    assert "1. bare Well None for this text Not known 2. spare Well Spare GHS 0.032" in said
    assert "It would go by log" in words_of(support.submit("routes/explain", asked, kind="single"))
    assert problems_of(support.submit("routes/explain", number="12"))[0].startswith("Number: ")


def test_two_thousand_routes_are_paged_and_searched_with_no_more_queries(
    service, school, accounts, admin
):
    service.run("route", "set", "GH", "spare", "--client", school.organisation)
    service.run("route", "set", "KE", "bare")
    pages = ("routes", "channels", OVERVIEW, f"client/{school.organisation}/routes-and-prices")
    admin.get("routes")
    before = [queries_for(admin.read, page) for page in pages]
    service.sql(
        "WITH RECURSIVE n(i) AS (SELECT 1000 UNION ALL SELECT i + 1 FROM n WHERE i < 2999)"
        " INSERT INTO text_routes (destination, kind, account_ids)"
        " SELECT '+23480' || i, 'all', '[2]' FROM n"
    )
    service.run("route", "set", "KE", "bare")  # a new edition, so that they are read

    first = admin.get("routes")
    assert "100 of 2,003 routes" in words_of(first)
    assert [queries_for(admin.read, page) for page in pages] == before
    assert "+234801099" in admin.read(re.search(r'rel="next" href="([^"]+)"', first.text)[1])
    for typed, rows in {"00234 80 299": 10, "kenya": 1, "odumase SPARE": 1}.items():
        assert admin.get("routes", search=typed).text.count('<th scope="row"') == rows, typed


@on_both_databases
def test_members_see_only_the_prices_that_apply_to_them(service, school, accounts, admin):
    other, member = service.add_client("Adenta Clinic"), add_member(service, school)
    admin.do("prices/new", destination="nigeria", credits="4")
    admin.do("prices/new", destination="KE", credits="77", client=other.organisation)
    service.run("provider", "cost", "spare", "NG", "--price", "0.18", "--currency", "GHS")

    again = admin.submit("prices/new", destination="ng", credits="9")
    assert "It already has a price of 4 credits" in problems_of(again)[0]
    assert problems_of(admin.submit("price/NG", credits="0"))[0].startswith("Credits: ")
    said = member.read("prices")
    assert "Nigeria (NG) 4 Any other number 1" in said
    assert not re.search("Kenya|77|spare|0.18", said)

    page = admin.do("prices/new", destination="any", credits="2", client=school.organisation)
    assert "Its own prices" in words_of(page)
    assert "Credits for a segment Any number 2" in member.read("prices")
    admin.do(f"price/any/remove?client={school.organisation}")
    assert "Nigeria (NG) 4" in member.read("prices")


def test_a_texts_page_gives_its_price_account_and_cost(service, school, accounts, admin):
    service.give_credit(school, 100)
    service.run("route", "set", "NG", "spare")
    service.run("price", "set", "NG", 4)
    new = "provider/spare/costs/new"
    assert (
        "six decimal places"
        in problems_of(admin.submit(new, destination="NG", price="0,18", currency="GHS"))[0]
    )
    admin.do(new, destination="NG", price="0.1", currency="ghs")
    again = admin.submit(new, destination="Nigeria", price="1", currency="USD")
    assert "It already has a cost of GHS 0.10" in problems_of(again)[0]
    admin.do("provider/spare/cost/NG", price=".18", currency="GHS")

    service.start_sending()
    abroad, home = (school.until(school.text(to=to), "delivered") for to in (NIGERIAN, NUMBER))
    admin.do("provider/spare/cost/NG/remove")

    assert (
        "Nigeria (NG) Price 4 credits Account spare Cost to the Service GHS 0.18 An estimate"
    ) in admin.read(f"message/{abroad['public_id']}")
    assert "Account Log Cost to the Service Not known" in admin.read(f"message/{home['public_id']}")
    assert "No cost is known" in admin.read("provider/spare/costs")
    assert re.search(r"Credits .* 2 2 5 ", admin.read(f"client/{school.organisation}/usage"))


def test_a_price_that_changes_after_the_preview_stops_the_send(service, school, accounts, admin):
    service.give_credit(school, 100)
    rows = f"phone,pupil,amount\n{NIGERIAN},Ama,5\n{NUMBER},Yaw,5\n"
    address = upload(admin, school, rows).headers["location"]
    shown = admin.get(address)
    assert "Cost by country" not in words_of(shown)
    service.run("price", "set", "NG", 4)

    refused = admin.post(address, hidden_fields(shown))

    assert "their price changed" in problems_of(refused)[0]
    assert "Nigeria 1 1 4 credits 4 Ghana 1 1 1 credit 1" in words_of(refused)
    assert school.credit() == 100
    admin.press(address, hidden_fields(refused))
    assert school.credit() == 95


def test_the_preview_follows_each_rows_route(service, school, accounts, admin):
    rows = f"phone,pupil,amount\n{NUMBER},Ama,5\n{NIGERIAN},Yaw,5\n+233201234567,Esi,5\n"
    address = upload(admin, school, rows).headers["location"]
    assert "would fail" not in admin.read(address)

    service.run("route", "set", "+23324", "spare", "--kind", "bulk")
    service.run("route", "set", "NG", "bare")
    service.run("route", "remove", "any")

    shown = admin.read(address)
    assert "As things stand, 2 texts would fail" in shown
    assert "Spare" in shown


def test_an_account_whose_driver_has_gone_can_be_disconnected(service, accounts, admin):
    service.sql("UPDATE provider_accounts SET driver = 'acme' WHERE name = 'bare'")

    admin.press(admin.get("provider/bare").headers["location"])

    assert [it["name"] for it in service.run("provider", "list")] == ["log", "spare"]


def test_without_javascript_a_prefix_is_routed_and_a_country_priced(service, school, open_tab):
    service.run("provider", "connect", "log")
    service.run("sender", "log", "Acme")
    service.give_credit(school, 100)
    tab = open_tab(javascript=False)
    sign_in(tab, add_staff(service))

    follow(tab, "Channels")
    follow(tab, "Connect Log")
    tab.get_by_label("Name").fill("second")
    press(tab, "Connect")
    follow(tab, "Sender names")
    follow(tab, "Add a name")
    tab.get_by_label("Name", exact=True).fill("Second")
    tab.get_by_label("second has registered it").check()
    press(tab, "Add the name")
    follow(tab, "Routes")
    follow(tab, "Add a route")
    tab.get_by_label("Destination").fill("+233 24")
    tab.get_by_label("Account 1").select_option("second")
    press(tab, "Add the route")
    follow(tab, "Prices")
    follow(tab, "Add a price")
    tab.get_by_label("Destination").fill("Nigeria")
    tab.get_by_label("Credits").fill("4")
    press(tab, "Add the price")

    follow(tab, "New bulk send")
    tab.get_by_label("Client").select_option("Odumase Hill School · School")
    tab.get_by_label("Text", exact=True).fill("Hello")
    tab.get_by_label("Title").fill("Greetings")
    tab.get_by_label("Or paste rows").fill(f"{NIGERIAN}\n024 412 3456")
    press(tab, "Preview")
    expect(tab.locator("#chosen")).to_contain_text(f"{NIGERIAN} · 1 segment · 4 credits")
    expect(tab.get_by_role("row", name="Nigeria")).to_contain_text("4 credits")
    press(tab, "Send 2 texts")
    expect(tab.get_by_text("5 credits")).to_be_visible()

    service.start_sending()
    handed = "SELECT recipient, provider, sender FROM messages WHERE provider IS NOT NULL"
    eventually(lambda: len(service.sql(handed)) == 2)
    assert set(service.sql(handed)) == {(NIGERIAN, "log", "Acme"), (NUMBER, "second", "Second")}


def test_an_explanation_can_be_read_on_a_phone(service, accounts, open_tab):
    tab = open_tab(viewport=PHONE)
    sign_in(tab, add_staff(service))
    tab.goto("/console/routes/explain")
    tab.get_by_label("Number", exact=True).fill(NIGERIAN)
    press(tab, "Explain")

    expect(tab.get_by_text("It would go by log")).to_be_visible()
    assert tab.url.endswith("/routes/explain")
    assert (accessibility_faults(tab), scrolls_sideways(tab)) == ([], False)
