import pytest

from tests.support.crawling import crawl, fill, pages_among
from tests.support.notifications import EVENT
from tests.support.tabs import faults_wide_and_narrow, press, sign_in


@pytest.fixture
def database():
    return "sqlite"


def test_axe_finds_nothing_on_any_page(service, receiver, admin, open_tab):
    fill(service, receiver)
    tab, faults = open_tab(), {}

    def inspect(name):
        faults[name] = faults_wide_and_narrow(tab)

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
