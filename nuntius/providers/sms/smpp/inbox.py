"""Receipts and replies on their way to being stored. None is acknowledged before that."""

import threading
import time
from collections import OrderedDict
from dataclasses import replace
from queue import SimpleQueue

import structlog

from nuntius.providers.sms.contract import Reply, Report, Store
from nuntius.providers.sms.smpp import deliveries, statuses
from nuntius.providers.sms.smpp.link import Acknowledge
from nuntius.providers.sms.smpp.pdus import Pdu
from nuntius.providers.sms.smpp.settings import SmppSettings

MOST_WAITING = 20_000  # past this, the SMSC is told to try later
MOST_AT_ONCE = 250  # in one call to the store, which other writers may have to wait for
GATHER = 0.01  # seconds in which they gather to share a commit, once they are coming in a stream
IDS_REMEMBERED = 10_000  # more than can be answered, and not yet recorded

_log = structlog.stdlib.get_logger("nuntius")

_Waiting = tuple[Report | Reply, Acknowledge]


class Inbox:
    """It stores on a thread of its own, so that a slow database delays no submit's answer."""

    def __init__(self, settings: SmppSettings, store: Store) -> None:
        self._settings = settings
        self._store = store
        self._waiting: SimpleQueue[_Waiting | None] = SimpleQueue()
        self._references: OrderedDict[str, str] = OrderedDict()  # by the SMSC's ID
        self._thread = threading.Thread(target=self._run, name="smpp inbox", daemon=True)

    def __enter__(self) -> "Inbox":
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._waiting.put(None)
        self._thread.join()

    def expect(self, provider_id: str, reference: str) -> None:
        """Remember a part's ID, so that its receipt finds the text before the ID is recorded."""
        self._references[provider_id] = reference
        self._references.move_to_end(provider_id)
        if len(self._references) > IDS_REMEMBERED:
            self._references.popitem(last=False)

    def take(self, pdu: Pdu, acknowledge: Acknowledge) -> None:
        """Raises Malformed."""
        try:
            found = deliveries.read(pdu, self._settings)
        except deliveries.NamesNoText:
            _log.warning("receipt_names_no_text", host=self._settings.host)
            return acknowledge(statuses.NEVER_AGAIN)
        if found is None:
            return acknowledge(statuses.OK)
        if self._waiting.qsize() >= MOST_WAITING:
            return acknowledge(statuses.TRY_LATER)
        if isinstance(found, Report):
            found = replace(found, reference=self._references.get(found.provider_id))
        return self._waiting.put((found, acknowledge))

    def _run(self) -> None:
        is_last = False
        while not is_last:
            taken = [self._waiting.get()]
            while len(taken) < MOST_AT_ONCE and not self._waiting.empty():
                taken.append(self._waiting.get())
            is_last, batch = taken[-1] is None, list(filter(None, taken))
            stored = self._store([found for found, _ in batch]) if batch else []
            for (_, acknowledge), is_stored in zip(batch, stored, strict=True):
                acknowledge(statuses.OK if is_stored else statuses.TRY_LATER)
            # Pause so that more can share the next commit. A batch of one gets no pause, since that
            # would slow an SMSC that waits for each acknowledgement.
            if 1 < len(batch) < MOST_AT_ONCE:
                time.sleep(GATHER)
