"""Sender names: requests, decisions, and which name a text goes under."""

import pytest

from tests.support.product import created, errors_of
from tests.support.waiting import eventually


def ask_for(school, name):
    response = school.post("sender", {"name": name})
    assert response.status_code == 202, response.text
    return response.json()


def records(service):
    clients = [each for each in service.run("senders") if each["client"]]
    return sorted((each["provider"], each["name"], each["state"]) for each in clients)


def test_the_first_row_that_fits_gives_the_name(service, school, twilio):
    own = service.add_server(school.organisation, "--organisation", school.organisation)
    service.start_sending()

    def sent_as(client, record):
        eventually(lambda: client.read(record)["state"] != "queued")
        return client.read(record)["reason"] or twilio.received[-1].sender

    assert sent_as(school, school.text()) == "Acme"
    assert sent_as(own, own.text()) == "no_sender"
    service.set("notify.sender_fallback", "false", school)
    assert sent_as(school, school.text()) == "no_sender"
    assert sent_as(school, created(school.try_code())) == "Acme"
    service.run("sender", "sailup", "Elsewhere", "--client", school.organisation)
    assert sent_as(school, school.text()) == "no_sender"
    service.run("sender", "twilio", "Odumase", "--client", school.organisation)
    assert sent_as(own, own.text()) == "Odumase"
    assert sent_as(school, created(school.try_code())) == "Odumase"


def test_the_name_is_chosen_as_the_text_leaves(service, school, twilio):
    text = school.text()
    service.run("sender", "twilio", "+12025550143")
    service.start_sending()

    school.until(text, "sent")
    assert twilio.received[0].sender == "+12025550143"


@pytest.mark.usefixtures("twilio", "sailup")
def test_a_request_is_registered_once_any_account_agrees(service, school, receiver):
    school.listen(receiver, "notify.sender_changed")
    service.add_client("Another", product="clinic").listen(receiver, "notify.sender_changed")
    service.start_sending()
    client = ("Odumase", "--client", school.organisation)
    assert school.get("sender") == {"name": None, "state": "none", "sends_as": "Acme"}

    assert ask_for(school, " Odumase") == {
        "name": "Odumase",
        "state": "pending",
        "sends_as": "Acme",
    }
    submitted = service.run("sender", "twilio", *client, "--submitted")
    ask_for(school, "Odumase")
    assert (submitted["requested_by"], bool(submitted["submitted_at"])) == (school.server, True)
    assert records(service) == [
        ("sailup", "Odumase", "to_register"),
        ("twilio", "Odumase", "submitted"),
    ]

    decisions = [
        (("sailup", *client, "--refused", "Too like a bank's"), "refused", "Acme"),
        (("twilio", *client), "registered", "Odumase"),
        (("sailup", *client), "registered", "Odumase"),
    ]
    for told, (decision, state, sends_as) in enumerate(decisions, start=1):
        service.run("sender", *decision)
        standing = {"name": "Odumase", "state": state, "sends_as": sends_as}
        assert school.get("sender") == standing
        eventually(lambda told=told: len(receiver.received) == told)
        assert (
            receiver.received[-1].json["data"] == {"organisation": school.organisation} | standing
        )


@pytest.mark.usefixtures("twilio")
def test_another_name_withdraws_the_undecided_and_replaces_the_registered(service, school):
    client = ("--client", school.organisation)
    ask_for(school, "First")
    service.run("sender", "twilio", "First", *client)
    ask_for(school, "Second")

    assert ask_for(school, "Third") == {"name": "Third", "state": "pending", "sends_as": "First"}
    assert records(service) == [
        ("twilio", "First", "registered"),
        ("twilio", "Third", "to_register"),
    ]

    service.run("sender", "twilio", "Third", *client)
    assert records(service) == [("twilio", "Third", "registered")]
    assert ask_for(school, "First") == {"name": "First", "state": "pending", "sends_as": "Third"}


def test_a_provider_connected_later_is_asked_too(service, school):
    assert ask_for(school, "Odumase") == {"name": "Odumase", "state": "pending", "sends_as": None}

    service.run("provider", "connect", "log")

    assert records(service) == [("log", "Odumase", "to_register")]


def test_bad_names_and_unexplained_refusals_are_refused(service, school):
    for name in ["Ab", "Twelve chars", "1School", "Odu-mase", "Ɔdumase", "+233244123456"]:
        assert list(errors_of(school.post("sender", {"name": name}))) == ["name"]
    client = ("--client", school.organisation)

    assert "3 to 11" in service.refusal("sender", "log", "+233244123456", *client)
    assert "reason" in service.refusal("sender", "log", "Odumase", *client, "--refused", " ")
    assert "not waiting" in service.refusal("sender", "log", "Odumase", *client, "--submitted")
