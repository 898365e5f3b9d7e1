"""Staff's pages for a client's notifications and a product's wording."""

import pytest

from tests.standins.slack import SECRET, Slack
from tests.support.notifications import AMA, EVENT, finished, notify, outcomes
from tests.support.staff import problems_of, words_of
from tests.support.tabs import press


@pytest.fixture
def database():
    return "sqlite"


@pytest.fixture
def theirs(school):
    return f"client/{school.organisation}/notifications/school"


def test_staff_set_switches_accounts_and_rules_as_the_api_reads_them(school, admin, theirs):
    admin.post(f"{theirs}/channel/sms/switch", to="off")
    with Slack() as slack:
        account = f"{theirs}/channel/slack"
        assert "It works" in words_of(admin.submit(account, value_url=slack.hook(), test="yes"))
        assert problems_of(admin.submit(account, value_url="hooks.slack.com"))[0].startswith(
            "URL: "
        )
        admin.do(account, value_url=slack.hook())
    assert SECRET not in admin.get(account).text + admin.read("audit")
    rule = {"event": " appointment_reminder ", "channel": "sms", "enabled": "y"}
    assert "whole number" in problems_of(admin.submit(f"{theirs}/rules", rule, offsets="soon"))[0]

    listed = words_of(admin.do(f"{theirs}/rules", rule, offsets="90,4320"))

    assert "3 days before 1 hour 30 minutes before" in listed
    assert school.get("rule/appointment_reminder/sms")["offsets"] == [4320, 90]
    assert (school.get("channel/sms")["active"], school.get("channel/slack")["has_account"]) == (
        False,
        True,
    )
    admin.do(account, remove="yes")
    assert school.get("channel/slack")["has_account"] is False


def test_a_clients_wording_starts_from_the_products_and_can_go_back_to_it(school, admin, theirs):
    slot = f"wording/{EVENT}/whatsapp"
    opened = admin.do(
        "product/school/wording", event=EVENT, channel="whatsapp", audience="customer"
    )
    assert opened.url.path == f"/console/product/school/{slot}"
    typed = {"template": "shipped", "language": "en", "parameters": "{name}\r\n\r\n{order}"}
    assert problems_of(admin.submit(f"product/school/{slot}", typed, language="")) == [
        "Template’s language: WhatsApp wording needs a language."
    ]
    admin.do(f"product/school/{slot}", typed)
    assert "They now get the product’s default wording" in admin.read(f"{theirs}/{slot}")

    admin.do(f"{theirs}/{slot}", typed, template="ours")
    assert [school.get(slot)[each] for each in ("source", "template", "tokens")] == [
        "organisation",
        "ours",
        ["name", "order"],
    ]

    admin.do(f"{theirs}/{slot}", remove="yes")
    assert school.get(slot)["source"] == "product"


def test_staff_find_what_failed_and_retry_it_from_its_notification_alone(
    service, school, twilio, admin, support, theirs
):
    twilio.script("refuse")
    sent = finished(school, notify(school, [AMA], ["sms"], reference="o-42"))
    page, text = f"notification/{sent['public_id']}", sent["deliveries"][0]["message"]
    assert "Finished, 1 missed" in support.read(theirs, search="o-42", state="failed")
    assert "Nothing matches" in support.read(theirs, state="unknown")
    assert "1 delivery never left" in support.read(page)
    assert "part of a notification" in support.read(f"message/{text}")

    assert "Trying 1 delivery again" in words_of(admin.do(page))

    assert list(outcomes(school, sent).values()) == ["sent"]
    assert "nothing to retry" in problems_of(admin.submit(page))[0]
    assert len(twilio.received) == 1


def test_a_texts_preview_follows_the_typing(school, tab, theirs):
    tab.goto(f"/console/{theirs}/wording/{EVENT}/sms")

    tab.get_by_label("Body").fill("Order {order} is “ready”")

    tab.locator("#preview").get_by_text("left double quotation mark").wait_for()
    assert school.every("wording") == []
    press(tab, "Save")
    tab.get_by_text("The wording is saved.").wait_for()
    assert school.get(f"wording/{EVENT}/sms")["tokens"] == ["order"]
