"""A provider that costs almost no CPU, in a process of its own. It notes each arrival.

It speaks just enough of Arkesel's wire for Nuntius, and answers Kannel's GET the same way. It also
takes Slack posts and e-mail.
"""

import asyncio
import json
import re
import subprocess
import sys
import time
from itertools import count

import httpx

from bench.sink import Session
from tests.support.ports import free_port
from tests.support.product import numbers
from tests.support.waiting import eventually

UNCOVERED_FROM = 90_000  # numbers from this place on draw Arkesel's 402

_UNCOVERED = numbers(1, start=UNCOVERED_FROM)[0][1:-4]  # how they begin


class Provider:
    driver = "arkesel"

    def __init__(self, delay=0.0):
        port, smtp_port = free_port(), free_port()
        self.url = f"http://127.0.0.1:{port}"
        self.credentials = {"api_key": "bench", "webhook_secret": "arkesel-test-secret"}
        self.smtp_settings = {"host": "127.0.0.1", "port": smtp_port, "security": "none"}
        command = [sys.executable, "-m", __name__, *map(str, (port, smtp_port, delay))]
        self._process = subprocess.Popen(command, stdout=subprocess.PIPE)
        self._process.stdout.readline()
        self._http = httpx.Client(base_url=self.url, trust_env=False)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._process.kill()
        self._process.communicate()

    def count(self):
        return self._http.get("/count").json()

    def arrivals(self, at_least=0):
        """(time on the machine's monotonic clock, recipient) for each, once enough have come."""
        eventually(lambda: self.count() >= at_least or time.sleep(0.2), patience=180)
        return self._http.get("/arrivals").json()


class _Connection(asyncio.Protocol):
    def __init__(self, arrivals, ids, delay):
        self._arrivals, self._ids, self._delay = arrivals, ids, delay
        self._buffer = b""

    def connection_made(self, transport):
        self._transport = transport

    def data_received(self, data):
        self._buffer += data
        head, ended, body = self._buffer.partition(b"\r\n\r\n")
        length = re.search(rb"content-length: *(\d+)", head, re.IGNORECASE)
        if ended and len(body) >= (int(length[1]) if length else 0):
            self._buffer = b""
            self._take(head.split()[1], body)

    def _take(self, path, body):
        later = asyncio.get_running_loop().call_later
        if path.startswith(b"/services/"):
            self._arrivals.append((time.monotonic(), path.decode()))
            return later(self._delay, self._write, b"ok")
        if path.endswith(b"/balance-details"):
            return self._answer({"status": "success", "data": {"sms_balance": "1000000"}})
        if b"/send" not in path:
            known = {b"/count": len(self._arrivals), b"/arrivals": self._arrivals}
            return self._answer(known.get(path))
        people, now = json.loads(body)["recipients"] if body else [""], time.monotonic()
        if people[0].startswith(_UNCOVERED):
            return later(self._delay, self._answer, {"status": "error"}, b"402 Payment Required")
        self._arrivals += [(now, f"+{to}") for to in people]
        data = [{"recipient": to, "id": f"id-{next(self._ids)}"} for to in people]
        return later(self._delay, self._answer, {"status": "success", "data": data})

    def _answer(self, value, status=b"200 OK"):
        self._write(json.dumps(value).encode(), status)

    def _write(self, body, status=b"200 OK"):
        head = b"HTTP/1.1 %b\r\nContent-Length: %d\r\n\r\n" % (status, len(body))
        self._transport.write(head + body)


async def _serve(port, smtp_port, delay):
    arrivals, ids, loop = [], count(), asyncio.get_running_loop()

    def arrived(address):
        arrivals.append((time.monotonic(), address))

    await loop.create_server(lambda: Session(arrived, delay), "127.0.0.1", smtp_port)
    server = await loop.create_server(
        lambda: _Connection(arrivals, ids, delay), "127.0.0.1", port, backlog=1024
    )
    print("listening", flush=True)
    await server.serve_forever()


if __name__ == "__main__":
    asyncio.run(_serve(int(sys.argv[1]), int(sys.argv[2]), float(sys.argv[3])))
