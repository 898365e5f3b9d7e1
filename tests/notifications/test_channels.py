"""Slack, WhatsApp and an added channel, through their real drivers."""

import json
import logging
from datetime import datetime

import pytest

from nuntius.providers.mail.contract import Accepted, DriverSettings
from tests.standins import slack as slack_wire
from tests.standins.server import Reply
from tests.standins.whatsapp import LOST, SECRETS, error, signed
from tests.support.marks import on_both_databases
from tests.support.notifications import (
    AMA,
    EVENT,
    finished,
    notify,
    outcomes,
    put,
    read,
    try_notify,
)
from tests.support.product import errors_of, numbers
from tests.support.service import kill
from tests.support.waiting import eventually


def states_of(school, notification):
    return [each["state"] for each in read(school, notification)["deliveries"]]


def test_no_value_can_mention_anyone_on_slack(school, slack):
    blocks = [
        {"type": "section", "text": {"type": "mrkdwn", "text": "*{who}*"}},
        {"type": "image", "image_url": "https://x.example/?{query}", "alt_text": "A chart"},
    ]
    put(school, f"wording/{EVENT}/slack", body="<!here> {who} <{link}|see>", blocks=blocks)
    put(school, "channel/slack", account={"url": slack.hook("usual")})
    values = {"who": "<!channel> R&D @everyone", "link": "!channel", "query": "a=1&b=2"}

    to = [{"name": "On call", "slack": slack.hook("own")}, {"name": "Anyone"}]
    finished(school, notify(school, to, ["slack"], content={}, values=values))

    safe = "&lt;!channel&gt; R&amp;D @everyone"
    assert (
        slack.texts_in("own") == slack.texts_in("usual") == [f"<!here> {safe} <\u200b!channel|see>"]
    )
    section, image = slack.posted[0].json["blocks"]
    assert section["text"] == {"type": "mrkdwn", "text": f"*{safe}*", "verbatim": True}
    assert image["image_url"] == "https://x.example/?a=1&b=2"


def test_a_long_or_blank_value_is_made_to_fit_its_slack_block(school, slack):
    def text(words, kind="mrkdwn"):
        return {"type": kind, "text": words}

    image = {"type": "image", "image_url": "{blank}", "alt_text": "A chart"}
    button = {"type": "button", "text": text("{long}", "plain_text"), "url": "{blank}"}
    blocks = [
        {"type": "header", "text": text("{long}", "plain_text")},
        {"type": "section", "text": text("{ampersands}"), "accessory": image},
        {"type": "section", "fields": [text("{long}"), text("{blank}")], "accessory": button},
        {"type": "context", "elements": [image]},
    ]
    put(school, f"wording/{EVENT}/slack", body="{blank}", blocks=blocks)
    values = {"long": "x" * 5000, "ampersands": "&" * 700, "blank": ""}

    sent = notify(school, [{"slack": slack.hook()}], ["slack"], content={}, values=values)

    assert list(outcomes(school, sent).values()) == ["sent"]
    header, section, fields = slack.posted[0].json["blocks"]
    assert header["text"]["text"] == "x" * 149 + "…"
    assert (section["text"]["text"], "accessory" in section) == ("&amp;" * 599 + "…", False)
    assert [each["text"] for each in fields["fields"]] == ["x" * 1999 + "…", "-"]
    assert fields["accessory"] == {"type": "button", "text": text("x" * 74 + "…", "plain_text")}


def test_slacks_own_json_in_a_string_goes_as_blocks(school, slack):
    blocks = [{"type": "header", "text": {"type": "plain_text", "text": "Shipped"}}]
    cases = [
        ({"text": "Hello", "blocks": blocks, "channel": "#ignored"}, "Hello", blocks),
        ({"blocks": blocks}, "Shipped", blocks),
        ({"text": "Hello"}, "Hello", None),
        ({"error": "full"}, '{"error": "full"}', None),
    ]
    for n, (payload, *expected) in enumerate(cases):
        content = {"slack": json.dumps(payload)}
        finished(school, notify(school, [{"slack": slack.hook(n)}], ["slack"], content=content))
        assert [slack.posted[n].json.get(part) for part in ("text", "blocks")] == expected

    for payload, place in (({"blocks": [1]}, "blocks.0"), ({"attachments": [{}]}, "body")):
        content = {"slack": json.dumps({"text": "Hello"} | payload)}
        refused = try_notify(school, [{"slack": slack.hook()}], ["slack"], content=content)
        assert list(errors_of(refused)) == [f"content.slack.{place}"]


