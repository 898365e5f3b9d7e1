"""An SMSC whose SMPP we did not write: smsc.js, on the npm package `smpp`, in a child process.

Every reading asks the child first, so it includes whatever a client has been answered.
"""

import json
import os
import subprocess
import threading
from dataclasses import dataclass, field
from pathlib import Path

from tests.standins.provider import Text
from tests.support import scripts

# Or a number, which is the command_status to refuse with.
BEHAVIOURS = {
    "accept",
    "early_receipt",  # take it, and send its receipt before the answer
    "no_receipt",  # take it, and leave out its automatic receipt
    "undelivered",  # take it, and say UNDELIV in its automatic receipt
    "silent",  # take it, and never answer
    "drop",  # take it, and cut the link in place of the answer
    "nack",  # answer with generic_nack
}


@dataclass
class Submit:
    index: int  # its place in `submits`
    bind: int | None  # its link's place in `binds`
    at: float  # by time.monotonic
    taken: bool
    id: str | None  # as the answer gives it
    to: str
    to_ton: int
    to_npi: int
    sender: str
    sender_ton: int
    sender_npi: int
    service_type: str
    esm_class: int
    data_coding: int
    validity_period: str
    registered_delivery: int
    reference: int | None  # None, 1 and 1 for a text of one part
    total: int
    number: int
    words: str
    octets: bytes  # the whole short_message, with any UDH
    answered: bool = False


@dataclass(frozen=True)
class Bind:
    system_id: str
    password: str
    system_type: str
    interface_version: int
    addr_ton: int
    addr_npi: int
    address_range: str
    status: int | None
    at: float


@dataclass
class Delivery:
    """A deliver_sm. It goes again on each new bind until it is answered with status 0."""

    smsc: "Smsc" = field(repr=False)
    submit: Submit | None  # what it is a receipt for
    state: str | None  # and what it says of that
    _statuses: list = field(default_factory=list)

    @property
    def statuses(self):
        """The status of each answer that it has had."""
        self.smsc.catch_up()
        return list(self._statuses)


class _InTheChild:
    def __set_name__(self, owner, name):
        self.name = name


class _Setting(_InTheChild):
    def __init__(self, default):
        self.default = default

    def __get__(self, smsc, owner):
        return smsc._call("get", self.name)

    def __set__(self, smsc, value):
        smsc._call("set", {self.name: value})


class _Count(_InTheChild):
    """Cheap enough to watch during a benchmark."""

    def __get__(self, smsc, owner):
        return smsc._call("counts")[self.name]


class _Seen(_InTheChild):
    """A list of what the child has seen, as it stands now."""

    def __get__(self, smsc, owner):
        with smsc._lock:
            smsc.catch_up()
            return list(smsc._seen[self.name])


