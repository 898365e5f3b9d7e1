"""Stand-ins that treat each person in their own way.

A person is a phone number. Every channel's address for them holds its digits, so each stand-in
can tell who a message is for.
"""

import asyncio
import re
import threading

from tests import standins
from tests.standins import resend, slack, smtp, whatsapp
from tests.support.waiting import PATIENCE

_DIGITS = re.compile(r"2332441\d{5}")


def person_in(words):
    return f"+{found[0]}" if (found := _DIGITS.search(words)) else None


def address_of(person):
    return f"{person[1:]}@example.com"


class _Selective:
    def __init__(self, *arguments, **options):
        self.asked = []  # the person of each try, taken or not
        self.taken = []
        self.hanging = []  # those whose answers are being kept back
        self._refusal_for = self._hangs_for = lambda person: None
        self._let_go = threading.Event()
        super().__init__(*arguments, **options)

    def refuse(self, reply, people=None, not_before=None):
        """Give this reply for these people, or else for everyone. `not_before` is an event."""

        def refusal_for(person):
            if not_before:
                not_before.wait(PATIENCE)
            return reply if people is None or person in people else None

        self._refusal_for = refusal_for

    def hang(self, people=None, after=0):
        """Take their messages, but answer none beyond the first `after`."""
        self._let_go.clear()
        self._hangs_for = lambda person: (
            (people is None or person in people) and len(self.taken) > after
        )

    def mend(self):
        self._refusal_for = self._hangs_for = lambda person: None
        self._let_go.set()


class _SelectiveHttp(_Selective):
    def answer(self, request):
        if not (person := person_in(request.path + request.body.decode())):
            return super().answer(request)
        refusal = self._refusal_for(person)
        self.asked.append(person)
        if refusal:
            return refusal
        self.taken.append(person)
        if self._hangs_for(person):
            self.hanging.append(person)
            self._let_go.wait()
            self.hanging.remove(person)
        return super().answer(request)


class Arkesel(_SelectiveHttp, standins.Arkesel):
    pass


class Twilio(_SelectiveHttp, standins.Twilio):
    pass


class Resend(_SelectiveHttp, resend.Resend):
    pass


class Slack(_SelectiveHttp, slack.Slack):
    pass


class WhatsApp(_SelectiveHttp, whatsapp.WhatsApp):
    pass


class Receiver(_SelectiveHttp, standins.Receiver):
    pass


class SmtpServer(_Selective, smtp.SmtpServer):
    _mended = None

    def hang(self, *arguments, **options):
        self._mended = asyncio.Event()
        super().hang(*arguments, **options)

    def mend(self):
        super().mend()
        if self._mended:
            self._controller.loop.call_soon_threadsafe(self._mended.set)

    async def handle_RCPT(self, server, session, envelope, address, options):  # noqa: N802
        refusal = self._refusal_for(person_in(address))
        self.asked.append(person_in(address))
        return refusal or await super().handle_RCPT(server, session, envelope, address, options)

    async def handle_DATA(self, server, session, envelope):  # noqa: N802
        self.taken.append(person := person_in(envelope.rcpt_tos[0]))
        if self._hangs_for(person):
            self.hanging.append(person)
            await self._mended.wait()
            self.hanging.remove(person)
        return await super().handle_DATA(server, session, envelope)


class SmtpWithPassword(SmtpServer):
    def __init__(self):
        self.signing_in = set()  # the connections that offered a password
        super().__init__(login=("office", "right"))

    def start(self):
        self._options["auth_require_tls"] = False
        super().start()

    def _check_login(self, server, session, *offered):
        self.signing_in.add(session)
        return super()._check_login(server, session, *offered)
