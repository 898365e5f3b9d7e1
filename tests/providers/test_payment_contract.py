"""What every payment driver that calls a gateway must do, tried through real sockets."""

import pytest

from nuntius.providers import deadline
from nuntius.providers.contract import NoAnswer
from nuntius.providers.payments.contract import Account, Charge, Started
from nuntius.providers.payments.paystack import Paystack
from tests.standins import paystack, raw
from tests.standins.raw import RawServer

CHARGE = Charge("PAY-1", 5000, "GHS", "ama@example.com", "https://nuntius.test/back")
BEGUN = raw.say(b"HTTP/1.1 200 OK\r\nConnection: close\r\n\r\n")
BAD_ENDINGS = {
    "silence": [raw.keep_silent],
    "a drip": [BEGUN, raw.drip],
    "a dropped line": [],
    "an oversized answer": [BEGUN, raw.flood()],
}


class Contract:
    """A subclass gives `stand_in()`, `driver(server)` and the `secret` that it uses."""

    def why_unanswered(self, server):
        with pytest.raises(NoAnswer) as raised:
            self.driver(server).look_up(CHARGE)
        return str(raised.value)

    def test_a_charge_is_started_and_found(self):
        with self.stand_in() as server:
            assert isinstance(self.driver(server).start(CHARGE), Started)
            assert self.driver(server).look_up(CHARGE).status == "unpaid"

    def test_with_no_connection_no_charge_exists(self, canned):
        canned.stop()
        assert not self.driver(canned).start(CHARGE).may_exist
        assert self.why_unanswered(canned)

    @pytest.mark.parametrize("ending", BAD_ENDINGS)
    def test_without_a_whole_answer_the_charge_may_exist(self, ending, monkeypatch):
        monkeypatch.setattr(deadline, "LONGEST_QUESTION", 0.3)
        with RawServer(raw.read_request, *BAD_ENDINGS[ending]) as server:
            assert self.driver(server).start(CHARGE).may_exist
            assert self.why_unanswered(server)

    def test_a_page_says_nothing_of_a_payment(self, canned):
        for status, may_exist in ((200, True), (404, False), (429, False), (500, True)):
            canned.says(status, b"<html>\xff")
            assert self.driver(canned).start(CHARGE).may_exist == may_exist
            assert self.why_unanswered(canned)

    def test_a_refused_key_is_named_as_the_cause_and_not_repeated(self, canned):
        canned.says(401, {"status": False, "message": f"Invalid key {self.secret}"})
        for said in (self.driver(canned).start(CHARGE).detail, self.why_unanswered(canned)):
            assert said.startswith("The key was refused.")
            assert self.secret not in said


class TestPaystack(Contract):
    stand_in = paystack.Paystack
    secret = paystack.SECRET_KEY

    def driver(self, server):
        return Paystack(Account({"secret_key": self.secret}, server.url))