class Smsc:
    """Listens from the moment it is made."""

    driver = "smpp"
    url = None

    system_id = _Setting("nuntius")
    password = _Setting("s3cr3tpw")
    bind_status = _Setting(0)  # for a bind with the right password; None never answers
    one_bind_only = _Setting(False)
    ignores_enquire_link = _Setting(False)
    ignores_unbind = _Setting(False)
    usual = _Setting("accept")
    delay = _Setting(0)  # seconds before each submit is answered
    next_id = _Setting(0xA0001)  # set it back to restart the counter
    answer_ids = _Setting("decimal")  # or "hex"
    receipt_ids = _Setting("decimal")
    receipt_form = _Setting("both")  # or "text" or "tlvs"
    receipts_after = _Setting(None)  # seconds from each answer to a DELIVRD receipt, if asked for

    submits = _Seen()  # taken or not
    received = _Seen()  # each Text of which it took every part, with its first part's ID
    binds = _Seen()  # every attempt
    deliveries = _Seen()
    answers = _Seen()  # (command, status) of what the client answered, other than deliver_sm

    requests = _Count()  # how many submits
    bound = _Count()
    most_bound = _Count()
    unbinds = _Count()
    enquire_links = _Count()
    open = _Count()  # unanswered submits, on links that are still up
    most_open = _Count()
    held = _Count()  # answers that are waiting to be released
    kept = _Count()  # deliveries not yet answered with status 0
    acknowledged = _Count()  # and those that have been
    last_acknowledged_at = _Count()

    def __init__(self, tls=None):
        """`tls` is a certificate from trustme, to serve."""
        self._process = subprocess.Popen(
            ["node", Path(__file__).with_suffix(".js")],
            env=os.environ | {"NODE_PATH": str(scripts.smpp())},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
        )
        self._lock = threading.RLock()
        self._seen = {
            name: [] for name in ("submits", "received", "binds", "deliveries", "answers")
        }
        self._unjoined = {}
        settings = [each for each in vars(Smsc).values() if isinstance(each, _Setting)]
        self._call("set", {each.name: each.default for each in settings})
        pem = tls and tls.private_key_and_cert_chain_pem.bytes().decode()
        self.port = self._call("listen", {"key": pem, "cert": pem})
        self.credentials = {
            "host": "127.0.0.1",
            "port": self.port,
            "system_id": self.system_id,
            "password": self.password,
            "security": "tls" if tls else "none",
        }

    def __enter__(self):
        return self

    def __exit__(self, *_):
        with self._process:
            self._process.kill()

    # How it answers submits

    def script(self, *behaviours):
        """Treat the next submits in these ways, one each."""
        assert all(each in BEHAVIOURS or isinstance(each, int) for each in behaviours)
        self._call("script", [each or "accept" for each in behaviours])

    def always(self, behaviour):
        """Treat every unscripted submit in this way."""
        assert behaviour in BEHAVIOURS or isinstance(behaviour, int)
        self.usual = behaviour or "accept"

    def hold(self):
        """Record what arrives, but keep its answer back until `release`."""
        self._call("hold")

    def release(self, reverse=False):
        self._call("release", reverse)

    # What it does unasked, on every link that is bound

    def cut(self):
        """Gives how many submits that left unanswered."""
        return self._call("cut")

    def enquire_link(self):
        self._call("enquire_link")

    def unbind(self):
        """And close the link once that is answered."""
        self._call("unbind")

    def write(self, octets):
        self._call("write", octets.hex())

    # What it delivers, on the newest bind, or on the next if there is none

    def receipt(self, submit, state="DELIVRD", **options):
        """`options` are `form`, in place of `receipt_form`, and `error`, the text's `err:`."""
        assert submit.taken
        return self._delivery(self._call("receipt", submit.index, {"state": state, **options}))

    def reply(
        self,
        sender,
        *pieces,
        to="1234",
        ucs2=False,
        joined_by="udh",
        reference=7,
        order=None,
        in_payload=False,
    ):
        """A text from a phone, with a part for each piece. Gives a Delivery for each part sent.

        `joined_by` is "udh", "udh16" or "sar". `order` is the numbers of the parts to send, from 1.
        """
        options = {
            "data_coding": 8 if ucs2 else 0,
            "joined_by": joined_by if len(pieces) > 1 else None,
            "reference": reference,
            "in_payload": in_payload,
            "order": order or list(range(1, len(pieces) + 1)),
        }
        indexes = self._call("reply", sender.removeprefix("+"), to, pieces, options)
        return [self._delivery(index) for index in indexes]

    def deliver(self, octets, **fields):
        """Any deliver_sm: its short_message, and its other fields and TLVs by their SMPP names."""
        return self._delivery(self._call("deliver", fields, octets.hex()))

    def _delivery(self, index):
        return self.deliveries[index]

    # The child

    def _call(self, *call):
        with self._lock:
            self._process.stdin.write(json.dumps(call).encode() + b"\n")
            self._process.stdin.flush()
            line = self._process.stdout.readline()
        assert line, "the SMSC has stopped, and has said why on stderr"
        return json.loads(line)

    def catch_up(self):
        with self._lock:
            for event in self._call("news"):
                self._note(event)

    def _note(self, event):
        submits, deliveries = self._seen["submits"], self._seen["deliveries"]
        match event:
            case "submit", fields:
                submits.append(Submit(**fields | {"octets": bytes.fromhex(fields["octets"])}))
                if submits[-1].taken:
                    self._join(submits[-1])
            case "answered", index:
                submits[index].answered = True
            case "delivery", {"submit": index, "state": state}:
                deliveries.append(Delivery(self, None if index is None else submits[index], state))
            case "status", (index, status):
                deliveries[index]._statuses.append(status)
            case "bind", fields:
                self._seen["binds"].append(Bind(**fields))
            case "answer", answer:
                self._seen["answers"].append(tuple(answer))

    def _join(self, part):
        """As a phone does: by both addresses, the reference and the total."""
        key = (part.to, part.sender, part.reference, part.total)
        parts = self._unjoined.setdefault(key, {})
        parts[part.number] = part
        if parts.keys() == set(range(1, part.total + 1)):
            del self._unjoined[key]
            body = "".join(parts[number].words for number in sorted(parts))
            text = Text(parts[1].id, f"+{part.to}", part.sender, body, None, part.at)
            self._seen["received"].append(text)
