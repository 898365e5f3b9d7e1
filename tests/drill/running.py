"""One drill: send at a steady rate while the faults happen in a seeded order, then judge."""

import time
from concurrent.futures import ThreadPoolExecutor
from random import Random

from tests.drill import faults, traffic
from tests.drill.judge import judge
from tests.support.waiting import eventually

SPACING = 2  # seconds in which Nuntius is left alone after each fault


def schedule(fleet, chance, rounds, *, with_time_outs):
    """Workers are killed in all but the last round, which shows whether their memory is flat."""
    usual = faults.FOR_ANY_INSTALL + (faults.WHEN_SCALED_OUT if fleet.scaled_out else [])
    planned = [[*usual] for _ in range(rounds)]
    for each in planned[: max(1, rounds - 1)] if fleet.scaled_out else []:
        each += [faults.kill_a_worker] * min(2, rounds) + [faults.kill_the_worker_that_is_bound]
    if with_time_outs:
        planned[0].append(faults.hang_the_provider_past_the_time_out)
    return [chance.sample(each, len(each)) for each in planned]


def drill(fleet, messages, rounds, seed, say, *, with_time_outs=True):
    chance = Random(seed)
    sends = traffic.plan(fleet.clients, messages, chance)
    fleet.neighbours.join_in(sends, chance)
    fleet.smpp.join_in(sends, messages, chance)
    fleet.testers.join_in(sends, chance)
    planned = schedule(fleet, chance, rounds, with_time_outs=with_time_outs)
    steps, unsent = sum(map(len, planned)), iter(sends)
    with (
        ThreadPoolExecutor(traffic.PRODUCTS_AT_ONCE) as products,
        traffic.reporting(fleet, seed) as said_to_fail,
        traffic.alongside(fleet.smpp.keep_cutting, seed),
    ):
        for each in planned:
            for fault in each:
                share = zip(range(len(sends) // steps + 1), unsent, strict=False)
                made = [products.submit(send.make) for _, send in share]
                fleet.staff.make_changes(chance)
                _strike(fleet, fault, made, say)
                fleet.staff.make_changes(chance)
                [send.result() for send in made]
                time.sleep(SPACING)
            if fleet.scaled_out:
                say(f"The largest worker takes {fleet.largest_worker():.0f} MB.")
        say(f"Staff have made {fleet.staff.changes:,} changes of route and price.")
        eventually(lambda: time.sleep(0.2) or fleet.neighbours.are_all_that_waits(), 600)
        say("Only the bad neighbours' messages still wait. Mending them.")
        wrong = fleet.neighbours.mend()
        fleet.wait_until_drained()
    say(fleet.smpp.cuts_in_words())
    wrong += fleet.smpp.wrong_about_cuts()
    fleet.take_the_last_receipts()
    verdict = judge(fleet, sends, said_to_fail, wrong)
    verdict.faults = steps
    return verdict


def _strike(fleet, fault, made, say):
    """Once texts are flowing, so that there is something to lose, or once none are left to flow."""

    def requests():
        is_for_smpp = fault is faults.kill_the_worker_that_is_bound
        return fleet.smpp.smsc.requests if is_for_smpp else fleet.requests()

    def has_all_gone():
        return all(send.done() for send in made) and fleet.neighbours.are_all_that_waits()

    before, give_up_at = requests(), time.monotonic() + 30
    eventually(
        lambda: requests() > before + 10 or has_all_gone() or time.monotonic() > give_up_at, 60
    )
    say(f"{fault.__name__.replace('_', ' ').capitalize()}, after {fleet.requests():,} texts.")
    fault(fleet)
