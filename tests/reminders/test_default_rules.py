"""A product's rules for all its organisations, and each organisation's own."""

from tests.support.appointments import DAY, HOUR, START
from tests.support.marks import on_both_databases
from tests.support.notifications import AMA, notify, outcomes, put

REMINDER = "rule/appointment_reminder/sms"


def read(product, path=REMINDER):
    rule = product.get(path)
    return rule["source"], rule["enabled"], rule["offsets"]


@on_both_databases
def test_a_default_holds_for_each_organisation_until_it_has_its_own(service, diary, clinic, twilio):
    other, school = service.add_client("Another clinic", "clinic"), service.add_client("A school")
    for each in (clinic, other, school):
        put(each, "appointment/a1", starts_at=START.isoformat(), customer=AMA, silent=True)
    assert diary.schedule() == 0

    service.run("rule", "set", "clinic", "appointment_reminder", "sms", "--offsets", "60,120")
    assert put(other, REMINDER, enabled=False)["offsets"] == [120, 60]
    put(clinic, f"product/{REMINDER}", offsets=[4320, 60])
    assert [read(each) for each in (clinic, other, school)] == [
        ("product", True, [4320, 60]),
        ("organisation", False, [120, 60]),
        ("built_in", False, []),
    ]
    assert diary.queued_at(START - 3 * DAY) == 1
    diary.send()

    assert [other.request("DELETE", REMINDER).status_code for _ in range(2)] == [204, 404]
    assert other.every("rule") == other.every("product/rule") == clinic.every("rule")
    assert diary.queued_at(START - 2 * DAY) == 1
    diary.send()
    assert len(twilio.received) == 2

    service.run("rule", "remove", "clinic", "appointment_reminder", "sms")
    assert (service.run("rule", "list", "clinic"), diary.queued_at(START - HOUR)) == ([], 0)


def test_a_default_that_is_off_stops_the_products_notifications_alone(service, clinic):
    other = service.add_client("Another clinic", "clinic")
    own_server = service.add_server(clinic.organisation, "--organisation", clinic.organisation)
    service.run("rule", "set", "clinic", "order_shipped", "inbox", "--off")
    put(other, "rule/order_shipped/inbox", enabled=True)

    told = [outcomes(each, notify(each, ["7"], ["inbox"])) for each in (clinic, other, own_server)]

    assert [each["7", "inbox"] for each in told] == ["skipped rule_off", "sent", "sent"]
    assert own_server.request("PUT", f"product/{REMINDER}", json={}).status_code == 403
