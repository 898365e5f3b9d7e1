"""Public IDs: a prefix, then the time, which keeps indexes compact, then 96 random bits."""

import re
import secrets
import time

PUBLIC_ID = re.compile(r"[a-z]{3}_[0-9a-f]{35}")


def new_id(prefix: str) -> str:
    return f"{prefix}_{time.time_ns() // 1_000_000:011x}{secrets.token_hex(12)}"
