"""Waiting for other threads and processes, and racing them."""

import threading
import time
from concurrent.futures import ThreadPoolExecutor

PATIENCE = 30  # far longer than anything takes, so that a busy machine fails nothing


def eventually(condition, patience=PATIENCE):
    """The first true value that `condition` gives."""
    began = time.monotonic()
    while not (value := condition()):
        waited = time.monotonic() - began
        assert waited < patience, f"still {value!r} after {patience} s"
        time.sleep(min(0.01 + waited / 5, 0.1))  # asking costs, so a long wait asks less often
    return value


def together(*actions):
    """Start them all at the same moment, each on its own thread, and give their results."""
    start = threading.Barrier(len(actions))

    def act(action):
        start.wait()
        return action()

    with ThreadPoolExecutor(len(actions)) as pool:
        return list(pool.map(act, actions))
