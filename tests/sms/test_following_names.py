"""Sender names at a provider that takes requests for them, and says what it has decided."""

from concurrent.futures import ThreadPoolExecutor

from tests.standins import MNotify
from tests.support.marks import on_sqlite
from tests.support.staff import signed_in
from tests.support.waiting import eventually


def submit(service, client, name, account="mnotify"):
    client.post("sender", {"name": name})
    service.run("sender", account, name, "--client", client.organisation, "--submitted")


def test_a_submitted_name_is_requested_once_and_used_when_approved(
    service, school, mnotify, receiver
):
    school.listen(receiver, "notify.sender_changed")
    submit(service, school, "Odumase")
    service.run("check")
    service.run("check")
    [request] = mnotify.name_requests
    assert request["sender_name"] == "Odumase"
    assert "Odumase Hill School" in request["purpose"]
    assert school.get("sender")["state"] == "pending"

    mnotify.names["Odumase"] = "Approved"
    service.run("check")
    service.start_sending()

    school.until(school.text(), "sent")
    assert mnotify.received[0].sender == "Odumase"
    eventually(lambda: receiver.received)
    assert mnotify.name_questions == ["Odumase"] * 3


@on_sqlite
def test_a_refusal_is_recorded_with_the_providers_word(service, school, mnotify):
    mnotify.names["Odumase"] = "Rejected"
    submit(service, school, "Odumase")

    service.run("check")

    assert school.get("sender")["state"] == "refused"
    assert "“Rejected”" in service.run("senders")[-1]["reason"]


@on_sqlite
def test_a_client_cannot_take_an_approved_name_that_staff_have_not_seen(service, school, mnotify):
    mnotify.names["Acme"] = "Approved"
    school.post("sender", {"name": "Acme"})

    service.run("check")

    assert (school.get("sender")["state"], mnotify.name_questions) == ("pending", [])
    assert "records its decision" in signed_in(service, "admin").read("sender-names")


def test_a_name_withdrawn_while_the_provider_is_asked_stays_withdrawn(service, school, mnotify):
    mnotify.names["Odumase"] = "Approved"
    submit(service, school, "Odumase")
    mnotify.hold()
    with ThreadPoolExecutor(1) as pool:
        checking = pool.submit(service.run, "check")
        eventually(lambda: mnotify.name_questions)
        school.post("sender", {"name": "Hill"})
        mnotify.release()
        checking.result()

    assert school.get("sender") == {"name": "Hill", "state": "pending", "sends_as": "Acme"}


@on_sqlite
def test_an_account_that_is_down_holds_up_no_other(service, school, mnotify):
    with MNotify() as second:
        service.connect(second, name="second")
        second.names["Odumase"] = "Approved"
        submit(service, school, "Odumase")
        submit(service, school, "Odumase", "second")
        mnotify.stop()

        service.run("check")

    states = {it["provider"]: it["state"] for it in service.run("senders") if it["client"]}
    assert states == {"mnotify": "submitted", "second": "registered"}
