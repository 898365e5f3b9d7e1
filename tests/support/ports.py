"""Loopback ports that stay a test's own, even while its server is stopped.

The system gives out ports from 32,768 up to whoever asks, such as a test that runs beside this one.
These come from below that. Each process takes whole blocks, and gives no port out twice.
"""

import socket

BLOCK_SIZE = 100
BLOCKS = range(11_000, 32_000, BLOCK_SIZE)  # browsers refuse some lower ports

_blocks_held = []  # a socket on each block's first port, which keeps other processes out of it


def _unused_ports():
    for first in BLOCKS:
        if holder := _listening_on(first):
            _blocks_held.append(holder)
            yield from filter(is_free, range(first + 1, first + BLOCK_SIZE))
    raise RuntimeError("The tests have used up their ports. Run fewer at once.")


_ports = _unused_ports()


def free_port():
    return next(_ports)


def is_free(port):
    if probe := _listening_on(port):
        probe.close()
    return probe is not None


def _listening_on(port):
    try:
        return socket.create_server(("127.0.0.1", port))
    except OSError:
        return None
