"""A real SMTP server on loopback that keeps what it is given, and misbehaves when told to."""

import asyncio
import email
import email.policy
import math
import ssl
import threading
from collections import defaultdict, deque
from dataclasses import dataclass

from aiosmtpd.controller import Controller
from aiosmtpd.smtp import SMTP, AuthResult

from tests.support.ports import free_port

DROP = "drop"  # in place of a reply: close the connection


@dataclass(frozen=True)
class Received:
    id: str  # as SES would name it
    sender: str
    to: list
    raw: bytes
    client_port: int  # the same for messages that share a connection
    encrypted: bool

    @property
    def message(self):
        return email.message_from_bytes(self.raw, policy=email.policy.default)

    @property
    def text(self):
        return self.message.get_body("plain").get_content().replace("\r\n", "\n")

    @property
    def html(self):
        return self.message.get_body("html").get_content()

    @property
    def attachments(self):
        """Each one's bytes, by its name."""
        parts = self.message.iter_attachments()
        return {part.get_filename(): part.get_payload(decode=True) for part in parts}

    @property
    def unsubscribe_url(self):
        return self.message["List-Unsubscribe"].strip("<>")


class _Session(SMTP):
    async def _handle_client(self):
        if self.event_handler.admits(self.transport):
            return await super()._handle_client()
        await self.push("421 4.7.0 Too many connections")
        return self.transport.close()


class _Controller(Controller):
    def factory(self):
        return _Session(self.handler, **self.SMTP_kwargs)


class SmtpServer:
    def __init__(self, security="none", certificate=None, login=None, **options):
        self.received = []
        self.most_connections = math.inf  # any more are greeted with 421
        self.turned_away = 0
        self.offers_pipelining = True
        self.port = free_port()
        self.settings = {"host": "127.0.0.1", "port": self.port, "security": security}
        self._script = defaultdict(deque)
        self._released = threading.Event()
        self._released.set()
        self._controller = None
        self._sessions = set()
        self._greeted = set()
        self._options = options
        if certificate:
            context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
            certificate.configure_cert(context)
            self._options["ssl_context" if security == "tls" else "tls_context"] = context
        if login:
            self.settings |= dict(zip(("username", "password"), login, strict=True))
            self._options |= {"authenticator": self._check_login, "auth_required": True}
        self.start()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.release()
        self.stop()

    @property
    def addresses(self):
        return sorted(address for each in self.received for address in each.to)

    def script(self, stage, *replies):
        """Give these replies, one each, to the next `MAIL`, `RCPT` or final `DOT`."""
        self._script[stage].extend(replies)

    def hold(self):
        """Keep what arrives, but say nothing after its final dot until `release`."""
        self._released.clear()

    def release(self):
        self._released.set()

    def start(self):
        self._controller = _Controller(
            self, "127.0.0.1", self.port, server_hostname="mx.example", **self._options
        )
        self._controller.start()

    def stop(self):
        """Refuse new connections and cut those that are open."""
        if self._controller:
            while self._sessions:
                self._controller.loop.call_soon_threadsafe(self._sessions.pop().abort)
            self._controller.stop()
            self._controller = None

    def admits(self, transport):
        self._greeted = {each for each in self._greeted if not each.is_closing()}
        if len(self._greeted) >= self.most_connections:
            self.turned_away += 1
            return False
        self._greeted.add(transport)
        return True

    def _check_login(self, server, session, envelope, mechanism, given):
        right = [self.settings[name].encode() for name in ("username", "password")]
        return AuthResult(success=[given.login, given.password] == right, handled=False)

    def _scripted(self, stage, server):
        reply = self._script[stage].popleft() if self._script[stage] else None
        if reply == DROP:
            server.transport.abort()
        return reply

    async def handle_EHLO(self, server, session, envelope, hostname, offers):  # noqa: N802
        session.host_name = hostname
        greeting, *others = offers
        return [greeting, "250-PIPELINING", *others] if self.offers_pipelining else offers

    async def handle_MAIL(self, server, session, envelope, address, options):  # noqa: N802
        self._sessions.add(server.transport)
        envelope.mail_from = address
        return self._scripted("MAIL", server) or "250 OK"

    async def handle_RCPT(self, server, session, envelope, address, options):  # noqa: N802
        envelope.rcpt_tos.append(address)
        return self._scripted("RCPT", server) or "250 OK"

    async def handle_DATA(self, server, session, envelope):  # noqa: N802
        encrypted = server.transport.get_extra_info("ssl_object") is not None
        message_id = f"0102aa11-{self.port}-{len(self.received):06}"
        sent = (envelope.mail_from, envelope.rcpt_tos, envelope.content)
        script = self._script["DOT"]
        if not (script and script[0][0] in "45"):
            self.received.append(Received(message_id, *sent, session.peer[1], encrypted))
        while not self._released.is_set():
            await asyncio.sleep(0.01)
        return self._scripted("DOT", server) or f"250 Ok {message_id}"
