"""A trial of a driver from another package."""

from decimal import Decimal

import pytest

from nuntius.providers.sms.contract import (
    Accepted,
    BadSignature,
    Field,
    Money,
    Report,
    TrialHints,
)
from tests.support.marks import on_sqlite
from tests.support.trials import costs_kept, tried
from tests.support.waiting import PATIENCE, eventually


class Released:
    """All that the first release's contract asks for."""

    fields = (Field("key"),)

    def __init__(self, account):
        self._key = account.credentials["key"]

    def send(self, text):
        if self._key == "spoilt":
            raise ValueError(text.to)
        return Accepted("a1")

    def look_up(self, provider_id):
        return Report(provider_id, "done", "delivered", cost=Money(Decimal("0.04"), "EUR"))

    def balance(self):
        return None

    def read_callback(self, callback):
        if callback.headers.get("key") != self._key:
            raise BadSignature
        return Report(callback.body.decode(), "done", "delivered")


class WithoutCallbacks(Released):
    def trial_hints(self, callback_url):
        return TrialHints(lacks={"callback": "Acme makes no callbacks."})


class WithoutLookUps(Released):
    def trial_hints(self, callback_url):
        return TrialHints(lacks={"look_up": "Acme cannot be asked."})


class WithBrokenHints(Released):
    def trial_hints(self, callback_url):
        raise KeyError(callback_url)


def connect_acme(service, install, driver, key="secret"):
    install("nuntius.text_drivers", acme=f"{__name__}:{driver.__name__}")
    service.run("provider", "connect", "acme", "--set", f"key={key}")
    service.run("sender", "acme", "Acme")


@on_sqlite
@pytest.mark.parametrize(
    ("driver", "skipped", "cost"),
    [
        (Released, ["balance"], (40_000, "EUR")),
        (WithBrokenHints, ["balance"], (40_000, "EUR")),
        (WithoutCallbacks, ["balance", "callback", "signature"], (40_000, "EUR")),
        (WithoutLookUps, ["balance", "look_up"], (None, None)),
    ],
)
def test_an_added_driver_skips_only_what_it_lacks(service, install, driver, skipped, cost):
    def call_back():
        eventually(lambda: service.sql("SELECT 1 FROM text_trials WHERE provider_id = 'a1'"))
        service.http.post("/v1/notify/report/acme", content="a1", headers={"key": "secret"})

    connect_acme(service, install, driver)
    meanwhile = None if "callback" in skipped else call_back

    trial = tried(service, "acme", meanwhile=meanwhile, wait=PATIENCE)

    assert (trial.failed, trial.skipped, costs_kept(service)) == ([], skipped, [("yes", *cost)])


@on_sqlite
def test_a_driver_that_raises_fails_its_step(service, install):
    connect_acme(service, install, Released, key="spoilt")

    trial = tried(service, "acme")

    assert "The driver failed (ValueError)" in trial.said("accepted")
    assert costs_kept(service) == [("maybe", None, None)]
