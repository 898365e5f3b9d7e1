"""What every sending driver must do, tried through real sockets.

A driver inherits the tests by a small class at the end of this file.
"""

import gzip
import json
import threading
import time
from functools import partial

import pytest

from nuntius.providers import deadline, http, http_transport
from nuntius.providers.channels.contract import Note, Words
from nuntius.providers.channels.slack import Slack, SlackSettings
from nuntius.providers.channels.whatsapp import WhatsApp, WhatsAppSettings
from nuntius.providers.contract import NoAnswer
from nuntius.providers.mail.resend import Resend, ResendSettings
from nuntius.providers.mail.smtp import Smtp
from nuntius.providers.mail.smtp_settings import SmtpSettings
from nuntius.providers.sms.registry import DRIVERS
from tests import standins
from tests.providers.mail.kit import LETTER, SURROUNDINGS
from tests.providers.sms.kit import TEXT, connect
from tests.standins import raw, resend, slack, whatsapp
from tests.standins.raw import RawServer
from tests.standins.smtp import SmtpServer

SOON = 0.4  # seconds: a deadline that is meant to pass
YES, MAYBE = ("yes", None), ("maybe", None)
MESSAGE, ACCOUNT, PACE = (("no", fault) for fault in ("message", "account", "pace"))
PAGE = b"<html><h1>Gateway</h1>\xff</html>"


def verdict(answer):
    return answer.taken, answer.fault


class Contract:
    """A subclass gives:

    - `stand_in()`, a server that speaks the provider's wire, and `taken(server)`, its count;
    - `send(server, admit)` and `works(server)`, which use the driver on any server;
    - `read`, `success_begins` and `success_ends`, with which a `RawServer` plays the provider.
    """

    def answering(self, *steps):
        return RawServer(self.read, *steps)

    def test_a_message_is_accepted_once(self):
        with self.stand_in() as server:
            answer = self.send(server)
            assert (verdict(answer), answer.detail, self.taken(server)) == (YES, "", 1)
            assert self.works(server)

    def test_no_connection_is_the_accounts_fault(self, canned):
        canned.stop()
        assert verdict(self.send(canned)) == ACCOUNT
        assert not self.works(canned)

    def test_a_deadline_that_has_passed_sends_nothing(self):
        with self.stand_in() as server, deadline.within(0):
            assert (self.send(server).taken, self.taken(server)) == ("no", 0)

    def test_silence_is_a_maybe(self):
        with self.answering(raw.keep_silent) as server, deadline.within(SOON):
            assert (verdict(self.send(server)), server.connections) == (MAYBE, 1)

    def test_a_drip_is_given_up_as_a_maybe(self):
        steps = raw.say(self.success_begins), raw.drip, raw.say(self.success_ends)
        with self.answering(*steps) as server, deadline.within(SOON):
            assert (verdict(self.send(server)), server.finished) == (MAYBE, 0)

    def test_a_connection_test_has_a_deadline_of_its_own(self, monkeypatch):
        monkeypatch.setattr(deadline, "LONGEST_QUESTION", 0.1)
        with RawServer(raw.say(self.success_begins), raw.drip) as server:
            assert (self.works(server), server.finished) == (False, 0)

    def test_a_dropped_line_is_a_maybe_and_is_not_tried_again(self):
        with self.answering() as server:
            assert (verdict(self.send(server)), server.connections) == (MAYBE, 1)

    def test_an_oversized_answer_is_not_read_to_its_end(self):
        steps = raw.say(self.success_begins), raw.flood(), raw.say(self.success_ends)
        with self.answering(*steps) as server:
            assert (verdict(self.send(server)), server.finished) == (MAYBE, 0)

    def test_an_answer_in_no_known_protocol_is_a_maybe(self):
        with self.answering(raw.say(b"\x00\xff What?\r\n\r\n")) as server:
            assert verdict(self.send(server)) == MAYBE

    def test_waiting_for_the_pace_uses_none_of_the_time_to_answer(self):
        with self.stand_in() as server, deadline.within(SOON):
            assert verdict(self.send(server, partial(time.sleep, SOON))) == YES

    def test_a_turn_that_comes_too_late_is_not_taken(self, monkeypatch):
        monkeypatch.setattr(deadline, "LONGEST_SEND", 5)
        with self.stand_in() as server, deadline.within(5):
            answer = self.send(server, partial(time.sleep, 0.01))
            assert (verdict(answer), self.taken(server)) == (PACE, 0)

    def test_a_line_that_drops_during_the_wait_for_the_pace_is_not_taken(self):
        with self.stand_in() as server:
            answer = self.send(server, lambda: (server.stop(), time.sleep(0.1)))
            assert (verdict(answer), self.taken(server)) == (PACE, 0)


