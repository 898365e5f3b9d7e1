from tests.drill import fleet
from tests.drill.running import drill


def test_every_fault_once_breaks_no_promise(postgresql, redis, make_smsc):
    """The fixtures only say that the programs are installed: the drill starts its own servers."""
    make_smsc()
    with fleet.started(scaled_out=True) as running:
        verdict = drill(running, 3000, rounds=1, seed=1, say=print, with_time_outs=False)

    assert verdict.broken_promises == []
    assert (
        verdict.outcomes.total() == 3000 + 341 + 300
    )  # the bad neighbours', and the SMPP client's
    assert verdict.outcomes["texts", "arrived"] > 1000
    assert all(verdict.carried.values())
    assert verdict.by_smpp.keys() >= {"sent", "delivered", "undelivered"}
