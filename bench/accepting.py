"""Accepting single texts beside the floor."""

import json
import os
import re
import shutil
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from statistics import median

import httpx

from bench import floor
from bench.harness import Figure, medians, paying_client
from bench.provider import Provider
from tests.support.ports import free_port
from tests.support.servers import NotInstalled
from tests.support.service import kill
from tests.support.waiting import eventually

ROUNDS, SECONDS, CONNECTIONS = 3, 4, 16
BODY = {
    "to": "02441%05d",
    "title": "Fees",
    "text": "Dear parent, the term's fees are due on Monday.",
}
SCRIPT = """
wrk.method = "POST"
wrk.headers["Content-Type"] = "application/json"
local sent = 0
request = function()
  sent = sent + 1
  wrk.body = string.format([[{body}]], sent % 100000)
  if {keyed} then wrk.headers["Idempotency-Key"] = "{run}-" .. sent end
  return wrk.format()
end
done = function(_, latency) print("p99 " .. latency:percentile(99)) end
"""


def require_wrk():
    if not shutil.which("wrk"):
        raise NotInstalled("wrk is not installed. On Debian: apt-get install wrk")


def accepting(installs):
    """Rounds alternate, so that a change in the machine's speed falls on both sides alike."""
    require_wrk()
    with installs.service() as service, _floor(installs) as floor_url, Provider() as provider:
        school = paying_client(service)
        service.connect(provider)
        service.run("provider", "pause", provider.driver)  # the floor sends nothing either
        installs.start(service)
        script = service.data_dir / "post.lua"
        sides = [
            (floor_url, {"Authorization": f"Bearer {floor.KEY}"}, False),
            (service.url, school.headers, False),
            (service.url, school.headers, True),
        ]
        for side in sides:
            load(script, *side, seconds=1)
        rounds = [[load(script, *side) for side in sides] for _ in range(ROUNDS)]
    least, plain, keyed = medians([rate for rate, _ in each] for each in rounds)
    note = f"{plain:.0f} a second; the floor {least:.0f}"
    yield Figure("Accepting, against the floor", plain / least, "x", at_least=0.75, note=note)
    yield Figure("  with idempotency keys", keyed / least, "x", note=f"{keyed:.0f} a second")
    yield Figure("  99th percentile", median(each[1][1] for each in rounds), "ms", at_most=250)


def load(script, url, headers, keyed, seconds=SECONDS):
    """Requests a second, and the 99th percentile in milliseconds."""
    values = {"body": json.dumps(BODY), "keyed": json.dumps(keyed), "run": time.time_ns()}
    script.write_text(SCRIPT.format(**values))
    command = ["wrk", "-t1", f"-c{CONNECTIONS}", f"-d{seconds}s", "--timeout=10s", f"-s{script}"]
    command += [f"-H{name}: {value}" for name, value in headers.items()]
    said = subprocess.check_output([*command, f"{url}/v1/notify/sms"], text=True)
    assert "Non-2xx" not in said, said
    rate, p99 = re.search(r"Requests/sec: +([\d.]+).*p99 (\d+)", said, re.DOTALL).groups()
    return float(rate), int(p99) / 1000


@contextmanager
def _floor(installs):
    with installs.empty_database() as (_, database):
        floor.set_up(database)
        address = f"127.0.0.1:{free_port()}"
        options = ["--workers=2", "--threads=4", "--log-level=warning", "--no-control-socket"]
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
