"""Waiting for other threads and processes, and racing them."""

import threading
import time
from concurrent.futures import ThreadPoolExecutor

PATIENCE = 30  # far longer than anything takes, so that a busy machine fails nothing


def eventually(condition, patience=PATIENCE):
    """The first true value that `condition` gives."""
    give_up_at = time.monotonic() + patience
    while not (value := condition()):
        assert time.monotonic() < give_up_at, f"still {value!r} after {patience} s"
        time.sleep(0.02)
    return value


def together(*actions):
    """Start them all at the same moment, each on its own thread, and give their results."""
    start = threading.Barrier(len(actions))

    def act(action):
        start.wait()
        return action()

    with ThreadPoolExecutor(len(actions)) as pool:
        return list(pool.map(act, actions))
