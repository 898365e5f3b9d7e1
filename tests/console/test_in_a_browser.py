import pytest
from playwright.sync_api import expect

from nuntius.pages.security import HTMX_VERSION
from tests.support.browser import PHONE
from tests.support.tabs import accessibility_faults, follow, press


@pytest.fixture
def database():
    return "sqlite"


def test_htmx_runs_under_the_security_policy_and_a_phone_has_a_menu(tab):
    assert tab.evaluate("htmx.version") == HTMX_VERSION
    tab.set_viewport_size(PHONE)
    expect(tab.get_by_role("link", name="Audit log")).to_be_hidden()

    press(tab, "Menu")
    follow(tab, "Audit log")

    expect(tab.get_by_role("row", name="Staff added")).to_contain_text("ama@example.com")
    assert accessibility_faults(tab) == []
