"""Public IDs: a prefix, then the time, which keeps indexes compact, then 96 random bits."""

import re
import secrets
import time

PUBLIC_ID = re.compile(r"[a-z]{3}_[0-9a-f]{35}")

_RANDOM_BYTES = 12


def new_id(prefix: str) -> str:
    return _start(prefix) + secrets.token_hex(_RANDOM_BYTES)


def new_ids(prefix: str, count: int) -> list[str]:
    """The IDs are sorted, so that each is added at the end of an index."""
    start, digits = _start(prefix), 2 * _RANDOM_BYTES
    random = secrets.token_hex(_RANDOM_BYTES * count)
    return sorted(start + random[at : at + digits] for at in range(0, len(random), digits))


def _start(prefix: str) -> str:
    return f"{prefix}_{time.time_ns() // 1_000_000:011x}"
