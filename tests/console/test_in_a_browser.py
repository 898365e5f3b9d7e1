import re

import pyotp
import pytest
from playwright.sync_api import expect

from tests.support.browser import PHONE
from tests.support.product import NUMBER, created
from tests.support.staff import PASSWORD, add_staff
from tests.support.tabs import accessibility_faults, follow, press, sign_in


@pytest.fixture
def database():
    return "sqlite"


def test_htmx_runs_under_the_security_policy_and_a_phone_has_a_menu(tab):
    assert tab.evaluate("htmx.version") == "2.0.11"  # as the manual says
    tab.set_viewport_size(PHONE)
    expect(tab.get_by_role("link", name="Audit log")).to_be_hidden()

    press(tab, "Menu")
    follow(tab, "Audit log")

    expect(tab.get_by_role("row", name="Staff added")).to_contain_text("ama@example.com")
    assert accessibility_faults(tab) == []


def test_credit_is_added_with_the_password(service, school, tab):
    follow(tab, "Clients")
    follow(tab, "Odumase Hill School")
    follow(tab, "Add or take credit")
    tab.get_by_label("Credits").fill("1,500")
    tab.get_by_label("Reason").select_option("Purchase")
    tab.get_by_label("Note").fill("Invoice 42")
    tab.get_by_label("Your password").fill("not my password")
    press(tab, "Change the credit")

    expect(tab).to_have_title(re.compile("^Error: "))
    expect(tab.get_by_role("alert")).to_be_focused()
    follow(tab, "Your password: That is not your password.")
    tab.keyboard.type(PASSWORD)
    tab.get_by_role("button", name="Change the credit").dblclick()

    expect(tab.get_by_role("row", name="Invoice 42")).to_contain_text("+1,500")
    assert school.credit() == 1500


def test_two_step_sign_in_is_set_up_and_then_asked_for(tab, later):
    tab.get_by_role("link", name="Your account").click()
    follow(tab, "Turn on")
    app = pyotp.TOTP(tab.locator("#secret").inner_text().replace(" ", ""))
    tab.get_by_label("The six digits").fill(app.now())
    tab.get_by_label("Your password").fill(PASSWORD)
    press(tab, "Turn on")
    assert len(tab.locator("#codes").inner_text().split()) == 10
    assert accessibility_faults(tab) == []
    press(tab, "Sign out")
    later(minutes=1)

    sign_in(tab, "ama@example.com")
    tab.get_by_label("Code").fill(app.now())
    assert accessibility_faults(tab) == []
    press(tab, "Sign in")

    expect(tab.get_by_role("navigation", name="Console")).to_be_visible()
    tab.goto("/console/account/two-step/off")
    assert accessibility_faults(tab) == []


def test_an_invitation_link_is_copied_and_used(tab, open_tab):
    tab.context.grant_permissions(["clipboard-read", "clipboard-write"])
    follow(tab, "Staff")
    follow(tab, "Invite someone")
    tab.get_by_label("E-mail address").fill("kofi@example.com")
    tab.get_by_label("Your password").fill(PASSWORD)
    press(tab, "Invite")
    tab.wait_for_load_state()
    press(tab, "Copy")
    expect(tab.get_by_role("button", name="Copied")).to_be_visible()
    assert accessibility_faults(tab) == []
    link = tab.evaluate("navigator.clipboard.readText()")

    kofi = open_tab()
    kofi.goto(link)
    assert accessibility_faults(kofi) == []
    kofi.get_by_label("New password").fill("a password of his own")
    press(kofi, "Save and sign in")

    follow(kofi, "Staff")
    expect(kofi.get_by_role("row", name="kofi@example.com")).to_contain_text("Support")
    expect(kofi.get_by_role("link", name="Invite someone")).to_have_count(0)


def test_the_preview_follows_the_wording(service, tab):
    follow(tab, "Templates")
    follow(tab, "Add a template")
    tab.wait_for_load_state()
    preview = tab.locator("#preview")
    tab.get_by_label("Code", exact=True).fill("fees")
    tab.get_by_label("Wording").fill(
        "Dear {name}, it’s time to pay this term’s fees, wɔfa. " + "x" * 30
    )
    expect(preview).to_contain_text("2 segments")
    expect(preview).to_contain_text("latin small letter open o")

    tab.get_by_label("Example for {name}").fill("Ama")
    expect(preview).to_contain_text("Dear Ama,")
    expect(tab.get_by_label("Example for {name}")).to_be_focused()
    assert accessibility_faults(tab) == []
    tab.get_by_label("Secret: name").check()
    tab.get_by_label("Wording").fill("Dear {name}, it’s time to pay this term’s fees. " + "x" * 30)
    expect(preview).not_to_contain_text("raise the price")
    press(tab, "Save")

    expect(tab.get_by_role("status")).to_contain_text("The template fees is added.")
    [saved] = [each for each in service.run("template", "list") if each["code"] == "fees"]
    assert saved["text"].startswith("Dear {name}, it’s time")
    assert saved["secret_tokens"] == ["name"]


def test_without_javascript_a_phone_gets_from_nothing_to_a_working_key(service, open_tab):
    tab = open_tab(javascript=False, viewport=PHONE)
    sign_in(tab, add_staff(service))

    def go(page, action):
        press(tab, "Menu")
        follow(tab, page)
        follow(tab, action)

    go("Clients", "Add a client")
    tab.get_by_label("Name").fill("Odumase Hill School")
    press(tab, "Add the client")
    go("Templates", "Add a template")
    tab.get_by_label("Code", exact=True).fill("hello")
    tab.get_by_label("Wording").fill("Hello\n{name}")
    press(tab, "Update the preview")
    expect(tab.locator("#preview")).to_contain_text("10 characters")
    press(tab, "Save")
    go("Products and servers", "Add a server")
    tab.get_by_label("Name").fill("The school's own")
    press(tab, "Add the server")

    key = {"Authorization": f"Bearer {tab.locator('#key').inner_text()}"}
    body = {"to": NUMBER, "template": "hello", "values": {"name": "Ama"}}
    assert (
        created(service.http.post("/v1/notify/sms", json=body, headers=key))["text"] == "Hello\nAma"
    )
