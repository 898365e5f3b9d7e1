import pytest

from tests.support.browser import DESKTOP, PHONE
from tests.support.crawling import crawl, fill, pages_among
from tests.support.notifications import EVENT
from tests.support.tabs import accessibility_faults, press, scrolls_sideways, sign_in


@pytest.fixture
def database():
    return "sqlite"


@pytest.mark.parametrize(
    ("scheme", "viewport"), [("light", DESKTOP), ("dark", PHONE)], ids=["light wide", "dark phone"]
)
def test_axe_finds_nothing_on_any_page(service, receiver, admin, open_tab, scheme, viewport):
    fill(service, receiver)
    tab, faults = open_tab(color_scheme=scheme, viewport=viewport), {}

    def inspect(name):
        faults[name] = accessibility_faults(tab) + ["too wide"] * scrolls_sideways(tab)

    tab.goto("/console/sign-in")
    press(tab, "Sign in")
    tab.get_by_role("alert").wait_for()
    inspect("a refused form")
    sign_in(tab, admin.email)
    [(paid,)] = service.sql("SELECT public_id FROM payments WHERE state = 'paid'")
    unlinked = [f"payment/{paid}/receipt", f"product/school/wording/{EVENT}/email", "password"]
    unlinked = [f"/console/{path}" for path in (*unlinked, "nowhere")]
    for address in [*pages_among(crawl(service, admin)), *unlinked]:
        tab.goto(address)
        inspect(address)

    assert len(faults) > 25
    assert {name: found for name, found in faults.items() if found} == {}