def test_whatsapp_gets_a_whole_number_and_every_kind_of_parameter(service, school, whatsapp):
    def components(bill, pupil, note, reference):
        named = [
            {"type": "text", "parameter_name": name, "text": text}
            for name, text in (("pupil", pupil), ("note", note))
        ]
        link = [{"type": "text", "text": reference}]
        return [
            {"type": "header", "parameters": [{"type": "document", "document": {"link": bill}}]},
            {"type": "body", "parameters": named},
            {"type": "button", "sub_type": "url", "index": 0, "parameters": link},
        ]

    wording = components("{bill}", "{pupil}", "{note}", "pay/{pupil}")
    template = {"template": "fees", "language": "en"}
    options = ("--template=fees", "--language=en", "--components", json.dumps(wording))
    service.run("wording", "set", "school", EVENT, "whatsapp", *options)
    values = {"bill": "https://school.example/7.pdf", "pupil": "Esi\nOwusu", "note": " "}

    for content in ({}, {"whatsapp": template | {"tokens": ["note"]}}):
        sent = notify(school, [AMA], ["whatsapp"], content=content, values=values)
        assert list(outcomes(school, sent).values()) == ["sent"]

    assert [each["to"] for each in whatsapp.sent] == ["+233244123456"] * 2
    assert [each["template"]["components"] for each in whatsapp.sent] == [
        components(values["bill"], "Esi Owusu", "-", "pay/Esi%20Owusu"),
        [{"type": "body", "parameters": [{"type": "text", "text": "-"}]}],
    ]
    assert school.get(f"wording/{EVENT}/whatsapp")["components"] == wording
    twice = {"whatsapp": template | {"tokens": ["note"], "components": wording}}
    refused = try_notify(school, [AMA], ["whatsapp"], content=twice, values=values)
    assert list(errors_of(refused)) == ["content.whatsapp.components"]


def test_only_what_was_certainly_not_taken_waits_and_no_secret_is_ever_shown(
    service, school, slack, whatsapp, caplog, capfd
):
    caplog.set_level(logging.INFO)
    token, answers = SECRETS["access_token"], []
    cases = [
        (
            "slack",
            Reply(404, b"channel_not_found"),
            "failed",
            "Slack answered 404: channel_not_found.",
        ),
        ("slack", Reply(302, slack.hook().encode()), "failed", "Slack answered 302."),
        ("slack", Reply(500, b"rollup_error"), "unknown", "Slack answered 500: rollup_error."),
        ("slack", slack_wire.LOST, "unknown", "answer did not arrive"),
        ("whatsapp", error(400, 132001, f"Bad {token}"), "failed", "error 132001: Bad [hidden]"),
        ("whatsapp", error(400, 131000), "unknown", "131000"),
        ("whatsapp", Reply(200, {"messages": []}), "unknown", "WhatsApp answered 200."),
        ("whatsapp", Reply(503, b"<html>"), "unknown", "WhatsApp answered 503."),
        ("whatsapp", error(500, 131057), "queued", "131057"),
        ("whatsapp", error(400, 130429), "queued", "130429"),
    ]
    service.start_sending()

    for n, (channel, reply, state, said) in enumerate(cases):
        {"slack": slack, "whatsapp": whatsapp}[channel].script(reply)
        sent = notify(school, [AMA | {"slack": slack.hook(f"c{n}")}], [channel])
        eventually(lambda it=sent: read(school, it)["deliveries"][0]["attempts"])
        [delivery] = read(school, sent)["deliveries"]
        assert said in delivery["attempt_log"][0]["detail"]
        assert delivery["state"] == state or (state, delivery["attempts"]) == ("queued", 2)
        answers.append(delivery)

    assert slack.requests == 4
    answers += [
        put(school, "person/7", slack=slack.hook()),
        put(school, "channel/slack", account={"url": slack.hook()}),
        school.every("channel"),
        errors_of(try_notify(school, [{"slack": f"ftp://x/{slack_wire.SECRET}"}], ["slack"])),
        errors_of(try_notify(school, [{"slack": f"a {slack_wire.SECRET}"}], ["slack"])),
    ]
    service.stop_sending()
    assert "hand_over_failed" in caplog.text
    everywhere = (
        json.dumps(answers) + service.everything_stored() + caplog.text + capfd.readouterr().err
    )
    assert [each for each in (slack_wire.SECRET, *SECRETS.values()) if each in everywhere] == []


def test_an_account_is_tried_as_typed_and_its_secrets_go_nowhere_new(
    school, slack, whatsapp, spare
):
    def tried(channel, **account):
        return school.post(f"channel/{channel}/test", {"account": account})

    assert tried("whatsapp").json()["works"] is True
    assert tried("whatsapp", access_token="wrong").json() == {
        "works": False,
        "said": "The access token was refused. WhatsApp error 190: Malformed: Bearer [hidden]",
    }
    assert "account.access_token" in errors_of(tried("whatsapp", base_url=slack.url))
    assert tried("slack", url=slack.hook()).json()["works"] is True
    assert tried("email", **spare.settings).json()["works"] is True
    assert list(errors_of(tried("inbox"))) == ["channel"]
    assert (len(slack.posted), whatsapp.sent, spare.received) == (1, [], [])
    assert [each["channel"] for each in school.every("channel") if each["has_account"]] == [
        "whatsapp"
    ]

    login = {"from_address": AMA["email"], "username": "office", "password": "kept"}
    put(school, "channel/email", account=spare.settings | login)
    assert list(errors_of(tried("email", port=slack.port))) == ["account.password"]
    assert put(school, "channel/whatsapp", account=None)["report_url"] is None


