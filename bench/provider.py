"""A provider that costs almost no CPU, in a process of its own. It notes when each text arrives.

It speaks just enough of Arkesel's wire for Nuntius, and answers Kannel's GET the same way.
"""

import asyncio
import json
import re
import subprocess
import sys
import time
from itertools import count

import httpx

from tests.support.servers import free_port
from tests.support.waiting import eventually


class Provider:
    driver = "arkesel"

    def __init__(self, delay=0.0):
        port = free_port()
        self.url = f"http://127.0.0.1:{port}"
        self.credentials = {"api_key": "bench", "webhook_secret": "arkesel-test-secret"}
        command = [sys.executable, "-m", __name__, str(port), str(delay)]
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
        """(time on the machine's monotonic clock, number) for each text, once enough have come."""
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
        if b"/send" not in path:
            known = {b"/count": len(self._arrivals), b"/arrivals": self._arrivals}
            return self._answer(known.get(path))
        numbers, now = json.loads(body)["recipients"] if body else [""], time.monotonic()
        self._arrivals += [(now, f"+{to}") for to in numbers]
        data = [{"recipient": to, "id": f"id-{next(self._ids)}"} for to in numbers]
        taken = {"status": "success", "data": data}
        return asyncio.get_running_loop().call_later(self._delay, self._answer, taken)

    def _answer(self, value):
        body = json.dumps(value).encode()
        self._transport.write(
            b"HTTP/1.1 200 OK\r\nContent-Length: %d\r\n\r\n%b" % (len(body), body)
        )


async def _serve(port, delay):
    arrivals, ids = [], count()
    server = await asyncio.get_running_loop().create_server(
        lambda: _Connection(arrivals, ids, delay), "127.0.0.1", port, backlog=1024
    )
    print("listening", flush=True)
    await server.serve_forever()


if __name__ == "__main__":
    asyncio.run(_serve(int(sys.argv[1]), float(sys.argv[2])))
