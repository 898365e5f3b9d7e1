"""Staying bound to an SMSC: one link after another, with longer waits after each failure."""

import threading
import time
from collections.abc import Callable

import structlog

from nuntius.providers.sms.contract import Answer, NoAnswer, OutgoingText, SessionStatus, Store
from nuntius.providers.sms.smpp.inbox import Inbox
from nuntius.providers.sms.smpp.link import Closed, Link
from nuntius.providers.sms.smpp.sending import Sender
from nuntius.providers.sms.smpp.settings import SmppSettings

# In seconds.
RECONNECT_WAITS = (0.2, 1, 2, 4, 8, 15, 30)  # after the first failure in a row, the second…
STEADY_AFTER = 5.0  # a link that lasts so long ends a run of failures

_log = structlog.stdlib.get_logger("nuntius")

_LEAVING = "Nuntius unbound."


class SmppSession:
    def __init__(self, settings: SmppSettings, store: Store) -> None:
        self.status = SessionStatus("opening")
        self._settings = settings
        self._inbox = Inbox(settings, store)
        self._sender = Sender(settings, self._link_within, self._inbox.expect)
        self._link: Link | None = None
        self._link_changed = threading.Condition()
        self._closing = threading.Event()

    def send(self, text: OutgoingText, admit: Callable[[], None]) -> Answer:
        return self._sender.send(text, admit)

    def open(self) -> None:
        threading.Thread(target=self._run, name="smpp link", daemon=True).start()

    def close(self) -> None:
        with self._link_changed:
            self._closing.set()
            self._link_changed.notify_all()
            if self._link:
                self._link.leave(_LEAVING)

    def _run(self) -> None:
        failures = 0
        try:
            with self._inbox:
                while not self._closing.is_set():
                    failures = 1 if self._bind_and_serve() >= STEADY_AFTER else failures + 1
                    self._closing.wait(RECONNECT_WAITS[min(failures, len(RECONNECT_WAITS)) - 1])
        except Exception:  # its keeper sees that it has closed, and opens another
            _log.exception("driver_failed", host=self._settings.host)
        finally:
            self._change_to(None, SessionStatus("closed", _LEAVING))

    def _bind_and_serve(self) -> float:
        """Returns how long the link was up."""
        try:
            link = Link(self._settings, self._closing.is_set)
            bound_at = time.monotonic()
            self._change_to(link, SessionStatus("up"))
            link.serve(self._inbox.take)
            lasted, trouble = time.monotonic() - bound_at, link.why_ending
        except NoAnswer as error:
            lasted, trouble = 0, str(error)
        except Exception as error:  # nothing else would bind again
            _log.exception("driver_failed", host=self._settings.host)
            lasted, trouble = 0, f"The driver failed ({type(error).__name__})."
        if not self._closing.is_set():
            _log.warning("link_down", host=self._settings.host, cause=trouble)
        self._change_to(None, SessionStatus("down", trouble))
        return lasted

    def _change_to(self, link: Link | None, status: SessionStatus) -> None:
        with self._link_changed:
            self._link, self.status = link, status
            self._link_changed.notify_all()
            if link and self._closing.is_set():
                link.leave(_LEAVING)

    def _link_within(self, seconds: float) -> Link:
        """One that takes submits. Raises Closed."""

        def is_up() -> bool:
            return self._link is not None and self._link.why_ending is None

        with self._link_changed:
            self._link_changed.wait_for(lambda: is_up() or self._closing.is_set(), seconds)
            if self._link and is_up():
                return self._link
            why = self._link.why_ending if self._link else self.status.trouble
            raise Closed(why or "The link is not up yet.")