def test_one_slack_address_is_posted_to_once_a_second_and_holds_up_no_other(school, slack):
    to = [{"id": str(n), "slack": slack.hook(name)} for n, name in enumerate(["a", "a", "b"])]

    sent = finished(school, notify(school, to, ["slack"]))

    first, second, other = (
        datetime.fromisoformat(it["attempt_log"][0]["at"]) for it in sent["deliveries"]
    )
    assert first <= other < second
    assert (second - first).total_seconds() > 0.7


@on_both_databases
def test_signed_statuses_move_a_delivery_on_and_never_back(service, school, whatsapp):
    put(
        school, f"wording/{EVENT}/whatsapp", template="shipped", language="en-GB", tokens=["b", "a"]
    )
    sent = []
    for number, script in zip(numbers(3), ([], [], [LOST]), strict=True):
        whatsapp.script(*script)
        worded = {"content": {}, "values": {"a": 1, "b": "two\nlines"}}
        sent.append(finished(school, notify(school, [{"phone": number}], ["whatsapp"], **worded)))
    assert whatsapp.sent[0]["template"] == {
        "name": "shipped",
        "language": {"policy": "deterministic", "code": "en_GB"},
        "components": [
            {
                "type": "body",
                "parameters": [
                    {"type": "text", "text": "two lines"},
                    {"type": "text", "text": "1"},
                ],
            }
        ],
    }

    def report(*statuses, to=whatsapp.report_url, **options):
        status = service.http.post(to, **whatsapp.report(*statuses, **options)).status_code
        return status, [state for each in sent for state in states_of(school, each)]

    sibling = school.acting_for(service.add_client("A sibling"))
    theirs = put(sibling, "channel/whatsapp", account=whatsapp.account)["report_url"]
    assert report((0, "read"), secret="forged") == (401, ["sent", "sent", "unknown"])
    assert report((0, "read"), (2, "read"), to=theirs) == (200, ["sent", "sent", "unknown"])
    settled = (200, ["delivered", "undelivered", "delivered"])
    assert report((0, "read"), (0, "sent"), (1, "failed"), (2, "delivered")) == settled
    assert report((0, "failed"), (1, "delivered"), (2, "sent")) == settled
    assert "131026" in read(school, sent[1])["deliveries"][0]["detail"]
    for body in (b"[]", b'{"entry": [1, {"changes": {"value": {"statuses": [null]}}}]}'):
        assert service.http.post(whatsapp.report_url, **signed(body)).status_code == 200

    def confirmed(token):
        asked = {"hub.mode": "subscribe", "hub.verify_token": token, "hub.challenge": "115"}
        return service.http.get(whatsapp.report_url, params=asked)

    assert (confirmed(SECRETS["verify_token"]).text, confirmed("é").status_code) == ("115", 403)


@pytest.mark.parametrize("echo", [True, False], ids=["with our reference", "without"])
def test_a_status_that_beats_the_answer_is_kept(service, school, whatsapp, echo):
    whatsapp.hold()
    sent = notify(school, [AMA], ["whatsapp"])
    service.start_sending()
    eventually(lambda: whatsapp.sent)

    service.http.post(whatsapp.report_url, **whatsapp.report((0, "delivered"), echo=echo))
    whatsapp.release()

    eventually(lambda: read(school, sent)["deliveries"][0]["attempts"])
    eventually(lambda: states_of(school, sent) == ["delivered"])


def test_a_crash_in_the_middle_of_a_post_is_unknown_and_never_repeated(
    service, school, slack, later
):
    slack.hold()
    sent = notify(school, [{"id": "7", "slack": slack.hook()}], ["slack", "inbox"])
    sender = service.spawn_sender()
    eventually(lambda: slack.posted)

    kill(sender)
    later(seconds=30)

    assert list(outcomes(school, sent).values()) == ["unknown interrupted", "sent"]
    assert (slack.requests, len(school.every("person/7/inbox"))) == (1, 1)


class Pager:
    class settings(DriverSettings):  # noqa: N801
        tower: str

    label, contact, takes = "Pager", "phone", ("body",)
    per_second, paced_by_address = 100, False
    paged = ()

    def __init__(self, settings, *, allow_private):
        self._tower = settings.tower

    def send(self, note):
        Pager.paged += ((self._tower, note.to, note.filled(note.words.body)),)
        return Accepted()


def test_another_package_adds_a_channel_by_entry_point(school, install):
    install("nuntius.channels", pager=f"{__name__}:Pager")
    put(school, "channel/pager", account={"tower": "Accra"})
    put(school, f"wording/{EVENT}/pager", body="Call {name}")

    assert list(outcomes(school, notify(school, [AMA], ["pager"])).values()) == ["sent"]
    assert Pager.paged == (("Accra", "+233244123456", "Call Ama Owusu"),)
