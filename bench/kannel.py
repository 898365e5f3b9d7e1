"""Kannel as the peer. One port listens on every interface, so it gets a network of its own."""

import json
import shutil
import socket
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from pathlib import Path
from statistics import linear_regression
from urllib.parse import urlencode
from urllib.request import ProxyHandler, build_opener

from bench.provider import Provider
from tests.support.product import numbers
from tests.support.waiting import eventually

DELAY, IN_FLIGHT, TEXTS = 0.2, 64, 1920
CONFIGURATION = """
group = core
admin-port = 13000
admin-password = bench
smsbox-port = 13001
store-type = spool
store-location = {folder}/spool

group = smsbox
bearerbox-host = 127.0.0.1
sendsms-port = 13013

group = sendsms-user
username = bench
password = bench

group = smsc
"""
HTTP_SMSC = """smsc = http
system-type = generic
port = 13002
max-pending-submits = {in_flight}
send-url = "{url}/send?to=%p&from=%P&text=%b"
status-success-regex = "success"
"""

_fetch = build_opener(ProxyHandler({})).open


def rate_of(arrivals, in_flight=IN_FLIGHT):
    """Texts a second, after the first calls, which wait for no answer and must connect.

    Texts arrive in bursts, so the first and last times alone could be out by a whole burst.
    """
    times = [at for at, _ in arrivals[in_flight:]]
    return 1 / linear_regression(range(len(times)), times).slope


def rate():
    return isolated(__name__)


def isolated(module, *arguments):
    """The JSON that a module prints. None if Kannel is missing, or cannot be kept to loopback."""
    unshare = ["unshare", "--map-root-user", "--net"]
    if not all(map(shutil.which, ["bearerbox", "smsbox", "unshare", "ip"])):
        return None
    if subprocess.run([*unshare, "true"], capture_output=True, check=False).returncode:
        return None
    inside = ["sh", "-c", 'ip link set lo up && exec "$0" -m "$@"', sys.executable, module]
    return json.loads(subprocess.check_output([*unshare, *inside, *map(str, arguments)]))


@contextmanager
def running(smsc_group):
    assert [name for _, name in socket.if_nameindex()] == ["lo"], "Use `make bench`."
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "spool").mkdir()
        path = Path(folder, "kannel.conf")
        path.write_text(CONFIGURATION.format(folder=folder) + smsc_group)
        boxes = [subprocess.Popen(["bearerbox", "-v", "4", path], stdout=subprocess.DEVNULL)]
        try:
            eventually(status)
            boxes.append(subprocess.Popen(["smsbox", "-v", "4", path], stdout=subprocess.DEVNULL))
            yield
        finally:
            for box in reversed(boxes):
                box.kill()
                box.wait()


def status():
    return _answer("http://127.0.0.1:13000/status.txt?password=bench")


def submit(people, text, **options):
    def one(to):
        query = {"username": "bench", "password": "bench", "from": "Acme", "to": to[1:]}
        fields = urlencode(query | {"text": text} | options)
        return _answer(f"http://127.0.0.1:13013/cgi-bin/sendsms?{fields}")

    first, *rest = people
    eventually(lambda: one(first))
    with ThreadPoolExecutor(4) as pool:
        assert all(pool.map(one, rest))


def _answer(url):
    with suppress(OSError):
        return _fetch(url).read().decode()


def _measure():
    with (
        Provider(DELAY) as provider,
        running(HTTP_SMSC.format(url=provider.url, in_flight=IN_FLIGHT)),
    ):
        submit(numbers(TEXTS), "Hello")
        return rate_of(provider.arrivals(at_least=TEXTS))


if __name__ == "__main__":
    print(_measure())
