"""How long a command takes to start, and what an idle server costs."""

import compileall
import subprocess
import sys
import time
from functools import partial
from pathlib import Path
from statistics import median

import nuntius
from bench.harness import (
    Figure,
    against,
    alternating,
    family_of,
    memory,
    paying_client,
    seconds_for,
)
from bench.provider import Provider
from tests.support.product import numbers
from tests.support.service import NUNTIUS

ROUNDS, COMMAND_ROUNDS = 21, 5


def startup(installs):
    _compile()
    with installs.service() as service:
        asks_for_help = partial(_milliseconds, service, NUNTIUS, "--help")
        bare_click = partial(_milliseconds, service, sys.executable, "-c", "import click")
        pairs = alternating(ROUNDS, asks_for_help, bare_click)
        listing = [
            _milliseconds(service, NUNTIUS, "organisation", "list") for _ in range(COMMAND_ROUNDS)
        ]
    name = "`nuntius --help`, against importing Click"
    yield Figure.ratio(name, pairs, at_most=5, note=against(pairs, "ms"))
    yield Figure.of_rounds("`nuntius organisation list`", listing, "ms")


def idle(installs):
    _compile()
    with installs.service() as service, Provider() as provider:
        school = paying_client(service)
        service.connect(provider, per_second=20)
        server = installs.start(service)
        accepted = []
        for to in numbers(7):
            time.sleep(3)  # long enough for the dispatcher to have let go of its lane
            school.text(to=to)
            accepted.append(time.monotonic())
        arrived = [at for at, _ in provider.arrivals(at_least=len(accepted))]
        proportional, resident = _proportional_memory(server), memory(server, "VmRSS")
    waits = [(end - start) * 1000 for start, end in zip(accepted, arrived, strict=True)]
    yield Figure("From the 201 to the provider, idle (median)", median(waits), "ms", at_most=100)
    note = "shared pages are divided among their users"
    yield Figure("`serve` when idle, summed PSS", proportional, "MB", at_most=200, note=note)
    note = "shared pages count again in each process"
    yield Figure("`serve` when idle, summed RSS", resident, "MB", at_most=200, note=note)


def _compile():
    """As pip does when it installs. Compiling at each start would cost both time and memory."""
    compileall.compile_dir(Path(nuntius.__file__).parent, quiet=1)


def _milliseconds(service, *command):
    run = partial(subprocess.run, command, env=service.environment, capture_output=True, check=True)
    return 1000 * seconds_for(run, rounds=1)


def _proportional_memory(process):
    """In megabytes, over a process and its children."""
    kilobytes = sum(
        int(line.split()[1])
        for pid in family_of(process)
        for line in Path(f"/proc/{pid}/smaps_rollup").read_text().splitlines()
        if line.startswith("Pss:")
    )
    return kilobytes / 1024