class HttpContract(Contract):
    """A subclass gives `attempt(server)` in place of `send`, its `secret`, and `error(words)`."""

    read = staticmethod(raw.read_request)
    success_begins = b"HTTP/1.1 200 OK\r\nConnection: close\r\n\r\n"
    success_ends = b"ok"
    key_refused = ACCOUNT
    key_statuses = (401, 403, 404, 405)

    def send(self, server, admit=lambda: None):
        with http.before_write(admit):
            return self.attempt(server)

    def test_a_drip_in_the_headers_is_given_up_though_nobody_set_a_deadline(self, monkeypatch):
        monkeypatch.setattr(http_transport, "LONGEST_REQUEST", SOON)
        with self.answering(raw.say(b"HTTP/1.1 200 OK\r\nX-Slow:"), raw.drip) as server:
            assert (verdict(self.send(server)), server.finished) == (MAYBE, 0)

    def test_an_answer_that_is_not_the_providers_own_never_fails_the_message(self, canned):
        statuses = {
            MAYBE: (200, 408, 500, 502, 503),
            ACCOUNT: (400, 401, 402, 403, 404, 405, 409, 413, 422),
            PACE: (429,),
        }
        for expected, some in statuses.items():
            for status in some:
                for body in (PAGE, b"", b"[" * 5000, []):
                    canned.says(status, body, {"Content-Type": "text/html"})
                    assert verdict(self.send(canned)) == expected, (status, body)

    def test_a_page_does_not_pass_the_connection_test(self, canned):
        for status in (200, 404):
            canned.says(status, PAGE)
            assert not self.works(canned)

    def test_json_of_the_wrong_shape_raises_nothing(self, canned):
        names = ("id", "sid", "data", "messages", "message", "error", "name", "code", "status")
        for status in (200, 400, 500):
            for value in (None, True, 1.5, [], [[]], {}, {"code": []}):
                canned.says(status, dict.fromkeys(names, value))
                assert self.send(canned).taken != "yes"

    def test_the_providers_own_400_is_the_messages_fault(self, canned):
        canned.says(400, self.error("no_good"))
        answer = self.send(canned)
        assert (verdict(answer), "no_good" in answer.detail) == (MESSAGE, True)

    def test_a_429_passes_on_how_long_to_wait(self, canned):
        canned.says(429, self.error("slow_down"), {"Retry-After": "7"})
        answer = self.send(canned)
        assert (verdict(answer), answer.retry_after) == (PACE, 7)

    def test_a_refused_key_and_a_wrong_path(self, canned):
        for status in self.key_statuses:
            canned.says(status, self.error("no_entry"))
            assert verdict(self.send(canned)) == self.key_refused, status

    def test_a_detail_is_bounded_storable_and_free_of_secrets(self, canned):
        words = f"Key {self.secret}\x00\ud800" + "x" * 10_000
        for status in (200, 400, 401, 429, 500):
            for body in (self.error(words), self.error(self.secret), self.secret.encode()):
                canned.says(status, body)
                detail = self.send(canned).detail
                assert self.secret not in detail
                assert detail.isprintable()
                assert 0 < len(detail) < 5000

    def test_a_compressed_answer_is_unpacked_only_up_to_the_limit(self, canned):
        error = self.error("no_good")
        body = error if isinstance(error, bytes) else json.dumps(error).encode()
        for padding, expected in ((0, MESSAGE), (http_transport.MOST_BYTES_READ, ACCOUNT)):
            canned.says(400, gzip.compress(b" " * padding + body), {"Content-Encoding": "gzip"})
            assert verdict(self.send(canned)) == expected

    def test_no_thread_is_started(self, monkeypatch):
        starters, start = [], threading.Thread.start

        def noted(thread):
            starters.append(threading.current_thread())
            start(thread)

        with self.stand_in() as server:
            monkeypatch.setattr(threading.Thread, "start", noted)
            assert verdict(self.send(server)) == YES
        assert threading.current_thread() not in starters


class TextContract(HttpContract):
    secret = "a-secret-key"

    def driver(self, server):
        fields = DRIVERS[self.stand_in.driver].fields
        made_up = {field.name: self.secret if field.secret else "AC1" for field in fields}
        credentials = getattr(server, "credentials", made_up)
        return connect(self.stand_in.driver, server.url, **credentials)

    def attempt(self, server):
        return self.driver(server).send(TEXT)

    def works(self, server):
        try:
            self.driver(server).balance()
        except NoAnswer:
            return False
        return True

    def taken(self, server):
        return len(server.received)


class TestAfricasTalking(TextContract):
    stand_in = standins.AfricasTalking

    def error(self, words):
        return words.encode(errors="replace")


class TestArkesel(TextContract):
    stand_in = standins.Arkesel

    def error(self, words):
        return {"status": "error", "message": words}


class TestHubtel(TextContract):
    stand_in = standins.Hubtel
    key_statuses = (401, 404, 405)  # its 403 is about the recipient

    def error(self, words):
        return {"status": 8, "statusDescription": words}


class TestMNotify(TextContract):
    stand_in = standins.MNotify

    def error(self, words):
        return {"status": "error", "message": words}


class TestSailup(TextContract):
    stand_in = standins.Sailup

    def error(self, words):
        return {"detail": words}


class TestTwilio(TextContract):
    stand_in = standins.Twilio

    def error(self, words):
        return {"code": 21211, "message": words}


