"""How long a product waits to import the client, installed alone."""

import tempfile
from pathlib import Path

from bench.harness import Figure, medians
from tests.support.client_alone import ClientAlone

ROUNDS = 31

CLIENT = "from nuntius_client import Client"
# `import pydantic` loads next to nothing until a model is defined, as it is in any program that
# uses it. The bare imports are shown too.
IN_USE = "import httpx, pydantic\nclass Model(pydantic.BaseModel): field: int"
BARE = "import httpx, pydantic"


def client(_):
    """Beside the server, httpx would load click and rich too, and so flatter the ratio."""
    with tempfile.TemporaryDirectory(prefix="nuntius-bench-") as folder:
        alone = ClientAlone(Path(folder))

        def milliseconds(program):
            timed = f"from time import perf_counter as now\nstart = now()\n{program}\n"
            return 1000 * float(alone.python("-c", timed + "print(now() - start)"))

        ours, in_use, bare = medians(
            [milliseconds(program) for program in (CLIENT, IN_USE, BARE)] for _ in range(ROUNDS)
        )
    yield Figure("Importing the client", ours, "ms")
    for name, theirs, most in [("with one model", in_use, 1.5), ("with no model", bare, None)]:
        note = f"{theirs:.0f} ms"
        yield Figure(
            f"  over httpx and pydantic, {name}", ours / theirs, "x", at_most=most, note=note
        )
