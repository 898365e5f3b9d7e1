"""How long a product waits to import the client, installed alone."""

import tempfile
from functools import partial
from pathlib import Path

from bench.harness import Figure, alternating
from tests.support.client_alone import ClientAlone

ROUNDS = 15

CLIENT = "from nuntius_client import Client"
# `import pydantic` loads next to nothing until a model is defined, as it is in any program that
# uses it. The bare imports are shown too.
IN_USE = "import httpx, pydantic\nclass Model(pydantic.BaseModel): field: int"
BARE = "import httpx, pydantic"


def client(installs):
    """Beside the server, httpx would load click and rich too, and so flatter the ratio."""
    if not installs.embedded:
        return  # no database takes part, so once is enough
    with tempfile.TemporaryDirectory(prefix="nuntius-bench-") as folder:
        alone = ClientAlone(Path(folder))

        def milliseconds(program):
            timed = f"from time import perf_counter as now\nstart = now()\n{program}\n"
            return 1000 * float(alone.python("-c", timed + "print(now() - start)"))

        sides = [partial(milliseconds, program) for program in (CLIENT, IN_USE, BARE)]
        ours, in_use, bare = zip(*alternating(ROUNDS, *sides), strict=True)
    yield Figure.of_rounds("Importing the client", ours, "ms")
    for how, theirs, most in [("with one model", in_use, 1.5), ("with no model", bare, None)]:
        name = f"Against importing httpx and pydantic, {how}"
        yield Figure.ratio(name, zip(ours, theirs, strict=True), at_most=most)
