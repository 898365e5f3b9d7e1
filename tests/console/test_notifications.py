"""Staff's pages for a client's notifications and a product's wording."""

import pytest

from tests.standins.slack import SECRET, Slack
from tests.support.notifications import AMA, EVENT, finished, notify, outcomes, put
from tests.support.staff import problems_of, words_of
from tests.support.tabs import press


@pytest.fixture
def database():
    return "sqlite"


@pytest.fixture
def theirs(school):
    return f"client/{school.organisation}/notifications/school"


def test_staff_set_switches_and_accounts_as_the_api_reads_them(school, admin, theirs):
    admin.post(f"{theirs}/channel/sms/switch", to="off")
    with Slack() as slack:
        account = f"{theirs}/channel/slack"
        assert "It works" in words_of(admin.submit(account, value_url=slack.hook(), test="yes"))
        assert problems_of(admin.submit(account, value_url="hooks.slack.com"))[0].startswith(
            "URL: "
        )
        admin.do(account, value_url=slack.hook())
    assert SECRET not in admin.get(account).text + admin.read("audit")
    assert "cover notifications and appointments only" in admin.read(f"{theirs}/channels")
    assert (school.get("channel/sms")["active"], school.get("channel/slack")["has_account"]) == (
        False,
        True,
    )
    assert "The Slack account of" in admin.read(f"{account}/remove")
    assert school.get("channel/slack")["has_account"] is True
    admin.do(f"{account}/remove")
    assert school.get("channel/slack")["has_account"] is False


def test_a_rule_is_added_once_edited_and_removed_for_a_client_or_its_product(
    service, school, admin, theirs
):
    typed = {"event": " appointment_reminder ", "channel": "sms", "enabled": "y"}
    rule = "rule/appointment_reminder/sms"

    def refused(page=f"{theirs}/rules", **changed):
        return problems_of(admin.submit(page, typed | changed))[0]

    assert "whole number" in refused(offsets="soon")
    for unclear in ("1,440", "60, 10,080", "43,200"):
        assert "could be one offset or two" in refused(offsets=unclear)
    assert "would never go" in refused(event="appointment_confirmed", offsets="60")

    listed = words_of(admin.do("product/school/rules", typed, offsets="60,120"))
    assert "2 hours before 1 hour before" in listed
    assert "Cancelled E-mail, Text" in listed
    assert all("already" in refused(page) for page in ("product/school/rules", f"{theirs}/rules"))
    admin.do(f"{theirs}/{rule}", enabled="y", offsets="90,4320")
    assert [school.get(it)["offsets"] for it in (rule, f"product/{rule}")] == [
        [4320, 90],
        [120, 60],
    ]

    assert "That one is on, and reminds 2 hours before and" in admin.read(f"{theirs}/{rule}/remove")
    admin.do(f"{theirs}/{rule}/remove")
    assert admin.get(f"{theirs}/{rule}/remove").status_code == 404

    # The release let any event's rule keep offsets.
    service.sql("UPDATE notification_rules SET event = 'apointment_reminder'")
    assert "Its offsets (120, 60) do nothing" in admin.read("product/school/rules")
    assert put(school, "rule/apointment_reminder/sms", enabled=False)["offsets"] == [120, 60]
    admin.do(f"{theirs}/rule/apointment_reminder/sms", enabled="y")
    admin.do("product/school/rule/apointment_reminder/sms/remove")
    assert [each["offsets"] for each in school.every("rule")] == [[]]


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

    admin.do(f"product/school/{slot}?locale=fr", typed, template="envoi")
    hidden = "fr The template ours The client’s default wording wins. The product’s fr wording is"
    assert hidden in admin.read(f"{theirs}/wording")

    asked = admin.read(f"{theirs}/{slot}/remove")
    assert f"for {EVENT} by WhatsApp" in asked
    assert "The template ours" in asked
    admin.do(f"{theirs}/{slot}/remove")
    assert "fr The template envoi The product’s" in admin.read(f"{theirs}/wording")
    assert school.get(slot)["source"] == "product"


def test_staff_find_what_failed_and_retry_it_from_its_notification_alone(
    service, school, twilio, admin, support, theirs
):
    twilio.script("refuse")
    sent = finished(school, notify(school, [AMA], ["sms"], reference="o-42"))
    page, text = f"notification/{sent['public_id']}", sent["deliveries"][0]["message"]
    assert "Finished, 1 missed" in support.read(
        f"{support.do(theirs, term='o-42').url}&state=failed"
    )
    assert "Nothing matches" in support.read(theirs, state="unknown")
    assert "1 delivery never left" in support.read(page)
    assert "part of a notification" in support.read(f"message/{text}")

    assert "Trying 1 delivery again" in words_of(admin.do(f"{page}/retry"))

    assert list(outcomes(school, sent).values()) == ["sent"]
    assert "nothing to retry" in problems_of(admin.submit(f"{page}/retry"))[0]
    assert len(twilio.received) == 1


def test_a_texts_preview_follows_the_typing(school, tab, theirs):
    tab.goto(f"/console/{theirs}/wording/{EVENT}/sms")

    tab.get_by_label("Body").fill("Yɛda wo ase for order {order}")

    tab.locator("#preview").get_by_text("small letter open e").wait_for()
    assert school.every("wording") == []
    press(tab, "Save")
    tab.get_by_text("The wording is saved.").wait_for()
    assert school.get(f"wording/{EVENT}/sms")["tokens"] == ["order"]


def test_the_live_preview_says_what_is_wrong_with_markdown(admin, theirs):
    typed = {"subject": "Marks", "format": "markdown", "body": "| a |\n|-|\n| 1 | 2 |"}

    preview = admin.post(f"{theirs}/wording/{EVENT}/email", typed, headers={"HX-Request": "true"})

    assert preview.status_code == 200
    assert "Body: Line 3 has more cells" in words_of(preview)
