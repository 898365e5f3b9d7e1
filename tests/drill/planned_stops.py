"""An upgrade and restarts under load, by the steps in docs/deploying.md.

Nothing else goes wrong meanwhile, so a message that ends `unknown` is the fault of a stop.
"""

import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from itertools import count
from random import Random

from tests.drill import traffic
from tests.drill.fleet import Fleet
from tests.drill.judge import judge
from tests.drill.smpp import SmppAccount
from tests.drill.traffic import Send
from tests.isolation.providers import SmtpServer, Twilio
from tests.support import mail
from tests.support.product import numbers
from tests.support.waiting import PATIENCE, eventually

FIRST_PLACE = 90_000  # past the numbers of the other traffic
BACKLOG = 100  # texts, and half as many e-mails, that are accepted while providers do not answer
SLOW_ANSWER = 3  # seconds into a stop, by when a process that did not wait would have gone


class CalmFleet(Fleet):
    """Its providers are well. It is set up only with commands that the last release has too."""

    def __init__(self, stack, scaled_out, release=None):
        super().__init__(stack, scaled_out, release)
        self._stack, self._places = stack, count(FIRST_PLACE, BACKLOG)
        self.provider, self.mailer = (stack.enter_context(it()) for it in (Twilio, SmtpServer))
        self.providers, self.mailers = {"twilio": self.provider}, [self.mailer]
        self.provider.delay = 0.05
        credentials = mail.as_options(self.provider.credentials)
        options = ("--base-url", self.provider.url, "--per-second", 200)
        self.service.run("provider", "connect", "twilio", *credentials, *options)
        self.service.run("sender", "twilio", "Acme")
        mail.connect(self.service, self.mailer)
        if not release:
            self.connect_smpp()
        self.start()

    def connect_smpp(self):
        self.smpp = SmppAccount(self, self._stack)

    def open_calls(self):
        """Leaves a call unanswered on every account, and a backlog behind it. Gives those sends."""
        people = numbers(BACKLOG, next(self._places))
        sends = [
            Send("bulk", self.clients[0], people),
            Send("email", self.clients[0], [f"{it[1:]}@example.com" for it in people[::2]]),
        ]
        self.provider.hang()
        self.mailer.hang()
        if self.smpp:
            self.smpp.smsc.hold()
            sends += self.smpp.sends(len(traffic.WORDINGS))
        for send in sends:
            send.make()
        eventually(lambda: self.provider.hanging and self.mailer.hanging)
        eventually(lambda: not self.smpp or self.smpp.smsc.held)
        return sends

    def stop(self):
        processes, heard = [self.web, *self.workers], self._stops_logged()
        for process in processes:
            process.terminate()
        eventually(lambda: self._stops_logged() > heard)
        time.sleep(SLOW_ANSWER)
        self.provider.mend()
        self.mailer.mend()
        if self.smpp:
            self.smpp.smsc.release()
        assert {process.wait(2 * PATIENCE) for process in processes} == {0}

    def _stops_logged(self):
        return self.service.process_log.count('"stopping"')


def restart(fleet):
    fleet.stop()
    fleet.start()


def upgrade(fleet):
    fleet.stop()
    _back_up(fleet)
    fleet.service.install_todays_code()
    assert "another version" in fleet.service.refusal("verify")
    assert fleet.service.spawn("db", "upgrade").wait(2 * PATIENCE) == 0
    fleet.start()
    fleet.connect_smpp()


def _back_up(fleet):
    file = fleet.service.data_dir / "backup"
    if fleet.scaled_out:
        pg_dump = fleet.postgresql.programs / "pg_dump"
        subprocess.run([pg_dump, "-Fc", "-f", file, fleet.postgresql.url("drill")], check=True)
    else:
        fleet.service.run("backup", file)


def drill(fleet, messages, steps, seed, say):
    planned, sends, wrong = traffic.plan(fleet.clients, messages, Random(seed)), [], []
    with (
        ThreadPoolExecutor(traffic.PRODUCTS_AT_ONCE) as products,
        traffic.reporting(fleet, seed) as said_to_fail,
    ):
        for place, step in enumerate(steps):
            share = planned[place :: len(steps)]
            for send in share if step is upgrade else []:  # the release has neither of these
                send.paused = send.has_attachments = False
            before, during = share[::2], share[1::2]
            list(products.map(Send.make, before))
            before += fleet.open_calls()
            made = products.map(Send.make, during)
            say(f"{step.__name__.capitalize()}, after {fleet.requests():,} texts.")
            began = time.monotonic()
            step(fleet)
            say(f"It was serving again after {time.monotonic() - began:.0f} s.")
            list(made)
            wrong += filter(None, products.map(Send.wrong_about_a_repeat, before))
            sends += before + during
        fleet.wait_until_drained()
    fleet.take_the_last_receipts()
    verdict = judge(fleet, sends, said_to_fail, wrong)
    cancelled = {to for send in sends if send.cancelled for to in send.to}
    wrong += [f"{to} is unknown." for to in verdict.recipients_in("unknown")]
    wrong += [f"{to} failed." for to in verdict.recipients_in("failed") - cancelled - said_to_fail]
    verdict.faults = len(steps)
    return verdict
