"""Our SMPP client and Kannel's, with the same window, against the tests' SMSC.

Each side has a queue of one-part texts before it starts, and asks for a receipt for each. The SMSC
sends that receipt a tenth of a second after its answer, so receipts come while sending goes on.
"""

import json
import sys
import time
from functools import partial
from statistics import median

from bench import kannel
from bench.bulk import WORDING, personal_send
from bench.harness import Figure, against, alternating, paying_client
from tests.standins import Smsc
from tests.support.product import numbers
from tests.support.waiting import eventually

WINDOWS = (10, 64)
ROUNDS = 3
WINDOWS_SENT = 15  # at 200 ms, so three seconds' worth
INSTANT_TEXTS = 4800
RECEIPTS_AFTER = 0.1
SMPP_SMSC = """smsc = smpp
host = {host}
port = {port}
transceiver-mode = true
smsc-username = {system_id}
smsc-password = {password}
system-type = ""
max-pending-submits = {window}
"""
FINAL_RECEIPTS = 3  # Kannel's mask for delivered and undelivered


def smpp(installs):
    for window in WINDOWS:
        name = f"At 200 ms, a window of {window}"
        yield _figure(installs, name, (kannel.DELAY, window, WINDOWS_SENT * window), at_least=0.95)
    yield _figure(installs, f"At once, a window of {WINDOWS[-1]}", (0, WINDOWS[-1], INSTANT_TEXTS))


def _figure(installs, name, trial, at_least=None):
    rounds = alternating(ROUNDS, partial(_ours, installs, *trial), partial(_peer, *trial))
    rates, lags = zip(*(ours for ours, _ in rounds), strict=True)
    receipts = f"our last receipt waited {median(lags) * 1000:,.0f} ms"
    if rounds[0][1] is None:
        return Figure.of_rounds(name, rates, "/s", note=f"without Kannel; {receipts}")
    pairs = [(ours, theirs) for (ours, _), (theirs, _) in rounds]
    note = f"{against(pairs)}; {receipts}"
    return Figure.ratio(f"{name}, against Kannel", pairs, at_least=at_least, note=note)


def _ours(installs, delay, window, texts):
    with installs.service() as service, _smsc(delay) as smsc:
        school = paying_client(service)
        service.connect(smsc, f"--set=window={window}", per_second=100_000)
        installs.start(service)
        batch = personal_send(school, texts)
        measured = _measured(smsc, window, texts)
        eventually(lambda: school.read(batch)["counts"]["delivered"] == texts)
        return measured


def _peer(*trial):
    return kannel.isolated(__name__, json.dumps(trial))


def _kannel(delay, window, texts):
    with (
        _smsc(delay) as smsc,
        kannel.running(SMPP_SMSC.format(**smsc.credentials, window=window)),
    ):
        eventually(lambda: smsc.bound)
        smsc.hold()  # or the rate would be that of filling its queue
        text = WORDING.format(pupil="Pupil 1000", amount="100.00")
        kannel.submit(numbers(texts), text, **{"dlr-mask": FINAL_RECEIPTS})
        eventually(lambda: f"queued {texts - window} msgs" in kannel.status())
        smsc.release()
        measured = _measured(smsc, window, texts)
        eventually(lambda: f"DLR: received {texts}," in kannel.status())
        return measured


def _smsc(delay):
    smsc = Smsc()
    smsc.delay, smsc.receipts_after = delay, RECEIPTS_AFTER
    return smsc


def _measured(smsc, window, texts):
    """Texts a second, and the seconds for which the last receipt waited to be acknowledged."""
    eventually(lambda: smsc.acknowledged >= texts or time.sleep(0.2), patience=180)
    submits = smsc.submits
    assert sorted(f"+{it.to}" for it in submits) == numbers(texts), "Each text must arrive once."
    assert smsc.most_open <= window, f"{smsc.most_open} submits were unanswered at once."
    last_receipt_at = submits[-1].at + smsc.delay + RECEIPTS_AFTER
    rate = kannel.rate_of([(it.at, it.to) for it in submits], window)
    return rate, max(0, smsc.last_acknowledged_at - last_receipt_at)


if __name__ == "__main__":
    print(json.dumps(_kannel(*json.loads(sys.argv[1]))))
