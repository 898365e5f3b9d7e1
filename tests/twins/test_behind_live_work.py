"""Test keys' requests cannot take the threads that live ones need."""

import fcntl
import os
from concurrent.futures import ThreadPoolExecutor

from tests.support import one_process
from tests.support.marks import on_sqlite
from tests.support.notifications import notify, try_notify
from tests.support.waiting import eventually

pytestmark = on_sqlite


def test_a_live_read_is_answered_while_many_tests_wait_to_write(
    service, school, tester, monkeypatch
):
    one_process.serve(service, monkeypatch)
    for product in (school, tester):
        product.get("balance")  # each draws on its rate limit, which is a write
    writers_queue = os.open(service.data_dir / "nuntius.sqlite3.lock", os.O_RDONLY)
    fcntl.flock(writers_queue, fcntl.LOCK_EX)
    with ThreadPoolExecutor(12) as pool:
        try:
            stuck = [pool.submit(tester.try_text) for _ in range(12)]
            assert [school.credit() for _ in range(20)] == [0] * 20
            assert not any(each.done() for each in stuck)
        finally:
            os.close(writers_queue)
    assert {each.result().status_code for each in stuck} == {201}


def test_a_test_that_waits_for_its_outcomes_holds_up_no_other(service, tester, monkeypatch):
    one_process.serve(service, monkeypatch)
    never = [{"email": "unreachable@example.com"}]
    with ThreadPoolExecutor(1) as pool:
        waiting = pool.submit(try_notify, tester, never, ["email"], headers={"Prefer": "wait=30"})
        [told] = eventually(lambda: tester.every("notification"))
        notify(tester, ["ama"], ["inbox"])
        assert not waiting.done()
        eventually(lambda: tester.delete(f"notification/{told['public_id']}").is_success)
    assert waiting.result().status_code == 201
