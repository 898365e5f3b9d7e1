"""Running `provider try` while a stand-in calls back."""

import json
from concurrent.futures import ThreadPoolExecutor

from tests.support.waiting import PATIENCE, eventually

PHONE = "+233241112222"
STEPS = ["key", "balance", "accepted", "callback", "signature", "look_up", "delivered"]


class Tried:
    def __init__(self, result):
        self.printed, self.record = result.output, json.loads(result.stdout)
        self.steps = {step["name"]: step for step in self.record["steps"]}
        assert list(self.steps) == STEPS
        assert result.exit_code == (1 if self.failed else 0)
        assert self.record["passed"] == (not self.failed)
        assert all(self.steps[name]["fix"] for name in self.failed)

    @property
    def failed(self):
        return self._that("failed")

    @property
    def skipped(self):
        return self._that("skipped")

    def said(self, name):
        return f"{self.steps[name]['detail']} {self.steps[name]['fix'] or ''}"

    def _that(self, result):
        return [name for name, step in self.steps.items() if step["result"] == result]


def tried(service, name, *, meanwhile=None, wait=None, to=PHONE):
    """With nothing to happen `meanwhile`, it does not wait."""
    wait = (PATIENCE if meanwhile else 0) if wait is None else wait
    with ThreadPoolExecutor(1) as pool:
        beside = pool.submit(meanwhile or (lambda: None))
        result = service.attempt("provider", "try", name, to, "--wait", wait, "--json")
        beside.result()
    return Tried(result)


def sent_by(service, standin):
    """The text of the trial under way, once the answer to it is recorded."""
    answered = "SELECT 1 FROM text_trials WHERE finished_at IS NULL AND answered_at IS NOT NULL"
    eventually(lambda: service.sql(answered))
    return standin.received[-1]


def calling_back(service, standin, outcome="delivered", **options):
    return lambda: service.report(standin, sent_by(service, standin), outcome, **options)


def passed(service, standin):
    trial = tried(service, standin.driver, meanwhile=calling_back(service, standin))
    assert trial.failed == []
    return trial


def costs_kept(service):
    return [tuple(row) for row in service.sql("SELECT taken, cost, cost_currency FROM text_trials")]


def listed(service):
    return {each["name"]: each for each in service.run("provider", "list")}


def lanes_are_idle(service):
    return not service.sql("SELECT 1 FROM outbox")
