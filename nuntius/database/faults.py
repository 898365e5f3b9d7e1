"""Working on many rows at once, so that one damaged row cannot undo the work on the rest."""

from collections.abc import Callable, Sequence
from typing import TypeVar

from nuntius.database.engine import OUTAGES
from nuntius.database.transactions import savepoint

ItemT = TypeVar("ItemT")
ResultT = TypeVar("ResultT")


def isolating_faults(
    work: Callable[[Sequence[ItemT]], list[ResultT]],
    items: Sequence[ItemT],
    give_up: Callable[[ItemT], list[ResultT]],
) -> list[ResultT]:
    """Call it in a transaction. If `work` raises, it is undone and tried on each half in order.

    An item that raises alone goes to `give_up`, which runs while its exception is being handled.
    """
    if not items:
        return []
    try:
        with savepoint():
            return work(items)
    except OUTAGES:
        raise
    except Exception:
        if len(items) == 1:
            return give_up(items[0])
    halves = items[: len(items) // 2], items[len(items) // 2 :]
    return [result for half in halves for result in isolating_faults(work, half, give_up)]
