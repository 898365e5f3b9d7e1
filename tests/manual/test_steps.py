"""The numbered steps of the pages for people in a browser lead where they say."""

from playwright.sync_api import expect

from tests.manual.pages import DOCS, Page
from tests.support.recipients import link_in
from tests.support.staff import PASSWORD, add_staff
from tests.support.tabs import press, sign_in


def follow_steps(tab, name, answers):
    """Uses each bold label in turn. `answers` has what to enter in the fields among them."""
    labels = Page(DOCS / name).labels()
    assert answers.keys() <= set(labels)
    for label in labels:
        if label in answers:
            answers[label](tab.get_by_label(label, exact=True))
        else:
            choose_or_read(tab, label)


def choose_or_read(tab, label):
    """A label may have a hint after it, and a button may repeat the heading above it."""
    words = tab.locator(f'//body//*[text()[normalize-space() = "{label}"]]').last
    expect(words).to_be_visible()
    if words.evaluate("element => !!element.closest('a, button, label')"):
        words.click()


def typing(words):
    return lambda field: field.fill(words)


def signing_in(email):
    return {"E-mail address": typing(email), "Password": typing(PASSWORD)}


def test_staff_find_a_failed_text_and_resend_it(service, school, open_tab):
    service.set("notify.charge_texts", "true")
    school.try_text()
    service.give_credit(school, 5)
    tab = open_tab(javascript=False)
    tab.goto("/console")
    search = {"Number, address, reference or any ID": typing("024 412 3456")}

    follow_steps(tab, "console.md", signing_in(add_staff(service)) | search)

    expect(tab.get_by_text("It is a copy of")).to_be_visible()


def test_an_admin_sends_to_a_list(service, school, open_tab):
    tab = open_tab(javascript=False)
    sign_in(tab, add_staff(service))
    rows = b"Phone number,Pupil,Amount\n024 412 3456,Ama,450.00\n020 000 0001,Kofi,380.00"
    file = {"name": "fees.csv", "mimeType": "text/csv", "buffer": rows}
    answers = {
        "Client": lambda field: field.select_option("Odumase Hill School · School"),
        "Text": typing("{Pupil} owes GHS {Amount}."),
        "Title": typing("Fees"),
        "File": lambda field: field.set_input_files(file),
    }

    follow_steps(tab, "lists.md", answers)

    expect(tab.get_by_text("0 of 2 handled")).to_be_visible()


def test_a_member_buys_credit(school, paystack, bursar, open_tab):
    tab = open_tab(javascript=False, standins=[paystack.url])
    tab.goto("/billing")

    def pay(_):
        press(tab, "Continue to pay")
        press(tab, "Pay")  # on the gateway's own page

    follow_steps(tab, "billing.md", signing_in(bursar.email) | {"Continue to pay": pay})

    expect(tab.get_by_role("heading", name="Receipt 000001")).to_be_visible()
    assert school.credit() == 1000


def test_a_recipient_stops_announcements(school, open_tab):
    text = school.text("Choose your messages: {preferences_url}")
    tab = open_tab(javascript=False)
    tab.goto(link_in(text["text"]))

    follow_steps(tab, "recipients.md", {"Texts": lambda _: tab.get_by_label("Texts").uncheck()})

    [opt_out] = school.every("opt-out")
    assert (opt_out["channel"], opt_out["kind"]) == ("sms", "announcement")
