"""One side of a comparison. It is run by its path, so `bench` and `nuntius` are the checkout's own.

It reads a benchmark's module and name from each line, and answers with its figures as JSON.
"""

import json
import sys
import traceback
from dataclasses import asdict
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path

from bench.harness import Installs
from tests.support.servers import NotInstalled

# Set from outside, so that an older checkout can be given the same sizes.
QUICK = {
    "bench.accepting": {"ROUNDS": 1},
    "bench.accounts": {"ROUNDS": 1},
    "bench.attachments": {"RECIPIENTS": 200},
    "bench.billing": {"LINES": 100_000},
    "bench.mail": {"ROUNDS": 1},
    "bench.margin": {"TEXTS": 100_000, "ROUNDS": 3},
    "bench.notifications": {"READS": 100},
    "bench.pages": {"TEXTS": 100_000, "ROUNDS": 3},
    "bench.recipients": {"OPT_OUTS": 100_000, "ROUNDS": 2, "HELD": 10_000},
    "bench.reminders": {"TOGETHER": 2000, "PASSES": 50, "CODES": 40},
    "bench.routes": {"ROUNDS": 2, "TEXTS": 2000},
    "bench.smpp": {"ROUNDS": 1, "INSTANT_TEXTS": 3200},
    "bench.startup": {"ROUNDS": 5, "COMMAND_ROUNDS": 1},
    "bench.stored": {"TEXTS": 100_000, "ROUNDS": 2},  # the texts of two rounds fill 50 pages
    "bench.throughput": {"ROUNDS": 1},
    "bench.twins": {"ROUNDS": 1, "SECONDS": 3},
}
# The other checkout is the peer here.
WITHOUT_PEERS = {
    "bench.kannel": {"rate": lambda: None},
    "bench.mail": {"_post_office": lambda *_: 1},
    "bench.smpp": {"_peer": lambda *_: None},
}


def override(modules):
    for module, values in modules.items():
        if find_spec(module):  # an older checkout has fewer
            vars(import_module(module)).update(values)


def serve(database, size):
    override(WITHOUT_PEERS)
    override(QUICK if size == "quick" else {})
    answers, sys.stdout = sys.stdout, sys.stderr
    with Installs(database) as installs:
        for line in sys.stdin:
            print(json.dumps(_figures(installs, *line.split())), file=answers, flush=True)


def _figures(installs, module, name):
    try:
        return [asdict(figure) for figure in getattr(import_module(module), name)(installs)]
    except NotInstalled as missing:
        return f"Skipped. {missing}"
    except Exception as error:  # one benchmark's failure need not waste the whole comparison
        traceback.print_exc()
        return f"FAILED in {Path.cwd()}, with {type(error).__name__}."


if __name__ == "__main__":
    serve(*sys.argv[1:])
