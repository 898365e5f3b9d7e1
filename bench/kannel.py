"""Kannel as the peer. One port listens on every interface, so it gets a network of its own."""

import functools
import shutil
import socket
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from urllib.request import ProxyHandler, build_opener

from bench.provider import Provider
from tests.support.product import numbers
from tests.support.waiting import eventually

DELAY, IN_FLIGHT, TEXTS = 0.2, 64, 3200
CONFIGURATION = """
group = core
admin-port = 13000
admin-password = bench
smsbox-port = 13001
store-type = spool
store-location = {folder}/spool

group = smsc
smsc = http
system-type = generic
port = 13002
max-pending-submits = {in_flight}
send-url = "{url}/send?to=%p&from=%P&text=%b"
status-success-regex = "success"

group = smsbox
bearerbox-host = 127.0.0.1
sendsms-port = 13013

group = sendsms-user
username = bench
password = bench
"""


def rate_of(arrivals):
    """Texts a second over whole rounds, leaving out the first, which waits for no answer."""
    times = [at for at, _ in arrivals]
    return (len(times) - 2 * IN_FLIGHT) / (times[-1] - times[2 * IN_FLIGHT - 1])


@functools.cache
def rate():
    """None if Kannel is not installed, or cannot be kept to loopback."""
    isolated = ["unshare", "--map-root-user", "--net"]
    if not all(map(shutil.which, ["bearerbox", "smsbox", "unshare", "ip"])):
        return None
    if subprocess.run([*isolated, "true"], capture_output=True, check=False).returncode:
        return None
    inside = ["sh", "-c", 'ip link set lo up && exec "$0" -m bench.kannel', sys.executable]
    return float(subprocess.check_output([*isolated, *inside]))


def _measure():
    fetch = build_opener(ProxyHandler({})).open

    def answers(url):
        with suppress(OSError):
            return fetch(url).read()

    def submit(to):
        query = f"username=bench&password=bench&from=Acme&to={to[1:]}&text=Hello"
        return answers(f"http://127.0.0.1:13013/cgi-bin/sendsms?{query}")

    with tempfile.TemporaryDirectory() as folder, Provider(DELAY) as provider:
        Path(folder, "spool").mkdir()
        path = Path(folder, "kannel.conf")
        path.write_text(CONFIGURATION.format(folder=folder, url=provider.url, in_flight=IN_FLIGHT))
        boxes = [subprocess.Popen(["bearerbox", "-v", "4", path], stdout=subprocess.DEVNULL)]
        try:
            eventually(lambda: answers("http://127.0.0.1:13000/status?password=bench"))
            boxes.append(subprocess.Popen(["smsbox", "-v", "4", path], stdout=subprocess.DEVNULL))
            first, *rest = numbers(TEXTS)
            eventually(lambda: submit(first))
            with ThreadPoolExecutor(4) as pool:
                assert all(pool.map(submit, rest))
            return rate_of(provider.arrivals(at_least=TEXTS))
        finally:
            for box in reversed(boxes):
                box.kill()
                box.wait()


if __name__ == "__main__":
    assert [name for _, name in socket.if_nameindex()] == ["lo"], "Use `make bench`."
    print(_measure())