class TestResend(HttpContract):
    stand_in = resend.Resend
    secret = resend.API_KEY

    def driver(self, server):
        return Resend(ResendSettings(api_key=self.secret, base_url=server.url), SURROUNDINGS)

    def send(self, server, admit=lambda: None):
        return self.driver(server).send(LETTER, admit)

    def works(self, server):
        return self.driver(server).test().works

    def taken(self, server):
        return len(server.sent)

    def error(self, words):
        return {"name": "an_error", "message": words}

    @pytest.mark.parametrize(
        ("status", "name", "expected", "ask_again"),
        [
            (403, "invalid_api_key", ACCOUNT, False),
            (429, "daily_quota_exceeded", ACCOUNT, False),
            (429, "monthly_quota_exceeded", ACCOUNT, False),
            (403, "validation_error", ("no", "route"), False),
            (422, "validation_error", MESSAGE, False),
            (409, "concurrent_idempotent_requests", MAYBE, True),
            (409, "invalid_idempotent_request", MAYBE, False),
            (500, "application_error", MAYBE, True),
        ],
    )
    def test_its_own_errors(self, canned, status, name, expected, ask_again):
        canned.says(status, {"name": name})
        answer = self.send(canned)
        assert (verdict(answer), answer.ask_again) == (expected, ask_again)

    def test_a_revoked_key_is_the_accounts_fault_though_it_comes_as_a_400(self, canned):
        canned.says(400, {"name": "validation_error", "message": "API key is invalid"})
        assert verdict(self.send(canned)) == ACCOUNT


class TestSlack(HttpContract):
    stand_in = slack.Slack
    secret = "secret_of_the_hook"
    key_refused = MESSAGE  # the address is the key, and each recipient may have their own

    def driver(self, server):
        return Slack(SlackSettings(url=f"{server.url}/{self.secret}"), allow_private=True)

    def attempt(self, server):
        note = Note("dlv_1", "fees.due", f"{server.url}/{self.secret}", Words("Hello"), {})
        return self.driver(server).send(note)

    def works(self, server):
        return self.driver(server).test().works

    def taken(self, server):
        return len(server.posted)

    def error(self, words):
        return words.encode(errors="replace")

    def test_a_workflows_webhook_answers_in_json(self, canned):
        for status, body, expected in (
            (200, {"ok": True}, YES),
            (200, {"ok": False}, MAYBE),
            (404, {"ok": False, "error": "trigger_not_found"}, MESSAGE),
        ):
            canned.says(status, body)
            assert verdict(self.send(canned)) == expected

    def test_a_dead_address_and_a_429_concern_one_recipient(self, canned):
        for status, body in ((410, b"channel_is_archived"), (302, b"")):
            canned.says(status, body)
            assert verdict(self.send(canned)) == MESSAGE
        canned.says(429)
        assert self.send(canned).recipient_only


class TestWhatsApp(HttpContract):
    stand_in = whatsapp.WhatsApp
    secret = whatsapp.SECRETS["access_token"]

    def driver(self, server):
        account = {"phone_number_id": whatsapp.NUMBER_ID, "access_token": self.secret}
        return WhatsApp(WhatsAppSettings(base_url=server.url, **account), allow_private=True)

    def attempt(self, server):
        return self.driver(server).send(Note("dlv_1", "fees.due", TEXT.to, Words("Hello"), {}))

    def works(self, server):
        return self.driver(server).test().works

    def taken(self, server):
        return len(server.sent)

    def error(self, words):
        return {"error": {"code": 100, "message": words}}

    def test_metas_code_decides_whatever_the_status(self, canned):
        codes = {
            ACCOUNT: (0, 3, 10, 33, 190, 200, 299, 368, 131005, 131031, 131042, 131057, 133010),
            MESSAGE: (130497, 131048, 131049),
            PACE: (4, 80007, 130429, 131056),
            MAYBE: (131000, 131016),
        }
        for expected, some in codes.items():
            for code in some:
                for status in (400, 403, 429, 500):
                    canned.says(status, {"error": {"code": code}})
                    answer = self.send(canned)
                    assert (verdict(answer), answer.recipient_only) == (expected, code == 131056)

    def test_a_missing_template_is_the_messages_fault_even_as_a_404(self, canned):
        canned.says(404, {"error": {"code": 132001}})
        assert verdict(self.send(canned)) == MESSAGE

    def test_a_wrong_phone_number_id_is_the_accounts_fault(self, canned):
        canned.says(400, {"error": {"code": 100, "error_subcode": 33}})
        assert verdict(self.send(canned)) == ACCOUNT


class TestSmtp(Contract):
    stand_in = SmtpServer
    read = staticmethod(raw.read_letter)
    success_begins, success_ends = b"250 ", b"OK\r\n"

    def driver(self, server):
        return Smtp(SmtpSettings(host="127.0.0.1", port=server.port, security="none"), SURROUNDINGS)

    def send(self, server, admit=lambda: None):
        return self.driver(server).send(LETTER, admit)

    def works(self, server):
        return self.driver(server).test().works

    def taken(self, server):
        return len(server.received)
