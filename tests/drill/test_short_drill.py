import pytest

from tests.drill import planned_stops
from tests.drill.fleet import TroubledFleet, started
from tests.drill.running import drill


def test_every_fault_once_breaks_no_promise(postgresql, redis, make_smsc):
    """The fixtures only say that the programs are installed: the drill starts its own servers."""
    make_smsc()
    with started(TroubledFleet, scaled_out=True) as running:
        verdict = drill(running, 3000, rounds=1, seed=1, say=print, with_time_outs=False)

    assert verdict.broken_promises == []
    assert (
        verdict.outcomes.total() == 3000 + 341 + 300
    )  # the bad neighbours', and the SMPP client's
    assert verdict.outcomes["texts", "arrived"] > 1000
    assert all(verdict.carried.values())
    assert verdict.by_smpp.keys() >= {"sent", "delivered", "undelivered"}


@pytest.mark.parametrize("scaled_out", [False, True], ids=["embedded", "scaled out"])
def test_a_restart_under_load_leaves_nothing_unknown(scaled_out, postgresql, redis, make_smsc):
    make_smsc()
    with started(planned_stops.CalmFleet, scaled_out) as running:
        verdict = planned_stops.drill(running, 200, [planned_stops.restart], seed=1, say=print)

    assert verdict.broken_promises == []
    assert verdict.count("arrived") > 300
    assert all(verdict.carried.values())
