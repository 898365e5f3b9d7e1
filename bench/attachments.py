"""One large attachment to a crowd: what it stores, the memory it adds, and what it costs a code.

Codes are posted from before the attachment is uploaded until its last e-mail has arrived. Memory is
the sum of each process's peak, less what they held after sending a small attachment.
"""

import time
from concurrent.futures import ThreadPoolExecutor

from bench.harness import CODE_GAP, Figure, memory, paying_client, percentile, post_codes
from bench.provider import Provider
from tests.support import mail
from tests.support.attachments import file, pdf
from tests.support.notifications import notify, read
from tests.support.product import numbers
from tests.support.waiting import eventually

SIZE = 5_000_000
RECIPIENTS = 2000
PATIENCE = 600


def attachments(installs):
    with installs.service() as service, Provider() as provider:
        service.run("product", "add", "school", "--name", "School", "--domain", "school.example")
        school, clinic = paying_client(service), service.add_client("A clinic")
        service.set("notify.codes_per_hour", 1_000_000)
        service.connect(provider, per_second=100_000)
        service.run("mailer", "connect", "smtp", "sink", *mail.as_options(provider.smtp_settings))
        processes = [service.serve(), *([] if installs.embedded else [service.spawn("worker")])]
        _tell_all(school, ["first@example.com"], file("small.pdf"))
        before = sum(memory(each, "VmRSS") for each in processes)
        stored_before, letter = _bytes_stored(service), file("letter.pdf", pdf(SIZE))

        with ThreadPoolExecutor(1) as beside:
            sending = beside.submit(_tell_all, school, mail.addresses(RECIPIENTS), letter)
            posted = post_codes(clinic, numbers(int(PATIENCE / CODE_GAP)), until=sending.done)
        seconds = sending.result()

        added = sum(memory(each, "VmHWM") for each in processes) - before
        stored = _bytes_stored(service) - stored_before
        arrived = {to: at for at, to in provider.arrivals(1 + RECIPIENTS + len(posted))}
    waits = [(arrived[to] - at) * 1000 for to, at in posted.items()]
    name, note = "Copies of the file that are stored", f"all sent in {seconds:.0f} s"
    yield Figure(name, stored / SIZE, at_most=1.01, note=note)
    yield Figure("Memory added at the peak", added, "MB", at_most=100)
    note = f"the slowest of {len(waits):,} took {max(waits):.0f} ms"
    name = "A code meanwhile (95th percentile)"
    yield Figure(name, percentile(waits, 0.95), "ms", at_most=250, note=note)


def _tell_all(school, addresses, attachment):
    """Returns how many seconds it took."""
    began = time.monotonic()
    told = notify(school, [{"email": it} for it in addresses], ["email"], attachments=[attachment])

    def counts_once_finished():
        time.sleep(0.5)
        found = read(school, told, state="failed")
        return found["state"] == "finished" and found["counts"]

    assert eventually(counts_once_finished, patience=PATIENCE)["sent"] == len(addresses)
    return time.monotonic() - began


def _bytes_stored(service):
    [(total,)] = service.sql("SELECT sum(length(encrypted)) FROM attachment_pieces")
    return int(total)
