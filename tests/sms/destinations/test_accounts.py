"""Named accounts: one driver connected twice, and disconnecting."""

import json

from tests.support.marks import on_sqlite
from tests.support.routes import GHANA_20, NIGERIA, carried_by
from tests.support.waiting import eventually


def names(service):
    return [it["name"] for it in service.run("provider", "list")]


def test_each_account_takes_only_its_own_reports(service, school, accounts):
    one, two, _ = accounts.values()
    service.run("route", "set", "NG", "two")
    service.start_sending()
    text = school.until(school.text(to=NIGERIA), "sent")
    [sent] = two.received

    assert sent.callback_url.startswith(f"{service.url}/v1/notify/report/two?")
    assert service.report(one, sent, "failed").status_code == 401
    assert service.report(two, sent, "delivered").status_code == 200
    assert school.read(text)["state"] == "delivered"
    assert service.http.post("/v1/notify/report/four").status_code == 404


@on_sqlite
def test_a_command_takes_a_name_wherever_it_took_a_driver(service, accounts):
    changed = service.run("provider", "connect", "Two", "--per-second", 7)

    assert (changed["name"], changed["driver"], changed["per_second"]) == ("two", "twilio", 7)
    assert service.run("provider", "test", "two")["works"]
    assert service.run("provider", "pause", " TWO")["paused"]
    assert names(service) == ["one", "three", "two"]


@on_sqlite
def test_a_name_that_could_mislead_is_refused(service, accounts):
    refused = {
        "one": "one is the name of a twilio account",
        "arkesel": "the name of another driver",
        **dict.fromkeys(["a/b", "two words", "", "x" * 41], "Use up to 40 letters"),
    }

    for name, cause in refused.items():
        assert cause in service.refusal("provider", "connect", "log", "--name", name)
    assert names(service) == ["one", "three", "two"]


def test_a_disconnected_account_keeps_its_history_and_takes_reports(
    service, school, accounts, later
):
    two = accounts["two"]
    service.run("route", "set", "GH", "two", "--kind", "single")
    school.post("sender", {"name": "Odumase"})
    service.start_sending()
    texts = [school.until(school.text(), "sent") for _ in range(2)]
    assert "single texts to Ghana (GH)" in service.refusal("provider", "disconnect", "two")
    service.run("route", "remove", "GH", "--kind", "single")

    service.run("provider", "disconnect", "two")

    assert names(service) == ["one", "three"]
    assert {it["provider"] for it in service.run("senders")} == {"one", "three"}
    assert "not connected" in service.refusal("route", "set", "GH", "two")
    assert service.report(two, two.received[0], "delivered").status_code == 200
    two.set_status(two.received[1].id, "undelivered")
    service.stop_sending()
    later(minutes=6)
    service.run("check")
    service.start_sending()
    eventually(lambda: [school.read(it)["state"] for it in texts] == ["delivered", "undelivered"])

    service.stop_sending()
    later(days=31)
    service.run("purge")
    assert service.sql("SELECT name FROM provider_accounts WHERE sealed_settings IS NULL") == [
        ("two",)
    ]
    assert service.report(two, two.received[0], "delivered").status_code == 401


def test_a_name_can_be_connected_again_with_its_secrets_typed_again(service, school, accounts):
    service.run("provider", "disconnect", "two")
    assert "account_sid" in service.refusal("provider", "connect", "two")

    service.connect(accounts["two"], name="two", sender=None)

    service.run("provider", "use", "two")
    service.start_sending()
    assert carried_by(school, school.text(), accounts) == "two"


def test_with_every_account_disconnected_there_is_no_provider(service, school, twilio):
    service.run("route", "remove", "any")
    service.run("provider", "disconnect", "twilio")
    assert "not connected" in service.refusal("sender", "twilio", "Newname")
    assert service.run("provider", "connect", "log")["role"] is None
    service.run("provider", "disconnect", "log")
    service.start_sending()

    assert school.until(school.text(), "failed")["reason"] == "no_provider"


def test_the_first_real_account_takes_over_every_route_from_log(service, school, request):
    for name in ("log", "spare"):
        service.run("provider", "connect", "log", "--name", name)
        service.run("sender", name, "Acme")
    service.set("notify.charge_texts", "true")
    bought = ("--reason", "purchase", "--note", "Cash", "--price", "5", "--currency", "GHS")
    service.run("credit", "adjust", school.organisation, "--by", 10, *bought)
    service.run("price", "set", "GH", 3)
    service.run("route", "set", "+23320", "spare", "log")
    service.start_sending()
    batch = school.until(school.bulk([GHANA_20]), "finished")
    eventually(lambda: school.read(batch)["counts"]["delivered"])
    assert service.sql("SELECT provider, logged FROM messages") == [("spare", True)]
    assert json.loads((service.data_dir / "texts.jsonl").read_text())["to"] == GHANA_20

    twilio = request.getfixturevalue("twilio")

    assert [it["accounts"] for it in service.run("route", "list")] == [["twilio"]]
    assert school.credit() == 10
    assert carried_by(school, school.text(to=GHANA_20), {"twilio": twilio}) == "twilio"
    earned = {it["name"]: it["earnings"] for it in service.run("report", "--by", "account")["rows"]}
    assert earned == {"spare": {}, "twilio": {"GHS": "1.50"}}


def test_a_name_at_log_does_not_hide_a_providers_refusal(service, school, request):
    name = ("Odumase", "--client", school.organisation)
    service.run("provider", "connect", "log")
    school.post("sender", {"name": "Odumase"})
    service.run("sender", "log", *name)
    assert school.get("sender")["state"] == "registered"

    request.getfixturevalue("twilio")
    assert school.get("sender")["state"] == "pending"
    service.run("sender", "twilio", *name, "--refused", "Too like a bank's")
    assert school.get("sender")["state"] == "refused"
