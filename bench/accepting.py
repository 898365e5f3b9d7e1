"""Accepting single texts beside the floor."""

import json
import os
import re
import shutil
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from functools import partial
from typing import NamedTuple

import httpx

from bench import floor
from bench.harness import Figure, against, alternating, paying_client
from bench.provider import Provider
from nuntius.operations import gunicorn_settings
from tests.support.ports import free_port
from tests.support.servers import NotInstalled
from tests.support.service import kill
from tests.support.waiting import eventually

ROUNDS, SECONDS, CONNECTIONS = 7, 2, 16
BODY = {
    "to": "02441%05d",
    "title": "Fees",
    "text": "Dear parent, the term's fees are due on Monday.",
}
SCRIPT = """
wrk.method = "POST"
wrk.headers["Content-Type"] = "application/json"
math.randomseed({run})
local sent = 0
request = function()
  sent = sent + 1
  wrk.body = string.format([[{body}]], sent % 100000)
  if {keyed} then  -- in no order, as UUIDs are
    wrk.headers["Idempotency-Key"] = string.format("%08x-{run}-%d", math.random(2^31 - 1), sent)
  end
  return wrk.format()
end
done = function(_, latency) print("p99 " .. latency:percentile(99)) end
"""


def require_wrk():
    if not shutil.which("wrk"):
        raise NotInstalled("wrk is not installed. On Debian: apt-get install wrk")


def accepting(installs):
    """The floor has as many processes and threads as `serve`."""
    require_wrk()
    with installs.service() as service, _floor(installs) as floor_url, Provider() as provider:
        school = paying_client(service)
        service.connect(provider)
        service.run("provider", "pause", provider.driver)  # the floor sends nothing either
        installs.start(service)
        post = partial(load, service.data_dir / "post.lua")
        sides = [
            partial(post, floor_url, {"Authorization": f"Bearer {floor.KEY}"}, keyed=False),
            partial(post, service.url, school.headers, keyed=False),
            partial(post, service.url, school.headers, keyed=True),
        ]
        for side in sides:
            side(seconds=1)
        floors, plain, keyed = zip(*alternating(ROUNDS, *sides), strict=True)
    for name, ours in (("Accepting", plain), ("Accepting with idempotency keys", keyed)):
        pairs = [(it.rate, least.rate) for it, least in zip(ours, floors, strict=True)]
        yield Figure.ratio(f"{name}, against the floor", pairs, at_least=0.8, note=against(pairs))
    slowest = (it.p99 for it in plain)
    yield Figure.of_rounds("Accepting, at the 99th percentile", slowest, "ms", at_most=250)


class Load(NamedTuple):
    rate: float  # requests a second
    p99: float  # milliseconds


def load(script, url, headers, keyed, seconds=SECONDS):
    """Post single texts for that long, over several connections."""
    values = {"body": json.dumps(BODY), "keyed": json.dumps(keyed), "run": time.time_ns()}
    script.write_text(SCRIPT.format(**values))
    command = ["wrk", "-t1", f"-c{CONNECTIONS}", f"-d{seconds}s", "--timeout=10s", f"-s{script}"]
    command += [f"-H{name}: {value}" for name, value in headers.items()]
    said = subprocess.check_output([*command, f"{url}/v1/notify/sms"], text=True)
    assert "Non-2xx" not in said, said
    rate, p99 = re.search(r"Requests/sec: +([\d.]+).*p99 (\d+)", said, re.DOTALL).groups()
    return Load(float(rate), int(p99) / 1000)


@contextmanager
def _floor(installs):
    with installs.empty_database() as (_, database):
        floor.set_up(database)
        address = f"127.0.0.1:{free_port()}"
        as_served = (f"--{it}={getattr(gunicorn_settings, it)}" for it in ("workers", "threads"))
        options = [*as_served, "--log-level=warning", "--no-control-socket"]
        process = subprocess.Popen(
            [sys.executable, "-m", "gunicorn", *options, "-b", address, "bench.floor:create_app()"],
            env=os.environ | {"FLOOR_DATABASE_URL": database},
            start_new_session=True,
        )

        def answers():
            with suppress(httpx.TransportError):
                return httpx.get(f"http://{address}", trust_env=False)

        try:
            eventually(answers)
            yield f"http://{address}"
        finally:
            kill(process)
